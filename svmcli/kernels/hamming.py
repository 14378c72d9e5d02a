"""The Gram of kernels that sum h(Hamming distance) over pairs of l-mers.

Entries come from `lmer_blocks`. For DNA, products come from a table of all l-mers instead
(see docs/method.md), and that table is also what a trained model folds into.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from math import comb, inf
from typing import Any

import numpy as np

from svmcli import parallel
from svmcli.arrays import Array, Floats, Indices, spans, take_ragged
from svmcli.errors import DataError
from svmcli.features.trie import Stream
from svmcli.kernels import _hamming, _panels, _tables, lmer_blocks, profiles
from svmcli.kernels.convolution import LONGEST_TABLED, Convolution
from svmcli.kernels.gram import WIDE_TILE, Gram
from svmcli.sparse import Sparse

MAX_UNTABLED_LENGTH = 200_000  # without a table, a record's own length costs its square
TABLE_BUDGET = 1 << 29  # bytes; past it a model's tables are rebuilt for each batch
_PADDING = 128  # the comparisons read a vector, and an l-mer, past either end
_RECORDS_AT_ONCE = 1024
_LONG = 20_000  # letters


class Similarity:
    def __init__(self, length: int, profile: list[Fraction], letters: int, both: bool) -> None:
        self.length, self.both_strands = length, both
        self.profile = np.trim_zeros(np.array(profile, np.float64), "b")
        near = sum(comb(length, m) * (letters - 1) ** m for m in range(len(self.profile)))
        # Nanoseconds for a pair of l-mers: the few that are near enough to count cost far more.
        self.pair_cost = (1 + both) * (0.05 + 5 * near / letters**length)
        self.convolution = None
        if letters == 4 and length <= LONGEST_TABLED:
            eigenvalues = np.array(profiles.eigenvalues(profile, length, letters), np.float64)
            self.convolution = Convolution(length, eigenvalues)
        self.terms = None
        if all(h.denominator == 1 and h >= 0 for h in profile):
            # Terms may wrap around: only the counts that they add up to must fit in 16 bits.
            terms = profiles.binomial_terms(profile, length)
            self.terms = np.array([int(term) & 0xFFFF for term in terms], np.uint16)


@dataclass(frozen=True)
class Lmers:
    """Records as stretches of shared arrays. `weights[i]` is 0 unless a whole l-mer starts at i."""

    letters: Array
    weights: Array
    starts: Indices
    lengths: Indices
    word_length: int
    weighted: bool

    @classmethod
    def of(cls, stream: Stream, length: int, half_life: float | None) -> Lmers:
        weights = _hamming.whole_windows(stream.symbols, length)
        if half_life is not None:
            centres = np.repeat((stream.lengths - length + 1) // 2, stream.lengths + 1)
            distances = np.abs(stream.positions - centres)
            decay = 2.0 ** (-np.arange(distances.max(initial=0) + 1) / half_life)
            weights *= np.minimum(50, 50 * decay + 1).astype(np.uint8)[distances]
        starts, weighted = stream.offsets[:-1], half_life is not None
        return cls(stream.symbols, weights, starts, stream.lengths, length, weighted)

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, rows: Indices | slice) -> Lmers:
        return replace(self, starts=self.starts[rows], lengths=self.lengths[rows])

    def pieces(self) -> list[Lmers]:
        return [self.take(span) for span in spans(len(self), _RECORDS_AT_ONCE)]

    @cached_property
    def total(self) -> int:
        return int(self.lengths.sum())

    @cached_property
    def longest(self) -> int:
        return int(self.lengths.max(initial=0))

    @cached_property
    def cells(self) -> tuple[Indices, Indices]:
        return _panels.lmer_cells(self, self.word_length, False)

    @cached_property
    def packed(self) -> tuple[Array, Array, Indices]:
        """Letters, weights and each letter's record, end to end and padded."""
        bounds = np.stack([self.starts, self.starts + self.lengths], axis=1).ravel()
        _, places = take_ragged(bounds, np.arange(0, len(bounds), 2))
        owners = np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)
        letters, weights, owners = (
            np.pad(array, _PADDING)
            for array in (self.letters[places], self.weights[places], owners)
        )
        return letters, weights, owners


