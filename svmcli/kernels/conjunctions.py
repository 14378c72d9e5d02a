"""K(x, y) = Σ Π x_i y_i, over all subsets of the features (`subsets`), or one size (`anova`).

That is Π (1 + x_i y_i), or an elementary symmetric polynomial of the x_i y_i. For two sets with c
members in common it is 2^c, or c choose the degree.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from svmcli.arrays import Floats, Indices, offsets_of
from svmcli.errors import DataError, UsageError
from svmcli.kernels import _conjunctions
from svmcli.kernels.base import Defaults, Kernel
from svmcli.kernels.explicit import FeatureGram
from svmcli.kernels.gram import Coverage, Gram
from svmcli.kernels.parameters import whole
from svmcli.kernels.table import Linear, VectorKernel
from svmcli.records import Kind, Records
from svmcli.sparse import Sparse

MAX_DEGREE = 500


@dataclass(frozen=True, kw_only=True)
class Conjunctions(VectorKernel, ABC):
    normalized = "learning"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.parts and not self.parts[0].explicit:
            raise UsageError(f"{self.name} needs explicit features, which {self.parts[0]} lacks")

    def wanted(self) -> dict[str | None, tuple[Kind, ...]]:
        return super().wanted() if self.parts else {self.column: (Kind.SET, Kind.NUMERIC)}

    def _fit(self, records: Records, defaults: Defaults) -> tuple[Kernel, Gram]:
        inner = self.parts[0] if self.parts else Linear(column=self.column, scale=self.scale)
        inner, gram = inner.fit(records, defaults)
        if not self.parts and inner.parts:
            inner = inner.parts[0]
        kernel = replace(self, parts=(inner,), column=None, scale=None)
        return kernel, ConjunctionGram.of(kernel, gram)

    def _bind(self, records: Records) -> Gram:
        return ConjunctionGram.of(self, self.parts[0].bind(records))

    @abstractmethod
    def of_counts(self, most: int) -> tuple[Floats, Floats]:
        """K, and its logarithm, for sets that share 0, 1, ... `most` members."""

    @abstractmethod
    def of_vectors(self, x: Sparse, y: Sparse, x_logs: Floats, y_logs: Floats) -> Floats:
        """K between the rows, with each record's length divided by exp of its entry in `logs`."""

    @abstractmethod
    def log_diagonal(self, squares: Sparse) -> Floats:
        """log K(x, x), from the squared features."""


@dataclass(frozen=True, kw_only=True)
class Subsets(Conjunctions):
    name = "subsets"

    def of_counts(self, most: int) -> tuple[Floats, Floats]:
        counts = np.arange(most + 1.0)
        return np.exp2(counts), counts * math.log(2)

    def of_vectors(self, x: Sparse, y: Sparse, x_logs: Floats, y_logs: Floats) -> Floats:
        factors, logs = _conjunctions.products(x, y.transposed)
        return factors * np.exp(logs - x_logs[:, None] - y_logs)

    def log_diagonal(self, squares: Sparse) -> Floats:
        return squares.with_values(np.log1p(squares.values)).row_sums()


@dataclass(frozen=True, kw_only=True)
class Anova(Conjunctions):
    name = "anova"

    degree: int = whole(2, 1, MAX_DEGREE, "the size of the subsets", shown=True)

    def of_counts(self, most: int) -> tuple[Floats, Floats]:
        return _binomials(1 << most.bit_length(), self.degree)

    def of_vectors(self, x: Sparse, y: Sparse, x_logs: Floats, y_logs: Floats) -> Floats:
        x, y = (v.scale_rows(np.exp(-logs / self.degree)) for v, logs in ((x, x_logs), (y, y_logs)))
        return _conjunctions.symmetric_sums(x, y.transposed, self.degree)

    def log_diagonal(self, squares: Sparse) -> Floats:
        # Terms that sum to the degree keep every partial sum below e^degree.
        scales = np.maximum(squares.row_sums(), 1e-300) / self.degree
        ones = Sparse.from_dense(np.ones((squares.width, 1)))
        sums = _conjunctions.symmetric_sums(squares.scale_rows(1 / scales), ones, self.degree)
        return np.log(sums[:, 0]) + self.degree * np.log(scales)


