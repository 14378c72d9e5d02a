"""The options that the commands on a genome share."""

import click

from svmcli.cli.command import option
from svmcli.cli.paths import SOURCE
from svmcli.cli.reading_options import READING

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
LINES = READING.only("on_error", "charset")
