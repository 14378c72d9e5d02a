"""Reads any input as records: whole for learning, or in batches for scoring."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from svmcli.errors import DataError, listing, warn
from svmcli.io.assembly import Assembler, ids_of
from svmcli.io.chunks import Chunk, Request
from svmcli.io.chunks import Wanted as Wanted
from svmcli.io.columns import Fields, Roles, find_roles
from svmcli.io.formats import read_chunks
from svmcli.io.inference import infer_schema
from svmcli.io.labels import Labeller
from svmcli.io.options import ReadOptions
from svmcli.io.sources import source_name
from svmcli.records import Column, Kind, Records, Schema
from svmcli.sparse import Sparse

Labels = Literal["required", "optional", "ignored"]

BATCH_CHARACTERS = 1 << 19


@dataclass
class Batch:
    records: Records  # one for each input record; a skipped one has empty values
    skipped: list[int] = field(default_factory=list)  # rows
    kept: dict[str, list[str]] = field(default_factory=dict)  # fields as they were written


def read_records(
    paths: Sequence[str],
    options: ReadOptions,
    *,
    labels: Labels,
    wanted: Wanted | None = None,
    schema: Schema | None = None,
) -> Records:
    """The whole input, with the columns of `schema`, or else with inferred ones."""
    request = Request(options, wanted or {}, schema)
    chunks = [chunk for chunk in read_chunks(paths, request) if len(chunk)]
    sources = ", ".join(map(source_name, paths or ["-"]))
    if not chunks:
        if schema is None or labels == "required":
            raise DataError("has no records", sources)
        return _no_records(schema)
    _check_files(paths, chunks, options)
    roles = [find_roles(chunk, request, labels != "ignored") for chunk in chunks]
    ids = [ids_of(chunk, role) for chunk, role in zip(chunks, roles, strict=True)]
    labeller = Labeller(request, required=labels == "required")
    found = None if labels == "ignored" else labeller.label(chunks, [r.label for r in roles], ids)
    assembler = Assembler(request, schema or infer_schema(chunks, roles, request))
    assembler.settle_alphabets(chunks, roles)
    parts = []
    for at, chunk in enumerate(chunks):
        part = assembler.records(chunk, roles[at], ids[at], found[at] if found else None)
        if chunk.faults:
            part = part.take(np.setdiff1d(np.arange(len(chunk)), list(chunk.faults)))
        parts.append(part)
    records = parts[0] if len(parts) == 1 else Records.concatenate(parts)
    if not len(records):
        raise DataError("every record was skipped", sources)
    assembler.finish()
    if records.labels and (blank := records.labels.count("")):
        warn(f"{blank:,} of {len(records):,} records {'has' if blank == 1 else 'have'} no label")
    reading = _reading(chunks[0], roles[0], assembler) | labeller.reading
    return replace(records, reading=reading)


def read_batches(
    paths: Sequence[str],
    options: ReadOptions,
    schema: Schema,
    *,
    labels: Labels = "ignored",
    keep: Sequence[str] = (),
    line_buffered: bool = False,
) -> Iterator[Batch]:
    """The input in at least one batch, in bounded memory. `keep` names fields, or is `all`."""
    request = Request(options, {}, schema, 0 if line_buffered else BATCH_CHARACTERS)
    assembler = Assembler(request, schema)
    labeller = None if labels == "ignored" else Labeller(request, required=labels == "required")
    keeper, answered = _Keeper(keep), False
    for chunk in read_chunks(paths, request):
        if not len(chunk) and not chunk.is_table:
            continue
        roles = find_roles(chunk, request, labeller is not None)
        kept = keeper.copy(chunk)
        if len(chunk):
            ids = ids_of(chunk, roles)
            found = labeller.label([chunk], [roles.label], [ids]) if labeller else None
            assembler.settle_alphabets([chunk], [roles])
            records = assembler.records(chunk, roles, ids, found[0] if found else None)
            yield Batch(replace(records, reading=schema.reading), sorted(chunk.faults), kept)
            answered = True
    if not answered:
        names = keeper.names or [name for name in keep if name != "all"]
        yield Batch(_no_records(schema), kept={name: [] for name in names})
    assembler.finish()


class _Keeper:
    """Copies fields for `--keep`. The first chunk fixes which, since the output has one header."""

    def __init__(self, keep: Sequence[str]) -> None:
        self.keep = keep
        self.names: list[str] = []
        self.lost: set[str] = set()

    def copy(self, chunk: Chunk) -> dict[str, list[str]]:
        if not self.keep:
            return {}
        fields = Fields(chunk)
        everything = "all" in self.keep
        offered = [n for n in chunk.fields if chunk.is_table or n not in ("id", "features")]
        if not self.names:
            chosen = offered if everything else [fields.find(name, "--keep") for name in self.keep]
            if "features" in chosen and not chunk.is_table:
                raise DataError("--keep cannot copy svmlight's features", chunk.source)
            self.names = list(dict.fromkeys(filter(None, chosen)))
        found = {name: fields.find(name, "--keep", required=not everything) for name in self.names}
        if everything and (lost := set(offered) - set(found.values()) - self.lost):
            self.lost |= lost
            names = listing(sorted(lost))
            warn(f"{chunk.source}: --keep all leaves out {names}, which the first records lack")
        return {name: chunk.strings(at) if at else [""] * len(chunk) for name, at in found.items()}


def _check_files(paths: Sequence[str], chunks: list[Chunk], options: ReadOptions) -> None:
    """Reports what is wrong with the files' structure, before it can mislead inference."""
    for chunk in chunks:
        if chunk.faults and options.on_error != "skip":
            raise chunk.error(min(chunk.faults))
    for path in sorted(set(paths) - {"-", *(chunk.source for chunk in chunks)}):
        if not (options.label_from == "directory" or os.path.isdir(path)):
            warn(f"{path} has no records")


def _reading(first: Chunk, roles: Roles, assembler: Assembler) -> dict[str, Any]:
    """What was settled, for a model to read later input in the same way."""
    reading: dict[str, Any] = {"format": first.format, "nucleotide": assembler.nucleotide}
    if first.is_table:
        reading |= {
            "columns": list(first.fields),
            "id_column": roles.id,
            "label_column": roles.label,
            "no_header": first.headerless,
            "delimiter": first.delimiter,
            "decimal": assembler.numbers.marks.get(first.source),
            "missing": dict(assembler.missing),
        }
    return reading


def _no_records(schema: Schema) -> Records:
    def nothing(kind: Kind) -> Any:
        if kind == Kind.VECTOR:
            return Sparse.from_rows([], 1)
        return np.empty(0) if kind == Kind.NUMERIC else []

    columns = tuple(Column(name, kind, nothing(kind)) for name, kind in schema.kinds.items())
    return Records([], columns, reading=schema.reading)
