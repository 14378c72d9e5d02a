"""A Gram is a fitted kernel bound to records: their places in the kernel's feature space."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any, Self

import numpy as np

from svmcli import parallel
from svmcli.arrays import Floats, Indices, spans
from svmcli.errors import DataError
from svmcli.sparse import Sparse

WIDE_TILE = 64, 8192  # for kernels that prepare each row once, and then serve it quickly
_SAMPLE = 512  # records


@dataclass(frozen=True)
class Coverage:
    """How much of each record the kernel recognised, in occurrences of features."""

    known: Floats
    unknown: Floats
    unseen_categories: Floats

    @classmethod
    def of(cls, known: Any, unknown: Any = 0.0, unseen_categories: Any = 0.0) -> Coverage:
        zeros = np.zeros(len(known))
        return cls(zeros + known, zeros + unknown, zeros + unseen_categories)

    @classmethod
    def total(cls, parts: Sequence[Coverage]) -> Coverage:
        return cls(*np.sum([(c.known, c.unknown, c.unseen_categories) for c in parts], axis=0))


def check_finite(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise DataError("the kernel's values overflow; use --scale, or a lower gamma or degree")
    return values


class Gram(ABC):
    """Three methods define a Gram; the rest have defaults, which faster ways override.

    Wherever two Grams meet, both come from the same fitted kernel.
    """

    width: int | None = None
    """The number of explicit features, if the kernel has them."""

    @abstractmethod
    def diagonal(self) -> Floats:
        """K(x, x) of each record."""

    @abstractmethod
    def block(self, other: Self) -> Floats:
        """A new matrix of K(x, y), with a row for each record here and a column for each there."""

    @abstractmethod
    def take(self, rows: Indices) -> Self: ...

    def __len__(self) -> int:
        return len(self.diagonal())

    @property
    def coverage(self) -> Coverage:
        """Meaningful for a Gram as the kernel bound it, not for one taken from that."""
        return Coverage.of(self.diagonal() != 0)

    @property
    def features(self) -> Sparse | None:
        return None

    def label_scale(self, signs: Floats) -> Floats | None:
        """A factor for each feature, if the kernel weighs them by the classes (+1, -1 or 0)."""
        return None

    @property
    def entry_cost(self) -> float:
        """Roughly the nanoseconds for one entry of a block. Costs only steer the solver choice."""
        return 50.0

    @property
    def product_cost(self) -> float:
        """Roughly the nanoseconds for `times`, or infinity if that has to compute blocks."""
        return inf

    @property
    def tile_shape(self) -> tuple[int, int]:
        """The blocks to work in. These stay in a core's cache between being computed and used."""
        return 512, 416

    def fold(self, coefficients: Sparse) -> Any:
        """What `score` needs of the sums Σ c_i K(x_i, ·), one for each row c of `coefficients`.

        With explicit features, that is a matrix of weights with a column for each sum.
        """
        support = np.flatnonzero(coefficients.column_counts())
        by_record = coefficients.transposed
        pieces = [support[span] for span in spans(len(support), self.tile_shape[0])]
        return len(coefficients), [(self.take(p), by_record.take(p).transposed) for p in pieces]

    def score(self, folded: Any) -> Floats:
        """The folded sums at each record here, as records by sums."""
        count, pieces = folded

        def score_tile(tile: Gram) -> Floats:
            terms = parallel.stream(lambda piece: piece[1].times(piece[0].block(tile)), pieces)
            return sum(terms, np.zeros((count, len(tile)))).T

        return np.concatenate([np.empty((0, count)), *parallel.each(score_tile, self.tiles)])

    def times(self, columns: Indices, coefficients: Floats, rows: Indices | None = None) -> Floats:
        """K[rows, columns] @ coefficients; all rows by default."""
        folded = self.fold(Sparse.from_rows([(columns, coefficients)], len(self)))
        return (self if rows is None else self.take(rows)).score(folded)[:, 0]

    @cached_property
    def tiles(self) -> list[Self]:
        return self.cut(self.tile_shape[1])

    def cut(self, size: int) -> list[Self]:
        return [self.take(np.arange(span.start, span.stop)) for span in spans(len(self), size)]

    def tiled_block(self, other: Self) -> Floats:
        """`block`, computed on every thread if it takes long enough to be worth that."""
        if len(self) * len(other) * self.entry_cost < 5e6:
            return self.block(other)
        bands = self.cut(other.tile_shape[0])
        pairs = [(band, tile) for band in bands for tile in other.tiles]
        blocks = iter(parallel.each(lambda pair: pair[0].block(pair[1]), pairs))
        return np.block([[next(blocks) for _ in other.tiles] for _ in bands])

    def normalized(self) -> Gram:
        """The cosine kernel. A record without features stays at zero."""
        diagonal = self.diagonal()
        if not np.isfinite(diagonal).all():
            raise DataError("the kernel overflows; scale the input or lower the degree")
        if (diagonal < 0).any():
            raise DataError(
                "the kernel gives a record a negative length, so it cannot be normalised"
            )
        return ScaledGram(self, 1 / np.sqrt(np.where(diagonal > 0, diagonal, inf)))

    def spread(self) -> float:
        """The total variance in feature space; from a sample, if products are slow."""
        count = len(self)
        sampled = count > _SAMPLE and self.product_cost == inf
        if sampled or count**2 * self.entry_cost < self.product_cost:
            sample = self.take(np.linspace(0, count - 1, min(count, _SAMPLE), dtype=np.int64))
            mean_entry = sample.tiled_block(sample).mean()
            return float(sample.diagonal().mean() - mean_entry)
        mean_entry = self.times(np.arange(count), np.full(count, 1 / count)).mean()
        return float(self.diagonal().mean() - mean_entry)


