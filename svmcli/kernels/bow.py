"""K(x, y) = Σ weight(w in x) · weight(w in y), over the words or n-grams w of one dictionary."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np

from svmcli import features
from svmcli.arrays import Floats, Indices
from svmcli.errors import UsageError
from svmcli.features import alphabets
from svmcli.features.trie import Stream, Trie
from svmcli.features.words import Dictionary, Tokens, fold_case
from svmcli.kernels.base import Defaults, Kernel
from svmcli.kernels.explicit import FeatureGram
from svmcli.kernels.files import read_file
from svmcli.kernels.gram import Coverage, Gram
from svmcli.kernels.parameters import number, one_of, switch, text, whole
from svmcli.kernels.single import SingleColumnKernel
from svmcli.records import Kind, Records
from svmcli.sparse import Sparse

WEIGHTINGS = ("count", "binary", "tfidf", "nb")


@dataclass(frozen=True)
class _Counted:
    trie: Trie
    new_words: list[str]
    counts: Sparse
    emphasis: Floats | None  # the mean weight of the occurrences behind each stored count


@dataclass(frozen=True, kw_only=True)
class BagOfWords(SingleColumnKernel):
    name = "bow"
    reads = ((Kind.TEXT,), (Kind.NOMINAL,), (Kind.SEQUENCE,))

    ngrams: int = whole(1, 1, 16, "count runs of up to this many words or characters")
    unit: str = one_of("word", ("word", "char"), "what the n-grams are made of")
    weighting: str | None = one_of(None, WEIGHTINGS, "`tfidf` when learning, otherwise `count`")
    min_count: int = whole(1, 1, 10**9, "leave out what occurs fewer times in training")
    lowercase: bool = switch(True, "ignore letter case")
    stopwords: str | None = text(None, "a file of common words, or `english`")
    stopword_weight: float | None = number(None, "what a stopword counts; 0 by default", low=0)
    capital_weight: float = number(1, "what a capitalised word counts", low=0)
    length_power: float = number(0, "a word counts its length to this power", low=-16)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.unit == "char" and self._weighs_words:
            raise UsageError('bow(unit="char") has no words to weigh by stopwords, case or length')

    def wanted(self) -> dict[str | None, tuple[Kind, ...]]:
        return {self.column: (Kind.TEXT, Kind.NOMINAL)}

    @property
    def uses_labels(self) -> bool:
        return self.weighting == "nb"

    def _fit(self, records: Records, defaults: Defaults) -> tuple[Kernel, Gram]:
        weighting = self.weighting or ("tfidf" if defaults.learning else "count")
        kernel = replace(self, weighting=weighting).having_learned(stopwords=self._read_stopwords())
        counted = kernel._count(Dictionary(), Trie(), records)
        counts = counted.counts
        holders = counts.column_counts()
        totals = counts.combine(np.arange(len(counts)), np.ones(len(counts)))
        kernel = kernel.having_learned(
            words=Dictionary.of(counted.new_words).listed,
            trie=counted.trie.keys,
            holders=np.where(totals >= self.min_count, holders, 0).astype(np.int32),
            records=len(records),
            novelty=kernel._novelty(counted.trie, holders),
        )
        return kernel, kernel._gram(counted)

    def _bind(self, records: Records) -> Gram:
        return self._gram(self._count(self.dictionary, self._trie, records))

    @property
    def explicit(self) -> bool:
        return True

    def feature_names(self) -> list[str]:
        if self.unit == "char":
            names = self._trie.names(chr)
        else:
            names = self._trie.names(self.dictionary.words().__getitem__, " ")
        return list(compress(names, self.learned["holders"]))

    @cached_property
    def dictionary(self) -> Dictionary:
        return Dictionary(self.learned["words"])

    @cached_property
    def _trie(self) -> Trie:
        return Trie(self.learned["trie"])

    @property
    def _weighs_words(self) -> bool:
        stops = self.stopwords is not None or self.stopword_weight is not None
        return stops or self.capital_weight != 1 or self.length_power != 0

    def _read_stopwords(self) -> list[str]:
        if self.stopwords is None and self.stopword_weight is None:
            return []
        if self.stopwords in (None, "english"):
            listed = Path(features.__file__).with_name("english.txt").read_text("utf-8")
        else:
            listed = read_file(str(self.stopwords))
        return sorted(Dictionary().tokenise([listed], lowercase=True).new_words)

    def _count(self, dictionary: Dictionary, trie: Trie, records: Records) -> _Counted:
        texts, new_words, weights = self.values_in(records), [], None
        if self.unit == "char":
            stream = self._characters(texts, records.ids)
        else:
            tokens = dictionary.tokenise(texts, self.lowercase)
            stream, new_words = tokens.stream, tokens.new_words
            if self._weighs_words:
                weights = self._word_weights(tokens, dictionary.words() + new_words)
        trie, leaves = trie.walk(stream, self.ngrams)
        counts = trie.count(leaves, stream.offsets)
        if weights is None:
            return _Counted(trie, new_words, counts, None)
        emphasis = trie.count(leaves, stream.offsets, weights=weights).values / counts.values
        return _Counted(trie, new_words, counts.keep(emphasis != 0), emphasis[emphasis != 0])

    def _characters(self, texts: list[str], ids: list[str]) -> Stream:
        """With single spaces between and around the words, so that n-grams mark their ends."""
        spaced = [" ".join(["", *words, ""]) if (words := t.split()) else "" for t in texts]
        return alphabets.encode(
            [t.lower() for t in spaced] if self.lowercase else spaced, "text", ids
        )

    def _word_weights(self, tokens: Tokens, words: list[str]) -> Floats:
        stopwords = set(self.learned["stopwords"])
        by_word = np.array([*map(len, words), 1], np.float64) ** min(self.length_power, 16)
        by_word[:-1][[fold_case(word) in stopwords for word in words]] *= self.stopword_weight or 0
        return by_word[tokens.stream.symbols] * np.where(tokens.capitalised, self.capital_weight, 1)

    def _basic(self, trie: Trie) -> Floats:
        """Marks the features by which unfamiliar text is noticed: words, or the longest n-grams."""
        return (trie.depths == (1 if self.unit == "word" else self.ngrams)).astype(np.float64)

    def _novelty(self, trie: Trie, holders: Indices) -> list[int]:
        """How many of a record's features would be unknown had it been left out, of how many."""
        basic = self._basic(trie)
        return [int(basic @ (holders == 1)), int(basic @ holders)]

    def _gram(self, counted: _Counted) -> Gram:
        holders = np.zeros(len(counted.trie))
        holders[: len(self.learned["holders"])] = self.learned["holders"]
        kept = holders > 0
        matrix = counted.counts
        present = matrix.with_values(np.ones(len(matrix.values)))
        basic = self._basic(counted.trie)
        known, unknown = present.times(basic * kept), present.times(basic * ~kept)
        if self.weighting == "tfidf":
            idf = 1 + np.log((1 + self.learned["records"]) / (1 + holders))
            matrix = matrix.with_values(1 + np.log(matrix.values)).scale_columns(idf)
        elif self.weighting != "count":
            matrix = present
        if counted.emphasis is not None:
            matrix = matrix.with_values(matrix.values * counted.emphasis)
        if not kept.all():
            matrix = matrix.renumbered(np.where(kept, np.cumsum(kept) - 1, -1), int(kept.sum()))
        kind = NaiveBayesGram if self.uses_labels else FeatureGram
        return kind(matrix, Coverage.of(known, unknown))


class NaiveBayesGram(FeatureGram):
    """Presence, which each machine scales by its classes' log-ratio (Wang and Manning, 2012)."""

    def take(self, rows: Indices) -> NaiveBayesGram:
        return NaiveBayesGram(self.matrix.take(rows))

    def label_scale(self, signs: Floats) -> Floats:
        present = self.matrix.with_values(np.ones(len(self.matrix.values)))
        sides = [np.flatnonzero(signs > 0), np.flatnonzero(signs < 0)]
        positive, negative = (present.combine(rows, np.ones(len(rows))) for rows in sides)
        holders = positive + negative
        # Smoothing only over features that these records have keeps held-out records out of it.
        seen = holders > 0
        positive, negative = positive + seen, negative + seen
        ratio = np.zeros(self.width)
        ratio[seen] = np.log(positive[seen] / positive.sum() * negative.sum() / negative[seen])
        # A mean square of 1 leaves the records as long as they were, so that C means the same.
        mean_square = holders @ ratio**2 / max(1, holders.sum())
        return np.abs(ratio) / np.sqrt(mean_square or 1)
