"""A model of two numeric features: its regions, boundary, margins and support vectors."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from svmcli.analysis.plane import Plane
from svmcli.arrays import Floats, Indices, spans
from svmcli.errors import DataError
from svmcli.model.folds import fingerprints
from svmcli.model.model import Model
from svmcli.records import Records
from svmcli.report.plots import picture, shortened
from svmcli.report.scatter_plots import OTHERS, TITLE_LENGTH, add_legend, colours_of, draw_dots

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GRID = 300
BOUNDARY: dict[str, Any] = {"color": "black", "linewidth": 1.2, "linestyle": "-"}
MARGIN: dict[str, Any] = {"color": "0.3", "linewidth": 0.8, "linestyle": "--"}
RING: dict[str, Any] = {"color": "black", "marker": "o", "ls": "", "mfc": "none", "mew": 0.6}


def plot_boundary(path: str, model: Model, records: Records) -> None:
    from matplotlib.colors import to_rgba_array

    plane = Plane.of(records)
    if plane is None or np.isnan(plane.points).all(axis=0).any():
        raise DataError("--plot needs records with exactly two numeric features")
    names = records.labels
    if names is None or model.scheme == "one-class":
        names = [model.classes[index] for index in model.predict(records).chosen]
    colours = colours_of([*names, *model.classes])
    rings = _support_points(model, plane)
    x, y = (_ticks(values) for values in np.vstack([plane.points, rings]).T)
    chosen, scores = _on_grid(model, plane, x, y)
    tints = to_rgba_array([colours.get(name, OTHERS) for name in model.classes], alpha=0.13)

    with picture(path, 6.4, 4.8) as figure:
        axes = figure.add_subplot()
        axes.imshow(tints[chosen], extent=(x[0], x[-1], y[0], y[-1]), origin="lower", aspect="auto")
        if len(model.classes) > 2:
            for index in np.unique(chosen):
                _draw_level(axes, x, y, 1.0 * (chosen == index), 0.5, BOUNDARY)
        else:
            _draw_level(axes, x, y, scores, 0, BOUNDARY)
        keys = [("boundary", BOUNDARY)]
        if model.scheme == "binary":
            for level in (-1, 1):
                _draw_level(axes, x, y, scores, level, MARGIN)
            keys.append(("margins", MARGIN))
        draw_dots(axes, plane.points, names, colours)
        size = np.clip(80 / np.sqrt(len(rings) + 1), 2.5, 8)
        axes.plot(*rings.T, markersize=size, rasterized=len(rings) > 5000, **RING)
        axes.set(xlabel=shortened(plane.names[0]), ylabel=shortened(plane.names[1]))
        figure.suptitle(shortened(str(model.kernel), TITLE_LENGTH))
        add_legend(
            figure, names, colours, [*keys, ("support vectors", RING)] if len(rings) else keys
        )


def _ticks(values: Floats) -> Floats:
    low, high = np.nanmin(values), np.nanmax(values)
    room = 0.12 * (high - low) or max(1, abs(high))
    return np.linspace(low - room, high + room, GRID)


def _on_grid(model: Model, plane: Plane, x: Floats, y: Floats) -> tuple[Indices, Floats]:
    """The scheme's own choice, to which the margins belong, and the score at each point."""
    points = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    chosen, scores = np.empty(len(points), np.int64), np.empty(len(points))
    for span in spans(len(points), 4096):
        decisions = model.decisions(model.kernel.bind(plane.records_at(points[span])))
        chosen[span] = model.coding.choose(decisions, model.coding.class_scores(decisions))
        scores[span] = decisions[:, 0]
    return chosen.reshape(GRID, GRID), scores.reshape(GRID, GRID)


def _support_points(model: Model, plane: Plane) -> Floats:
    """A model folded into weights keeps only ids, so its support vectors are sought in the data."""
    if model.support.records is not None and (own := Plane.of(model.support.records)):
        return own.points
    records, ids = plane.source, set(model.support.ids)
    named = np.array([name in ids for name in records.ids], np.bool_)
    return plane.points[named & np.isin(fingerprints(records), model.seen)]


def _draw_level(
    axes: Axes, x: Floats, y: Floats, values: Floats, level: float, style: dict[str, Any]
) -> None:
    if values.min() < level < values.max():
        axes.contour(x, y, values, [level], **{f"{key}s": value for key, value in style.items()})
