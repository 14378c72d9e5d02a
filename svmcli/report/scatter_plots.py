"""Records as dots: their embedding, and their clusters."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from svmcli.analysis.plane import Plane
from svmcli.report.plots import picture, shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from svmcli.analysis.clustering import Clustering
    from svmcli.analysis.embedding import Embedding
    from svmcli.arrays import Floats
    from svmcli.records import Records

COLOURS = ["C0", "C1", "C2", "C3", "C4", "C5", "C6", "C8", "C9", "#1a1a55", "#98df8a", "#ffbb78"]
OTHERS = "0.7"
DOT: dict[str, Any] = {"marker": "o", "linestyle": ""}
TITLE_LENGTH = 70


def colours_of(names: Sequence[str]) -> dict[str, str]:
    """The commonest names get a colour each, and the rest share one."""
    common = [name for name, _ in Counter(names).most_common(len(COLOURS))]
    return dict(
        zip(
            sorted(common, key=lambda name: (len(name) * name.isdecimal(), name)),
            COLOURS,
            strict=False,
        )
    )


def draw_dots(axes: Axes, points: Floats, names: Sequence[str], colours: dict[str, str]) -> None:
    from matplotlib.colors import to_rgba

    palette = {name: to_rgba(colours.get(name, OTHERS)) for name in set(names)}
    # In a file sorted by class, the last class would hide the others.
    order = np.random.default_rng(0).permutation(len(points))
    axes.scatter(
        points[order, 0],
        points[order, 1],
        c=[palette[names[row]] for row in order.tolist()],
        s=np.clip(12_000 / len(points), 1.5, 16),
        linewidths=0,
        alpha=0.85,
        rasterized=len(points) > 5000,
    )


def add_legend(
    figure: Figure,
    names: Sequence[str],
    colours: dict[str, str],
    more: Sequence[tuple[str, dict[str, Any]]] = (),
) -> None:
    """`more` holds further entries: a name, and the style of its line or marker."""
    from matplotlib.lines import Line2D

    dots = [(shortened(name) or "no label", colour) for name, colour in colours.items()]
    if others := len(set(names) - colours.keys()):
        dots.append((f"{others} more", OTHERS))
    entries = [*((name, DOT | {"color": colour}) for name, colour in dots), *more]
    handles = [Line2D([], [], **style) for _, style in entries]
    figure.legend(handles, [name for name, _ in entries], loc="outside right center")


def plot_embedding(path: str, embedding: Embedding, labels: list[str] | None, kernel: str) -> None:
    first, second = embedding.coordinates, embedding.second
    names = labels or [""] * len(first)
    colours = colours_of(names)
    titles = [
        f"{name}, {embedding.measure} {strength:.3g}"
        for name, strength in zip(embedding.names, embedding.strengths, strict=True)
    ][:2]
    panels: list[tuple[Floats, dict[str, str]]]
    if second is not None:
        views = {"xlabel": "first kernel", "ylabel": "second kernel"}
        panels = [
            (np.column_stack([first[:, at], second[:, at]]), views | {"title": title})
            for at, title in enumerate(titles)
        ]
    elif len(titles) == 1:
        points = np.column_stack([np.arange(len(first)) + 1, first])
        panels = [(points, {"xlabel": "record", "ylabel": titles[0]})]
    else:
        panels = [(first[:, :2], {"xlabel": titles[0], "ylabel": titles[1]})]
    with picture(path, 2 + 4.2 * len(panels), 4.6) as figure:
        for place, (points, texts) in enumerate(panels, 1):
            axes = figure.add_subplot(1, len(panels), place)
            draw_dots(axes, points, names, colours)
            axes.set(**texts)
        if second is None:
            figure.suptitle(shortened(kernel, TITLE_LENGTH))
        if labels:
            add_legend(figure, names, colours)


def plot_clusters(path: str, clustering: Clustering, records: Records, kernel: str) -> None:
    names = [str(number + 1) for number in clustering.clusters.tolist()]
    points = np.column_stack([clustering.coordinates, np.zeros(len(names))])[:, :2]
    titles = ["pc1", "pc2"]
    if plane := Plane.of(records):
        points, titles = plane.points, plane.names
    colours = colours_of(names)
    with picture(path, 5.8, 4.6) as figure:
        axes = figure.add_subplot()
        draw_dots(axes, points, names, colours)
        axes.set(xlabel=shortened(titles[0]), ylabel=shortened(titles[1]))
        figure.suptitle(shortened(f"Clusters under {kernel}", TITLE_LENGTH))
        add_legend(figure, names, colours)
