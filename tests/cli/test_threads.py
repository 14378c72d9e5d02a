"""The same bytes at any --threads."""

import pytest

from tests.cli.samples import fasta, table, tickets, write


@pytest.mark.parametrize(
    ("name", "make", "options"),
    [("a.fa", fasta, ["--kernel", "gkm(l=6, k=4)"]), ("a.tsv", tickets, []), ("a.csv", table, [])],
)
def test_output_does_not_depend_on_threads(svm, name, make, options):
    data, large = write(name, make(300)), write(f"large_{name}", make(15_000, seed=1))
    svm("train", data, *options, "-o", "m")
    for line in (
        ["train", data, *options, "-o", "-"],
        ["predict", "-m", "m", large, "-o", "/dev/null", "--report", "-"],
        ["predict", "-m", "m", large],
        ["evaluate", data, *options, "--folds", 2, "--predictions", "-", "-o", "/dev/null"],
        ["kernel", data, *options, "--to", "npy"],
    ):
        assert svm(*line, "--threads", 1).bytes == svm(*line, "--threads", 3).bytes, line[0]
