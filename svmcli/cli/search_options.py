"""The options that bound and restrict a search."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from svmcli.cli.command import Section, option
from svmcli.cli.kernel_options import KERNEL, KernelExpression, kernel_choice
from svmcli.cli.values import COST, Parsed
from svmcli.errors import UsageError

if TYPE_CHECKING:
    from svmcli.analysis.tuning.restrictions import Restrictions

Grid = list[tuple[str, list[str]]]


def _duration(text: str) -> float:
    if not re.fullmatch(r"([\d.]+ ?[hms]? ?)+", text):
        raise ValueError
    parts = re.findall(r"([\d.]+) ?([hms]?)", text)
    seconds = sum(float(number) * {"h": 3600, "m": 60}.get(unit, 1) for number, unit in parts)
    if not 0 < seconds < 1e9 or not (len(parts) == 1 or parts[-1][1]):
        raise ValueError
    return seconds


def _grid(text: str) -> Grid:
    """Parameters are parted by semicolons or spaces, as in `C=1,10 k=3,4`."""
    _, *fields = re.split(r"(?:^|[;\s]+)(\w+)\s*=", text.strip())
    grid = [
        (name, [value.strip() for value in values.split(",")])
        for name, values in zip(fields[::2], fields[1::2], strict=True)
    ]
    if not re.match(r"\s*\w+\s*=", text) or not all(all(values) for _, values in grid):
        raise ValueError
    return grid


def _restrictions(
    kernels: Sequence[str] = (), grids: Sequence[Grid] = (), **flags: Any
) -> Restrictions:
    from svmcli.analysis.tuning.restrictions import Restrictions
    from svmcli.kernels.expression import parse_value

    for expression in kernels:
        kernel_choice(expression)
    texts: dict[str, list[str]] = {}
    for name, values in (pair for grid in grids for pair in grid):
        texts.setdefault(name, []).extend(values)
    costs = [COST.convert(text, None, None) for text in texts.pop("C", ())]
    if "auto" in costs:
        raise UsageError("--grid takes numbers for C; leave C out to have it searched")
    grid = {name: list(map(parse_value, values)) for name, values in texts.items()}
    return Restrictions(kernels, flags, grid, costs)


DURATION = Parsed("time", _duration, "a time such as 90s, 10m or 1h30m")

RESTRICTIONS = Section(
    "Restricting the search",
    option(
        "--kernel kernels",
        "A name searches that family's parameters; an expression is tried as it is. Repeatable.",
        type=KernelExpression(),
        multiple=True,
    ),
    option(
        "--grid grids",
        "Try exactly these values of C or of a kernel's parameter. Repeatable.",
        type=Parsed("name=a,b", _grid, "a name and its values, such as C=0.1,1,10"),
        multiple=True,
    ),
    *KERNEL.without("expression").options.values(),
    into="restrictions",
    build=_restrictions,
)
