"""K(x, y) = Σ Π K_arrow(x, y), over the paths from start to terminal and the arrows of each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from svmcli.arrays import Floats
from svmcli.errors import DataError, UsageError, listing, warn
from svmcli.kernels.algebra import Compound, CompoundGram, Constant
from svmcli.kernels.base import Defaults, Kernel
from svmcli.kernels.expression import parse
from svmcli.kernels.files import read_file
from svmcli.kernels.gram import Gram
from svmcli.kernels.graph_file import MAX_ARROWS, Arrow, read_layout
from svmcli.kernels.parameters import switch, text
from svmcli.records import Records

MAX_NESTING = 4

_nesting = ContextVar("nesting", default=0)


@dataclass(frozen=True, kw_only=True)
class Graph(Compound):
    """Its parts are the distinct kernels, and `learned["arrows"]` is [source, target, part]."""

    name = "graph"
    argument = "file"

    file: str | None = text(None, "the TOML file; may be given without its name")
    learning: bool | None = switch(None, "arrows take the defaults of the commands that learn")
    normalize_arrows: bool | None = switch(None, "as `--normalize`, for the arrows' kernels")
    scale_arrows: bool | None = switch(None, "as `--scale`, for the arrows' kernels")

    def __post_init__(self) -> None:
        if not isinstance(self.file, str):
            raise UsageError("""graph needs its file: --kernel 'graph("layers.toml")'""")
        if not self.parts:
            self._read(self.file)
        super().__post_init__()

    def _read(self, path: str) -> None:
        layout = read_layout(read_file(path), path)
        _parse_arrows(layout.idle, path)
        kernels = _parse_arrows(layout.arrows, path)
        places = {expression: place for place, expression in enumerate(kernels)}
        learned = {
            "arrows": [[a.source, a.target, places[a.kernel]] for a in layout.arrows],
            "idle": [f"{a.source} -> {a.target}" for a in layout.idle],
        }
        object.__setattr__(self, "parts", tuple(kernels.values()))
        object.__setattr__(self, "learned", learned)

    def __str__(self) -> str:
        return self.spelled_with([])

    def _fit(self, records: Records, defaults: Defaults) -> tuple[Kernel, Gram]:
        if idle := self.learned["idle"]:
            warn(f"{self.file}: no path from start to terminal takes {listing(idle, 3)}")
        stated = self.learning, self.normalize_arrows, self.scale_arrows
        usual = defaults.learning, defaults.normalize, defaults.scale
        learning, normalize, scale = (
            theirs if mine is None else mine for mine, theirs in zip(stated, usual, strict=True)
        )
        kernel = replace(self, learning=learning, normalize_arrows=normalize, scale_arrows=scale)
        return Compound._fit(kernel, records, Defaults(bool(learning), normalize, scale))

    def combine(self, grams: Sequence[Gram]) -> Gram:
        return GraphGram(grams, self)

    def sum_paths(self, values_of: Callable[[int], Floats], shape: tuple[int, ...]) -> Floats:
        """One pass over the arrows, holding a node's or a part's values only while needed."""
        arrows = self.learned["arrows"]
        last_use = {part: place for place, (_, _, part) in enumerate(arrows)}
        held: dict[int, Any] = {}
        totals: dict[str, Any] = {arrows[0][0]: 1.0}
        with np.errstate(over="ignore", invalid="ignore"):
            for source, leaving in groupby(enumerate(arrows), lambda numbered: numbered[1][0]):
                so_far = totals.pop(source)
                for place, (_, target, part) in leaving:
                    if part not in held:
                        kernel = self.parts[part]
                        is_number = isinstance(kernel, Constant)
                        held[part] = kernel.settings()["value"] if is_number else values_of(part)
                    values = held.pop(part) if last_use[part] == place else held[part]
                    totals[target] = totals.get(target, 0.0) + so_far * values
        (total,) = totals.values()
        return np.zeros(shape) + total


def _parse_arrows(arrows: Sequence[Arrow], path: str) -> dict[str, Kernel]:
    if _nesting.get() == MAX_NESTING:
        raise DataError(f"graphs are nested over {MAX_NESTING} deep; does one name itself?", path)
    kernels: dict[str, Kernel] = {}
    size, token = 0, _nesting.set(_nesting.get() + 1)
    try:
        for arrow in arrows:
            if arrow.kernel not in kernels:
                kernels[arrow.kernel] = parse(arrow.kernel)
                size += sum(1 for _ in kernels[arrow.kernel].walk())
            if size > 5 * MAX_ARROWS:
                raise DataError(f"its arrows hold over {5 * MAX_ARROWS:,} kernels in all", path)
    except UsageError as error:
        raise DataError(f"arrow {arrow.source} -> {arrow.target}: {error}", path) from None
    finally:
        _nesting.reset(token)
    return kernels


class GraphGram(CompoundGram):
    def __init__(self, parts: Sequence[Gram], kernel: Graph) -> None:
        super().__init__(parts)
        self.kernel = kernel

    def over(self, parts: Sequence[Gram]) -> GraphGram:
        return GraphGram(parts, self.kernel)

    def diagonal(self) -> Floats:
        return self.kernel.sum_paths(lambda part: self.parts[part].diagonal(), (len(self),))

    def block(self, other: GraphGram) -> Floats:
        return self.kernel.sum_paths(
            lambda part: self.parts[part].block(other.parts[part]), (len(self), len(other))
        )

    @property
    def entry_cost(self) -> float:
        return super().entry_cost + 2 * len(self.kernel.learned["arrows"])
