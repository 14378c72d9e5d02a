"""Three ways to a block of Σ h(Hamming distance), and which of them is cheapest."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from svmcli import parallel
from svmcli.arrays import Floats, spans
from svmcli.kernels import _hamming, _panels, _tables

if TYPE_CHECKING:
    from svmcli.kernels.hamming import Lmers, Similarity

_LONGEST_IN_TABLES = 10  # a table takes 64 bytes for each l-mer
_STEP = 5e7  # nanoseconds between answers to Ctrl-C


@dataclass(frozen=True)
class Way:
    fill: Callable[[Similarity, Lmers, Lmers, Floats], None]
    height: int  # the rows that it serves at once
    band_cost: float  # nanoseconds for that many rows

    def cost(self, rows: int) -> float:
        return -(-rows // self.height) * self.band_cost


def cheapest_way(similarity: Similarity, rows: Lmers, columns: Lmers) -> Way:
    pairs = rows.total / max(1, len(rows)) * columns.total
    ways = [Way(_compare_letters, 1, 100 + similarity.pair_cost * pairs)]
    if similarity.convolution is not None and similarity.length <= _LONGEST_IN_TABLES:
        # From l = 9 on, a table outgrows the processor's caches.
        cost = (30 * 4**similarity.length + 3 * columns.total) * (1 if similarity.length < 9 else 2)
        if _fits_panels(similarity, rows, columns):
            ways.append(Way(_count_in_panels, _panels.HEIGHT, cost))
        else:
            ways.append(Way(_look_up_in_lanes, 8, cost))
    return min(ways, key=lambda way: way.cost(len(rows)))


def block(similarity: Similarity, rows: Lmers, columns: Lmers) -> Floats:
    way, turned = cheapest_way(similarity, rows, columns), cheapest_way(similarity, columns, rows)
    if len(columns) < len(rows) and turned.cost(len(columns)) < way.cost(len(rows)):
        return block(similarity, columns, rows).T.copy()
    values = np.empty((len(rows), len(columns)))
    for span in spans(len(rows), (int(_STEP / way.band_cost) + 1) * way.height):
        parallel.checkpoint()
        way.fill(similarity, rows.take(span), columns, values[span])
    return values


def _fits_panels(similarity: Similarity, rows: Lmers, columns: Lmers) -> bool:
    if similarity.terms is None or rows.weighted:
        return False
    most = (1 + similarity.both_strands) * rows.longest * similarity.profile.max()
    return max(most, columns.longest) <= _panels.LARGEST


def _compare_letters(similarity: Similarity, rows: Lmers, columns: Lmers, out: Floats) -> None:
    out[:] = 0
    _hamming.compare(rows, *columns.packed, similarity, out)


def _look_up_in_lanes(similarity: Similarity, rows: Lmers, columns: Lmers, out: Floats) -> None:
    _tables.compare(rows, columns, similarity, out)


def _count_in_panels(similarity: Similarity, rows: Lmers, columns: Lmers, out: Floats) -> None:
    assert similarity.terms is not None
    cells = _panels.lmer_cells(rows, rows.word_length, similarity.both_strands)
    _panels.gapped_block(*cells, *columns.cells, similarity.terms, out)
