"""Climbs from the best seeds by small moves, then retests the best on more and more records.

Kernels inside `rbf` or `poly` climb apart from the flat ones: they want other terms, and cost so
much more to train that only the flat ones may fit in the time.
"""

from __future__ import annotations

import math
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np

from svmcli import progress
from svmcli.analysis.tuning.bench import Bench
from svmcli.analysis.tuning.budget import Budget
from svmcli.analysis.tuning.candidates import Candidate
from svmcli.analysis.tuning.restrictions import Restrictions
from svmcli.analysis.tuning.rounds import first_size, plan_rounds
from svmcli.analysis.tuning.space import Space
from svmcli.analysis.tuning.standings import Standings
from svmcli.analysis.tuning.trials import Score, Trial, run_trial
from svmcli.analysis.workers import Pool
from svmcli.errors import SvmError, SvmWarning
from svmcli.model import classes as labelling
from svmcli.model.options import TrainingOptions
from svmcli.records import Records

_FINALISTS = 4
_MOST_NOTCHES = 24  # a notch multiplies C by √2

Entry = tuple[Candidate, Sequence[int]]  # a candidate, and the notches of C to try it at


@dataclass(frozen=True)
class Goal:
    metric: str = "log_loss"
    trials: float = math.inf


class Search:
    def __init__(
        self,
        records: Records,
        validation: Records | None,
        options: TrainingOptions,
        restrictions: Restrictions,
        goal: Goal,
        budget: Budget,
    ) -> None:
        self.space, self.goal, self.budget = Space(records, restrictions), goal, budget
        self.history: list[Standings] = []
        self.failures: dict[Candidate, SvmError] = {}
        self._costs = sorted(set(restrictions.costs))
        self._classes = labelling.order_classes(records, options.positive)
        self._options = _for_subsets(options, records, self._classes)
        size = first_size(records, budget.effort)
        self._rounds = plan_rounds(records, validation, size, options.folds, options.seed)

    def run(self, pool: Pool, played: Callable[[Standings], None]) -> None:
        entries: list[Entry] = [(seed, _first_notches(seed)) for seed in self.space.seeds()]
        for number, round in enumerate(self._rounds):
            if self.history:
                finalists = self.history[-1].finalists(_FINALISTS)
                if not finalists or not self._has_time_for(finalists[0], number):
                    return
                entries = [(s.candidate, _around(s, (-1, 0, 1))) for s in finalists]
            self.history.append(Standings(round, self.goal.metric, self.budget.affords))
            title = f"Round {number + 1}, on {round.size:,} records"
            with progress.task(title, self._whole) as advance, warnings.catch_warnings():
                warnings.simplefilter("ignore", SvmWarning)  # the final fit gives those that matter
                self._play(entries, pool, advance)
            played(self.history[-1])

    def decided(self) -> list[Standings]:
        """The rounds, up to the last that got as far as retesting the leader of the one before."""
        done = [standings for standings in self.history if standings.scores]
        leader = done[-2].leader() if len(done) > 1 else None
        if leader and all(score.candidate != leader.candidate for score in done[-1].scores):
            return done[:-1]
        return done

    @property
    def _whole(self) -> float:
        return self.budget.seconds if math.isfinite(self.budget.seconds) else self.goal.trials

    def _has_time_for(self, leader: Score, number: int) -> bool:
        """Hopefully: a round that runs out of time costs nothing that had a better use."""
        needed = self.budget.round_seconds(leader, self._rounds[number])
        return needed <= 2 * self.budget.spare(leader)

    def _play(self, entries: list[Entry], pool: Pool, advance: progress.Advance) -> None:
        standings, shown = self.history[-1], 0.0
        bench = Bench(standings.round, self._classes, self._options, self.goal.metric)
        for batch in self._batches(entries):
            if (seconds := self._seconds_now()) <= 0:
                return
            trials = list(self._trials(batch, time.time() + seconds))
            for trial, outcome in zip(trials, pool.map(run_trial, bench, trials), strict=True):
                if isinstance(outcome, SvmError):
                    self.failures[trial.candidate] = outcome
                else:
                    standings.scores += outcome
                timed = math.isfinite(self.budget.seconds)
                done = self.budget.spent if timed else len(self.history[0].candidates)
                advance(done - shown)
                shown = done

    def _seconds_now(self) -> float:
        standings = self.history[-1]
        if len(self.history) > 1 and not standings.scores:
            leader = self.history[-2].leader()
            return self.budget.spare(leader) if leader else 0.0
        if leader := standings.leader():
            return self.budget.for_round(leader, self._rounds[len(self.history) :])
        return self.budget.left / 2 - self.budget.spent / 2

    def _trials(self, batch: Iterable[Entry], deadline: float) -> Iterator[Trial]:
        standings, first_round = self.history[-1], len(self.history) == 1
        limit = self.budget.for_one_trial if first_round else math.inf
        for candidate, notches in batch:
            wanted = self._costs or [2 ** (n / 2) for n in notches if abs(n) <= _MOST_NOTCHES]
            steps = [step for step in wanted if (candidate, step) not in standings.tried]
            counted = len(standings.candidates | {candidate}) if first_round else 0
            if steps and counted <= self.goal.trials and candidate not in self.failures:
                standings.tried.update((candidate, step) for step in steps)
                yield Trial(candidate, steps, bool(self._costs), limit, deadline)

    def _batches(self, entries: list[Entry]) -> Iterator[list[Entry]]:
        """Each is made after the one before has been scored."""
        standings, first = self.history[-1], self.history[0]
        yield entries
        # A later round moves on only with time to spare, and as many records to judge by.
        later = math.isfinite(self.budget.seconds) and math.isinf(self.goal.trials)
        if standings is not first and not (
            later and standings.round.held_out >= first.round.held_out
        ):
            return
        lanes = {False: self._climb(curved=False), True: self._climb(curved=True)}
        for turn in cycle(range(4)):
            leader = standings.leader()
            if not lanes or leader is None:
                return
            ahead = leader.candidate.curve is not None
            lane = ahead if turn < 3 else not ahead
            lane = lane if lane in lanes else not lane
            if (batch := next(lanes[lane], None)) is None:
                del lanes[lane]
            else:
                yield batch

    def _climb(self, curved: bool) -> Iterator[list[Entry]]:
        """Repeats a group of moves while it helps, and ends when no group has any left to try."""
        standings = self.history[-1]
        if curved and (flat := standings.leader(curved=False)):
            yield [(seed, _first_notches(seed)) for seed in self.space.curved(flat.candidate)]
        group = idle = 0
        while (start := standings.leader(curved)) is not None:
            groups = self._moves(start)
            if idle >= len(groups):
                return
            batch, before = groups[group % len(groups)], len(standings.tried)
            if any(self._is_new(*entry) for entry in batch):
                yield batch
            idle = 0 if len(standings.tried) > before else idle + 1
            group += standings.leader(curved) is start

    def _is_new(self, candidate: Candidate, notches: Sequence[int]) -> bool:
        steps = self._costs or [2 ** (notch / 2) for notch in notches]
        return any((candidate, step) not in self.history[-1].tried for step in steps)

    def _moves(self, start: Score) -> list[list[Entry]]:
        def entry(moved: Candidate) -> Entry:
            bent = replace(moved, terms=start.candidate.terms) != start.candidate
            return moved, _around(start, (-2, 0, 2) if bent else (0,))

        groups = self.space.moves(start.candidate, self.history[-1].best_calls())
        along_c = [(start.candidate, _around(start, notches)) for notches in ((-2, -1), (1, 2))]
        moves = [list(map(entry, group)) for group in groups]
        return [*moves[:2], along_c, *moves[2:]]


def _first_notches(seed: Candidate) -> Sequence[int]:
    return (-3, 0) if seed.curve is None else (-1, 1, 3)


def _around(score: Score, offsets: Sequence[int]) -> Sequence[int]:
    notch = round(2 * math.log2(score.step)) if math.isfinite(score.step) else 0
    return [notch + offset for offset in offsets]


def _for_subsets(options: TrainingOptions, records: Records, classes: list[str]) -> TrainingOptions:
    """With the class weights of all the records, since a subset may lack a class."""
    targets = labelling.class_indices(records.labels or (), classes)
    weights = labelling.class_weights(classes, targets, options)
    by_name = None if np.all(weights == 1) else dict(zip(classes, weights.tolist(), strict=True))
    return replace(options, class_weight=by_name)
