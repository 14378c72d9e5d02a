"""Numbers as people write them: decimal commas, thousands in groups, percentages and prices."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from svmcli.arrays import Floats
from svmcli.io.chunks import Chunk, Request, shown

FULL_WIDTH = {code + 0xFEE0: code for code in b"0123456789+-.,%"}
DRESSING = re.compile(r"\s*([-+−]?)[$€£¥]?\s*([-+−]?)(.*?)\s*([%$€£¥]?)", re.DOTALL)
LEDGER_NEGATIVE = re.compile(r"\((.+)\)|(.+\.\d+|.+,\d+)-")  # (1.50), or 1.50-
DIGITS = {
    mark: re.compile(
        rf"([1-9][0-9]{{0,2}}(?:[{other}'’ \xa0\u202f][0-9]{{3}})+|[0-9]*)"
        rf"(?:[{mark}]([0-9]*))?([eE][-+]?[0-9]+)?"
    )
    for mark, other in (".,", ",.")
}


@lru_cache(1 << 12)
def readings(cell: str) -> dict[str, float]:
    """The value of `cell` under each decimal mark that makes it a number."""
    found: dict[str, float] = {}
    if len(cell) >= 60:
        return found
    cell = cell.strip().translate(FULL_WIDTH)
    if negative := LEDGER_NEGATIVE.fullmatch(cell):
        cell = f"-{negative[1] or negative[2]}"
    dressed = DRESSING.fullmatch(cell)
    if dressed is None or (dressed[1] and dressed[2]):
        return found
    sign = "-" if (dressed[1] or dressed[2]) in ("-", "−") else ""
    for mark, pattern in DIGITS.items():
        if (parts := pattern.fullmatch(dressed[3])) and (parts[1] or parts[2]):
            value = float(
                f"{sign}0{re.sub('[^0-9]', '', parts[1])}.{parts[2] or 0}{parts[3] or ''}"
            )
            if math.isfinite(value):
                found[mark] = value / 100 if dressed[4] == "%" else value
    return found


class NumberReader:
    """Reads numeric columns, learning each file's decimal mark from the cells that show it."""

    def __init__(self, request: Request) -> None:
        self.stated = request.options.decimal
        self.remembered = request.remembered
        self.marks: dict[str, str | None] = {}

    def read(self, chunk: Chunk, names: list[str]) -> Floats:
        """A row for each name, NaN where missing. A cell that is no number is a fault."""
        like_training = chunk.delimiter == self.remembered.get("delimiter")
        prior = self.remembered.get("decimal") if like_training else None
        mark = self.stated or self.marks.get(chunk.source) or prior
        numbers = chunk.numbers(names, mark or ".")
        if np.isinf(numbers).any():
            mark = self.stated or _shown_mark(chunk, names, mark)
            numbers = chunk.numbers(names, mark or ".")
            for name, column in zip(names, numbers, strict=True):
                self._read_slowly(chunk, name, column, mark)
        self.marks[chunk.source] = mark
        return numbers

    def _read_slowly(self, chunk: Chunk, name: str, column: Floats, mark: str | None) -> None:
        for row, cell in _unread(chunk, name, column):
            values = readings(cell)
            if mark in values:
                column[row] = values[mark]
            elif len(set(values.values())) == 1 and not self.stated:
                column[row] = next(iter(values.values()))
            else:
                column[row] = np.nan
                if not cell.isspace():
                    chunk.blame(row, self._reason(name, cell))

    def _reason(self, name: str, cell: str) -> str:
        problem = f"{shown(cell.strip())} in column {name!r}"
        if readings(cell):
            if self.stated:
                return f"{problem} is not a number with --decimal '{self.stated}'"
            return f"{problem} can be read in two ways; give --decimal '.' or --decimal ','"
        remedy = "" if self.remembered else f", or train with --nominal {name!r}"
        return f"{problem} is not a finite number; correct it, leave it empty{remedy}"


def _unread(chunk: Chunk, name: str, column: Floats) -> Iterator[tuple[int, str]]:
    rows = np.flatnonzero(np.isinf(column)).tolist()
    cells = chunk.strings(name) if rows else []
    return ((row, cells[row]) for row in rows)


def _cells_without(chunk: Chunk, names: list[str], mark: str) -> Iterator[str]:
    """The cells that are not plain numbers with this decimal mark."""
    for name, column in zip(names, chunk.numbers(names, mark), strict=True):
        yield from (cell for _, cell in _unread(chunk, name, column))


def _shown_mark(chunk: Chunk, names: list[str], prior: str | None) -> str | None:
    """The decimal mark of the cells that can be read in one way only, if they agree."""
    shown_marks = [
        mark
        for mark, other in (".,", ",.")
        if any(list(readings(cell)) == [mark] for cell in _cells_without(chunk, names, other))
    ]
    if shown_marks:
        return shown_marks[0] if len(shown_marks) == 1 else None
    if chunk.delimiter == ";" and not prior:
        commas = ("," in cell and readings(cell) for cell in _cells_without(chunk, names, "."))
        return "," if any(commas) else None
    return prior
