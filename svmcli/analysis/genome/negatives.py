"""Background windows that match the peaks in GC and repeat share, so neither gives a peak away."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from svmcli import progress
from svmcli.analysis.genome.intervals import Interval, merged
from svmcli.analysis.genome.reference import Genome
from svmcli.arrays import Array, Indices, Mask, offsets_of
from svmcli.errors import DataError, warn

# Windows are sorted into cells by their shares: GC in steps of 1%, repeats in steps of 5%.
_GC_STEPS, _REPEAT_STEPS = 100, 20
_CELLS = (_GC_STEPS + 1) * (_REPEAT_STEPS + 1)
_GC_TOLERANCE, _REPEAT_TOLERANCE = 2, 2  # steps
_BLOCK = 32  # windows fetched together
_BASES_AT_ONCE = 1 << 22
_CHOICE = 30  # candidates seen for each one taken, at least, which spreads them over the genome

_GC, _REPEAT, _AMBIGUOUS = 1, 2, 4
_TRAITS = bytes(
    _GC * (letter in "CGcg") + _REPEAT * letter.islower() + _AMBIGUOUS * (letter not in "ACGTacgt")
    for letter in map(chr, range(256))
)


def _cells(letters: str, width: int) -> tuple[Indices, Mask]:
    """Of windows laid end to end: each one's cell, and whether it has only A, C, G and T."""
    traits = np.frombuffer(letters.encode().translate(_TRAITS), np.uint8).reshape(-1, width)
    gc, repeats = ((traits & t).sum(axis=1, dtype=np.int32) / (t * width) for t in (_GC, _REPEAT))
    cells = np.rint(gc * _GC_STEPS) * (_REPEAT_STEPS + 1) + np.rint(repeats * _REPEAT_STEPS)
    return cells.astype(np.int16), traits.max(axis=1) < _AMBIGUOUS


class Background:
    """The genome as a tiling of windows. A place counts bases across all the chromosomes."""

    def __init__(self, genome: Genome, width: int, avoided: Sequence[Interval], seed: int) -> None:
        self.genome, self.width, self.random = genome, width, np.random.default_rng(seed)
        self.names = list(genome.lengths)
        self.offsets = offsets_of(list(genome.lengths.values()))
        offset = dict(zip(self.names, self.offsets.tolist(), strict=False))
        spans = ((offset[a.chromosome] + a.start, offset[a.chromosome] + a.end) for a in avoided)
        self.avoided = np.array([*merged(spans), (self.offsets[-1],) * 2])

    def matching(self, sequences: Sequence[str], each: int, usual: set[str]) -> list[Interval]:
        """`each` windows for every sequence, in their order. The `usual` chromosomes come first."""
        wanted = np.repeat(_cells("".join(sequences), self.width)[0], each)
        places, cells = self._candidates(np.bincount(wanted, minlength=_CELLS), usual)
        if len(places) < len(wanted):
            raise DataError(
                f"has room for {len(places):,} negatives clear of the peaks, and {len(wanted):,} "
                "are wanted; lower --negatives or --width",
                self.genome.source,
            )
        found = self._nearest_cells(wanted, np.bincount(cells, minlength=_CELLS))
        # The k-th request for a cell gets that cell's k-th candidate, in a shuffled order.
        shuffled = self.random.permutation(len(places))
        by_cell = shuffled[np.argsort(cells[shuffled], kind="stable")]
        requests = np.argsort(found, kind="stable")
        ranks = np.arange(len(found)) - np.searchsorted(found[requests], found[requests])
        chosen = np.empty(len(found), np.int64)
        chosen[requests] = places[by_cell[np.searchsorted(cells[by_cell], found[requests]) + ranks]]
        return [
            Interval(name, start, start + self.width, start + self.width // 2)
            for name, start in self._located(chosen)
        ]

    def _located(self, places: Indices) -> Iterator[tuple[str, int]]:
        owners = np.searchsorted(self.offsets, places, side="right") - 1
        starts = places - self.offsets[owners]
        return zip(map(self.names.__getitem__, owners.tolist()), starts.tolist(), strict=True)

    def _blocks(self, usual: set[str]) -> Array:
        """The place and number of windows of each run of the tiling, in the order to visit them."""
        groups: tuple[list[Array], ...] = ([], [])
        for name, offset in zip(self.names, self.offsets.tolist(), strict=False):
            length = self.genome.lengths[name]
            phase = self.random.integers(max(1, min(self.width, length - self.width + 1)))
            firsts = np.arange(0, windows := (length - phase) // self.width, _BLOCK)
            block = [offset + phase + firsts * self.width, np.minimum(_BLOCK, windows - firsts)]
            groups[name not in usual].append(np.stack(block, axis=1))
        return np.concatenate([self.random.permutation(np.concatenate(g)) for g in groups if g])

    def _candidates(self, demand: Indices, usual: set[str]) -> tuple[Indices, Indices]:
        """Free windows and their cells, until nearly all the demand is met or the genome ends."""
        blocks, supply = self._blocks(usual), np.zeros(_CELLS, np.int64)
        places, cells = [np.empty(0, np.int64)], [np.empty(0, np.int16)]
        at_once = _BASES_AT_ONCE // (_BLOCK * self.width) + 1
        with progress.task("Finding negatives", len(blocks)) as advance:
            for first in range(0, len(blocks), at_once):
                new_places, new_cells = self._free_windows(blocks[first : first + at_once])
                kept = supply[new_cells] < demand.sum()  # no cell can be asked for more
                places.append(new_places[kept])
                cells.append(new_cells[kept].astype(np.int16))
                supply += np.bincount(new_cells, minlength=_CELLS)
                advance(at_once)
                unmet = np.maximum(0, demand - supply).sum()
                if supply.sum() >= _CHOICE * demand.sum() and unmet <= demand.sum() / 100:
                    break
        return np.concatenate(places), np.concatenate(cells)

    def _free_windows(self, blocks: Array) -> tuple[Indices, Indices]:
        firsts, counts = blocks.T
        runs = zip(self._located(firsts), (counts * self.width).tolist(), strict=True)
        letters = "".join(self.genome.fetch(name, at, at + size) for (name, at), size in runs)
        cells, clean = _cells(letters, self.width)
        numbers = np.arange(len(cells)) - np.repeat(offsets_of(counts)[:-1], counts)
        places = np.repeat(firsts, counts) + numbers * self.width
        upcoming = np.searchsorted(self.avoided[:, 1], places, side="right")
        free = clean & (self.avoided[upcoming, 0] >= places + self.width)
        return places[free], cells[free]

    def _nearest_cells(self, wanted: Indices, supply: Indices) -> Indices:
        """For each request its own cell while that lasts, and then the nearest with any left."""
        gc, repeats = np.divmod(np.arange(_CELLS), _REPEAT_STEPS + 1)
        found, unmet, poor = wanted.copy(), [], 0
        for request in self.random.permutation(len(wanted)).tolist():
            if supply[wanted[request]]:
                supply[wanted[request]] -= 1
            else:
                unmet.append(request)
        for request in unmet:
            cell = wanted[request]
            distances = np.maximum(
                abs(gc - gc[cell]) / _GC_TOLERANCE, abs(repeats - repeats[cell]) / _REPEAT_TOLERANCE
            )
            found[request] = nearest = np.where(supply > 0, distances, np.inf).argmin()
            supply[nearest] -= 1
            poor += distances[nearest] > 1
        if poor > len(wanted) / 20:
            warn(
                f"{poor:,} of {len(wanted):,} negatives differ from their peak by over 2% in GC or "
                "10% in repeats, since the genome has no closer windows left"
            )
        return found
