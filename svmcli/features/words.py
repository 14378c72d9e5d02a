"""Text as numbered words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svmcli.arrays import Array, Mask
from svmcli.features import _words
from svmcli.features._numbering import Numbering
from svmcli.features.trie import Stream


@dataclass(frozen=True)
class Tokens:
    stream: Stream
    capitalised: Mask
    spans: Array | None  # where each word starts and ends in its text, if asked for
    new_words: list[str]  # numbered on from the dictionary's own


class Dictionary:
    """Numbered words. `listed` has a newline after each, which is how models store them."""

    def __init__(self, listed: str = "") -> None:
        self.listed = listed
        self._numbering = Numbering(_words.keys(listed))

    def __len__(self) -> int:
        return self._numbering.size

    @classmethod
    def of(cls, words: Sequence[str]) -> Dictionary:
        return cls("\n".join([*words, ""]))

    def words(self) -> list[str]:
        return self.listed.split("\n")[:-1]

    def tokenise(self, texts: Sequence[str], lowercase: bool, spans: bool = False) -> Tokens:
        most = 2 * sum(map(len, texts)) + len(texts)
        numbers, capitals = np.empty(most, np.int32), np.zeros(most, np.uint8)
        places = np.zeros((most, 2), np.int32) if spans else None
        tokeniser = _words.Tokeniser(self._numbering.copy(), lowercase, numbers, capitals, places)
        offsets = [0]
        for text in texts:
            tokeniser.read(text)
            offsets.append(tokeniser.count)
        used = slice(tokeniser.count)
        return Tokens(
            Stream(numbers[used], np.array(offsets)),
            capitals[used].view(np.bool_),
            None if places is None else places[used],
            tokeniser.new_words,
        )


def fold_case(word: str) -> str:
    return word.lower() if word.isascii() else _words.fold(word)
