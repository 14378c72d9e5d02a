"""Every input is a table of typed columns; `Records` is a batch of its rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import chain
from typing import Any

import numpy as np

from svmcli.arrays import Floats, Indices
from svmcli.sparse import Sparse


class Kind(StrEnum):
    """A column's type, which fixes what its `values` hold."""

    NUMERIC = "numeric"  # a float64 array, NaN where missing
    NOMINAL = "nominal"  # a list of str
    TEXT = "text"  # a list of str
    SEQUENCE = "sequence"  # a list of str: upper-case ASCII letters, no gaps
    SET = "set"  # a list of sorted tuples of distinct str
    TREE = "tree"  # a list of str in bracket notation
    VECTOR = "vector"  # a Sparse matrix, whose column j is svmlight's index j


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    values: Any


@dataclass(frozen=True)
class Schema:
    """What a model remembers of its training input, in order to read new input the same way."""

    kinds: dict[str, Kind]
    reading: dict[str, Any] = field(default_factory=dict)  # JSON values, such as the label rule


@dataclass(frozen=True)
class Records:
    ids: list[str]
    columns: tuple[Column, ...]
    labels: list[str] | None = None
    weights: Floats | None = None
    groups: list[str] | None = None
    reading: dict[str, Any] = field(default_factory=dict)
    places: Indices | None = None  # of records taken from a larger batch, their rows in it

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def schema(self) -> Schema:
        return Schema({column.name: column.kind for column in self.columns}, self.reading)

    @classmethod
    def of(cls, kind: Kind, values: Any, labels: list[str] | None = None) -> Records:
        """Numbered records of one column, which is named after its kind."""
        ids = [str(number + 1) for number in range(len(values))]
        return cls(ids, (Column(kind.value, kind, values),), labels)

    def take(self, rows: Indices) -> Records:
        return replace(
            self,
            ids=_take(self.ids, rows),
            columns=tuple(replace(c, values=_take(c.values, rows)) for c in self.columns),
            labels=_take(self.labels, rows),
            weights=_take(self.weights, rows),
            groups=_take(self.groups, rows),
            places=rows if self.places is None else self.places[rows],
        )

    @classmethod
    def concatenate(cls, batches: Sequence[Records]) -> Records:
        """One batch from several with the same columns."""
        columns = zip(*(batch.columns for batch in batches), strict=True)
        return replace(
            batches[0],
            ids=_join([batch.ids for batch in batches]),
            columns=tuple(
                replace(c[0], values=_join([part.values for part in c])) for c in columns
            ),
            labels=_join([batch.labels for batch in batches]),
            weights=_join([batch.weights for batch in batches]),
            groups=_join([batch.groups for batch in batches]),
            places=None,
        )


def _take(values: Any, rows: Indices) -> Any:
    if values is None:
        return None
    if isinstance(values, list):
        return [values[row] for row in rows.tolist()]
    return values.take(rows)


def _join(parts: list[Any]) -> Any:
    if any(part is None for part in parts):
        return None
    if isinstance(parts[0], list):
        return list(chain.from_iterable(parts))
    return Sparse.stack(parts) if isinstance(parts[0], Sparse) else np.concatenate(parts)
