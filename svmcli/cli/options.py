"""Single options that several commands share."""

from collections.abc import Sequence

import click

from svmcli.cli.command import choice, flag, option
from svmcli.cli.paths import PICTURE, SOURCE, TARGET
from svmcli.cli.values import LIMIT

ROW_FORMATS = ("tsv", "csv", "jsonl")
REPORT_FORMATS = ("text", "json")

OUTPUT = option("-o --output", "Write here instead of to stdout.", type=TARGET, metavar="PATH")
NO_OUTPUT_HEADER = flag("--no-output-header", "Leave out the row of column names.")
SEED = option(
    "--seed",
    "Seed of every random choice. Default: 0.",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    metavar="N",
)
SCHEDULER = option(
    "--scheduler",
    "Do the work on a running Dask cluster, such as tcp://host:8786.",
    metavar="ADDRESS",
)


def to_option(formats: Sequence[str]) -> click.Option:
    return choice("--to", formats, f"The format. Default: from -o's extension, else {formats[0]}.")


def model_option(help: str, *, required: bool = False) -> click.Option:
    return option("-m --model model_path", help, type=SOURCE, metavar="MODEL", required=required)


def plot_option(help: str) -> click.Option:
    return option("--plot", f"{help} The extension picks the format.", type=PICTURE, metavar="FILE")


def limit_option(names: str, help: str) -> click.Option:
    return option(names, f"{help} Repeatable.", type=LIMIT, multiple=True)


FAIL_UNDER = limit_option("--fail-under", "Exit 3 if that figure is lower.")
FAIL_OVER = limit_option("--fail-over", "Exit 3 if that figure is higher.")
