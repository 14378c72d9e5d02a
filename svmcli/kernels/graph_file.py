"""Reads and checks a graph's TOML file."""

from __future__ import annotations

import graphlib
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from svmcli.errors import DataError, listing

MAX_ARROWS = 10_000


class Arrow(NamedTuple):
    source: str
    target: str
    kernel: str


@dataclass(frozen=True)
class Layout:
    arrows: list[Arrow]  # those on some path, each after all that lead to its source
    idle: list[Arrow]  # the others


def read_layout(text: str, path: str) -> Layout:
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise DataError(f"is not TOML: {error}", path) from None
    try:
        return _layout(document)
    except DataError as error:
        raise DataError(str(error), path) from None


def _layout(document: dict[str, Any]) -> Layout:
    tables = document.pop("arrow", None)
    if not tables or not isinstance(tables, list):
        raise DataError("has no [[arrow]] tables, each with from, to and kernel")
    if len(tables) > MAX_ARROWS:
        raise DataError(f"has {len(tables):,} arrows, and the limit is {MAX_ARROWS:,}")
    start, terminal = _values(document, ("start", "terminal"), "the graph")
    arrows = [
        Arrow(*_values(table, ("from", "to", "kernel"), f"arrow {number}"))
        for number, table in enumerate(tables, 1)
    ]
    places = _topological_places(arrows)
    for role, node in (("start", start), ("terminal", terminal)):
        if node not in places:
            raise DataError(
                f"the {role} {node!r} is an unknown node; the arrows join {listing(places)}"
            )
    if start == terminal:
        raise DataError(f"the start and the terminal are both {start!r}; a path needs an arrow")
    arrows.sort(key=lambda arrow: places[arrow.source])
    reached = _reached(start, ((a.source, a.target) for a in arrows))
    if terminal not in reached:
        loose = {a.source for a in arrows} - {a.target for a in arrows} - {start}
        hint = f"; no arrow leads to {listing(sorted(loose))}" if loose else ""
        if ends := reached - {a.source for a in arrows}:
            hint += f"; no arrow leaves {listing(sorted(ends))}"
        raise DataError(f"the terminal {terminal!r} is unreachable from {start!r}{hint}")
    on_path = reached & _reached(terminal, ((a.target, a.source) for a in reversed(arrows)))
    return Layout(
        [arrow for arrow in arrows if {arrow.source, arrow.target} <= on_path],
        [arrow for arrow in arrows if not {arrow.source, arrow.target} <= on_path],
    )


def _values(table: Any, keys: tuple[str, ...], what: str) -> list[str]:
    if not isinstance(table, dict):
        raise DataError(f"{what} must be a table with {listing(keys)}")
    if strays := sorted(table.keys() - keys):
        raise DataError(f"{what} has the unknown key {strays[0]!r}; it takes {listing(keys)}")
    for key in keys:
        if type(table.get(key)) not in (str, int, float):
            raise DataError(f"{what} needs {key!r}, as quoted text or a number")
    return [str(table[key]) for key in keys]


def _topological_places(arrows: list[Arrow]) -> dict[str, int]:
    sorter = graphlib.TopologicalSorter[str]()
    for arrow in arrows:
        sorter.add(arrow.target, arrow.source)
    try:
        return {node: place for place, node in enumerate(sorter.static_order())}
    except graphlib.CycleError as error:
        cycle = error.args[1]
        nodes = cycle if len(cycle) <= 12 else [*cycle[:10], "...", cycle[-1]]
        raise DataError(f"the graph has a cycle, {' -> '.join(nodes)}") from None


def _reached(origin: str, steps: Iterable[tuple[str, str]]) -> set[str]:
    """`steps` are in topological order."""
    reached = {origin}
    for here, there in steps:
        if here in reached:
            reached.add(there)
    return reached
