"""Which of a file's fields are its ids, labels, weights, groups and features."""

from dataclasses import dataclass
from functools import cached_property

from svmcli.errors import DataError, listing
from svmcli.io.chunks import FIXED_KINDS, LABEL_NAMES, ROW_NAMES, Chunk, Request, folded
from svmcli.io.profiles import Profile
from svmcli.records import Kind, Schema


@dataclass(frozen=True)
class Fields:
    """Looks up a chunk's fields by the names that people give them."""

    chunk: Chunk

    @cached_property
    def by_folded_name(self) -> dict[str, str]:
        return {folded(name): name for name in reversed(self.chunk.fields)}

    def named(self, name: str | None) -> str | None:
        if name is None or name in self.chunk.fields:
            return name
        return self.by_folded_name.get(folded(name))

    def find(self, name: str | None, option: str, required: bool = True) -> str | None:
        """By name, or else by 1-based number."""
        found = self.named(name)
        if name is None or found:
            return found
        if self.chunk.is_table:
            found = {str(at): field for at, field in enumerate(self.chunk.fields, 1)}.get(name)
        if required and not found:
            raise self.lack(f"has no column {name!r} for {option}")
        return found

    def lack(self, problem: str) -> DataError:
        chunk = self.chunk
        fields = f"read as {chunk.format}, it has {listing(chunk.fields)}"
        return DataError(f"{problem}; {fields}", chunk.source)


@dataclass(frozen=True)
class Roles:
    id: str | None
    label: str | None
    weight: str | None
    group: str | None
    candidates: list[str]  # the fields that may be features


def find_roles(chunk: Chunk, request: Request, labelled: bool) -> Roles:
    options, fields = request.options, Fields(chunk)
    training = request.schema is None
    used = {fields.find(name, "--use-column", training) for name in options.use_columns} - {None}
    ignored = {fields.find(name, "--ignore-column", training) for name in options.ignore_columns}
    weight = fields.find(options.weight_column, "--weight-column", labelled)
    group = fields.find(options.group_column, "--group-column", labelled)
    id_field = fields.find(options.id_column, "--id-column")
    label = fields.find(options.label_column, "--label-column", labelled)
    if not chunk.is_table:
        content = [*chunk.fields][-1]
        return Roles(fields.named("id"), fields.named("label"), weight, group, [content])
    if label in used:
        raise DataError(f"column {label!r} cannot be both the label and a feature", chunk.source)

    known = _training_columns(fields, request.schema) if request.schema else {}
    features = map(known.get, request.schema.kinds if request.schema else ())
    taken = {*used, *features, weight, id_field, label}

    def default(key: str, names: tuple[str, ...]) -> str | None:
        found = (known.get(request.remembered.get(key, "")), *map(fields.named, names))
        return next((name for name in found if name and name not in taken), None)

    label = label or default("label_column", LABEL_NAMES)
    id_field = id_field or default("id_column", ("id", ROW_NAMES))
    others = {*ignored, weight, group, id_field, label, ROW_NAMES}
    candidates = [name for name in chunk.fields if (name in used if used else name not in others)]
    return Roles(id_field, label, weight, group, candidates)


def _training_columns(fields: Fields, schema: Schema) -> dict[str, str]:
    """The field for each column of the training table. Without a header, they go by place."""
    chunk, features = fields.chunk, list(schema.kinds)
    columns = schema.reading.get("columns", features)
    if not chunk.headerless:
        return {name: found for name in columns if (found := fields.named(name))}
    unlabelled = [name for name in columns if name != schema.reading.get("label_column")]
    for order in (columns, unlabelled, features):
        if len(order) == len(chunk.fields):
            return dict(zip(order, chunk.fields, strict=True))
    return {}


def match_features(chunk: Chunk, roles: Roles, schema: Schema) -> dict[str, str]:
    """The chunk's field for each column of `schema`."""
    _check_kind(chunk, schema)
    found = _training_columns(Fields(chunk), schema) if chunk.is_table else {}
    # Between two tables, another name means another column.
    both_named = chunk.is_table and not chunk.headerless and "columns" in schema.reading
    if len(schema.kinds) == 1 and not both_named:
        [(name, kind)] = schema.kinds.items()
        if field := found.get(name) or _stand_in(chunk, roles.candidates, kind):
            return {name: field}
    if missing := [name for name in schema.kinds if name not in found]:
        raise Fields(chunk).lack(f"lacks the column{'s' * (len(missing) > 1)} {listing(missing)}")
    return {name: found[name] for name in schema.kinds}


def _check_kind(chunk: Chunk, schema: Schema) -> None:
    fixed, kinds = FIXED_KINDS.get(chunk.format), list(schema.kinds.values())
    if len(kinds) == 1 and fixed != kinds[0] and (fixed or kinds[0] == Kind.VECTOR):
        expected = "svmlight" if kinds[0] == Kind.VECTOR else kinds[0]
        held = "sequences" if fixed == Kind.SEQUENCE else chunk.format
        raise DataError(f"holds {held}, where {expected} data is expected", chunk.source)


def _stand_in(chunk: Chunk, candidates: list[str], kind: Kind) -> str | None:
    """The one field that can serve a single-column model."""
    if chunk.is_table:
        profiles = [Profile(name, [(chunk, name)]) for name in candidates]
        natural = [column.name for column in profiles if column.natural_kind == kind]
        candidates = natural or [column.name for column in profiles if column.fits(kind)]
    return candidates[0] if len(candidates) == 1 else None
