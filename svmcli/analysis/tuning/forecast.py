"""How long a fit will take on more records, judged from the same fit on fewer."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svmcli.kernels.gram import Gram
from svmcli.model.formulations import Fit
from svmcli.model.machines import Trainer

_SOLVER_GROWTH = 1.3  # a solver's own time grows as the records to this power
_PROBE = 64, 8192


@dataclass(frozen=True)
class Work:
    size: int  # the records that the times are for
    encoding: float  # seconds
    solving: float
    entry: float = 0.0  # seconds for one kernel value, if the kernel has no fast product
    support: float = 0.0  # the share of records that are support vectors

    @classmethod
    def measured(
        cls,
        trainer: Trainer,
        fits: Sequence[Fit],
        encoding: float,
        preparing: float,
        solving: float,
    ) -> Work:
        gram, size = trainer.gram, len(trainer.gram)
        if gram.product_cost < math.inf:
            return cls(size, encoding, preparing + solving)
        support = len(np.unique(np.concatenate([fit.support for fit in fits]))) / size
        return cls(size, encoding, solving, _entry_seconds(gram), support)

    def seconds(self, size: int, memory: int, threads: int = 1, refits: int = 0) -> float:
        """For `size` records; `refits` are the folds that calibrate the model."""
        growth = size / self.size
        held = min(1.0, memory / (4 * size**2 * max(self.support, 0.01)))
        # A row that the cache cannot hold is computed again, by each stage and by each fold.
        passes = 1.5 + (1 - held) * (2.5 + 2 * refits)
        entries = self.entry * self.support * size**2 * passes / threads**0.85
        solves = 1 + 0.7 * refits / min(threads, 2)
        return self.encoding * growth + self.solving * growth**_SOLVER_GROWTH * solves + entries


def _entry_seconds(gram: Gram) -> float:
    """Timed on a wide block, like those of a large fit, unless even a few rows are slow."""
    height = int(np.clip(2e7 / (gram.entry_cost * _PROBE[1]), 1, _PROBE[0]))
    rows, columns = (gram.take(np.arange(count) % len(gram)) for count in (height, _PROBE[1]))
    started = time.thread_time()
    rows.block(columns)
    return (time.thread_time() - started) / (height * _PROBE[1])
