import numpy as np
import pytest
from numpy.testing import assert_allclose

from svmcli.records import Kind, Records
from tests.kernels.samples import EXAMPLES, fit, matrix


def random_tree(random, depth):
    if depth == 0:
        return str(random.choice(["a", "1", "S"]))
    children = (random_tree(random, random.integers(depth)) for _ in range(random.integers(3)))
    return (str(random.choice(["S", "N"])), *children)


def spelled(tree):
    return tree if isinstance(tree, str) else f"( {'  '.join(map(spelled, tree))} )"


def nodes(tree):
    return [tree, *(() if isinstance(tree, str) else (n for c in tree[1:] for n in nodes(c)))]


@pytest.mark.parametrize("decay", [1, 0.6])
def test_it_counts_pairs_of_equal_subtrees(decay):
    random = np.random.default_rng(0)
    trees = [random_tree(random, 4) for _ in range(25)]
    expected = np.array(
        [
            [
                sum(decay ** len(nodes(s)) for s in nodes(x) for t in nodes(y) if s == t)
                for y in trees
            ]
            for x in trees
        ]
    )
    records = Records.of(Kind.TREE, list(map(spelled, trees)))
    kernel, gram = fit(f"subtree(decay={decay})", records.take(np.arange(10)))
    assert_allclose(kernel.bind(records).block(gram), expected[:, :10])
    assert_allclose(kernel.bind(records).diagonal(), expected.diagonal())


def test_any_depth(svm):
    deep = ["(S " * depth + "x" + ")" * depth for depth in (20_000, 15_000)]
    assert matrix("subtree", Records.of(Kind.TREE, deep))[0].tolist() == [20_001, 15_001]
    lines = f"deep\t{deep[0]}\nflat\t(S y)\n"
    svm("train", "--kernel", "subtree", "--raw", stdin=lines)
    assert svm("predict", "-m", "svm.model", stdin=deep[1]).column("label") == ["deep"]
    assert max(map(len, svm("inspect", "svm.model", "--weights").column("feature"))) < 250


def test_features_are_named_in_brackets(svm):
    rows = svm("featurize", "--encoding", "subtree", EXAMPLES / "trees.txt").rows
    assert [row["(NP (D the) (N dog))"] + row["(VP ran)"] for row in rows] == ["11", "01"]


@pytest.mark.parametrize("tree", ["(S (N dog)", "(S a)) ((N b)", "(S a) b"])
def test_unbalanced_brackets(svm, tree):
    assert "bracket" in svm("kernel", "--kernel", "subtree", stdin=f"(S a)\n{tree}\n", code=1).err
