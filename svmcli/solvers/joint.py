"""One problem for all classes (Crammer and Singer, 2001), in its dual. Each class has a row β_m:

    minimise Σ_m ½ β_mᵀ (K + 1) β_m - Σ_i β[y_i, i],
    subject to  Σ_m β[m, i] = 0,  β[y_i, i] ≤ C_i,  and every other β[m, i] ≤ 0.

The added 1 gives class m the bias Σ_i β[m, i], which is penalised like a weight. As in SMO, each
round optimises the worst violators on their own block of K, then updates every gradient at once.
Many sparse features are first swept with the weights kept, as in coordinate descent.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from itertools import count
from math import inf

import numpy as np

from svmcli import parallel
from svmcli.arrays import Floats, Indices, Mask
from svmcli.kernels.gram import Gram, check_finite
from svmcli.solvers import _joint
from svmcli.solvers.plan import Plan
from svmcli.sparse import Sparse

_WORK_AT_ONCE = 200_000_000  # gradients updated
_MOST_SWEEPS = 100


@dataclass(frozen=True)
class JointSolution:
    beta: Floats  # classes by records
    scores: Floats  # (K + 1) β
    converged: bool


@np.errstate(over="ignore", invalid="ignore")
def solve_joint(
    plan: Plan, targets: Indices, costs: Floats, start: Floats, tol: float
) -> JointSolution:
    """A record that costs nothing takes no part. `start` may be a neighbouring problem's answer."""
    gram, own = plan.gram, np.arange(len(start))[:, None] == targets
    upper, taken = own * costs, (start * own).sum(axis=0)
    beta = np.minimum(upper, start * np.minimum(1, costs / np.maximum(taken, 1e-300)))
    if plan.solver == "coordinate" and (features := gram.features) is not None:
        beta = _sweep(features, targets, beta.T.copy(), upper.T.copy(), tol).T.copy()
    gradient = _products(gram, np.arange(len(gram)), beta) - own
    size = 1024 if gram.product_cost < inf else 512
    work_left = 100 * _WORK_AT_ONCE + 200_000 * beta.size
    working: Indices = np.empty(0, np.int64)
    while True:
        parallel.checkpoint()
        check_finite(gradient)
        violations = gradient.max(axis=0) - np.where(beta < upper, gradient, inf).min(axis=0)
        gap = violations.max()
        if gap < tol or work_left <= 0:
            return JointSolution(beta, gradient + own, bool(gap < tol))
        working = _working_set(violations, (beta < upper).sum(axis=0) > 1, working, size)
        part = gram.take(working)
        block = np.ascontiguousarray(part.tiled_block(part) + 1, np.float64)
        check_finite(block)
        moved, bounds, slopes = beta.T[working], upper.T[working], gradient.take(working, axis=1)
        target = max(0.9 * tol, gap / 10)
        work = _joint.on_block(block, moved, bounds, slopes, target, _WORK_AT_ONCE)
        work_left -= work + 10 * size**2
        gradient += _products(gram, working, moved.T - beta[:, working])
        beta[:, working] = moved.T


def _sweep(features: Sparse, targets: Indices, beta: Floats, upper: Floats, tol: float) -> Floats:
    """β, with a row for each record, near the optimum."""
    weights = np.ascontiguousarray(Sparse.from_dense(beta.T).times_sparse(features).T)
    biases, order = beta.sum(axis=0), np.flatnonzero(upper.any(axis=1))
    sweep = partial(_joint.on_features, features, targets, beta, upper, weights, biases)
    seeds, target = count(), 0.5
    for _ in range(_MOST_SWEEPS):
        parallel.checkpoint()
        worst, moved = sweep(order, next(seeds), target)
        if worst < tol and target <= tol:
            break
        # Near duplicates undo each other's steps, so those that moved get many more.
        visits_left = 2 * len(order)
        while moved and visits_left > 0:
            visits_left -= moved + 10
            _, moved = sweep(order[:moved], next(seeds), target)
        target = max(0.9 * tol, min(target, worst / 4))
    return beta


def _working_set(violations: Floats, free: Mask, last: Indices, size: int) -> Indices:
    """The worst violators, then free records: first those of the last round, then any."""
    ranked = np.argsort(-violations, kind="stable")
    ranked = ranked[violations[ranked] > -inf]  # without the records that take no part
    worst = ranked[: size // 2]
    queue = np.concatenate([worst[violations[worst] > 0], last[free[last]], ranked[free[ranked]]])
    firsts = np.unique(queue, return_index=True)[1]
    return queue[np.sort(firsts)][:size]


def _products(gram: Gram, columns: Indices, beta: Floats) -> Floats:
    """β (K + 1) for the rows of `beta`, which is zero outside `columns`."""
    products = np.zeros((len(beta), len(gram)))
    if len(used := np.flatnonzero(beta.any(axis=1))):
        coefficients = Sparse.from_dense(beta[used]).renumbered(columns, len(gram))
        products[used] = gram.score(gram.fold(coefficients)).T
    return products + beta.sum(axis=1, keepdims=True)
