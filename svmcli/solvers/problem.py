"""The problem that every solver is given:

    minimise ½ βᵀKβ + linearᵀβ,  subject to  lower ≤ β ≤ upper,  keeping Σβ as it starts.

For the C-SVM, β = yα and linear = -y. With `groups`, the sum is kept within each (the nu-SVM).
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from svmcli.arrays import Floats, Indices, Mask
from svmcli.kernels.gram import Gram


@dataclass(frozen=True)
class Problem:
    linear: Floats
    lower: Floats
    upper: Floats
    start: Floats
    groups: Mask | None = None

    @classmethod
    def classification(cls, signs: Floats, costs: Floats, start: Floats | None = None) -> Problem:
        """A record of sign 0 takes no part. `start` may be the answer to a neighbouring problem."""
        lower, upper = np.where(signs < 0, -costs, 0.0), np.where(signs > 0, costs, 0.0)
        beta = np.zeros(len(signs))
        if start is not None:
            beta = restore_sum(np.clip(start, lower, upper), lower, upper, 0)
        return cls(-signs, lower, upper, beta)


@dataclass
class Iterate:
    """A feasible point and its gradient. `rows` says which of the problem's variables these are."""

    beta: Floats
    gradient: Floats
    lower: Floats
    upper: Floats
    groups: Mask | None
    rows: Indices

    def __len__(self) -> int:
        return len(self.beta)

    def take(self, rows: Indices) -> Iterate:
        fields = {name: value[rows] for name, value in vars(self).items() if value is not None}
        return replace(self, **fields)

    @property
    def free(self) -> Mask:
        return (self.beta > self.lower) & (self.beta < self.upper)

    def movable(self) -> list[tuple[Mask, Mask]]:
        """For each group, the variables that may rise and those that may fall."""
        rising, falling = self.beta < self.upper, self.beta > self.lower
        if self.groups is None:
            return [(rising, falling)]
        return [(rising & group, falling & group) for group in (self.groups, ~self.groups)]

    def extremes(self, rising: Mask, falling: Mask) -> tuple[float, float]:
        """The most violating pair's gradients: the least that may rise, the most that may fall."""
        return (
            float(np.where(rising, self.gradient, np.inf).min()),
            float(np.where(falling, self.gradient, -np.inf).max()),
        )

    def gap(self) -> float:
        """The stopping test of every solver, as in LIBSVM: zero or less at the optimum."""
        return max(most - least for least, most in (self.extremes(*m) for m in self.movable()))

    def unsettled(self, reach: float = np.inf) -> Indices:
        """The variables that are free, or belong to some violating pair.

        Those that press on their bound by more than `reach` are left out too.
        """
        keep = np.zeros(len(self), np.bool_)
        for (rising, falling), level in zip(self.movable(), self.levels(), strict=True):
            least, most = self.extremes(rising, falling)
            least, most = max(least, level - reach), min(most, level + reach)
            keep |= rising & (self.gradient <= most) | falling & (self.gradient >= least)
        return np.flatnonzero(keep)

    def levels(self) -> list[float]:
        """Each group's multiplier: the gradient that its free variables share at the optimum."""
        levels = []
        for rising, falling in self.movable():
            inside = self.gradient[rising & falling]
            ends = [end for end in self.extremes(rising, falling) if np.isfinite(end)]
            levels.append(float(inside.mean() if len(inside) else np.mean(ends or [0])))
        return levels


class Method(Protocol):
    name: str
    stage: float  # how many times smaller each stage makes the gap
    reach: float  # a variable that presses on its bound by this many targets sits a stage out

    @property
    def exhausted(self) -> bool:
        """Whether it has used all the work that one problem deserves."""

    def improve(self, gram: Gram, point: Iterate, target: float) -> None:
        """Moves `point` towards a gap of `target`. It may return early, to be called again."""


def restore_sum(beta: Floats, lower: Floats, upper: Floats, total: float) -> Floats:
    """A point near `beta` that sums to `total`, moving as few variables off a bound as it can."""
    excess = beta.sum() - total
    # No variable needs more room than the whole excess, which also keeps infinite bounds out.
    room = np.minimum(beta - lower if excess > 0 else upper - beta, abs(excess))
    for movable in ((beta > lower) & (beta < upper), beta * excess > 0, True):
        share = room * movable
        if share.sum() >= abs(excess) > 0:
            return np.clip(beta - excess * share / share.sum(), lower, upper)
    return np.clip(beta - np.sign(excess) * room, lower, upper)
