"""The input is the kernel's own matrix: a row for each record, a column for each training record.

Fitting finds the column of each training row. Later a row is recognised as one of those by its
values, since ids may repeat, and new records may reuse them.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Any

import numpy as np

from svmcli.arrays import Floats, Indices, spans
from svmcli.errors import DataError
from svmcli.features.columns import number_matrix
from svmcli.kernels.base import Defaults, Kernel, named_columns
from svmcli.kernels.gram import Coverage, Gram
from svmcli.records import Kind, Records
from svmcli.sparse import Sparse

MAX_COLUMNS = 100_000

_ROUNDING = 1e-4  # of the largest value
_UNKNOWN = "a precomputed matrix has no values between two new records"


@dataclass(frozen=True, kw_only=True)
class Precomputed(Kernel):
    name = "precomputed"

    @property
    def knows_lengths(self) -> bool:
        return False

    @property
    def folds_to_weights(self) -> bool:
        return True

    def wanted(self) -> dict[str | None, tuple[Kind, ...]]:
        return {None: (Kind.NUMERIC,)}

    def _fit(self, records: Records, defaults: Defaults) -> tuple[Kernel, Gram]:
        columns = [c for c in records.columns if c.kind in (Kind.NUMERIC, Kind.VECTOR)]
        if not columns:
            raise DataError("precomputed needs a matrix of numbers, as 'svm kernel' writes it")
        serial = columns[0].kind is Kind.VECTOR
        width = columns[0].values.width - 1 if serial else len(columns)
        if width > MAX_COLUMNS:
            raise DataError(f"a precomputed matrix can have at most {MAX_COLUMNS:,} columns")
        kernel = self.having_learned(columns=[c.name for c in columns], width=width)
        values, serials = kernel._matrix(records)
        guesses = [serials] if serials is not None else _guesses(records, kernel.learned["columns"])
        own = next((guess for guess in guesses if _is_symmetric(values, guess)), None)
        if own is None:
            raise DataError(
                f"the matrix of {len(records)} rows and {width} columns is not square and "
                "symmetric; to learn, give precomputed what 'svm kernel' writes without --against"
            )
        kernel = kernel.having_learned(digests=_digests(values), own=own)
        return kernel, MatrixGram(values, np.arange(len(own)), own)

    def _bind(self, records: Records) -> Gram:
        values, _ = self._matrix(records)
        own = [self._own_by_digest.get(digest, -1) for digest in _digests(values).tolist()]
        return MatrixGram(values, np.arange(len(values)), np.array(own, np.int64))

    @cached_property
    def _own_by_digest(self) -> dict[int, int]:
        pairs = zip(self.learned["digests"].tolist(), self.learned["own"].tolist(), strict=True)
        return dict(pairs)

    def _matrix(self, records: Records) -> tuple[Floats, Indices | None]:
        """The values; and in LIBSVM's form, each row's own column, which it holds at index 0."""
        columns = named_columns(records, self.learned["columns"])
        if columns[0].kind is Kind.VECTOR:
            vectors, width = columns[0].values, self.learned["width"]
            if len(vectors.values) and vectors.width != width + 1:
                raise DataError(
                    f"the matrix has {vectors.width - 1} columns, where training had {width}; "
                    "write it with 'svm kernel --against' and the training records"
                )
            dense = vectors.with_width(width + 1).dense()
            return dense[:, 1:] + 0.0, dense[:, 0].astype(np.int64) - 1
        values = number_matrix(columns)
        missing = np.isnan(values)
        skipped = missing.all(axis=1)
        if (gaps := missing.any(axis=1) & ~skipped).any():
            row = gaps.argmax()
            column = columns[missing[row].argmax()].name
            raise DataError(f"record {records.ids[row]!r} has no kernel value for {column!r}")
        values[skipped] = 0
        return values, None


def _guesses(records: Records, names: list[str]) -> Iterator[Indices]:
    """Each row's column: the one named by its id, or else the one at the row's place."""
    places = {name: place for place, name in enumerate(names)}
    if all(name in places and f"{name}#2" not in places for name in records.ids):
        yield np.array([places[name] for name in records.ids])
    if records.places is not None:
        yield records.places
    elif len(records) == len(names):
        yield np.arange(len(names))


def _is_symmetric(values: Floats, own: Indices) -> bool:
    if own.min() < 0 or own.max() >= values.shape[1]:
        return False
    allowed = _ROUNDING * max(values.max(), -values.min())
    return all(
        np.abs(values[span][:, own] - values[:, own[span]].T).max() <= allowed
        for span in spans(len(own), 256)
    )


def _digests(values: Floats) -> Indices:
    digests = b"".join(blake2b(row.tobytes(), digest_size=8).digest() for row in values)
    return np.frombuffer(digests, "<i8")


@dataclass(eq=False)
class MatrixGram(Gram):
    values: Floats
    rows: Indices
    own: Indices  # each record's column, or -1 if it has none

    def __len__(self) -> int:
        return len(self.rows)

    def diagonal(self) -> Floats:
        return np.where(self.own >= 0, self.values[self.rows, self.own], np.nan)

    def block(self, other: MatrixGram) -> Floats:
        if (other.own >= 0).all():
            return self.values[np.ix_(self.rows, other.own)]
        if (self.own >= 0).all():
            return other.block(self).T.copy()
        raise DataError(_UNKNOWN)

    def take(self, rows: Indices) -> MatrixGram:
        return MatrixGram(self.values, self.rows[rows], self.own[rows])

    def fold(self, coefficients: Sparse) -> Floats:
        """A weight for each column of the matrix."""
        if (self.own < 0).any():
            raise DataError(_UNKNOWN)
        weights = np.zeros((self.values.shape[1], len(coefficients)))
        np.add.at(weights, (self.own[coefficients.columns], coefficients.rows), coefficients.values)
        return weights

    def score(self, folded: Any) -> Floats:
        pieces = (self.values[self.rows[span]] @ folded for span in spans(len(self), 64))
        return np.concatenate([folded[:0], *pieces])

    @property
    def coverage(self) -> Coverage:
        return Coverage.of(np.count_nonzero(self.values, axis=1)[self.rows])

    @property
    def entry_cost(self) -> float:
        return 20.0  # enough for solvers to keep their own copy, which they read faster
