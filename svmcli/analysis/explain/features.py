"""The features that speak most strongly for each class."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from svmcli.analysis.explain.exact import is_linear
from svmcli.analysis.explain.lmers import LmerWeights
from svmcli.analysis.explain.removal import RemovalExplainer
from svmcli.analysis.terms import Term, terms_of
from svmcli.arrays import Floats, Indices, spans
from svmcli.errors import UsageError, warn
from svmcli.io.rows import format_rows
from svmcli.kernels.base import Kernel
from svmcli.kernels.gapped import HammingKernel
from svmcli.kernels.single import SingleColumnKernel
from svmcli.model.model import Model
from svmcli.records import Kind, Records

_SAMPLE = 300  # support vectors
_DOUBT = 2  # imagined records without an effect, which keep a value seen once from the top


@dataclass(frozen=True)
class NamedWeights:
    features: list[str]
    values: Floats  # features by machines

    def weights(self, mix: Floats) -> Floats:
        return self.values @ mix

    def names(self, rows: Indices) -> list[str]:
        return [self.features[row] for row in rows.tolist()]


class Source(NamedTuple):
    kernel: Kernel
    table: NamedWeights | LmerWeights


class FeatureWeights:
    """The weights of a model's features, term by term."""

    def __init__(self, model: Model) -> None:
        self.model, terms = model, terms_of(model)
        self.sources = [self._source(term) for term in terms if is_linear(term)]
        self._curved = [term for term in terms if not is_linear(term)]
        inner = [term for curved in self._curved for term in self._linear_parts(curved)]
        if inner:
            warn(
                "the model is not linear in its features, so these weights are a first-order "
                "approximation: its coefficients on the inner kernel"
            )
        self.sources += map(self._source, inner)
        self._covered = {name for term in inner for name in term.kernel.columns_read()}

    def mix(self, target: int) -> Floats:
        """Each machine's share in a class's score."""
        code, own = self.model.coding.code, self.model.scheme in ("ovr", "crammer-singer")
        sides = np.maximum(0, code[target]) if own else code[target]
        return sides / np.abs(sides).sum(dtype=np.float64)

    def strongest(self, targets: list[int], count: int | None) -> dict[str, Any]:
        """For each class the heaviest `count` features with a positive weight, or else all."""
        effects = self._effects()
        classes, names, weights = [], [], []
        for target in targets:
            ranked = [
                _ranked(table, table.weights(self.mix(target)), count, self._prefix(kernel))
                for kernel, table in self.sources
            ]
            ranked.append(_ranked(effects, effects.values[:, target], count, ""))
            found = [name for own, _ in ranked for name in own]
            values = np.concatenate([own for _, own in ranked])
            order = np.argsort(-values, kind="stable")[:count]
            classes += [self.model.classes[target]] * len(order)
            names += [found[row] for row in order.tolist()]
            weights.append(values[order])
        return {"class": classes, "feature": names, "weight": np.concatenate(weights)}

    def lmer_table(self) -> LmerWeights | None:
        tables = (table for _, table in self.sources if isinstance(table, LmerWeights))
        return next((table for table in tables if table.complete), None)

    def delta_svm(self, target: int) -> Iterator[bytes]:
        """Every l-mer's score, bias included, as LS-GKM's `gkmpredict` gives it to deltaSVM."""
        if (table := self.lmer_table()) is None:
            raise UsageError("--to deltasvm needs a gkm or mismatch model of DNA, with l up to 12")
        if len(self.sources) > 1:
            warn(f"the table holds only the term {table.kernel}")
        mix = self.mix(target)
        scores = table.weights(mix) + self.model.biases @ mix
        for span in spans(len(scores), 1 << 16):
            names = table.names(np.arange(span.start, span.stop))
            yield format_rows(("lmer", "score"), [names, scores[span]], "tsv")

    def _source(self, term: Term) -> Source:
        if isinstance(term.kernel, HammingKernel):
            return Source(term.kernel, LmerWeights(self.model, term))
        weights = NamedWeights(term.kernel.feature_names(), term.factor * term.folded)
        return Source(term.kernel, weights)

    def _prefix(self, kernel: Kernel) -> str:
        ambiguous = isinstance(kernel, SingleColumnKernel) and len(self.model.schema.kinds) > 1
        return f"{kernel.learned['columns'][0]}:" if ambiguous else ""

    def _linear_parts(self, curved: Term) -> Iterator[Term]:
        """Sequences and texts lie far apart, where a curved kernel is nearly a straight one."""
        support = self.model.support
        assert support.records is not None
        for kernel in curved.kernel.walk():
            if isinstance(kernel, SingleColumnKernel) and is_linear(Term(kernel, None, 1)):
                folded = kernel.bind(support.records).fold(support.coefficients)
                yield Term(kernel, folded, curved.factor**2)

    def _effects(self) -> NamedWeights:
        """For the other columns of curved terms: each value's mean effect on each class's score."""
        read = {name for term in self._curved for name in term.kernel.columns_read()}
        records = self.model.support.records
        if records is None or not (columns := read - self._covered):
            return NamedWeights([], np.empty((0, len(self.model.classes))))
        warn(
            "the model is not linear in its features, so a weight is the mean fall in the score "
            "when that value is removed from a support vector"
        )
        sample = records.take(
            np.linspace(0, len(records) - 1, min(len(records), _SAMPLE), dtype=int)
        )
        totals: dict[str, Any] = {}
        counts: Counter[str] = Counter()
        ranges = _ranges(sample)
        for row, own in enumerate(
            zip(*RemovalExplainer(self.model).falls(sample, columns), strict=True)
        ):
            for part, fall in zip(*own, strict=True):
                name = ranges.get((part.name, row), part.name)
                totals[name] = totals.get(name, 0) + fall
                counts[name] += 1
        means = [total / (counts[name] + _DOUBT) for name, total in totals.items()]
        return NamedWeights(list(totals), np.reshape(means, (-1, len(self.model.classes))))


