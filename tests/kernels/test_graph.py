import gzip
import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from svmcli.model import archive
from tests.kernels.samples import EXAMPLES, dna, graph_file, matrix, numbers

TRAITS = EXAMPLES / "traits.fasta"


def test_the_five_arrows(tmp_path):
    records = numbers(np.random.default_rng(0), 9)
    kernels = ["linear", "rbf", "poly(degree=2)", "rbf(gamma=0.1)", "linear(column='x')"]
    arrows = zip("SASBS", "ABBTB", kernels, strict=True)
    k1, k2, k3, k4 = (matrix(kernel, records) for kernel in kernels[:4])
    k5 = np.outer(*[records.columns[0].values] * 2)
    assert_allclose(matrix(graph_file(tmp_path, arrows), records), (k1 * k2 + k3 + k5) * k4)


@pytest.mark.filterwarnings("ignore:.*no path from start")
@pytest.mark.parametrize("seed", range(5))
def test_one_pass_equals_walking_every_path(tmp_path, seed):
    random = np.random.default_rng(seed)
    records = dna(random, 8)
    values = {f"spectrum(k={k})": matrix(f"spectrum(k={k})", records) for k in (1, 2)} | {
        "0.5": 0.5
    }
    ends = [(1, 6), *(sorted(random.choice(8, 2, replace=False)) for _ in range(20))]
    arrows = [(a, b, kernel) for (a, b), kernel in zip(ends, [*values] * 7, strict=True)]

    def walk(node):
        return 1 if node == 6 else sum(values[k] * walk(b) for a, b, k in arrows if a == node)

    assert_allclose(matrix(graph_file(tmp_path, arrows, 1, 6), records), walk(1))


def test_two_to_the_sixty_paths(tmp_path):
    records = numbers(np.random.default_rng(0), 9)
    arrows = [(layer, layer + 1, kernel) for layer in range(60) for kernel in ("rbf", 1)]
    values = matrix(graph_file(tmp_path, arrows, 0, 60), records)
    assert values[0, 0] == 2**60
    assert_allclose(values, (matrix("rbf", records) + 1) ** 60)


@pytest.mark.parametrize(
    ("arrows", "message"),
    [
        (["S A 1", "A B 1", "B A 1", "B T 1"], "has a cycle, A -> B -> A"),
        (["S S 1", "S T 1"], "has a cycle, S -> S"),
        (["S A 1"], "the terminal 'T' is an unknown node"),
        (["s T 1"], "the start 'S' is an unknown node"),
        (["S A 1", "a T 1"], "'T' is unreachable from 'S'; no arrow leads to 'a'"),
        (["S T spectrun"], "arrow S -> T: there is no kernel 'spectrun'"),
        (["S T -1"], "arrow S -> T: a kernel's weight cannot be negative"),
        (["S T graph('graph.toml')"], "does one name itself?"),
        ([], "has no [[arrow]] tables"),
    ],
)
def test_a_faulty_graph_is_named_before_the_input_is_read(svm, tmp_path, arrows, message):
    graph = graph_file(tmp_path, map(str.split, arrows))
    error = svm("train", "absent.fasta", "--kernel", graph, code=1).err
    assert "graph.toml" in error
    assert message in error


def test_an_arrow_off_every_path_is_reported(svm, tmp_path):
    graph = graph_file(tmp_path, [("S", "T", "spectrum"), ("S", "typo", 1)])
    assert "'S -> typo'" in svm("kernel", TRAITS, "--kernel", graph).err


def test_overflow_is_an_error(svm, tmp_path):
    graph = graph_file(tmp_path, [(i, i + 1, "spectrum(k=1)") for i in range(200)], 0, 200)
    for command in ("kernel", "train", "embed"):
        raw = ["--no-normalize"]
        assert "overflow" in svm(command, TRAITS, "--kernel", graph, *raw, code=1).err


@pytest.mark.parametrize(
    ("expression", "name"),
    [("graph('{}')", "five-arrows.toml"), ("motif(patterns='{}')", "motifs.txt")],
)
class TestNamedFiles:
    def test_the_model_carries_them(self, svm, expression, name):
        shutil.copy(EXAMPLES / name, name)
        svm("train", TRAITS, "--kernel", expression.format(name), "-o", "first")
        before = svm("predict", "-m", "first", TRAITS).out
        Path(name).unlink()
        assert svm("predict", "-m", "first", TRAITS).out == before
        svm("train", TRAITS, "--like", "first", "-o", "second")
        assert svm("predict", "-m", "second", TRAITS).out == before

    def test_a_model_that_lacks_them_does_not_look_on_disk(self, svm, expression, name):
        svm("train", TRAITS, "--kernel", expression.format(EXAMPLES / name), "-o", "m")
        document = archive.unpack(Path("m").read_bytes())
        del document["options"]["kernel"]["files"]
        Path("m").write_bytes(archive.pack(document))
        assert "is missing" in svm("inspect", "m", code=1).err

    def test_they_may_be_saved_in_any_way(self, svm, expression, name):
        text = "\ufeff" + (EXAMPLES / name).read_text().replace("\n", "\r\n")
        Path("saved.gz").write_bytes(gzip.compress(text.encode()))
        saved, clean = (expression.format(path) for path in ("saved.gz", EXAMPLES / name))
        assert svm("kernel", TRAITS, "--kernel", saved) == svm("kernel", TRAITS, "--kernel", clean)

    def test_they_are_never_overwritten(self, svm, expression, name):
        shutil.copy(EXAMPLES / name, name)
        run = svm("train", TRAITS, "--kernel", expression.format(name), "-o", name, code=2)
        assert "is one of the inputs" in run.err
