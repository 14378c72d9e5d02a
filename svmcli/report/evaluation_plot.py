"""ROC and precision-recall curves, reliability and confusion, in one picture."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from svmcli.analysis.evaluation import Evaluation
from svmcli.analysis.metrics import curve, rankings, reliability
from svmcli.report.plots import picture, shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_CURVES_NAMED, MOST_CLASSES_NAMED, MOST_CLASSES_COUNTED = 10, 30, 12
GUIDE: dict[str, Any] = {"color": "0.6", "linestyle": ":", "linewidth": 1}


def plot_evaluation(path: str, evaluation: Evaluation, figures: dict[str, Any]) -> None:
    with picture(path, 9, 8.5) as figure:
        roc, precision, reliable, confusion = figure.subplots(2, 2).flat
        _draw_curves(roc, precision, evaluation)
        _draw_reliability(reliable, evaluation)
        _draw_confusion(confusion, evaluation)
        for axes, title, key, x, y in (
            (roc, "ROC, area", "roc_auc", "false positive rate", "true positive rate"),
            (precision, "Precision and recall, area", "pr_auc", "recall", "precision"),
            (reliable, "Reliability, error", "ece", "top probability", "accuracy"),
        ):
            value = "undefined" if figures[key] is None else f"{figures[key]:.3f}"
            axes.set(title=f"{title} {value}", xlabel=x, ylabel=y)
            axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
        confusion.set_title(f"Confusion, accuracy {figures['accuracy']:.3f}")


def _draw_curves(roc: Axes, precision: Axes, evaluation: Evaluation) -> None:
    named = len(evaluation.known) <= MOST_CURVES_NAMED
    style: dict[str, Any] = {} if named else {"color": "C0", "alpha": 0.3, "linewidth": 0.8}
    lines, names = [], []
    for index, members, values in rankings(evaluation.truth, evaluation.predictions):
        hits, misses = curve(members, values)
        lines += roc.plot(misses / misses[-1], hits / hits[-1], **style)
        names.append(shortened(evaluation.known[index]))
        shares = hits[1:] / (hits + misses)[1:]
        precision.step(hits / hits[-1], np.append(shares[0], shares), where="pre", **style)
        if len(evaluation.known) == 2:
            precision.axhline(members.mean(), **GUIDE)
    roc.plot([0, 1], [0, 1], **GUIDE)
    if named and lines:
        roc.legend(lines, names, loc="lower right")


def _draw_reliability(axes: Axes, evaluation: Evaluation) -> None:
    probabilities = evaluation.predictions.probabilities
    if probabilities is None:
        axes.text(0.5, 0.5, "the model is not calibrated", ha="center", color="0.4")
        return
    counts, claimed, observed = reliability(evaluation.truth, probabilities)
    axes.plot([0, 1], [0, 1], **GUIDE)
    axes.plot(claimed, observed, linewidth=1)
    axes.scatter(claimed, observed, s=8 + 150 * counts / counts.max(), clip_on=False)
    axes.text(0.98, 0.02, "larger dots hold more records", ha="right", color="0.4")


def _draw_confusion(axes: Axes, evaluation: Evaluation) -> None:
    counts, names = evaluation.confusion(), [shortened(name) for name in evaluation.classes]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    axes.set(xlabel="predicted", ylabel="true")
    places = range(len(names))
    if len(names) <= MOST_CLASSES_NAMED:
        size = 9 if len(names) <= MOST_CLASSES_COUNTED else 6
        axes.set_xticks(places, names, rotation=45, ha="right", rotation_mode="anchor", size=size)
        axes.set_yticks(places, names, size=size)
    if len(names) <= MOST_CLASSES_COUNTED:
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.55 else "black"
            axes.text(column, row, str(count), ha="center", va="center", color=colour)
