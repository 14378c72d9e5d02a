"""Pictures of explanations: sequence logos, and bars for features and parts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from svmcli.analysis.explain.motifs import Motif, motif_names
from svmcli.analysis.explain.parts import BIAS, Explanation
from svmcli.errors import DataError, warn
from svmcli.features.alphabets import LETTERS
from svmcli.records import Kind
from svmcli.report.explanations import AGAINST, FOR
from svmcli.report.plots import picture
from svmcli.report.tables import printable, shown

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.path import Path

MOST_PANELS = 12
_MOST_BARS = 20
_MOST_LETTERS = 1000
_COLOURS = {"A": "#109648", "C": "#255c99", "G": "#f0a202", "T": "#d62839"}


def plot_motifs(path: str, motifs: list[Motif]) -> None:
    motifs = _first(motifs, "motifs")
    width = max(len(motif.matrix) for motif in motifs)
    with picture(path, max(4, 0.8 + 0.26 * width), 0.2 + 1.2 * len(motifs)) as figure:
        panels = figure.subplots(len(motifs), squeeze=False)[:, 0]
        for axes, motif, name in zip(panels, motifs, motif_names(motifs), strict=True):
            letters = LETTERS[motif.alphabet]
            for position, heights in enumerate(motif.matrix * motif.bits[:, None], 1):
                order = np.argsort(heights)
                for at, top in zip(order, np.cumsum(heights[order]), strict=True):
                    _letter(axes, letters[at], position, top - heights[at], heights[at])
            axes.set(xlim=(0.4, width + 0.6), ylim=(0, np.log2(len(letters))), ylabel="bits")
            axes.set_xticks(range(1, len(motif.matrix) + 1))
            axes.set_title(f"{printable(name)}  ({motif.kmers} k-mers)", loc="left")


def plot_features(path: str, columns: dict[str, Any]) -> None:
    classes = _first(list(dict.fromkeys(columns["class"])), "classes")
    firsts = [columns["class"].index(name) for name in classes]
    sizes = [min(_MOST_BARS, columns["class"].count(name)) for name in classes]
    across = min(3, len(classes))
    down = -(-len(classes) // across)
    with picture(path, 3.2 * across, down * (0.8 + 0.18 * max(sizes))) as figure:
        for at, (name, first, size) in enumerate(zip(classes, firsts, sizes, strict=True), 1):
            axes, rows = figure.add_subplot(down, across, at), slice(first, first + size)
            _bars(axes, columns["feature"][rows], columns["weight"][rows].tolist())
            axes.set_title(printable(name), loc="left")
            axes.set_xlabel("weight")


def plot_explanations(path: str, explanations: list[Explanation]) -> None:
    explanations = _first(explanations, "records")
    as_letters = all(map(_is_short_sequence, explanations))
    longest = max(len(each.parts) for each in explanations)
    width, height = (5.0, 0.8 + 0.18 * min(_MOST_BARS, longest))
    if as_letters:
        width, height = min(40, max(5, 1 + 0.08 * longest)), 1.5
    with picture(path, width, height * len(explanations)) as figure:
        panels = figure.subplots(len(explanations), squeeze=False)[:, 0]
        for axes, each in zip(panels, explanations, strict=True):
            if as_letters:
                _bases(axes, each)
            else:
                parts = each.strongest(_MOST_BARS, summing=False)
                _bars(axes, [part.name for part in parts], [part.contribution for part in parts])
                axes.set_xlabel("contribution")
            title = f"{each.id}: score {shown(each.score)} for {each.target}"
            axes.set_title(printable(title), loc="left")


def _first(items: list[Any], what: str) -> list[Any]:
    if not items:
        raise DataError(f"there are no {what} to draw")
    if len(items) > MOST_PANELS:
        warn(f"the picture shows only the first {MOST_PANELS} {what}")
    return items[:MOST_PANELS]


def _is_short_sequence(each: Explanation) -> bool:
    one_sequence = [kind for kind, _ in each.texts.values()] == [Kind.SEQUENCE]
    only_bases = all(part.start is not None or part.name == BIAS for part in each.parts)
    return one_sequence and only_bases and len(each.parts) <= _MOST_LETTERS


def _bases(axes: Axes, each: Explanation) -> None:
    heights = [0.0]
    for name, contribution, _, start in each.parts:
        if start is not None:
            _letter(axes, name, start + 1, 0, contribution)
            heights.append(contribution)
    margin = 0.05 * (max(heights) - min(heights)) or 1
    axes.axhline(0, color="grey", linewidth=0.5)
    axes.set(xlim=(0, len(heights)), ylim=(min(heights) - margin, max(heights) + margin))
    axes.set_ylabel("contribution")


def _bars(axes: Axes, names: Sequence[str], values: Sequence[float]) -> None:
    colours = np.array([FOR if value > 0 else AGAINST for value in values]) / 255
    axes.barh(range(len(values)), values, color=colours if len(values) else None)
    axes.set_yticks(range(len(values)), [printable(name[:30]) for name in names])
    axes.set_ylim(len(values) - 0.3, -0.7)


def _letter(axes: Axes, letter: str, position: int, bottom: float, height: float) -> None:
    from matplotlib.patches import PathPatch
    from matplotlib.transforms import Affine2D

    placed = Affine2D().scale(0.92, height).translate(position - 0.46, bottom)
    colour = _COLOURS.get(letter, "#555555")
    axes.add_artist(PathPatch(placed.transform_path(_glyph(letter)), color=colour, linewidth=0))


@cache
def _glyph(letter: str) -> Path:
    """Its outline, stretched to fill the unit square."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import TextPath
    from matplotlib.transforms import BboxTransformFrom

    outline = TextPath(
        (0, 0), letter, prop=FontProperties(family="DejaVu Sans Mono", weight="bold")
    )
    return BboxTransformFrom(outline.get_extents()).transform_path(outline)
