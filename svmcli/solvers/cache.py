"""Kernel values kept within a memory budget, and shared by every machine and fold."""

from __future__ import annotations

from typing import Any

import numpy as np

from svmcli import parallel, progress
from svmcli.arrays import Floats, Indices, spans
from svmcli.kernels.gram import Gram
from svmcli.solvers import _cache
from svmcli.sparse import Sparse

_ROWS_AT_ONCE = 256


def entry_bytes(gram: Gram) -> int:
    """Single precision, where memory matters and its rounding is far below any tolerance."""
    return 4 if len(gram) > 2000 and np.abs(gram.diagonal()).max() <= 16 else 8


class RowStore:
    """Rows of a Gram's matrix, the least recently used making room. Not for several threads,
    unless it is `complete`."""

    def __init__(self, gram: Gram, budget: int) -> None:
        size, entry = len(gram), entry_bytes(gram)
        self.gram, self.complete = gram, False
        self.values = np.empty((min(size, max(2, budget // (entry * size))), size), f"f{entry}")
        self.slot_of = np.full(size, -1)
        self._holder = np.full(len(self.values), -1)
        self._last_use = np.zeros(len(self.values), np.int64)

    def fill(self) -> None:
        """Computes one triangle of the whole matrix, and mirrors it."""
        size, (height, width) = len(self.gram), self.gram.tile_shape
        tiles = list(zip(spans(size, width), self.gram.tiles, strict=True))

        def fill_band(rows: slice) -> None:
            band = self.gram.take(np.arange(rows.start, rows.stop))
            for columns, tile in tiles[: rows.start // width + 1]:
                parallel.checkpoint()
                self.values[rows, columns] = block = band.block(tile)
                if columns.stop <= rows.start:
                    self.values[columns, rows] = block.T
            advance(rows.stop**2 - rows.start**2)

        with progress.task("Computing the kernel", size**2) as advance:
            parallel.each(fill_band, spans(size, min(height, width))[::-1])
        self.slot_of, self.complete = np.arange(len(self.gram)), True

    def fetch(self, rows: Indices) -> Indices:
        """The slots of these rows, which must be distinct and no more than there are slots."""
        if self.complete:
            return rows
        now = self._last_use.max() + 1
        held = self.slot_of[rows]
        self._last_use[held[held >= 0]] = now
        missing = rows[held < 0]
        slots = np.argsort(self._last_use, kind="stable")[: len(missing)]
        self.slot_of[self._holder[slots][self._holder[slots] >= 0]] = -1
        self._holder[slots] = -1
        for span in spans(len(missing), _ROWS_AT_ONCE):
            self.values[slots[span]] = self.gram.take(missing[span]).tiled_block(self.gram)
        self.slot_of[missing], self._holder[slots], self._last_use[slots] = slots, missing, now
        return self.slot_of[rows]


class CachedGram(Gram):
    def __init__(self, store: RowStore, rows: Indices | None = None) -> None:
        self.store = store
        self.rows = np.arange(len(store.gram)) if rows is None else rows

    def __len__(self) -> int:
        return len(self.rows)

    def diagonal(self) -> Floats:
        return self.store.gram.diagonal()[self.rows]

    def block(self, other: CachedGram) -> Floats:
        store = self.store
        slots = store.slot_of[self.rows]
        block = _cache.select(store.values, np.maximum(slots, 0), other.rows)
        if (absent := slots < 0).any():
            # Not worth whole rows: a variable in a working set may never move.
            rows, columns = store.gram.take(self.rows[absent]), store.gram.take(other.rows)
            block[absent] = rows.tiled_block(columns).astype(store.values.dtype)
        return block

    def tiled_block(self, other: CachedGram) -> Floats:
        return self.block(other)

    def take(self, rows: Indices) -> CachedGram:
        return CachedGram(self.store, self.rows[rows])

    @property
    def entry_cost(self) -> float:
        return 1.5

    def fold(self, coefficients: Sparse) -> Any:
        rows = (coefficients.row(row) for row in range(len(coefficients)))
        return [(self.rows[columns], values) for columns, values in rows]

    def score(self, folded: Any) -> Floats:
        store, sums = self.store, np.zeros((len(folded), len(self)))
        for (rows, coefficients), out in zip(folded, sums, strict=True):
            # Those held come first, before fetching the others can push them out.
            order = np.argsort(store.slot_of[rows] < 0, kind="stable")
            for span in spans(len(rows), len(store.values)):
                slots = store.fetch(rows[order[span]])
                _cache.combine(store.values, slots, coefficients[order[span]], self.rows, out)
        return sums.T
