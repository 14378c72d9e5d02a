"""K(x, y) = Σ count(p in x) · count(p in y), over the patterns p of a file. Matches may overlap."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svmcli import parallel
from svmcli.arrays import Array, Indices, offsets_of
from svmcli.errors import DataError, UsageError
from svmcli.features import alphabets
from svmcli.kernels.base import Defaults, Kernel
from svmcli.kernels.explicit import FeatureGram
from svmcli.kernels.files import read_file
from svmcli.kernels.gram import Gram
from svmcli.kernels.parameters import one_of, text
from svmcli.kernels.single import SequenceKernel
from svmcli.records import Kind, Records
from svmcli.sparse import Sparse

_IUPAC = {
    "dna": {
        "U": "T", "R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC",
        "B": "CGT", "D": "AGT", "H": "ACT", "V": "ACG", "N": "ACGT",
    },
    "protein": {"B": "DN", "Z": "EQ", "J": "IL", "X": alphabets.LETTERS["protein"]},
}  # fmt: skip

# An escape or a group's name, whose letters are syntax; a class; or a letter.
_PIECE = re.compile(r"(\\.|\(\?P[<=]\w+|\(\?[a-z-]+)|(\[(?:\\.|[^]])+\])|([A-Za-z])")


@dataclass(frozen=True, kw_only=True)
class Motif(SequenceKernel):
    name = "motif"
    argument = "patterns"
    reads = ((Kind.SEQUENCE,), (Kind.TEXT,))

    patterns: str | None = text(None, "the file of patterns; may be given without its name")
    alphabet: str | None = one_of(None, ("dna", "protein", "text"), "inferred from the letters")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.patterns is None:
            raise UsageError("""motif needs its patterns: --kernel 'motif("patterns.txt")'""")
        if "patterns" not in self.learned:
            patterns = _read_patterns(self.patterns)
            object.__setattr__(self, "learned", {"patterns": list(map(list, patterns.items()))})

    def _fit(self, records: Records, defaults: Defaults) -> tuple[Kernel, Gram]:
        kernel = self.with_alphabet(records)
        for _, pattern in self.learned["patterns"]:
            if " " in pattern and kernel.alphabet != "text":
                problem = f"no sequence can match {pattern!r}; put a tab after a pattern's name"
                raise DataError(problem, self.patterns)
        return kernel, kernel._bind(records)

    def _bind(self, records: Records) -> Gram:
        values, codes = self.values_in(records), _IUPAC.get(str(self.alphabet))
        if self.strand == "both":
            values = [*values, *map(alphabets.reverse_complement, values)]
        letters = np.frombuffer("\n".join([*values, ""]).encode("ascii", "replace"), np.uint8)
        ends = offsets_of([len(value) + 1 for value in values])[1:]
        columns = []
        holders: Indices
        for _, pattern in self.learned["patterns"]:
            parallel.checkpoint()
            if codes and re.fullmatch("[A-Za-z]+", pattern):
                holders = np.searchsorted(ends, _find_word(pattern, codes, letters), "right")
            else:
                holders = _find_expression(_expanded(pattern, codes) if codes else pattern, values)
            columns.append(np.unique(holders % max(1, len(records)), return_counts=True))
        counts = Sparse.from_rows(columns, len(records)).transposed
        return FeatureGram.within(counts, counts.width)

    @property
    def explicit(self) -> bool:
        return True

    def feature_names(self) -> list[str]:
        return [name for name, _ in self.learned["patterns"]]


def _read_patterns(path: str) -> dict[str, str]:
    patterns: dict[str, str] = {}
    for number, line in enumerate(map(str.strip, read_file(path).splitlines()), 1):
        if not line or line.startswith("#"):
            continue
        name, _, pattern = map(str.strip, line.rpartition("\t"))
        try:
            if _overlapping(pattern).match(""):
                raise DataError(f"{pattern!r} matches everywhere, even nothing", path, number)
        except (re.error, OverflowError, RecursionError) as error:
            reason = getattr(error, "msg", error)
            raise DataError(f"{pattern!r} is not a pattern: {reason}", path, number) from None
        if patterns.setdefault(name or pattern, pattern) != pattern:
            raise DataError(f"two patterns are named {name!r}", path, number)
    if not patterns:
        raise DataError("has no patterns; write one on each line", path)
    return patterns


def _overlapping(pattern: str) -> re.Pattern[str]:
    re.compile(pattern)  # so that a stray bracket cannot pair with ours
    return re.compile(f"(?={pattern.removeprefix('(?i)')})", re.IGNORECASE)


def _expanded(pattern: str, codes: dict[str, str]) -> str:
    """With the letters that each ambiguity code stands for."""

    def members(piece: re.Match[str]) -> str:
        return codes.get(piece[0].upper(), piece[0])

    def expand(piece: re.Match[str]) -> str:
        if piece[3]:
            return f"[{members(piece)}]"
        return piece[1] or re.sub(r"\\.|.-[^]]|[A-Za-z]", members, piece[2])

    return _PIECE.sub(expand, pattern)


def _find_word(word: str, codes: dict[str, str], letters: Array) -> Indices:
    """Where a plain IUPAC string starts. The last letter is a newline, which ends every match."""
    accepts = np.zeros((len(word), 256), np.bool_)
    for row, code in zip(accepts, word.upper(), strict=True):
        row[list(codes.get(code, code).encode())] = True
    starts = np.flatnonzero(accepts[0][letters])
    for offset in range(1, len(word)):
        starts = starts[accepts[offset][letters[starts + offset]]]
    return starts


def _find_expression(pattern: str, values: Sequence[str]) -> Indices:
    """The record of each match."""
    find = _overlapping(pattern).findall
    counts = np.array([len(find(value)) for value in values], np.int64)
    return np.repeat(np.arange(len(values)), counts)
