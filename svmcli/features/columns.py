"""A table's columns as features: numbers as they are or standardised, categories as indicators."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, repeat

import numpy as np

from svmcli.arrays import Floats, Indices, offsets_of
from svmcli.errors import DataError
from svmcli.records import Column, Kind
from svmcli.sparse import Sparse

_DENSELY_NUMBERED = 1 << 16


def number_matrix(columns: Sequence[Column]) -> Floats:
    return np.array([column.values for column in columns], np.float64).T.copy()


def means_and_deviations(matrix: Floats) -> tuple[Floats, Floats]:
    """Of each column's present values. A constant column's deviation is 1."""
    present = ~np.isnan(matrix)
    counts = np.maximum(1, present.sum(axis=0))
    with np.errstate(over="ignore", invalid="ignore"):
        means = matrix.sum(axis=0, where=present) / counts
        deviations = np.sqrt(np.square(matrix - means).sum(axis=0, where=present) / counts)
    if not np.isfinite(deviations).all():
        raise DataError("some numbers are too large to square; rescale their column")
    return means, np.where(deviations > 1e-12 * np.abs(means), deviations, 1.0)


def indices_in(vectors: Sparse) -> Indices:
    """The svmlight indices that get a feature: all up to the last, unless as wide as hashes."""
    if vectors.width > max(_DENSELY_NUMBERED, len(vectors.columns)):
        return np.unique(vectors.columns)
    return np.arange(vectors.columns.min(initial=1), vectors.width, dtype=np.int32)


def select_indices(vectors: Sparse, indices: Indices) -> tuple[Sparse, Sparse]:
    """The vectors with one column for each of the sorted `indices`, and their other entries."""
    places = np.searchsorted(indices, vectors.columns).astype(np.int32)
    known = np.append(indices, -1)[places] == vectors.columns
    selected = Sparse(vectors.offsets, places, vectors.values, len(indices))
    return selected.keep(known), vectors.keep(~known)


def vector_deviations(vectors: Sparse) -> Floats:
    everyone = np.arange(len(vectors)), np.full(len(vectors), 1 / len(vectors))
    mean_squares = vectors.with_values(vectors.values**2).combine(*everyone)
    variances = mean_squares - vectors.combine(*everyone) ** 2
    return np.sqrt(np.where(variances > 1e-12 * mean_squares, variances, 1.0))


def _members(column: Column) -> list[str]:
    if column.kind is Kind.SET:
        return list(chain.from_iterable(column.values))
    if column.kind is Kind.NUMERIC:
        return [f"{number + 0.0:.15g}" for number in column.values.tolist()]
    return column.values


def categories_of(column: Column) -> list[str]:
    return sorted(set(_members(column)))


def indicators(column: Column, categories: Sequence[str]) -> tuple[Sparse, Floats]:
    """A 1 for each record's category or set members, and how many of those had no column."""
    places = {category: place for place, category in enumerate(categories)}
    members = _members(column)
    columns = np.fromiter(map(places.get, members, repeat(-1)), np.int32, len(members))
    if column.kind is Kind.SET:
        offsets = offsets_of([len(members) for members in column.values])
    else:
        offsets = np.arange(len(members) + 1)
    known = Sparse(offsets, columns, np.ones(len(columns)), len(categories)).keep(columns >= 0)
    return known, (np.diff(offsets) - known.lengths).astype(np.float64)
