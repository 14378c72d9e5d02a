"""What can go wrong around a running process. None leaves a damaged file or a traceback."""

import gzip
import os
import pty
import resource
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.cli.processes import PATIENCE, SVM, finish, start, wait_until
from tests.cli.samples import fasta, write

MANY = fasta(2000, length=200).encode() * 30  # several batches, and far more than a pipe holds

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's devices and limits")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def hear_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job inherits it ignored


def halfway_through_writing(model):
    """A `predict -o out.tsv` that has written rows, and waits for more input."""
    drafts = set(Path().glob(".out.tsv*"))
    process = start("predict", "-m", model, "-o", "out.tsv", "--threads", 1, preexec_fn=hear_ctrl_c)
    process.stdin.write(MANY)
    process.stdin.flush()
    wait_until(lambda: any(d.stat().st_size for d in set(Path().glob(".out.tsv*")) - drafts))
    return process


@pytest.mark.parametrize(
    ("number", "code"), [(signal.SIGKILL, -9), (signal.SIGTERM, 143), (signal.SIGINT, 130)]
)
def test_a_signal_during_a_write_leaves_the_old_file(trained, number, code):
    write("out.tsv", "old")
    process = halfway_through_writing(trained.dna.model)
    process.send_signal(number)
    process.wait(PATIENCE)
    assert finish(process) == (code, b"", b"")
    assert Path("out.tsv").read_text() == "old"
    assert number == signal.SIGKILL or os.listdir() == ["out.tsv"]


def test_of_two_runs_writing_one_path_the_last_to_finish_wins_whole(svm, trained):
    slow = halfway_through_writing(trained.dna.model)
    svm("predict", "-m", trained.dna.model, trained.dna.test, "-o", "out.tsv")
    assert Path("out.tsv").read_text().count("\n") == 61
    assert finish(slow)[0] == 0
    assert Path("out.tsv").read_text() == svm("predict", "-m", trained.dna.model, stdin=MANY).out


def test_a_model_replaced_during_a_run_does_not_change_it(svm, trained):
    model = write("live.model", trained.dna.model.read_bytes())
    expected = svm("predict", "-m", model, stdin=MANY + MANY).out
    process = halfway_through_writing(model)
    with open(model, "rb") as reader:
        head = reader.read(100)
        svm("train", trained.text.train, "-o", model)
        assert head + reader.read() == trained.dna.model.read_bytes()
    assert finish(process, MANY) == (0, b"", b"")
    assert Path("out.tsv").read_text() == expected


@pytest.mark.parametrize("line", ["predict -m {}", "featurize -k 2", "train -q -o -"])
def test_a_closed_pipe_ends_quietly(trained, line):
    reader, writer = os.pipe()
    os.close(reader)
    process = start(*line.format(trained.dna.model).split(), trained.dna.train, stdout=writer)
    os.close(writer)
    assert finish(process) == (0, None, b"")


@linux_only
@pytest.mark.parametrize("line", ["predict -m {}", "evaluate -m {}"])
def test_a_full_stdout_is_an_error(trained, line):
    with open("/dev/full", "wb") as full:
        process = start(*line.format(trained.dna.model).split(), trained.dna.test, stdout=full)
    code, _, err = finish(process)
    assert (code, err.count(b"\n")) == (1, 1)
    assert b"No space left" in err


@linux_only
@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("predict -m dna.model dna.fa >&-", 1, b"stdout: cannot be written"),
        ("predict -m dna.model dna.fa >> dna.fa", 2, b"stdout is the input dna.fa"),
        ("train dna.fa -k 2 >&- 2>&-", 0, b""),
        ("train dna.fa -k 2 2>/dev/full", 0, b""),
        ("train --nonesuch 2>/dev/full", 2, b""),
        ("train <(gzip -c dna.fa) -k 2 -o - | cmp - dna.model", 0, b"held-out"),
    ],
)
def test_a_shells_redirections_give_the_right_exit_code(trained, line, code, message):
    shutil.copy(trained.dna.train, "dna.fa")
    shutil.copy(trained.dna.model, "dna.model")
    run = subprocess.run(["bash", "-c", f"{shlex.join(SVM)} {line}"], capture_output=True)
    assert run.returncode == code
    assert message in run.stderr
    assert b"Traceback" not in run.stderr


