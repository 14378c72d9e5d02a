from __future__ import annotations

import math
import shlex
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from svmcli.cli.command import Section, choice, command, option
from svmcli.cli.commands.train import MODEL_OUTPUT, model_destination, read_to_learn
from svmcli.cli.options import REPORT_FORMATS, SCHEDULER
from svmcli.cli.paths import INPUTS, SOURCE, write_result, write_tables
from svmcli.cli.reading_options import READING_TO_LEARN
from svmcli.cli.search_options import DURATION, RESTRICTIONS
from svmcli.cli.spelling import given_again, spelled, spelled_size
from svmcli.cli.training_options import TRAINING
from svmcli.cli.values import COUNT
from svmcli.errors import UsageError
from svmcli.io.options import ReadOptions
from svmcli.report.messages import is_verbose, summarize
from svmcli.report.tables import Table, as_json, plain, printable

if TYPE_CHECKING:
    from svmcli.analysis.tuning.outcome import Row
    from svmcli.analysis.tuning.restrictions import Restrictions
    from svmcli.model.options import TrainingOptions

USUAL_SECONDS = 120
USUAL_MEMORY = 2 << 30
METRIC_NAMES = (
    "log_loss", "accuracy", "balanced_accuracy", "macro_f1", "mcc", "roc_auc", "pr_auc", "brier",
    "ece",
)  # fmt: skip

SEARCH = Section(
    "Search",
    MODEL_OUTPUT,
    option(
        "--time seconds", "All the time to take, final fit included. Default: 2m.", type=DURATION
    ),
    option("--trials", "Try this many kernels, with repeatable results.", type=COUNT, metavar="N"),
    choice(
        "--metric", METRIC_NAMES, "What picks the winner. Default: log_loss.", default="log_loss"
    ),
    option(
        "--validation",
        "Choose and calibrate on these labelled records instead of on folds.",
        type=SOURCE,
        metavar="FILE",
    ),
    choice("--to", REPORT_FORMATS, "The leaderboard's format. Default: text.", default="text"),
    SCHEDULER,
)
MACHINE = TRAINING.without("calibration", "raw", "nu", "one_class")


@command(
    INPUTS,
    SEARCH,
    RESTRICTIONS,
    MACHINE,
    READING_TO_LEARN,
    examples=[
        "svm tune promoters.fasta -o best.model --time 10m",
        "svm tune train.fa --validation dev.fa --metric mcc --kernel gkm --kernel positional",
        "svm tune table.csv --kernel rbf --grid 'C=0.1,1,10' --grid 'gamma=0.01,0.1'",
    ],
)
def tune(
    *,
    paths: tuple[str, ...],
    output: str | None,
    seconds: float | None,
    trials: int | None,
    metric: str,
    validation: str | None,
    to: str,
    scheduler: str | None,
    restrictions: Restrictions,
    training: dict[str, Any],
    reading: ReadOptions,
) -> None:
    """Search kernels, their sums and C, and write the best model."""
    started = time.monotonic()
    from svmcli.analysis.tuning import outcome
    from svmcli.analysis.tuning.budget import Budget
    from svmcli.analysis.tuning.search import Goal, Search
    from svmcli.analysis.workers import workers
    from svmcli.kernels.choice import KernelChoice, switches_in
    from svmcli.model.classes import usable, usable_validation
    from svmcli.model.file import dumps
    from svmcli.model.options import TrainingOptions
    from svmcli.report.models import model_tables
    from svmcli.report.tuning import round_table

    output = model_destination(output, paths[0])
    if validation and "folds" in training:
        raise UsageError("--validation cannot be used with --folds")
    if training.get("C") not in (None, "auto"):
        if restrictions.costs:
            raise UsageError("C is set both by -C and by --grid")
        restrictions = replace(restrictions, costs=[training["C"]])
    settings: dict[str, Any] = {"memory": USUAL_MEMORY} | training
    options = TrainingOptions(KernelChoice(None, switches_in(restrictions.flags)), **settings)
    with workers(scheduler) as pool:
        records, held_out = read_to_learn(paths, reading, restrictions.wanted(), validation)
        kept = usable(records, options)
        budget = Budget(
            seconds or (math.inf if trials else USUAL_SECONDS),
            started,
            len(kept),
            options.memory,
            len(held_out or ()),
            0 if validation else options.folds,
        )
        scored = held_out and usable_validation(held_out, sorted(set(kept.labels or ())))
        search = Search(
            kept, scored, options, restrictions, Goal(metric, trials or math.inf), budget
        )
        rows: list[Row] = []
        try:
            search.run(pool, lambda standings: summarize(round_table(standings)))
            rows = outcome.leaderboard(search)
            model = outcome.train_winner(search, rows, records, held_out, options)
        except KeyboardInterrupt:
            if rows := rows or outcome.leaderboard(search):
                best = outcome.with_choice(options, rows[0].score.expression, rows[0].score.C)
                _report(rows, best, output, "Interrupted. To train the best so far:")
            raise
    write_result(output, dumps(model))
    where = [("model", "stdout" if output == "-" else output), ("time", f"{budget.spent:.1f} s")]
    summarize(*model_tables(model, where, in_full=is_verbose()))
    _report(rows, model.options, output, "To train this model again:")


def _report(rows: Sequence[Row], winner: TrainingOptions, output: str, heading: str) -> None:
    """On stdout, unless the model has taken that."""
    from svmcli.report.tuning import OPTIMISTIC, leaderboard_figures, leaderboard_table

    given = click.get_current_context().params
    again = shlex.join(["svm", "train", *_training_arguments(winner), "-o", output])
    tables: list[Table] = [leaderboard_table(rows, given["metric"], None if is_verbose() else 10)]
    # The command is not in a table, which a terminal would fold.
    closing = f"\n{OPTIMISTIC}\n{heading}\n  {printable(again)}\n"
    if given["to"] == "json":
        tables, closing = [], as_json(leaderboard_figures(rows, given["metric"], again)).decode()
    if output == "-":
        sys.stderr.write(plain(tables) + closing)
    else:
        write_tables(None, tables)
        write_result(None, closing.encode())


def _training_arguments(winner: TrainingOptions) -> Iterator[str]:
    yield from click.get_current_context().params["paths"]
    yield from ("--kernel", str(winner.kernel.expression))
    yield from ("-C", spelled(winner.C or "auto"))
    yield from (f"--{'' if on else 'no-'}{name}" for name, on in winner.kernel.flags.items())
    for section in (SEARCH.only("validation"), READING_TO_LEARN, MACHINE.without("C", "memory")):
        yield from given_again(section)
    yield from ("--memory", spelled_size(winner.memory))
