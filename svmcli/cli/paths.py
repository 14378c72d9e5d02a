"""The files that a command line names, checked together before any work is done."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from svmcli import progress
from svmcli.errors import UsageError
from svmcli.io.output import check_output, check_stdout, open_output, output_format
from svmcli.io.sources import open_bytes, source_name
from svmcli.report.tables import Table, draw, plain

if TYPE_CHECKING:
    from svmcli.model.model import Model

# The types of every option that names a file. Readers and writers report what is wrong with one.
SOURCE = click.Path(readable=False, allow_dash=True)
TARGET = click.Path(readable=False, allow_dash=True)
PICTURE = click.Path(readable=False)


def _or_stdin(
    context: click.Context, parameter: click.Parameter, paths: tuple[str, ...]
) -> tuple[str, ...]:
    if not paths and (sys.stdin is None or sys.stdin.isatty()):
        context.fail(f"No input: name a file, or pipe records in. {context.get_usage()}")
    return paths or ("-",)


INPUTS = click.Argument(["paths"], nargs=-1, type=SOURCE, metavar="[INPUT]...", callback=_or_stdin)


def _named(context: click.Context, *types: click.Path) -> list[str]:
    values = (context.params[str(p.name)] for p in context.command.params if p.type in types)
    paths = (path for value in values for path in (value if isinstance(value, tuple) else [value]))
    return [path for path in paths if path is not None]


def check_paths(context: click.Context) -> None:
    if _named(context, SOURCE).count("-") > 1:
        raise UsageError("stdin can feed only one input; give the others as paths")
    for picture in _named(context, PICTURE):
        from svmcli.report.plots import picture_format

        picture_format(picture)
    targets = _named(context, TARGET, PICTURE)
    files = [os.path.realpath(path) for path in targets if path != os.devnull]
    if len(set(files)) < len(files):
        raise UsageError("two outputs have the same path; give each its own")
    for target in targets:
        check_target(target)
    check_stdout(_named(context, SOURCE))
    for each in context.command.params:
        if each.name == "to" and isinstance(each.type, click.Choice):
            output_format(context.params.get("output"), context.params["to"], each.type.choices)


def check_target(path: str) -> None:
    """Fails now if `path` cannot be written, or is one of the run's inputs."""
    check_output(path, _named(click.get_current_context(), SOURCE))


def protect(inputs: list[str]) -> None:
    """Fails if an output is one of these files, which an option's value names within itself."""
    for target in _named(click.get_current_context(), TARGET, PICTURE):
        check_output(target, inputs)


def is_terminal(output: str | None) -> bool:
    return output in (None, "-") and sys.stdout.isatty()


def refuse_terminal(output: str | None, what: str) -> None:
    if is_terminal(output):
        raise UsageError(f"{what} is binary and would garble the terminal; use -o FILE or a pipe")


@contextmanager
def result_stream(output: str | None) -> Iterator[BinaryIO]:
    """Where a command's result goes. Rows on a terminal take the place of a progress bar."""
    bars = progress.shown_by(progress.unwatched) if is_terminal(output) else nullcontext()
    with bars, open_output(output) as stream:
        yield stream


def write_result(output: str | None, content: bytes) -> None:
    with result_stream(output) as stream:
        stream.write(content)


def write_columns(output: str | None, columns: dict[str, Any], to: str) -> None:
    """A result of named columns, as tsv, csv or jsonl."""
    from svmcli.io.rows import format_header, format_rows

    names, values = list(columns), list(columns.values())
    write_result(output, format_header(names, to) + format_rows(names, values, to))


def write_tables(output: str | None, tables: Iterable[Table]) -> None:
    """A result that is meant for people."""
    if is_terminal(output):
        draw(tables, sys.stdout)
    else:
        write_result(output, plain(tables).encode())


def model_bytes(path: str) -> bytes:
    """Of what is no zip file, and may be a genome given by mistake, only the start is read."""
    with open_bytes(path) as stream:
        start = stream.read(2)
        return start + stream.read() if start == b"PK" else start


def load_model(path: str) -> Model:
    from svmcli.model.file import loads

    return loads(model_bytes(path), source_name(path))
