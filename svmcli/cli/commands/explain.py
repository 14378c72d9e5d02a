from __future__ import annotations

import sys
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import click

from svmcli import progress
from svmcli.cli.command import Section, choice, command, option
from svmcli.cli.options import NO_OUTPUT_HEADER, OUTPUT, ROW_FORMATS, model_option, plot_option
from svmcli.cli.paths import (
    SOURCE,
    is_terminal,
    load_model,
    result_stream,
    write_result,
    write_tables,
)
from svmcli.cli.reading_options import READING, check_columns
from svmcli.cli.values import COUNT, Parsed
from svmcli.errors import UsageError, listing, warn
from svmcli.io.options import ReadOptions
from svmcli.io.output import output_format
from svmcli.report.tables import Table

if TYPE_CHECKING:
    from svmcli.analysis.explain.parts import Explanation
    from svmcli.model.model import Model

ALL, USUAL_TOP = 0, 20


def _top(text: str) -> int:
    if text != "all" and int(text) < 1:
        raise ValueError
    return ALL if text == "all" else int(text)


@dataclass(frozen=True)
class Result:
    output: str | None = None
    to: str | None = None
    plot: str | None = None
    no_output_header: bool = False

    @property
    def is_for_people(self) -> bool:
        return self.to is None and is_terminal(self.output)

    def format(self, *choices: str) -> str:
        if self.to and self.to not in choices:
            raise UsageError(
                f"--to {self.to} does not suit this output; use one of {', '.join(choices)}"
            )
        return output_format(self.output, self.to, choices)

    def rows(self, columns: dict[str, Any], to: str, first: bool = True) -> bytes:
        from svmcli.io.rows import format_header, format_rows

        header = format_header(list(columns), to) if first and not self.no_output_header else b""
        return header + format_rows(list(columns), list(columns.values()), to)

    def write(self, columns: dict[str, Any], to: str) -> None:
        if self.is_for_people and len(columns["class"]) <= 1000:
            cells = (own if isinstance(own, list) else own.tolist() for own in columns.values())
            write_tables(self.output, [Table("", list(zip(*cells, strict=True)), list(columns))])
        else:
            write_result(self.output, self.rows(columns, to))


QUESTION = Section(
    "What to explain",
    model_option("The model. Required.", required=True),
    option(
        "--top",
        f"Features for each class (default: {USUAL_TOP}), or parts of each record (default: all).",
        type=Parsed("N|all", _top, "a positive whole number or 'all'"),
        metavar="N|all",
    ),
    option("--motifs", "Merge the strongest k-mers into N motifs.", type=COUNT, metavar="N"),
    option("--class class_name", "Explain only this class.", metavar="CLASS"),
)
RESULT = Section(
    "Output",
    OUTPUT,
    choice(
        "--to",
        (*ROW_FORMATS, "meme", "deltasvm"),
        "The format. Default: from -o's extension, else tsv, or deltasvm for --top all of gkm.",
    ),
    plot_option("Draw logos of motifs and sequences, or bars for anything else."),
    NO_OUTPUT_HEADER,
    into="result",
    build=Result,
)


@command(
    click.Argument(["paths"], nargs=-1, type=SOURCE, metavar="[INPUT]..."),
    QUESTION,
    RESULT,
    READING,
    examples=[
        "svm explain -m tickets.model --top 10",
        "echo 'my card was charged twice' | svm explain -m tickets.model -",
        "svm explain -m ctcf.model --motifs 3 -o motifs.meme --plot logos.png",
    ],
)
def explain(
    *,
    paths: tuple[str, ...],
    model_path: str,
    top: int | None,
    motifs: int | None,
    class_name: str | None,
    result: Result,
    reading: ReadOptions,
) -> None:
    """List a model's strongest features or its motifs, or take records' scores apart.

    Given an input (stdin only as -), each base, word or column gets its contribution. These and
    the bias add up to the score if the model is linear in its features. For any other model, a
    contribution is the fall in the score when that part is removed or mutated.
    """
    if motifs and (paths or top is not None):
        raise UsageError("--motifs come from the model alone, and take no input or --top")
    if paths:
        result.format(*ROW_FORMATS)
        _records(_explicable(model_path), paths, reading, class_name, top, result)
        return
    READING.refuse("without an input")
    result.format(*ROW_FORMATS, "meme" if motifs else "deltasvm")
    if result.to == "deltasvm" and top:
        raise UsageError("--to deltasvm lists every l-mer; leave out --top")
    if motifs:
        _motifs(_explicable(model_path), class_name, motifs, result)
    else:
        _features(_explicable(model_path), class_name, USUAL_TOP if top is None else top, result)


