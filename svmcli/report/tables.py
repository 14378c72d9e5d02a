"""Small tables for people: drawn by Rich on a terminal, and as aligned text anywhere else."""

import json
import math
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TextIO

Cell = str | int | float | None

_ESCAPES = {code: repr(chr(code))[1:-1] for code in (*range(32), *range(127, 160))}


class Table(NamedTuple):
    """With a header, columns of numbers are right-aligned. Without, rows are names and facts."""

    title: str
    rows: Sequence[Sequence[Cell]]
    header: Sequence[str] = ()


def printable(text: str) -> str:
    """Users' text must not move the cursor or change colours."""
    return text.translate(_ESCAPES)


def shown(value: Cell) -> str:
    if value is None:
        return "-"
    return f"{value:.6g}" if isinstance(value, float) else printable(str(value))


def abridged(items: Sequence[str], limit: int | None = 12) -> str:
    if limit is None or len(items) <= limit:
        return ", ".join(items)
    return f"{', '.join(items[:limit])} and {len(items) - limit} more"


def plain(tables: Iterable[Table]) -> str:
    return "\n".join(_aligned(table) for table in tables if table.rows)


def _is_numeric(table: Table, column: int) -> bool:
    return bool(table.header) and not any(isinstance(row[column], str) for row in table.rows)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    spacing = (char for char in text if unicodedata.category(char) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in spacing)


def _aligned(table: Table) -> str:
    rows = [table.header, *table.rows] if table.header else table.rows
    columns = []
    for number, values in enumerate(zip(*rows, strict=True)):
        cells = [shown(value) for value in values]
        width, right = max(map(_width, cells)), _is_numeric(table, number)
        padded = ((cell, " " * (width - _width(cell))) for cell in cells)
        columns.append([gap + cell if right else cell + gap for cell, gap in padded])
    lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
    if table.title:
        lines = [printable(table.title), *(f"  {line}" for line in lines)]
    return "".join(f"{line}\n" for line in lines)


def draw(tables: Iterable[Table], terminal: TextIO) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table as Grid

    console = Console(file=terminal, markup=False, emoji=False, highlight=False)
    for number, table in enumerate(table for table in tables if table.rows):
        lines = box.SIMPLE_HEAD if table.header else None
        grid = Grid(box=lines, show_header=bool(table.header), show_edge=False)
        for column in range(len(table.rows[0])):
            grid.add_column(
                printable(table.header[column]) if table.header else "",
                justify="right" if _is_numeric(table, column) else "left",
                style="" if column else "cyan",
                overflow="fold",
            )
        for row in table.rows:
            grid.add_row(*map(shown, row))
        if number:
            console.print()
        if table.title:
            console.print(printable(table.title), style="bold")
        console.print(grid)


def as_json(figures: dict[str, Any]) -> bytes:
    """With six significant digits, and null for what is undefined."""
    return (json.dumps(_rounded(figures), indent=2, ensure_ascii=False) + "\n").encode()


def _rounded(value: Any) -> Any:
    if isinstance(value, float):
        return float(f"{value:.6g}") if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    return [_rounded(item) for item in value] if isinstance(value, list | tuple) else value
