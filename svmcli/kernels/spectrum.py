"""K(x, y) = Σ count(u in x) · count(u in y), over every substring u of length k."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress

import numpy as np

from svmcli.arrays import Array
from svmcli.errors import UsageError
from svmcli.features import alphabets, kmers
from svmcli.features.trie import MAX_DEPTH, Stream, Trie
from svmcli.kernels.base import Defaults, Kernel
from svmcli.kernels.explicit import FeatureGram
from svmcli.kernels.gram import Gram
from svmcli.kernels.kmer_gram import KmerGram
from svmcli.kernels.parameters import one_of, positive, whole
from svmcli.kernels.single import SequenceKernel
from svmcli.records import Kind, Records
from svmcli.sparse import Sparse

_SHORTEST_IN_PANELS = 5  # shorter k-mers are dense enough for BLAS


@dataclass(frozen=True, kw_only=True)
class Spectrum(SequenceKernel):
    name = "spectrum"
    reads = ((Kind.SEQUENCE,), (Kind.TEXT,), (Kind.NOMINAL,))

    k: int = whole(3, 1, MAX_DEPTH, "the substrings' length", shown=True)
    min_k: int | None = whole(None, 1, MAX_DEPTH, "count every length from this one to `k`")
    length_weight: float = positive(1, "a substring of length j counts this to the power j")
    alphabet: str | None = one_of(None, ("dna", "protein", "text"), "inferred from the letters")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.shortest > self.k:
            raise UsageError(f"spectrum's min_k ({self.min_k}) cannot exceed its k ({self.k})")
        if abs(np.log10(self.length_weight)) * self.k > 100:
            raise UsageError("spectrum's length_weight to the power k is out of range")

    @property
    def shortest(self) -> int:
        return self.min_k or self.k

    def wanted(self) -> dict[str | None, tuple[Kind, ...]]:
        kinds = (Kind.TEXT,) if self.alphabet == "text" else (Kind.SEQUENCE, Kind.TEXT)
        return {self.column: kinds}

    def _fit(self, records: Records, defaults: Defaults) -> tuple[Kernel, Gram]:
        kernel = self.with_alphabet(records)
        if kernel._lists_every_kmer:
            return kernel, kernel._bind(records)
        trie, counts = kernel._count(Trie(), records)
        return kernel.having_learned(trie=trie.keys), FeatureGram.within(counts, counts.width)

    def _bind(self, records: Records) -> Gram:
        if self._lists_every_kmer:
            counts = kmers.count_kmers(self._stream(records), self.shortest, self.k)
            lengths = np.arange(self.shortest, self.k + 1)
            counts = self._weigh(counts, np.repeat(lengths, 4**lengths))
            plain = self.shortest == self.k >= _SHORTEST_IN_PANELS and self.length_weight == 1
            return (KmerGram if plain else FeatureGram).within(counts, counts.width)
        width = int((self._trie.depths >= self.shortest).sum())
        return FeatureGram.within(self._count(self._trie, records)[1], width)

    @property
    def explicit(self) -> bool:
        return True

    def feature_names(self) -> list[str]:
        if self._lists_every_kmer:
            return kmers.kmer_names(self.shortest, self.k)
        names = self._trie.names(partial(alphabets.spell, str(self.alphabet)))
        return list(compress(names, self._trie.depths >= self.shortest))

    @property
    def _lists_every_kmer(self) -> bool:
        return self.alphabet == "dna" and self.k <= kmers.LONGEST

    @cached_property
    def _trie(self) -> Trie:
        return Trie(self.learned["trie"])

    def _stream(self, records: Records) -> Stream:
        values = self.values_in(records)
        if self.strand == "both":
            values = [f"{value}N{alphabets.reverse_complement(value)}" for value in values]
        return alphabets.encode(values, str(self.alphabet), records.ids)

    def _count(self, trie: Trie, records: Records) -> tuple[Trie, Sparse]:
        stream = self._stream(records)
        trie, leaves = trie.walk(stream, self.k)
        counts = trie.count(leaves, stream.offsets, self.shortest)
        return trie, self._weigh(counts, trie.depths[trie.depths >= self.shortest])

    def _weigh(self, counts: Sparse, lengths: Array) -> Sparse:
        if self.length_weight == 1:
            return counts
        return counts.scale_columns(self.length_weight ** (lengths / 2))
