from __future__ import annotations

from typing import TYPE_CHECKING, Any

from svmcli.cli.command import Section, command, option
from svmcli.cli.kernel_options import KERNEL
from svmcli.cli.options import (
    FAIL_OVER,
    FAIL_UNDER,
    OUTPUT,
    REPORT_FORMATS,
    ROW_FORMATS,
    SCHEDULER,
    limit_option,
    model_option,
    plot_option,
    to_option,
)
from svmcli.cli.paths import (
    INPUTS,
    SOURCE,
    TARGET,
    load_model,
    write_columns,
    write_result,
    write_tables,
)
from svmcli.cli.reading_options import READING_TO_LEARN, WEIGHTS_AND_GROUPS, read_for
from svmcli.cli.training_options import TRAINING
from svmcli.errors import UsageError
from svmcli.io.options import ReadOptions
from svmcli.io.output import output_format
from svmcli.report.tables import as_json

if TYPE_CHECKING:
    from svmcli.analysis.evaluation import Evaluation
    from svmcli.analysis.workers import Pool
    from svmcli.kernels.choice import KernelChoice

WHAT = Section(
    "What to test",
    model_option("Test this model. Without it, the training options are cross-validated."),
    option(
        "--holdout",
        "Test on this group alone (repeatable); see --group-column and --group-regex.",
        metavar="GROUP",
        multiple=True,
    ),
    option("--baseline", "Test this model too, for comparison.", type=SOURCE, metavar="MODEL"),
    SCHEDULER,
)
RESULT = Section(
    "Output",
    OUTPUT,
    to_option(REPORT_FORMATS),
    plot_option("Draw ROC, precision-recall, reliability and confusion."),
    option(
        "--predictions",
        "Keep the held-out rows, with their true label and fold.",
        type=TARGET,
        metavar="FILE",
    ),
    into="outputs",
)
GATES = Section(
    "Gates, on a key of the JSON output such as accuracy, macro_f1, mcc or log_loss",
    FAIL_UNDER,
    FAIL_OVER,
    limit_option("--max-drop", "Exit 3 if it is worse than the baseline's by more than this."),
    into="limits",
)


@command(
    INPUTS,
    WHAT,
    RESULT,
    GATES,
    KERNEL,
    TRAINING.without("one_class"),
    READING_TO_LEARN,
    examples=[
        "svm evaluate -m seqs.model test.fasta --plot curves.png",
        "svm evaluate pos.fa neg.fa --kernel gkm --folds 10",
        "svm evaluate -m new.model test.csv --baseline live.model --max-drop accuracy=0.01",
    ],
)
def evaluate(
    *,
    paths: tuple[str, ...],
    model_path: str | None,
    holdout: tuple[str, ...],
    baseline: str | None,
    scheduler: str | None,
    outputs: dict[str, Any],
    limits: dict[str, Any],
    kernel: KernelChoice,
    training: dict[str, Any],
    reading: ReadOptions,
) -> None:
    """Test a model on labelled records, or cross-validate training options."""
    from svmcli.analysis.evaluation import cross_validate, drops
    from svmcli.analysis.gates import Gates
    from svmcli.analysis.metrics import METRICS
    from svmcli.analysis.workers import workers
    from svmcli.io.reading import read_records
    from svmcli.model.options import TrainingOptions

    gates, options = Gates(**limits), TrainingOptions(kernel, **training)
    gates.check_keys(METRICS if gates.max_drop else ["n", *METRICS])
    output_format(outputs.get("predictions"), None, ROW_FORMATS)
    if gates.max_drop and not baseline:
        raise UsageError("--max-drop compares two models; add --baseline MODEL")
    if model_path:
        _refuse_training_options()
    elif baseline:
        raise UsageError("--baseline is compared with a saved model; add -m MODEL")
    elif holdout and not (reading.group_column or reading.group_regex):
        raise UsageError("--holdout names a group; add --group-column or --group-regex")

    with workers(scheduler) as pool:
        if model_path:
            evaluation, before = _test_models(model_path, baseline, paths, reading, pool)
        else:
            records = read_records(paths, reading, labels="required", wanted=kernel.wanted())
            evaluation, before = cross_validate(records, options, pool, holdout), None
    figures = evaluation.figures(options.seed)
    if before:
        figures["baseline"] = before.metrics()
    if holdout:
        title = f"{figures['n']} records held out: {', '.join(holdout)}"
    else:
        how = f"cross-validated in {figures['folds']} folds" if figures["folds"] else "tested"
        title = f"{figures['n']} records {how}"
    _write(evaluation, figures, title, **outputs)
    gates.enforce(figures, drops(figures, figures.get("baseline", {})))


def _refuse_training_options() -> None:
    reason = "with -m, which tests a model as it was trained"
    KERNEL.refuse(reason)
    TRAINING.without("seed", "one_class").refuse(reason)
    WHAT.only("holdout").refuse(reason)
    READING_TO_LEARN.only(*WEIGHTS_AND_GROUPS).refuse(reason)


def _test_models(
    model_path: str,
    baseline_path: str | None,
    paths: tuple[str, ...],
    reading: ReadOptions,
    pool: Pool,
) -> tuple[Evaluation, Evaluation | None]:
    from svmcli.analysis.evaluation import evaluate_model

    model = load_model(model_path)
    baseline = load_model(baseline_path) if baseline_path else None
    reread = baseline is not None and baseline.schema.kinds != model.schema.kinds
    if reread and "-" in paths:
        raise UsageError("the two models read different columns, so give the input as a file")
    records = read_for(model.schema, paths, reading, "required")
    evaluation = evaluate_model(model, records, pool)
    if baseline is None:
        return evaluation, None
    if reread:
        records = read_for(baseline.schema, paths, reading, "required")
    return evaluation, evaluate_model(baseline, records, pool, "baseline")


def _write(
    evaluation: Evaluation,
    figures: dict[str, Any],
    title: str,
    *,
    output: str | None = None,
    to: str | None = None,
    plot: str | None = None,
    predictions: str | None = None,
) -> None:
    from svmcli.report.evaluation import evaluation_tables

    if predictions:
        write_columns(
            predictions, evaluation.columns(), output_format(predictions, None, ROW_FORMATS)
        )
    if plot:
        from svmcli.report.evaluation_plot import plot_evaluation

        plot_evaluation(plot, evaluation, figures)
    if output_format(output, to, REPORT_FORMATS) == "json":
        write_result(output, as_json(figures))
    else:
        write_tables(output, evaluation_tables(figures, title))
