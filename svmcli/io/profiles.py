"""What a column's values look like. docs/inputs.md states these thresholds."""

import re
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from itertools import chain

import numpy as np

from svmcli.io.chunks import Chunk, folded
from svmcli.io.numbers import readings
from svmcli.io.values import is_nucleotide, is_tree, sample_of
from svmcli.records import Kind

MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = (
    rf"(?i)([a-z]{{3,9}},? )?(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){{1,2}}"
    rf"|\d\d?\.?[- ]{MONTH}[- ](\d\d){{1,2}}|{MONTH} \d\d?,? \d{{4}})"
    r"(,?[T ]\d\d?:\d\d[\d:.]* ?([AP]M)? ?(Z|[A-Z]{3,4}|[-+][\d:]+)?)?"
)
# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han
UNSPACED_SCRIPT = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
SEQUENCE_NAMES = ("sequence", "seq", "dna", "rna", "protein", "peptide")


class Unusable(Enum):
    """Why a column is not a feature."""

    DATES = "dates"
    UNIQUE = "nearly all different"
    EMPTY = "empty"


@dataclass
class Profile:
    """One column over all its chunks, each with that chunk's name for it."""

    name: str
    parts: list[tuple[Chunk, str]]

    @cached_property
    def texts(self) -> list[str]:
        return list(chain.from_iterable(_sound(chunk, name) for chunk, name in self.parts))

    @cached_property
    def sample(self) -> list[str]:
        return sample_of(self.texts)

    @cached_property
    def distinct(self) -> int:
        return len(set(self.texts))

    @cached_property
    def length(self) -> int:
        return _median(list(map(len, self.sample)))

    @property
    def is_lines(self) -> bool:
        return not self.parts[0][0].is_table

    def mostly(self, pattern: str, share: float = 0.9) -> bool:
        matches = sum(map(bool, map(re.compile(pattern, re.DOTALL).fullmatch, self.sample)))
        return 0 < matches >= share * len(self.sample)

    @cached_property
    def numbers_and_strays(self) -> tuple[int, int]:
        """How many cells are numbers, and how many are neither numbers nor missing."""
        plain = np.concatenate([chunk.numbers([name])[0] for chunk, name in self.parts])
        numbers, unread = int(np.isfinite(plain).sum()), np.flatnonzero(np.isinf(plain))
        if not len(unread):
            return numbers, 0
        cells = list(chain.from_iterable(chunk.strings(name) for chunk, name in self.parts))
        tried = unread[:: len(unread) // 200 + 1].tolist()
        dressed = sum(bool(readings(cells[row])) for row in tried) * len(unread) // len(tried)
        return numbers + dressed, len(unread) - dressed

    def is_numeric(self) -> bool:
        numbers, strays = self.numbers_and_strays
        return numbers > strays and strays <= max(1, (numbers + strays) // 10)

    def counts_the_rows(self) -> bool:
        plain = np.concatenate([chunk.numbers([name])[0] for chunk, name in self.parts])
        counts = np.arange(len(plain))
        return len(plain) >= 10 and any(np.array_equal(plain, counts + first) for first in (0, 1))

    def is_sequence(self) -> bool:
        length = self.length
        varied = self.distinct > len(self.texts) / 2
        named = folded(self.name) in SEQUENCE_NAMES and not self.is_lines
        if is_nucleotide(self.sample):
            return length >= 8 or named or self.is_lines or (length >= 4 and varied)
        if named or (length >= 25 and varied):
            return self.mostly(r"[A-Z*.-]+|[a-z*]+")
        return length >= 8 and varied and self.mostly(r"[AC-IK-NP-TVWXY*-]+")

    def is_text(self) -> bool:
        if folded(self.name) == "text":
            return True
        words = _median([len(text.split()) for text in self.sample])
        length = self.length
        if words >= 5:
            return True
        if self.distinct <= len(self.texts) / 10:
            return False
        letters = "".join(self.sample)
        if len(UNSPACED_SCRIPT.findall(letters)) > len(letters) / 3:
            return length >= 6
        return words >= 3 or (length >= 40 and not self.mostly(r"[0-9a-fA-F-]+"))

    def is_unique(self) -> bool:
        filled = len(self.texts) - self.texts.count("")
        return self.distinct >= 10 and self.distinct > min(0.9 * filled, max(1000, filled / 2))

    def is_listing(self) -> bool:
        """Whether many values are like `a,x,m`."""
        return not self.is_numeric() and self.mostly(r".*(,\S|;).*", 0.3)

    @cached_property
    def natural_kind(self) -> Kind | Unusable:
        if self.is_numeric():
            return Kind.NUMERIC
        if not self.sample:
            return Kind.TEXT if self.is_lines else Unusable.EMPTY
        if self.is_sequence():
            return Kind.SEQUENCE
        if self.mostly(r'\{.*|\[(".*|\])'):
            return Kind.SET
        if self.mostly(r"\([^()]*+\(.*(\)|.{250})"):
            return Kind.TREE
        if self.is_lines:
            return Kind.TEXT
        if self.mostly(DATE):
            return Unusable.DATES
        if self.is_text():
            return Kind.TEXT
        return Unusable.UNIQUE if self.is_unique() else Kind.NOMINAL

    def fits(self, kind: Kind) -> bool:
        """Whether the values can be read as `kind`, should a kernel ask for it."""
        if kind == Kind.NUMERIC:
            return self.is_numeric()
        if kind == Kind.SEQUENCE:
            return is_nucleotide(self.sample) or self.mostly(r"[A-Z*.-]+|[A-Za-z*]{25,}")
        if kind == Kind.TREE:
            return any(map(is_tree, self.sample))
        if kind == Kind.SET:
            return not self.is_numeric() or any("," in text for text in self.sample)
        if kind == Kind.TEXT:
            return self.is_lines or not self.is_numeric()
        return kind == Kind.NOMINAL


def _median(values: list[int]) -> int:
    return sorted(values)[len(values) // 2] if values else 0


def _sound(chunk: Chunk, name: str) -> list[str]:
    texts = chunk.strings(name)
    return [t for row, t in enumerate(texts) if row not in chunk.faults] if chunk.faults else texts
