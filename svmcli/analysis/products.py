"""Products of a whole kernel matrix with a few vectors, in bounded memory."""

from __future__ import annotations

from math import inf

import numpy as np

from svmcli import parallel
from svmcli.arrays import Floats, spans
from svmcli.kernels.gram import Gram, check_finite
from svmcli.solvers.cache import RowStore, entry_bytes
from svmcli.sparse import Sparse

_WEIGHTS_AT_ONCE = 1 << 22
_TYPICAL_PRODUCTS = 200


class Products:
    """The matrix is kept only if it fits in `memory`, and that is quicker than a fast product."""

    def __init__(self, gram: Gram, memory: int) -> None:
        self.gram, self._matrix = gram, None
        self.diagonal = check_finite(gram.diagonal())
        entries = len(gram) ** 2
        worthwhile = entries * (gram.entry_cost / 2 + 30) < _TYPICAL_PRODUCTS * gram.product_cost
        if worthwhile and entries * entry_bytes(gram) <= memory:
            store = RowStore(gram, memory)
            store.fill()
            self._matrix = store.values

    def __len__(self) -> int:
        return len(self.diagonal)

    @property
    def computes_entries(self) -> bool:
        """Whether each product computes kernel values, so that many vectors cost as much as one."""
        return self._matrix is None and self.gram.product_cost == inf

    @np.errstate(over="ignore", invalid="ignore")
    def times(self, vectors: Floats) -> Floats:
        """K @ vectors. Rows of zeros cost nothing."""
        gram, matrix = self.gram, self._matrix
        if matrix is not None:
            rows = np.flatnonzero(vectors.any(axis=1))

            def band(span: slice) -> Floats:
                return vectors[rows].T @ matrix[rows, span]

            return check_finite(np.hstack(parallel.each(band, spans(len(self), 256))).T)

        def product(span: slice) -> Floats:
            return gram.score(gram.fold(Sparse.from_dense(vectors[:, span].T)))

        def by_table(vector: Floats) -> Floats:
            return gram.times(np.flatnonzero(vector), vector[vector != 0])

        if self.computes_entries:
            return check_finite(product(slice(None)))
        if gram.width is None:
            return check_finite(np.column_stack(parallel.each(by_table, list(vectors.T))))
        at_once = min(16, max(1, _WEIGHTS_AT_ONCE // max(1, gram.width)))
        return check_finite(np.hstack(parallel.each(product, spans(vectors.shape[1], at_once))))
