"""Builds `Records` from chunks, once the schema is known."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from svmcli.arrays import Floats
from svmcli.errors import DataError, listing, warn
from svmcli.io.chunks import Chunk, Request, shown
from svmcli.io.columns import Roles, match_features
from svmcli.io.labels import first_groups
from svmcli.io.numbers import NumberReader
from svmcli.io.profiles import Profile
from svmcli.io.values import category, convert, each_distinct, is_nucleotide, sample_of
from svmcli.records import Column, Kind, Records, Schema
from svmcli.sparse import Sparse

MAX_REPORTED = 10


def ids_of(chunk: Chunk, roles: Roles) -> list[str]:
    if roles.id is None:
        return list(map(str, range(chunk.before + 1, chunk.before + len(chunk) + 1)))
    ids = chunk.strings(roles.id)
    if chunk.is_table or "" in ids:
        return [name.strip() or str(number) for number, name in enumerate(ids, chunk.before + 1)]
    return ids


class Assembler:
    """Converts one run's chunks, and keeps count of what was skipped or missing."""

    def __init__(self, request: Request, schema: Schema) -> None:
        self.request, self.schema = request, schema
        self.numbers = NumberReader(request)
        self.numeric = [name for name, kind in schema.kinds.items() if kind == Kind.NUMERIC]
        self.nucleotide: dict[str, bool] = dict(request.remembered.get("nucleotide", {}))
        self.matches: dict[str, dict[str, str]] = {}  # by source
        self.missing: Counter[str] = Counter()
        self.skipped = 0

    def fields(self, chunk: Chunk, roles: Roles) -> dict[str, str]:
        if chunk.source not in self.matches:
            found = self.matches[chunk.source] = match_features(chunk, roles, self.schema)
            for name, kind in self.schema.kinds.items():
                if f"{found[name]}#2" in chunk.fields and f"{name}#2" not in self.schema.kinds:
                    warn(f"{chunk.source} has two columns named {name!r}; the first is used")
                if kind == Kind.TEXT and self.request.schema and not self.nucleotide.get(name):
                    _refuse_dna(chunk, found[name])
        return self.matches[chunk.source]

    def settle_alphabets(self, chunks: list[Chunk], roles: list[Roles]) -> None:
        """Decides once which columns hold DNA, so that no record's reading depends on its batch."""
        for name, kind in self.schema.kinds.items():
            if kind in (Kind.SEQUENCE, Kind.TEXT) and name not in self.nucleotide:
                parts = zip(chunks, roles, strict=True)
                texts = [t for c, r in parts for t in sample_of(c.strings(self.fields(c, r)[name]))]
                self.nucleotide[name] = is_nucleotide(texts) or not texts

    def records(
        self, chunk: Chunk, roles: Roles, ids: list[str], labels: list[str] | None
    ) -> Records:
        """One record for each of the chunk's. Those with faults are empty, or else an error."""
        fields = self.fields(chunk, roles)
        values: dict[str, Any] = {}
        if self.numeric:
            numbers = self.numbers.read(chunk, [fields[name] for name in self.numeric])
            values |= zip(self.numeric, numbers, strict=True)
        for name, kind in self.schema.kinds.items():
            if kind != Kind.NUMERIC:
                values[name] = convert(chunk, fields[name], kind, self.nucleotide.get(name, False))
        weights, groups = self._weights(chunk, roles), self._groups(chunk, roles, ids)
        self.report(chunk)
        if self.numeric:
            self._count_missing(chunk, numbers)
        columns = tuple(
            Column(name, kind, values[name]) for name, kind in self.schema.kinds.items()
        )
        if chunk.faults:
            columns = tuple(_emptied(column, list(chunk.faults)) for column in columns)
        return Records(ids, columns, labels, weights, groups)

    def report(self, chunk: Chunk) -> None:
        for row in sorted(chunk.faults):
            if self.request.options.on_error != "skip":
                raise chunk.error(row)
            self.skipped += 1
            if self.skipped <= MAX_REPORTED:
                warn(f"skipped {chunk.error(row)}")

    def finish(self) -> None:
        if self.skipped > 1:
            warn(f"skipped {self.skipped:,} records in all")
        # Gaps in a column that had them in training too are no news.
        usual = self.request.remembered.get("missing", {})
        if gaps := {name: count for name, count in self.missing.items() if name not in usual}:
            total = sum(gaps.values())
            warn(
                f"{total:,} missing value{'s' * (total > 1)} in {listing(gaps)} "
                f"{'are' if total > 1 else 'is'} filled from the training data"
            )

    def _count_missing(self, chunk: Chunk, numbers: Floats) -> None:
        missing = np.isnan(numbers)
        missing[:, list(chunk.faults)] = False
        counts = missing.sum(axis=1)
        self.missing.update({self.numeric[at]: int(counts[at]) for at in np.flatnonzero(counts)})

    def _weights(self, chunk: Chunk, roles: Roles) -> Floats | None:
        if roles.weight is None:
            return None
        weights = self.numbers.read(chunk, [roles.weight])[0]
        for row in np.flatnonzero(~(weights >= 0)).tolist():
            chunk.blame(row, f"the weight in column {roles.weight!r} must be a number, 0 or more")
        return weights

    def _groups(self, chunk: Chunk, roles: Roles, ids: list[str]) -> list[str] | None:
        pattern = self.request.options.group_regex
        if roles.group:
            groups = each_distinct(category, chunk.strings(roles.group))
        elif pattern:
            groups = first_groups(pattern, ids)
        else:
            return None
        where = (
            f"column {roles.group!r} is empty" if roles.group else "--group-regex does not match"
        )
        for row in (row for row, group in enumerate(groups) if not group):
            chunk.blame(row, f"record {shown(ids[row])} has no group: {where}")
        return groups


def _refuse_dna(chunk: Chunk, name: str) -> None:
    column = Profile(name, [(chunk, name)])
    if column.length >= 20 and is_nucleotide(column.sample):
        raise DataError("holds DNA sequences, where text data is expected", chunk.source)


def _emptied(column: Column, rows: list[int]) -> Column:
    values = column.values
    if isinstance(values, Sparse):
        return replace(column, values=values.keep(~np.isin(values.rows, rows)))
    blank = {Kind.NUMERIC: np.nan, Kind.SET: ()}.get(column.kind, "")
    values = values.copy()
    for row in rows:
        values[row] = blank
    return replace(column, values=values)
