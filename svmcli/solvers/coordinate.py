"""Dual coordinate descent, for many records with sparse explicit features.

It keeps the weight vector, so that a step costs one record's features. A single step cannot keep
Σβ, so that is enforced by the method of multipliers. And since Σβ is kept, subtracting the mean
record changes nothing but removes the direction that all records share, along which descent
crawls; the loops do so implicitly, which leaves the features sparse.
"""

from __future__ import annotations

import numpy as np

from svmcli import parallel
from svmcli.kernels.gram import Gram
from svmcli.solvers._coordinate import Descent
from svmcli.solvers.problem import Iterate, restore_sum

_PENALTY = 0.03  # of the records' spread
_WORK_AT_ONCE = 100_000_000


class Coordinate:
    name = "coordinate"
    stage, reach = 45.0, 2.0  # sweeping settled records costs more than checking them afterwards

    def __init__(self, work: float) -> None:
        """`work` is in stored features visited."""
        self.work_left = int(work)

    @property
    def exhausted(self) -> bool:
        return self.work_left <= 0

    def improve(self, gram: Gram, point: Iterate, target: float) -> None:
        features, everyone = gram.features, np.arange(len(point))
        assert features is not None
        means = features.times(features.combine(everyone, np.full(len(point), 1 / len(point))))
        centred = np.maximum(0, gram.diagonal() - 2 * means + means.mean())
        penalty = _PENALTY * (centred.mean() or 1)

        start = point.beta.copy()
        descent = Descent(features, point, means, centred + penalty, penalty)
        while descent.work < self.work_left:
            parallel.checkpoint()
            if descent.run(0.8 * target, min(descent.work + _WORK_AT_ONCE, self.work_left)):
                break
        self.work_left -= descent.work + len(features.values) + 10_000

        point.beta = restore_sum(point.beta, point.lower, point.upper, start.sum())
        moved = np.flatnonzero(point.beta != start)
        point.gradient += features.times(features.combine(moved, (point.beta - start)[moved]))
