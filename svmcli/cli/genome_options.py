"""The options that the commands on a genome share."""

import click

from svmcli.cli.command import choice, option
from svmcli.cli.paths import SOURCE

BASES = click.IntRange(1, 1_000_000)

REFERENCE = option(
    "--reference",
    "The genome, as FASTA or GenBank. A .fai index beside it is used. Required.",
    type=SOURCE,
    metavar="GENOME",
    required=True,
)
WINDOW = option(
    "--window",
    "The bases scored at a time. Default: the median training length.",
    type=BASES,
    metavar="N",
)
CLASS = option(
    "--class class_name",
    "Whose score to give. Default: the positive class; needed with more than two.",
    metavar="CLASS",
)
ON_ERROR = choice(
    "--on-error", ("fail", "skip"), "Stop at a bad line (default), or report and skip it."
)
