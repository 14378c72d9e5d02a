"""K(x, y) = Σ decay^nodes(t) · count(t in x) · count(t in y), over every complete subtree t.

A complete subtree is a node with all its descendants (Vishwanathan and Smola, 2002). Each distinct
one gets a number, and is spelled by its label and its children's numbers, such as `(NP 1 3`; a leaf
is spelled by its word. So one pass over the brackets finds them all, however deep the tree.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmcli import parallel
from svmcli.arrays import Array, Floats
from svmcli.errors import DataError, UsageError
from svmcli.kernels.base import Defaults, Kernel
from svmcli.kernels.explicit import FeatureGram
from svmcli.kernels.gram import Gram
from svmcli.kernels.parameters import positive
from svmcli.kernels.single import SingleColumnKernel
from svmcli.records import Kind, Records
from svmcli.sparse import Sparse

_TOKEN = re.compile(r"\(\s*[^\s()]*|\)|[^\s()]+")
_LONGEST_NAME = 200


@dataclass(frozen=True, kw_only=True)
class Subtree(SingleColumnKernel):
    name = "subtree"
    reads = ((Kind.TREE,),)

    decay: float = positive(1, "a subtree of n nodes counts this to the power n; at most 1")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.decay > 1:
            raise UsageError(f"subtree's decay must be at most 1, not {self.decay:g}")

    def _fit(self, records: Records, defaults: Defaults) -> tuple[Kernel, Gram]:
        counts, found = self._count({}, records)
        kernel = self.having_learned(subtrees=found)
        return kernel, kernel._gram(counts, [])

    def _bind(self, records: Records) -> Gram:
        return self._gram(*self._count(self._numbers, records))

    @property
    def explicit(self) -> bool:
        return True

    def feature_names(self) -> list[str]:
        """The subtrees in brackets; a long one is `(S ...)#12`, by its label and number."""
        names: list[str] = []
        for spelling in self.learned["subtrees"]:
            head, *children = spelling.split()
            name = " ".join([head, *(names[int(child)] for child in children)])
            if children and len(name) > _LONGEST_NAME:
                names.append(f"{head} ...)#{len(names) + 1}")
            else:
                names.append(name + ")" * head.startswith("("))
        return names

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {spelling: number for number, spelling in enumerate(self.learned["subtrees"])}

    @cached_property
    def _sizes(self) -> list[int]:
        return _with_sizes([], self.learned["subtrees"])

    def _count(self, known: dict[str, int], records: Records) -> tuple[Sparse, list[str]]:
        """Each record's subtrees, and the new ones, which are numbered on from those known."""
        new: dict[str, int] = {}

        def number_of(spelling: str) -> int:
            number = known.get(spelling)
            return new.setdefault(spelling, len(known) + len(new)) if number is None else number

        rows: list[tuple[Array, Array]] = []
        for name, tree in zip(records.ids, self.values_in(records), strict=True):
            parallel.checkpoint()
            counts = Counter(_subtrees(tree, number_of, name))
            rows.append((np.fromiter(counts, np.int32), np.fromiter(counts.values(), np.float64)))
        return Sparse.from_rows(rows, len(known) + len(new)), list(new)

    def _gram(self, counts: Sparse, new: list[str]) -> Gram:
        if self.decay != 1:
            sizes: Floats = np.array(_with_sizes(self._sizes, new), np.float64)
            counts = counts.scale_columns(self.decay ** (sizes / 2))
        return FeatureGram.within(counts, len(self.learned["subtrees"]))


def _subtrees(tree: str, number_of: Callable[[str], int], record: str) -> list[int]:
    found: list[int] = []
    unclosed: list[list[str]] = [[]]
    for token in _TOKEN.findall(tree):
        if token[0] == "(":
            unclosed.append(["(" + token[1:].lstrip()])
            continue
        if len(unclosed) == 1:
            raise DataError(f"record {record!r} has {token!r} outside its tree's brackets")
        found.append(number_of(" ".join(unclosed.pop()) if token == ")" else token))
        unclosed[-1].append(str(found[-1]))
    if len(unclosed) > 1:
        raise DataError(f"record {record!r} has a bracket that is never closed")
    return found


def _with_sizes(sizes: list[int], spellings: Iterable[str]) -> list[int]:
    sizes = sizes.copy()
    for spelling in spellings:
        sizes.append(1 + sum(sizes[int(child)] for child in spelling.split()[1:]))
    return sizes
