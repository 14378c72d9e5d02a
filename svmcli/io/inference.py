"""Settles each column's kind: by option, by what the kernel calls for, or by its values."""

from svmcli.errors import listing, warn
from svmcli.io.chunks import FIXED_KINDS, Chunk, Request
from svmcli.io.columns import Fields, Roles
from svmcli.io.profiles import Profile, Unusable
from svmcli.io.values import category, lookalikes
from svmcli.records import Kind, Schema

Found = dict[str, Kind | Unusable]


def infer_schema(chunks: list[Chunk], roles: list[Roles], request: Request) -> Schema:
    """The feature columns of the first chunk, typed by the values in all."""
    first, names = chunks[0], roles[0].candidates
    fields = [Fields(chunk) for chunk in chunks]
    if fixed := FIXED_KINDS.get(first.format):
        for name, stated in request.options.kinds.items():
            if (fields[0].named(name), stated) != (names[0], fixed):
                raise fields[0].lack(f"has no column {name!r} that --{stated} can change")
        return Schema({names[0]: fixed})
    profiles = {name: Profile(name, _parts(name, fields, roles)) for name in names}
    settled = _stated_kinds(fields[0], request, profiles)
    free = [column for column in profiles.values() if column.name not in settled]
    found = _inferred_kinds(free, set(settled.values()), request.wanted.get(None, ())) | settled
    kinds = {name: kind for name in names if isinstance(kind := found[name], Kind)}
    if not kinds:
        raise fields[0].lack("has no column to use as a feature")
    if not first.is_table:
        return Schema({kind.value: kind for kind in kinds.values()})
    _warn_of_later_columns(chunks, roles, fields[0])
    return Schema(kinds, {"columns": list(first.fields), "label_column": roles[0].label})


def _parts(name: str, fields: list[Fields], roles: list[Roles]) -> list[tuple[Chunk, str]]:
    parts = []
    for lookup, role in zip(fields, roles, strict=True):
        found = lookup.named(name) if lookup.chunk.is_table else role.candidates[0]
        if found and lookup.chunk.format != "svmlight":
            parts.append((lookup.chunk, found))
    return parts


def _stated_kinds(fields: Fields, request: Request, profiles: dict[str, Profile]) -> Found:
    """The kinds that options give, and those of the columns that the kernel names."""
    only = None if fields.chunk.is_table else next(iter(profiles))  # lines answer to any name
    kinds: Found = {}
    for name, wanted in request.wanted.items():
        if name and (column := profiles.get(only or fields.named(name) or "")):
            kinds |= _first_fit([column], wanted)
    for name, stated in request.options.kinds.items():
        kinds[only or str(fields.find(name, f"--{stated}"))] = Kind(stated)
    return kinds


def _inferred_kinds(
    columns: list[Profile], settled: set[object], wanted: tuple[Kind, ...]
) -> Found:
    found = {column.name: column.natural_kind for column in columns}
    alone = len(columns) == 1 and not settled
    if Kind.SET in wanted:
        # Braces are optional, so only the kernel can tell a set from a phrase with commas.
        found |= {column.name: Kind.SET for column in columns if column.is_listing()}
    if wanted and (alone or not {*found.values(), *settled} & set(wanted)):
        usable = [c for c in columns if found[c.name] not in (Unusable.EMPTY, Unusable.DATES)]
        found |= _first_fit(usable, wanted)
    if alone and found[columns[0].name] == Unusable.UNIQUE:
        found[columns[0].name] = Kind.TEXT
    _warn_of_doubts(columns, found)
    return found


def _first_fit(columns: list[Profile], wanted: tuple[Kind, ...]) -> Found:
    """The first of the wanted kinds that any column fits, for the columns that fit it."""
    for kind in wanted:
        # `New York` is a set of two words only to a kernel that takes nothing else.
        strict = kind == Kind.SET and Kind.NOMINAL in wanted
        of_table = kind == Kind.SET and len(columns) > 1  # whose categories stay categories
        fitting = [
            column.name
            for column in columns
            if not (of_table and column.natural_kind == Kind.NOMINAL)
            if column.natural_kind == kind
            or (column.is_listing() if strict and not column.is_lines else column.fits(kind))
        ]
        if fitting:
            return dict.fromkeys(fitting, kind)
    if wanted[0] in (Kind.SEQUENCE, Kind.TREE):  # the error will name the first line that is not
        return {column.name: wanted[0] for column in columns if column.is_lines}
    return {}


def _warn_of_later_columns(chunks: list[Chunk], roles: list[Roles], first: Fields) -> None:
    later = {c.source: r.candidates for c, r in zip(chunks, roles, strict=True) if c.is_table}
    for source, names in later.items():
        if extra := [name for name in names if not first.named(name)]:
            warn(f"{source}: left out {listing(extra)}, which the first records lack")


def _warn_of_doubts(columns: list[Profile], found: Found) -> None:
    for reason in Unusable:
        names = [name for name, kind in found.items() if kind == reason]
        if reason == Unusable.EMPTY:  # with neither name nor values, it is a stray delimiter
            names = [name for name in names if not name.isdecimal()]
        if names:
            warn(
                f"left out the column{'s' * (len(names) > 1)} {listing(names)} ({reason.value}); "
                "agree with --ignore-column, or give a type such as --nominal"
            )
    for column in columns:
        if found[column.name] == Kind.NOMINAL and not column.is_lines and not column.is_numeric():
            _warn_of_categories(column)
        # Where the rows are sorted by class, their numbers give the class away.
        if found[column.name] == Kind.NUMERIC and len(columns) > 1 and column.counts_the_rows():
            warn(
                f"column {column.name!r} only counts the rows, and is used as a feature; "
                "settle it with --id-column or --numeric"
            )


def _warn_of_categories(column: Profile) -> None:
    numbers, strays = column.numbers_and_strays
    if numbers > strays:
        warn(
            f"column {column.name!r} has {numbers:,} numbers and {strays:,} other values, "
            "and is read as nominal; settle it with --nominal or --numeric"
        )
    # Short codes often mean something by their case, as the genotypes AA, Aa and aa do.
    words = {category(text) for text in set(column.texts) if len(text.strip()) > 2}
    if alike := lookalikes(sorted(words)):
        warn(
            f"in column {column.name!r}, these differ only in case or spacing, and stay apart: "
            f"{alike}; correct them, or agree with --nominal"
        )
