"""How long a fit will take on more records, judged from the same fit on fewer."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace

import numpy as np

from svmcli.kernels.gram import WIDE_TILE, Gram

_FAST_GROWTH, _SMO_GROWTH = 1.1, 1.2  # a solver's own time grows as the records to this power
_SUPPORT_DECAY = 0.08  # and the share of support vectors falls by this one
_PROBE = 64, 8192
_HANDLING = 5e-9  # seconds to sum, bend, store and use a kernel value


@dataclass(frozen=True)
class Work:
    size: int  # the records that the times are for
    encoding: float  # seconds
    solving: float
    entry: float  # seconds for one kernel value, if the kernel has no fast product
    support: float  # the share of records that are support vectors

    def less_entries(self) -> Work:
        """For a fit whose `solving` took in its kernel values, which are forecast apart."""
        entries = self.entry * self.support * self.size**2
        return replace(self, solving=max(self.solving / 3, self.solving - entries))

    def seconds(self, size: int, memory: int, scored: int, refits: int, threads: int = 1) -> float:
        """To train on `size` records, refit on folds of them, and score `scored` others."""
        growth = size / self.size
        support = max(0.01, self.support * growth**-_SUPPORT_DECAY)
        held = min(1.0, memory / (4 * size**2 * support))
        # A row that the cache cannot hold is computed again, by each stage and by each fold.
        passes = 1.35 + 3.5 * (1 - held) ** 2 + 2 * refits * (1 - held) + scored / size
        each = self.entry and self.entry + _HANDLING
        entries = each * support * size**2 * passes / threads**0.85
        solving = self.solving * growth ** (_SMO_GROWTH if self.entry else _FAST_GROWTH)
        return self.encoding * growth + solving * (1 + 0.5 * refits / min(threads, 2)) + entries


def entry_seconds(gram: Gram) -> float:
    """Timed on a wide block, like those of a large fit, unless even a few rows are slow."""
    height = _PROBE[0] if gram.tile_shape == WIDE_TILE or gram.entry_cost < 200 else 2
    rows, columns = (gram.take(np.arange(count) % len(gram)) for count in (height, _PROBE[1]))
    times = []
    for _ in range(2):  # the first also prepares the columns
        started = time.thread_time()
        rows.block(columns)
        times.append(time.thread_time() - started)
    return min(times) / (height * _PROBE[1])
