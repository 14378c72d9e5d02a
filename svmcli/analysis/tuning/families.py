"""What is worth trying on each type of column, and the small steps from one kernel to the next."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from svmcli.analysis.tuning.candidates import Call, call
from svmcli.features.alphabets import LETTERS, infer_alphabet
from svmcli.kernels.defaults import median_length, spectrum_length
from svmcli.records import Column, Kind

_LONGEST_ALIGNED = 2000  # letters; positions within longer sequences seldom mean anything


@dataclass(frozen=True)
class Role:
    """One kind of evidence in a column. The first seed is the quickest under `rbf`."""

    seeds: tuple[Call, ...]
    steps: Callable[[Call], Iterator[Call]] = lambda kernel: iter(())
    usual: bool = True  # otherwise it is tried only when --kernel names it


def table_roles(scaled: bool) -> list[Role]:
    """`scaled` is what training does with these columns unless it is told."""

    def other_scaling(kernel: Call) -> Iterator[Call]:
        yield kernel.having(scale=not scaled if kernel["scale"] is None else None)

    return [Role((call("linear"),), other_scaling), *_conjunction_roles(usual=False)]


def column_roles(column: Column, few_classes: bool) -> list[Role]:
    """The first usual role is the safest, and stands for the column until a better is found."""
    if column.kind is Kind.SEQUENCE:
        return _Sequences.of(column).roles(few_classes)
    if column.kind is Kind.TEXT:
        words = (call("bow"), call("bow", ngrams=2), call("bow", ngrams=2, weighting="nb"))
        characters = tuple(call("bow", unit="char", ngrams=length) for length in (3, 5))
        substrings = Role((call("spectrum", k=4),), _length_steps, usual=False)
        return [Role(words, _bow_steps), Role(characters, _bow_steps), substrings]
    if column.kind is Kind.SET:
        return [Role((call("nominal"),)), *_conjunction_roles(usual=True)]
    return [Role((call("subtree"),))]


def suits_curve(kernel: Call) -> bool:
    """Whether its blocks are quick. Under `rbf` or `poly` there is no fast product."""
    if kernel.name == "gkm":
        return kernel["estimator"] == "counts" and kernel["l"] <= 9 and not kernel["half_life"]
    return kernel.name != "bow"


def _conjunction_roles(usual: bool) -> list[Role]:
    def degrees(kernel: Call) -> Iterator[Call]:
        return (kernel.having(degree=kernel["degree"] + step) for step in (1, -1))

    return [Role((call("anova", degree=2),), degrees, usual), Role((call("subsets"),), usual=usual)]


def _length_steps(kernel: Call) -> Iterator[Call]:
    yield from (kernel.having(k=kernel["k"] + step) for step in (1, -1))


def _bow_steps(kernel: Call) -> Iterator[Call]:
    for weighting in ("nb", "binary", None):
        yield kernel.having(weighting=weighting)
    for length in ((kernel["ngrams"] or 1) + step for step in (1, -1)):
        yield kernel.having(ngrams=None if length == 1 else length)
    yield kernel.having(min_count=None if kernel["min_count"] else 2)
    yield kernel.having(lowercase=False if kernel["lowercase"] is None else None)


@dataclass(frozen=True)
class _Sequences:
    alphabet: str
    length: int
    aligned: bool

    @classmethod
    def of(cls, column: Column) -> _Sequences:
        length = median_length(column)
        usual = sum(len(value) == length for value in column.values) > 0.8 * len(column.values)
        return cls(infer_alphabet(column.values), length, usual and length <= _LONGEST_ALIGNED)

    @property
    def dna(self) -> bool:
        return self.alphabet == "dna"

    def roles(self, few_classes: bool) -> list[Role]:
        shapes = [(8, 5), (10, 6)] if self.dna else [(4, 2)]
        gapped = [call("gkm", l=word, k=k, estimator="counts") for word, k in shapes]
        gapped += [call("gkm", l=11, k=7)] * self.dna
        k = spectrum_length(self.alphabet, self.length)
        short = round(math.log(256, len(LETTERS[self.alphabet])))
        both = "both" if self.dna else None
        regions = call("positional", k=short, width=max(2, self.length // 3), strand=both)
        composition = tuple(call("spectrum", k=short // 2, strand=way) for way in (None, both))
        # Each class needs a table of its own for gapped k-mers.
        leading = [
            Role(tuple(gapped), self._gapped_steps, few_classes),
            Role((call("spectrum", k=k),), self._spectrum_steps),
        ]
        return [
            *(leading if self.dna and self.length <= 1000 else leading[::-1]),
            Role((call("positional", k=short),), self._positional_steps, self.aligned),
            Role((regions,), self._positional_steps, self.aligned),
            Role(composition, self._spectrum_steps),
            Role((call("mismatch", k=5, mismatches=1),), self._mismatch_steps, not self.dna),
        ]

    def _other_strands(self, kernel: Call, unusual: str) -> Iterator[Call]:
        if self.dna:
            yield kernel.having(strand=None if kernel["strand"] else unusual)

    def _gapped_steps(self, kernel: Call) -> Iterator[Call]:
        yield from self._other_strands(kernel, "forward")
        word, k = kernel["l"], kernel["k"]
        shapes = [(word + 1, k + 1), (word - 1, k - 1), (word, k + 1), (word, k - 1)]
        steps = [kernel.having(l=a, k=b) for a, b in [*shapes, (word + 1, k), (word - 1, k)]]
        steps.append(kernel.having(estimator=None if kernel["estimator"] else "counts"))
        steps.append(kernel.having(half_life=None if kernel["half_life"] else self.length // 4))
        for step in steps:
            # With more gaps than this, the cut of `truncated` leaves it far from definite.
            gaps_allowed = step["l"] if step["estimator"] else min(4, step["k"] - 1)
            if step["l"] <= min(12, self.length) and 0 < step["l"] - step["k"] <= gaps_allowed:
                yield step

    def _spectrum_steps(self, kernel: Call) -> Iterator[Call]:
        yield from _length_steps(kernel)
        yield from self._other_strands(kernel, "both")
        yield kernel.having(min_k=None if kernel["min_k"] else 1)

    def _positional_steps(self, kernel: Call) -> Iterator[Call]:
        width = kernel["width"] or 1
        for other in (2 * width, width // 2):
            if 1 <= other < self.length:
                yield kernel.having(width=other if other > 1 else None)
        yield from _length_steps(kernel)
        yield from self._other_strands(kernel, "both")

    def _mismatch_steps(self, kernel: Call) -> Iterator[Call]:
        yield from _length_steps(kernel)
        yield kernel.having(mismatches=3 - kernel["mismatches"])
        yield from self._other_strands(kernel, "both")
