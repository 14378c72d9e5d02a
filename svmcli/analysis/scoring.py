"""From batches of records to the rows that `predict` prints."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from svmcli.analysis.tally import UNCLASSIFIED, Tally
from svmcli.arrays import Indices
from svmcli.errors import UsageError
from svmcli.io.rows import format_header, format_rows

if TYPE_CHECKING:
    from svmcli.io.reading import Batch
    from svmcli.model.model import Model, Predictions

Columns = dict[str, Any]  # each is a list of str, or an array with NaN for nothing

MOST_CLASSES_LISTED = 10


@dataclass(frozen=True)
class Layout:
    """Which columns a row has, and how its label is decided."""

    to: str = "tsv"
    id_column: str = "id"  # the input field that gives the ids
    top: int = 0
    all_probabilities: bool = False
    threshold: float | None = None
    min_probability: float | None = None

    def check(self, model: Model) -> None:
        needs_probabilities = {
            "--all-probabilities": self.all_probabilities,
            "--threshold": self.threshold is not None,
            "--min-probability": self.min_probability is not None,
        }
        for flag, given in needs_probabilities.items():
            if given and model.calibration is None:
                raise UsageError(f"{flag} needs probabilities, and this model is not calibrated")
        if self.threshold is not None and len(model.classes) != 2:
            raise UsageError(
                f"--threshold is for two classes, and this model has {len(model.classes)}; "
                "try --min-probability"
            )

    def labels(self, classes: list[str]) -> list[str]:
        """Every label that a row may get."""
        return classes if self.min_probability is None else [*classes, UNCLASSIFIED]

    def decided(self, predictions: Predictions) -> Predictions:
        if self.threshold is None or predictions.probabilities is None:
            return predictions
        chosen = (predictions.probabilities[:, 1] >= self.threshold).astype(np.intp)
        return replace(predictions, chosen=chosen)

    def columns(self, classes: list[str], predictions: Predictions) -> Columns:
        names = np.array([*classes, UNCLASSIFIED], dtype=object)
        chosen, probabilities = predictions.chosen, predictions.probabilities
        rows = np.arange(len(chosen))
        columns: Columns = {"label": None, "score": predictions.scores}
        if probabilities is not None:
            columns["probability"] = probabilities[rows, chosen]
            if self.min_probability is not None:
                chosen = np.where(columns["probability"] < self.min_probability, -1, chosen)
            if self.all_probabilities or len(classes) <= MOST_CLASSES_LISTED:
                columns |= {f"p_{name}": probabilities[:, j] for j, name in enumerate(classes)}
        columns["label"] = names[chosen].tolist()
        if self.top:
            measure = "score" if probabilities is None else "probability"
            values = predictions.class_scores if probabilities is None else probabilities
            ranked = np.argsort(-values, axis=1, kind="stable")[:, : self.top]
            for rank, index in enumerate(ranked.T, start=1):
                columns[f"label_{rank}"] = names[index].tolist()
                columns[f"{measure}_{rank}"] = values[rows, index]
        return columns


@dataclass(frozen=True)
class Scored:
    header: bytes
    rows: bytes
    tally: Tally


def score_batch(shared: tuple[Model, Layout], batch: Batch) -> Scored:
    model, layout = shared
    records, size = batch.records, len(batch.records)
    good = np.delete(np.arange(size), batch.skipped)
    if batch.skipped:
        records = records.take(good)
    predictions = layout.decided(model.predict(records))
    columns = layout.columns(model.classes, predictions)
    tally = Tally.of(records, predictions.coverage)
    tally.labels.update(columns["label"])
    tally.totals.update(skipped=len(batch.skipped))
    if "probability" in columns:
        tally.totals.update(probability=columns["probability"].sum().item())
    if batch.skipped:
        columns = {name: _with_gaps(values, good, size) for name, values in columns.items()}
    columns = _beside_kept({"id": batch.records.ids, **columns}, batch.kept, layout.id_column)
    names = list(columns)
    rows = format_rows(names, list(columns.values()), layout.to)
    return Scored(format_header(names, layout.to), rows, tally)


def _with_gaps(values: Any, rows: Indices, size: int) -> Any:
    is_text = isinstance(values, list)
    spread = np.full(size, "", dtype=object) if is_text else np.full(size, np.nan)
    spread[rows] = values
    return spread.tolist() if is_text else spread


def _beside_kept(ours: Columns, kept: Columns, id_column: str) -> Columns:
    """Kept fields keep their names. A kept `id` that is also our id is not printed twice."""
    renamed = {}
    for name, values in ours.items():
        while name in kept and not name == "id" == id_column:
            name = f"predicted_{name}"
        renamed[name] = values
    return renamed | kept