@lru_cache(16)
def _binomials(count: int, degree: int) -> tuple[Floats, Floats]:
    exact = [0] * min(count, degree) + [1]
    for shared in range(degree + 1, count):
        exact.append(exact[-1] * shared // (shared - degree))
    values = [float(value) if value.bit_length() < 1024 else math.inf for value in exact]
    return np.array(values), np.array([math.log(value) if value else -math.inf for value in exact])


@dataclass(eq=False)
class ConjunctionGram(Gram):
    kernel: Conjunctions
    inner: FeatureGram
    unseen: Indices  # members that training lacked, which count only towards a record's own length
    log_lengths: Floats | None = None  # to divide by; infinite for a record without features

    @classmethod
    def of(cls, kernel: Conjunctions, gram: Gram) -> ConjunctionGram:
        assert gram.features is not None
        inner = FeatureGram(gram.features, gram.coverage)
        return cls(kernel, inner, gram.coverage.unseen_categories.astype(np.int64))

    def __len__(self) -> int:
        return len(self.unseen)

    def diagonal(self) -> Floats:
        if self.log_lengths is not None:
            return np.isfinite(self.log_lengths).astype(np.float64)
        with np.errstate(over="ignore"):
            return self._checked(np.exp(self._log_diagonal))

    @np.errstate(over="ignore", invalid="ignore")
    def block(self, other: ConjunctionGram) -> Floats:
        mine, theirs = (
            np.zeros(len(gram)) if gram.log_lengths is None else gram.log_lengths
            for gram in (self, other)
        )
        if not (self._holds_sets and other._holds_sets):
            x, y = self.inner.matrix, other.inner.matrix
            return self._checked(self.kernel.of_vectors(x, y, mine, theirs))
        shared = self.inner.block(other.inner).astype(np.int64)
        values, logs = self.kernel.of_counts(int(shared.max(initial=0)))
        if self.log_lengths is None:
            return self._checked(values[shared])
        if np.isfinite(values).all():
            return values[shared] * np.exp(-mine)[:, None] * np.exp(-theirs)
        return np.exp(logs[shared] - mine[:, None] - theirs)

    def take(self, rows: Indices) -> ConjunctionGram:
        lengths = None if self.log_lengths is None else self.log_lengths[rows]
        return ConjunctionGram(self.kernel, self.inner.take(rows), self.unseen[rows], lengths)

    def normalized(self) -> Gram:
        logs = self._log_diagonal
        if self.log_lengths is not None:
            return self
        return replace(self, log_lengths=np.where(logs == -np.inf, np.inf, logs / 2))

    @property
    def coverage(self) -> Coverage:
        inner = self.inner.coverage
        return replace(inner, known=inner.known * (self._log_diagonal > -np.inf))

    @property
    def entry_cost(self) -> float:
        return 10 + self.inner.entry_cost * (1 if self._holds_sets else 20)

    @cached_property
    def _holds_sets(self) -> bool:
        return bool((self.inner.matrix.values == 1).all())

    @cached_property
    def _log_diagonal(self) -> Floats:
        features, offsets = self.inner.matrix, offsets_of(self.unseen)
        places = (np.arange(offsets[-1]) - np.repeat(offsets[:-1], self.unseen)).astype(np.int32)
        unseen = Sparse(offsets, places, np.ones(len(places)), int(self.unseen.max(initial=0)))
        with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
            squares = Sparse.beside([features.with_values(features.values**2), unseen])
            return self.kernel.log_diagonal(squares)

    def _checked(self, values: Floats) -> Floats:
        if not np.isfinite(values).all():
            raise DataError(
                f"the values of {self.kernel.name} overflow on records this large; use --normalize"
            )
        return values
