"""A model's score as a sum of terms, each of which can be computed or explained its own way."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from svmcli.arrays import Floats
from svmcli.errors import UsageError, listing
from svmcli.kernels.algebra import Sum, Weighted
from svmcli.kernels.base import Kernel
from svmcli.kernels.table import Linear
from svmcli.model.checks import blank_record
from svmcli.model.model import Model
from svmcli.records import Records


@dataclass(frozen=True)
class Term:
    kernel: Kernel
    folded: Any  # as the kernel's Grams score it
    factor: float

    def decisions(self, records: Records) -> Floats:
        """What the term adds to each machine's decision value, as records by machines."""
        return self.factor * self.kernel.bind(records).score(self.folded)


def terms_of(model: Model) -> list[Term]:
    return list(_split(Term(model.kernel, model.folded, 1.0), blank_record(model)))


def is_sum(kernel: Kernel) -> bool:
    """Whether its features are those of its parts, side by side and perhaps rescaled."""
    return isinstance(kernel, Sum | Weighted | Linear) and bool(kernel.parts)


def _split(term: Term, blank: Records) -> Iterator[Term]:
    kernel, folded, factor = term.kernel, term.folded, term.factor
    if kernel.normalize or not is_sum(kernel):
        yield term
        return
    if not isinstance(kernel, Sum):
        folded = [folded]
    elif isinstance(folded, np.ndarray):
        widths = [part.bind(blank).width or 0 for part in kernel.parts]
        folded = np.split(folded, np.cumsum(widths)[:-1])
    if isinstance(kernel, Weighted):
        factor *= kernel.weight**0.5  # the other root went into the folding
    for part, own in zip(kernel.parts, folded, strict=True):
        yield from _split(Term(part, own, factor), blank)


def class_index(model: Model, name: str | None) -> int | None:
    """The class that --class names; by default the positive one of two, and none of more."""
    if name is None:
        return 1 if len(model.classes) == 2 else None
    if name not in model.classes:
        raise UsageError(f"--class names {name!r}, but the classes are {listing(model.classes)}")
    return model.classes.index(name)
