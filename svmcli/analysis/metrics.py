"""How good predictions are.

`truth` holds each record's class index. An index past the model's classes is a class that the
model never saw: it is always wrong, and has probability zero. What is undefined is None.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from svmcli.arrays import Array, Floats, Indices, Mask

if TYPE_CHECKING:
    from svmcli.model.model import Predictions

CALIBRATION_BINS = 15


@dataclass(frozen=True)
class Metric:
    title: str
    measure: Callable[[Indices, Predictions], float | None]
    higher_is_better: bool = True
    needs_probabilities: bool = False

    def __call__(self, truth: Indices, predictions: Predictions) -> float | None:
        if not len(truth) or (self.needs_probabilities and predictions.probabilities is None):
            return None
        return self.measure(truth, predictions)


@dataclass(frozen=True)
class Counts:
    """For each class: its records, the records labelled as it, and those that are both.

    There is a row for each weighting of the records, and each formula gives a value for each row.
    """

    true: Floats
    predicted: Floats
    right: Floats

    @classmethod
    def of(cls, truth: Indices, chosen: Indices, size: int, weights: Array) -> Counts:
        def totals(classes: Indices, amounts: Array) -> Floats:
            places = classes + size * np.arange(len(weights))[:, None]
            sums = np.bincount(places.ravel(), amounts.ravel(), size * len(weights))
            return sums.astype(float).reshape(-1, size)

        hits = weights * (truth == chosen)
        return cls(totals(truth, weights), totals(chosen, weights), totals(truth, hits))

    def accuracy(self) -> Floats:
        return self.right.sum(axis=1) / self.true.sum(axis=1)

    def balanced_accuracy(self) -> Floats:
        return _mean_ratio(self.right, self.true)

    def macro_f1(self) -> Floats:
        return _mean_ratio(2 * self.right, self.true + self.predicted)

    def mcc(self) -> Floats:
        """Always giving the same label scores zero. With one true class it is NaN."""
        n = self.true.sum(axis=1)
        true_spread = n * n - np.vecdot(self.true, self.true)
        spread = true_spread * (n * n - np.vecdot(self.predicted, self.predicted))
        covariance = n * self.right.sum(axis=1) - np.vecdot(self.true, self.predicted)
        return np.where(true_spread > 0, covariance / np.sqrt(np.maximum(spread, 1)), np.nan)


def _mean_ratio(parts: Floats, wholes: Floats) -> Floats:
    """Over the classes that occur."""
    return np.mean(parts / np.maximum(wholes, 1), axis=1, where=wholes > 0)


def class_count(truth: Indices, predictions: Predictions) -> int:
    return max(predictions.class_scores.shape[1], int(truth.max()) + 1)


def _of_counts(title: str, formula: Callable[[Counts], Floats]) -> Metric:
    def measure(truth: Indices, predictions: Predictions) -> float | None:
        size, weights = class_count(truth, predictions), np.ones((1, len(truth)))
        value = formula(Counts.of(truth, predictions.chosen, size, weights)).item()
        return None if np.isnan(value) else value

    return Metric(title, measure)


def rankings(truth: Indices, predictions: Predictions) -> Iterator[tuple[int, Mask, Floats]]:
    """Each class against the rest: its members, and the values that should rank them first.

    Of two classes only the positive one is ranked, by its score.
    """
    known = predictions.class_scores.shape[1]
    if known == 2:
        columns = {1: predictions.scores}
    elif predictions.probabilities is None:
        columns = dict(enumerate(predictions.class_scores.T))
    else:
        columns = dict(enumerate(predictions.probabilities.T))
    for index, values in columns.items():
        members = truth == index
        if 0 < members.sum() < len(members):
            yield index, members, values


def curve(members: Mask, values: Floats) -> tuple[Floats, Floats]:
    """True and false positives as the threshold falls past each distinct value, from (0, 0)."""
    order = np.argsort(-values)
    ends = np.append(np.flatnonzero(np.diff(values[order])), len(values) - 1)
    hits = np.cumsum(members[order])[ends]
    return np.append(0.0, hits), np.append(0.0, ends + 1 - hits)


def _roc_area(hits: Floats, misses: Floats) -> float:
    return float(np.trapezoid(hits, misses) / (hits[-1] * misses[-1]))


def _average_precision(hits: Floats, misses: Floats) -> float:
    return float(np.diff(hits) @ (hits[1:] / (hits + misses)[1:]) / hits[-1])


def _of_curves(title: str, area: Callable[[Floats, Floats], float]) -> Metric:
    def measure(truth: Indices, predictions: Predictions) -> float | None:
        ranked = rankings(truth, predictions)
        areas = [area(*curve(members, values)) for _, members, values in ranked]
        return float(np.mean(areas)) if areas else None

    return Metric(title, measure)


def _chance_of_truth(truth: Indices, probabilities: Floats) -> Floats:
    known = truth < probabilities.shape[1]
    return probabilities[np.arange(len(truth)), truth * known] * known


def _log_loss(truth: Indices, probabilities: Floats) -> float:
    chances = np.maximum(_chance_of_truth(truth, probabilities), np.finfo(float).eps)
    return float(-np.mean(np.log(chances)))


def _brier(truth: Indices, probabilities: Floats) -> float:
    """Summed over the classes, but for two it is the usual mean of (p - y)²."""
    squares = np.square(probabilities).sum(axis=1) - 2 * _chance_of_truth(truth, probabilities) + 1
    return float(squares.mean() / (2 if probabilities.shape[1] == 2 else 1))


def reliability(truth: Indices, probabilities: Floats) -> tuple[Array, Floats, Floats]:
    """For each bin of the top probability that has records: their count, mean and accuracy."""
    top, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == truth
    bins = np.clip(np.ceil(top * CALIBRATION_BINS).astype(int) - 1, 0, CALIBRATION_BINS - 1)
    counts = np.bincount(bins)
    used = counts > 0
    means = (np.bincount(bins, values)[used] / counts[used] for values in (top, right))
    return counts[used], next(means), next(means)


def _calibration_error(truth: Indices, probabilities: Floats) -> float:
    counts, claimed, observed = reliability(truth, probabilities)
    return float(counts @ np.abs(claimed - observed) / len(truth))


def _of_probabilities(title: str, loss: Callable[[Indices, Floats], float]) -> Metric:
    def measure(truth: Indices, predictions: Predictions) -> float:
        assert predictions.probabilities is not None
        return loss(truth, predictions.probabilities)

    return Metric(title, measure, higher_is_better=False, needs_probabilities=True)


METRICS = {
    "accuracy": _of_counts("accuracy", Counts.accuracy),
    "balanced_accuracy": _of_counts("balanced accuracy", Counts.balanced_accuracy),
    "macro_f1": _of_counts("macro F1", Counts.macro_f1),
    "mcc": _of_counts("MCC", Counts.mcc),
    "roc_auc": _of_curves("ROC area", _roc_area),
    "pr_auc": _of_curves("PR area", _average_precision),
    "log_loss": _of_probabilities("log loss", _log_loss),
    "brier": _of_probabilities("Brier score", _brier),
    "ece": _of_probabilities("calibration error", _calibration_error),
}
