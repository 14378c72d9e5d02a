"""The Gram of features that can be listed: K(x, y) = x·y."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from svmcli.arrays import Floats, Indices, aligned_empty
from svmcli.kernels.gram import Coverage, Gram
from svmcli.sparse import Sparse

# The shares of non-zero features from which BLAS, and sparse rows times a dense panel, are fastest.
_BLAS_DENSITY, _PANEL_DENSITY = 0.25, 0.02
_LARGEST_PANEL = 1 << 26  # cells; one huge record can make a very wide matrix look dense


class FeatureGram(Gram):
    width: int

    def __init__(
        self, matrix: Sparse, coverage: Coverage | None = None, squares: Floats | None = None
    ) -> None:
        """`squares` exceeds the rows' own where features unseen in training were left out."""
        self.matrix, self.width = matrix, matrix.width
        self._coverage = coverage
        self._density = len(matrix.values) / max(1, len(matrix) * matrix.width)
        self._squares = matrix.squares() if squares is None else squares

    @classmethod
    def within(cls, counts: Sparse, width: int) -> FeatureGram:
        """Of the first `width` columns. The later ones still count towards a record's length."""
        known = counts.with_width(width)
        coverage = Coverage.of(known.lengths, counts.lengths - known.lengths)
        return cls(known, coverage, counts.squares())

    def __len__(self) -> int:
        return len(self._squares)

    def diagonal(self) -> Floats:
        return self._squares

    def block(self, other: FeatureGram) -> Floats:
        if min(self._density, other._density) >= _BLAS_DENSITY:
            return self._dense @ other._dense.T
        if len(other) > max(len(self), *self.tile_shape):  # only the shorter side fits in cache
            return other.block(self).T.copy()
        if other._density >= _PANEL_DENSITY and len(other) * other.width <= _LARGEST_PANEL:
            return self.matrix.times(other._panel)
        return self.matrix.times_sparse(other.matrix.transposed)

    def take(self, rows: Indices) -> FeatureGram:
        if self._density >= _BLAS_DENSITY:
            return DenseGram(self._dense[rows], None, self._squares[rows])
        return FeatureGram(self.matrix.take(rows), None, self._squares[rows])

    @property
    def coverage(self) -> Coverage:
        return self._coverage or Coverage.of(np.ones(len(self)))

    @property
    def features(self) -> Sparse:
        return self.matrix

    @property
    def entry_cost(self) -> float:
        density, stored = self._density, self._density * self.width
        if density >= _BLAS_DENSITY:
            return 0.3 + 0.04 * self.width
        return 0.3 + (0.07 * stored if density >= _PANEL_DENSITY else 0.3 * stored)

    @property
    def product_cost(self) -> float:
        return (2.0 * self._density * len(self) + 1) * self.width

    def fold(self, coefficients: Sparse) -> Floats:
        return np.ascontiguousarray(coefficients.times_sparse(self.matrix).T)

    def score(self, folded: Any) -> Floats:
        return self.matrix.times(folded)

    def times(self, columns: Indices, coefficients: Floats, rows: Indices | None = None) -> Floats:
        product = self.matrix.times(self.matrix.combine(columns, coefficients))
        return product if rows is None else product[rows]

    @cached_property
    def _dense(self) -> Floats:
        return self.matrix.dense()

    @cached_property
    def _panel(self) -> Floats:
        panel = aligned_empty(self.width * len(self), "float64").reshape(self.width, len(self))
        panel[:] = self.matrix.dense("F").T
        return panel


class DenseGram(FeatureGram):
    """The same, for features with few zeros; the sparse form is made only if someone asks."""

    def __init__(
        self, dense: Floats, coverage: Coverage | None = None, squares: Floats | None = None
    ) -> None:
        self._dense, self.width, self._density = dense, dense.shape[1], 1.0
        self._coverage = coverage
        self._squares = np.einsum("ij,ij->i", dense, dense) if squares is None else squares

    @cached_property
    def matrix(self) -> Sparse:  # type: ignore[override]
        return Sparse.from_dense(self._dense)

    def fold(self, coefficients: Sparse) -> Floats:
        return np.ascontiguousarray(coefficients.times(self._dense).T)

    def score(self, folded: Any) -> Floats:
        return self._dense @ folded

    def times(self, columns: Indices, coefficients: Floats, rows: Indices | None = None) -> Floats:
        product = self._dense @ (coefficients @ self._dense[columns])
        return product if rows is None else product[rows]
