"""Where in a sequence or text each of a kernel's named features occurs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from svmcli.analysis.explain.parts import words_of
from svmcli.features.alphabets import reverse_complement
from svmcli.kernels.bow import BagOfWords
from svmcli.kernels.positional import Positional
from svmcli.kernels.spectrum import Spectrum

Locatable = BagOfWords | Spectrum | Positional
Occurrence = tuple[str, Sequence[int]]  # a feature's name, and the characters that share in it


def occurrences(kernel: Locatable, text: str) -> Iterator[Occurrence]:
    """May also yield names that are no features."""
    if isinstance(kernel, BagOfWords):
        yield from (_character_runs if kernel.unit == "char" else _word_runs)(kernel, text)
    else:
        strands = [(text, range(len(text)))]
        if kernel.strand == "both":
            strands.append((reverse_complement(text), range(len(text))[::-1]))
        for letters, places in strands:
            if isinstance(kernel, Positional):
                yield from _placed_runs(kernel, letters, places)
            else:
                for start, end in _runs(len(letters), kernel.shortest, kernel.k):
                    yield letters[start:end], places[start:end]


def _runs(count: int, shortest: int, longest: int) -> Iterator[tuple[int, int]]:
    for length in range(shortest, longest + 1):
        yield from zip(range(count), range(length, count + 1), strict=False)


def _placed_runs(kernel: Positional, letters: str, places: range) -> Iterator[Occurrence]:
    origin = {"start": 0, "center": len(letters) // 2, "end": len(letters)}[kernel.anchor]
    width = kernel.width
    for start, end in _runs(len(letters), 1, kernel.k):
        for shift in {0, width // 2}:
            first = (start - origin + shift) // width * width - shift
            window = f"{first}..{first + width - 1}" if width > 1 else first
            yield f"{letters[start:end]}@{window}", places[start:end]


def _word_runs(kernel: BagOfWords, text: str) -> Iterator[Occurrence]:
    words = words_of(text, kernel.lowercase)
    for start, end in _runs(len(words), 1, kernel.ngrams):
        if len(run := list(filter(None, words[start:end]))) == end - start:
            yield " ".join(word[0] for word in run), [word[1] for word in run]


def _character_runs(kernel: BagOfWords, text: str) -> Iterator[Occurrence]:
    """The kernel reads single spaces around the words; each stands for a neighbouring letter."""
    letters, places = " ", [len(text) - len(text.lstrip())]
    for word in re.finditer(r"\S+", text):
        letters += (word[0].lower() if kernel.lowercase else word[0]) + " "
        for at in range(*word.span()):
            places += [at] * (len(text[at].lower()) if kernel.lowercase else 1)
        places.append(word.end() - 1)
    for start, end in _runs(len(letters), 1, kernel.ngrams):
        # A leading space belongs to the word after it.
        skip = letters[start] == " " and end - start > 1
        yield letters[start:end], places[start + skip : end]
