"""Turns a column's text into clean values of its kind."""

import json
import re
import string
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any
from unicodedata import normalize

from svmcli.errors import listing
from svmcli.io import _split
from svmcli.io.chunks import Chunk, shown
from svmcli.records import Kind

NUCLEOTIDE_CODES = "ACGTNRYKMSWBDHVX"
WHOLE_NUMBER = re.compile(r"(?:\+|(-))?(0|[1-9][0-9]*)(?:[.,]0{0,2}|\.0*)?")
GAPS = b"-.~" + string.whitespace.encode()
UPPER_CASE = bytes.maketrans(string.ascii_lowercase.encode(), string.ascii_uppercase.encode())


def category(text: str) -> str:
    """One spelling for a category: stripped, composed, and `1` for `+1` or `1.0` but not `01`."""
    text = normalize("NFC", text.strip())
    if whole := WHOLE_NUMBER.fullmatch(text):
        return whole[2] if whole[2] == "0" else (whole[1] or "") + whole[2]
    return text


def lookalikes(names: Iterable[str]) -> str:
    """The first few sets of names that differ only in case, spacing or width, for a message."""
    groups = defaultdict(list)
    for name in names:
        groups["".join(normalize("NFKC", category(name)).casefold().split())].append(name)
    return "; ".join([listing(alike) for alike in groups.values() if len(alike) > 1][:5])


def each_distinct(function: Callable[[str], Any], texts: list[str]) -> list[Any]:
    results = {text: function(text) for text in set(texts)}
    return list(map(results.__getitem__, texts))


def sample_of(texts: list[str], size: int = 500) -> list[str]:
    """The starts of some texts that are not blank, spread evenly through the list."""
    filled = [text for text in texts if text and not text.isspace()]
    return [text[:300].strip() for text in filled[:: len(filled) // size + 1]]


def is_nucleotide(texts: list[str]) -> bool:
    """Whether nine letters in ten are A, C, G, T, U or N."""
    letters = "".join(texts).encode().translate(UPPER_CASE, GAPS)
    return 0 < len(letters) >= 10 * len(letters.translate(None, b"ACGTUN"))


def convert(chunk: Chunk, name: str, kind: Kind, nucleotide: bool) -> Any:
    """The values of a column that is not numeric. Those that do not fit are the chunk's faults."""
    if kind == Kind.VECTOR:
        return chunk.fields[name]
    texts = chunk.strings(name)
    if kind == Kind.SEQUENCE:
        return _sequences(chunk, texts, nucleotide)
    if kind == Kind.NOMINAL:
        return each_distinct(category, texts)
    if kind == Kind.SET:
        return each_distinct(_members, texts)
    texts = [text.strip() if text.isascii() else normalize("NFC", text).strip() for text in texts]
    if kind == Kind.TREE:
        for row, text in enumerate(texts):
            if text and not (is_tree(text) and text.count("(") == text.count(")")):
                chunk.blame(row, f"{shown(text)} is not a tree with balanced brackets: (S (N dog))")
    return texts


def is_tree(text: str) -> bool:
    return text.startswith("(")


def _members(text: str) -> tuple[str, ...]:
    text = text.strip()
    if text.startswith("["):
        with suppress(ValueError, RecursionError):
            items = json.loads(text, parse_float=str, parse_int=str)
            return _distinct([str(item).encode(errors="replace").decode() for item in items])
    if text[:1] + text[-1:] in ("{}", "[]"):
        text = text[1:-1]
    members = re.split("[,;]", text) if "," in text or ";" in text else text.split()
    return _distinct([re.sub(r"""^(['"])(.*)\1$""", r"\2", member.strip()) for member in members])


def _distinct(members: list[str]) -> tuple[str, ...]:
    return tuple(sorted(set(map(category, members)) - {""}))


def _sequences(chunk: Chunk, texts: list[str], nucleotide: bool) -> list[str]:
    alphabet = (NUCLEOTIDE_CODES if nucleotide else string.ascii_uppercase).encode()
    foreign = bytes(code not in alphabet for code in range(256))
    untidy = _split.rows_outside(texts, foreign)
    if not untidy:
        return texts
    table = UPPER_CASE.replace(b"U", b"T") if nucleotide else UPPER_CASE
    sequences = texts.copy()
    for row in untidy:
        sequences[row] = texts[row].encode().translate(table, GAPS).rstrip(b"*").decode()
    for row in _split.rows_outside(sequences, foreign):
        sequences[row] = "".join(sequences[row].split())  # spaces outside ASCII
        if stray := sequences[row].encode().translate(None, alphabet).decode():
            chunk.blame(row, _stray_letter(texts[row], stray[0], nucleotide))
    if not nucleotide and "header" not in chunk.fields:
        for row in untidy:
            if len({len(word) for word in texts[row].split()[:-1]} | {10}) > 1:
                chunk.blame(row, f"{shown(texts[row])} is text, where a sequence is expected")
    return sequences


def _stray_letter(text: str, letter: str, nucleotide: bool) -> str:
    problem = f"{shown(text.strip())} has {letter!r}"
    if letter == ">":
        return f"{problem}: a header must start its line; were files joined without a newline?"
    if not nucleotide:
        return f"{problem}, which is not in the DNA or protein alphabet"
    guess = "text" if " " in text.strip() else "protein"
    hint = "" if is_nucleotide([text]) or not letter.isalpha() else f"; it looks like {guess}"
    return f"{problem}, which is not in the DNA alphabet{hint}"
