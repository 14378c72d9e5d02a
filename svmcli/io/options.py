"""What the user said about how to read the input."""

import io
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from svmcli.errors import UsageError, listing

FORMATS = ("fasta", "fastq", "genbank", "text", "labeled-text", "csv", "tsv", "jsonl", "svmlight")
COLUMN_KINDS = ("nominal", "numeric", "text", "sequence", "set", "tree")
DELIMITER_NAMES = {"\\t": "\t", "tab": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    charset: str | None = None
    label_column: str | None = None
    id_column: str | None = None
    use_columns: tuple[str, ...] = ()
    ignore_columns: tuple[str, ...] = ()
    kinds: Mapping[str, str] = field(default_factory=dict)
    delimiter: str | None = None
    no_header: bool = False
    skip_rows: int | None = None
    decimal: str | None = None
    labels_file: str | None = None
    label_from: str | None = None
    label_regex: str | None = None
    on_error: str | None = None
    weight_column: str | None = None
    group_column: str | None = None
    group_regex: str | None = None

    def __post_init__(self) -> None:
        _check_choice("--format", self.format, FORMATS)
        _check_choice("--decimal", self.decimal, (".", ","))
        _check_choice("--label-from", self.label_from, ("filename", "directory"))
        _check_choice("--on-error", self.on_error, ("fail", "skip"))
        for kind in self.kinds.values():
            _check_choice("a column's type", kind, COLUMN_KINDS)
        _check_pattern("--label-regex", self.label_regex)
        _check_pattern("--group-regex", self.group_regex)
        _check_charset(self.charset)
        self._check_table_options()
        _check_alone({"--group-column": self.group_column, "--group-regex": self.group_regex})
        _check_alone(
            {
                "--label-column": self.label_column,
                "--labels": self.labels_file,
                "--label-from": self.label_from,
                "--label-regex": self.label_regex,
            }
        )

    @property
    def separator(self) -> str | None:
        """The character that `delimiter` stands for."""
        return self.delimiter and DELIMITER_NAMES.get(self.delimiter, self.delimiter)

    @property
    def named_columns(self) -> list[str]:
        """Every column that an option names."""
        roles = (self.label_column, self.id_column, self.weight_column, self.group_column)
        return [*filter(None, roles), *self.use_columns, *self.ignore_columns, *self.kinds]

    def _check_table_options(self) -> None:
        mark = self.separator
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
            raise UsageError(f"--delimiter takes one ASCII character or 'tab', not {mark!r}")
        if (mark or self.no_header) and self.format not in (None, "csv", "tsv"):
            raise UsageError(f"--delimiter and --no-header are for tables, not {self.format}")
        if (self.skip_rows or 0) < 0:
            raise UsageError("--skip-rows cannot be negative")
        if both := set(self.use_columns) & set(self.ignore_columns):
            raise UsageError(f"--use-column and --ignore-column both name {listing(sorted(both))}")


def _check_choice(option: str, value: str | None, choices: tuple[str, ...]) -> None:
    if value is not None and value not in choices:
        raise UsageError(f"{option} must be one of {listing(choices, 20)}, not {value!r}")


def _check_pattern(option: str, pattern: str | None) -> None:
    try:
        re.compile(pattern or "")
    except re.error as error:
        raise UsageError(f"{option} is not a regular expression: {error}") from None


def _check_charset(charset: str | None) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), charset or "utf-8")
    except LookupError:
        raise UsageError(
            f"--charset {charset!r} is unknown; common ones are latin-1, cp1252 and utf-16"
        ) from None


def _check_alone(options: dict[str, str | None]) -> None:
    given = [name for name, value in options.items() if value is not None]
    if len(given) > 1:
        raise UsageError(f"{' and '.join(given)} cannot be used together")
