"""The records that each round trains on and is scored on. Later rounds train on more."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from svmcli.arrays import Indices, Mask
from svmcli.errors import DataError
from svmcli.model.folds import assign_folds
from svmcli.records import Kind, Records

_GROWTH = 3
_ENOUGH_HELD_OUT = 4000  # records; fewer would let the search fit their noise
_FEWEST_TO_SPARE = 2000  # with a validation file, smaller inputs are never split
_FEWEST_IN_CLASS = 30


@dataclass(frozen=True)
class Split:
    training: Records
    held_out: tuple[Records, ...]


@dataclass(frozen=True)
class Round:
    splits: tuple[Split, ...]
    scored_on: str

    @property
    def size(self) -> int:
        return len(self.splits[0].training)

    @property
    def held_out(self) -> int:
        return sum(len(part) for split in self.splits for part in split.held_out)


def first_size(records: Records, effort: float) -> int:
    """Enough to tell kernels apart, but fewer of long records. `effort` is 1 for a full search."""
    strings = [c for c in records.columns if c.kind in (Kind.TEXT, Kind.SEQUENCE)]
    letters = sum(sum(map(len, column.values)) for column in strings) / len(records)
    size = min(4000, 3e6 / (1 + letters)) * min(1, effort)
    return int(max(size, 500, _FEWEST_IN_CLASS * len(set(records.labels or ()))))


def plan_rounds(
    records: Records, validation: Records | None, size: int, folds: int, seed: int
) -> list[Round]:
    """Rounds on subsets, from `size` records up, and then one on all of them."""
    if validation is not None:
        last = Round((Split(records, (validation,)),), "the validation file")
        if len(records) < _FEWEST_TO_SPARE:
            return [last]
    fold_of = assign_folds(records, folds, seed)
    count = int(fold_of.max()) + 1
    if count < 2:
        if validation is None:
            raise DataError("too few distinct records or groups to hold out; give --validation")
        return [last]
    parts = [
        (_evenly(records, fold_of != fold, seed), _evenly(records, fold_of == fold, seed))
        for fold in range(count)
    ]

    def subsets(size: int) -> Round:
        enough, splits = min(_ENOUGH_HELD_OUT, 3 * size // 2), list[Split]()
        extra: tuple[Records, ...] = ()
        if validation is not None:
            order = _evenly(validation, np.ones(len(validation), np.bool_), seed)
            extra = (_first(validation, order, 3 * enough // 4),)
        for training, held in parts:
            if sum(len(part) for split in splits for part in split.held_out) < enough:
                spare = _first(records, held, 3 * enough // 2 - sum(map(len, extra)))
                splits.append(Split(_first(records, training, size), (spare, *extra)))
        return Round(tuple(splits), "spare records" + " and the validation file" * len(extra))

    most, rounds = len(parts[0][0]), []
    while 1.5 * size < most:
        rounds.append(subsets(size))
        size *= _GROWTH
    if validation is not None:
        return [*(rounds or [subsets(most)]), last]
    whole = (Split(_first(records, t, len(t)), (_first(records, h, len(h)),)) for t, h in parts)
    last = Round(tuple(whole), f"{count} folds")
    if len((some_folds := subsets(len(records))).splits) <= count / 2:
        rounds.append(some_folds)
    return [*rounds, last]


def _evenly(records: Records, among: Mask, seed: int) -> Indices:
    """A random order in which every class appears early, and then at its own rate."""
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(among))
    classes = np.unique(records.labels or [], return_inverse=True)[1][shuffled]
    sizes, by_class = np.bincount(classes), np.argsort(classes, kind="stable")
    progress = np.empty(len(shuffled))
    progress[by_class] = np.concatenate([np.arange(size) / size for size in sizes])
    return shuffled[np.argsort(progress, kind="stable")]


def _first(records: Records, order: Indices, count: int) -> Records:
    return records.take(np.sort(order[:count]))
