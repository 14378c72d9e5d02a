"""What must hold of a model from a file, before compiled loops are let loose on its arrays."""

from __future__ import annotations

import numpy as np

from svmcli.model.model import Model
from svmcli.records import Column, Kind, Records
from svmcli.sparse import Sparse

SCHEMES = ("binary", "one-class", "ovr", "ovo", "ovo-libsvm", "dag", "ecoc", "crammer-singer")
_SUMMARY = {"records", "class_counts", "median_length", "unknown_features", "held_out"}


def check_sparse(matrix: Sparse) -> Sparse:
    arrays = matrix.offsets, matrix.columns, matrix.values
    _require(
        "sparse matrix",
        [array.dtype.name for array in arrays] == ["int64", "int32", "float64"],
        all(array.ndim == 1 for array in arrays),
        matrix.offsets[0] == 0 and (matrix.lengths >= 0).all(),
        matrix.offsets[-1] == len(matrix.columns) == len(matrix.values),
        type(matrix.width) is int and 0 <= matrix.width <= 2**31,
        ((matrix.columns >= 0) & (matrix.columns < matrix.width)).all(),
        np.isfinite(matrix.values).all(),
    )
    return matrix


def check_model(model: Model) -> Model:
    support, machines = model.support, len(model.machines)
    _require(
        "classes",
        all(type(name) is str for name in model.classes),
        model.coding.code.shape == (len(set(model.classes)), machines) and machines > 0,
        model.scheme in SCHEMES and model.decide in ("score", "probability"),
    )
    _require(
        "support vectors",
        len(support.coefficients) == machines,
        support.coefficients.width == len(support.ids) == len(support.labels),
        support.slack.shape == support.coefficients.values.shape,
        support.records is None
        or all(len(column.values) == len(support.ids) for column in support.records.columns),
    )
    if (weights := model.weights) is not None:
        _require("weights", weights.shape[1:] == (machines,), np.isfinite(weights).all())
    _require("summary", model.summary.keys() >= _SUMMARY, isinstance(model.schema.reading, dict))
    # The kernel's own arrays are checked where they are used, so use them once.
    trial = model.predict(blank_record(model))
    _require(
        "calibration",
        trial.probabilities is None or trial.probabilities.shape == (1, len(model.classes)),
        trial.probabilities is None or np.isfinite(trial.probabilities).all(),
    )
    return model


def blank_record(model: Model) -> Records:
    blanks = {
        Kind.NUMERIC: np.zeros(1),
        Kind.VECTOR: Sparse.from_dense(np.zeros((1, 1))),
        Kind.SET: [()],
    }
    kinds = model.schema.kinds.items()
    return Records(["1"], tuple(Column(name, kind, blanks.get(kind, [""])) for name, kind in kinds))


def _require(part: str, *conditions: object) -> None:
    if not all(conditions):
        raise ValueError(f"inconsistent {part}")
