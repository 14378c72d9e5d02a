"""A round's records, with the terms already fitted to them, which most candidates share."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from svmcli.analysis.tuning.candidates import Call, Candidate
from svmcli.analysis.tuning.rounds import Round
from svmcli.kernels.algebra import Sum, SumGram, Weighted
from svmcli.kernels.base import Kernel
from svmcli.kernels.defaults import TABLE_KINDS
from svmcli.kernels.expression import parse
from svmcli.kernels.gram import Gram, ScaledGram
from svmcli.kernels.vector import Curved, CurvedGram
from svmcli.model.options import TrainingOptions

_BYTES_PER_NANOSECOND = 8  # a product reads a Gram once, so its cost also tells the Gram's size


@dataclass(frozen=True)
class Fitted:
    kernel: Kernel
    grams: Sequence[Gram]  # of the training records, and then of each held-out part
    spreads: Sequence[float]  # of each term
    seconds: float  # that fitting took, or would have if nothing had been kept


class Bench:
    def __init__(
        self, round: Round, classes: list[str], options: TrainingOptions, metric: str
    ) -> None:
        self.round, self.classes, self.options, self.metric = round, classes, options, metric
        self._kept: dict[tuple[int, Call], Fitted] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type[Bench], tuple[object, ...]]:
        return Bench, (self.round, self.classes, self.options, self.metric)

    def fit(self, candidate: Candidate, split: int) -> Fitted:
        """What `candidate.expression` would give if fitted to the split's training part."""
        terms = [self._term(term.call, split) for term in candidate.terms]
        spreads = [term.spreads[0] for term in terms]
        weights = candidate.weights(spreads)
        kernel, grams = terms[0].kernel, terms[0].grams
        if len(terms) > 1:
            pairs = list(zip(terms, weights, strict=True))
            kernel = Sum(parts=tuple(Weighted(parts=(t.kernel,), weight=w) for t, w in pairs))
            grams = [
                SumGram([ScaledGram.weighted(term.grams[part], weight) for term, weight in pairs])
                for part in range(len(grams))
            ]
        if (call := candidate.fitted_curve(spreads)) is not None:
            kernel = replace(parse(call.spelled()), parts=(kernel,))
            assert isinstance(kernel, Curved)
            grams = [CurvedGram([gram], kernel) for gram in grams]
        return Fitted(kernel, grams, spreads, sum(term.seconds for term in terms))

    def _term(self, call: Call, split: int) -> Fitted:
        with self._lock:
            term = self._kept.pop((split, call), None)
            if term is not None:
                self._kept[split, call] = term
                return term
        started, records = time.monotonic(), self.round.splits[split]
        choice = replace(self.options.kernel, expression=call.spelled())
        training = records.training
        if call.name == "linear":  # in a sum, it leaves text and sequences to the other terms
            table = tuple(column for column in training.columns if column.kind in TABLE_KINDS)
            training = replace(training, columns=table)
        kernel, gram = choice.fit_view(training, learning=True)
        seconds, spread = time.monotonic() - started, gram.spread()
        grams = [gram, *map(kernel.bind, records.held_out)]
        term = Fitted(kernel, grams, [spread if 1e-9 < spread < math.inf else 1.0], seconds)
        with self._lock:
            self._kept[split, call] = term
            while sum(map(_bytes, self._kept.values())) > self.options.memory:
                del self._kept[next(iter(self._kept))]
        return term


def _bytes(term: Fitted) -> float:
    costs = (gram.product_cost for gram in term.grams)
    return _BYTES_PER_NANOSECOND * sum(min(cost, 1e8) for cost in costs)
