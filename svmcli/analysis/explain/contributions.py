"""Each record's score, taken apart by the best method that its model allows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from svmcli.analysis.explain.exact import ExactExplainer, is_linear
from svmcli.analysis.explain.parts import Explanation
from svmcli.analysis.explain.removal import RemovalExplainer
from svmcli.analysis.tally import Tally
from svmcli.analysis.terms import terms_of
from svmcli.arrays import spans
from svmcli.model.model import Model
from svmcli.records import Kind, Records

_RECORDS_AT_ONCE = 256


class Explainer:
    """Explains the score of class `target`, or else of each record's predicted class."""

    def __init__(self, model: Model, target: int | None) -> None:
        self.model, self.target, terms = model, target, terms_of(model)
        self.tally = Tally()
        self.exact = all(map(is_linear, terms))
        self._method = ExactExplainer(model, terms) if self.exact else RemovalExplainer(model)

    def explain(self, records: Records) -> Iterator[list[Explanation]]:
        """A few records at a time, since a record has many parts."""
        for span in spans(len(records), _RECORDS_AT_ONCE):
            yield list(self._explain(records.take(np.arange(span.start, span.stop))))

    def _explain(self, records: Records) -> Iterator[Explanation]:
        predictions = self.model.predict(records)
        self.tally.add(Tally.of(records, predictions.coverage))
        targets = predictions.chosen if self.target is None else np.full(len(records), self.target)
        texts = [c for c in records.columns if c.kind in (Kind.SEQUENCE, Kind.TEXT)]
        for row, parts in enumerate(self._method.parts(records, targets)):
            yield Explanation(
                records.ids[row],
                self.model.classes[targets[row]],
                float(predictions.class_scores[row, targets[row]]),
                parts,
                {column.name: (column.kind, column.values[row]) for column in texts},
            )


def as_columns(explanations: Sequence[Explanation]) -> dict[str, Any]:
    """A row for each part. Positions count characters from 1."""
    rows = [(each, part) for each in explanations for part in each.parts]
    return {
        "id": [each.id for each, _ in rows],
        "class": [each.target for each, _ in rows],
        "part": [part.name for _, part in rows],
        "contribution": np.array([part.contribution for _, part in rows], np.float64),
        "column": [part.column for _, part in rows],
        "position": np.array([part.start for _, part in rows], np.float64) + 1,
    }
