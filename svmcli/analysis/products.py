"""Products of a whole kernel matrix with a few vectors, in bounded memory."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import inf

import numpy as np

from svmcli import parallel
from svmcli.arrays import Floats, spans
from svmcli.kernels.algebra import SumGram
from svmcli.kernels.gram import Gram, check_finite
from svmcli.solvers.cache import RowStore, entry_bytes
from svmcli.sparse import Sparse

_WEIGHTS_AT_ONCE = 1 << 22
_TYPICAL_PRODUCTS = 200
_SINGLE, _DOUBLE = 1e-7, 1e-12


class Products:
    """The matrix is kept only if it fits in `memory`, and that is quicker than a fast product."""

    def __init__(self, gram: Gram, memory: int) -> None:
        self.diagonal = check_finite(gram.diagonal())
        self.computes_entries = False  # if so, many vectors cost little more than one
        self.precision = _DOUBLE  # as a share of the largest product
        self._terms: list[Callable[[Floats], Floats]] = []
        parts = gram.parts if isinstance(gram, SumGram) else [gram]
        entries, slow = len(gram) ** 2, []
        for part in parts:
            filling = entries * (part.entry_cost / 2 + 30)
            fits = 8 * entries <= memory
            if part.product_cost == inf or (
                fits and filling < _TYPICAL_PRODUCTS * part.product_cost
            ):
                slow.append(part)
            else:
                self._terms.append(partial(_fast_product, part))
                if part.width is None:  # a table
                    self.precision = _SINGLE
        if not slow:
            return
        rest = slow[0] if len(slow) == 1 else SumGram(slow)
        if entries * entry_bytes(rest) <= memory:
            store = RowStore(rest, memory)
            store.fill()
            self._terms.append(partial(_stored_product, store.values))
            if store.values.dtype == np.float32:
                self.precision = _SINGLE
        else:
            self._terms.append(partial(_computed_product, rest))
            self.computes_entries = True

    def __len__(self) -> int:
        return len(self.diagonal)

    @np.errstate(over="ignore", invalid="ignore")
    def times(self, vectors: Floats) -> Floats:
        """K @ vectors. Rows of zeros cost nothing."""
        return check_finite(np.sum([term(vectors) for term in self._terms], axis=0))


def _stored_product(matrix: Floats, vectors: Floats) -> Floats:
    rows = np.flatnonzero(vectors.any(axis=1))
    used = vectors[rows].T
    bands = parallel.each(lambda span: used @ matrix[rows, span], spans(len(matrix), 256))
    return np.hstack(bands).T


def _fast_product(gram: Gram, vectors: Floats) -> Floats:
    def by_table(vector: Floats) -> Floats:
        return gram.times(np.flatnonzero(vector), vector[vector != 0])

    if gram.width is None:
        return np.column_stack(parallel.each(by_table, list(vectors.T)))
    groups = spans(vectors.shape[1], min(16, max(1, _WEIGHTS_AT_ONCE // max(1, gram.width))))
    return np.hstack(parallel.each(lambda span: _folded_product(gram, vectors[:, span]), groups))


def _folded_product(gram: Gram, vectors: Floats) -> Floats:
    return gram.score(gram.fold(Sparse.from_dense(vectors.T)))


def _computed_product(gram: Gram, vectors: Floats) -> Floats:
    """Each block below the diagonal is computed once, and serves its mirror image too."""
    if np.count_nonzero(vectors.any(axis=1)) < len(gram) / 2:
        return _folded_product(gram, vectors)
    vectors, width = np.ascontiguousarray(vectors), gram.tile_shape[1]
    tiles = list(zip(spans(len(gram), width), gram.tiles, strict=True))

    def band_product(rows: slice) -> Floats:
        band = gram.take(np.arange(rows.start, rows.stop))
        sums = np.zeros((rows.stop, vectors.shape[1]))
        for columns, tile in tiles[: (rows.stop - 1) // width + 1]:
            parallel.checkpoint()
            block, first = band.block(tile), columns.start
            inside = slice(first, min(columns.stop, rows.stop))
            sums[rows] += block[:, : inside.stop - first] @ vectors[inside]
            before = slice(first, max(first, min(columns.stop, rows.start)))
            sums[before] += block[:, : before.stop - first].T @ vectors[rows]
        return sums

    total = np.zeros(vectors.shape)
    for sums in parallel.stream(band_product, spans(len(gram), gram.tile_shape[0])):
        total[: len(sums)] += sums
    return total
