"""A training set from peaks: a window around each, and matched windows from elsewhere."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from svmcli.analysis.genome.intervals import Interval
from svmcli.analysis.genome.negatives import Background
from svmcli.analysis.genome.reference import Genome
from svmcli.errors import DataError, warn

POSITIVE, NEGATIVE = "positive", "negative"

_COMPLEMENTS = str.maketrans("ACGTRYKMBDHVacgtrykmbdhv", "TGCAYRMKVHDBtgcayrmkvhdb")


class Example(NamedTuple):
    window: Interval
    label: str
    sequence: str

    @property
    def name(self) -> str:
        """As `bedtools getfasta` gives it."""
        window = self.window
        return f"{window.chromosome}:{window.start}-{window.end}{'(-)' * window.reverse}"

    def fasta(self) -> str:
        return f">{self.name} label={self.label}\n{self.sequence}\n"

    def bed(self) -> str:
        chromosome, start, end, _, reverse = self.window
        return f"{chromosome}\t{start}\t{end}\t{self.label}\t0\t{'-' if reverse else '+'}\n"


@dataclass(frozen=True)
class Extraction:
    width: int
    negatives: int  # for each peak
    stranded: bool
    seed: int

    def examples(
        self, genome: Genome, peaks: Sequence[Interval], excluded: Sequence[Interval]
    ) -> list[Example]:
        windows = [self._window(peak, genome) for peak in peaks]
        examples = list(self._positives(genome, windows))
        if not examples:
            raise DataError(f"no peak has {self.width:,} known bases around it; lower --width")
        if lost := len(peaks) - len(examples):
            warn(
                f"left out {lost:,} of {len(peaks):,} peaks, whose windows are mostly N or longer "
                "than their chromosome"
            )
        if not self.negatives:
            return examples
        background = Background(genome, self.width, [*peaks, *windows, *excluded], self.seed)
        sequences = [example.sequence for example in examples]
        found = background.matching(sequences, self.negatives, {p.chromosome for p in peaks})
        return examples + [Example(w, NEGATIVE, genome.fetch(*w[:3])) for w in found]

    def _window(self, peak: Interval, genome: Genome) -> Interval:
        """Centred on the summit, but moved inwards at a chromosome's ends."""
        reverse, length = peak.reverse and self.stranded, genome.lengths[peak.chromosome]
        # On either strand, the summit is the base at index width // 2 of the sequence.
        start = max(0, min(peak.summit - (self.width - reverse) // 2, length - self.width))
        return peak._replace(start=start, end=min(length, start + self.width), reverse=reverse)

    def _positives(self, genome: Genome, windows: Sequence[Interval]) -> Iterator[Example]:
        for window in windows:
            if window.end - window.start < self.width:
                continue
            letters = genome.fetch(*window[:3])
            if 2 * letters.upper().count("N") <= self.width:
                turned = letters.translate(_COMPLEMENTS)[::-1] if window.reverse else letters
                yield Example(window, POSITIVE, turned)
