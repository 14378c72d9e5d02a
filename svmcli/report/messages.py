"""What goes to stderr: warnings, summaries and progress, as far as -q and -v allow."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

import click

from svmcli import progress
from svmcli.errors import SvmWarning
from svmcli.report.bars import progress_bar
from svmcli.report.tables import Table, draw, plain, printable

SILENT, QUIET, NORMAL, VERBOSE = -2, -1, 0, 1
COLOURS = {"warning": "yellow", "error": "red", "failed": "red"}

_verbosity: ContextVar[int] = ContextVar("verbosity", default=NORMAL)


def is_verbose() -> bool:
    return _verbosity.get() >= VERBOSE


def is_watched() -> bool:
    return sys.stderr.isatty()


def labelled(label: str, message: str) -> str:
    prefix = f"svm: {label}:"
    if is_watched() and not os.environ.get("NO_COLOR"):
        prefix = click.style(prefix, fg=COLOURS[label], bold=True)
    return f"{prefix} " + "\n".join(map(printable, message.split("\n")))


def _say(text: str) -> None:
    with suppress(OSError):  # the result is still wanted when nobody reads the messages
        sys.stderr.write(text)
        sys.stderr.flush()


def summarize(*tables: Table) -> None:
    """The summary of a command whose result is a model."""
    if _verbosity.get() >= NORMAL:
        if is_watched():
            draw(tables, sys.stderr)
        else:
            _say(plain(tables))


def remark(*tables: Table) -> None:
    """The summary of a command whose result is data: a healthy cron job sends no mail."""
    if is_watched() or is_verbose():
        summarize(*tables)


@contextmanager
def spoken_at(verbosity: int) -> Iterator[None]:
    """Shows the warnings and progress of the work inside. Each warning is shown once."""
    shown: set[str] = set()

    def show(warning: Warning | str, *origin: Any) -> None:
        if verbosity > SILENT and str(warning) not in shown:
            shown.add(str(warning))
            _say(labelled("warning", str(warning)) + "\n")

    display = progress_bar if verbosity >= NORMAL and is_watched() else progress.unwatched
    token = _verbosity.set(verbosity)
    try:
        with warnings.catch_warnings(), progress.shown_by(display):
            warnings.simplefilter("always", SvmWarning)
            warnings.showwarning = show  # type: ignore[assignment]
            yield
    finally:
        _verbosity.reset(token)
