"""Fits all the machines of a model, on all the records or without a fold of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from svmcli import parallel
from svmcli.arrays import Floats, Indices, Mask
from svmcli.errors import DataError
from svmcli.kernels.explicit import FeatureGram
from svmcli.kernels.gram import Gram
from svmcli.model import formulations
from svmcli.model.formulations import Fit
from svmcli.model.options import TrainingOptions
from svmcli.model.other_machines import joint_machines, l1_machine
from svmcli.model.schemes import Scheme
from svmcli.progress import Advance
from svmcli.solvers.plan import Plan, make_plan
from svmcli.sparse import Sparse

Result = TypeVar("Result")


@dataclass(frozen=True)
class Trainer:
    gram: Gram
    plan: Plan
    scheme: Scheme
    targets: Indices
    weights: Floats
    C: float | None
    options: TrainingOptions

    def each(self, function: Callable[[int], Result], count: int) -> list[Result]:
        """A cache that is still filling serves one problem at a time, and threads fill it."""
        if self.plan.shareable:
            return parallel.each(function, range(count))
        return [function(index) for index in range(count)]

    def fit(
        self,
        included: Mask | None = None,
        starts: Sequence[Fit] | None = None,
        advance: Advance = lambda amount: None,
    ) -> list[Fit]:
        """`starts` only saves time: each machine is still solved to the tolerance."""
        if self.options.multiclass == "crammer-singer":
            assert self.C is not None
            costs = self.C * self.weights * (1 if included is None else included)
            fits = joint_machines(self.plan, self.targets, costs, starts, self.options.tol)
            advance(len(fits))
            return fits

        def fit_machine(machine: int) -> Fit:
            fit = self._fit_machine(machine, included, starts[machine] if starts else None)
            advance(1)
            return fit

        return self.each(fit_machine, self.scheme.code.shape[1])

    def decisions(self, fits: Sequence[Fit], rows: Indices) -> Floats:
        """The machines' decision values at these training records."""
        gram = self.plan.gram if all(fit.weights is None for fit in fits) else self.gram
        return gram.take(rows).score(fold(gram, fits)) + [fit.bias for fit in fits]

    def _fit_machine(self, machine: int, included: Mask | None, start: Fit | None) -> Fit:
        signs = self.scheme.code[self.targets, machine].astype(np.float64)
        rows = np.flatnonzero(signs)
        if included is not None:
            signs *= included
        scale = self.gram.label_scale(signs)
        begin = None
        if start is not None and self.options.penalty == "l1":
            begin = start.weights if scale is None else None
        elif start is not None:
            begin = np.zeros(len(signs))
            begin[start.support] = start.beta
            begin = begin[rows]

        gram = self.plan.gram if scale is None else self.gram
        gram = gram if len(rows) == len(gram) else gram.take(rows)
        if scale is None:
            plan = replace(self.plan, gram=gram)
            fit = self._solve(plan, signs[rows], rows, begin, included is None)
        else:
            assert gram.features is not None
            features = gram.features.scale_columns(scale)
            plan = replace(self.plan, gram=FeatureGram(features))
            if self.options.penalty != "l1":
                plan = make_plan(plan.gram, self.options.solver, _SMALL_MATRIX)
            fit = self._solve(plan, signs[rows], rows, begin, included is None)
            weights = (
                features.combine(fit.support, fit.beta) if fit.weights is None else fit.weights
            )
            fit = replace(fit, weights=weights * scale)
        return replace(fit, support=rows[fit.support])

    def _solve(
        self, plan: Plan, signs: Floats, rows: Indices, start: Floats | None, whole: bool
    ) -> Fit:
        """`start` holds β, or w under the L1 penalty."""
        weights, nu, tol = self.weights[rows], self.options.resolved_nu, self.options.tol
        if self.options.one_class:
            assert nu is not None
            return formulations.one_class_machine(plan, weights, nu, tol)
        if not ((signs > 0).any() and (signs < 0).any()):
            return Fit.constant(float(np.sign(signs.sum())))
        if nu is not None:
            largest = formulations.largest_nu(signs, weights)
            if whole and nu > largest * (1 + 1e-12):
                raise DataError(f"classes this unequal allow --nu of at most {largest:.3g}")
            return formulations.nu_machine(plan, signs, weights, min(nu, largest), tol)
        assert self.C is not None
        if self.options.penalty == "l1":
            return l1_machine(plan.gram, signs, self.C * weights, start, tol)
        return formulations.c_machine(plan, signs, self.C * weights, start, tol)


_SMALL_MATRIX = 1 << 23


def coefficients(fits: Sequence[Fit], records: int) -> Sparse:
    return Sparse.from_rows([(fit.support, fit.beta) for fit in fits], records)


def fold(gram: Gram, fits: Sequence[Fit]) -> object:
    """The machines as `gram.score` takes them."""
    if all(fit.weights is None for fit in fits):
        return gram.fold(coefficients(fits, len(gram)))
    nothing = np.zeros(gram.width or 0)
    return np.stack([nothing if fit.weights is None else fit.weights for fit in fits], axis=1)
