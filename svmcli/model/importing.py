"""A model of ours from LIBSVM's or LS-GKM's model file."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from svmcli.arrays import Floats, offsets_of
from svmcli.errors import DataError, UsageError
from svmcli.io.values import category
from svmcli.kernels.choice import KernelChoice
from svmcli.kernels.defaults import median_length
from svmcli.kernels.gram import Gram
from svmcli.model import foreign_kernels
from svmcli.model.calibration import Calibration
from svmcli.model.classes import order_classes
from svmcli.model.folds import fingerprints
from svmcli.model.foreign_file import ForeignFile
from svmcli.model.model import Machine, Model, Support
from svmcli.model.options import TrainingOptions
from svmcli.model.schemes import Scheme
from svmcli.records import Kind, Records
from svmcli.sparse import Sparse


@dataclass(frozen=True)
class _Solution:
    classes: list[str]
    scheme: Scheme
    labels: list[str]  # of the support vectors
    coefficients: Sparse
    biases: Floats
    sigmoids: Floats | None = None


def import_model(path: str) -> Model:
    file = ForeignFile.read(path)
    one_class = file.choice("svm_type", ("c_svc", "nu_svc", "one_class")) == "one_class"
    program = foreign_kernels.program(file)
    if file.count("nr_class") < 2:
        raise file.error("nr_class", "cannot be imported: a model needs two classes")
    table, texts = file.support(file.count("nr_class") - 1)
    solution = _one_class(file, table) if one_class else _pairwise(file, table)
    column = foreign_kernels.support_column(file, texts)
    records = Records([str(number + 1) for number in range(len(texts))], (column,))
    nucleotide = {column.name: True} if column.kind is Kind.SEQUENCE else {}
    records = replace(records, reading={"classes": solution.classes, "nucleotide": nucleotide})
    try:
        choice = KernelChoice(foreign_kernels.expression(file))
    except UsageError as error:
        raise DataError(f"cannot be imported: {error}", file.source) from None
    kernel, gram = choice.fit(records, learning=False)
    machines, slack = _machines(solution, gram, program)
    calibration = None if solution.sigmoids is None else Calibration(solution.sigmoids, np.empty(0))
    return Model(
        kernel=kernel,
        schema=records.schema,
        options=TrainingOptions(choice, raw=True, one_class=one_class),
        classes=solution.classes,
        coding=solution.scheme,
        C=None,
        machines=machines,
        support=Support(
            records.ids,
            solution.labels,
            solution.coefficients,
            slack,
            None if kernel.explicit else records,
        ),
        weights=gram.fold(solution.coefficients) if kernel.explicit else None,
        calibration=calibration,
        decide="score",
        seen=np.unique(fingerprints(records)),
        summary={  # the support vectors are all that is left of the training records
            "records": len(records),
            "class_counts": dict(Counter(solution.labels)),
            "median_length": median_length(column) if column.kind is Kind.SEQUENCE else None,
            "unknown_features": 0.0,
            "held_out": None,
        },
    )


def _one_class(file: ForeignFile, table: Floats) -> _Solution:
    coefficients, biases = Sparse.from_dense(table.T[:1]), -file.numbers("rho", 1)
    return _Solution(
        ["-1", "1"], Scheme.of("one-class", 2), ["1"] * len(table), coefficients, biases
    )


def _pairwise(file: ForeignFile, table: Floats) -> _Solution:
    """The vectors come class by class, each with a coefficient for every other class."""
    count = file.count("nr_class")
    classes, sizes = list(map(category, file.words("label", count))), file.counts("nr_sv", count)
    if len(set(classes)) < count:
        raise file.error("label", "names a class twice")
    if sum(sizes) != len(table):
        raise file.error("nr_sv", f"does not add up to the {len(table)} support vectors")
    labels = [name for name, size in zip(classes, sizes, strict=True) for _ in range(size)]
    members = np.split(np.arange(len(table)), offsets_of(sizes)[1:-1])
    biases = -file.numbers("rho", math.comb(count, 2))
    rows = [
        (np.r_[members[i], members[j]], np.r_[table[members[i], j - 1], table[members[j], i]])
        for i, j in combinations(range(count), 2)
    ]
    coefficients = Sparse.from_rows(rows, len(table))
    coefficients = coefficients.keep(coefficients.values != 0)
    sigmoids = None
    if "probA" in file.header:
        sigmoids = -np.stack([file.numbers(key, len(biases)) for key in ("probA", "probB")])
    if count > 2:
        scheme = Scheme.of("ovo-libsvm", count)
        return _Solution(classes, scheme, labels, coefficients, biases, sigmoids)
    # LIBSVM's positive class is whichever its training file starts with.
    ordered = order_classes(Records.of(Kind.NOMINAL, classes, classes), None)
    sign = 1 if ordered[1] == classes[0] else -1
    coefficients = coefficients.with_values(sign * coefficients.values)
    sigmoids = None if sigmoids is None else sigmoids * [[1], [sign]]
    return _Solution(ordered, Scheme.of("binary", 2), labels, coefficients, sign * biases, sigmoids)


def _machines(solution: _Solution, gram: Gram, program: str) -> tuple[list[Machine], Floats]:
    """The file leaves out the objective, margin and slack, but they follow from what it holds."""
    machines, slacks = [], []
    target = float(solution.scheme.name != "one-class")
    for row, name in enumerate(solution.scheme.machine_names(solution.classes)):
        vectors, values = solution.coefficients.row(row)
        sums, bias = gram.times(vectors, values, vectors), float(solution.biases[row])
        square = float(values @ sums)
        if not math.isfinite(square):
            raise DataError("the kernel overflows on the model's own support vectors")
        objective = square / 2 - target * float(np.abs(values).sum())
        margin = 2 / math.sqrt(square) if square > 0 else None
        machines.append(Machine(name, objective, bias, len(vectors), margin, True, program))
        slacks.append(np.maximum(0, target - np.sign(values) * (sums + bias)))
    return machines, np.concatenate(slacks)
