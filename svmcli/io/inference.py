"""Infers each column's kind from its values and from what the kernel calls for."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from statistics import median_low

import numpy as np

from svmcli.errors import listing, warn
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

    def is_sequence(self) -> bool:
        length = median_low(map(len, self.sample))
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
        words = median_low(len(text.split()) for text in self.sample)
        length = median_low(map(len, self.sample))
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


def _sound(chunk: Chunk, name: str) -> list[str]:
    texts = chunk.strings(name)
    return [t for row, t in enumerate(texts) if row not in chunk.faults] if chunk.faults else texts


def natural_kind(column: Profile) -> Kind | str:
    """The kind that the values suggest, or else the reason to leave the column out."""
    if not column.is_lines and column.is_numeric():
        return Kind.NUMERIC
    if not column.sample:
        return Kind.TEXT if column.is_lines else "empty"
    if column.is_sequence():
        return Kind.SEQUENCE
    if column.mostly(r'\{.*|\[(".*|\])'):
        return Kind.SET
    if column.mostly(r"\(\s*[^\s()]*\s*\(.*(\)|.{250})"):
        return Kind.TREE
    if column.is_lines:
        return Kind.TEXT
    if column.mostly(DATE):
        return "dates"
    if column.is_text():
        return Kind.TEXT
    return "nearly all different" if column.is_unique() else Kind.NOMINAL


def first_fit(column: Profile, wanted: tuple[Kind, ...]) -> Kind | None:
    return next((kind for kind in wanted if column.fits(kind)), None)


def infer_kinds(
    columns: list[Profile], settled: dict[str, Kind], wanted: tuple[Kind, ...]
) -> dict[str, Kind]:
    """The kind of every column that is a feature, given those that are already `settled`."""
    found = {column.name: natural_kind(column) for column in columns if column.name not in settled}
    undecided = [column for column in columns if column.name in found]
    for column in undecided:
        # Braces are optional, so only the kernel can tell a set from a phrase with commas.
        if (
            Kind.SET in wanted
            and found[column.name] != Kind.NUMERIC
            and column.mostly(".*[,;].*", 0.3)
        ):
            found[column.name] = Kind.SET
    if wanted and (len(columns) == 1 or not {*found.values(), *settled.values()} & set(wanted)):
        _retype(undecided, found, wanted)
    if len(columns) == 1 and list(found.values()) == ["nearly all different"]:
        found[columns[0].name] = Kind.TEXT
    _warn_of_doubts(undecided, found)
    kinds = ((c.name, settled.get(c.name) or found[c.name]) for c in columns)
    return {name: kind for name, kind in kinds if isinstance(kind, Kind)}


def _retype(columns: list[Profile], found: dict[str, Kind | str], wanted: tuple[Kind, ...]) -> None:
    """Gives the kernel the first of its kinds that any column fits."""
    columns = [column for column in columns if found[column.name] not in ("empty", "dates")]
    for kind in wanted:
        if fitting := [c.name for c in columns if found[c.name] == kind or c.fits(kind)]:
            found |= dict.fromkeys(fitting, kind)
            return
    for column in columns:
        if column.is_lines and wanted[0] in (Kind.SEQUENCE, Kind.TREE):
            found[column.name] = wanted[0]  # so that the error names the first line that is not


def _warn_of_doubts(columns: list[Profile], found: dict[str, Kind | str]) -> None:
    for reason in ("dates", "nearly all different", "empty"):
        # A column without name or values is only a stray delimiter.
        names = [
            n for n in found if found[n] == reason and not (reason == "empty" and n.isdecimal())
        ]
        if names:
            warn(
                f"left out the column{'s' * (len(names) > 1)} {listing(names)} ({reason}); "
                "say --ignore-column to agree, or give a type such as --nominal"
            )
    for column in columns:
        if found[column.name] == Kind.NOMINAL and not column.is_lines and not column.is_numeric():
            numbers, strays = column.numbers_and_strays
            if numbers > strays:
                warn(
                    f"column {column.name!r} has {numbers:,} numbers and {strays:,} other values, "
                    "and is read as nominal; settle it with --nominal or --numeric"
                )
