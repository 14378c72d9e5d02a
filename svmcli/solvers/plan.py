"""Which solver to use, and which kernel values to keep, by estimated cost."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import inf

import numpy as np

from svmcli.arrays import Indices
from svmcli.kernels.explicit import FeatureGram
from svmcli.kernels.gram import Gram
from svmcli.solvers.cache import CachedGram, RowStore, entry_bytes
from svmcli.solvers.coordinate import Coordinate
from svmcli.solvers.gradient import Gradient
from svmcli.solvers.problem import Method
from svmcli.solvers.smo import ONE_BLOCK, Smo

_PRODUCTS_A_SOLVE = {"coordinate": 15, "gradient": 50, "smo": 300}  # typical, not limits
_OWN_CACHE = 1 << 25  # bytes
_STORING = 6.0  # nanoseconds an entry, mostly for the first touch of its memory


@dataclass(frozen=True)
class Plan:
    gram: Gram
    solver: str
    patience: int = 1  # how long a first-order method goes on before SMO takes over

    @property
    def shareable(self) -> bool:
        """Whether several problems may be solved on it at once."""
        return not isinstance(self.gram, CachedGram) or self.gram.store.complete

    def take(self, rows: Indices) -> Plan:
        return replace(self, gram=self.gram.take(rows))

    def gram_for_one(self) -> Gram:
        """For a single problem. A pair of classes has short rows, which are cheap to keep."""
        gram = self.gram
        slow = gram.product_cost == inf and gram.entry_cost > _STORING
        if slow and len(gram) > ONE_BLOCK and 8 * len(gram) ** 2 <= _OWN_CACHE:
            return CachedGram(RowStore(gram, _OWN_CACHE))
        return gram

    def methods(self) -> list[Method]:
        """In turn: each goes on from where the one before gave up."""
        smo = Smo(len(self.gram))
        if self.solver == "coordinate":
            return [Coordinate(self.patience * (150 * self.gram.product_cost + 1e7)), smo]
        if self.solver == "gradient":
            return [Gradient(self.patience * 1500), smo]
        return [smo]


def make_plan(gram: Gram, solver: str, memory: int, solves: float = 1) -> Plan:
    """`solves` is the number of problems to come, each counted by its share of the records."""
    if solver not in ("auto", "smo"):
        return Plan(_suited(gram, solver), solver, patience=20)
    size = len(gram)
    direct = "smo" if solver == "smo" else _first_order(gram)
    direct_cost = solves * min(
        _PRODUCTS_A_SOLVE[direct] * gram.product_cost, size**2 * gram.entry_cost / 2
    )
    # SMO's own steps count in full only against a solver that does not take them.
    steps = solves * size * min(size, 2000) * (1 if direct == "smo" else 6)
    whole_cost = size**2 * (gram.entry_cost / 2 + _STORING) + steps
    small = size <= ONE_BLOCK and whole_cost < 2e8
    if entry_bytes(gram) * size**2 <= memory and (small or whole_cost < direct_cost):
        store = RowStore(gram, memory)
        store.fill()
        return Plan(CachedGram(store), "smo")
    if gram.product_cost == inf and gram.entry_cost > 2 * _STORING:
        return Plan(CachedGram(RowStore(gram, memory)), "smo")
    return Plan(_suited(gram, direct), direct)


def _suited(gram: Gram, solver: str) -> Gram:
    """Coordinate descent reads the features, so they are listed once for all its problems."""
    if solver != "coordinate" or isinstance(gram, FeatureGram):
        return gram
    features = gram.features
    assert features is not None
    return FeatureGram(features, squares=gram.diagonal())


def _first_order(gram: Gram) -> str:
    if gram.product_cost == inf:
        return "smo"
    if gram.width is None:
        return "gradient"
    sample = gram.take(np.linspace(0, len(gram) - 1, 64, dtype=np.int64)).features
    assert sample is not None
    listed_cost = 2 * len(sample.values) * len(gram) / len(sample)
    return "coordinate" if listed_cost < 3 * gram.product_cost else "gradient"
