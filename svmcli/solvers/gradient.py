"""Projected gradient, for kernels with a fast product.

Repeats make such kernels stiff: a few directions are far steeper than the rest, and plain steps
must stay short for their sake. But each product K s shows K along s. Together they give a low-rank
part UᵀU ≤ K (a Nyström approximation), which soon holds the steep directions. Each step minimises
the model with curvature UᵀU + σI over the feasible set, where σ is the Barzilai-Borwein estimate
for what U leaves out.
"""

from __future__ import annotations

import numpy as np

from svmcli import parallel
from svmcli.arrays import Floats, Indices
from svmcli.kernels.gram import Gram
from svmcli.solvers.problem import Iterate, restore_sum

_MOST_DIRECTIONS, _KEPT_DIRECTIONS = 48, 32
_NEWTON_STEPS = 12


class Gradient:
    name = "gradient"
    stage, reach = 10.0, np.inf

    def __init__(self, products: int) -> None:
        self.products_left = products
        self._curvature: _Curvature | None = None
        self._rows: Indices = np.empty(0, np.int64)

    @property
    def exhausted(self) -> bool:
        return self.products_left <= 0

    def improve(self, gram: Gram, point: Iterate, target: float) -> None:
        curvature = self._curvature_for(gram, point)
        while not self.exhausted and point.gap() >= target:
            parallel.checkpoint()
            self.products_left -= 1
            proposal = curvature.minimiser(point)
            step = proposal - point.beta
            moved = np.flatnonzero(step)
            if not len(moved):
                self.products_left = 0
                return
            change = gram.times(moved, step[moved])
            slope = float((point.gradient - point.levels()[0]) @ step)
            bend = float(step @ change)
            # A full step lands variables exactly on their bounds, so it is taken if it gains.
            share = 1.0 if slope + bend / 2 < 0 else max(0.0, -slope / bend) if bend > 0 else 0.0
            point.beta = proposal if share == 1 else point.beta + share * step
            point.gradient += share * change
            curvature.learn(step, change)

    def _curvature_for(self, gram: Gram, point: Iterate) -> _Curvature:
        """What was learnt on other variables carries over to those that are still here."""
        curvature = _Curvature(len(point), float(np.abs(gram.diagonal()).mean()) or 1.0)
        if (old := self._curvature) is not None:
            _, here, there = np.intersect1d(point.rows, self._rows, True, return_indices=True)
            curvature.rank, curvature.sigma, curvature.shift = old.rank, old.sigma, old.shift
            curvature.least_sigma = old.least_sigma
            curvature.basis[: old.rank + 1, here] = old.basis[: old.rank + 1, there]
        self._curvature, self._rows = curvature, point.rows
        return curvature


class _Curvature:
    """UᵀU + σI. Row 0 of `basis` is all ones, for the constraint on the sum; U is the rest."""

    def __init__(self, size: int, scale: float) -> None:
        self.basis = np.zeros((_MOST_DIRECTIONS + 1, size))
        self.basis[0] = 1
        self.rank, self.sigma, self.scale = 0, scale, scale
        self.shift = 0.0  # U is learnt from K + shift · I, which must be positive semidefinite
        self.least_sigma = scale / 4

    def learn(self, step: Floats, change: Floats) -> None:
        if self.rank == _MOST_DIRECTIONS:
            directions = self.basis[1:]
            _, rotation = np.linalg.eigh(directions @ directions.T)
            directions[:_KEPT_DIRECTIONS] = rotation[:, -_KEPT_DIRECTIONS:].T @ directions
            self.rank = _KEPT_DIRECTIONS
        directions, change = self.basis[1 : self.rank + 1], change + self.shift * step
        known, square = directions @ step, float(step @ step)
        pivot = float(step @ change - known @ known)
        if pivot > 1e-4 * (step @ change) > 0:
            residual = change - known @ directions
            self.rank += 1
            self.basis[self.rank] = (residual - residual.mean()) / np.sqrt(pivot)
        elif pivot < -0.05 * self.scale * square:
            # U claims more than K has, which shows that K is indefinite.
            self.rank, self.shift = 0, max(2 * self.shift, self.scale / 2)
        self.sigma = max(pivot / square - self.shift, self.least_sigma, 1e-6 * self.scale)

    def minimiser(self, point: Iterate) -> Floats:
        """Of the model, by Newton's method on its dual, which has one variable for each row."""
        basis, sigma = self.basis[: self.rank + 1], self.sigma
        gradient = point.gradient - point.levels()[0]
        lowest, highest = point.lower - point.beta, point.upper - point.beta
        ridge = np.ones(len(basis))
        ridge[0] = 0

        def at(pull: Floats, dual: Floats) -> tuple[Floats, float]:
            step = np.clip(pull / -sigma, lowest, highest)
            return step, float((pull + sigma / 2 * step) @ step - ridge @ dual**2 / 2)

        self.least_sigma = 4 * sigma  # unless Newton converges: a flatter model is harder to solve
        dual, pull = np.zeros(len(basis)), gradient
        step, value = at(pull, dual)
        for _ in range(_NEWTON_STEPS):
            ascent = basis @ step - ridge * dual
            inside = basis[:, (step > lowest) & (step < highest)]
            hessian = inside @ inside.T / sigma + np.diag(ridge)
            hessian[0, 0] = max(hessian[0, 0], 1 / sigma)
            move = np.linalg.solve(hessian, ascent)
            if move @ ascent <= 1e-3 * sigma * (step @ step):
                self.least_sigma = sigma / 4
                break
            pulled = move @ basis
            for length in 0.4 ** np.arange(20):
                step, new_value = at(pull + length * pulled, dual + length * move)
                if new_value >= value + 0.1 * length * (move @ ascent):
                    break
            dual, pull, value = dual + length * move, pull + length * pulled, new_value
        proposal = np.where(step == lowest, point.lower, point.beta + step)
        proposal = np.where(step == highest, point.upper, proposal)
        return restore_sum(proposal, point.lower, point.upper, point.beta.sum())
