"""95% confidence intervals: how far a figure could move on another test set of the same size."""

from __future__ import annotations

from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np

from svmcli.analysis.metrics import METRICS, Counts, class_count, rankings
from svmcli.arrays import Floats, Indices, spans

if TYPE_CHECKING:
    from svmcli.model.model import Predictions

Interval = tuple[float, float]

TAIL = 0.025
Z = NormalDist().inv_cdf(1 - TAIL)
RESAMPLES = 1000


def intervals(truth: Indices, predictions: Predictions, seed: int) -> dict[str, Interval | None]:
    return {
        "accuracy": wilson(int(np.sum(truth == predictions.chosen)), len(truth)),
        **_bootstrapped(truth, predictions, seed),
        "roc_auc": _delong(truth, predictions),
    }


def wilson(right: int, n: int) -> Interval:
    centre = (right + Z * Z / 2) / (n + Z * Z)
    reach = Z * (right * (n - right) / n + Z * Z / 4) ** 0.5 / (n + Z * Z)
    return 0.0 if right == 0 else centre - reach, 1.0 if right == n else centre + reach


def _bootstrapped(
    truth: Indices, predictions: Predictions, seed: int
) -> dict[str, Interval | None]:
    """Resampling records is drawing the cells of the confusion matrix, whatever their number."""
    size, random = class_count(truth, predictions), np.random.default_rng(seed)
    cells, counts = np.unique(truth * size + predictions.chosen, return_counts=True)
    rows, columns = np.divmod(cells, size)
    draws = (
        random.multinomial(len(truth), counts / len(truth), span.stop - span.start)
        for span in spans(RESAMPLES, 1 + 1_000_000 // len(cells))
    )
    samples = [Counts.of(rows, columns, size, weights) for weights in draws]
    found: dict[str, Interval | None] = {}
    for formula in (Counts.balanced_accuracy, Counts.macro_f1, Counts.mcc):
        values = np.concatenate(list(map(formula, samples)))
        defined = values[~np.isnan(values)].tolist()
        low, high = np.quantile(defined or [0.0], [TAIL, 1 - TAIL]).tolist()
        found[formula.__name__] = (low, high) if low < high else None
    return found


def _delong(truth: Indices, predictions: Predictions) -> Interval | None:
    """The area is a mean over pairs, so its variance follows from each record's own pairs."""
    area = METRICS["roc_auc"](truth, predictions)
    influence, classes = np.zeros(len(truth)), 0
    for _, members, values in rankings(truth, predictions):
        classes += 1
        for side, sign in ((members, 1), (~members, -1)):
            beaten = _share_below(sign * values[side], sign * values[~side])
            if len(beaten) < 2:
                return None
            influence[side] += (beaten - beaten.mean()) / np.sqrt(len(beaten) * (len(beaten) - 1))
    if area is None or not influence.any():
        return None
    reach = Z * float(np.linalg.norm(influence)) / classes
    return max(0.0, area - reach), min(1.0, area + reach)


def _share_below(values: Floats, others: Floats) -> Floats:
    others = np.sort(others)
    ranks = np.searchsorted(others, values, "left") + np.searchsorted(others, values, "right")
    return ranks / (2 * len(others))
