"""Rows and matrices, read back by other libraries and by our own readers."""

import csv
import io
import json

import numpy as np
import pytest
from scipy.sparse import load_npz
from sklearn.datasets import load_svmlight_file

from svmcli.io import matrices
from svmcli.io.matrices import write_features, write_gram
from svmcli.io.rows import format_header, format_rows
from svmcli.records import Records
from svmcli.sparse import Sparse
from tests.io.files import read, refused, values, warned

TEXTS = ["plain", "a,b", "a\tb", 'say "hi"', '"open', "two\nlines", "a\rb", "é\\n", "=1+1", ""]
MATRIX = np.array([[0, 1.5, 2], [3, 0, -0.25], [0, 0, 0]])
RECORDS = Records(["a", "7", "a"], (), ["+1", "-1", "+1"])


@pytest.fixture(autouse=True)
def _small_pieces(monkeypatch):
    monkeypatch.setattr(matrices, "CELLS_AT_ONCE", 2)


def written(function, *arguments):
    stream = io.BytesIO()
    function(stream, *arguments)
    return stream.getvalue()


def features(to, records=RECORDS):
    shuffled = Sparse.from_dense(MATRIX[:, ::-1]).renumbered(np.array([2, 1, 0]), 3)
    return written(write_features, records, ["x", "y", "z"], shuffled, to)


def gram(to):
    return written(write_gram, RECORDS, RECORDS.ids, [MATRIX[:2], MATRIX[2:]], to)


@pytest.mark.parametrize(("to", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_text_survives_a_table(to, delimiter):
    names = ["a,\tb", "n"]
    table = format_header(names, to) + format_rows(names, [TEXTS, np.arange(len(TEXTS))], to)
    rows = list(csv.reader(io.StringIO(table.decode(), newline=""), delimiter=delimiter))
    assert rows == [names, *([text, str(n)] for n, text in enumerate(TEXTS))]


def test_text_survives_json():
    lines = format_rows(['"', "n"], [TEXTS, np.full(len(TEXTS), np.nan)], "jsonl").splitlines()
    assert list(map(json.loads, lines)) == [{'"': text, "n": None} for text in TEXTS]


def test_numbers_have_six_digits():
    random = np.random.default_rng(0)
    spread = random.normal(size=50_000) * 10.0 ** random.integers(-25, 9, 50_000)
    ties = (random.integers(10**5, 10**6, 5000) + 0.5) / 10.0 ** random.integers(0, 12, 5000)
    edges = np.outer([0.9999995, 0.99999949, 0.9999996, 1.0000001], 10.0 ** np.arange(-20, 7))
    numbers = np.concatenate([spread, ties, edges.ravel(), [-1.5e300, 5e-324, -np.inf]])
    assert format_rows(["x"], [numbers], "tsv").decode().split() == [f"{x:.6g}" for x in numbers]


def test_counts_print_whole_and_nan_is_empty():
    columns = [np.array([12345678, -3]), np.array([-0.0, np.nan])]
    assert format_rows(["n", "x"], columns, "csv") == b"12345678,0\n-3,\n"


def test_a_feature_table():
    assert features("csv") == b"id,label,x,y,z\na,+1,0,1.5,2\n7,-1,3,0,-0.25\na,+1,0,0,0\n"


def test_sparse_features():
    matrix, labels = load_svmlight_file(io.BytesIO(features("svmlight")), zero_based=False)
    assert (matrix.toarray().tolist(), labels.tolist()) == (MATRIX.tolist(), [1, -1, 1])
    assert load_npz(io.BytesIO(features("npz"))).toarray().tolist() == MATRIX.tolist()


def test_svmlight_numbers_named_classes():
    with warned("1, 2, ... stand for 'x', 'y z'"):
        lines = features("svmlight", Records(RECORDS.ids, (), ["y z", "x", "x"])).splitlines()
    assert [line.split()[0] for line in lines] == [b"2", b"1", b"1"]


def test_a_table_too_wide_points_to_the_sparse_forms():
    wide = Sparse.from_dense(MATRIX).with_width(4**10)
    with refused("--to svmlight"):
        written(write_features, RECORDS, [], wide, "tsv")


def test_a_gram_table_reads_back_in_order():
    records = read(gram("tsv"))
    assert (records.ids, records.labels) == (RECORDS.ids, RECORDS.labels)
    assert list(values(records).values()) == MATRIX.T.tolist()
    assert values(read(gram("tsv"), like=records)) == values(records)


def test_the_other_gram_forms():
    assert np.load(io.BytesIO(gram("npy"))).tolist() == MATRIX.tolist()
    assert gram("libsvm").splitlines()[1] == b"-1 0:2 1:3 2:0 3:-0.25"
    assert values(read(gram("libsvm")))["features"][1] == [2, 3, 0, -0.25]
