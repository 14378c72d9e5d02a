from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, BinaryIO

from svmcli import progress
from svmcli.cli.command import Section, command, flag, option
from svmcli.cli.options import (
    FAIL_OVER,
    FAIL_UNDER,
    NO_OUTPUT_HEADER,
    OUTPUT,
    ROW_FORMATS,
    SCHEDULER,
    model_option,
    to_option,
)
from svmcli.cli.paths import INPUTS, TARGET, model_bytes, result_stream, write_result
from svmcli.cli.reading_options import READING, check_columns
from svmcli.cli.values import COUNT, PROBABILITY
from svmcli.errors import UsageError
from svmcli.io.options import ReadOptions
from svmcli.io.output import output_format
from svmcli.io.sources import source_name
from svmcli.report.messages import is_verbose, remark
from svmcli.report.tables import as_json

if TYPE_CHECKING:
    from svmcli.analysis.scoring import Scored
    from svmcli.analysis.tally import Tally

RESULT = Section(
    "Model and output",
    model_option("The model; - reads it from stdin. Required.", required=True),
    OUTPUT,
    to_option(ROW_FORMATS),
    option(
        "--keep",
        "Copy an input field to the output (repeatable), or give 'all'.",
        metavar="COLUMN",
        multiple=True,
    ),
    NO_OUTPUT_HEADER,
    flag("--line-buffered", "Answer each line before waiting for the next."),
    SCHEDULER,
)
DECISIONS = Section(
    "Labels and probabilities",
    option("--top", "Add the K likeliest classes.", type=COUNT, metavar="K"),
    flag("--all-probabilities", "List every class's probability, even past ten classes."),
    option("--threshold", "Choose the positive class from this probability on.", type=PROBABILITY),
    option("--min-probability", "Below this, the label is 'unclassified'.", type=PROBABILITY),
    into="decisions",
)
DRIFT = Section(
    "Watching for drift",
    option(
        "--report",
        "Write the run's figures as JSON, beside those of training: n, skipped, unknown_features, "
        "mean_probability, class_shares.CLASS and others.",
        type=TARGET,
        metavar="FILE",
    ),
    FAIL_UNDER,
    FAIL_OVER,
    into="drift",
)


@command(
    INPUTS,
    RESULT,
    DECISIONS,
    DRIFT,
    READING,
    examples=[
        "svm predict -m seqs.model new.fasta",
        "zcat new.fa.gz | svm predict -m seqs.model --no-output-header | sort -k3,3gr",
        "svm predict -m live.model today.csv --keep all -o scored.csv --fail-under n=1",
    ],
)
def predict(
    *,
    paths: tuple[str, ...],
    model_path: str,
    output: str | None,
    to: str | None,
    keep: tuple[str, ...],
    no_output_header: bool,
    line_buffered: bool,
    scheduler: str | None,
    decisions: dict[str, Any],
    drift: dict[str, Any],
    reading: ReadOptions,
) -> None:
    """Label new records with a model: one row for each, in order.

    The columns are id, label and score, then the probabilities of a calibrated model. With two
    classes, a positive score means the positive class.
    """
    from svmcli.analysis.gates import Gates
    from svmcli.analysis.scoring import Layout, score_batch
    from svmcli.analysis.tally import Tally, limitable
    from svmcli.analysis.workers import workers
    from svmcli.io.reading import read_batches
    from svmcli.model.file import loads
    from svmcli.report.predictions import drift_tables

    report_path = drift.pop("report", None)
    if line_buffered and (scheduler or output not in (None, "-")):
        raise UsageError("--line-buffered answers on stdout, without -o or --scheduler")
    if report_path == "-" and output is None:
        raise UsageError("the rows and the report cannot share stdout; give -o a path")
    packed = model_bytes(model_path)
    model = loads(packed, source_name(model_path))
    check_columns(reading, model.schema)
    id_column = reading.id_column or model.schema.reading.get("id_column") or "id"
    layout = Layout(output_format(output, to, ROW_FORMATS), id_column, **decisions)
    layout.check(model)
    labels, gates = layout.labels(model.classes), Gates(**drift)
    gates.check_keys(limitable(Tally().report(model, labels)))

    with result_stream(output) as stream, workers(scheduler) as pool:
        batches = read_batches(paths, reading, model.schema, keep=keep, line_buffered=line_buffered)
        if line_buffered:
            scored: Iterable[Scored] = (score_batch((model, layout), batch) for batch in batches)
        else:
            scored = pool.map(score_batch, (model, layout), batches)
        tally = _write_rows(scored, stream, not no_output_header)
        tally.warn()
        report = tally.report(model, labels)
        if report_path:
            from hashlib import sha256

            write_result(
                report_path, as_json(report | {"model_sha256": sha256(packed).hexdigest()})
            )
        gates.enforce(limitable(report))
    if output not in (None, "-") or is_verbose():
        remark(*drift_tables(report))


def _write_rows(scored: Iterable[Scored], stream: BinaryIO, with_header: bool) -> Tally:
    from svmcli.analysis.tally import Tally

    tally = Tally()
    with progress.task("Scoring") as advance:
        for number, part in enumerate(scored):
            if with_header and number == 0:
                stream.write(part.header)
            stream.write(part.rows)
            stream.flush()
            tally.add(part.tally)
            advance(part.tally.totals["n"])
    return tally
