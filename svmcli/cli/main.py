"""The entry point, and the one place where errors become exit codes."""

import gc
import io
import keyword
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

import click

from svmcli import __version__
from svmcli.cli import signals
from svmcli.cli.commands import COMMANDS
from svmcli.errors import GateError, SvmError, UsageError

BAD_DATA, BAD_USAGE, GATE_FAILED, INTERRUPTED = 1, 2, 3, 130

# BLAS adds up in an order that depends on its thread count, so we do the threading ourselves.
BLAS_THREAD_VARIABLES = (
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OMP_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            from difflib import get_close_matches

            guesses = [f" Did you mean '{name}'?" for name in get_close_matches(cmd_name, COMMANDS)]
            ctx.fail(f"No such command '{cmd_name}'.{''.join(guesses[:1])}")
        name = f"{cmd_name}_" if keyword.iskeyword(cmd_name) else cmd_name
        return getattr(import_module(f"svmcli.cli.commands.{name}"), name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(
    cls=LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Run 'svm COMMAND --help' for a command's options and examples.",
)
@click.version_option(__version__, message="svm %(version)s")
def svm() -> None:
    """Classify DNA, text and tables with support vector machines.

    \b
    Examples:
      svm train --kernel spectrum -k 2 seqs.fasta
      svm predict -m seqs.model new.fasta
      svm evaluate tickets.csv --label-column queue
    """


def main(arguments: Sequence[str]) -> int:
    """Runs one command line, and returns its exit code."""
    try:
        with svm.make_context("svm", list(arguments)) as context:
            svm.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as finished:
        return finished.exit_code
    except BrokenPipeError:
        return 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except (click.ClickException, SvmError, OSError, MemoryError) as error:
        code, message = _explained(error)
        with suppress(OSError):  # the exit code still tells
            click.echo(message, err=True)
        return code
    return 0


def _explained(error: Exception) -> tuple[int, str]:
    from svmcli.report.messages import labelled

    match error:
        case click.exceptions.NoArgsIsHelpError():
            return BAD_USAGE, error.format_message()
        case click.UsageError():
            command = error.ctx.command_path if error.ctx else "svm"
            message = labelled("error", error.format_message().replace("\n\t", " "))
            return BAD_USAGE, f"{message}\nTry '{command} --help'."
        case UsageError():
            return BAD_USAGE, labelled("error", str(error))
        case GateError():
            return GATE_FAILED, labelled("failed", str(error))
        case MemoryError():
            remedy = "lower --memory or --threads, or use fewer records or features"
            return BAD_DATA, labelled("error", f"out of memory; {remedy}")
        case OSError(strerror=str(cause)):
            place = f"{error.filename}: " if error.filename else ""
            return BAD_DATA, labelled("error", place + cause)
        case _:
            return BAD_DATA, labelled("error", str(error))


def run() -> NoReturn:
    """The `svm` program."""
    os.environ.update(dict.fromkeys(BLAS_THREAD_VARIABLES, "1"))
    # Stand-ins for closed streams: writing a result fails as it should, and messages are dropped.
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Records are many small objects without cycles: searching them for garbage is wasted time.
    gc.set_threshold(200_000)
    code = signals.interruptible(lambda: main(sys.argv[1:]))
    if code > 128:
        os._exit(code)  # without waiting for worker threads
    _drop_unwritten_output()
    gc.freeze()
    sys.exit(code)


def _drop_unwritten_output() -> None:
    """Python would try a closed pipe or a full disk once more as it exits, and complain."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
