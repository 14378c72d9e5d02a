"""For any model: how far the score falls when a part is removed, or a base mutated."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from svmcli.analysis.explain.parts import Part, stretches
from svmcli.arrays import Floats, Indices
from svmcli.errors import DataError
from svmcli.features.alphabets import LETTERS
from svmcli.model.model import Model
from svmcli.records import Column, Kind, Records
from svmcli.sparse import Sparse

LONGEST = 100_000  # characters; the cost grows with their square
_UNSEEN = "\0"  # a category that no file can hold
_EDITS_AT_ONCE, _SIZE_AT_ONCE = 8192, 1 << 23


class _Edit(NamedTuple):
    row: int
    part: int
    share: float  # of the part's edits, whose scores are averaged
    column: int
    value: Any


@dataclass(frozen=True)
class RemovalExplainer:
    model: Model

    def parts(self, records: Records, targets: Indices) -> Iterator[list[Part]]:
        for target, parts, falls in zip(targets, *self.falls(records), strict=True):
            pairs = zip(parts, falls, strict=True)
            yield [part._replace(contribution=float(fall[target])) for part, fall in pairs]

    def falls(
        self, records: Records, names: Collection[str] | None = None
    ) -> tuple[list[list[Part]], list[list[Floats]]]:
        """Each record's parts in the named columns, and each one's fall in every class's score."""
        scores = self.model.predict(records).class_scores
        parts: list[list[Part]] = [[] for _ in scores]
        falls: list[list[Floats]] = [[] for _ in scores]
        dna = {
            name
            for kernel in self.model.kernel.walk()
            if getattr(kernel, "alphabet", None) == "dna"
            for name in kernel.learned["columns"]
        }

        chosen = [(at, c) for at, c in enumerate(records.columns) if not names or c.name in names]

        def edits() -> Iterator[_Edit]:
            for row in range(len(records)):
                for at, column in chosen:
                    for part, values in _removals(column, row, column.name in dna):
                        parts[row].append(part)
                        falls[row].append(np.zeros(scores.shape[1]))
                        for value in values:
                            yield _Edit(row, len(parts[row]) - 1, 1 / len(values), at, value)

        pending, at_once = edits(), min(_EDITS_AT_ONCE, _SIZE_AT_ONCE // _size(records) + 1)
        while batch := list(islice(pending, at_once)):
            changed = self.model.predict(_edited(records, batch)).class_scores
            for edit, after in zip(batch, changed, strict=True):
                falls[edit.row][edit.part] += edit.share * (scores[edit.row] - after)
        return parts, falls


def _size(records: Records) -> int:
    """Roughly the characters in the largest record."""
    size = 8 * len(records.columns)
    for column in records.columns:
        if column.kind in (Kind.SEQUENCE, Kind.TEXT):
            lengths = [len(text) for text in column.values]
            if (longest := max(lengths, default=0)) > LONGEST:
                raise DataError(
                    f"record {records.ids[lengths.index(longest)]!r} has over {LONGEST:,} "
                    "characters, too many to change one by one; cut it, or try 'svm scan'"
                )
            size += longest
        elif column.kind is Kind.VECTOR:
            size += 12 * int(column.values.lengths.max(initial=0))
    return size


def _removals(column: Column, row: int, is_dna: bool) -> Iterator[tuple[Part, list[Any]]]:
    """Each part of a value, and the values that lack it."""
    name, kind = column.name, column.kind
    if kind is Kind.VECTOR:
        indices, numbers = column.values.row(row)
        for index in indices.tolist():
            yield Part(str(index), 0), [(indices[indices != index], numbers[indices != index])]
        return
    value = column.values[row]
    if kind in (Kind.SEQUENCE, Kind.TEXT):
        for start, end in stretches(kind, value):
            own, others = value[start:end], [""] if kind is Kind.TEXT else ["X"]
            if is_dna:
                others = [base for base in LETTERS["dna"] if base != own]
            if own[0].isalnum():
                yield Part(own, 0, name, start), [value[:start] + x + value[end:] for x in others]
    elif kind is Kind.SET:
        for member in value:
            yield Part(f"{name}={member}", 0), [tuple(m for m in value if m != member)]
    elif kind is Kind.NOMINAL:
        yield Part(f"{name}={value}", 0), [_UNSEEN]
    else:  # a missing number is filled with the training mean
        yield Part(name, 0), [np.nan if kind is Kind.NUMERIC else ""]


def _edited(records: Records, edits: list[_Edit]) -> Records:
    copies = records.take(np.array([edit.row for edit in edits]))
    values = [
        list(map(c.values.row, range(len(edits)))) if c.kind is Kind.VECTOR else c.values
        for c in copies.columns
    ]
    for row, edit in enumerate(edits):
        values[edit.column][row] = edit.value
    columns = tuple(
        replace(c, values=Sparse.from_rows(own, c.values.width)) if c.kind is Kind.VECTOR else c
        for c, own in zip(copies.columns, values, strict=True)
    )
    return replace(copies, columns=columns)
