"""A trained model: a fitted kernel, the machines' coefficients, and how to read their answers."""

from __future__ import annotations

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from svmcli.arrays import Array, Floats, Indices
from svmcli.errors import DataError
from svmcli.kernels.base import Kernel
from svmcli.kernels.gram import Coverage, Gram
from svmcli.model.calibration import Calibration
from svmcli.model.options import TrainingOptions
from svmcli.model.schemes import Scheme
from svmcli.records import Records, Schema
from svmcli.sparse import Sparse


@dataclass(frozen=True)
class Machine:
    name: str
    objective: float
    bias: float
    support_vectors: int
    margin: float | None  # None where w has no positive length
    converged: bool
    solver: str


@dataclass(frozen=True)
class Support:
    ids: list[str]
    labels: list[str]
    coefficients: Sparse  # yα, machines by support vectors
    slack: Floats  # beside `coefficients.values`
    records: Records | None = None  # left out when weights replace them


@dataclass(frozen=True)
class Predictions:
    chosen: Indices
    scores: Floats
    class_scores: Floats
    probabilities: Floats | None
    coverage: Coverage


@dataclass(frozen=True, kw_only=True)
class Model:
    kernel: Kernel
    schema: Schema
    options: TrainingOptions
    classes: list[str]  # of two, the second is positive
    coding: Scheme
    C: float | None
    machines: list[Machine]
    support: Support
    weights: Floats | None  # features by machines
    calibration: Calibration | None
    decide: str
    seen: Array  # fingerprints of the training records
    summary: dict[str, Any]

    @property
    def scheme(self) -> str:
        return self.coding.name

    @cached_property
    def folded(self) -> Any:
        """The machines as the kernel's Grams score them: weights, tables or support vectors."""
        if self.weights is not None:
            return self.weights
        assert self.support.records is not None
        return self.kernel.bind(self.support.records).fold(self.support.coefficients)

    @cached_property
    def biases(self) -> Floats:
        return np.array([machine.bias for machine in self.machines])

    def __getstate__(self) -> dict[str, Any]:
        """Without what is folded: tables are quicker to rebuild than to send to a worker."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def decisions(self, gram: Gram) -> Floats:
        """Each machine's decision value at each record of a Gram of this model's kernel."""
        with np.errstate(over="ignore", invalid="ignore"):
            return gram.score(self.folded) + self.biases

    def predict(self, records: Records) -> Predictions:
        gram = self.kernel.bind(records)
        decisions = self.decisions(gram)
        if not (finite := np.isfinite(decisions).all(axis=1)).all():
            name = records.ids[finite.argmin()]
            raise DataError(f"record {name!r} has values so large that the kernel overflows")
        return self.interpret(decisions, gram.coverage)

    def interpret(self, decisions: Floats, coverage: Coverage) -> Predictions:
        return interpret(self.coding, self.calibration, self.decide, decisions, coverage)


def interpret(
    coding: Scheme,
    calibration: Calibration | None,
    decide: str,
    decisions: Floats,
    coverage: Coverage,
) -> Predictions:
    class_scores = coding.class_scores(decisions)
    probabilities = None if calibration is None else calibration.probabilities(coding, decisions)
    if probabilities is not None and decide == "probability":
        chosen = probabilities.argmax(axis=1)
    else:
        chosen = coding.choose(decisions, class_scores)
    own = 1 if len(coding.code) == 2 else chosen
    scores = class_scores[np.arange(len(decisions)), own]
    return Predictions(chosen, scores, class_scores, probabilities, coverage)