def test_one_ctrl_d_ends_typed_input(trained):
    ours, theirs = pty.openpty()
    os.write(ours, b"ACGT\n\x04")
    process = start("predict", "-m", trained.dna.model, "-", stdin=theirs)
    code, out, _ = finish(process)
    os.close(ours)
    os.close(theirs)
    assert (code, out.count(b"\n")) == (0, 2)


@pytest.mark.parametrize("line", ["predict -m {}", "train"])
def test_a_disk_that_fills_leaves_the_old_file(trained, line):
    process = start(
        *line.format(trained.dna.model).split(),
        *(trained.dna.train, "-o", write("out", "old")),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    code, _, err = finish(process)
    assert (code, err.count(b"\n")) == (1, 1)
    assert b"out: cannot be written" in err
    assert (os.listdir(), Path("out").read_text()) == (["out"], "old")


@linux_only
def test_running_out_of_memory_is_a_short_error():
    one_huge_line = write("a.txt.gz", gzip.compress(b"a" * (1 << 24)) * 64)
    process = start(
        *("train", one_huge_line, "--threads", 1),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (200 << 20, 200 << 20)),
    )
    code, _, err = finish(process)
    assert (code, err.count(b"\n")) == (1, 1)
    assert b"out of memory" in err


@pytest.mark.parametrize("solver", ["smo", "coordinate", "gradient"])
def test_ctrl_c_stops_each_solver(solver):
    data = write("hard.fa", fasta(6000, length=30))
    options = ["-k", 5, "-C", 1e7, "--tol", 1e-9, "--solver", solver, "--threads", 2]
    process = start("train", data, *options, preexec_fn=hear_ctrl_c)
    wait_until(lambda: psutil.Process(process.pid).cpu_times().user > 1)
    process.send_signal(signal.SIGINT)
    assert finish(process) == (130, b"", b"")
    assert os.listdir() == [data]


def test_ctrl_c_stops_a_library_call_that_does_not_return():
    script = (
        "from hashlib import pbkdf2_hmac; from svmcli.cli.signals import interruptible; "
        "interruptible(lambda: print(flush=True) or pbkdf2_hmac('sha1', b'', b'', 2**31 - 1))"
    )
    process = subprocess.Popen([sys.executable, "-c", script], stdout=-1, preexec_fn=hear_ctrl_c)
    process.stdout.readline()
    before = psutil.Process(process.pid).cpu_times().user
    wait_until(lambda: psutil.Process(process.pid).cpu_times().user > before + 0.05)
    process.send_signal(signal.SIGINT)
    assert finish(process)[0] == 130


@pytest.mark.parametrize("environment", [{}, {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}])
def test_a_bare_environment_gives_the_same_bytes(svm, environment):
    data = write("a.fa", fasta(40).replace("pos", "猫é"))
    summary = svm("train", data, "--positive", "猫é").err.encode()
    expected = Path("a.model").read_bytes()
    assert finish(start("train", data, "--positive", "猫é", env=environment)) == (0, b"", summary)
    assert Path("a.model").read_bytes() == expected
    rows = svm("predict", "-m", "a.model", data).bytes
    assert finish(start("predict", "-m", "a.model", data, env=environment)) == (0, rows, b"")


def test_plots_need_no_home(trained):
    line = ["evaluate", "-m", trained.dna.model, trained.dna.test, "--plot", "a.png"]
    code, _, err = finish(start(*line, env={"HOME": "/dev/null"}))
    assert (code, err, os.listdir()) == (0, b"", ["a.png"])
