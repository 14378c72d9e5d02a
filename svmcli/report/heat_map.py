"""A picture of a kernel matrix, gathered while its rows stream past."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from svmcli.arrays import Floats
from svmcli.errors import DataError
from svmcli.records import Records
from svmcli.report.plots import picture, shortened
from svmcli.report.scatter_plots import TITLE_LENGTH

if TYPE_CHECKING:
    from matplotlib.axis import Axis

MOST_CELLS, MOST_NAMED, MOST_PRINTED = 500, 30, 10  # along one side


class _Side:
    """The rows or the columns. Many records are grouped by class, and several share a cell."""

    def __init__(self, records: Records) -> None:
        self.records, size = records, len(records)
        self.classes, members = np.unique(records.labels or [""] * size, return_inverse=True)
        self.class_sizes = np.bincount(members)
        self.grouped = size > MOST_NAMED >= len(self.classes) > 1
        self.order = np.argsort(members, kind="stable") if self.grouped else np.arange(size)
        self.cell_of = np.argsort(self.order) * min(size, MOST_CELLS) // max(1, size)
        self.cell_sizes = np.bincount(self.cell_of)

    def mark(self, axis: Axis, **style: Any) -> None:
        if len(self.records) <= MOST_NAMED:
            places, names = np.arange(len(self.records)) + 0.5, self.records.ids
        elif self.grouped:
            ends = np.cumsum(self.class_sizes)
            places, names = ends - self.class_sizes / 2, self.classes.tolist()
            for end in ends[:-1]:
                draw = axis.axes.axvline if axis is axis.axes.xaxis else axis.axes.axhline
                draw(end, color="white", linewidth=0.7)
        else:
            axis.set_label_text("record")
            return
        axis.set_ticks(places, list(map(shortened, names)), **style)


class HeatMap:
    def __init__(self, rows: Records, columns: Records) -> None:
        if not (len(rows) and len(columns)):
            raise DataError("there are no records to draw")
        self.rows, self.columns = _Side(rows), _Side(columns)
        self.means = np.zeros((len(self.rows.cell_sizes), len(self.columns.cell_sizes)))

    def watch(self, blocks: Iterable[Floats]) -> Iterator[Floats]:
        """Passes the matrix's rows on, and keeps the mean of each cell."""
        rows, columns, done = self.rows, self.columns, 0
        starts = np.cumsum(columns.cell_sizes) - columns.cell_sizes
        for block in blocks:
            cells = rows.cell_of[done : done + len(block)]
            sums = np.add.reduceat(block[:, columns.order], starts, axis=1)
            np.add.at(self.means, cells, sums / columns.cell_sizes / rows.cell_sizes[cells, None])
            done += len(block)
            yield block

    def plot(self, path: str, kernel: str) -> None:
        height, width = len(self.rows.records), len(self.columns.records)
        low, high = self.means.min(), self.means.max()
        # A large matrix's diagonal would otherwise take all the colours.
        top = np.quantile(self.means, 0.99) if min(height, width) > MOST_NAMED else high
        top = top if top > low else high
        with picture(path, 6, 5) as figure:
            axes = figure.add_subplot()
            image = axes.imshow(
                self.means,
                vmin=low,
                vmax=top,
                extent=(0, width, height, 0),
                aspect="auto",
                interpolation="nearest",
            )
            averaged = max(height, width) > MOST_CELLS
            label = "mean kernel value" if averaged else "kernel value"
            figure.colorbar(image, label=label, extend="max" if top < high else "neither")
            self.rows.mark(axes.yaxis)
            self.columns.mark(axes.xaxis, rotation=45, ha="right", rotation_mode="anchor")
            figure.suptitle(shortened(kernel, TITLE_LENGTH))
            if max(height, width) <= MOST_PRINTED:
                for (row, column), value in np.ndenumerate(self.means):
                    ink = "black" if value > (low + high) / 2 else "white"
                    axes.text(
                        column + 0.5, row + 0.5, f"{value:.3g}", ha="center", va="center", color=ink
                    )
