from __future__ import annotations

from typing import TYPE_CHECKING

import click

from svmcli.cli.command import Section, choice, command, option
from svmcli.cli.exploring import COMPUTING, identities, read_views
from svmcli.cli.fitting import KERNEL_OF_MODEL
from svmcli.cli.kernel_options import KERNEL, KernelExpression, kernel_choice
from svmcli.cli.options import OUTPUT, ROW_FORMATS, plot_option, to_option
from svmcli.cli.paths import INPUTS, write_columns
from svmcli.cli.reading_options import READING
from svmcli.cli.values import NUMBER
from svmcli.errors import UsageError
from svmcli.io.options import ReadOptions
from svmcli.io.output import output_format
from svmcli.report.messages import remark
from svmcli.report.tables import Cell, Table, abridged

if TYPE_CHECKING:
    from svmcli.kernels.choice import KernelChoice

METHOD = Section(
    "Method",
    choice(
        "--method",
        ("pca", "ica", "cca"),
        "Principal (default), independent or canonical components.",
        default="pca",
    ),
    option(
        "-n --components",
        "How many coordinates. Default: 2.",
        type=click.IntRange(1, 1000),
        default=2,
        metavar="N",
    ),
    option(
        "--second-kernel",
        "For cca, the other view of the records: a name or an expression.",
        type=KernelExpression(),
    ),
    option(
        "--ridge",
        "For cca, the regularisation, as a share of each view's variance. Default: 0.01.",
        type=NUMBER,
        default=0.01,
    ),
)
RESULT = Section(
    "Model and output",
    KERNEL_OF_MODEL,
    OUTPUT,
    to_option(ROW_FORMATS),
    plot_option("Draw the first two components, coloured by label."),
)


@command(
    INPUTS,
    METHOD,
    RESULT,
    KERNEL,
    COMPUTING,
    READING,
    examples=[
        "svm embed seqs.fasta --kernel gkm --plot map.png",
        "svm embed signals.csv --method ica --kernel linear -n 3",
        "svm embed genes.tsv --method cca --second-kernel 'bow(column=\"description\")'",
    ],
)
def embed(
    *,
    paths: tuple[str, ...],
    method: str,
    components: int,
    second_kernel: str | None,
    ridge: float,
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
    """Give each record coordinates, by kernel PCA, ICA or CCA. Labels are only carried along."""
    import numpy as np

    from svmcli.analysis import embedding
    from svmcli.analysis.products import Products

    choices = _choices(method, kernel, second_kernel)
    if ridge < 0:
        raise UsageError("--ridge cannot be negative")
    records, views = read_views(paths, reading, choices, model_path, raw)
    random = np.random.default_rng(seed)
    if method == "cca":
        first, second = (
            embedding.canonical_view(Products(view.gram, memory), components, random)
            for view in views
        )
        result = embedding.cca(first, second, components, ridge)
    else:
        find = embedding.pca if method == "pca" else embedding.ica
        result = find(Products(views[0].gram, memory), components, random)

    if plot:
        from svmcli.report.scatter_plots import plot_embedding

        plot_embedding(plot, result, records.labels, str(views[0].kernel))
    columns = identities(records) | result.columns()
    write_columns(output, columns, output_format(output, to, ROW_FORMATS))
    facts: list[tuple[str, Cell]] = [("records", len(records))]
    for prefix, view in zip(("", "second "), views, strict=False):
        facts.append((f"{prefix}kernel", str(view.kernel)))
        facts.append((f"{prefix}columns", abridged(sorted(view.kernel.columns_read()))))
    strengths = list(zip(result.names, result.strengths.tolist(), strict=True))
    remark(Table("", facts), Table("", strengths, ("component", result.measure)))


def _choices(method: str, kernel: KernelChoice, second: str | None) -> list[KernelChoice]:
    """Of the flags, only --normalize and --scale reach the second kernel."""
    from svmcli.kernels.choice import switches_in

    if method != "cca":
        METHOD.only("second_kernel", "ridge").refuse("without --method cca")
        return [kernel]
    if second is None:
        raise UsageError("--method cca correlates two views of the records; add --second-kernel")
    return [kernel, kernel_choice(second, **switches_in(kernel.flags))]
