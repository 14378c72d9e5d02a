import numpy as np
import pytest
from numpy.testing import assert_allclose

from svmcli.sparse import Sparse


@pytest.mark.parametrize("seed", range(25))
def test_every_operation_equals_its_dense_version(seed):
    random = np.random.default_rng(seed)
    height, width, count = random.integers(0, 9), random.integers(1, 9), random.integers(0, 100)
    dense = random.normal(size=(height, width)) * (random.random((height, width)) < 0.4)
    other, factors = random.normal(size=(width, count)), random.normal(size=height)
    matrix, rows = Sparse.from_dense(dense), random.permutation(height)[:5]

    assert_allclose(matrix.times(other), dense @ other, atol=1e-12)
    assert_allclose(matrix.times_sparse(matrix.transposed), dense @ dense.T, atol=1e-12)
    assert_allclose(matrix.combine(rows, factors[rows]), factors[rows] @ dense[rows], atol=1e-12)
    assert_allclose(matrix.squares(), (dense**2).sum(axis=1))
    for actual, expected in [
        (matrix.take(rows), dense[rows]),
        (matrix.scale_rows(factors), dense * factors[:, None]),
        (matrix.with_width(width // 2), dense[:, : width // 2]),
        (matrix.renumbered(np.arange(width)[::-1] - 1, width - 1), dense[:, -2::-1]),
        (Sparse.beside([matrix, matrix]), np.hstack([dense, dense])),
        (Sparse.stack([matrix, matrix]), np.vstack([dense, dense])),
    ]:
        assert np.array_equal(actual.dense(), expected)
        assert np.array_equal(actual.to_scipy().toarray(), expected)
