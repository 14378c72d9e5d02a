"""The kernel that the column types call for."""

from __future__ import annotations

import math

import numpy as np

from svmcli.errors import DataError
from svmcli.features.alphabets import LETTERS, infer_alphabet
from svmcli.kernels.parameters import literal
from svmcli.records import Column, Kind, Records

TABLE_KINDS = (Kind.NUMERIC, Kind.NOMINAL, Kind.VECTOR)

_FAMILIES = {Kind.TEXT: "bow", Kind.SET: "nominal", Kind.TREE: "subtree"}


def default_expression(records: Records, learning: bool = False, explicit: bool = False) -> str:
    """With `explicit`, the input's default features rather than its best kernel."""
    if not records.columns:
        raise DataError("no column is left to use as a feature; set one's type, or --use-column")
    two_classes = learning and not explicit and len(set(records.labels or ())) == 2
    terms = []
    for column in records.columns:
        if column.kind in TABLE_KINDS:
            continue
        name, *arguments = _term(column, two_classes)
        if len(records.columns) > 1:
            arguments.append(f"column={literal(column.name)}")
        terms.append(f"{name}({', '.join(arguments)})" if arguments else name)
    if kinds := {column.kind for column in records.columns}.intersection(TABLE_KINDS):
        terms.append("linear" if terms or explicit or Kind.VECTOR in kinds else "rbf")
    return " + ".join(terms)


def median_length(column: Column) -> int:
    return int(np.sort([len(value) for value in column.values])[len(column.values) // 2])


def _term(column: Column, two_classes: bool) -> list[str]:
    if column.kind is not Kind.SEQUENCE:
        return [_FAMILIES[column.kind]]
    alphabet, length = infer_alphabet(column.values), median_length(column)
    if alphabet == "dna" and two_classes and 50 <= length <= 1000:
        return ["gkm"]
    return ["spectrum", f"k={spectrum_length(alphabet, length)}"]


def spectrum_length(alphabet: str, length: int) -> int:
    """About ten times as many possible k-mers as a sequence has, so sharing one means something."""
    k = round(math.log(10 * max(1, length), len(LETTERS[alphabet])))
    return max(1, min(k, 8, length // 2))
