"""From a search to its leaderboard, and to the winner's model."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from svmcli import parallel
from svmcli.analysis.tuning.search import Search
from svmcli.analysis.tuning.space import FIXED
from svmcli.analysis.tuning.standings import distinct
from svmcli.analysis.tuning.trials import Score
from svmcli.errors import warn
from svmcli.model.model import Model
from svmcli.model.options import TrainingOptions
from svmcli.model.training import train
from svmcli.records import Records

Cost = float | Literal["auto"] | None

_GRACE = 0.07  # of --time, by which the final fit may run over


@dataclass(frozen=True)
class Row:
    score: Score
    records: int  # that it was trained on
    scored_on: str
    in_time: bool


def leaderboard(search: Search, each_cost: bool = False) -> list[Row]:
    """Each candidate from the last round that it reached; those too slow to train come last."""
    rows: list[Row] = []
    for standings in reversed(search.decided()):
        listed, round = {row.score.candidate for row in rows}, standings.round
        scores = standings.ranked() if each_cost else distinct(standings.ranked())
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


def with_choice(options: TrainingOptions, expression: str, cost: Cost) -> TrainingOptions:
    return replace(options, kernel=replace(options.kernel, expression=expression), C=cost)


def train_winner(
    search: Search,
    rows: list[Row],
    records: Records,
    validation: Records | None,
    options: TrainingOptions,
) -> Model:
    """The first row's model; or a far quicker one's, if the first does not finish in time."""
    for candidate, error in search.failures.items():
        if not rows:
            raise error
        if candidate.terms[0].role == FIXED:
            warn(f"left out {candidate.terms[0].call.name}: {error}")
    if not rows:
        warn("--time ran out before any kernel was scored; training the first as it is")
        first = search.space.seeds()[0]
        expression = first.expression([1] * len(first.terms))
        return train(records, with_choice(options, expression, options.C), validation)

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
