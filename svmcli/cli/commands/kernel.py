from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from svmcli import parallel, progress
from svmcli.cli.command import Section, command, option
from svmcli.cli.fitting import KERNEL_OF_MODEL, fitted
from svmcli.cli.kernel_options import KERNEL
from svmcli.cli.options import OUTPUT, plot_option, to_option
from svmcli.cli.paths import INPUTS, SOURCE, refuse_terminal, result_stream
from svmcli.cli.reading_options import READING
from svmcli.io.options import ReadOptions
from svmcli.io.output import output_format
from svmcli.report.messages import remark
from svmcli.report.tables import Table

if TYPE_CHECKING:
    from svmcli.arrays import Floats
    from svmcli.kernels.choice import KernelChoice
    from svmcli.kernels.gram import Gram

FORMATS = ("tsv", "csv", "npy", "libsvm")
VALUES_IN_BLOCK = 2_000_000

AGAINST = option(
    "--against",
    "Take the columns, and the vocabulary and scaling, from these records.",
    type=SOURCE,
    metavar="FILE",
)
PLOT = plot_option("Draw the matrix as a heat map.")


@command(
    INPUTS,
    Section("Model and output", AGAINST, KERNEL_OF_MODEL, OUTPUT, to_option(FORMATS), PLOT),
    KERNEL,
    READING,
    examples=[
        "svm kernel --kernel spectrum -k 2 seqs.fasta",
        "svm kernel --kernel gkm test.fasta --against train.fasta -o block.npy",
        "svm kernel --kernel gkm seqs.fasta --plot heat.png -o gram.npy",
        "svm kernel -k 3 seqs.fasta | svm train --kernel precomputed",
    ],
)
def kernel(
    *,
    paths: tuple[str, ...],
    against: str | None,
    model_path: str | None,
    output: str | None,
    to: str | None,
    plot: str | None,
    kernel: KernelChoice,
    reading: ReadOptions,
) -> None:
    """Write the kernel's value for every pair of records: the Gram matrix."""
    from svmcli.analysis.tally import Tally
    from svmcli.io.matrices import write_gram
    from svmcli.io.reading import read_records
    from svmcli.report.heat_map import HeatMap

    to = output_format(output, to, FORMATS)
    if to == "npy":
        refuse_terminal(output, "npy")
    columns, function, column_gram = fitted(
        [against] if against else paths, reading, kernel, model_path
    )
    rows, row_gram = columns, column_gram
    if against:
        rows = read_records(paths, reading, labels="optional", schema=columns.schema)
        row_gram = function.bind(rows)
        Tally.of(rows, row_gram.coverage).warn()
    with result_stream(output) as stream, progress.task("Kernel values", len(rows)) as advance:
        blocks = _row_blocks(row_gram, column_gram, advance)
        if plot:
            heat_map = HeatMap(rows, columns)
            blocks = heat_map.watch(blocks)
            with suppress(BrokenPipeError):  # the picture is still wanted after `| head`
                write_gram(stream, rows, columns.ids, blocks, to)
            deque(blocks, maxlen=0)
            heat_map.plot(plot, str(function))
        else:
            write_gram(stream, rows, columns.ids, blocks, to)
    remark(Table("", [("matrix", f"{len(rows)} by {len(columns)}"), ("kernel", str(function))]))


def _row_blocks(rows: Gram, columns: Gram, advance: progress.Advance) -> Iterator[Floats]:
    """A few rows at a time, so that the whole matrix is never in memory."""
    import numpy as np

    from svmcli.arrays import spans
    from svmcli.kernels.gram import check_finite

    def block(span: slice) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            values = rows.take(np.arange(span.start, span.stop)).block(columns)
        return check_finite(values)

    height = min(256, max(1, VALUES_IN_BLOCK // max(1, len(columns))))
    for values in parallel.stream(block, spans(len(rows), height)):
        yield values
        advance(len(values))
