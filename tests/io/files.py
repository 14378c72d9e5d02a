"""Short ways to write a file in the current folder and read it back."""

import json
from pathlib import Path

import numpy as np
import pytest

from svmcli.errors import DataError, SvmWarning
from svmcli.io.options import ReadOptions
from svmcli.io.reading import read_batches, read_records
from svmcli.records import Records, Schema
from svmcli.sparse import Sparse


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def load(paths, *, labels="optional", wanted=None, like=None, **options):
    """`like` is the records that a model was trained on."""
    schema = like and stored_schema(like)
    return read_records(paths, ReadOptions(**options), labels=labels, wanted=wanted, schema=schema)


def read(content, name="input", **arguments):
    return load([write(name, content)], **arguments)


def stored_schema(records):
    return Schema(records.schema.kinds, json.loads(json.dumps(records.reading)))


def batches(content, like, name="new", *, keep=(), line_buffered=False, **options):
    arguments = ([write(name, content)], ReadOptions(**options), stored_schema(like))
    return list(read_batches(*arguments, keep=keep, line_buffered=line_buffered))


def streamed(content, like, name="new", **arguments):
    return Records.concatenate([b.records for b in batches(content, like, name, **arguments)])


def values(records):
    """Each column as a plain list, with None for a missing number."""
    return {column.name: _plain(column.values) for column in records.columns}


def _plain(column):
    if isinstance(column, Sparse):
        return column.dense().tolist()
    if isinstance(column, np.ndarray):
        return [None if np.isnan(number) else number for number in column.tolist()]
    return column


def contents(records):
    return records.ids, records.labels, kinds(records), values(records)


def kinds(records):
    return {name: kind.value for name, kind in records.schema.kinds.items()}


def refused(pattern):
    return pytest.raises(DataError, match=pattern)


def warned(pattern):
    return pytest.warns(SvmWarning, match=pattern)
