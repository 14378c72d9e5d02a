"""Sequences and characters as streams of small numbers."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from svmcli.arrays import offsets_of
from svmcli.errors import DataError
from svmcli.features.trie import Stream

LETTERS = {"dna": "ACGT", "protein": "ACDEFGHIKLMNPQRSTVWY"}
_AMBIGUOUS = {"dna": "NRYSWKMBDHV", "protein": "BJOUXZ*"}
_NAMES = {"dna": "DNA", "protein": "protein"}
_COMPLEMENTS = str.maketrans("ACGTURYKMBDHV", "TGCAAYRMKVHDB")
_BREAK, _FOREIGN = 0xFF, 0xFE  # -1 and -2 as signed bytes


def _translation(alphabet: str) -> bytes:
    codes = dict.fromkeys(_AMBIGUOUS[alphabet] + "\n", _BREAK)
    codes |= {letter: code for code, letter in enumerate(LETTERS[alphabet])}
    if alphabet == "dna":
        codes["U"] = codes["T"]
    return bytes(codes.get(chr(byte).upper(), _FOREIGN) for byte in range(256))


_TRANSLATIONS = {alphabet: _translation(alphabet) for alphabet in LETTERS}


def reverse_complement(sequence: str) -> str:
    return sequence.translate(_COMPLEMENTS)[::-1]


def infer_alphabet(sequences: Sequence[str]) -> str:
    """DNA if three letters in four are A, C, G, T, U or N. In proteins, about one in three is."""
    sample = "".join(sequence[:1000] for sequence in sequences[:: len(sequences) // 500 + 1])
    share = sum(map(sample.count, "ACGTUN")) / max(1, len(sample))
    only_nucleotides = _FOREIGN not in sample.encode().translate(_TRANSLATIONS["dna"])
    return "dna" if not sample or share >= (0.5 if only_nucleotides else 0.75) else "protein"


def encode(values: Sequence[str], alphabet: str, ids: Sequence[str]) -> Stream:
    """Letters as their places in the alphabet, ambiguous ones as breaks; text as code points."""
    offsets = offsets_of(np.fromiter(map(len, values), np.int64, len(values)) + 1)
    joined = "\n".join([*values, ""])
    if alphabet == "text":
        symbols = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.int32).copy()
        symbols[offsets[1:] - 1] = -1
        return Stream(symbols, offsets)

    codes = joined.encode("ascii", "replace").translate(_TRANSLATIONS[alphabet])
    if (at := codes.find(_FOREIGN)) >= 0:
        record = ids[int(np.searchsorted(offsets, at, side="right")) - 1]
        looks = "; it looks like protein" if infer_alphabet(values) != alphabet == "dna" else ""
        raise DataError(
            f"record {record!r} has {joined[at]!r}, which is not in the kernel's "
            f"{_NAMES[alphabet]} alphabet{looks}"
        )
    if alphabet == "protein" and len(joined) > 100 and not joined.strip("ACGTN\n"):
        raise DataError(f"record {ids[0]!r} looks like DNA, but the kernel's alphabet is protein")
    return Stream(np.frombuffer(codes, np.int8), offsets)


def spell(alphabet: str, symbol: int) -> str:
    return chr(symbol) if alphabet == "text" else LETTERS[alphabet][symbol]
