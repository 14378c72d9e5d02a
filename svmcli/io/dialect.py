"""Finds a table's delimiter and header from its first lines."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from svmcli.io import _split
from svmcli.io.chunks import LABEL_NAMES, Request, folded
from svmcli.io.lines import NUCLEOTIDES

Rows = list[list[str]]

DELIMITERS = "\t;,|"
SAMPLE_LINES = 40
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
QUOTED_CELL = re.compile(r'"(?<![^,;|\t\n]")(?:[^"\t]++|"")*+"(?=[,;|\t\n])')
EXCEL_HINT = re.compile(r'"?sep=([\t -!#-~])"?[\s,;]*', re.IGNORECASE)
# Any of these may be a label too, so they mark a header only where it has no other words.
COMMON_NAMES = re.compile(
    "(body|category|comment|content|dna|intent|message|name|review|sentence|sentiment|seq|subject"
    "|title|topic|tweet|type)s?|labels"
)


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    titles: int  # how many lines stand above the table
    recognised: bool = False  # whether its first row has the name of a column that is looked for


def first_lines(text: str) -> list[str]:
    """A sample of a block's lines. Those of a quoted cell are joined by a carriage return."""
    start = text[: text.find("\n", 1 << 16) + 1 or None]
    if len(start) > 1 << 20 and start.count("\n") > 5:  # the rest say as much as one huge line
        start = start[: start.rfind("\n", 0, -1) + 1]
    start = QUOTED_CELL.sub(lambda cell: cell[0].replace("\n", "\r"), start)
    return start[:-1].split("\n", SAMPLE_LINES)[:SAMPLE_LINES]


def cells_of(line: str, delimiter: str) -> list[str]:
    """One line's cells, stripped. A line with wrong quotes has only those before them."""
    data = (line + "\n").encode()
    spans = np.zeros((1, line.count(delimiter) + 1, 2), np.uint32)
    counts = np.zeros(1, np.int64)
    _split.cells(data, 0, ord(delimiter), True, spans, counts, counts.copy(), 0)
    cells = _split.strings(data, spans[0, : counts[0]] if counts[0] >= 0 else spans[0])
    return [cell.strip() for cell in cells]


def find_dialect(lines: list[str], request: Request, default: str) -> Dialect:
    options = request.options
    start = next((row for row, line in enumerate(lines) if line.strip()), 0)
    delimiters = options.separator or default + DELIMITERS.replace(default, "")
    if hint := EXCEL_HINT.fullmatch(lines[start]):
        start, delimiters = start + 1, options.separator or hint[1]
    elif not options.separator and _is_aligned_by_spaces(lines[start:]):
        delimiters = " "
    tables = {mark: [cells_of(line, mark) for line in lines[start:]] for mark in delimiters}
    if not options.no_header and (found := _known_header(tables, request.known_names)):
        return Dialect(found[1], start + found[0], recognised=True)
    delimiter = max(tables, key=lambda mark: (_regularity(tables[mark]), mark == ";"))
    if _regularity(tables[delimiter]) <= 0.5:
        delimiter = delimiters[0]
    rows = tables[delimiter]
    least = 2 if _regularity(rows) > 0.5 and not options.no_header else 1
    tops = (at for at, row in enumerate(rows) if _filled(row) >= least and not _is_comment(row))
    return Dialect(delimiter, start + next(tops, 0))


def is_regular(lines: list[str], delimiter: str) -> bool:
    """Whether there are several lines, and nearly all split into the same number of cells."""
    rows = [cells_of(line, delimiter) for line in lines if line.strip()]
    return len(rows) > 1 and _regularity(rows) >= 0.8


def is_data(first: list[str], rows: Rows) -> bool:
    """Whether a row without known names looks less like a header than like the `rows` below."""
    if any(map(is_sequence, first)):
        return True
    if len(first) <= 2 and any(len(cell.split()) >= 5 for cell in first):
        return True
    numbers = [cell for cell in first if NUMBER.fullmatch(cell)]
    runs = ([str(start + step) for step in range(len(numbers))] for start in (0, 1))
    if numbers and (len(numbers) < 4 or numbers not in runs):
        return True
    return not numbers and 2 * len(_recurring(first, rows)) >= len(first)


def is_sequence(cell: str) -> bool:
    return len(cell) >= 8 and bool(NUCLEOTIDES.fullmatch(cell))


def _recurring(first: list[str], rows: Rows) -> set[str]:
    """The cells that occur again in their own column, other than in a copy of the whole row."""
    others = (row for row in rows if row != first)
    return {a for row in others for a, b in zip(first, row, strict=False) if a and a == b}


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _is_comment(row: list[str]) -> bool:
    return bool(row) and row[0].startswith("# ")


def _is_aligned_by_spaces(lines: list[str]) -> bool:
    rows = [cells_of(line, " ") for line in lines if line.strip()]
    if len(rows) < 2 or re.search(f"[{DELIMITERS}]", "".join(lines[:2])):
        return False
    if all(NUMBER.fullmatch(cell) for row in rows for cell in row):
        return _regularity(rows) == 1
    labelled = len(rows) > 2 and any(name.lower() in LABEL_NAMES for name in rows[0])
    return labelled and _regularity(rows[1:]) == 1 and 0 <= len(rows[1]) - len(rows[0]) <= 1


def _known_header(tables: dict[str, Rows], names: frozenset[str]) -> tuple[int, str] | None:
    """The first row with a known name that is wider than the lines above it, and its delimiter."""
    found = []
    for order, (delimiter, rows) in enumerate(tables.items()):
        widest = 0
        for at, row in enumerate(rows):
            comment = _is_comment(row)  # NumPy writes its header as one
            below = rows[at + 1 :]
            possible = not comment or (below and len(row) == len(below[0]) > 1)
            if possible and _filled(row) > widest and (hits := _hits(row, below, names)):
                may_be_title = len(row) == 1 and folded(row[0]) not in names
                found.append((comment or may_be_title, at, -hits, order, delimiter))
            widest = widest if comment else max(widest, _filled(row))
    return (min(found)[1], min(found)[4]) if found else None


def _hits(row: list[str], below: Rows, names: frozenset[str]) -> int:
    if all(COMMON_NAMES.fullmatch(cell.lower()) for cell in row):
        return len(row)
    known = {cell for cell in row if len(cell) < 1000 and folded(cell) in names}
    # In `target<TAB>ACGTACGT`, the known name is only a label.
    content = (
        is_sequence(cell) or len(cell.split(None, 2)) > 2 for cell in row if cell not in known
    )
    return 0 if known and known <= _recurring(row, below) and any(content) else len(known)


def _regularity(rows: Rows) -> float:
    """The share of rows that have the commonest number of cells, if that is more than one."""
    widths = Counter(len(row) for row in rows if row)
    commonest = max((count for width, count in widths.items() if width > 1), default=0)
    return commonest / max(1, widths.total())