def _ranked(
    table: NamedWeights | LmerWeights, weights: Floats, count: int | None, prefix: str
) -> tuple[list[str], Floats]:
    rows = np.arange(len(weights)) if count is None else heaviest(weights, count)
    return [prefix + name for name in table.names(rows)], weights[rows]


def heaviest(weights: Floats, count: int) -> Indices:
    """The places of the largest positive weights, in falling order."""
    floor = np.partition(weights, -count)[-count] if count < len(weights) else 0
    rows = np.flatnonzero((weights >= floor) & (weights > 0))
    return rows[np.argsort(-weights[rows], kind="stable")][:count]


def _ranges(records: Records) -> dict[tuple[str, int], str]:
    """For a number's name and row, the third of its values that it lies in."""
    numbers: dict[str, tuple[Indices, Floats]] = {}
    for column in records.columns:
        if column.kind is Kind.NUMERIC:
            known = np.flatnonzero(~np.isnan(column.values))
            numbers[column.name] = known, column.values[known]
        elif column.kind is Kind.VECTOR:
            indices, places = np.unique(column.values.columns, return_inverse=True)
            by_index = replace(
                column.values, columns=places.astype(np.int32), width=len(indices)
            ).transposed
            numbers |= {str(index): by_index.row(at) for at, index in enumerate(indices.tolist())}
    names: dict[tuple[str, int], str] = {}
    for name, (rows, values) in numbers.items():
        if len(np.unique(values)) <= 3:
            labels = [f"{name}={value:.6g}" for value in values.tolist()]
        else:
            low, high = np.quantile(values, [1 / 3, 2 / 3], method="nearest")
            thirds = f"{name}<{low:.6g}", f"{name}={low:.6g}..{high:.6g}", f"{name}>{high:.6g}"
            labels = [thirds[third] for third in (1 + (values > high) - (values < low)).tolist()]
        names |= {(name, row): label for row, label in zip(rows.tolist(), labels, strict=True)}
    return names
