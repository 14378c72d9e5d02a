"""From parsed options back to the words of a command line."""

from collections.abc import Iterator
from typing import Any

import click

from svmcli.cli.command import Section, was_given


def given_again(section: Section) -> Iterator[str]:
    """The options of `section` that the user gave."""
    given = click.get_current_context().params
    for name, each in section.options.items():
        if was_given(name):
            for value in given[name] if each.multiple else [given[name]]:
                yield from [each.opts[-1]] if each.is_flag else [each.opts[-1], spelled(value)]


def spelled(value: Any) -> str:
    if isinstance(value, tuple):
        return "=".join(map(spelled, value))
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def spelled_size(count: int) -> str:
    power = max((power for power in (1, 2, 3) if count % 1024**power == 0), default=1)
    return spelled(count / 1024**power) + "KMG"[power - 1]
