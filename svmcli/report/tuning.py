"""The leaderboard of `svm tune`, for people and as JSON."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from svmcli.report.models import spelled_cost
from svmcli.report.tables import Cell, Table, shown

if TYPE_CHECKING:
    from svmcli.analysis.tuning.outcome import Row
    from svmcli.analysis.tuning.standings import Standings

OPTIMISTIC = (
    "The winner's score is optimistic, because it was chosen by that score. "
    "Measure it on unused records with 'svm evaluate -m'."
)


def round_table(standings: Standings) -> Table:
    round, leader = standings.round, standings.leader()
    kernels = len({score.candidate for score in standings.scores})
    outcome = f"{kernels} kernels scored on {round.scored_on}"
    if leader:
        outcome += f"; log loss {shown(leader.loss)} by {leader.expression}"
    return Table("", [(f"on {round.size} records", outcome)])


def leaderboard_table(rows: Sequence[Row], metric: str, limit: int | None) -> Table:
    def cells(rank: int, row: Row) -> list[Cell]:
        note = "" if row.in_time else "  (too slow for --time)"
        return [rank, row.score.value, row.records, row.score.C, row.score.expression + note]

    ranked = [cells(place + 1, row) for place, row in enumerate(rows[:limit])]
    title = f"Leaderboard, scored on {rows[0].scored_on}" if rows else ""
    return Table(title, ranked, ("rank", metric, "trained on", "C", "kernel"))


def leaderboard_figures(rows: Sequence[Row], metric: str, command: str) -> dict[str, Any]:
    return {
        "metric": metric,
        "command": command,
        "note": OPTIMISTIC,
        "leaderboard": [
            {
                "kernel": row.score.expression,
                "C": spelled_cost(row.score.C),
                "score": row.score.value,
                "trained_on": row.records,
                "scored_on": row.scored_on,
                "in_time": row.in_time,
            }
            for row in rows
        ],
    }
