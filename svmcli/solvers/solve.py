"""Drives a method to the optimum in stages, each on the variables that may still move."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svmcli.arrays import Floats
from svmcli.errors import DataError
from svmcli.kernels.gram import Gram, check_finite
from svmcli.solvers.plan import Plan
from svmcli.solvers.problem import Iterate, Method, Problem

_TINY = 100  # records; such problems are solved to every printed digit, which costs nothing
_NARROWEST_MARGIN = 1e-6  # of the records' own lengths


@dataclass(frozen=True)
class Solution:
    beta: Floats
    products: Floats  # Kβ
    levels: list[float]
    objective: float
    converged: bool
    solver: str


@np.errstate(over="ignore", invalid="ignore")
def solve(plan: Plan, problem: Problem, tol: float) -> Solution:
    gram = plan.gram_for_one()
    point = Iterate(
        problem.start.copy(),
        problem.linear.copy(),
        problem.lower,
        problem.upper,
        problem.groups,
        np.arange(len(gram)),
    )
    check_finite(gram.diagonal())
    if len(support := np.flatnonzero(point.beta)):
        point.gradient += gram.times(support, point.beta[support])
    hard = bool(np.isinf(problem.upper - problem.lower).any())
    goal = tol * 1e-6 if len(point) <= _TINY and plan.solver == "smo" else tol

    methods = plan.methods()
    while (gap := point.gap()) >= goal and not methods[-1].exhausted:
        if methods[0].exhausted:
            methods.pop(0)
        if hard:
            _stretch(gram, point, problem)
        direct = gap < 2 * methods[0].stage * goal or (len(point) <= _TINY and not hard)
        _run_stage(gram, point, methods[0], goal if direct else gap / methods[0].stage)
        check_finite(point.gradient)
    if hard and gap >= tol:
        raise _inseparable()
    objective = float(point.beta @ (point.gradient + problem.linear)) / 2
    products = point.gradient - problem.linear
    return Solution(point.beta, products, point.levels(), objective, gap < tol, methods[0].name)


def _run_stage(gram: Gram, point: Iterate, method: Method, target: float) -> None:
    active = point.unsettled(method.reach * target)
    if len(active) > 0.75 * len(point) or len(active) < 2:
        method.improve(gram, point, target)
        return
    part = point.take(active)
    method.improve(gram.take(active), part, target)
    change = part.beta - point.beta[active]
    point.beta[active], point.gradient[active] = part.beta, part.gradient
    settled = np.delete(point.rows, active)
    point.gradient[settled] += gram.times(active[change != 0], change[change != 0], settled)


def _stretch(gram: Gram, point: Iterate, problem: Problem) -> None:
    """With no bounds, β may be scaled freely; and 2‖w‖ / Σα is at least the widest margin."""
    total = -problem.linear @ point.beta
    if total <= 0:
        return
    products = point.gradient - problem.linear
    square = point.beta @ products
    if 4 * square <= (_NARROWEST_MARGIN * total) ** 2 * np.abs(gram.diagonal()).mean():
        raise _inseparable()
    if total > 1.1 * square:
        point.beta *= total / square
        point.gradient = products * (total / square) + problem.linear


def _inseparable() -> DataError:
    return DataError(
        "no hard margin was found: the classes overlap under this kernel, or all but touch; "
        "use a finite -C, or scale the features"
    )
