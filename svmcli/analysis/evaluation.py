"""Predictions for records whose labels are known: by a saved model, or by cross-validation."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from svmcli import progress
from svmcli.analysis.intervals import intervals
from svmcli.analysis.metrics import METRICS
from svmcli.analysis.scoring import Columns, Layout
from svmcli.analysis.tally import Tally
from svmcli.analysis.workers import Pool
from svmcli.arrays import Array, Floats, Indices, spans
from svmcli.errors import DataError, listing, warn
from svmcli.model.folds import assign_folds, fingerprints
from svmcli.model.model import Model, Predictions
from svmcli.model.training import train
from svmcli.records import Records

if TYPE_CHECKING:
    from svmcli.model.options import TrainingOptions

BATCH_SIZE = 4096


@dataclass(frozen=True)
class Evaluation:
    ids: list[str]
    labels: list[str]  # the true ones
    known: list[str]  # the classes of `predictions`
    predictions: Predictions
    folds: list[str] | None = None  # in which each record was held out

    @property
    def unseen(self) -> list[str]:
        return sorted(set(self.labels) - set(self.known))

    @property
    def classes(self) -> list[str]:
        return self.known + self.unseen

    @property
    def truth(self) -> Indices:
        index = {name: number for number, name in enumerate(self.classes)}
        return np.array([index[label] for label in self.labels])

    def metrics(self) -> dict[str, float | None]:
        truth = self.truth
        return {name: metric(truth, self.predictions) for name, metric in METRICS.items()}

    def confusion(self) -> Indices:
        """A row for each true class, and a column for each predicted one."""
        size = len(self.classes)
        cells = self.truth * size + self.predictions.chosen
        return np.bincount(cells, minlength=size * size).reshape(size, size)

    def columns(self) -> Columns:
        """The rows that `predict` would print, with each record's true label and fold."""
        return {
            "id": self.ids,
            **Layout().columns(self.known, self.predictions),
            "true_label": self.labels,
            "fold": self.folds or [""] * len(self.ids),
        }

    def figures(self, seed: int) -> dict[str, Any]:
        confusion = self.confusion()
        counts = zip(
            confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0), strict=True
        )
        return {
            "n": len(self.ids),
            **self.metrics(),
            "intervals": intervals(self.truth, self.predictions, seed),
            "folds": len(set(self.folds)) if self.folds else None,
            "classes": self.classes,
            "positive": self.known[1] if len(self.known) == 2 else None,
            "unseen_classes": self.unseen,
            "per_class": {
                name: _class_figures(*map(int, own))
                for name, own in zip(self.classes, counts, strict=True)
            },
            "confusion": confusion.tolist(),
        }


def _class_figures(right: int, true: int, predicted: int) -> dict[str, float | None]:
    return {
        "n": true,
        "precision": right / predicted if predicted else None,
        "recall": right / true if true else None,
        "f1": 2 * right / (true + predicted) if true + predicted else None,
    }


def drops(figures: dict[str, Any], baseline: dict[str, float | None]) -> dict[str, float | None]:
    """How much worse each metric is than the baseline's."""
    return {
        name: None
        if old is None or figures[name] is None
        else (old - figures[name]) * (1 if METRICS[name].higher_is_better else -1)
        for name, old in baseline.items()
    }


def evaluate_model(model: Model, records: Records, pool: Pool, name: str = "model") -> Evaluation:
    labels = _labels_of(records)
    repeated = np.flatnonzero(np.isin(fingerprints(records), model.seen))
    if len(repeated):
        warn(
            f"{len(repeated)} of {len(records)} records also occur in the {name}'s training data "
            f"(first: {records.ids[repeated[0]]!r}), which flatters its figures"
        )
    batches = (records.take(np.arange(s.start, s.stop)) for s in spans(len(records), BATCH_SIZE))
    parts = []
    with progress.task("Scoring", len(records)) as advance:
        for part in pool.map(Model.predict, model, batches):
            parts.append(part)
            advance(len(part.chosen))
    predictions = _joined(parts, np.arange(len(records)))
    Tally.of(records, predictions.coverage).warn()
    return _checked(Evaluation(records.ids, labels, model.classes, predictions), name)


