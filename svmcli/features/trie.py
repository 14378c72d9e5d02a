"""Runs of symbols (k-mers, word n-grams) of any length and alphabet, numbered by a prefix tree."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmcli.arrays import Array, Floats, Indices
from svmcli.features import _ngrams
from svmcli.features._numbering import Numbering
from svmcli.sparse import Sparse

MAX_DEPTH = 256


@dataclass(frozen=True)
class Stream:
    """Records' symbols end to end. A negative one breaks a run, and one follows each record."""

    symbols: Array
    offsets: Indices

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Indices:
        return np.diff(self.offsets) - 1

    @property
    def positions(self) -> Indices:
        """Each symbol's place in its own record."""
        return np.arange(len(self.symbols)) - np.repeat(self.offsets[:-1], self.lengths + 1)


class Trie:
    """Node i is the run of node `parents[i]` plus one symbol. A parent of -1 - r is root r."""

    def __init__(self, keys: Array | None = None) -> None:
        self.keys = np.empty(0, np.uint64) if keys is None else keys
        self.parents = (self.keys >> np.uint64(32)).astype(np.int32)
        self.depths = _ngrams.depths(self.parents)
        if self.depths.max(initial=0) > MAX_DEPTH:
            raise ValueError("the tree is too deep")

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def _numbering(self) -> Numbering:
        return Numbering(self.keys)

    def walk(
        self, stream: Stream, depth: int, roots: Indices | None = None
    ) -> tuple[Trie, Indices]:
        """This trie extended by the stream's runs, and the longest run from each position."""
        numbering = self._numbering.copy()
        leaves = _ngrams.walk(numbering, stream.symbols.astype(np.int32, copy=False), roots, depth)
        return (self if numbering.size == len(self) else Trie(numbering.keys())), leaves

    def count(
        self, leaves: Indices, offsets: Indices, shortest: int = 1, weights: Floats | None = None
    ) -> Sparse:
        """Each record's runs, in one column for each node at least `shortest` deep."""
        counted = self.depths >= shortest
        column_of = np.where(counted, np.cumsum(counted) - 1, -1).astype(np.int32)
        per_leaf = max(0, int(self.depths.max(initial=0)) - shortest + 1)
        most = int(offsets[-1] - offsets[0]) * per_leaf
        return tallied(
            lambda out: _ngrams.tally(leaves, offsets, self.parents, column_of, weights, out),
            (len(offsets) - 1, int(counted.sum())),
            most,
        )

    def names(self, spell: Callable[[int], str], separator: str = "") -> list[str]:
        """Every node's run, with each symbol written by `spell`."""
        names: list[str] = []
        symbols = self.keys.astype(np.int32).tolist()
        for parent, symbol in zip(self.parents.tolist(), symbols, strict=True):
            names.append(spell(symbol) if parent < 0 else names[parent] + separator + spell(symbol))
        return names

    def roots(self) -> Indices:
        """The root above each node."""
        above = self.parents.copy()
        while (inner := above >= 0).any():
            above[inner] = above[above[inner]]
        return -1 - above


def tallied(tally: Callable[[Sparse], None], shape: tuple[int, int], most: int) -> Sparse:
    """The matrix that `tally` writes, given room for `most` values. Spare room is not touched."""
    height, width = shape
    room = min(most, height * width) + 1
    out = Sparse(np.zeros(height + 1, np.int64), np.empty(room, np.int32), np.empty(room), width)
    tally(out)
    used = slice(out.offsets[-1])
    return Sparse(out.offsets, out.columns[used], out.values[used], width)
