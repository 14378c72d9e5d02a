"""Rows of results as TSV, CSV or JSON Lines."""

from collections.abc import Sequence
from json.encoder import encode_basestring

import numpy as np

from svmcli.arrays import Array
from svmcli.io import _format

DELIMITERS = {"tsv": "\t", "csv": ","}


def format_header(names: Sequence[str], to: str) -> bytes:
    if to == "jsonl":
        return b""
    return (DELIMITERS[to].join(_escaped(list(names), to)) + "\n").encode()


def format_rows(names: Sequence[str], columns: Sequence[list[str] | Array], to: str) -> bytes:
    """Rows from their columns: lists of text, arrays of numbers, or matrices of several columns.

    NaN prints as an empty field, or as null.
    """
    height = len(columns[0])
    texts: list[list[str] | None] = []
    numbers = [np.empty((height, 0))]
    for column in columns:
        if isinstance(column, list):
            texts.append(_escaped(column, to))
        else:
            numbers.append(column if column.ndim == 2 else column[:, None])
            texts += [None] * numbers[-1].shape[1]
    if len(texts) != len(names) or any(len(column) != height for column in columns):
        raise ValueError("the columns do not match their names, or differ in length")
    if to == "jsonl":
        prefixes = [f", {key}: " for key in _escaped(list(names), to)]
        prefixes[0], ending = "{" + prefixes[0].removeprefix(", "), "}\n"
    else:
        prefixes, ending = ["", *DELIMITERS[to] * (len(names) - 1)], "\n"
    matrix = np.ascontiguousarray(np.hstack(numbers), np.float64)
    return _format.rows(prefixes, texts, matrix, ending, to == "jsonl")


def _escaped(texts: list[str], to: str) -> list[str]:
    if to == "jsonl":
        return list(map(encode_basestring, texts))
    delimiter, joined = DELIMITERS[to], "".join(texts)
    if not any(letter in joined for letter in (delimiter, '"', "\n", "\r")):
        return texts
    return [_quoted(text, delimiter) for text in texts]


def _quoted(text: str, delimiter: str) -> str:
    # A quote inside a TSV field misleads no reader, and `cut` and `awk` prefer it left alone.
    has_quote = text.lstrip(" ").startswith('"') if delimiter == "\t" else '"' in text
    if has_quote or delimiter in text or "\n" in text or "\r" in text:
        return '"' + text.replace('"', '""') + '"'
    return text
