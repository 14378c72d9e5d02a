"""A model's score along a genome, as bedGraph, or as BED where it passes a threshold.

Windows start at multiples of the step, and each gives its score to its central `step` bases.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from svmcli import progress
from svmcli.analysis.genome.intervals import Interval, merged
from svmcli.analysis.genome.reference import Genome
from svmcli.analysis.genome.scorer import Scorer
from svmcli.analysis.workers import Pool
from svmcli.arrays import Floats, Indices
from svmcli.errors import UsageError, warn
from svmcli.io.rows import format_rows

_BASES_AT_ONCE = 1 << 18
_WINDOWS_AT_ONCE = 1 << 13


class Stretch(NamedTuple):
    chromosome: str
    start: int
    letters: str


class Track(NamedTuple):
    chromosome: str
    starts: Indices  # of the windows
    scores: Floats
    windows: int  # counting those left out


class Hit(NamedTuple):
    chromosome: str
    start: int
    end: int
    score: float


@dataclass(frozen=True)
class Scan:
    scorer: Scorer
    step: int
    min_score: float | None = None
    min_probability: float | None = None

    def __post_init__(self) -> None:
        if self.step > self.scorer.window:
            raise UsageError(f"--step {self.step} exceeds the window of {self.scorer.window}")
        if self.min_probability is not None and self.scorer.model.calibration is None:
            raise UsageError("--min-probability needs a calibrated model; try --min-score")

    @property
    def _margin(self) -> int:
        return (self.scorer.window - self.step) // 2

    def run(
        self, genome: Genome, regions: Sequence[Interval] | None, pool: Pool
    ) -> Iterator[bytes]:
        runs = list(self._runs(genome, regions))
        with progress.task("Scanning", sum(len(starts) for _, starts in runs)) as advance:

            def tracks() -> Iterator[Track]:
                for track in pool.map(_score, self, self._stretches(genome, runs)):
                    advance(track.windows)
                    yield track

            if self.min_score is None and self.min_probability is None:
                yield from map(self._bed_graph, tracks())
            else:
                label = "_".join(self.scorer.model.classes[self.scorer.target].split())
                for name, start, end, score in self._hits(tracks()):
                    yield f"{name}\t{start}\t{end}\t{label}\t{score:.6g}\n".encode()

    def _runs(
        self, genome: Genome, regions: Sequence[Interval] | None
    ) -> Iterator[tuple[str, range]]:
        """The windows' starts, by chromosome in the order that `bedGraphToBigWig` wants."""
        spans: dict[str, list[tuple[int, int]]] = {}
        if regions is None:
            spans = {name: [(0, length)] for name, length in genome.lengths.items()}
        for region in regions or ():
            spans.setdefault(region.chromosome, []).append((region.start, region.end))
        short = []
        for name in sorted(spans):
            for start, end in merged(spans[name]):
                first = -(-max(0, start - self._margin) // self.step) * self.step
                last = min(
                    end - self.step - self._margin, genome.lengths[name] - self.scorer.window
                )
                if first <= last:
                    yield name, range(first, last + 1, self.step)
                else:
                    short.append(name if regions is None else f"{name}:{start}-{end}")
        if short:
            what = "sequences are" if regions is None else "regions are"
            warn(
                f"{len(short):,} of the {what} too short for a window of {self.scorer.window} at "
                f"--step {self.step}; the first is {short[0]}"
            )

    def _stretches(self, genome: Genome, runs: list[tuple[str, range]]) -> Iterator[Stretch]:
        size = min(_WINDOWS_AT_ONCE, _BASES_AT_ONCE // self.step + 1)
        for name, starts in runs:
            for at in range(0, len(starts), size):
                part = starts[at : at + size]
                yield Stretch(
                    name, part[0], genome.fetch(name, part[0], part[-1] + self.scorer.window)
                )

    def _bed_graph(self, track: Track) -> bytes:
        starts = track.starts + self._margin
        names = [track.chromosome] * len(starts)
        columns = ("chrom", "start", "end", "score")
        return format_rows(columns, [names, starts, starts + self.step, track.scores], "tsv")

    def _hits(self, tracks: Iterable[Track]) -> Iterator[Hit]:
        """Whole windows, joined where they overlap or touch, with the best score among them."""
        hit = None
        for name, starts, scores, _ in tracks:
            for start, score in zip(starts.tolist(), scores.tolist(), strict=True):
                end = start + self.scorer.window
                if hit and hit.chromosome == name and start <= hit.end:
                    hit = Hit(name, hit.start, end, max(score, hit.score))
                    continue
                if hit:
                    yield hit
                hit = Hit(name, start, end, score)
        if hit:
            yield hit


def _score(scan: Scan, stretch: Stretch) -> Track:
    scorer, window = scan.scorer, scan.scorer.window
    sequence = scorer.cleaned(stretch.letters)
    starts = np.arange(0, len(sequence) - window + 1, scan.step)
    count = len(starts)
    if scorer.unknown in sequence:
        gaps = np.flatnonzero(np.frombuffer(sequence.encode(), np.uint8) == ord(scorer.unknown))
        inside = np.searchsorted(gaps, starts + window) - np.searchsorted(gaps, starts)
        starts = starts[2 * inside <= window]
    if not len(starts):
        return Track(stretch.chromosome, starts, np.empty(0), count)
    decisions = scorer.along(stretch.chromosome, sequence, starts)
    scores = scorer.scores(decisions)
    kept = np.ones(len(starts), np.bool_)
    if scan.min_score is not None:
        kept &= scores >= scan.min_score
    if scan.min_probability is not None:
        kept &= scorer.probabilities(decisions) >= scan.min_probability
    return Track(stretch.chromosome, stretch.start + starts[kept], scores[kept], count)
