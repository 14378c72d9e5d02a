"""A model of single sequences, seen as one class's score for windows of a genome."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmcli.analysis.genome.sliding import Slider, slider_for
from svmcli.analysis.terms import Term, class_index, terms_of
from svmcli.arrays import Floats, Indices, spans
from svmcli.errors import DataError, UsageError, listing
from svmcli.model.model import Model
from svmcli.records import Column, Kind, Records

_LETTERS_AT_ONCE = 1 << 21  # a curved kernel prepares every support vector anew for each batch


@dataclass(frozen=True)
class Scorer:
    model: Model
    target: int  # the class
    window: int

    @classmethod
    def of(cls, model: Model, class_name: str | None, window: int | None) -> Scorer:
        if list(model.schema.kinds.values()) != [Kind.SEQUENCE]:
            found = listing(f"{name} ({kind})" for name, kind in model.schema.kinds.items())
            raise DataError(f"a genome needs a model of single sequences, and this reads {found}")
        if (target := class_index(model, class_name)) is None:
            raise UsageError(f"say whose score is wanted with --class: {listing(model.classes)}")
        return cls(model, target, window or max(1, model.summary["median_length"]))

    @cached_property
    def unknown(self) -> str:
        """The letter that stands for any."""
        used = {getattr(kernel, "alphabet", None) for kernel in self.model.kernel.walk()}
        return "X" if "protein" in used else "N"

    @cached_property
    def _terms(self) -> list[tuple[Term, Slider | None]]:
        return [(term, slider_for(term, self.window)) for term in terms_of(self.model)]

    def cleaned(self, letters: str) -> str:
        """In capitals, with gaps and masks as unknown letters."""
        return letters.upper().translate(str.maketrans("X-.*", self.unknown * 4))

    def along(self, name: str, sequence: str, starts: Indices) -> Floats:
        """The machines' decision values at the windows of `sequence` that begin at `starts`."""
        decisions, others = np.tile(self.model.biases, (len(starts), 1)), []
        for term, slider in self._terms:
            if slider:
                decisions += slider.decisions(name, sequence, starts)
            else:
                others.append(term)
        for span in spans(len(starts) if others else 0, _LETTERS_AT_ONCE // self.window + 1):
            windows = [sequence[at : at + self.window] for at in starts[span].tolist()]
            records = self._records([name] * len(windows), windows)
            decisions[span] += sum(term.decisions(records) for term in others)
        return decisions

    def each(self, names: list[str], sequences: list[str]) -> Floats:
        """The machines' decision values at separate sequences."""
        return self.model.decisions(self.model.kernel.bind(self._records(names, sequences)))

    def scores(self, decisions: Floats) -> Floats:
        if not np.isfinite(decisions).all():
            raise DataError("the kernel overflows on these windows; lower --window")
        return self.model.coding.class_scores(decisions)[:, self.target]

    def probabilities(self, decisions: Floats) -> Floats:
        assert self.model.calibration is not None
        return self.model.calibration.probabilities(self.model.coding, decisions)[:, self.target]

    def _records(self, names: list[str], sequences: list[str]) -> Records:
        [column] = self.model.schema.kinds
        return Records(names, (Column(column, Kind.SEQUENCE, sequences),))
