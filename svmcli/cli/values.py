"""Option values that are more than a plain number or word."""

import math
import re
from collections.abc import Callable
from typing import Any

import click

COUNT = click.IntRange(min=1)


class Parsed(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    """A value read by a function that raises ValueError on anything but what is `expected`."""

    def __init__(self, name: str, parse: Callable[[str], Any], expected: str) -> None:
        self.name, self.parse, self.expected = name, parse, expected

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self.parse(value) if isinstance(value, str) else value
        except ValueError:
            self.fail(f"{value!r} is not {self.expected}.", param, ctx)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError
    return number


def _probability(text: str) -> float:
    if not 0 <= (number := float(text)) <= 1:
        raise ValueError
    return number


def _cost(text: str) -> float | str:
    if text == "auto":
        return text
    if not (number := float(text)) > 0:
        raise ValueError
    return number


def _size(text: str) -> int:
    match = re.fullmatch(r"([\d.]+) *([KMGT])(?:I?B)?", text.upper())
    if not match:
        raise ValueError
    return int(_finite(match[1]) * 1024 ** ("KMGT".index(match[2]) + 1))


def _pair(text: str) -> tuple[str, float]:
    key, _, number = text.rpartition("=")
    if not key:
        raise ValueError
    return key, _finite(number)


NUMBER = Parsed("x", _finite, "a finite number")
PROBABILITY = Parsed("p", _probability, "a probability from 0 to 1")
COST = Parsed("c", _cost, "a positive number, 'inf' or 'auto'")
SIZE = Parsed("size", _size, "a size with a unit, such as 500M or 2G")
LIMIT = Parsed("key=v", _pair, "a name and a number, such as accuracy=0.9")
CLASS_WEIGHT = Parsed(
    "class=w",
    lambda text: text if text == "balanced" else _pair(text),
    "'balanced', or a class and its weight, such as spam=3",
)
