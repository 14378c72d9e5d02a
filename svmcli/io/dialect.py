"""Finds a table's delimiter and header from its first lines."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from svmcli.io import _split
from svmcli.io.chunks import Request, folded

DELIMITERS = "\t;,|"
SAMPLE_LINES = 40
QUOTED_CELL = re.compile(r'"(?<![^,;|\t\n]")(?:[^"\t]++|"")*+"(?=[,;|\t\n])')
EXCEL_HINT = re.compile(r'"?sep=([\t -!#-~])"?[\s,;]*', re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    titles: int  # how many lines stand above the table
    recognised: bool = False  # whether its first row has the name of a column that is looked for


def first_lines(text: str) -> list[str]:
    """A sample of a block's lines. Those of a quoted cell are joined by a carriage return."""
    end = text.find("\n", 1 << 16)
    text = QUOTED_CELL.sub(lambda cell: cell[0].replace("\n", "\r"), text[: end + 1 or None])
    return text[:-1].split("\n", SAMPLE_LINES)[:SAMPLE_LINES]


def cells_of(line: str, delimiter: str) -> list[str]:
    """One line's cells, stripped. A line with wrong quotes has only those before them."""
    data = (line + "\n").encode()
    spans = np.zeros((1, line.count(delimiter) + 1, 2), np.uint32)
    counts = np.zeros(1, np.int64)
    _split.cells(data, 0, ord(delimiter), b"", True, spans, counts, counts.copy(), 0)
    cells = _split.strings(data, spans[0, : counts[0]] if counts[0] >= 0 else spans[0])
    return [cell.strip() for cell in cells]


def find_dialect(lines: list[str], request: Request, default: str) -> Dialect:
    start = next((row for row, line in enumerate(lines) if line.strip()), 0)
    delimiters = request.options.separator or default + DELIMITERS.replace(default, "")
    if hint := EXCEL_HINT.fullmatch(lines[start]):
        start, delimiters = start + 1, request.options.separator or hint[1]
    tables = {mark: [cells_of(line, mark) for line in lines[start:]] for mark in delimiters}
    if not request.options.no_header and (found := _known_header(tables, request.known_names)):
        return Dialect(found[1], start + found[0], recognised=True)
    delimiter = max(tables, key=lambda mark: (_regularity(tables[mark]), mark == ";"))
    if _regularity(tables[delimiter]) <= 0.5:
        delimiter = delimiters[0]
    rows = tables[delimiter]
    least = 2 if _regularity(rows) > 0.5 and not request.options.no_header else 1
    titles = next((at for at, row in enumerate(rows) if _filled(row) >= least), 0)
    return Dialect(delimiter, start + titles)


def _filled(row: list[str]) -> int:
    return 0 if row and row[0].startswith("# ") else sum(map(bool, row))


def _known_header(
    tables: dict[str, list[list[str]]], names: frozenset[str]
) -> tuple[int, str] | None:
    """The first row with a known name that is wider than the lines above it, and its delimiter."""
    found = []
    for order, (delimiter, rows) in enumerate(tables.items()):
        widest = 0
        for at, row in enumerate(rows):
            width = _filled(row)
            if width > widest and (hits := len(names.intersection(map(folded, row)))):
                found.append((at, -hits, order, delimiter))
                break
            widest = max(widest, width)
    return (min(found)[0], min(found)[3]) if found else None


def _regularity(rows: list[list[str]]) -> float:
    """The share of rows that have the commonest number of cells, if that is more than one."""
    widths = Counter(len(row) for row in rows if row)
    commonest = max((count for width, count in widths.items() if width > 1), default=0)
    return commonest / max(1, widths.total())


def is_regular(lines: list[str], delimiter: str) -> bool:
    """Whether there are several lines, and nearly all split into the same number of cells."""
    rows = [cells_of(line, delimiter) for line in lines if line.strip()]
    return len(rows) > 1 and _regularity(rows) >= 0.8
