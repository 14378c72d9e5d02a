"""From a search to its leaderboard, and to the winner's model."""

from __future__ import annotations

from dataclasses import dataclass, replace

from svmcli import parallel
from svmcli.analysis.tuning.search import Search
from svmcli.analysis.tuning.standings import distinct
from svmcli.analysis.tuning.trials import Score
from svmcli.errors import listing, warn
from svmcli.kernels.choice import KernelChoice
from svmcli.model.model import Model
from svmcli.model.options import TrainingOptions
from svmcli.model.training import train
from svmcli.records import Records

_GRACE = 0.07  # of --time, by which the final fit may run over


@dataclass(frozen=True)
class Row:
    score: Score
    records: int  # that it was trained on
    scored_on: str
    in_time: bool


def leaderboard(search: Search) -> list[Row]:
    """Each candidate from the last round that it reached; those too slow to train come last."""
    rows: list[Row] = []
    for standings in reversed(search.decided()):
        listed, round = {row.score.candidate for row in rows}, standings.round
        scores = standings.ranked() if search.costs else distinct(standings.ranked())
        rows += [
            Row(score, round.size, round.scored_on, search.budget.can_finish(score))
            for score in scores
            if score.candidate not in listed
        ]
    if rows and not any(row.in_time for row in rows):
        quickest = min(search.budget.final_seconds(row.score) for row in rows)
        near = (search.budget.final_seconds(row.score) <= 1.5 * quickest for row in rows)
        rows = [replace(row, in_time=quick) for row, quick in zip(rows, near, strict=True)]
    return sorted(rows, key=lambda row: not row.in_time)


def with_choice(options: TrainingOptions, expression: str, cost: float | None) -> TrainingOptions:
    return replace(options, kernel=KernelChoice(expression, options.kernel.flags), C=cost)


def train_winner(
    search: Search,
    rows: list[Row],
    records: Records,
    validation: Records | None,
    options: TrainingOptions,
) -> Model:
    """The first row's model; or a far quicker one's, if the first does not finish in time."""
    seeds = [seed for seed in search.space.seeds() if seed not in search.failures]
    if not rows and not seeds:
        raise next(iter(search.failures.values()))
    _warn_of_unscored(search, rows)
    if not rows:
        warn("--time ran out before any kernel was scored; training the first as it is")
        cost = search.costs[len(search.costs) // 2] if search.costs else None
        return train(records, with_choice(options, seeds[0].unfitted, cost), validation)

    def model_of(score: Score) -> Model:
        return train(records, with_choice(options, score.expression, score.C), validation)

    budget, winner = search.budget, rows[0].score
    ample = budget.final_seconds(winner) / 4
    reserve = next((r.score for r in rows if budget.final_seconds(r.score) < ample), None)
    if reserve is None:
        return model_of(winner)
    try:
        with parallel.time_limit(budget.spare(reserve) + _GRACE * budget.seconds):
            return model_of(winner)
    except parallel.Stopped:
        warn("the best kernel did not finish within --time, so a quicker one takes its place")
        return model_of(reserve)


def _warn_of_unscored(search: Search, rows: list[Row]) -> None:
    """Of the kernels that the user asked for by expression or by grid."""
    scored = {row.score.candidate for row in rows}
    missing = [seed for seed in search.space.seeds() if seed.fixed and seed not in scored]
    for seed in missing:
        if seed in search.failures:
            warn(f"left out {seed.unfitted}: {search.failures[seed]}")
    if unreached := [seed.unfitted for seed in missing if seed not in search.failures]:
        warn(f"--time or --trials ran out before {listing(unreached, 3)}")
