from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.kernels.samples import sequences

SPECTRUM = "--kernel", "spectrum(k=2, normalize=false)"
MATRIX = "--kernel", "precomputed"
TIGHT = "-C", 0.01, "--tol", 1e-7
NAMES = {"unique": "s{}".format, "numbers": lambda at: at + 1, "repeated": lambda at: "ab"[at % 2]}


def write_fasta(path, count, name=NAMES["unique"], classes=3):
    random = np.random.default_rng(count)
    kinds = [at % classes for at in range(count)]
    values = ["ACGT" + sequences(random, 1, "ACGT" + "ACG"[kind])[0] for kind in kinds]
    records = (f">{name(at)} label={kinds[at] + 1}\n{value}\n" for at, value in enumerate(values))
    Path(path).write_text("".join(records))


@pytest.mark.parametrize(("ids", "to"), [*((ids, "tsv") for ids in NAMES), ("unique", "libsvm")])
def test_a_piped_matrix_gives_the_kernels_own_model(svm, ids, to):
    write_fasta("train.fa", 36, NAMES[ids])
    write_fasta("test.fa", 50, NAMES[ids])
    square = svm("kernel", *SPECTRUM, "train.fa", "--to", to).bytes
    block = svm("kernel", *SPECTRUM, "test.fa", "--against", "train.fa", "--to", to).bytes
    options = *TIGHT, "--multiclass", "ovr"
    svm("train", *MATRIX, *options, stdin=square)
    svm("train", *SPECTRUM, *options, "train.fa")
    ours = svm("predict", "-m", "svm.model", stdin=block)
    expected = svm("predict", "-m", "train.model", "test.fa")
    assert ours.column("label") == expected.column("label")
    assert_allclose(ours.column("score", float), expected.column("score", float), atol=1e-4)

    held_out = *options, "--folds", 3, "--predictions", "-", "-o", "/dev/null"
    rows = svm("evaluate", *MATRIX, *held_out, stdin=square)
    fold = np.array(rows.column("fold", int))
    lines = np.array(Path("train.fa").read_text().splitlines(keepends=True)).reshape(-1, 2)
    svm("train", *SPECTRUM, *options, "-o", "rest", stdin="".join(lines[fold != 1].flat))
    expected = svm("predict", "-m", "rest", stdin="".join(lines[fold == 1].flat))
    scores = np.array(rows.column("score", float))[fold == 1]
    assert_allclose(scores, expected.column("score", float), atol=1e-4)


def test_it_combines_embeds_and_clusters(svm):
    write_fasta("train.fa", 30, classes=2)
    write_fasta("test.fa", 9, classes=2)
    svm("kernel", *SPECTRUM, "train.fa", "-o", "square.tsv")
    svm("kernel", *SPECTRUM, "test.fa", "--against", "train.fa", "-o", "block.tsv")
    for command, column in (("embed", "pc2"), ("cluster", "distance")):
        ours, expected = svm(command, *MATRIX, "square.tsv"), svm(command, *SPECTRUM, "train.fa")
        assert_allclose(ours.column(column, float), expected.column(column, float), atol=1e-3)
    scores = []
    for inner, train, test in (
        (MATRIX, "square.tsv", "block.tsv"),
        (SPECTRUM, "train.fa", "test.fa"),
    ):
        svm("train", "--kernel", f"poly({inner[1]}, degree=2) + {inner[1]}", train, "-o", "m")
        scores.append(svm("predict", "-m", "m", test).column("score", float))
    assert_allclose(*scores, atol=1e-4)


@pytest.mark.parametrize("to", ["tsv", "libsvm"])
def test_a_matrix_of_the_wrong_shape_is_refused(svm, to):
    write_fasta("train.fa", 12)
    write_fasta("test.fa", 9)
    block = svm("kernel", "test.fa", "--against", "train.fa", "--to", to).bytes
    assert "not square and symmetric" in svm("train", *MATRIX, stdin=block, code=1).err
    svm("train", *MATRIX, stdin=svm("kernel", "train.fa", "--to", to).bytes)
    assert "no features" in svm("explain", "-m", "svm.model", code=2).err
    other = svm("kernel", "test.fa", "--to", to).bytes
    assert "column" in svm("predict", "-m", "svm.model", stdin=other, code=1).err


@pytest.mark.parametrize(
    "options",
    [
        "rbf(precomputed+1)",
        "precomputed(normalize=true)",
        "precomputed --normalize",
        "precomputed --penalty l1",
        "anova(precomputed)",
    ],
)
def test_what_a_matrix_cannot_do_is_a_usage_error(svm, options):
    assert "precomputed" in svm("train", "absent.tsv", "--kernel", *options.split(), code=2).err
