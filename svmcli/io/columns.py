"""Which of a file's fields are its ids, labels, weights, groups and features."""

from dataclasses import dataclass
from functools import cached_property
from statistics import median_low
from typing import Any

from svmcli.errors import DataError, listing
from svmcli.io.chunks import LABEL_NAMES, Chunk, Request, folded
from svmcli.io.inference import Profile, first_fit, infer_kinds, natural_kind
from svmcli.io.values import is_nucleotide, sample_of
from svmcli.records import Kind, Schema

FIXED_KINDS = {"sequence": Kind.SEQUENCE, "features": Kind.VECTOR}  # by the content's field


@dataclass(frozen=True)
class Fields:
    """Looks up a chunk's fields by the names that people give them."""

    chunk: Chunk

    @cached_property
    def by_folded_name(self) -> dict[str, str]:
        return {folded(name): name for name in reversed(self.chunk.fields)}

    def named(self, name: str | None) -> str | None:
        return (
            name
            if name is None or name in self.chunk.fields
            else self.by_folded_name.get(folded(name))
        )

    def find(self, name: str | None, option: str, required: bool = True) -> str | None:
        """By name, or else by 1-based number."""
        names, found = list(self.chunk.fields), self.named(name)
        if name is None or found:
            return found
        if (
            self.chunk.is_table
            and name.isdecimal()
            and len(name) < 9
            and 0 < int(name) <= len(names)
        ):
            return names[int(name) - 1]
        if required:
            raise DataError(
                f"has no column {name!r} for {option}; read as {self.chunk.format}, "
                f"it has {listing(names)}",
                self.chunk.source,
            )
        return None


@dataclass(frozen=True)
class Roles:
    id: str | None
    label: str | None
    weight: str | None
    group: str | None
    candidates: list[str]  # the fields that may be features


def find_roles(chunk: Chunk, request: Request, labelled: bool) -> Roles:
    options, remembered, fields = request.options, request.remembered, Fields(chunk)
    training = request.schema is None
    used = [fields.find(name, "--use-column", training) for name in options.use_columns]
    ignored = {fields.find(name, "--ignore-column", training) for name in options.ignore_columns}
    weight = fields.find(options.weight_column, "--weight-column", labelled)
    group = fields.find(options.group_column, "--group-column", labelled)
    id_field = fields.find(options.id_column, "--id-column")
    label = fields.find(options.label_column, "--label-column", labelled)
    if not chunk.is_table:
        content = [*chunk.fields][-1]
        return Roles(fields.named("id"), fields.named("label"), weight, group, [content])

    taken = {*used, weight, id_field, label}
    if request.schema:
        taken |= set(_by_name(fields, request.schema).values())

    def default(key: str, names: tuple[str, ...]) -> str | None:
        found = (fields.named(name) for name in names)
        if len(remembered.get("columns", ())) == len(chunk.fields) or not chunk.headerless:
            found = (name for name in (_remembered(fields, remembered, key), *found))
        return next((name for name in found if name and name not in taken), None)

    label = label or default("label_column", LABEL_NAMES)
    id_field = id_field or default("id_column", ("id",))
    others = {*ignored, weight, group, id_field, label}
    candidates = [
        name for name in chunk.fields if name in used or not (any(used) or name in others)
    ]
    if label in candidates:
        raise DataError(f"column {label!r} cannot be both the label and a feature", chunk.source)
    return Roles(id_field, label, weight, group, candidates)


def _remembered(fields: Fields, remembered: dict[str, Any], key: str) -> str | None:
    name = remembered.get(key)
    if name and fields.chunk.headerless:
        return str(remembered["columns"].index(name) + 1)
    return fields.named(name)


def _by_name(fields: Fields, schema: Schema) -> dict[str, str]:
    """The field for each of the model's columns that has one. Without a header, they go by place."""
    chunk, names = fields.chunk, list(schema.kinds)
    if not chunk.headerless:
        return {name: found for name in names if (found := fields.named(name))}
    columns, label = schema.reading.get("columns", []), schema.reading.get("label_column")
    for order in (columns, [name for name in columns if name != label], names):
        if len(order) == len(chunk.fields):
            places = dict(zip(order, chunk.fields, strict=True))
            return {name: places[name] for name in names if name in places}
    return {}


