"""Kernels on a table's numbers and categories: `nominal` counts agreements, `linear` is x·y."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from svmcli.errors import DataError, UsageError
from svmcli.features import columns as encoding
from svmcli.kernels.base import ColumnKernel, Defaults, Kernel
from svmcli.kernels.defaults import TABLE_KINDS, default_expression
from svmcli.kernels.explicit import DenseGram, FeatureGram
from svmcli.kernels.expression import parse
from svmcli.kernels.gram import Coverage, Gram
from svmcli.kernels.parameters import Parameter, declare, switch
from svmcli.records import Column, Kind, Records
from svmcli.sparse import Sparse

_VALUE = Parameter(
    "keep only this value, or this member of a set",
    "text or a number",
    lambda value: type(value) in (str, int, float),
)


@dataclass(frozen=True, kw_only=True)
class Nominal(ColumnKernel):
    name = "nominal"
    reads = ((Kind.NOMINAL, Kind.SET), (Kind.NUMERIC,))

    value: str | float | None = declare(None, _VALUE)

    def wanted(self) -> dict[str | None, tuple[Kind, ...]]:
        return {self.column: (Kind.SET, Kind.NOMINAL)}

    def _fit(self, records: Records, defaults: Defaults) -> tuple[Kernel, Gram]:
        columns = self.choose_columns(records)
        only = f"{self.value:.15g}" if isinstance(self.value, int | float) else self.value
        kernel = self.having_learned(
            columns=[column.name for column in columns],
            categories=[encoding.categories_of(c) if only is None else [only] for c in columns],
        )
        return kernel, kernel._bind(records)

    def _bind(self, records: Records) -> Gram:
        gram = _indicator_gram(self.columns_in(records), self.learned["categories"])
        return gram if self.value is None else FeatureGram(gram.matrix)

    @property
    def explicit(self) -> bool:
        return True

    def feature_names(self) -> list[str]:
        return _indicator_names(self.learned["columns"], self.learned["categories"])


def _indicator_gram(columns: Sequence[Column], categories: Sequence[list[str]]) -> FeatureGram:
    parts, unseen = zip(*map(encoding.indicators, columns, categories), strict=True)
    matrix, unknown = Sparse.beside(parts), np.sum(unseen, axis=0)
    return FeatureGram(matrix, Coverage.of(matrix.lengths, unknown, unknown))


def _indicator_names(columns: Sequence[str], categories: Sequence[list[str]]) -> list[str]:
    pairs = zip(columns, categories, strict=True)
    return [f"{column}={category}" for column, values in pairs for category in values]


@dataclass(frozen=True, kw_only=True)
class VectorKernel(ColumnKernel):
    """Acts on the feature space of the kernel given to it, or else on the default features."""

    argument = "parts"
    reads = (TABLE_KINDS,)

    scale: bool | None = switch(None, "give numeric columns mean 0 and variance 1")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.parts and (self.column is not None or self.scale is not None):
            raise UsageError(f"{self.name} of a kernel takes no column or scale; set them inside")

    def wanted(self) -> dict[str | None, tuple[Kind, ...]]:
        return Kernel.wanted(self)


@dataclass(frozen=True, kw_only=True)
class Linear(VectorKernel):
    """Numeric columns come first among the features, then indicators, then svmlight's."""

    name = "linear"

    def _fit(self, records: Records, defaults: Defaults) -> tuple[Kernel, Gram]:
        inner = self.parts[0] if self.parts else self._other_features(records)
        if inner is not None:
            kernel, gram = inner.fit(records, defaults)
            return Linear(parts=(kernel,)), gram

        columns = self.choose_columns(records)
        numeric, nominal, vectors = ([c for c in columns if c.kind is k] for k in TABLE_KINDS)
        scale = next(
            choice
            for choice in (self.scale, defaults.scale, defaults.learning and not vectors)
            if choice is not None
        )
        learned: dict[str, object] = {"columns": [c.name for c in numeric + nominal + vectors]}
        learned["categories"] = [encoding.categories_of(column) for column in nominal]
        if numeric:
            statistics = encoding.means_and_deviations(encoding.number_matrix(numeric))
            learned["means"], learned["deviations"] = statistics
        if vectors:
            learned |= _learn_vectors(vectors[0].values, scale)
        fitted = replace(self, scale=scale if numeric or vectors else None, learned=learned)
        return fitted, fitted._bind(records)

    def _other_features(self, records: Records) -> Kernel | None:
        """The default features of text or sequences, if there are only those to read."""
        try:
            self.choose_columns(records)
        except DataError:
            name = self.column and self.column.casefold()
            kept = tuple(c for c in records.columns if name in (None, c.name.casefold()))
            if not kept:
                raise
            kernel = parse(default_expression(replace(records, columns=kept), explicit=True))
            return (
                replace(kernel, column=self.column) if isinstance(kernel, ColumnKernel) else kernel
            )
        return None

    def _bind(self, records: Records) -> Gram:
        if self.parts:
            return self.parts[0].bind(records)
        columns = self.columns_in(records)
        numeric, nominal = len(self.learned.get("means", ())), len(self.learned["categories"])
        grams = []
        if numeric:
            grams.append(self._number_gram(columns[:numeric]))
        if nominal:
            grams.append(_indicator_gram(columns[numeric:][:nominal], self.learned["categories"]))
        if "indices" in self.learned:
            grams.append(self._vector_gram(columns[-1].values))
        if len(grams) == 1:
            return grams[0]
        return FeatureGram(
            Sparse.beside([gram.matrix for gram in grams]),
            Coverage.total([gram.coverage for gram in grams]),
            np.sum([gram.diagonal() for gram in grams], axis=0),
        )

    def _number_gram(self, columns: Sequence[Column]) -> FeatureGram:
        matrix, means = encoding.number_matrix(columns), self.learned["means"]
        missing = np.isnan(matrix)
        np.copyto(matrix, means, where=missing)
        if self.scale:
            matrix -= means
            matrix /= self.learned["deviations"]
        return DenseGram(matrix, Coverage.of((~missing).sum(axis=1)))

    def _vector_gram(self, vectors: Sparse) -> FeatureGram:
        indices = self.learned["indices"]
        vectors, unknown = encoding.select_indices(vectors, indices)
        if self.scale:
            vectors = vectors.scale_columns(
                1 / self.learned["vector_deviations"].reshape(len(indices))
            )
        coverage = Coverage.of(np.maximum(vectors.lengths, unknown.lengths == 0), unknown.lengths)
        return FeatureGram(vectors, coverage, vectors.squares() + unknown.squares())

    @property
    def explicit(self) -> bool:
        return all(part.explicit for part in self.parts)

    def feature_names(self) -> list[str]:
        if self.parts:
            return self.parts[0].feature_names()
        numeric, categories = len(self.learned.get("means", ())), self.learned["categories"]
        columns = self.learned["columns"]
        return [
            *columns[:numeric],
            *_indicator_names(columns[numeric:][: len(categories)], categories),
            *map(str, self.learned.get("indices", ())),
        ]


def _learn_vectors(vectors: Sparse, scale: bool) -> dict[str, object]:
    indices = encoding.indices_in(vectors)
    if not scale:
        return {"indices": indices}
    # Centring would fill in the zeros, and neither `rbf` nor a linear machine's answers need it.
    deviations = encoding.vector_deviations(encoding.select_indices(vectors, indices)[0])
    return {"indices": indices, "vector_deviations": deviations}
