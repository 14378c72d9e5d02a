"""The scores of one round."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from svmcli.analysis.metrics import METRICS
from svmcli.analysis.tuning.candidates import Call, Candidate
from svmcli.analysis.tuning.rounds import Round
from svmcli.analysis.tuning.trials import Score


@dataclass
class Standings:
    round: Round
    metric: str
    affords: Callable[[Score], bool]
    costs: Sequence[float] = ()  # if the user chose them, they take the place of any steps
    scores: list[Score] = field(default_factory=list)
    tried: set[tuple[Candidate, float]] = field(default_factory=set)

    @property
    def candidates(self) -> set[Candidate]:
        return {candidate for candidate, _ in self.tried}

    def untried(self, candidate: Candidate, steps: Sequence[float]) -> list[float]:
        return [step for step in self.costs or steps if (candidate, step) not in self.tried]

    def leader(self, curved: bool | None = None) -> Score | None:
        """The best by log loss that there is time for; or the best with or without a curve."""
        best = None
        for score in filter(self.affords, self.scores):
            in_lane = curved in (None, score.candidate.curve is not None)
            if in_lane and (best is None or _beats(score, best)):
                best = score
        return best

    def ranked(self) -> list[Score]:
        """By the user's metric, and then by log loss."""
        sign = -1 if METRICS[self.metric].higher_is_better else 1
        return sorted(
            self.scores, key=lambda s: (math.inf if s.value is None else sign * s.value, s.loss)
        )

    def finalists(self, count: int) -> list[Score]:
        """The leader first. The best of each kind goes on, since more records may favour it."""
        by_loss = sorted(filter(self.affords, self.scores), key=lambda score: score.loss)
        by_metric = next(filter(self.affords, self.ranked()), None)
        firsts = (self.leader(), by_metric, self.leader(curved=False), self.leader(curved=True))
        return distinct([*filter(None, firsts), *by_loss])[:count]

    def best_calls(self) -> dict[int, Call]:
        """For each role, its term in the best candidate that has one."""
        worst_first = sorted(self.scores, key=lambda score: -score.loss)
        return {term.role: term.call for score in worst_first for term in score.candidate.terms}


def _beats(challenger: Score, leader: Score) -> bool:
    """Chasing smaller gains would only fit the held-out records' noise."""
    return challenger.loss < 0.999 * leader.loss - 1e-4


def distinct(scores: Iterable[Score]) -> list[Score]:
    """The first score of each candidate."""
    firsts: dict[Candidate, Score] = {}
    for score in scores:
        firsts.setdefault(score.candidate, score)
    return list(firsts.values())