def cross_validate(
    records: Records, options: TrainingOptions, pool: Pool, holdout: Sequence[str] = ()
) -> Evaluation:
    """Each fold is predicted by a model trained afresh on the others, so nothing leaks."""
    records = _without_rare_classes(records, options.min_class_size)
    options = replace(options, min_class_size=1)
    tests = _held_out_groups(records, holdout) if holdout else _folds(records, options)
    results = []
    with progress.task("Cross-validating", len(tests)) as advance:
        for result in pool.map(_predict_fold, (records, options), list(tests.values())):
            results.append(result)
            advance(1)
    orders = {tuple(classes) for classes, _ in results}
    known = list(*orders) if len(orders) == 1 else sorted(set().union(*orders))
    rows = np.concatenate(list(tests.values()))
    order = np.argsort(rows)
    predictions = _joined([_widened(part, own, known) for own, part in results], order)
    tested = records.take(rows[order])
    Tally.of(tested, predictions.coverage).warn("featureless")
    names = [name for name, own in tests.items() for _ in own]
    groups = tested.groups if holdout else [names[place] for place in order]
    return _checked(Evaluation(tested.ids, _labels_of(tested), known, predictions, groups), "model")


def _labels_of(records: Records) -> list[str]:
    if not records.labels:
        raise DataError("there are no labelled records to evaluate")
    return records.labels


def _checked(evaluation: Evaluation, name: str) -> Evaluation:
    if evaluation.unseen:
        warn(f"classes that the {name} never saw count as wrong: {listing(evaluation.unseen)}")
    return evaluation


def _without_rare_classes(records: Records, least: int) -> Records:
    """Once for all folds, or a class would be dropped from some and kept in others."""
    labels = _labels_of(records)
    rare = {label for label, count in Counter(labels).items() if count < least}
    if not rare:
        return records
    warn(f"left out classes with fewer than {least} records: {listing(sorted(rare))}")
    return records.take(np.flatnonzero([label not in rare for label in labels]))


def _folds(records: Records, options: TrainingOptions) -> dict[str, Indices]:
    classes = set(_labels_of(records))
    if len(classes) < 2:
        raise DataError(f"every record has the label {listing(classes)}; two classes are needed")
    folds = assign_folds(records, options.folds, options.seed)
    numbers = np.unique(folds)
    if len(numbers) < 2:
        raise DataError("too few distinct records or groups to cross-validate")
    if len(numbers) < options.folds:
        warn(f"there are only enough records or groups for {len(numbers)} folds")
    return {str(place + 1): np.flatnonzero(folds == fold) for place, fold in enumerate(numbers)}


def _held_out_groups(records: Records, holdout: Sequence[str]) -> dict[str, Indices]:
    groups = records.groups or []
    if absent := sorted(set(holdout) - set(groups)):
        known = listing(sorted(set(groups)))
        raise DataError(f"no record is in the group {listing(absent)}; the groups are {known}")
    held = np.array([group in holdout for group in groups])
    if held.all():
        raise DataError("--holdout leaves no records to train on")
    prints = fingerprints(records)
    if repeated := int(np.isin(prints[held], prints[~held]).sum()):
        warn(f"{repeated} held-out records also occur in training, which flatters the figures")
    return {"holdout": np.flatnonzero(held)}


def _predict_fold(
    shared: tuple[Records, TrainingOptions], held_out: Indices
) -> tuple[list[str], Predictions]:
    records, options = shared
    rest = np.delete(np.arange(len(records)), held_out)
    try:
        model = train(records.take(rest), options, is_fold=True)
    except DataError as error:
        raise DataError(
            f"with {len(held_out)} of {len(records)} records held out, {error}"
        ) from None
    return model.classes, model.predict(records.take(held_out))


def _widened(part: Predictions, own: list[str], classes: list[str]) -> Predictions:
    """In terms of all the classes, when a fold's model lacks a rare one."""
    if own == classes:
        return part
    places = np.array([classes.index(name) for name in own])

    def spread(values: Floats, filler: float) -> Floats:
        wide = np.full((len(values), len(classes)), filler)
        wide[:, places] = values
        return wide

    class_scores = spread(part.class_scores, float(np.finfo(np.float32).min))
    chosen = places[part.chosen]
    return replace(
        part,
        chosen=chosen,
        scores=class_scores[np.arange(len(chosen)), 1 if len(classes) == 2 else chosen],
        class_scores=class_scores,
        probabilities=None if part.probabilities is None else spread(part.probabilities, 0.0),
    )


def _joined(parts: Sequence[Any], order: Indices) -> Any:
    """Several `Predictions` as one, field by field, with its rows in that order."""
    if any(part is None for part in parts):
        return None
    if isinstance(parts[0], np.ndarray):
        joined: Array = np.concatenate(parts)
        return joined[order]
    names = [field.name for field in fields(parts[0])]
    return replace(parts[0], **{n: _joined([getattr(p, n) for p in parts], order) for n in names})
