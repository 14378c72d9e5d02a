from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from svmcli.cli.command import Section, choice, command, flag
from svmcli.cli.options import OUTPUT, REPORT_FORMATS, ROW_FORMATS, plot_option
from svmcli.cli.paths import SOURCE, load_model, write_columns, write_result, write_tables
from svmcli.cli.reading_options import READING, read_for
from svmcli.errors import UsageError, listing
from svmcli.io.options import ReadOptions
from svmcli.io.output import output_format
from svmcli.report.messages import is_verbose
from svmcli.report.models import model_figures, model_tables
from svmcli.report.tables import as_json

if TYPE_CHECKING:
    from svmcli.model.model import Model

RESULT = Section(
    "Output",
    OUTPUT,
    choice(
        "--to",
        REPORT_FORMATS + ROW_FORMATS,
        "The format. Default: from -o's extension, else text, or tsv for a list.",
    ),
    flag("--support-vectors", "List each machine's support vectors, with alpha and slack."),
    flag("--weights", "List w, for a model that is linear in named features."),
    plot_option("Draw boundary, margins and support vectors over DATA, for two numeric features."),
)


@command(
    click.Argument(["model_path"], type=SOURCE, metavar="MODEL"),
    click.Argument(["paths"], nargs=-1, type=SOURCE, metavar="[DATA]..."),
    RESULT,
    READING,
    examples=[
        "svm inspect seqs.model",
        "svm inspect seqs.model --to json",
        "svm inspect seqs.model --weights | sort -k2,2gr | head",
        "svm inspect rings.model --plot boundary.png rings.csv",
    ],
)
def inspect(
    *,
    model_path: str,
    paths: tuple[str, ...],
    output: str | None,
    to: str | None,
    support_vectors: bool,
    weights: bool,
    plot: str | None,
    reading: ReadOptions,
) -> None:
    """Show what a model is and how it was made. With -v, list every class, column and machine."""
    from svmcli.model.file import FORMAT_VERSION

    if support_vectors and weights:
        raise UsageError("--support-vectors and --weights are different lists; ask for one")
    if bool(plot) != bool(paths):
        raise UsageError("--plot and DATA go together: svm inspect MODEL --plot FILE DATA")
    if not plot:
        READING.refuse("without --plot and its DATA")
    formats = ROW_FORMATS if support_vectors or weights else REPORT_FORMATS
    if to and to not in formats:
        raise UsageError(f"--to {to} does not suit this output; use one of {', '.join(formats)}")
    to, model = output_format(output, to, formats), load_model(model_path)
    if plot:
        _plot(plot, model, paths, reading)
    if support_vectors:
        write_columns(output, _support_vectors(model), to)
    elif weights:
        write_columns(output, _weights(model), to)
    elif to == "json":
        write_result(output, as_json(model_figures(model, FORMAT_VERSION)))
    else:
        version = [("format version", FORMAT_VERSION)]
        write_tables(output, model_tables(model, version, in_full=is_verbose()))


def _plot(path: str, model: Model, paths: tuple[str, ...], reading: ReadOptions) -> None:
    from svmcli.report.boundary_plot import plot_boundary

    kinds = model.schema.kinds
    if list(kinds.values()) not in (["numeric"] * 2, ["vector"]) or not model.kernel.knows_lengths:
        found = listing((f"{name} ({kind})" for name, kind in kinds.items()), 3)
        raise UsageError(
            f"--plot needs a model of two numeric features, and this one reads {found}; "
            "'svm embed -m MODEL --plot' draws any records"
        )
    plot_boundary(path, model, read_for(model.schema, paths, reading, "optional"))


def _support_vectors(model: Model) -> dict[str, Any]:
    support = model.support
    vectors = support.coefficients.columns.tolist()
    columns = {
        "id": [support.ids[vector] for vector in vectors],
        "label": [support.labels[vector] for vector in vectors],
        "alpha": abs(support.coefficients.values),
        "slack": support.slack,
    }
    if len(model.machines) > 1:
        columns["machine"] = [model.machines[row].name for row in support.coefficients.rows]
    return columns


def _weights(model: Model) -> dict[str, Any]:
    if model.weights is None or not model.kernel.explicit:
        raise UsageError(f"{model.kernel} has no weights by feature; try 'svm explain'")
    names = [f"w_{machine.name}" for machine in model.machines]
    weights = zip(names if len(names) > 1 else ["weight"], model.weights.T, strict=True)
    return {"feature": model.kernel.feature_names(), **dict(weights)}
