"""Calibrates a model on scores of records that the scoring machines did not train on."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from svmcli import parallel, progress
from svmcli.arrays import Floats, Indices
from svmcli.errors import listing, warn
from svmcli.kernels.gram import Coverage
from svmcli.model import classes as labelling
from svmcli.model.calibration import Calibration
from svmcli.model.folds import assign_folds
from svmcli.model.formulations import Fit
from svmcli.model.machines import Trainer
from svmcli.model.model import Model
from svmcli.records import Records

_ENOUGH_TO_REPORT = 10  # records


def calibrate(
    model: Model, trainer: Trainer, fits: list[Fit], records: Records, validation: Records | None
) -> Model:
    if validation is not None:
        decisions, targets, weights = _validation_scores(model, trainer, validation)
        return with_calibration(model, decisions, targets, weights)
    folds = _folds(records, model)
    if folds is None:
        warn("too few records to hold any out, so the probabilities only restate the scores")
        return replace(model, calibration=Calibration.unfitted(model.coding))
    return with_calibration(
        model, cross_scores(trainer, fits, folds), trainer.targets, trainer.weights
    )


def cross_scores(trainer: Trainer, fits: list[Fit], folds: Indices) -> Floats:
    """Each record's decision values from machines fitted without its fold."""
    decisions, count = np.empty((len(folds), len(fits))), int(folds.max()) + 1

    def score_fold(fold: int) -> None:
        held = folds == fold
        decisions[held] = trainer.decisions(trainer.fit(~held, fits, advance), np.flatnonzero(held))

    with progress.task("Calibrating", count * len(fits)) as advance:
        # A fold that runs alone shares the threads among its machines, or within its one solver.
        together = 0 if len(fits) > count else count - (count % parallel.thread_count() == 1)
        trainer.each(score_fold, together)
        for fold in range(together, count):
            score_fold(fold)
    return decisions


def with_calibration(model: Model, decisions: Floats, targets: Indices, weights: Floats) -> Model:
    model = replace(model, calibration=Calibration.fit(model.coding, decisions, targets, weights))
    if len(targets) < _ENOUGH_TO_REPORT:
        return model
    predictions = model.interpret(decisions, Coverage.of(np.ones(len(targets))))
    chosen = predictions.chosen
    assert predictions.probabilities is not None
    shares = np.bincount(chosen, minlength=len(model.classes)) / len(chosen)
    held_out = {
        "n": len(chosen),
        "accuracy": float((chosen == targets).mean()),
        "mean_probability": float(predictions.probabilities[np.arange(len(chosen)), chosen].mean()),
        "class_shares": dict(zip(model.classes, shares.tolist(), strict=True)),
    }
    return replace(model, summary=model.summary | {"held_out": held_out})


def _folds(records: Records, model: Model) -> Indices | None:
    wanted, sizes = model.options.folds, model.summary["class_counts"]
    # With many classes, one rare class is no reason to train every fold on less.
    count = min(wanted, sorted(sizes.values())[-2])
    folds = assign_folds(records, max(count, 1), model.options.seed)
    if folds.max() == 0:
        return None
    if folds.max() + 1 < wanted:
        warn(f"too few independent records for {wanted} folds; calibrating on {folds.max() + 1}")
    elif rare := [name for name, size in sizes.items() if size < wanted]:
        warn(f"with fewer records than folds, probabilities are rough for {listing(rare, 3)}")
    return folds


def _validation_scores(
    model: Model, trainer: Trainer, validation: Records
) -> tuple[Floats, Indices, Floats]:
    validation = labelling.usable_validation(validation, model.classes)
    targets = labelling.class_indices(validation.labels or [], model.classes)
    by_class = labelling.class_weights(model.classes, trainer.targets, model.options)
    weights = labelling.record_weights(validation, model.classes, by_class)
    return model.decisions(model.kernel.bind(validation)), targets, weights
