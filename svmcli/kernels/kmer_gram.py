"""Counts of every DNA k-mer of one length, whose blocks come from 16-bit tables if they fit."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from svmcli.arrays import Floats, Indices, offsets_of
from svmcli.kernels import _panels
from svmcli.kernels.explicit import FeatureGram

_LONGEST = 500  # k-mers in a record, on average; longer records are quicker as vectors


class KmerGram(FeatureGram):
    def block(self, other: FeatureGram) -> Floats:
        if not (isinstance(other, KmerGram) and self._short and other._short):
            return super().block(other)
        # A spectrum is the gapped kernel that asks all k letters to agree.
        terms = np.zeros(self.width.bit_length() // 2 + 1, np.uint16)
        terms[-1] = 1
        block = np.empty((len(self), len(other)))
        _panels.gapped_block(*self._cells, *other._cells, terms, block)
        return block

    def take(self, rows: Indices) -> KmerGram:
        return KmerGram(self.matrix.take(rows), None, self._squares[rows])

    @property
    def entry_cost(self) -> float:
        if not self._short:
            return super().entry_cost
        return 1 + (0.05 * int(self._counts.sum()) + 0.1 * self.width) / max(1, len(self))

    @cached_property
    def _counts(self) -> Indices:
        return self.matrix.row_sums().astype(np.int64)

    @cached_property
    def _short(self) -> bool:
        fits = self._counts.max(initial=0) <= _panels.LARGEST
        return bool(fits and self._counts.sum() <= _LONGEST * len(self))

    @cached_property
    def _cells(self) -> tuple[Indices, Indices]:
        repeats = self.matrix.values.astype(np.int64)
        return offsets_of(self._counts), np.repeat(self.matrix.columns, repeats)