class ScaledGram(Gram):
    """f(x) K(x, y) f(y): a cosine kernel, or a multiple of a kernel."""

    def __init__(self, inner: Gram, factors: Floats) -> None:
        if isinstance(inner, ScaledGram):
            factors, inner = factors * inner.factors, inner.inner
        self.inner: Gram = inner
        self.factors: Floats = factors
        self.width = inner.width

    @classmethod
    def weighted(cls, inner: Gram, weight: float) -> ScaledGram:
        return cls(inner, np.full(len(inner), np.sqrt(weight)))

    def __len__(self) -> int:
        return len(self.factors)

    def diagonal(self) -> Floats:
        return self.inner.diagonal() * self.factors**2

    def block(self, other: ScaledGram) -> Floats:
        block = self.inner.block(other.inner)
        block *= self.factors[:, None]
        block *= other.factors
        return block

    def take(self, rows: Indices) -> ScaledGram:
        return ScaledGram(self.inner.take(rows), self.factors[rows])

    @property
    def coverage(self) -> Coverage:
        return self.inner.coverage

    @property
    def features(self) -> Sparse | None:
        features = self.inner.features
        return None if features is None else features.scale_rows(self.factors)

    def label_scale(self, signs: Floats) -> Floats | None:
        return self.inner.label_scale(signs)

    @property
    def entry_cost(self) -> float:
        return self.inner.entry_cost + 0.5

    @property
    def product_cost(self) -> float:
        return self.inner.product_cost

    @property
    def tile_shape(self) -> tuple[int, int]:
        return self.inner.tile_shape

    def fold(self, coefficients: Sparse) -> Any:
        return self.inner.fold(coefficients.scale_columns(self.factors))

    def score(self, folded: Any) -> Floats:
        return self.inner.score(folded) * self.factors[:, None]

    def times(self, columns: Indices, coefficients: Floats, rows: Indices | None = None) -> Floats:
        product = self.inner.times(columns, coefficients * self.factors[columns], rows)
        return product * (self.factors if rows is None else self.factors[rows])
