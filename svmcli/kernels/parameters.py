"""Dataclass fields that declare a kernel's parameters, with their ranges and their help."""

from __future__ import annotations

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Parameter:
    help: str
    expected: str
    accepts: Callable[[Any], bool]
    always_shown: bool = False


def declare(default: Any, parameter: Parameter) -> Any:
    return field(default=default, metadata={"parameter": parameter})


def whole(default: int | None, low: int, high: int, help: str, shown: bool = False) -> Any:
    def accepts(value: Any) -> bool:
        return type(value) is int and low <= value <= high

    return declare(default, Parameter(help, f"a whole number from {low} to {high}", accepts, shown))


def number(default: float | None, help: str, low: float = -math.inf) -> Any:
    def accepts(value: Any) -> bool:
        return type(value) in (int, float) and low <= value and abs(value) < 1e300

    expected = "a number" if low == -math.inf else f"a number, at least {low:g}"
    return declare(default, Parameter(help, expected, accepts))


def positive(default: float | None, help: str) -> Any:
    def accepts(value: Any) -> bool:
        return type(value) in (int, float) and 1e-100 < value < 1e100

    return declare(default, Parameter(help, "a positive number", accepts))


def one_of(default: str | None, choices: tuple[str, ...], help: str) -> Any:
    return declare(default, Parameter(help, f"one of {', '.join(choices)}", choices.__contains__))


def switch(default: bool | None, help: str) -> Any:
    return declare(default, Parameter(help, "true or false", lambda value: type(value) is bool))


def text(default: str | None, help: str) -> Any:
    return declare(default, Parameter(help, "quoted text", lambda value: type(value) is str))


def literal(value: Any) -> str:
    """A value as an expression spells it."""
    return json.dumps(value, ensure_ascii=False).removesuffix(".0")


def printable(value: float) -> float:
    """Rounded to the digits that summaries print, so that what is printed is what was used."""
    return float(f"{value:.6g}")
