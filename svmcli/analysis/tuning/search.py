"""Tries seeds and their neighbours on a subset, then the best on more and more records."""

from __future__ import annotations

import math
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from svmcli import progress
from svmcli.analysis.tuning.bench import Bench
from svmcli.analysis.tuning.budget import Budget
from svmcli.analysis.tuning.candidates import Candidate
from svmcli.analysis.tuning.climbing import Entry, climb
from svmcli.analysis.tuning.restrictions import Restrictions
from svmcli.analysis.tuning.rounds import first_size, plan_rounds
from svmcli.analysis.tuning.space import Space
from svmcli.analysis.tuning.standings import Standings
from svmcli.analysis.tuning.trials import Score, Trial, run_trial
from svmcli.analysis.workers import Pool
from svmcli.errors import SvmError, SvmWarning
from svmcli.model import classes as labelling
from svmcli.model.options import TrainingOptions
from svmcli.model.training import decision_rule
from svmcli.records import Records

_FINALISTS = 4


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
        self.space, self.goal, self.budget = Space(records, restrictions, options), goal, budget
        self.history: list[Standings] = []
        self.failures: dict[Candidate, SvmError] = {}
        self.costs = sorted(set(restrictions.costs))
        self._classes = labelling.order_classes(records, options.positive)
        self._options = _for_subsets(options, records, self._classes)
        self._options.kernel.files.update(restrictions.files())  # a cluster's workers lack them
        size = first_size(records, budget.effort)
        self._rounds = plan_rounds(records, validation, size, options.folds, options.seed)

    def run(self, pool: Pool, played: Callable[[Standings], None]) -> None:
        entries = list(map(Entry.first, self.space.seeds()))
        for number, round in enumerate(self._rounds):
            if self.history:
                finalists = self.history[-1].finalists(_FINALISTS)
                if not finalists or not self._has_time_for(finalists[0], number):
                    return
                entries = [Entry.near(score, score.candidate, (-1, 0, 1)) for score in finalists]
            self.history.append(Standings(round, self.goal.metric, self.budget.affords, self.costs))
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
        for entry in batch:
            candidate, steps = entry.candidate, standings.untried(entry.candidate, entry.steps)
            counted = len(standings.candidates - self.failures.keys() | {candidate})
            if (
                not steps
                or candidate in self.failures
                or (first_round and counted > self.goal.trials)
            ):
                continue
            # No one trial may take the others' time, but the search is nothing without the first.
            limit = self.budget.for_one_trial if first_round and standings.tried else math.inf
            standings.tried.update((candidate, step) for step in steps)
            yield Trial(candidate, steps, bool(self.costs), limit, deadline)

    def _batches(self, entries: list[Entry]) -> Iterator[list[Entry]]:
        standings, first, failed = self.history[-1], self.history[0], -1
        while len(self.failures) > failed:  # each failure frees a trial for a seed left waiting
            failed = len(self.failures)
            yield entries
        # A later round moves on only with time to spare, and as many records to judge by.
        timed = math.isfinite(self.budget.seconds) and math.isinf(self.goal.trials)
        if standings is first or (timed and standings.round.held_out >= first.round.held_out):
            yield from climb(self.space, standings)


def _for_subsets(options: TrainingOptions, records: Records, classes: list[str]) -> TrainingOptions:
    """With the choices that all the records would make, since a subset may lack a class."""
    targets = labelling.class_indices(records.labels or (), classes)
    weights = labelling.class_weights(classes, targets, options)
    by_name = None if np.all(weights == 1) else dict(zip(classes, weights.tolist(), strict=True))
    kernel, decide = replace(options.kernel, files={}), decision_rule(options, targets)
    return replace(options, kernel=kernel, class_weight=by_name, decide=decide)
