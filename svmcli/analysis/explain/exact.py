"""Contributions that add up to the score, for models that are linear in their features.

A feature's weight times its value is shared equally among its occurrences, and their letters.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from svmcli.analysis.explain.occurrences import Locatable, occurrences
from svmcli.analysis.explain.parts import BIAS, Part, stretches
from svmcli.analysis.terms import Term, is_sum
from svmcli.arrays import Floats, Indices, spans
from svmcli.features import alphabets
from svmcli.kernels.base import Kernel
from svmcli.kernels.gapped import HammingKernel
from svmcli.kernels.gram import ScaledGram
from svmcli.kernels.hamming import Lmers
from svmcli.kernels.single import SingleColumnKernel
from svmcli.model.model import Model
from svmcli.records import Column, Kind, Records

_LMERS_AT_ONCE = 1 << 16


def is_linear(term: Term) -> bool:
    return term.kernel.explicit or isinstance(term.kernel, HammingKernel)


def lmer_values(term: Term, lmers: list[str], normalize: bool) -> Floats:
    """What each l-mer, as a sequence of its own, adds to each machine's decision value."""
    assert isinstance(term.kernel, HammingKernel)
    alone = replace(term, kernel=replace(term.kernel, normalize=normalize, half_life=None))
    [name] = term.kernel.learned["columns"]
    return alone.decisions(Records(lmers, (Column(name, Kind.SEQUENCE, lmers),)))


@dataclass
class _Ledger:
    """One record's contributions so far."""

    letters: dict[str, Floats]  # by column
    named: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class ExactExplainer:
    model: Model
    terms: list[Term]

    def parts(self, records: Records, targets: Indices) -> Iterator[list[Part]]:
        texts = [c for c in records.columns if c.kind in (Kind.SEQUENCE, Kind.TEXT)]
        ledgers = [_Ledger({}) for _ in range(len(records))]
        for term, leaves in zip(self.terms, self._leaves, strict=True):
            if isinstance(term.kernel, HammingKernel):
                self._add_lmers(term, records, targets, ledgers)
            else:
                self._add_features(term, leaves, records, targets, ledgers)
        biases = self.model.coding.class_scores(self.model.biases[None])[0]
        for row, ledger in enumerate(ledgers):
            parts = []
            for column in (c for c in texts if c.name in ledger.letters):
                text, values = column.values[row], ledger.letters[column.name].tolist()
                parts += [
                    Part(text[start:end], sum(values[start:end]), column.name, start)
                    for start, end in stretches(column.kind, text)
                    if text[start].isalnum() or any(values[start:end])
                ]
            parts += [Part(name, value) for name, value in ledger.named.items()]
            yield [*parts, Part(BIAS, float(biases[targets[row]]))]

    @cached_property
    def _leaves(self) -> list[list[tuple[Kernel, list[str]]]]:
        """For each explicit term, the kernels whose features it holds, and their names."""
        return [
            [(leaf, leaf.feature_names()) for leaf in _summands(t.kernel) if t.kernel.explicit]
            for t in self.terms
        ]

    def _add_lmers(
        self, term: Term, records: Records, targets: Indices, ledgers: list[_Ledger]
    ) -> None:
        kernel = term.kernel
        assert isinstance(kernel, HammingKernel)
        [column], length = kernel.columns_in(records), kernel.similarity.length
        stream = alphabets.encode(column.values, str(kernel.alphabet), records.ids)
        weights = Lmers.of(stream, length, kernel.half_life).weights
        owners = np.repeat(np.arange(len(records)), stream.lengths + 1)
        joined, starts = "\n".join(column.values), np.flatnonzero(weights)
        values = np.zeros(len(weights))
        for span in spans(len(starts), _LMERS_AT_ONCE):
            at = starts[span]
            decisions = lmer_values(term, [joined[i : i + length] for i in at.tolist()], False)
            scores = self.model.coding.class_scores(decisions)
            values[at] = weights[at] * scores[np.arange(len(at)), targets[owners[at]]]
        if isinstance(gram := kernel.bind(records), ScaledGram):
            values *= gram.factors[owners]
        shares = np.convolve(values, np.full(length, 1 / length))
        for ledger, start, size in zip(ledgers, stream.offsets, stream.lengths, strict=False):
            ledger.letters.setdefault(column.name, np.zeros(size))[:] += shares[
                start : start + size
            ]

    def _add_features(
        self,
        term: Term,
        leaves: list[tuple[Kernel, list[str]]],
        records: Records,
        targets: Indices,
        ledgers: list[_Ledger],
    ) -> None:
        matrix = term.kernel.bind(records).features
        assert matrix is not None
        for row, ledger in enumerate(ledgers):
            features, values = matrix.row(row)
            weights = self.model.coding.class_scores(term.folded[features])[:, targets[row]]
            products = term.factor * values * weights
            for leaf, names in leaves:
                own = (features >= 0) & (features < len(names))
                amounts: dict[str, float] = {}
                for feature, amount in zip(
                    features[own].tolist(), products[own].tolist(), strict=True
                ):
                    amounts[names[feature]] = amounts.get(names[feature], 0) + amount
                _share_out(leaf, amounts, records, row, ledger)
                features = features - len(names)


def _summands(kernel: Kernel) -> Iterator[Kernel]:
    if is_sum(kernel):
        for part in kernel.parts:
            yield from _summands(part)
    else:
        yield kernel


def _share_out(
    leaf: Kernel, amounts: dict[str, float], records: Records, row: int, ledger: _Ledger
) -> None:
    """Onto letters where the features can be found there, and otherwise under their own names."""
    counts: Counter[str] = Counter()
    prefix = ""
    if isinstance(leaf, SingleColumnKernel):
        [column] = leaf.columns_in(records)
        prefix = f"{column.name}:" * (len(records.columns) > 1)
        if isinstance(leaf, Locatable) and column.kind in (Kind.SEQUENCE, Kind.TEXT):
            text = column.values[row]
            counts.update(name for name, _ in occurrences(leaf, text) if name in amounts)
            letters = [0.0] * len(text)
            for name, places in occurrences(leaf, text):
                if name in amounts:
                    if column.kind is Kind.TEXT:
                        places = [_off_blanks(text, at) for at in places]
                    share = amounts[name] / (counts[name] * len(places))
                    for at in places:
                        letters[at] += share
            ledger.letters.setdefault(column.name, np.zeros(len(text)))[:] += letters
    for name in amounts:
        if name not in counts:
            ledger.named[prefix + name] = ledger.named.get(prefix + name, 0) + amounts[name]


def _off_blanks(text: str, at: int) -> int:
    """A blank is no part of its own, so its share goes to the letter before it."""
    while at and text[at].isspace():
        at -= 1
    return at
