"""How `--time` is shared between the search and the final fit."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass

from svmcli import parallel
from svmcli.analysis.tuning.rounds import Round
from svmcli.analysis.tuning.trials import Score

_FULL_EFFORT = 300  # seconds
_MOST_FOR_FINAL = 0.65  # of the whole time
_MOST_FOR_TRIAL = 0.25
_CAUTION = 1.2  # forecasts are multiplied by this


@dataclass(frozen=True)
class Budget:
    seconds: float  # infinite when only the trials are counted
    started: float  # by time.monotonic
    records: int  # of the final fit, as are the next three
    memory: int
    validation: int
    refits: int

    @property
    def effort(self) -> float:
        return math.sqrt(min(1, self.seconds / _FULL_EFFORT))

    @property
    def spent(self) -> float:
        return time.monotonic() - self.started

    @property
    def left(self) -> float:
        return self.seconds - self.spent

    @property
    def for_one_trial(self) -> float:
        return _MOST_FOR_TRIAL * self.seconds

    def final_seconds(self, score: Score) -> float:
        threads = parallel.thread_count()
        return _CAUTION * score.work.seconds(
            self.records, self.memory, self.validation, self.refits, threads
        )

    def can_finish(self, score: Score) -> bool:
        # The search stops just as the time left meets the leader's forecast, which must stay in.
        return self.final_seconds(score) <= _CAUTION * self.left

    def affords(self, score: Score) -> bool:
        """Whether it may lead the search, which needs time of its own."""
        share = self.final_seconds(score) / self.seconds
        return share <= _MOST_FOR_FINAL and self.can_finish(score)

    def spare(self, leader: Score) -> float:
        """The time that the final fit does not need."""
        return self.left - self.final_seconds(leader)

    def round_seconds(self, leader: Score, round: Round) -> float:
        """For the leader and a few others, each along a short path of C."""
        splits = len(round.splits)
        each = splits * leader.work.seconds(round.size, self.memory, round.held_out // splits, 2)
        return _CAUTION * each * max(1, 3 / parallel.thread_count())

    def for_round(self, leader: Score, later: list[Round]) -> float:
        """What may still be spent now, if the later rounds that fit are to have their turn."""
        spare = self.spare(leader)
        whole = self.seconds - self.final_seconds(leader)
        kept = 0.0
        for round in later:
            needed = self.round_seconds(leader, round)
            if kept + needed > whole / 2:
                break
            kept += needed
        return spare - kept if math.isfinite(spare) else spare
