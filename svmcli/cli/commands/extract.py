from __future__ import annotations

from typing import TYPE_CHECKING

import click

from svmcli.cli.command import Section, command, flag, option
from svmcli.cli.genome_options import BASES, LINES, REFERENCE
from svmcli.cli.options import OUTPUT, SEED, to_option
from svmcli.cli.paths import INPUTS, SOURCE, result_stream
from svmcli.errors import DataError, UsageError
from svmcli.io.options import ReadOptions
from svmcli.io.output import output_format
from svmcli.io.sources import source_name
from svmcli.report.messages import remark
from svmcli.report.tables import Cell, Table

if TYPE_CHECKING:
    from svmcli.analysis.genome.extraction import Example

FORMATS = ("fasta", "bed")

WINDOWS = Section(
    "Sequences",
    REFERENCE,
    option(
        "--width", "Bases around each summit. Default: 200.", type=BASES, default=200, metavar="N"
    ),
    option(
        "--negatives",
        "Matched negatives for each peak. Default: 1.",
        type=click.IntRange(0, 1000),
        default=1,
        metavar="N",
    ),
    option(
        "--exclude",
        "Take no negatives from these regions. Repeatable.",
        type=SOURCE,
        metavar="BED",
        multiple=True,
    ),
    flag("--stranded", "Reverse-complement the peaks on the - strand."),
    SEED,
)


@command(
    INPUTS,
    WINDOWS,
    Section("Output", OUTPUT, to_option(FORMATS)),
    LINES,
    examples=[
        "svm extract peaks.bed --reference hg38.fa -o peaks.fa",
        "svm extract ctcf.narrowPeak.gz --reference hg38.fa --width 100 --negatives 3 | svm train",
    ],
)
def extract(
    *,
    paths: tuple[str, ...],
    reference: str,
    width: int,
    negatives: int,
    exclude: tuple[str, ...],
    stranded: bool,
    seed: int,
    reading: ReadOptions,
    output: str | None,
    to: str | None,
) -> None:
    """Make a training set from BED or narrowPeak files: labelled FASTA, with matched negatives.

    A negative has its peak's length, GC share and repeat (lower-case) share. It has no N, and
    overlaps no peak, excluded region or other negative.
    """
    from svmcli.analysis.genome.extraction import Example, Extraction
    from svmcli.analysis.genome.intervals import read_intervals
    from svmcli.analysis.genome.lines import LineReader
    from svmcli.analysis.genome.reference import open_genome

    if exclude and not negatives:
        raise UsageError("--exclude limits the negatives, and --negatives 0 asks for none")
    reader = LineReader(reading)
    with open_genome(reference) as genome:
        peaks, excluded = (
            [interval for path in group for interval in read_intervals(path, genome, reader)]
            for group in (paths, exclude)
        )
        reader.finish()
        if not peaks:
            raise DataError("has no peaks", ", ".join(map(source_name, paths)))
        examples = Extraction(width, negatives, stranded, seed).examples(genome, peaks, excluded)
    spell = Example.bed if output_format(output, to, FORMATS) == "bed" else Example.fasta
    with result_stream(output) as stream:
        stream.writelines(spell(example).encode() for example in examples)
    remark(_composition(examples))


def _composition(examples: list[Example]) -> Table:
    rows: list[list[Cell]] = []
    for label in dict.fromkeys(example.label for example in examples):
        sequences = [example.sequence for example in examples if example.label == label]
        letters = "".join(sequences)
        shares = (sum(map(letters.count, bases)) / len(letters) for bases in ("CGcg", "acgt"))
        rows.append([label, len(sequences), *(round(share, 3) for share in shares)])
    return Table("", rows, ["label", "sequences", "GC share", "repeat share"])
