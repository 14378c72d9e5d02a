import math
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose

from svmcli.errors import DataError, UsageError
from svmcli.kernels.expression import parse
from svmcli.records import Kind, Records
from svmcli.sparse import Sparse
from tests.kernels.samples import fit, graph_file, matrix, numbers, sets


def by_enumeration(points, sizes):
    subsets = [list(s) for size in sizes for s in combinations(range(points.shape[1]), size)]
    features = np.array([[row[subset].prod() for subset in subsets] for row in points])
    return features @ features.T


def cosine(values):
    lengths = np.sqrt(values.diagonal())
    lengths[lengths == 0] = np.inf
    return values / np.outer(lengths, lengths)


@pytest.fixture(params=["sets", "numbers", "sparse"])
def sample(request):
    """Records, their features, and a kernel for each single feature if there is one."""
    random = np.random.default_rng(0)
    if request.param == "sets":
        records = sets(random, 15)
        points = np.array([[m in value for m in "abcdefgh"] for value in records.columns[0].values])
        return records, 1.0 * points, [f"nominal(value='{member}')" for member in "abcdefgh"]
    if request.param == "numbers":
        records = numbers(random, 15)
        points = np.column_stack([column.values for column in records.columns])
        return records, points, [f"linear(column='{name}')" for name in "xyz"]
    points = random.normal(size=(15, 7)) * (random.random((15, 7)) < 0.5)
    return Records.of(Kind.VECTOR, Sparse.from_dense(points)), points, None


def test_subsets_equals_brute_force_and_its_graph(sample, tmp_path):
    records, points, singles = sample
    expected = by_enumeration(points, range(points.shape[1] + 1))
    assert_allclose(matrix("subsets", records), expected)
    assert_allclose(matrix("subsets(normalize=true)", records), cosine(expected))
    if singles:
        arrows = [(i, i + 1, kernel) for i, single in enumerate(singles) for kernel in (1, single)]
        assert_allclose(matrix(graph_file(tmp_path, arrows, 0, len(singles)), records), expected)


@pytest.mark.filterwarnings("ignore:.*no path from start")
@pytest.mark.parametrize("degree", [1, 2, 3])
def test_anova_equals_brute_force_and_its_graph(sample, degree, tmp_path):
    records, points, singles = sample
    expected = by_enumeration(points, [degree])
    assert_allclose(matrix(f"anova(degree={degree})", records), expected, atol=1e-12)
    normalized = matrix(f"anova(degree={degree}, normalize=true)", records)
    assert_allclose(normalized, cosine(expected), atol=1e-12)
    if singles:
        arrows = [
            (f"{i} {taken}", f"{i + 1} {taken + more}", kernel)
            for i, single in enumerate(singles)
            for taken in range(degree + 1)
            for more, kernel in enumerate((1, single))
        ]
        graph = graph_file(tmp_path, arrows, "0 0", f"{len(singles)} {degree}")
        assert_allclose(matrix(graph, records), expected, atol=1e-12)


def test_sets_of_thousands_are_normalised_without_overflow():
    records = Records.of(Kind.SET, [tuple(map(str, range(s, s + 5000))) for s in (0, 3)])
    assert_allclose(matrix("subsets(normalize=true)", records), [[1, 1 / 8], [1 / 8, 1]])
    share = float(Fraction(math.comb(4997, 400), math.comb(5000, 400)))
    assert_allclose(matrix("anova(degree=400, normalize=true)", records), [[1, share], [share, 1]])
    with pytest.raises(DataError, match="--normalize"):
        matrix("subsets", records)


def test_thousands_of_numbers_are_normalised_without_overflow():
    points = np.full((2, 3000), 3.0)
    points[1, 0] = -2
    records = Records.of(Kind.VECTOR, Sparse.from_dense(points))
    assert matrix("subsets(normalize=true)", records)[0, 1] == pytest.approx(-5 / np.sqrt(10 * 5))
    # A subset holds the first feature with probability 1/10.
    expected = (0.9 * 9 - 0.1 * 6) / np.sqrt(9 * (0.9 * 9 + 0.1 * 4))
    assert matrix("anova(degree=300, normalize=true)", records)[0, 1] == pytest.approx(expected)


def test_members_unseen_in_training_count_towards_a_length():
    kernel, gram = fit("subsets(normalize=true)", Records.of(Kind.SET, [("a", "b")]))
    new = kernel.bind(Records.of(Kind.SET, [("a", "x", "y", "z")]))
    assert new.block(gram)[0, 0] == pytest.approx(2 / np.sqrt(2**2 * 2**4))


def test_a_tables_categories_are_not_split_into_words(svm):
    table = "city,size\n" + "New York,big\nNew Delhi,big\n" * 20
    first = svm("kernel", "--kernel", "subsets", "--format", "csv", stdin=table).rows[0]
    assert [first[name] for name in "12"] == ["4", "2"]


def test_a_kernel_without_features_has_no_subsets():
    with pytest.raises(UsageError, match="needs explicit features"):
        parse("anova(rbf)")


@pytest.mark.parametrize(("options", "row"), [("subsets", [8, 4]), ("anova --degree 2", [3, 1])])
@pytest.mark.parametrize("lines", ["{a,x,m}\n{a,m,z}\n", "a x m\na m z\n"])
def test_lines_are_read_as_sets(svm, options, row, lines):
    first = svm("kernel", "--kernel", *options.split(), stdin=lines).rows[0]
    assert [float(first[name]) for name in "12"] == row