class HammingGram(Gram):
    def __init__(self, similarity: Similarity, lmers: Lmers, squares: Floats) -> None:
        self.similarity, self.lmers, self.squares = similarity, lmers, squares

    @classmethod
    def of(cls, similarity: Similarity, lmers: Lmers, ids: Sequence[str]) -> HammingGram:
        gram = cls(similarity, lmers, np.zeros(len(lmers)))
        if similarity.convolution is None:
            long = lmers.lengths > MAX_UNTABLED_LENGTH
            if long.any():
                raise DataError(
                    f"record {ids[int(long.argmax())]!r} is longer than {MAX_UNTABLED_LENGTH:,} "
                    "letters, which this kernel takes only for DNA and words of at most "
                    f"{LONGEST_TABLED}"
                )
        else:
            long = lmers.lengths**2 * similarity.pair_cost > similarity.convolution.cost

        def squares_of(piece: Lmers) -> Floats:
            return _hamming.squares(piece, similarity)

        if not long.all():
            gram.squares[~long] = np.concatenate(
                parallel.each(squares_of, lmers.take(np.flatnonzero(~long)).pieces())
            )
        for row in np.flatnonzero(long)[:, None]:
            gram.squares[row] = gram.take(row).times(np.zeros(1, np.int64), np.ones(1))
        if (gram.squares < 0).any():
            raise DataError(
                f"the kernel gives record {ids[int(gram.squares.argmin())]!r} a negative "
                "self-value; raise d, or use another estimator"
            )
        return gram

    def diagonal(self) -> Floats:
        return self.squares

    def block(self, other: HammingGram) -> Floats:
        """A long record meets other long ones through its table, in linear time."""
        similarity, shorter = self.similarity, min(self.lmers.longest, other.lmers.longest)
        if similarity.convolution is None or shorter < _LONG:
            return lmer_blocks.block(similarity, self.lmers, other.lmers)
        long = self.lmers.lengths >= _LONG
        block = np.empty((len(self), len(other)))
        block[~long] = self.take(np.flatnonzero(~long)).block(other)
        for row in np.flatnonzero(long)[:, None]:
            table = self.table(row, np.ones(1), similarity.both_strands)
            block[row] = self._gather(other.lmers, table, False)
        return block

    def take(self, rows: Indices) -> HammingGram:
        return HammingGram(self.similarity, self.lmers.take(rows), self.squares[rows])

    @property
    def entry_cost(self) -> float:
        return self._way.cost(len(self)) / max(1, len(self)) ** 2

    @property
    def tile_shape(self) -> tuple[int, int]:
        return WIDE_TILE if self._way.height > 1 else super().tile_shape

    @property
    def product_cost(self) -> float:
        convolution = self.similarity.convolution
        return inf if convolution is None else convolution.cost + 4.0 * self.lmers.total

    def fold(self, coefficients: Sparse) -> Any:
        convolution = self.similarity.convolution
        if convolution is None:
            return super().fold(coefficients)
        sums = [_Sum(self, *coefficients.row(row)) for row in range(len(coefficients))]
        kept = TABLE_BUDGET // convolution.table_bytes
        return [*parallel.each(_Sum.table, sums[:kept]), *sums[kept:]]

    def score(self, folded: Any) -> Floats:
        if self.similarity.convolution is None:
            return super().score(folded)
        tables = (each.table() if isinstance(each, _Sum) else each for each in folded)
        return np.stack([self._gather(self.lmers, table, False) for table in tables], axis=1)

    def times(self, columns: Indices, coefficients: Floats, rows: Indices | None = None) -> Floats:
        if self.similarity.convolution is None:
            return super().times(columns, coefficients, rows)
        everyone = np.zeros(len(self))
        everyone[columns] = coefficients
        product = self.similarity.convolution.product(self._shelves, everyone)
        return product if rows is None else product[rows]

    def table(self, columns: Indices, coefficients: Floats, both_strands: bool) -> Array:
        """What each l-mer adds to Σ c_i K(x_i, ·), at the index that spells it in base 4."""
        convolution = self.similarity.convolution
        assert convolution is not None
        table = convolution.empty_table()
        lmers, length = self.lmers.take(columns), self.similarity.length
        _tables.scatter(lmers, np.ascontiguousarray(coefficients), length, both_strands, table)
        convolution.apply(table)
        return table

    def _gather(self, lmers: Lmers, table: Array, both_strands: bool) -> Floats:
        def gather(piece: Lmers) -> Floats:
            return _tables.gather(piece, table, self.similarity.length, both_strands)

        return np.concatenate([np.empty(0), *parallel.each(gather, lmers.pieces())])

    @cached_property
    def _way(self) -> lmer_blocks.Way:
        return lmer_blocks.cheapest_way(self.similarity, self.lmers, self.lmers)

    @cached_property
    def _shelves(self) -> list[_tables.Shelf]:
        strands = [False, True][: 1 + self.similarity.both_strands]
        return parallel.each(partial(_tables.Shelf, self.lmers, self.similarity.length), strands)


@dataclass(frozen=True)
class _Sum:
    """One machine's table, before it is built."""

    gram: HammingGram
    columns: Indices
    coefficients: Floats

    def table(self) -> Array:
        return self.gram.table(self.columns, self.coefficients, self.gram.similarity.both_strands)
