"""What the pictures of kernels, boundaries and embeddings hold, read from their figures."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from svmcli.report import heat_map

DATA = Path(__file__).parents[2] / "data"
RINGS = DATA / "rings.csv"


@pytest.fixture
def drawn(monkeypatch):
    """The figures that commands make. They are not rendered, which takes most of the time."""
    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
    return figures


def legend(figure):
    return [text.get_text() for text in figure.legends[0].texts]


def test_a_small_heat_map_prints_its_values(svm, drawn):
    svm("kernel", "-k", 2, DATA / "examples/spectrum.fasta", "--plot", "a.png")
    assert [text.get_text() for text in drawn[0].axes[0].texts] == ["6", "1", "1", "8"]


def test_a_large_heat_map_averages_cells_within_classes(svm, drawn, monkeypatch):
    monkeypatch.setattr(heat_map, "MOST_CELLS", 20)
    svm("kernel", RINGS, "--plot", "a.png", "-o", "a.npy")
    order = np.argsort(np.loadtxt(RINGS, str, delimiter=",", skiprows=1)[:, 2], kind="stable")
    expected = np.load("a.npy")[np.ix_(order, order)].reshape(20, 10, 20, 10).mean(axis=(1, 3))
    axes = drawn[0].axes[0]
    assert_allclose(axes.images[0].get_array(), expected)
    assert [label.get_text() for label in axes.get_yticklabels()] == ["inner", "outer"]


def test_a_closed_pipe_does_not_cost_the_heat_map(tmp_path):
    line = [sys.executable, "-m", "svmcli", "kernel", DATA / "splice.fasta", "--plot", "a.png"]
    with subprocess.Popen(line, cwd=tmp_path, stdout=subprocess.PIPE) as run:
        run.stdout.close()
        assert run.wait() == 0
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("kernel", ["linear", "poly(degree=1)"])
@pytest.mark.parametrize(
    "data",
    ["x,y,label\n-1,0,a\n-3,2,a\n3,0,b\n5,-2,b\n", "0 1:-1\n0 1:-3 2:2\n1 1:3\n1 1:5 2:-2\n"],
    ids=["csv", "svmlight"],
)
def test_boundary_margins_and_support_vectors_are_where_they_belong(svm, drawn, kernel, data):
    svm("train", "--kernel", kernel, "--raw", "-C", "inf", stdin=data)
    svm("inspect", "svm.model", "--plot", "a.png", "-", stdin=data)
    axes = drawn[0].axes[0]
    for line, x in zip(axes.collections, (1, -1, 3), strict=False):
        assert_allclose(line.get_paths()[0].vertices[:, 0], x, atol=1e-6)
    assert axes.lines[0].get_xydata().tolist() == [[-1, 0], [3, 0]]
    assert legend(drawn[0])[2:] == ["boundary", "margins", "support vectors"]


def test_a_boundary_needs_data_and_two_numeric_features(svm):
    svm("train", DATA / "votes.csv", "--raw")
    assert "DATA" in svm("inspect", "votes.model", "--plot", "a.png", code=2).err
    assert "--plot" in svm("inspect", "votes.model", RINGS, code=2).err
    assert "two numeric" in svm("inspect", "votes.model", "--plot", "a.png", RINGS, code=2).err


def test_dots_are_the_rows_coloured_by_label_or_cluster(svm, drawn):
    run = svm("embed", RINGS, "--plot", "a.png")
    dots = drawn[0].axes[0].collections[0]
    first = dots.get_offsets()[(dots.get_facecolors()[:, 2] > 0.5)]
    inner = sorted(float(row["pc1"]) for row in run.rows if row["label"] == "inner")
    assert_allclose(np.sort(first[:, 0]), inner, atol=1e-5)
    assert legend(drawn[0]) == ["inner", "outer"]
    svm("cluster", RINGS, "-n", 14, "--plot", "a.png")
    assert legend(drawn[1]) == [*map(str, range(1, 13)), "2 more"]


@pytest.mark.parametrize(
    "line",
    [
        "kernel",
        "embed -n 1",
        "embed --method cca --second-kernel rbf(column=y)",
        "inspect a.model",
    ],
)
def test_labels_stay_text(svm, line):
    rows = (f"{at % 7},{at % 5},{('$a^$', '_b', 'c')[at % 3]}\n" for at in range(35))
    Path("a.csv").write_text("x,y,label\n" + "".join(rows))
    svm("train", "a.csv", "--raw")
    svm(*line.split(), "a.csv", "--plot", "a.svg")
    assert all(f">{name}<" in Path("a.svg").read_text() for name in ("$a^$", "_b"))
