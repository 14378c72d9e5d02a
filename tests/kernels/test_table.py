import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import pairwise
from sklearn.preprocessing import StandardScaler

from svmcli.errors import DataError, SvmWarning
from svmcli.kernels.choice import KernelChoice
from svmcli.records import Column, Kind, Records
from svmcli.sparse import Sparse
from tests.kernels import samples
from tests.kernels.samples import fit, matrix


def table(**columns):
    made = tuple(
        Column(name, Kind.NOMINAL, values)
        if isinstance(values[0], str)
        else Column(name, Kind.NUMERIC, np.array(values, float))
        for name, values in columns.items()
    )
    return Records([str(row) for row in range(len(made[0].values))], made)


@pytest.mark.parametrize(
    ("expression", "peer"),
    [
        ("linear", pairwise.linear_kernel),
        ("poly", lambda x: pairwise.polynomial_kernel(x, gamma=1)),
        ("poly(degree=2, gamma=0.3, coef0=0)", lambda x: (0.3 * x @ x.T) ** 2),
        ("rbf(sigma=2)", lambda x: pairwise.rbf_kernel(x, gamma=1 / 8)),
        ("rbf(gamma=300)", lambda x: pairwise.rbf_kernel(x, gamma=300)),
        ("sigmoid", lambda x: pairwise.sigmoid_kernel(x, gamma=1, coef0=0)),
        ("linear(normalize=true)", pairwise.cosine_similarity),
    ],
)
@pytest.mark.parametrize("density", [0.01, 0.1, 1])
def test_vector_kernels_equal_scikit_learns(expression, peer, density):
    random = np.random.default_rng(0)
    points = random.normal(size=(90, 50)) * (random.random((90, 50)) < density) / 3
    records = Records.of(Kind.VECTOR, Sparse.from_dense(points))
    assert_allclose(matrix(expression, records), peer(points), rtol=1e-10, atol=1e-13)


def test_learning_standardises_and_takes_gamma_from_the_variance():
    points = np.random.default_rng(0).normal(100, [1, 50], size=(30, 2))
    kernel, gram = fit("rbf", table(x=points[:, 0], y=points[:, 1]), learning=True)
    assert str(kernel) == "rbf(linear(scale=true), gamma=0.5)"
    expected = pairwise.rbf_kernel(StandardScaler().fit_transform(points), gamma=0.5)
    assert_allclose(gram.block(gram), expected)


def test_nominal_counts_the_columns_that_agree():
    records = table(gender=["1", "2", "1"], town=["a", "a", "a"])
    assert matrix("nominal", records).tolist() == [[2, 1, 2], [1, 2, 1], [2, 1, 2]]
    kernel, gram = fit("nominal", table(gender=[1, 2]))
    assert kernel.feature_names() == ["gender=1", "gender=2"]
    assert gram.features.dense().tolist() == [[1, 0], [0, 1]]
    assert matrix("nominal(value=2)", table(gender=[1, 2])).tolist() == [[0, 0], [0, 1]]


def test_missing_numbers_get_the_training_mean_and_new_categories_no_indicator():
    kernel, _ = fit("linear", table(x=[1, np.nan, 5], c=["a", "b", "a"]))
    gram = kernel.bind(table(x=[np.nan, 2], c=["b", "new"]))
    assert gram.features.dense().tolist() == [[3, 0, 1], [2, 0, 0]]
    assert gram.coverage.unseen_categories.tolist() == [0, 1]


def test_svmlight_indices_as_wide_as_hashes_cost_nothing_and_new_ones_add_distance():
    def vectors(*rows):
        pairs = [(np.array(list(row)), np.array(list(row.values()), float)) for row in rows]
        return Records.of(Kind.VECTOR, Sparse.from_rows(pairs, 2**31 - 1))

    kernel, gram = fit("rbf", vectors({2_000_000_000: 1}, {5: 1}))
    assert_allclose(kernel.bind(vectors({5: 1, 9: 2})).block(gram), np.exp([[-6, -4]]))


def labelled(records, classes):
    return Records(records.ids, records.columns, (classes * len(records))[: len(records)])


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        (labelled(Records.of(Kind.SEQUENCE, ["ACGT" * 20] * 4), ["a", "b"]), "gkm(l=11, k=7"),
        (labelled(Records.of(Kind.SEQUENCE, ["ACGT" * 400] * 4), ["a", "b"]), "spectrum(k=7"),
        (labelled(Records.of(Kind.SEQUENCE, ["ACGT" * 20] * 4), ["a", "b", "c"]), "spectrum(k=5"),
        (labelled(Records.of(Kind.SEQUENCE, ["MKLE" * 40] * 4), ["a", "b"]), "spectrum(k=2"),
        (samples.text(np.random.default_rng(0), 9), 'bow(weighting="tfidf", normalize=true)'),
        (samples.table(np.random.default_rng(0), 9), "rbf(linear(scale=true)"),
        (samples.vectors(np.random.default_rng(0), 9), "linear(scale=false)"),
    ],
)
def test_the_columns_choose_the_default_kernel(records, expected):
    assert str(fit(None, records, learning=True)[0]).startswith(expected)


def test_several_kinds_get_the_sum_alone_or_inside_a_vector_kernel():
    records = samples.mixed(np.random.default_rng(0), 9)
    assert [part.name for part in fit(None, records)[0].parts] == ["spectrum", "bow", "linear"]
    assert fit("rbf", records)[0].parts[0] == fit(None, records)[0]


def test_columns_that_the_kernel_ignores_or_lacks_are_named():
    records = samples.mixed(np.random.default_rng(0), 9)
    with pytest.warns(SvmWarning, match="does not read 'x', 'y', 'z', 'colour', 'sequence'"):
        fit("bow", records)
    with pytest.raises(DataError, match="needs the column 'title'"):
        fit("bow(column=title)", records)
    with pytest.raises(DataError, match="gkm needs a sequence column"):
        fit("gkm", table(x=[1, 2]))


def test_normalize_applies_to_the_whole_kernel_when_no_term_takes_it():
    _, gram = KernelChoice("poly", {"normalize": True}).fit(table(x=[1, 3]), learning=False)
    assert_allclose(gram.block(gram), [[1, 64 / 8000**0.5], [64 / 8000**0.5, 1]])
