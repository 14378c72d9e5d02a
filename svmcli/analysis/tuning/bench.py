"""A round's records, with the terms already fitted to them, which most candidates share."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from svmcli.analysis.tuning.candidates import Call, Candidate
from svmcli.analysis.tuning.forecast import entry_seconds
from svmcli.analysis.tuning.rounds import Round, Split
from svmcli.errors import DataError
from svmcli.kernels.algebra import Sum, SumGram, Weighted
from svmcli.kernels.base import Kernel
from svmcli.kernels.defaults import TABLE_KINDS
from svmcli.kernels.expression import parse
from svmcli.kernels.gram import Gram, ScaledGram
from svmcli.kernels.vector import Curved, CurvedGram
from svmcli.model.options import TrainingOptions
from svmcli.records import Records
from svmcli.solvers.cache import CachedGram, RowStore, entry_bytes

_BYTES_PER_NANOSECOND = 8  # a product reads a Gram once, so its cost also tells the Gram's size
_WORTH_STORING = 5  # nanoseconds for an entry
_STORED_AT_LEAST = 6  # terms, within the memory

Key = tuple[int, Call, bool]  # the split, the term, and whether it is inside a curve


@dataclass(frozen=True)
class Fitted:
    kernel: Kernel
    grams: Sequence[Gram]  # of the training records, and then of each held-out part
    spreads: Sequence[float]  # of each term
    encoding: float  # seconds that fitting took, or would have if nothing had been kept
    entry: float  # seconds for a kernel value, likewise; 0 if a fast product does without them
    stored: bool = False  # whether any kernel values are kept
    size: float = 0  # bytes


class Bench:
    def __init__(
        self, round: Round, classes: list[str], options: TrainingOptions, metric: str
    ) -> None:
        self.round, self.classes, self.options, self.metric = round, classes, options, metric
        self._kept: dict[Key, Fitted] = {}
        self._fitting: dict[Key, threading.Lock] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type[Bench], tuple[object, ...]]:
        return Bench, (self.round, self.classes, self.options, self.metric)

    def fit(self, candidate: Candidate, split: int) -> Fitted:
        """What `candidate.expression` would give if fitted to the split's training part."""
        curved = candidate.curve is not None
        terms = self._terms([(split, term.call, curved) for term in candidate.terms])
        spreads = [term.spreads[0] for term in terms]
        if not any(term.grams[0].diagonal().any() for term in terms):
            raise DataError(f"no record has any features under {candidate.unfitted}")
        kernel, grams = terms[0].kernel, terms[0].grams
        if len(terms) > 1:
            pairs = list(zip(terms, candidate.weights(spreads), strict=True))
            kernel = Sum(parts=tuple(Weighted(parts=(t.kernel,), weight=w) for t, w in pairs))
            grams = [
                SumGram([ScaledGram.weighted(term.grams[part], weight) for term, weight in pairs])
                for part in range(len(grams))
            ]
        if (call := candidate.fitted_curve(spreads)) is not None:
            kernel = replace(parse(call.spelled()), parts=(kernel,))
            assert isinstance(kernel, Curved)
            grams = [CurvedGram([gram], kernel) for gram in grams]
        stored = any(term.stored for term in terms)
        encoding, entry = np.sum([(term.encoding, term.entry) for term in terms], axis=0)
        return Fitted(kernel, grams, spreads, float(encoding), float(entry), stored)

    def _terms(self, keys: list[Key]) -> list[Fitted]:
        """While another thread fits one of these, this one gets on with the rest."""
        with self._lock:
            fitting = {key: self._fitting.setdefault(key, threading.Lock()) for key in keys}
        terms = {}
        while fitting:
            key = min(fitting, key=lambda key: fitting[key].locked())
            with fitting.pop(key):
                terms[key] = self._term(key)
        return [terms[key] for key in keys]

    def _term(self, key: Key) -> Fitted:
        """The least recently used make room."""
        split, call, curved = key
        term = self._kept.get(key) or self._fit_term(self.round.splits[split], call, curved)
        with self._lock:
            self._kept.pop(key, None)
            self._kept[key] = term
            while sum(kept.size for kept in self._kept.values()) > self.options.memory:
                del self._kept[next(iter(self._kept))]
        return term

    def _fit_term(self, split: Split, call: Call, curved: bool) -> Fitted:
        started, training = time.monotonic(), split.training
        if call.name == "linear":  # in a sum, it leaves text and sequences to the other terms
            table = tuple(column for column in training.columns if column.kind in TABLE_KINDS)
            training = replace(training, columns=table)
        choice = replace(self.options.kernel, expression=call.spelled())
        kernel, gram = choice.fit_view(training, learning=True)
        encoding, spread = time.monotonic() - started, gram.spread()
        spreads = [spread if 1e-9 < spread < math.inf else 1.0]
        entry = entry_seconds(gram) if curved or gram.product_cost == math.inf else 0.0

        size = entry_bytes(gram) * len(gram) * (len(gram) + sum(map(len, split.held_out)))
        roomy = size * _STORED_AT_LEAST * len(self.round.splits) <= self.options.memory
        if curved and roomy and gram.entry_cost > _WORTH_STORING:
            return Fitted(
                kernel, _stored(kernel, split, size), spreads, encoding, entry, True, size
            )
        grams = [gram, *map(kernel.bind, split.held_out)]
        costs = sum(min(each.product_cost, 1e8) for each in grams)
        return Fitted(kernel, grams, spreads, encoding, entry, False, _BYTES_PER_NANOSECOND * costs)


def _stored(kernel: Kernel, split: Split, size: int) -> list[Gram]:
    """With the training records' rows computed, other weights and gammas cost only arithmetic."""
    parts = [split.training, *split.held_out]
    store = RowStore(kernel.bind(Records.concatenate(parts)), size)
    places = np.split(np.arange(len(store.gram)), np.cumsum(list(map(len, parts)))[:-1])
    store.fetch(places[0])
    return [CachedGram(store, rows) for rows in places]
