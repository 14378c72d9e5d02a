"""The sparse linear machine:

    minimise ‖w‖₁ + Σ Cᵢ max(0, 1 - yᵢ (w·xᵢ + b))²,  with b free.

On the records inside the margin the loss is a sum of squares. Each round solves that lasso for the
features in use and the worst violators, then moves towards its answer while the true loss falls.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svmcli import parallel
from svmcli.arrays import Floats, Indices
from svmcli.errors import DataError
from svmcli.solvers import _lasso
from svmcli.sparse import Sparse

_MOST_ROUNDS = 1000
_WORK_AT_ONCE = 100_000_000  # stored features visited
_FEWEST_NEWCOMERS = 64


@dataclass(frozen=True)
class SparseSolution:
    weights: Floats
    bias: float
    slack: Floats
    objective: float
    converged: bool


@np.errstate(over="ignore", invalid="ignore")
def solve_sparse(
    features: Sparse, signs: Floats, costs: Floats, tol: float, start: Floats | None = None
) -> SparseSolution:
    """Stops when no optimality condition is off by `tol`. A record of sign 0 takes no part."""
    costs = costs * (signs != 0)
    weights = np.zeros(features.width) if start is None else start.copy()
    scores = features.times(weights)
    bias = float(costs @ (signs - scores) / costs.sum())
    scores += bias
    work_left = 100 * _WORK_AT_ONCE + 2000 * len(features.values)
    for _ in range(_MOST_ROUNDS):
        parallel.checkpoint()
        inside = np.flatnonzero((signs * scores < 1) & (signs != 0))
        forces = 2 * costs[inside] * (signs - scores)[inside]
        pulls = features.combine(inside, forces)
        violations = np.where(weights != 0, np.abs(pulls - np.sign(weights)), np.abs(pulls) - 1)
        gap = max(violations.max(initial=0), abs(forces.sum()))
        if not np.isfinite(gap):
            raise DataError("the features' values overflow; use --scale, or a lower -C")
        if gap < tol or work_left <= 0:
            break
        working = _working_set(weights, violations)
        numbers = np.full(features.width, -1)
        numbers[working] = np.arange(len(working))
        rows = features.take(inside).renumbered(numbers, len(working))
        goal, residuals = weights[working], (signs - scores)[inside]
        shift, work = _lasso_step(rows, 2 * costs[inside], residuals, goal, max(gap / 10, tol / 4))
        work_left -= work
        step = np.zeros(features.width)
        step[working] = goal - weights[working]
        change = features.times(step) + shift
        share = _step_length(
            weights[working], step[working], 1 - signs * scores, signs * change, costs
        )
        if not share:
            break
        weights += share * step
        bias, scores = bias + share * shift, scores + share * change
    slack = np.maximum(0, 1 - signs * scores) * (signs != 0)
    objective = float(np.abs(weights).sum() + costs @ slack**2)
    return SparseSolution(weights, bias, slack, objective, bool(gap < tol))


def _working_set(weights: Floats, violations: Floats) -> Indices:
    used, waiting = np.flatnonzero(weights), np.flatnonzero((violations > -0.1) & (weights == 0))
    worst = np.argsort(-violations[waiting], kind="stable")[: max(_FEWEST_NEWCOMERS, len(used))]
    return np.sort(np.concatenate([used, waiting[worst]]))


def _lasso_step(
    rows: Sparse, stiffness: Floats, residuals: Floats, weights: Floats, target: float
) -> tuple[float, int]:
    roots = np.sqrt(stiffness)
    by_feature = rows.scale_rows(roots).transposed
    sums, squares = by_feature.times(roots), by_feature.squares()
    centred = squares - sums**2 / (stiffness.sum() or 1)
    curvatures = np.maximum(centred, 1e-12 * squares + 1e-100)
    limit = min(_WORK_AT_ONCE, 500 * (len(rows.values) + 16 * rows.width) + 1)
    return _lasso.descend(
        by_feature, sums, curvatures, roots, roots * residuals, weights, target, limit
    )


def _step_length(
    weights: Floats, step: Floats, slack: Floats, gain: Floats, costs: Floats
) -> float:
    """The longest of 1, ½, ¼, ... that lowers the objective, or 0."""
    before = np.maximum(0, slack)
    for share in 0.5 ** np.arange(40):
        after = np.maximum(0, slack - share * gain)
        penalty = (np.abs(weights + share * step) - np.abs(weights)).sum()
        if penalty + costs @ ((after - before) * (after + before)) < 0:
            return float(share)
    return 0.0


def first_useful_cost(features: Sparse, signs: Floats, weights: Floats) -> float:
    """The C below which every weight is zero."""
    forces = 2 * weights * (signs - np.average(signs, weights=weights))
    pull = np.abs(features.combine(np.arange(len(features)), forces)).max(initial=0)
    return float(1 / pull) if pull > 1e-9 else 0.0
