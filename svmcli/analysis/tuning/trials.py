"""Trains one candidate along a path of C, and scores it on the round's held-out records."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from svmcli import parallel
from svmcli.analysis.metrics import METRICS
from svmcli.analysis.tuning.bench import Bench, Fitted
from svmcli.analysis.tuning.candidates import Candidate, rounded
from svmcli.analysis.tuning.forecast import Work
from svmcli.arrays import Floats
from svmcli.errors import SvmError
from svmcli.kernels.gram import Coverage
from svmcli.model import classes as labelling
from svmcli.model import machines
from svmcli.model.calibration import Calibration
from svmcli.model.formulations import Fit
from svmcli.model.model import interpret
from svmcli.model.schemes import Scheme
from svmcli.model.training import make_trainer


@dataclass(frozen=True)
class Trial:
    candidate: Candidate
    steps: Sequence[float]  # rising; C is each times the automatic one
    absolute: bool = False  # C is each step itself
    seconds: float = math.inf  # its limit
    deadline: float = math.inf  # by the wall clock, which a cluster's workers share


@dataclass(frozen=True)
class Score:
    candidate: Candidate
    step: float
    expression: str
    C: float
    loss: float  # the calibrated log loss, which guides the search as the least noisy metric
    value: float | None  # of the user's metric
    work: Work


def run_trial(bench: Bench, trial: Trial) -> list[Score] | SvmError:
    """No scores if time runs out, and the error if the candidate does not suit the records."""
    try:
        with parallel.time_limit(min(trial.seconds, trial.deadline - time.time())):
            paths = [_follow_path(bench, trial, n) for n in range(len(bench.round.splits))]
            return [_score(bench, trial, paths, place) for place in range(len(trial.steps))]
    except parallel.Stopped:
        return []
    except SvmError as error:
        return error


@dataclass(frozen=True)
class _Path:
    expression: str
    scheme: Scheme
    costs: list[float]
    decisions: list[Floats]
    work: list[Work]


def _follow_path(bench: Bench, trial: Trial, split: int) -> _Path:
    parallel.checkpoint()
    fitted = bench.fit(trial.candidate, split)
    bench.options.check_kernel(fitted.kernel)
    started = time.monotonic()
    records, gram = bench.round.splits[split].training, fitted.grams[0]
    refits = len(trial.steps) - 1
    trainer = make_trainer(records, bench.classes, fitted.kernel, gram, bench.options, refits)
    preparing = time.monotonic() - started
    assert trainer.C is not None
    costs = [step if trial.absolute else rounded(step * trainer.C) for step in trial.steps]
    path: list[list[Fit]] = []
    solving: list[float] = []
    for cost in costs:
        started = time.monotonic()
        path.append(replace(trainer, C=cost).fit(starts=path[-1] if path else None))
        solving.append(time.monotonic() - started)
    decisions = np.split(_decisions(fitted, [fit for fits in path for fit in fits]), len(costs), 1)
    # A cold start is what the final fit will have; and the plan's own time is in the entries.
    solving = [max(solving[0], seconds) + preparing * (not fitted.entry) for seconds in solving]
    work = [
        Work(len(records), fitted.encoding, seconds, fitted.entry, _support(fits) / len(records))
        for fits, seconds in zip(path, solving, strict=True)
    ]
    if not (trainer.plan.shareable or fitted.stored):  # its cache filled as it solved
        work = [each.less_entries() for each in work]
    return _Path(trial.candidate.expression(fitted.spreads), trainer.scheme, costs, decisions, work)


def _support(fits: list[Fit]) -> int:
    return len(np.unique(np.concatenate([fit.support for fit in fits])))


def _decisions(fitted: Fitted, fits: list[Fit]) -> Floats:
    """Of every machine on the path at once, since they share most of their support vectors."""
    training, *held_out = fitted.grams
    folded = machines.fold(training, fits)
    return np.concatenate([gram.score(folded) for gram in held_out]) + [fit.bias for fit in fits]


def _score(bench: Bench, trial: Trial, paths: list[_Path], place: int) -> Score:
    parallel.checkpoint()
    first, options = paths[0], bench.options
    decisions = np.concatenate([path.decisions[place] for path in paths])
    parts = [part for split in bench.round.splits for part in split.held_out]
    labels = [label for part in parts for label in part.labels or ()]
    truth = labelling.class_indices(labels, bench.classes)
    by_class = labelling.class_weights(bench.classes, truth, options)
    weights = np.concatenate([labelling.record_weights(p, bench.classes, by_class) for p in parts])
    calibration = Calibration.fit(first.scheme, decisions, truth, weights)
    coverage = Coverage.of(np.ones(len(truth)))
    predictions = interpret(first.scheme, calibration, str(options.decide), decisions, coverage)
    assert predictions.probabilities is not None
    chances = np.maximum(predictions.probabilities[np.arange(len(truth)), truth], 1e-15)
    return Score(
        candidate=trial.candidate,
        step=trial.steps[place],
        expression=first.expression,
        C=first.costs[place],
        loss=float(np.average(-np.log(chances), weights=weights)),
        value=METRICS[bench.metric](truth, predictions),
        work=first.work[place],
    )
