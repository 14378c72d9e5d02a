"""The kinds of two-class and one-class machine, each as a problem for the solvers."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svmcli.arrays import Floats, Indices
from svmcli.errors import DataError
from svmcli.solvers.plan import Plan
from svmcli.solvers.problem import Problem
from svmcli.solvers.solve import Solution, solve


@dataclass(frozen=True)
class Fit:
    """One machine, f(x) = Σ βᵢ K(xᵢ, x) + bias, over its support vectors i."""

    support: Indices
    beta: Floats
    slack: Floats
    bias: float
    objective: float = 0.0
    square: float = 0.0  # ‖w‖²
    converged: bool = True
    solver: str = "none"
    weights: Floats | None = None  # where w is not Σ βᵢ xᵢ

    @classmethod
    def constant(cls, bias: float) -> Fit:
        return cls(np.empty(0, np.int64), np.empty(0), np.empty(0), bias)

    @classmethod
    def of(
        cls, solution: Solution, bias: float, goals: Floats, limits: Floats, scale: float = 1.0
    ) -> Fit:
        """`goals` is where f should put each record, and `limits` the α at which it need not.
        `scale` multiplies the solution."""
        support = np.flatnonzero(solution.beta)
        beta, products = scale * solution.beta[support], scale * solution.products[support]
        slack = np.maximum(0, np.sign(beta) * (goals[support] - products - bias))
        slack *= np.abs(solution.beta[support]) >= limits[support] * (1 - 1e-9)
        objective, square = float(scale**2 * solution.objective), float(beta @ products)
        return cls(
            support, beta, slack, bias, objective, square, solution.converged, solution.solver
        )


def c_machine(plan: Plan, signs: Floats, costs: Floats, start: Floats | None, tol: float) -> Fit:
    solution = solve(plan, Problem.classification(signs, costs, start), tol)
    return Fit.of(solution, 0.0 - solution.levels[0], signs, costs)


def largest_nu(signs: Floats, weights: Floats) -> float:
    sides = [weights[signs == side].sum() for side in (1, -1)]
    return float(2 * min(sides) / sum(sides))


def nu_machine(plan: Plan, signs: Floats, weights: Floats, nu: float, tol: float) -> Fit:
    """Minimises ½ βᵀKβ with each class's α summing to half of nu · Σ weights, then rescales so
    that the margin lies at ±1 (Schölkopf et al., 2000)."""
    upper, lower = weights * (signs > 0), -weights * (signs < 0)
    half = nu * (upper - lower).sum() / 2
    start = _filled(upper, half) - _filled(-lower, half)
    problem = Problem(np.zeros(len(signs)), lower, upper, start, groups=signs > 0)
    scale = float(np.abs(plan.gram.diagonal()).mean()) or 1.0
    solution = solve(plan, problem, tol * scale)
    # The tolerance is meant for the rescaled machine, whose scale only a solution can tell.
    for _ in range(3):
        reach = (solution.levels[0] - solution.levels[1]) / 2
        if reach >= scale / 2:
            break
        scale = max(reach, 1e-3 * scale)
        problem = Problem(problem.linear, lower, upper, solution.beta, problem.groups)
        solution = solve(plan, problem, tol * scale)
    above, below = solution.levels
    if above - below <= 10 * tol * scale:
        raise DataError(f"the classes overlap too much for --nu {nu:g}; raise it, or use -C")
    return Fit.of(solution, (above + below) / (below - above), signs, weights, 2 / (above - below))


def one_class_machine(plan: Plan, weights: Floats, nu: float, tol: float) -> Fit:
    """Separates the records from the origin, leaving about nu of them outside."""
    zeros = np.zeros(len(weights))
    solution = solve(
        plan, Problem(zeros, zeros, weights, _filled(weights, nu * weights.sum())), tol
    )
    return Fit.of(solution, -solution.levels[0], zeros, weights)


def _filled(capacities: Floats, total: float) -> Floats:
    return np.clip(total - (np.cumsum(capacities) - capacities), 0, capacities)
