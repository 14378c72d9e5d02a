"""Compressed sparse rows, with the few operations that kernels and solvers need.

Importing `scipy.sparse` would take longer than the rest of a short `predict`, and its products
are not vectorised across columns.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from svmcli import _sparse
from svmcli.arrays import Array, Floats, Indices, Mask, offsets_of


@dataclass(frozen=True)
class Sparse:
    """Row i has `values[a:b]` in `columns[a:b]`, in any order, for a, b = `offsets[i:i + 2]`."""

    offsets: Indices  # int64
    columns: Indices  # int32, distinct within a row
    values: Floats
    width: int

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Indices:
        return np.diff(self.offsets)

    @property
    def rows(self) -> Indices:
        """The row of each stored value."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @classmethod
    def from_dense(cls, matrix: Array) -> Sparse:
        present = matrix != 0
        columns = np.broadcast_to(np.arange(matrix.shape[1], dtype=np.int32), matrix.shape)[present]
        values = matrix[present].astype(np.float64, copy=False)
        return cls(offsets_of(present.sum(axis=1)), columns, values, matrix.shape[1])

    @classmethod
    def from_rows(cls, rows: Sequence[tuple[Array, Array]], width: int) -> Sparse:
        """From each row's columns and values."""
        return cls(
            offsets_of([len(columns) for columns, _ in rows]),
            np.concatenate([np.empty(0, np.int32), *(row[0] for row in rows)]).astype(np.int32),
            np.concatenate([np.empty(0), *(row[1] for row in rows)]),
            width,
        )

    @classmethod
    def stack(cls, parts: Sequence[Sparse]) -> Sparse:
        """One below the other."""
        return cls(
            offsets_of(np.concatenate([part.lengths for part in parts])),
            np.concatenate([part.columns for part in parts]),
            np.concatenate([part.values for part in parts]),
            max(part.width for part in parts),
        )

    @classmethod
    def beside(cls, parts: Sequence[Sparse]) -> Sparse:
        """One to the right of the other."""
        if len(parts) == 1:
            return parts[0]
        lengths = np.sum([part.lengths for part in parts], axis=0)
        joined = cls._unfilled(lengths, sum(part.width for part in parts))
        starts, shift = joined.offsets[:-1], 0
        for part in parts:
            _sparse.copy_rows(part, np.arange(len(part)), joined, starts, shift)
            starts, shift = starts + part.lengths, shift + part.width
        return joined

    @classmethod
    def _unfilled(cls, lengths: Indices, width: int) -> Sparse:
        offsets = offsets_of(lengths)
        return cls(offsets, np.empty(offsets[-1], np.int32), np.empty(offsets[-1]), width)

    def row(self, index: int) -> tuple[Indices, Floats]:
        stored = slice(self.offsets[index], self.offsets[index + 1])
        return self.columns[stored], self.values[stored]

    def take(self, rows: Indices) -> Sparse:
        taken = self._unfilled(self.offsets[rows + 1] - self.offsets[rows], self.width)
        _sparse.copy_rows(self, np.ascontiguousarray(rows, np.int64), taken, taken.offsets, 0)
        return taken

    def keep(self, stored: Mask) -> Sparse:
        """Without the stored values that the mask leaves out."""
        if stored.all():
            return self
        offsets = np.searchsorted(np.flatnonzero(stored), self.offsets)
        return Sparse(offsets, self.columns[stored], self.values[stored], self.width)

    def with_width(self, width: int) -> Sparse:
        return replace(
            self if width >= self.width else self.keep(self.columns < width), width=width
        )

    def renumbered(self, new_columns: Indices, width: int) -> Sparse:
        """With column j moved to `new_columns[j]`, or dropped where that is negative."""
        columns = new_columns.astype(np.int32, copy=False)[self.columns]
        return Sparse(self.offsets, columns, self.values, width).keep(columns >= 0)

    def with_values(self, values: Floats) -> Sparse:
        return replace(self, values=values)

    def scale_rows(self, factors: Floats) -> Sparse:
        return self.with_values(self.values * np.repeat(factors, self.lengths))

    def scale_columns(self, factors: Floats) -> Sparse:
        return self.with_values(self.values * factors[self.columns])

    @cached_property
    def transposed(self) -> Sparse:
        result = self._unfilled(self.column_counts(), len(self))
        _sparse.transpose(self, result, result.offsets.copy())
        return result

    def column_counts(self) -> Indices:
        return np.bincount(self.columns, minlength=self.width)

    def row_sums(self) -> Floats:
        return self.times(np.ones(self.width))

    def squares(self) -> Floats:
        """Each row's squared length."""
        out = np.empty(len(self))
        _sparse.squares(self, out)
        return out

    def times(self, dense: Floats) -> Floats:
        """The product with a vector or a matrix of `width` rows."""
        if len(dense) != self.width:
            raise ValueError(f"cannot multiply {self.width} columns by {len(dense)} rows")
        matrix = np.ascontiguousarray(dense if dense.ndim == 2 else dense[:, None], np.float64)
        out = np.empty((len(self), matrix.shape[1]))
        _sparse.times(self, matrix, out)
        return out if dense.ndim == 2 else out[:, 0]

    def times_sparse(self, other: Sparse) -> Floats:
        """The product with another sparse matrix, as a dense one."""
        if len(other) != self.width:
            raise ValueError(f"cannot multiply {self.width} columns by {len(other)} rows")
        out = np.zeros((len(self), other.width))
        _sparse.times_sparse(self, other, out)
        return out

    def combine(self, rows: Indices, factors: Floats) -> Floats:
        """The sum of the chosen rows, each times its factor."""
        out = np.zeros(self.width)
        _sparse.combine(self, rows.astype(np.int64), np.ascontiguousarray(factors), out)
        return out

    def dense(self, order: Literal["C", "F"] = "C") -> Floats:
        matrix = np.zeros((len(self), self.width), order=order)
        _sparse.densify(self, matrix)
        return matrix

    def to_scipy(self) -> Any:
        """A SciPy copy, with sorted columns."""
        from scipy.sparse import csr_matrix

        arrays = (self.values, self.columns, self.offsets)
        return csr_matrix(arrays, shape=(len(self), self.width)).sorted_indices()
