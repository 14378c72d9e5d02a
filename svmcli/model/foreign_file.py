"""The text format that LIBSVM and LS-GKM share: `key values` lines, `SV`, then support vectors."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from svmcli.arrays import Floats
from svmcli.errors import DataError, listing
from svmcli.io.chunks import shown
from svmcli.io.sources import read_blocks, source_name

Line = tuple[int, str]


@dataclass(frozen=True)
class ForeignFile:
    source: str
    header: dict[str, Line]
    vectors: list[Line]

    @classmethod
    def read(cls, path: str) -> ForeignFile:
        source = source_name(path)
        lines = (
            (number, line.strip())
            for block in read_blocks(path, None, 1 << 22)
            for number, line in enumerate(block.text.split("\n"), block.line)
            if line.strip()
        )
        header: dict[str, Line] = {}
        for number, line in lines:
            key, *values = line.split(None, 1)
            if not header and key != "svm_type":
                hint = "; LIBLINEAR's cannot be imported" if key == "solver_type" else ""
                raise DataError(
                    f"is not a LIBSVM or LS-GKM model, which starts with 'svm_type'{hint}", source
                )
            if key == "SV":
                return cls(source, header, list(lines))
            header[key] = number, "".join(values)
        raise DataError("is empty or cut short: it has no line 'SV'; copy it again", source)

    def error(self, key: str, problem: str) -> DataError:
        number, text = self.header[key]
        return DataError(f"{key} {shown(text)} {problem}", self.source, number)

    def words(self, key: str, count: int) -> list[str]:
        if key not in self.header:
            raise DataError(f"has no line {key!r} before 'SV'; copy it again", self.source)
        if len(words := self.header[key][1].split()) != count:
            raise self.error(key, f"should have {count} value{'s' * (count > 1)}")
        return words

    def choice(self, key: str, choices: Collection[str]) -> str:
        [word] = self.words(key, 1)
        if word not in choices:
            raise self.error(key, f"cannot be imported; these can: {listing(choices, 10)}")
        return word

    def numbers(self, key: str, count: int) -> Floats:
        numbers = np.array([_finite(word) for word in self.words(key, count)])
        if np.isnan(numbers).any():
            raise self.error(key, "should be finite numbers")
        return numbers

    def number(self, key: str) -> float:
        return float(self.numbers(key, 1)[0])

    def counts(self, key: str, count: int) -> list[int]:
        if not all(word.isdecimal() and len(word) < 10 for word in self.words(key, count)):
            raise self.error(key, "should be whole numbers")
        return [int(word) for word in self.words(key, count)]

    def count(self, key: str) -> int:
        return self.counts(key, 1)[0]

    def support(self, coefficients: int) -> tuple[Floats, list[str]]:
        """The coefficients that start each support vector's line, and the rest of that line."""
        if not len(self.vectors) == self.count("total_sv") > 0:
            raise self.error("total_sv", f"is followed by {len(self.vectors)} support vectors")
        table, rests = [], []
        for number, line in self.vectors:
            words = line.split(None, coefficients)
            table.append([_finite(word) for word in words[:coefficients]])
            rests.append("".join(words[coefficients:]))
            if len(words) < coefficients or any(map(math.isnan, table[-1])):
                problem = f"should start with {coefficients} coefficient{'s' * (coefficients > 1)}"
                raise DataError(f"{shown(line)} {problem}", self.source, number)
        return np.array(table), rests


def _finite(word: str) -> float:
    try:
        return number if math.isfinite(number := float(word)) else math.nan
    except ValueError:
        return math.nan
