"""Sums, products and positive multiples of kernels, and constants, are kernels too."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, ClassVar, Self

import numpy as np

from svmcli.arrays import Floats, Indices
from svmcli.kernels.base import Defaults, Kernel
from svmcli.kernels.explicit import FeatureGram
from svmcli.kernels.gram import Coverage, Gram, ScaledGram
from svmcli.kernels.parameters import literal, number
from svmcli.records import Records
from svmcli.sparse import Sparse


class CompoundGram(Gram):
    """A Gram computed from other Grams on the same records."""

    def __init__(self, parts: Sequence[Gram]) -> None:
        self.parts = parts

    def __len__(self) -> int:
        return len(self.parts[0])

    def take(self, rows: Indices) -> Self:
        return self.over([part.take(rows) for part in self.parts])

    def over(self, parts: Sequence[Gram]) -> Self:
        """The same computation on other parts."""
        return type(self)(parts)

    @property
    def coverage(self) -> Coverage:
        return Coverage.total([part.coverage for part in self.parts])

    @property
    def entry_cost(self) -> float:
        return sum(part.entry_cost + 0.5 for part in self.parts)

    @property
    def tile_shape(self) -> tuple[int, int]:
        return max((part.tile_shape for part in self.parts), key=lambda shape: shape[1])

    def blocks(self, other: Self) -> list[Floats]:
        return [mine.block(theirs) for mine, theirs in zip(self.parts, other.parts, strict=True)]


class SumGram(CompoundGram):
    """Works term by term, so that each term keeps its own fast product."""

    def __init__(self, parts: Sequence[Gram]) -> None:
        super().__init__(parts)
        self._widths = [part.width for part in parts if part.width is not None]
        self.width = sum(self._widths) if len(self._widths) == len(parts) else None

    def diagonal(self) -> Floats:
        return np.sum([part.diagonal() for part in self.parts], axis=0)

    def block(self, other: Self) -> Floats:
        return reduce(np.ndarray.__iadd__, self.blocks(other))

    @property
    def features(self) -> Sparse | None:
        if self.width is None:
            return None
        return Sparse.beside([f for part in self.parts if (f := part.features) is not None])

    def label_scale(self, signs: Floats) -> Floats | None:
        scales = [part.label_scale(signs) for part in self.parts]
        if all(scale is None for scale in scales):
            return None
        widths = zip(scales, self._widths, strict=True)
        return np.concatenate([np.ones(width) if s is None else s for s, width in widths])

    @property
    def product_cost(self) -> float:
        return sum(part.product_cost for part in self.parts)

    def fold(self, coefficients: Sparse) -> Any:
        folded = [part.fold(coefficients) for part in self.parts]
        return folded if self.width is None else np.concatenate(folded)

    def score(self, folded: Any) -> Floats:
        if self.width is not None:
            folded = np.split(folded, np.cumsum(self._widths)[:-1])
        return np.sum([p.score(f) for p, f in zip(self.parts, folded, strict=True)], axis=0)

    def times(self, columns: Indices, coefficients: Floats, rows: Indices | None = None) -> Floats:
        return np.sum([part.times(columns, coefficients, rows) for part in self.parts], axis=0)


class ProductGram(CompoundGram):
    def diagonal(self) -> Floats:
        return np.prod([part.diagonal() for part in self.parts], axis=0)

    def block(self, other: Self) -> Floats:
        return reduce(np.ndarray.__imul__, self.blocks(other))


@dataclass(frozen=True, kw_only=True)
class Compound(Kernel):
    """A kernel over its `parts`."""

    def _fit(self, records: Records, defaults: Defaults) -> tuple[Kernel, Gram]:
        kernels, grams = zip(*(part.fit(records, defaults) for part in self.parts), strict=True)
        return replace(self, parts=kernels), self.combine(grams)

    def _bind(self, records: Records) -> Gram:
        return self.combine([part.bind(records) for part in self.parts])

    def combine(self, grams: Sequence[Gram]) -> Gram:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Operator(Compound):
    symbol: ClassVar[str]

    def __str__(self) -> str:
        return f" {self.symbol} ".join(
            f"({part})" if part.precedence < self.precedence else str(part) for part in self.parts
        )


@dataclass(frozen=True, kw_only=True)
class Sum(Operator):
    name, symbol, precedence = "sum", "+", 1

    def combine(self, grams: Sequence[Gram]) -> Gram:
        return SumGram(grams)

    @property
    def explicit(self) -> bool:
        return all(part.explicit for part in self.parts)

    def feature_names(self) -> list[str]:
        """Where names would clash, a term's are prefixed by its column, or else by its place."""
        names = [part.feature_names() for part in self.parts]
        uses = Counter(name for term in names for name in term)
        prefixes = ["+".join(sorted(part.columns_read())) for part in self.parts]
        if len(set(prefixes)) < len(prefixes):
            prefixes = [str(place + 1) for place in range(len(prefixes))]
        return [
            f"{prefix}:{name}" if clashes else name
            for prefix, term in zip(prefixes, names, strict=True)
            for clashes in [any(uses[name] > 1 for name in term)]
            for name in term
        ]


@dataclass(frozen=True, kw_only=True)
class Product(Operator):
    name, symbol, precedence = "product", "*", 2

    def combine(self, grams: Sequence[Gram]) -> Gram:
        return ProductGram(grams)


@dataclass(frozen=True, kw_only=True)
class Weighted(Operator):
    name, symbol, precedence = "weighted", "*", 2

    weight: float = number(1, "the multiple", low=0)

    def __str__(self) -> str:
        return f"{literal(self.weight)} * {super().__str__()}"

    def combine(self, grams: Sequence[Gram]) -> Gram:
        return ScaledGram.weighted(grams[0], self.weight)

    @property
    def explicit(self) -> bool:
        return self.parts[0].explicit

    def feature_names(self) -> list[str]:
        return self.parts[0].feature_names()


@dataclass(frozen=True, kw_only=True)
class Constant(Kernel):
    name = "constant"

    value: float = number(1, "K(x, y) for every pair", low=0)

    def __str__(self) -> str:
        return literal(self.value)

    def _fit(self, records: Records, defaults: Defaults) -> tuple[Kernel, Gram]:
        return self, self._bind(records)

    def _bind(self, records: Records) -> Gram:
        feature = np.full((len(records), 1), np.sqrt(self.value))
        return FeatureGram(Sparse.from_dense(feature), Coverage.of(np.zeros(len(records))))

    @property
    def explicit(self) -> bool:
        return True

    def feature_names(self) -> list[str]:
        return ["(constant)"]
