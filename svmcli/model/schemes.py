"""How machines of two classes make a classifier of many."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmcli.arrays import Array, Floats, Indices
from svmcli.errors import DataError

MAX_PAIRWISE_CLASSES = 500


@dataclass(frozen=True)
class Scheme:
    """`code[c, m]` is the side, +1 or -1, that machine m puts class c on, or 0 if it ignores it."""

    name: str
    code: Array

    @classmethod
    def of(cls, name: str, classes: int, seed: int = 0) -> Scheme:
        if name in ("binary", "one-class"):
            return cls(name, np.array([[-1], [1]], np.int8))
        if name in ("ovr", "crammer-singer"):
            return cls(name, 2 * np.eye(classes, dtype=np.int8) - 1)
        if name == "ecoc":
            return cls(name, _error_correcting_code(classes, seed))
        if classes > MAX_PAIRWISE_CLASSES:
            raise DataError(
                f"{classes} classes are too many for a machine for each pair (the limit is "
                f"{MAX_PAIRWISE_CLASSES}); use --multiclass ovr"
            )
        first, second = np.triu_indices(classes, 1)
        identity = np.eye(classes, dtype=np.int8)
        return cls(name, identity[:, first] - identity[:, second])

    @property
    def pairwise(self) -> bool:
        return self.name in ("ovo", "ovo-libsvm", "dag")

    def machine_names(self, classes: list[str]) -> list[str]:
        def side(members: Array) -> str:
            if members.sum() == len(classes) - 1 > 1:
                return "rest"
            return ", ".join(classes[index] for index in np.flatnonzero(members))

        return [f"{side(column > 0)} vs {side(column < 0)}" for column in self.code.T]

    def class_scores(self, decisions: Floats) -> Floats:
        """Each class's own machine, or else the mean of those that know it, turned its way."""
        if self.name in ("ovr", "crammer-singer"):
            return decisions
        return decisions @ self._averaging

    def choose(self, decisions: Floats, class_scores: Floats) -> Indices:
        if self.name == "dag":
            return self._eliminate(decisions)
        if self.pairwise:
            votes = np.where(decisions > 0, 1.0, -1.0) @ self.code.T
            if self.name == "ovo-libsvm":  # an imported model gives a tie to the first class
                return votes.argmax(axis=1)
            return np.where(votes == votes.max(axis=1)[:, None], class_scores, -np.inf).argmax(
                axis=1
            )
        return class_scores.argmax(axis=1)

    @cached_property
    def _averaging(self) -> Floats:
        return self.code.T / np.abs(self.code).sum(axis=1, dtype=np.float64)

    def _eliminate(self, decisions: Floats) -> Indices:
        """The first and last classes standing meet, until one is left (Platt et al., 2000)."""
        classes = len(self.code)
        machine_of = np.zeros((classes, classes), np.int64)
        machine_of[np.triu_indices(classes, 1)] = np.arange(self.code.shape[1])
        records = np.arange(len(decisions))
        first, last = np.zeros(len(decisions), np.int64), np.full(len(decisions), classes - 1)
        for _ in range(classes - 1):
            first_wins = decisions[records, machine_of[first, last]] > 0
            first, last = first + ~first_wins, last - first_wins
        return first


def _error_correcting_code(classes: int, seed: int) -> Array:
    """Every split of up to six classes; else, of some random even splits, the most distinct."""
    if classes <= 6:
        splits = np.arange(1, 2 ** (classes - 1))
        return (2 * (splits >> np.arange(classes)[:, None] & 1) - 1).astype(np.int8)
    random = np.random.default_rng(seed)
    halves = np.where(np.arange(classes) % 2, 1.0, -1.0)
    machines = int(np.ceil(10 * np.log2(classes)))
    drawn = random.permuted(np.tile(halves[:, None], 20 * machines), axis=0)
    splits = np.unique(drawn * drawn[0], axis=1)  # a split and its mirror image are one machine
    codes = [random.choice(splits, machines, replace=False, axis=1) for _ in range(50)]
    return min(codes, key=lambda code: np.triu(code @ code.T, 1).max()).astype(np.int8)
