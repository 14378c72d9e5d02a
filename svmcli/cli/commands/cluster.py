from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

import click

from svmcli.cli.command import Section, command, option
from svmcli.cli.exploring import COMPUTING, identities, read_views
from svmcli.cli.fitting import KERNEL_OF_MODEL
from svmcli.cli.kernel_options import KERNEL
from svmcli.cli.options import OUTPUT, ROW_FORMATS, plot_option, to_option
from svmcli.cli.paths import INPUTS, write_columns
from svmcli.cli.reading_options import READING
from svmcli.io.options import ReadOptions
from svmcli.io.output import output_format
from svmcli.report.messages import remark
from svmcli.report.tables import Cell, Table, abridged

if TYPE_CHECKING:
    from svmcli.kernels.choice import KernelChoice

RESULT = Section(
    "Clusters and output",
    option(
        "-n --clusters",
        "How many clusters. Default: 2.",
        type=click.IntRange(2, 1000),
        default=2,
        metavar="N",
    ),
    KERNEL_OF_MODEL,
    OUTPUT,
    to_option(ROW_FORMATS),
    plot_option("Draw the clusters, on two numeric features or else two principal components."),
)


@command(
    INPUTS,
    RESULT,
    KERNEL,
    COMPUTING,
    READING,
    examples=[
        "svm cluster rings.csv --plot rings.png",
        "svm cluster reads.fastq.gz -k 5 --clusters 8 -o clusters.tsv",
    ],
)
def cluster(
    *,
    paths: tuple[str, ...],
    clusters: int,
    model_path: str | None,
    output: str | None,
    to: str | None,
    plot: str | None,
    kernel: KernelChoice,
    raw: bool,
    memory: int,
    seed: int,
    reading: ReadOptions,
) -> None:
    """Group the records by kernel k-means. Labels are only carried along."""
    import numpy as np

    from svmcli.analysis.clustering import k_means
    from svmcli.analysis.products import Products

    records, (view,) = read_views(paths, reading, [kernel], model_path, raw)
    result = k_means(Products(view.gram, memory), clusters, np.random.default_rng(seed))
    if plot:
        from svmcli.report.scatter_plots import plot_clusters

        plot_clusters(plot, result, records, str(view.kernel))
    numbers = result.clusters + 1
    columns = identities(records) | {"cluster": numbers, "distance": result.distances}
    write_columns(output, columns, output_format(output, to, ROW_FORMATS))
    facts: list[tuple[str, Cell]] = [
        ("records", len(records)),
        ("kernel", str(view.kernel)),
        ("variance between clusters", result.explained),
    ]
    remark(Table("", facts), _sizes(numbers.tolist(), records.labels))


def _sizes(numbers: list[int], labels: list[str] | None) -> Table:
    sizes = sorted(Counter(numbers).items())
    if labels is None:
        return Table("", sizes, ("cluster", "records"))
    held: dict[int, list[str]] = {}
    for (number, label), count in Counter(zip(numbers, labels, strict=True)).most_common():
        held.setdefault(number, []).append(f"{label} ({count})")
    rows: list[list[Cell]] = [[number, size, abridged(held[number], 3)] for number, size in sizes]
    return Table("", rows, ("cluster", "records", "labels"))
