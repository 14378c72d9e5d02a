"""The options that say how to read records, gathered into `reading: ReadOptions`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from svmcli.cli.command import Section, choice, flag, option
from svmcli.cli.paths import SOURCE
from svmcli.errors import UsageError, listing
from svmcli.io.options import FORMATS, ReadOptions

if TYPE_CHECKING:
    from svmcli.io.reading import Labels
    from svmcli.records import Records, Schema

COLUMN_KINDS = {
    "nominal": "categories, even if they look like numbers",
    "numeric": "numbers",
    "text": "text",
    "sequence": "DNA or protein sequences",
    "set": "sets, such as {a,x,m}",
    "tree": "trees in bracket notation",
}
WEIGHTS_AND_GROUPS = ("weight_column", "group_column", "group_regex")


def _read_options(**given: Any) -> ReadOptions:
    kinds: dict[str, str] = {}
    for kind in COLUMN_KINDS:
        for column in given.pop(kind, ()):
            if kinds.setdefault(column, kind) != kind:
                raise UsageError(f"column {column!r} cannot be both --{kinds[column]} and --{kind}")
    return ReadOptions(kinds=kinds, **given)


def _column(names: str, help: str, *, multiple: bool = False) -> click.Option:
    repeatable = " Repeatable." if multiple else ""
    return option(names, help + repeatable, metavar="COLUMN", multiple=multiple)


READING_TO_LEARN = Section(
    "Reading input",
    choice("--format", FORMATS, "Default: from the file's name, else from its first lines."),
    _column("--label-column", "By name or 1-based number. Default: label, class or target."),
    _column("--id-column", "By name or 1-based number. Default: id."),
    _column("--use-column use_columns", "Use only these columns as features.", multiple=True),
    _column("--ignore-column ignore_columns", "Leave this column out.", multiple=True),
    *(
        _column(f"--{kind}", f"Read this column as {meaning}.", multiple=True)
        for kind, meaning in COLUMN_KINDS.items()
    ),
    option(
        "--labels labels_file",
        "Take labels from a file of two columns, id and label.",
        type=SOURCE,
        metavar="FILE",
    ),
    choice("--label-from", ("filename", "directory"), "One file, or one folder, for each class."),
    option("--label-regex", "The label is its first group in the FASTA header.", metavar="REGEX"),
    _column("--weight-column", "How much each record counts in training."),
    _column("--group-column", "Records of one group stay in one fold."),
    option("--group-regex", "The group is its first group in the id.", metavar="REGEX"),
    choice(
        "--on-error", ("fail", "skip"), "Stop at a bad record (default), or report and skip it."
    ),
    option("--charset", "The text encoding. Default: UTF-8.", metavar="NAME"),
    option("--delimiter", "What separates a table's fields. Default: inferred.", metavar="CHAR"),
    flag("--no-header", "The table's first row is data."),
    option("--skip-rows", "Lines to skip above a table.", type=click.IntRange(min=0), metavar="N"),
    option("--decimal", "The decimal mark, '.' or ','. Default: inferred.", metavar="CHAR"),
    into="reading",
    build=_read_options,
)
READING = READING_TO_LEARN.without(*WEIGHTS_AND_GROUPS)


def check_columns(reading: ReadOptions, schema: Schema) -> None:
    """A model settles its columns. Training's options may be repeated, but not contradicted."""
    kinds = {name.casefold(): kind for name, kind in schema.kinds.items()}
    for name, kind in reading.kinds.items():
        if kinds.get(name.casefold(), kind) != kind:
            raise UsageError(f"the model reads {name!r} as {kinds[name.casefold()]}, not --{kind}")
    lost = {name.casefold() for name in reading.ignore_columns} & kinds.keys()
    used = {name.casefold() for name in reading.use_columns}
    if used and len(kinds) > 1 and not any(map(str.isdecimal, used)):
        lost |= kinds.keys() - used
    if lost:
        raise UsageError(f"the model needs {listing(sorted(lost))}, so that cannot be left out")


def read_for(schema: Schema, paths: Sequence[str], reading: ReadOptions, labels: Labels) -> Records:
    """The whole input, read as a model's training data was."""
    from svmcli.io.reading import read_records

    check_columns(reading, schema)
    return read_records(paths, reading, labels=labels, schema=schema)
