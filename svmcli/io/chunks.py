"""What every format's reader gives: runs of records whose fields are still text."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from svmcli.arrays import Floats, Indices
from svmcli.errors import DataError
from svmcli.io import _parse
from svmcli.io.options import ReadOptions
from svmcli.records import Kind, Schema

Wanted = Mapping[str | None, tuple[Kind, ...]]

LABEL_NAMES = ("label", "class", "target")
ROW_NAMES = "Unnamed: 0"  # a first column without a name, as pandas and R write
FIXED_KINDS = {
    **dict.fromkeys(["fasta", "fastq", "genbank"], Kind.SEQUENCE),
    "svmlight": Kind.VECTOR,
}
TABLE_FORMATS = ("csv", "tsv", "jsonl")


def folded(name: str) -> str:
    """A column's name without the differences that people do not mean."""
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFC", name).casefold()).strip("# ")


def shown(text: str, limit: int = 40) -> str:
    """A piece of the input, quoted and cut short for a message."""
    return repr(text if len(text) <= limit else text[:limit] + "...")


@dataclass(frozen=True)
class Request:
    """All that is known of the input before it is opened."""

    options: ReadOptions
    wanted: Wanted = field(default_factory=dict)
    schema: Schema | None = None
    block_size: int = 1 << 24  # characters at a time; 0 is a line at a time

    @property
    def remembered(self) -> dict[str, Any]:
        """How the model's training data was read."""
        return self.schema.reading if self.schema else {}

    @property
    def kinds(self) -> tuple[Kind, ...]:
        """The kinds of column that the model or kernel calls for, best first."""
        if self.schema:
            return tuple(self.schema.kinds.values())
        return tuple(kind for kinds in self.wanted.values() for kind in kinds)

    @cached_property
    def known_names(self) -> frozenset[str]:
        """Folded names, any of which marks a line as a table's header."""
        names = [*LABEL_NAMES, "id", "text", "sequence", *self.options.named_columns, *self.wanted]
        names += [self.remembered.get("label_column"), *(self.schema.kinds if self.schema else ())]
        return frozenset(folded(name) for name in names if name and not name.isdecimal()) - {""}


@dataclass
class Chunk:
    """Consecutive records of one file.

    A table's fields are its columns. Other formats have some of `id`, `header` and `label`, and
    last their content: `sequence`, `text`, or `features`, which is a sparse matrix already.
    """

    source: str
    format: str
    fields: dict[str, Any]
    lines: Indices  # where each record starts; 0 if that is not known
    faults: dict[int, str] = field(default_factory=dict)  # why a row cannot be used
    delimiter: str = ""
    headerless: bool = False
    before: int = 0  # how many records came earlier, across files

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def is_table(self) -> bool:
        return self.format in TABLE_FORMATS

    def strings(self, name: str) -> list[str]:
        return self.fields[name]

    def numbers(self, names: list[str], mark: str = ".") -> Floats:
        """A row for each name: NaN for a missing value, infinity for what is not a number."""
        numbers = np.empty((len(names), len(self)))
        for name, row in zip(names, numbers, strict=True):
            _parse.strings(self.fields[name], ord(mark), row)
        return numbers

    def blame(self, row: int, reason: str) -> None:
        self.faults.setdefault(row, reason)

    def error(self, row: int) -> DataError:
        if line := int(self.lines[row]):
            return DataError(self.faults[row], self.source, line)
        return DataError(self.faults[row], f"{self.source}, record {self.fields['id'][row]!r}")
