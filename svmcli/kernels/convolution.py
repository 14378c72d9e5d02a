"""Multiplying a table of all DNA l-mers by the matrix h(distance(u, v)), without that matrix.

With two bits for a base, the distance depends only on u XOR v, so the Walsh-Hadamard transform
diagonalises the matrix: transform, multiply by the eigenvalues, and transform again.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from svmcli import parallel
from svmcli.arrays import Array, Floats, Indices, aligned_empty, spans
from svmcli.kernels import _hadamard
from svmcli.kernels._tables import Shelf

LONGEST_TABLED = 12
_SMALLEST_TABLE = 4**6  # what the compiled loops need; shorter words leave the rest at zero
_ROW = 4**8  # floats; a row of the table stays in a core's own cache while it is transformed
_STRIP = 256
_SHARES = 8


class Convolution:
    def __init__(self, length: int, eigenvalues: Floats) -> None:
        self.size = max(4**length, _SMALLEST_TABLE)
        self.table_bytes = 4 * self.size
        self.cost = 1.5 * self.size  # roughly, in nanoseconds
        self.lane_factors = eigenvalues[: np.flatnonzero(eigenvalues).max() + 1] / 4**length
        self._mask = 4**length - 1
        # factors[a, t] is for an index that ends in t, and has a non-zero bases before those.
        ends = np.arange(_STRIP) & self._mask
        varying = sum((ends >> shift) & 3 != 0 for shift in range(0, 8, 2))
        orders = np.minimum(np.arange(LONGEST_TABLED)[:, None] + varying, length)
        self._factors = (eigenvalues[orders] / self.size).astype(np.float32)

    def empty_table(self) -> Array:
        table = aligned_empty(self.size, "float32")
        table.fill(0)
        return table

    def apply(self, table: Array) -> None:
        rows = table.reshape(-1, min(self.size, _ROW))
        shares = np.split(rows, min(_SHARES, len(rows)))
        parallel.each(_hadamard.transform_rows, shares)
        self._filter_columns(rows)
        parallel.each(_hadamard.transform_rows, shares)

    def product(self, shelves: Sequence[Shelf], coefficients: Floats) -> Floats:
        """Adds the first shelf's l-mers into a table, applies the matrix, and sums every shelf's.

        Each row is filled just before its transform, and read just after, while it is in cache.
        """
        rows = aligned_empty(self.size, "float32").reshape(-1, min(self.size, _ROW))
        shares = np.split(np.arange(len(rows)), min(_SHARES, len(rows)))
        single = coefficients.astype(np.float32)

        def fill(share: Indices) -> None:
            for row in share.tolist():
                rows[row] = 0
                shelves[0].scatter(row, rows[row], single)
                _hadamard.transform_rows(rows[row : row + 1])

        def read(share: Indices) -> Floats:
            sums = np.zeros(len(coefficients))
            for row in share.tolist():
                _hadamard.transform_rows(rows[row : row + 1])
                for shelf in shelves:
                    shelf.gather(row, rows[row], sums)
            return sums

        parallel.each(fill, shares)
        self._filter_columns(rows)
        return np.sum(parallel.each(read, shares), axis=0)

    def _filter_columns(self, rows: Array) -> None:
        def filter_share(span: slice) -> None:
            _hadamard.filter_columns(rows, span.start, span.stop, self._factors, self._mask)

        parallel.each(filter_share, spans(rows.shape[1], rows.shape[1] // min(_SHARES, len(rows))))
