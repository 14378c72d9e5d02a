"""The machines that have solvers of their own: L1-penalised, and Crammer-Singer."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from svmcli.arrays import Floats, Indices
from svmcli.kernels.gram import Gram
from svmcli.model.formulations import Fit
from svmcli.solvers.joint import solve_joint
from svmcli.solvers.plan import Plan
from svmcli.solvers.sparse_linear import first_useful_cost, solve_sparse

_ABOVE_EMPTY = 20  # automatic C is at least so many times the C that leaves no weight


def l1_machine(gram: Gram, signs: Floats, costs: Floats, start: Floats | None, tol: float) -> Fit:
    """Its support vectors are the records inside the margin, with α = 2 C · slack."""
    features = gram.features
    assert features is not None
    solution = solve_sparse(features, signs, costs, tol, start)
    support, w = np.flatnonzero(solution.slack), solution.weights
    return Fit(
        support=support,
        beta=(2 * costs * signs * solution.slack)[support],
        slack=solution.slack[support],
        bias=solution.bias,
        objective=-solution.objective,
        square=float(w @ w),
        converged=solution.converged,
        solver="l1",
        weights=w,
    )


def l1_cost(gram: Gram, targets: Indices, weights: Floats, usual: float) -> float:
    """‖w‖₁ scales as a length, so this is the root of the usual C; but enough to use features."""
    features = gram.features
    assert features is not None
    sides = (np.where(targets == target, 1.0, -1.0) for target in np.unique(targets))
    emptying = np.median([first_useful_cost(features, signs, weights) for signs in sides])
    return max(usual**0.5, _ABOVE_EMPTY * float(emptying))


def joint_machines(
    plan: Plan, targets: Indices, costs: Floats, starts: Sequence[Fit] | None, tol: float
) -> list[Fit]:
    """One for each class, whose objectives add up to the problem's; for two, their difference."""
    classes = int(targets.max()) + 1
    start = np.zeros((classes, len(targets)))
    for row, fit in zip(start, starts or (), strict=False):
        row[fit.support] = fit.beta
    if classes == 2:
        start = start[0] * [[-0.5], [0.5]]
    solution = solve_joint(plan, targets, costs, start, tol)

    beta, scores = solution.beta, solution.scores
    own = np.arange(classes)[:, None] == targets
    slack = (scores + ~own).max(axis=0) - (scores * own).sum(axis=0)
    objectives = (beta * (scores / 2 - own)).sum(axis=1)
    if classes == 2:
        beta, scores, objectives = 2 * beta[1:], 2 * scores[1:], objectives.sum(keepdims=True)

    def machine(beta: Floats, scores: Floats, objective: float) -> Fit:
        support, bias = np.flatnonzero(beta), float(beta.sum())
        square, converged = float(beta @ scores) - bias**2, solution.converged
        return Fit(
            support, beta[support], slack[support], bias, objective, square, converged, "joint"
        )

    return list(map(machine, beta, scores, objectives.tolist()))