def _explicable(path: str) -> Model:
    model = load_model(path)
    if not model.kernel.knows_lengths:
        raise UsageError(
            "a precomputed matrix has no features; try 'svm inspect --support-vectors'"
        )
    return model


def _features(model: Model, class_name: str | None, top: int, result: Result) -> None:
    from svmcli.analysis.explain.features import FeatureWeights
    from svmcli.analysis.terms import class_index

    features, target = FeatureWeights(model), class_index(model, class_name)
    to = result.format(*ROW_FORMATS, "deltasvm")
    only_lmers = len(features.sources) == 1 and features.lmer_table() and target is not None
    if top == ALL and only_lmers and to == "tsv" and not result.to:
        to = "deltasvm"  # which is TSV too
    targets = [target] if class_name and target is not None else list(range(len(model.classes)))
    if len(targets) == 2:
        targets.reverse()  # the positive class first
    if result.plot:
        from svmcli.report.explanation_plots import plot_features

        plot_features(result.plot, features.strongest(targets, top or USUAL_TOP))
    if to != "deltasvm":
        result.write(features.strongest(targets, top or None), to)
    elif target is None:
        raise UsageError(f"say whose table is wanted with --class: {listing(model.classes)}")
    else:
        with result_stream(result.output) as stream:
            stream.writelines(features.delta_svm(target))


def _motifs(model: Model, class_name: str | None, count: int, result: Result) -> None:
    import numpy as np

    from svmcli.analysis.explain.features import FeatureWeights
    from svmcli.analysis.explain.motifs import find_motifs, meme, motif_names
    from svmcli.analysis.terms import class_index

    target = class_index(model, class_name)
    targets = list(range(len(model.classes))) if target is None else [target]
    motifs = find_motifs(FeatureWeights(model), targets, count)
    if result.plot:
        from svmcli.report.explanation_plots import plot_motifs

        plot_motifs(result.plot, motifs)
    if (to := result.format(*ROW_FORMATS, "meme")) == "meme":
        write_result(result.output, meme(motifs))
        return
    columns = {
        "class": [motif.target for motif in motifs],
        "motif": motif_names(motifs),
        "consensus": [motif.consensus for motif in motifs],
        "kmers": np.array([motif.kmers for motif in motifs]),
        "weight": np.array([motif.weight for motif in motifs]),
    }
    result.write(columns, to)


def _records(
    model: Model,
    paths: tuple[str, ...],
    reading: ReadOptions,
    class_name: str | None,
    top: int | None,
    result: Result,
) -> None:
    import numpy as np

    from svmcli.analysis.explain.contributions import Explainer, as_columns
    from svmcli.analysis.terms import class_index
    from svmcli.io.reading import read_batches
    from svmcli.report.explanation_plots import MOST_PANELS, plot_explanations
    from svmcli.report.explanations import draw_explanations

    check_columns(reading, model.schema)
    explainer, to = Explainer(model, class_index(model, class_name)), result.format(*ROW_FORMATS)
    if not explainer.exact:
        warn(
            "the model is not linear in its features, so a contribution is the fall in the score "
            "when that part is removed or mutated, and they do not add up to the score"
        )
    drawn: list[Explanation] = []
    groups = (
        group
        for batch in read_batches(paths, reading, model.schema)
        for good in [np.delete(np.arange(len(batch.records)), batch.skipped)]
        for group in explainer.explain(batch.records.take(good))
    )
    with result_stream(result.output) as stream, progress.task("Explaining") as advance:
        for group in groups:
            first, drawn = not drawn, [*drawn, *group][: MOST_PANELS + 1]
            if top:
                group = [
                    replace(each, parts=each.strongest(top, explainer.exact)) for each in group
                ]
            if result.is_for_people:
                draw_explanations(group, sys.stdout)
            else:
                stream.write(result.rows(as_columns(group), to, first))
            advance(len(group))
        explainer.tally.warn()
        if not drawn:
            stream.write(result.rows(as_columns([]), to))
        if result.plot:
            plot_explanations(result.plot, drawn)
