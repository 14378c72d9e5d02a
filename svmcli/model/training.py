"""From labelled records to a model."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from svmcli import progress
from svmcli.arrays import Floats, Indices
from svmcli.errors import DataError, warn
from svmcli.kernels.base import Kernel
from svmcli.kernels.defaults import median_length
from svmcli.kernels.gram import Gram, check_finite
from svmcli.kernels.parameters import printable
from svmcli.model import classes as labelling
from svmcli.model import machines
from svmcli.model.calibration import FEW_RECORDS
from svmcli.model.folds import fingerprints
from svmcli.model.formulations import Fit
from svmcli.model.held_out import calibrate
from svmcli.model.machines import Trainer
from svmcli.model.model import Machine, Model, Support
from svmcli.model.options import TrainingOptions
from svmcli.model.other_machines import l1_cost
from svmcli.model.schemes import Scheme
from svmcli.records import Kind, Records
from svmcli.solvers.plan import Plan, make_plan

_SINGLE_PRECISION_FROM = 1 << 18  # weights; so many would make the file slow to load


def train(
    records: Records,
    options: TrainingOptions,
    validation: Records | None = None,
    *,
    is_fold: bool = False,
) -> Model:
    """Calibrates on `validation` if given, and otherwise by cross-validation.

    A fold does not count its featureless records, since the caller does that once for all folds.
    """
    records = labelling.usable(records, options)
    classes = class_names(records, options)
    choice = options.kernel.explicit_for(records) if options.penalty == "l1" else options.kernel
    with progress.task("Encoding the records"):
        kernel, gram = choice.fit(records, learning=not options.raw)
    options.check_kernel(kernel)
    if not (is_fold and gram.coverage.known.any()):
        _warn_of_featureless(records, gram)
    _warn_if_indefinite(kernel, gram)
    read = kernel.columns_read()
    records = replace(records, columns=tuple(c for c in records.columns if c.name in read))

    refits = options.folds if options.calibrates and validation is None else 0
    trainer = make_trainer(records, classes, kernel, gram, options, refits)
    with progress.task("Training", trainer.scheme.code.shape[1]) as advance:
        fits = trainer.fit(advance=advance)
    model = assemble(records, classes, kernel, trainer, fits)
    if stalled := sum(not fit.converged for fit in fits):
        warn(
            f"{stalled} of {len(fits)} machines stopped short of --tol {options.tol:g}; "
            "scale the features, or lower -C"
        )
    return calibrate(model, trainer, fits, records, validation) if options.calibrates else model


def class_names(records: Records, options: TrainingOptions) -> list[str]:
    if options.one_class:
        return labelling.ONE_CLASS
    return labelling.order_classes(records, options.positive)


def make_trainer(
    records: Records,
    classes: list[str],
    kernel: Kernel,
    gram: Gram,
    options: TrainingOptions,
    refits: int,
) -> Trainer:
    """`refits` is how many more times the machines will be fitted, which decides what to cache."""
    targets = labelling.class_indices(records.labels or classes[1:] * len(records), classes)
    by_class = labelling.class_weights(classes, targets, options)
    weights = labelling.record_weights(records, classes, by_class)
    scheme = Scheme.of(_scheme_name(len(classes), gram, options), len(classes), options.seed)
    if kernel.uses_labels or options.penalty == "l1":
        plan = Plan(gram, options.solver)
    else:
        solver = "smo" if options.nu and not options.one_class else options.solver
        share = np.abs(scheme.code).mean(axis=0)
        solves = (1 + refits / 2) * (share if gram.product_cost < math.inf else share**2).sum()
        if gram.width is None and gram.product_cost < math.inf:
            solves = (1 + refits / 2) * len(share)  # a table costs the same for few records
        plan = make_plan(gram, solver, options.memory, solves)
    cost = _resolve_c(plan.gram, targets, weights, options)
    return Trainer(gram, plan, scheme, targets, weights, cost, options)


def assemble(
    records: Records, classes: list[str], kernel: Kernel, trainer: Trainer, fits: list[Fit]
) -> Model:
    """The uncalibrated model."""
    coefficients = machines.coefficients(fits, len(records))
    rows = np.flatnonzero(used := coefficients.column_counts())
    support = Support(
        ids=[records.ids[row] for row in rows.tolist()],
        labels=[classes[target] for target in trainer.targets[rows].tolist()],
        coefficients=coefficients.renumbered(np.cumsum(used > 0) - 1, len(rows)),
        slack=np.concatenate([fit.slack for fit in fits]),
    )
    if not kernel.folds_to_weights:
        kept = Records(support.ids, Records(records.ids, records.columns).take(rows).columns)
        support = replace(support, records=kept)
    options, names = trainer.options, trainer.scheme.machine_names(classes)
    return Model(
        kernel=kernel,
        schema=records.schema,
        options=options,
        classes=classes,
        coding=trainer.scheme,
        C=trainer.C,
        machines=list(map(_machine, names, fits)),
        support=support,
        weights=_stored(machines.fold(trainer.gram, fits)) if kernel.folds_to_weights else None,
        calibration=None,
        decide=decision_rule(options, trainer.targets),
        seen=np.unique(fingerprints(records)),
        summary=_summary(records, classes, kernel),
    )


def decision_rule(options: TrainingOptions, targets: Indices) -> str:
    by_score = options.multiclass or np.bincount(targets).min() < FEW_RECORDS
    return options.decide or ("score" if by_score or not options.calibrates else "probability")


def _scheme_name(classes: int, gram: Gram, options: TrainingOptions) -> str:
    if classes == 2:
        return "one-class" if options.one_class else "binary"
    return options.multiclass or ("ovr" if gram.product_cost < math.inf else "ovo")


def _resolve_c(
    gram: Gram, targets: Indices, weights: Floats, options: TrainingOptions
) -> float | None:
    if options.nu is not None or options.one_class:
        return None
    if isinstance(options.C, int | float):
        return float(options.C)
    if options.raw and options.C is None:
        return 1.0
    with np.errstate(over="ignore", invalid="ignore"):
        spread = gram.spread()
    # Rounding leaves a trace of spread even among identical records.
    cost = 1 / spread if 1e-9 * abs(gram.diagonal().mean()) < spread < math.inf else 1.0
    return printable(l1_cost(gram, targets, weights, cost) if options.penalty == "l1" else cost)


def _warn_of_featureless(records: Records, gram: Gram) -> None:
    empty = np.flatnonzero(gram.coverage.known == 0)
    if len(empty) == len(records):
        raise DataError("no record has any features: all are empty, or too short for this kernel")
    if len(empty):
        have = "record has" if len(empty) == 1 else "records have"
        warn(
            f"{len(empty)} {have} no features, being empty or too short for this kernel; "
            f"the first is {records.ids[empty[0]]!r}"
        )


def _warn_if_indefinite(kernel: Kernel, gram: Gram) -> None:
    """Only these two families can be, and a sample of the matrix is enough to show it."""
    if not any(part.name in ("sigmoid", "precomputed") for part in kernel.walk()):
        return
    sample = gram.take(np.arange(0, len(gram), len(gram) // 100 + 1))
    eigenvalues = np.linalg.eigvalsh(check_finite(sample.block(sample)))
    if eigenvalues[0] < -1e-3 * np.abs(eigenvalues).max():
        warn(
            "the kernel is indefinite on these records, so the machines may be only a local "
            "optimum; rbf has no such fault"
        )


def _machine(name: str, fit: Fit) -> Machine:
    margin = 2 / math.sqrt(fit.square) if fit.square > 0 else None
    return Machine(
        name, fit.objective, fit.bias, len(fit.support), margin, fit.converged, fit.solver
    )


def _stored(weights: Any) -> Floats:
    """Rounded as the file will round them, so that a model scores the same before and after."""
    if weights.size < _SINGLE_PRECISION_FROM or np.abs(weights).max() > 1e30:
        return weights
    return weights.astype(np.float32).astype(np.float64)


def _summary(records: Records, classes: list[str], kernel: Kernel) -> dict[str, Any]:
    counts = Counter(records.labels or classes[1:] * len(records))
    sequences = [column for column in records.columns if column.kind is Kind.SEQUENCE]
    novelties = [part.learned["novelty"] for part in kernel.walk() if "novelty" in part.learned]
    novel, total = np.sum([(0, 0), *novelties], axis=0)
    return {
        "records": len(records),
        "class_counts": {name: counts[name] for name in classes if counts[name]},
        "median_length": median_length(sequences[0]) if sequences else None,
        "unknown_features": float(novel / max(1, total)),
        "held_out": None,
    }
