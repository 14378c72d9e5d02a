"""The model file, as docs/model-format.md describes it."""

from __future__ import annotations

import math
from dataclasses import asdict, fields
from itertools import groupby
from typing import Any

import numpy as np

from svmcli import __version__
from svmcli.arrays import Array
from svmcli.errors import DataError
from svmcli.kernels.algebra import Constant, Product, Sum, Weighted
from svmcli.kernels.base import Kernel
from svmcli.kernels.choice import KernelChoice
from svmcli.kernels.expression import family
from svmcli.kernels.files import sealed
from svmcli.model import archive
from svmcli.model.calibration import Calibration
from svmcli.model.checks import check_model, check_sparse
from svmcli.model.model import Machine, Model, Support
from svmcli.model.options import TrainingOptions
from svmcli.model.schemes import Scheme
from svmcli.records import Column, Kind, Records, Schema
from svmcli.sparse import Sparse

FORMAT, FORMAT_VERSION = "svmcli-model", 1

_OPERATORS = {kind.name: kind for kind in (Sum, Product, Weighted, Constant)}


def dumps(model: Model) -> bytes:
    support = model.support
    weights: Array | None = model.weights
    if weights is not None and np.abs(weights).max(initial=0) < 1e30:
        single = weights.astype(np.float32)
        weights = single if np.array_equal(single, weights) else weights
    return archive.pack(
        {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "written_by": f"svmcli {__version__}",
            "expression": str(model.kernel),
            "classes": model.classes,
            "scheme": {"name": model.scheme, "code": model.coding.code},
            "C": _finite(model.C),
            "decide": model.decide,
            "machines": [vars(machine) for machine in model.machines],
            "calibration": model.calibration and vars(model.calibration),
            "options": _options_entry(model.options),
            "summary": model.summary,
            "columns": list(model.schema.kinds.items()),
            "reading": model.schema.reading,
            "kernel": _kernel_entry(model.kernel),
            "weights": weights,
            "seen": model.seen,
            "support": {
                "ids": support.ids,
                "labels": support.labels,
                "coefficients": asdict(support.coefficients),
                "slack": support.slack,
                "values": None if support.records is None else _values_entry(support.records),
            },
        }
    )


def loads(data: bytes, source: str) -> Model:
    if not data.startswith(b"PK"):
        raise DataError(
            "is not a model file; make one with 'svm train', or with 'svm import' from LIBSVM's or "
            "LS-GKM's",
            source,
        )
    try:
        document = archive.unpack(data)
        if document["format"] != FORMAT:
            raise ValueError("its manifest names another format")
        version = document["format_version"]
        if version == FORMAT_VERSION:
            with sealed():
                return check_model(_model(document))
    except Exception as error:  # whatever the bytes make zipfile, json or NumPy raise
        reason = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise DataError(
            f"is truncated, altered or not a model ({reason[:200]}); copy or train it again", source
        ) from error
    raise DataError(
        f"has format version {version}, and this svm reads {FORMAT_VERSION}; upgrade svm",
        source,
    )


def _model(document: dict[str, Any]) -> Model:
    schema = Schema({name: Kind(kind) for name, kind in document["columns"]}, document["reading"])
    stored, weights = document["support"], document["weights"]
    records = None
    if stored["values"] is not None:
        records = Records(stored["ids"], _columns(schema, stored["values"]))
    coefficients = check_sparse(Sparse(**stored["coefficients"]))
    return Model(
        kernel=_kernel(document["kernel"]),
        schema=schema,
        options=_options(document["options"]),
        classes=document["classes"],
        coding=Scheme(**document["scheme"]),
        C=None if document["C"] is None else float(document["C"]),
        machines=[Machine(**machine) for machine in document["machines"]],
        support=Support(stored["ids"], stored["labels"], coefficients, stored["slack"], records),
        weights=None if weights is None else weights.astype(np.float64, copy=False),
        calibration=document["calibration"] and Calibration(**document["calibration"]),
        decide=document["decide"],
        seen=document["seen"],
        summary=document["summary"],
    )


def _finite(value: Any) -> Any:
    """JSON has no infinity."""
    return "inf" if value == math.inf else value


def _kernel_entry(kernel: Kernel) -> dict[str, Any]:
    return {
        "name": kernel.name,
        "parameters": kernel.settings(),
        "parts": [_kernel_entry(part) for part in kernel.parts],
        "learned": dict(kernel.learned),
    }


def _kernel(entry: dict[str, Any]) -> Kernel:
    kind = _OPERATORS.get(entry["name"]) or family(entry["name"])
    parts = tuple(map(_kernel, entry["parts"]))
    return kind(parts=parts, learned=entry["learned"], **entry["parameters"])


def _options_entry(options: TrainingOptions) -> dict[str, Any]:
    entry = {f.name: _finite(getattr(options, f.name)) for f in fields(options)}
    entry["kernel"] = {"expression": options.kernel.expression, "flags": dict(options.kernel.flags)}
    if options.kernel.files:
        entry["kernel"]["files"] = list(options.kernel.files.items())
    del entry["memory"]  # the affair of the machine that trains
    return entry


def _options(entry: dict[str, Any]) -> TrainingOptions:
    cost = math.inf if entry["C"] == "inf" else entry["C"]
    choice = entry["kernel"]
    kernel = KernelChoice(choice["expression"], choice["flags"], dict(choice.get("files", ())))
    entry = entry | {"kernel": kernel, "C": cost}
    return TrainingOptions(**entry)


def _values_entry(records: Records) -> list[Any]:
    """Column by column; but neighbouring numeric columns share one array, a row for each."""
    entries: list[Any] = []
    for kind, columns in groupby(records.columns, lambda column: column.kind):
        values = [column.values for column in columns]
        if kind is Kind.NUMERIC:
            entries.append(np.array(values))
        else:
            entries.extend(map(asdict, values) if kind is Kind.VECTOR else values)
    return entries


def _columns(schema: Schema, entries: list[Any]) -> tuple[Column, ...]:
    values: list[Any] = []
    for entry in entries:
        if isinstance(entry, np.ndarray):
            values.extend(entry)
        else:
            values.append(check_sparse(Sparse(**entry)) if isinstance(entry, dict) else entry)
    return tuple(
        Column(name, kind, list(map(tuple, column)) if kind is Kind.SET else column)
        for (name, kind), column in zip(schema.kinds.items(), values, strict=True)
    )
