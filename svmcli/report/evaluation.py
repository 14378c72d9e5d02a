"""An evaluation's figures as tables."""

from typing import Any

from svmcli.analysis.metrics import METRICS
from svmcli.report.tables import Cell, Table

LARGEST_MATRIX = 12
MOST_CONFUSIONS = 15


def evaluation_tables(figures: dict[str, Any], title: str) -> list[Table]:
    return [_headline(figures, title), _per_class(figures), _confusion(figures)]


def _headline(figures: dict[str, Any], title: str) -> Table:
    baseline = figures.get("baseline")
    rows = []
    for name, metric in METRICS.items():
        interval = figures["intervals"].get(name)
        row: list[Cell] = [metric.title, figures[name]]
        row.append("{:.3f} to {:.3f}".format(*interval) if interval else "")
        rows.append([*row, baseline[name]] if baseline else row)
    return Table(title, rows, ["metric", "value", "95% interval", *["baseline"] * bool(baseline)])


def _per_class(figures: dict[str, Any]) -> Table:
    notes = dict.fromkeys(figures["unseen_classes"], " (never seen in training)")
    notes[figures["positive"]] = " (positive)"
    rows = [
        [name + notes.get(name, ""), *own.values()] for name, own in figures["per_class"].items()
    ]
    return Table("Classes", rows, ("class", "records", "precision", "recall", "F1"))


def _confusion(figures: dict[str, Any]) -> Table:
    """Past a dozen classes the matrix fits no screen, and its largest errors say more."""
    classes, matrix = figures["classes"], figures["confusion"]
    named = list(zip(classes, matrix, strict=True))
    if len(classes) <= LARGEST_MATRIX:
        rows = [[name, *counts] for name, counts in named]
        return Table("Confusion (rows are true, columns predicted)", rows, ["", *classes])
    errors = [
        [true, predicted, count]
        for true, counts in named
        for predicted, count in zip(classes, counts, strict=True)
        if count and true != predicted
    ]
    errors.sort(key=lambda error: -error[2])
    title = "Commonest confusions (--to json has the whole matrix)"
    return Table(title, errors[:MOST_CONFUSIONS], ("true", "predicted", "records"))
