"""What a record is explained by: its bases, words and columns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from svmcli.features.words import Dictionary
from svmcli.records import Kind

BIAS, REST = "(bias)", "(other)"


class Part(NamedTuple):
    name: str
    contribution: float
    column: str = ""  # of the sequence or text that the part is a stretch of
    start: int | None = None  # its place there


@dataclass(frozen=True)
class Explanation:
    id: str
    target: str  # the class whose score is explained
    score: float
    parts: list[Part]
    texts: dict[str, tuple[Kind, str]]  # the record's sequences and texts, by column

    def strongest(self, count: int, summing: bool) -> list[Part]:
        """The largest parts either way; and if they are to sum to the score, whatever is left."""
        ranked = sorted(self.parts, key=lambda part: -abs(part.contribution))
        if not summing:
            return ranked[:count]
        bias = self.parts[-1]
        ranked = [part for part in ranked if part is not bias]
        rest = [Part(REST, sum(part.contribution for part in ranked[count:]))]
        return ranked[:count] + rest * (len(ranked) > count) + [bias]


def words_of(text: str, lowercase: bool = True) -> list[tuple[str, int, int] | None]:
    """Each word as `bow` spells it, with its start and end; None where n-grams are broken."""
    tokens = Dictionary().tokenise([text], lowercase, spans=True)
    assert tokens.spans is not None
    return [
        (tokens.new_words[symbol], start, end) if symbol >= 0 else None
        for symbol, (start, end) in zip(
            tokens.stream.symbols.tolist(), tokens.spans.tolist(), strict=True
        )
    ]


def stretches(kind: Kind, text: str) -> list[tuple[int, int]]:
    """The start and end of each letter of a sequence, or of each word or lone sign of a text."""
    if kind is Kind.SEQUENCE:
        return [(at, at + 1) for at in range(len(text))]
    found, covered = [], 0
    for _, start, end in [*filter(None, words_of(text)), ("", len(text), len(text))]:
        found += [(at, at + 1) for at in range(covered, start) if not text[at].isspace()]
        if max(start, covered) < end:  # the character pairs of unspaced scripts overlap
            found.append((max(start, covered), end))
            covered = end
    return found
