"""Writes feature matrices and Gram matrices."""

import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import BinaryIO

import numpy as np

from svmcli.arrays import Floats, spans
from svmcli.errors import DataError, listing, warn
from svmcli.io import _format
from svmcli.io.rows import format_header, format_rows
from svmcli.records import Records
from svmcli.sparse import Sparse

MAX_TABLE_COLUMNS = 100_000
MAX_TABLE_CELLS = 2_000_000_000
MAX_GRAM_VALUES = 10_000_000_000
CELLS_AT_ONCE = 1 << 18


def write_features(
    stream: BinaryIO, records: Records, names: Sequence[str], features: Sparse, to: str
) -> None:
    """Writes `tsv`, `csv`, `svmlight` or `npz`. Only the tables use `names`."""
    if to == "npz":
        from scipy.sparse import save_npz

        archive = io.BytesIO()  # a zip file's bytes depend on whether its stream can seek
        save_npz(archive, features.to_scipy())
        stream.write(archive.getbuffer())
    elif to == "svmlight":
        _write_svmlight(stream, records, features)
    else:
        check_table_size(len(features), features.width)
        pieces = _pieces(len(features), features.width)
        blocks = (features.take(np.arange(rows.start, rows.stop)).dense() for rows in pieces)
        _write_table(stream, records, names, blocks, to)


def check_table_size(height: int, width: int) -> None:
    if width > MAX_TABLE_COLUMNS or height * width > MAX_TABLE_CELLS:
        raise DataError(
            f"a table of {height:,} records by {width:,} features is too large to be useful (over "
            f"{MAX_TABLE_COLUMNS:,} columns or {MAX_TABLE_CELLS:,} cells); write a sparse form "
            "with --to svmlight or --to npz"
        )


def write_gram(
    stream: BinaryIO,
    records: Records,
    column_ids: Sequence[str],
    row_blocks: Iterable[Floats],
    to: str,
) -> None:
    """Writes `tsv`, `csv`, `npy`, or the form that LIBSVM reads as a precomputed kernel."""
    if len(records) * len(column_ids) > MAX_GRAM_VALUES:
        raise DataError(
            f"a matrix of {len(records):,} by {len(column_ids):,} is over the limit of "
            f"{MAX_GRAM_VALUES:,} values; take fewer columns with --against"
        )
    if to == "npy":
        header = {"descr": "<f8", "fortran_order": False, "shape": (len(records), len(column_ids))}
        np.lib.format.write_array_header_1_0(stream, header)
        for block in row_blocks:
            stream.write(block.astype("<f8", copy=False).tobytes())
        return
    blocks = (block[rows] for block in row_blocks for rows in _pieces(*block.shape))
    if to == "libsvm":
        _write_precomputed(stream, records, blocks)
    else:
        _write_table(stream, records, column_ids, blocks, to)


def _pieces(height: int, width: int) -> list[slice]:
    return spans(height, max(1, CELLS_AT_ONCE // max(1, width)))


def _write_table(
    stream: BinaryIO, records: Records, names: Sequence[str], blocks: Iterable[Floats], to: str
) -> None:
    leading = {"id": records.ids} | ({} if records.labels is None else {"label": records.labels})
    header = [*leading, *names]
    stream.write(format_header(header, to))
    start = 0
    for block in blocks:
        texts = [column[start : start + len(block)] for column in leading.values()]
        stream.write(format_rows(header, [*texts, block], to))
        start += len(block)


def _write_svmlight(stream: BinaryIO, records: Records, features: Sparse) -> None:
    labels = _numeric_labels(records)
    for rows in _pieces(len(features), len(features.values) // max(1, len(features))):
        part = features.take(np.arange(rows.start, rows.stop))
        part = part.keep(part.values != 0)
        order = np.lexsort((part.columns, part.rows))
        part = replace(part, columns=part.columns[order] + 1, values=part.values[order])
        stream.write(_format.pairs(labels[rows], part))


def _write_precomputed(stream: BinaryIO, records: Records, blocks: Iterable[Floats]) -> None:
    labels, start = _numeric_labels(records), 0
    for block in blocks:
        stop = start + len(block)
        numbers = np.column_stack([np.arange(start, stop) + 1.0, block])
        prefixes = ["", *(f" {index}:" for index in range(numbers.shape[1]))]
        texts = [labels[start:stop], *[None] * numbers.shape[1]]
        stream.write(_format.rows(prefixes, texts, np.ascontiguousarray(numbers), "\n", False))
        start = stop


def _numeric_labels(records: Records) -> list[str]:
    """The labels as LIBSVM needs them: numbers, and 0 where there is none."""
    labels = records.labels or [""] * len(records)
    classes = sorted(set(labels) - {""})
    if all(re.fullmatch(r"[+-]?[0-9]+(\.[0-9]*)?", name) for name in classes):
        return [label or "0" for label in labels]
    warn(f"this format needs numbers as labels, so 1, 2, ... stand for {listing(classes)}")
    numbers = {name: str(number) for number, name in enumerate(["", *classes])}
    return [numbers[label] for label in labels]
