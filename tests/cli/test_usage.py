"""Help, usage errors and start-up."""

import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

from svmcli import __version__
from svmcli.cli.commands import COMMANDS
from tests.cli import processes
from tests.cli.samples import fasta, write


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "svmcli", *map(str, arguments)]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.split("|")[-1].strip().split(".")[0] for line in log.splitlines()}


def test_help_and_completion_import_nothing_heavy():
    modules = imported_by("completion", "bash")  # which loads every command
    assert "click" in modules
    assert not modules & {"numpy", "rich"}


def test_the_main_job_imports_only_numpy(trained, tmp_path):
    modules = imported_by("train", trained.dna.train, "-o", tmp_path / "m")
    modules |= imported_by("predict", "-m", trained.table.model, trained.table.test)
    assert "numpy" in modules
    assert not modules & {"rich", "scipy", "matplotlib", "distributed", "sklearn"}


@pytest.mark.parametrize("name", COMMANDS)
def test_help_starts_with_examples_and_ends_with_general_options(svm, name):
    headings = [line for line in svm(name, "--help").out.splitlines()[1:] if line[:1].isalpha()]
    assert (headings[0], headings[-1]) == ("Examples:", "General:")


def test_version(svm):
    assert svm("--version").out == f"svm {__version__}\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("trian", "Did you mean 'train'"),
        ("train absent.fa --kernal gkm", "--kernel"),
        ("train absent.fa --kernel spectrum --gamma 2", "gamma"),
        ("train absent.fa --kernel nonesuch", "nonesuch"),
        ("train absent.fa -k 0", "k"),
        ("train absent.fa -C 0", "positive"),
        ("train absent.fa -C nan", "positive"),
        ("train absent.fa -C 1 --nu 0.5", "--nu"),
        ("train absent.fa --memory 2", "2G"),
        ("train absent.fa --class-weight a", "spam=3"),
        ("train absent.fa --class-weight a=2 --class-weight balanced", "not both"),
        ("train absent.fa --nominal a --text a", "both"),
        ("train absent.fa --threads 0", "--threads"),
        ("train absent.fa --validation v.fa --folds 3", "--folds"),
        ("train absent.fa --validation v.fa --raw", "calibration"),
        ("train absent.fa --folds 3 --calibration none", "calibration"),
        ("predict absent.fa", "--model"),
        ("predict -m m absent.fa -o rows.xlsx", "cannot be written as xlsx"),
        ("evaluate absent.fa -o figures.csv.gz", "text, json"),
        ("evaluate absent.fa --predictions rows.parquet", "tsv, csv, jsonl"),
        ("featurize absent.fa -o features.npy", "npz"),
        ("completion", "from: bash, zsh, fish"),
        ("predict -m -", "stdin"),
        ("predict -m m absent.fa --threshold 2", "probability"),
        ("predict -m m absent.fa -o same --report ./same", "same path"),
        ("predict -m m absent.fa --report -", "stdout"),
        ("predict -m m absent.fa --line-buffered -o out", "--line-buffered"),
        ("featurize -m m absent.fa -k 2", "-k"),
        ("featurize absent.fa --encoding rbf", "explicit"),
        ("evaluate -m m absent.fa -C 2", "-C"),
        ("evaluate absent.fa --holdout chr1", "--group"),
        ("evaluate absent.fa --fail-under acuracy=1", "accuracy"),
        ("evaluate -m m absent.fa --max-drop mcc=0.1", "--baseline"),
        ("evaluate absent.fa --plot picture.bmp", ".png"),
        ("inspect m --weights --to text", "tsv"),
    ],
)
def test_bad_usage_is_refused_before_any_input_is_read(svm, line, cause):
    run = svm(*line.split(), code=2)
    assert cause in run.err
    assert run.err.count("\n") <= 2
    assert run.out == ""


def test_an_output_never_replaces_an_input(svm, trained):
    data, model = write("a.fa", fasta(20)), write("m", trained.dna.model.read_bytes())
    os.symlink(data, "link")
    for line in ("train a.fa -o link", "predict -m m a.fa -o m", "predict -m m a.fa --report a.fa"):
        assert "one of the inputs" in svm(*line.split(), code=2).err
    assert "one of the inputs" in svm("train", write("a.model", fasta(20)), code=2).err
    assert Path(data).read_text() == fasta(20)
    assert Path(model).read_bytes() == trained.dna.model.read_bytes()


def test_a_bad_output_path_is_found_before_the_input_is_read(svm):
    assert "no folder" in svm("train", "absent.fa", "-o", "nowhere/m", code=1).err


@pytest.mark.parametrize(
    ("stream", "line", "message"),
    [("stdin", "train", b"Usage: svm train"), ("stdout", "train a.fa -o -", b"terminal")],
)
def test_a_terminal_is_neither_waited_on_nor_garbled(stream, line, message):
    ours, terminal = pty.openpty()
    code, _, err = processes.finish(processes.start(*line.split(), **{stream: terminal}))
    os.close(ours), os.close(terminal)
    assert code == 2
    assert message in err
