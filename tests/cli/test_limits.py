"""Each limit of docs/limits.md is refused in one line that names it."""

import gzip
from pathlib import Path

import pytest

from tests.cli.samples import fasta, write

PAGE = (Path(__file__).parents[2] / "docs/limits.md").read_text()


def refusal(svm, line, limit, code, stdin=""):
    run = svm(*line, stdin=stdin, code=code)
    assert (run.out, run.err.count("\n")) == ("", 1)
    assert limit in run.err
    assert f" {limit}" in PAGE


@pytest.mark.parametrize(
    ("expression", "limit"),
    [
        ("spectrum(k=257)", "256"),
        ("gkm(l=33)", "32"),
        ("mismatch(k=33)", "32"),
        ("positional(k=33)", "32"),
        ("bow(ngrams=17)", "16"),
        ("poly(degree=65)", "64"),
        ("anova(degree=501)", "500"),
        pytest.param("rbf(" * 5000 + "linear" + ")" * 5000, "32 deep", id="depth"),
    ],
)
def test_a_kernel_is_refused_before_the_input_is_read(svm, expression, limit):
    refusal(svm, ["train", "absent.fa", "--kernel", expression], limit, 2)


def test_the_files_that_kernels_name(svm):
    arrows = '[[arrow]]\nfrom = "s"\nto = "t"\nkernel = "linear"\n' * 10_001
    write("wide.toml", f'start = "s"\nterminal = "t"\n{arrows}')
    write("long.txt", "A" * 4_000_001)
    refusal(svm, ["kernel", "--kernel", 'graph("wide.toml")'], "10,000", 1, fasta(2))
    refusal(svm, ["kernel", "--kernel", 'motif("long.txt")'], "4,000,000 characters", 1, fasta(2))


def classes(count):
    return "".join(f"{number % count} 1:{number}\n" for number in range(2 * count))


@pytest.mark.parametrize(
    ("line", "make", "limit"),
    [
        ("kernel --kernel gkm(l=14)", lambda: fasta(1, length=200_001), "200,000 letters"),
        ("train --kernel precomputed", lambda: "1 0:1 100001:1\n2 0:2 1:1\n", "100,000 columns"),
        ("train", lambda: classes(10_001), "10,000"),
        ("train --multiclass ovo", lambda: classes(501), "500"),
        ("train", lambda: "1 100000001:1\n2 1:1\n", "100,000,000"),
        ("featurize -k 12", lambda: fasta(1, length=120_000), "100,000 columns"),
        ("kernel --to npy", lambda: "1 1:1\n" * 100_001, "10,000,000,000 values"),
    ],
)
def test_an_input_or_output_that_is_too_large(svm, line, make, limit):
    refusal(svm, line.split(), limit, 1, make())


def test_what_is_no_model_is_refused_without_being_read(svm):
    cut_short = gzip.compress(b">chr1\n" + b"ACGT" * 1_000_000)[:-9]
    assert "is not a model" in svm("inspect", write("genome.fa.gz", cut_short), code=1).err
