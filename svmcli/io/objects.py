"""Records from Python values, typed and cleaned by the same rules as a file's."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from svmcli.errors import DataError
from svmcli.io.assembly import Assembler, ids_of
from svmcli.io.chunks import Chunk, Request
from svmcli.io.columns import find_roles
from svmcli.io.inference import infer_schema
from svmcli.records import Column, Kind, Records, Schema
from svmcli.sparse import Sparse

SOURCE = "X"


def records_of(data: Any, request: Request) -> Records:
    """From strings, rows of values, a SciPy sparse matrix, named columns, or dicts."""
    if isinstance(data, str | bytes):
        raise DataError("is a single string; give a list of them", SOURCE)
    if hasattr(data, "tocsr"):
        return _assembled(_vectors(data), request)
    if isinstance(data, Mapping) or hasattr(data, "columns"):
        names = data.keys() if isinstance(data, Mapping) else data.columns
        return _assembled(_table({name: data[name] for name in names}), request)
    rows = data if isinstance(data, np.ndarray) else list(data)
    if all(isinstance(row, str) for row in rows) and (len(rows) or not request.schema):
        return _assembled(
            Chunk(SOURCE, "text", {"text": list(map(str, rows))}, _lines(rows)), request
        )
    if len(rows) and all(isinstance(row, Mapping) for row in rows):
        names = dict.fromkeys(name for row in rows for name in row)
        return _assembled(
            _table({name: [row.get(name) for row in rows] for name in names}), request
        )
    return _matrix(rows, request)


def _lines(rows: Any) -> Any:
    return np.arange(1, len(rows) + 1)


def _vectors(matrix: Any) -> Chunk:
    """Column j is svmlight's index j + 1, as scikit-learn reads such files."""
    rows = matrix.tocsr().astype(np.float64)
    rows.sum_duplicates()
    if not np.isfinite(rows.data).all():
        raise DataError("has values that are not finite", SOURCE)
    offsets, columns = rows.indptr.astype(np.int64), rows.indices.astype(np.int32) + 1
    features = Sparse(offsets, columns, rows.data, rows.shape[1] + 1)
    return Chunk(SOURCE, "svmlight", {"features": features}, _lines(features))


def _table(columns: dict[Any, Any]) -> Chunk:
    fields = {str(name): list(map(_field, values)) for name, values in columns.items()}
    if len({len(values) for values in fields.values()}) != 1:
        raise DataError("needs columns of one length", SOURCE)
    return Chunk(SOURCE, "csv", fields, _lines(next(iter(fields.values()))), delimiter=",")


def _field(value: Any) -> str:
    if isinstance(value, set | frozenset | list | tuple):
        return "{" + ",".join(sorted(map(str, value))) + "}"
    missing = value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT"))
    return "" if missing else str(value)


def _matrix(rows: Any, request: Request) -> Records:
    """A matrix's columns have no names, so they are a model's in order."""
    kinds = request.schema.kinds if request.schema else {}
    try:
        matrix = np.asarray(rows, np.float64) if len(rows) else np.empty((0, len(kinds)))
    except (TypeError, ValueError):
        matrix = np.asarray(rows, object)
    numeric = matrix.dtype == np.float64
    if matrix.ndim != 2 or (numeric and np.isinf(matrix).any()):
        raise DataError(
            "should be strings, rows of finite values, a sparse matrix, or named columns", SOURCE
        )
    if numeric and list(kinds.values()) == [Kind.VECTOR]:
        from scipy.sparse import csr_matrix

        return _assembled(_vectors(csr_matrix(matrix)), request)
    names = list(kinds) or [str(number + 1) for number in range(matrix.shape[1])]
    if len(names) != matrix.shape[1]:
        raise DataError(f"has {matrix.shape[1]} columns, and the model reads {len(names)}", SOURCE)
    columns = dict(zip(names, matrix.T.copy(), strict=True))
    if not numeric or request.options.kinds or set(kinds.values()) - {Kind.NUMERIC}:
        return _assembled(_table(columns), request)
    ids = [str(number) for number in _lines(matrix)]
    return Records(ids, tuple(Column(name, Kind.NUMERIC, own) for name, own in columns.items()))


def _assembled(chunk: Chunk, request: Request) -> Records:
    if not len(chunk) and not request.schema:
        raise DataError("has no records", SOURCE)
    roles = find_roles(chunk, request, False)
    schema: Schema = request.schema or infer_schema([chunk], [roles], request)
    assembler = Assembler(request, schema)
    assembler.settle_alphabets([chunk], [roles])
    records = assembler.records(chunk, roles, ids_of(chunk, roles), None)
    assembler.finish()
    return replace(records, reading={**schema.reading, "nucleotide": assembler.nucleotide})
