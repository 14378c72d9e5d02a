"""Multiplying a table of all DNA l-mers by the matrix h(distance(u, v)), without that matrix.

With two bits for a base, the distance depends only on u XOR v, so the Walsh-Hadamard transform
diagonalises the matrix: transform, multiply by the eigenvalues, and transform again.
"""

from __future__ import annotations

import numpy as np

from svmcli import parallel
from svmcli.arrays import Array, Floats, aligned_empty, spans
from svmcli.kernels import _hadamard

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
        self._mask = 4**length - 1
        # factors[a, t] is for an index that ends in t, and has a non-zero bases before those.
        ends = np.arange(_STRIP) & self._mask
        varying = sum((ends >> shift) & 3 != 0 for shift in range(0, 8, 2))
        orders = np.minimum(np.arange(LONGEST_TABLED)[:, None] + varying, length)
        self._factors = (eigenvalues[orders] / self.size).astype(np.float32)

    def empty_table(self) -> Array:
        table = aligned_empty(self.size, "float32")
        table.fill(0)  # unlike np.zeros, this can reuse the last table's pages
        return table

    def apply(self, table: Array) -> None:
        rows = table.reshape(-1, min(self.size, _ROW))
        shares = min(_SHARES, len(rows))
        row_shares = np.split(rows, shares)

        def filter_columns(span: slice) -> None:
            _hadamard.filter_columns(rows, span.start, span.stop, self._factors, self._mask)

        parallel.each(_hadamard.transform_rows, row_shares)
        parallel.each(filter_columns, spans(rows.shape[1], rows.shape[1] // shares))
        parallel.each(_hadamard.transform_rows, row_shares)
