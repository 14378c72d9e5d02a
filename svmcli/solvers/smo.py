"""Working-set SMO, for any kernel.

Each round takes the worst violators and the last round's free variables, optimises them on their
own block of the kernel matrix, and updates every gradient with one product.
"""

from __future__ import annotations

from math import inf

import numpy as np

from svmcli import parallel
from svmcli.arrays import Floats, Indices, Mask
from svmcli.kernels.gram import Gram
from svmcli.solvers import _smo
from svmcli.solvers.problem import Iterate

ONE_BLOCK = 512
_ITERATIONS_AT_ONCE = 100_000
_ROUNDS_AT_ONCE = 500


class Smo:
    name = "smo"
    stage, reach = 10.0, inf

    def __init__(self, size: int) -> None:
        self.iterations_left = 20_000_000 + 1000 * size
        self.rounds_left = 5000 + size

    @property
    def exhausted(self) -> bool:
        return min(self.iterations_left, self.rounds_left) <= 0

    def improve(self, gram: Gram, point: Iterate, target: float) -> None:
        if len(point) <= ONE_BLOCK:
            self._optimise(gram.tiled_block(gram), point, target, 5 * _ITERATIONS_AT_ONCE)
            return
        size = _working_size(gram)
        carried: Indices = np.empty(0, np.int64)
        for _ in range(_ROUNDS_AT_ONCE):
            gap = point.gap()
            if not gap >= target or self.exhausted:
                return
            working = _working_set(point, carried, size)
            part, block = point.take(working), gram.take(working)
            self._optimise(block.tiled_block(block), part, max(0.9 * target, gap / 10), 100 * size)
            change = part.beta - point.beta[working]
            point.beta[working] = part.beta
            point.gradient += gram.times(working[change != 0], change[change != 0])
            carried = working[part.free][: size // 2]

    def _optimise(self, block: Floats, point: Iterate, target: float, limit: int) -> None:
        parallel.checkpoint()
        self.iterations_left -= _smo.optimise(block, point, target, limit)
        self.rounds_left -= 1


def _working_size(gram: Gram) -> int:
    """Large enough that the block, which costs its square, is not lost beside the product."""
    if gram.product_cost < inf:
        return 1024 if gram.product_cost > 512**2 * gram.entry_cost * 4 else 512
    return int(np.clip(len(gram) // 96 * 8, 128, 512))


def _working_set(point: Iterate, carried: Indices, size: int) -> Indices:
    """The new violators first, so that the oldest members are the first to be dropped."""
    available = np.ones(len(point), np.bool_)
    available[carried] = False
    sides = [
        (movable, sign)
        for rising, falling in point.movable()
        for movable, sign in ((rising, 1.0), (falling, -1.0))
    ]
    chosen = []
    for movable, sign in sides:
        worst = _least(
            sign * point.gradient, movable & available, (size - len(carried)) // len(sides)
        )
        available[worst] = False
        chosen.append(worst)
    return np.concatenate([*chosen, carried])


def _least(values: Floats, among: Mask, count: int) -> Indices:
    candidates = np.flatnonzero(among)
    if len(candidates) <= count:
        return candidates
    return candidates[np.argpartition(values[candidates], count)[:count]]
