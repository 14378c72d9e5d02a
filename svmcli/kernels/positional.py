"""k-mers of every length j up to k, matched only within the same window of positions.

Length j weighs 2 (k - j + 1) / (k (k + 1)), so width 1 gives the weighted-degree kernel. Wider
windows are laid twice, half a window apart, and the two are averaged.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from svmcli.arrays import Array, Floats, Indices, spans
from svmcli.features import _ngrams, alphabets
from svmcli.features.trie import Stream, Trie
from svmcli.kernels import _panels
from svmcli.kernels.base import Defaults, Kernel
from svmcli.kernels.explicit import FeatureGram
from svmcli.kernels.gram import WIDE_TILE, Gram
from svmcli.kernels.parameters import one_of, whole
from svmcli.kernels.single import SequenceKernel
from svmcli.records import Records
from svmcli.sparse import Sparse

_RECORDS_AT_ONCE = 4096


@dataclass(frozen=True, kw_only=True)
class Positional(SequenceKernel):
    name = "positional"

    k: int = whole(6, 1, 32, "the longest k-mer", shown=True)
    width: int = whole(1, 1, 1_000_000, "the positions in a window")
    anchor: str = one_of("start", ("start", "center", "end"), "where unequal lengths line up")

    def _fit(self, records: Records, defaults: Defaults) -> tuple[Kernel, Gram]:
        kernel = self.with_alphabet(records)
        trie, leaves = kernel._walk(Trie(), records)
        return kernel.having_learned(trie=trie.keys), kernel._gram(trie, trie, leaves)

    def _bind(self, records: Records) -> Gram:
        return self._gram(self._trie, *self._walk(self._trie, records))

    @property
    def explicit(self) -> bool:
        return True

    def feature_names(self) -> list[str]:
        """`TATA@12` starts 12 letters after the anchor; `TATA@10..19` anywhere in that window."""
        kmers = self._trie.names(partial(alphabets.spell, str(self.alphabet)))
        zigzag, tiling = np.divmod(self._trie.roots(), 2)
        windows = np.where(zigzag % 2, -(zigzag + 1) // 2, zigzag // 2)
        firsts = (windows * self.width - tiling * (self.width // 2)).tolist()
        return [
            f"{kmer}@{first}" + (f"..{first + self.width - 1}" if self.width > 1 else "")
            for kmer, first in zip(kmers, firsts, strict=True)
        ]

    @cached_property
    def _trie(self) -> Trie:
        return Trie(self.learned["trie"])

    @property
    def tilings(self) -> int:
        return 1 if self.width == 1 else 2

    def _walk(self, trie: Trie, records: Records) -> tuple[Trie, Sparse]:
        """Each record's longest k-mer at each position, under the root of its window."""
        forward = self.values_in(records)
        strands = [forward]
        if self.strand == "both":
            strands.append([alphabets.reverse_complement(value) for value in forward])
        found = []
        for values in strands:
            stream = alphabets.encode(values, str(self.alphabet), records.ids)
            for tiling in range(self.tilings):
                trie, leaves = trie.walk(stream, self.k, self.roots(stream, tiling))
                found.append(leaves)
        leaves = np.stack(found, axis=1).ravel()
        matrix = Sparse(stream.offsets * len(found), leaves, np.ones(len(leaves)), len(trie))
        return trie, matrix.keep(leaves >= 0)

    def roots(self, stream: Stream, tiling: int) -> Indices:
        """The trie's root for each letter of the stream: the number of its window."""
        origins = {
            "start": 0 * stream.lengths,
            "center": stream.lengths // 2,
            "end": stream.lengths,
        }
        positions = stream.positions - np.repeat(origins[self.anchor], stream.lengths + 1)
        windows = (positions + tiling * (self.width // 2)) // self.width
        zigzag = np.where(windows < 0, -2 * windows - 1, 2 * windows)
        return (2 * zigzag + tiling).astype(np.int32)

    def _gram(self, known: Trie, extended: Trie, leaves: Sparse) -> Gram:
        points, unit = self.k - extended.depths + 1, 2 / (self.k * (self.k + 1) * self.tilings)
        squares, weighed = [np.empty(0)], unit * points.astype(np.float64)
        for span in spans(len(leaves), _RECORDS_AT_ONCE):
            counts = extended.count(leaves.columns, leaves.offsets[span.start : span.stop + 1])
            squares.append(counts.with_values(counts.values**2).times(weighed))

        nodes = leaves.columns.copy()
        while len(unseen := np.flatnonzero(nodes >= len(known))):
            nodes[unseen] = extended.parents[nodes[unseen]]
        leaves = replace(leaves, columns=nodes, width=len(known)).keep(nodes >= 0)
        weights = _Weights(points[: len(known)].astype(np.uint16), unit, self.k * (self.k + 1) // 2)
        return PrefixGram(known, weights, leaves, np.concatenate(squares))


@dataclass(frozen=True)
class _Weights:
    """Each node of a trie weighs a whole number of units."""

    points: Array
    unit: float
    most_on_a_path: int

    @cached_property
    def roots(self) -> Floats:
        return np.sqrt(self.unit * self.points)


class PrefixGram(Gram):
    """Keeps only the longest k-mer at each position, since the trie gives the shorter ones.

    That makes it k times smaller than its features, and its products k times faster.
    """

    def __init__(self, trie: Trie, weights: _Weights, leaves: Sparse, squares: Floats) -> None:
        self.trie, self.weights, self.leaves, self.squares = trie, weights, leaves, squares
        self.width = len(trie)

    def diagonal(self) -> Floats:
        return self.squares

    def block(self, other: PrefixGram) -> Floats:
        if len(other) < len(self):
            return other.block(self).T.copy()
        if not (self._countable and other._suits_panels):
            return self._listed.block(other._listed)
        block, weights = np.empty((len(self), len(other))), self.weights
        _panels.prefix_block(
            self.leaves, other.leaves, self.trie.parents, weights.points, weights.unit, block
        )
        return block

    def take(self, rows: Indices) -> PrefixGram:
        return PrefixGram(self.trie, self.weights, self.leaves.take(rows), self.squares[rows])

    @property
    def features(self) -> Sparse:
        counts = self.trie.count(self.leaves.columns, self.leaves.offsets)
        return counts.scale_columns(self.weights.roots)

    @cached_property
    def _listed(self) -> FeatureGram:
        return FeatureGram(self.features, squares=self.squares)

    @property
    def entry_cost(self) -> float:
        leaves, count = len(self.leaves.columns), max(1, len(self))
        if self._suits_panels:
            return 1 + (0.05 * leaves + 0.5 * len(self.trie)) / count
        return 1 + 0.6 * leaves / count

    @property
    def tile_shape(self) -> tuple[int, int]:
        return WIDE_TILE if self._suits_panels else super().tile_shape

    @cached_property
    def _countable(self) -> bool:
        return self.leaves.lengths.max(initial=0) * self.weights.most_on_a_path <= _panels.LARGEST

    @property
    def _suits_panels(self) -> bool:
        """Whether the records are worth a pass over the whole trie."""
        return len(self.leaves.columns) > len(self.trie) and self._countable

    @property
    def product_cost(self) -> float:
        return 3.0 * len(self.leaves.columns) + 5 * len(self.trie)

    def fold(self, coefficients: Sparse) -> Floats:
        weights = coefficients.times_sparse(self.leaves)
        for row in weights:
            _ngrams.add_to_ancestors(self.trie.parents, row)
        return np.ascontiguousarray((weights * self.weights.roots).T)

    def score(self, folded: Any) -> Floats:
        totals = np.ascontiguousarray(folded * self.weights.roots[:, None])
        _ngrams.add_to_descendants(self.trie.parents, totals)
        return self.leaves.times(totals)
