"""Readers of the formats with one record a line: text, labelled text and svmlight.

A record with several labels has them on separate lines of its `label` field.
"""

import re
from collections.abc import Iterator

import numpy as np

from svmcli.arrays import Indices
from svmcli.io import _parse
from svmcli.io.chunks import Chunk, Request, shown
from svmcli.io.sources import Block
from svmcli.records import Kind
from svmcli.sparse import Sparse

MAX_INDEX = 100_000_000
FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S*)")
NUCLEOTIDES = re.compile(r"(?i)[ACGTUN.-]+|(?=.{12})(?:[RYKMSWBDHV]?[ACGTUN.-]){6}[A-Z.-]*")
PROTEIN = re.compile(r"[A-Z*-]{15,}|[a-z*-]{40,}")


def read_text(blocks: Iterator[Block], source: str, request: Request) -> Iterator[Chunk]:
    for text, line in blocks:
        texts = text.split("\n")[:-1]
        yield Chunk(source, "text", {"text": texts}, np.arange(len(texts)) + line)


def read_labeled_text(blocks: Iterator[Block], source: str, request: Request) -> Iterator[Chunk]:
    split = None
    for block in blocks:
        lines, numbers = filled_lines(block)
        if not lines:
            continue
        if split is None:
            split = SPLITTERS[label_style(lines[:100], request.kinds[:1] == (Kind.TEXT,)) or "tab"]
        labels, texts = map(list, zip(*map(split, lines), strict=True))
        yield Chunk(source, "labeled-text", {"label": labels, "text": texts}, numbers)


def label_style(lines: list[str], prose: bool) -> str | None:
    """How most of these lines carry a label, if they do."""
    shortest = 12 if prose else 4  # "cant" and "gaga" are words too
    shares = {
        "fasttext": sum("__label__" in line for line in lines),
        "sequence": sum(_starts_with_sequence(line, shortest) for line in lines),
        "last": sum(map(_ends_with_label, lines)),
        "tab": sum("\t" in line.strip() for line in lines),
    }
    return next((style for style, count in shares.items() if count > len(lines) / 2), None)


def _starts_with_sequence(line: str, shortest: int) -> bool:
    first, *rest = line.split(None, 1)
    if not rest or len(first) < shortest or len(rest[0].split()) > 5:
        return False
    if NUCLEOTIDES.fullmatch("".join(rest[0].split())) and len(rest[0]) >= len(first):
        return False  # a sequence in groups, or one whose label reads like a sequence
    return bool(NUCLEOTIDES.fullmatch(first) and first.strip(".-")) or (
        bool(PROTEIN.fullmatch(first)) and len(first) > len(rest[0])
    )


def _ends_with_label(line: str) -> bool:
    text, _, label = line.strip().partition("\t")
    return len(text.split()) > 1 == len(label.split()) and len(text) > 2 * len(label)


def _split_at_tab(line: str) -> tuple[str, str]:
    label, tab, text = line.partition("\t")
    return (label, text) if tab else ("", line)


def _split_at_last_tab(line: str) -> tuple[str, str]:
    text, tab, label = line.rpartition("\t")
    return (label, text) if tab else ("", line)


def _split_after_sequence(line: str) -> tuple[str, str]:
    sequence, *label = line.split(None, 1)
    return "".join(label), sequence


def _split_fasttext(line: str) -> tuple[str, str]:
    parts = FASTTEXT_LABEL.split(line)
    return "\n".join(dict.fromkeys(parts[1::2])), "".join(parts[::2]).strip()


SPLITTERS = {
    "fasttext": _split_fasttext,
    "sequence": _split_after_sequence,
    "last": _split_at_last_tab,
    "tab": _split_at_tab,
}


def read_svmlight(blocks: Iterator[Block], source: str, request: Request) -> Iterator[Chunk]:
    for text, line in blocks:
        if "#" in text or "q" in text:
            text = re.sub(r"#.*|[ \t]qid:\S+", "", text)
        lines, numbers = filled_lines(Block(text, line))
        labels = [line.split(None, 1)[0] for line in lines]
        labels = ["" if ":" in label else label for label in labels]
        pairs = [line.lstrip()[len(label) :] for line, label in zip(lines, labels, strict=True)]
        features, faults = _sparse_rows(pairs, text.count(":"))
        if "," in text:
            labels = [label.replace(",", "\n") for label in labels]
        yield Chunk(source, "svmlight", {"label": labels, "features": features}, numbers, faults)


def _sparse_rows(texts: list[str], capacity: int) -> tuple[Sparse, dict[int, str]]:
    offsets = np.empty(len(texts) + 1, np.int64)
    columns, values = np.empty(capacity, np.int32), np.empty(capacity)
    bad, unordered = _parse.pairs(texts, MAX_INDEX, offsets, columns, values)
    columns, values = columns[: offsets[-1]], values[: offsets[-1]]
    matrix = Sparse(offsets, columns, values, int(columns.max(initial=0)) + 1)
    faults = {
        row: f"{shown(pair)} is not index:value, with a finite value and an index to {MAX_INDEX:,}"
        for row, pair in bad.items()
    }
    for row in unordered:
        indices, counts = np.unique(matrix.row(row)[0], return_counts=True)
        if (counts > 1).any():
            faults[row] = f"index {indices[counts.argmax()]} is given twice"
    return matrix, faults


def filled_lines(block: Block) -> tuple[list[str], Indices]:
    """The lines that are not blank, and their numbers."""
    lines = block.text.split("\n")
    rows = [row for row, line in enumerate(lines) if line and not line.isspace()]
    return [lines[row] for row in rows], np.array(rows, np.int64) + block.line