def match_features(chunk: Chunk, roles: Roles, schema: Schema, chosen: bool) -> dict[str, str]:
    """The chunk's field for each column of `schema`. With `chosen`, the user picked the fields."""
    found = _by_name(Fields(chunk), schema) if chunk.is_table else {}
    if len(schema.kinds) == 1 and (chosen or not found):
        [(name, kind)] = schema.kinds.items()
        renamed = chunk.is_table and not chunk.headerless and "columns" in schema.reading
        if (
            field := _stand_in(chunk, roles, kind, by_kind=not chosen)
            if chosen or not renamed
            else None
        ):
            found = {name: field}
    missing = [name for name in schema.kinds if name not in found]
    if missing:
        remedy = "; name its stand-in with --use-column" if len(schema.kinds) == 1 else ""
        raise DataError(
            f"lacks the column{'s' * (len(missing) > 1)} {listing(missing)}; read as "
            f"{chunk.format}, it has {listing(chunk.fields)}{remedy}",
            chunk.source,
        )
    return {name: found[name] for name in schema.kinds}


def _stand_in(chunk: Chunk, roles: Roles, kind: Kind, by_kind: bool) -> str | None:
    """The one field that can serve a single-column model."""
    candidates = roles.candidates
    fixed = None if chunk.is_table else FIXED_KINDS.get(candidates[0])
    if fixed != kind and (fixed or kind == Kind.VECTOR):
        found = {Kind.SEQUENCE: "sequences", Kind.VECTOR: "sparse vectors", None: "no svmlight"}
        raise DataError(
            f"holds {found[fixed]} (it reads as {chunk.format}), but {kind} data is expected",
            chunk.source,
        )
    if chunk.is_table and by_kind and len(chunk):
        profiles = [Profile(name, [(chunk, name)]) for name in candidates]
        natural = [column.name for column in profiles if natural_kind(column) == kind]
        candidates = natural or [column.name for column in profiles if column.fits(kind)]
    return candidates[0] if len(candidates) == 1 else None


def refuse_dna_as_text(chunk: Chunk, name: str) -> None:
    sample = sample_of(chunk.strings(name)[:100])
    if sample and median_low(map(len, sample)) >= 20 and is_nucleotide(sample):
        raise DataError("holds DNA sequences, but the model was trained on text", chunk.source)


def infer_schema(chunks: list[Chunk], roles: list[Roles], request: Request) -> Schema:
    """The feature columns of the first chunk, typed by the values in all."""
    first, names = chunks[0], roles[0].candidates
    if not first.is_table and names[0] in FIXED_KINDS:
        _stated_kinds(first, request, {})
        return Schema({names[0]: FIXED_KINDS[names[0]]})
    fields = [Fields(chunk) for chunk in chunks]
    profiles = {name: Profile(name, _parts(name, fields, roles)) for name in names}
    settled = _stated_kinds(first, request, profiles)
    kinds = infer_kinds(list(profiles.values()), settled, request.wanted.get(None, ()))
    if not kinds:
        raise DataError(
            f"has no column to use as a feature; read as {first.format}, it has "
            f"{listing(first.fields)}",
            first.source,
        )
    if not first.is_table:
        return Schema({kind.value: kind for kind in kinds.values()})
    # A column that the kernel names keeps the kernel's spelling.
    spelled = {fields[0].named(name): name for name in request.wanted if name}
    return Schema({spelled.get(name, name): kind for name, kind in kinds.items()})


def _parts(name: str, fields: list[Fields], roles: list[Roles]) -> list[tuple[Chunk, str]]:
    parts = []
    for lookup, role in zip(fields, roles, strict=True):
        found = lookup.named(name) if lookup.chunk.is_table else role.candidates[0]
        if found and (lookup.chunk.is_table or found != "features"):
            parts.append((lookup.chunk, found))
    return parts


def _stated_kinds(chunk: Chunk, request: Request, profiles: dict[str, Profile]) -> dict[str, Kind]:
    """The kinds that options give, and those of the columns that the kernel names."""
    fields, kinds = Fields(chunk), {}
    for name, wanted in request.wanted.items():
        found = fields.named(name) if chunk.is_table else name and next(iter(profiles), None)
        if found in profiles and (kind := first_fit(profiles[found], wanted)):
            kinds[found] = kind
    for name, stated in request.options.kinds.items():
        found = fields.find(name, f"--{stated}", required=chunk.is_table or not profiles)
        kinds[found or next(iter(profiles))] = Kind(stated)
    return kinds
