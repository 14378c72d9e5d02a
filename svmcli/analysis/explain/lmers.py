"""The weight of every l-mer under a gapped k-mer or mismatch term."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np

from svmcli.analysis.explain.exact import lmer_values
from svmcli.analysis.terms import Term
from svmcli.arrays import Array, Floats, Indices
from svmcli.features.alphabets import LETTERS, reverse_complement
from svmcli.kernels.gapped import HammingKernel
from svmcli.kernels.hamming import Similarity
from svmcli.model.model import Model

MOST_UNTABLED = 50_000


class LmerWeights:
    """An l-mer weighs what it would score as a sequence of its own, less the bias.

    Of an l-mer and its reverse complement, a kernel of both strands lists the first only. Where
    there are too many l-mers for a table, those of the heaviest support vectors stand for all.
    """

    def __init__(self, model: Model, term: Term) -> None:
        assert isinstance(term.kernel, HammingKernel)
        self.model, self.term, self.kernel = model, term, term.kernel
        similarity = self.kernel.similarity
        self.complete = similarity.convolution is not None
        if self.complete:
            self._indices, squares = _all_lmers(similarity)
            self._scale = term.factor / np.sqrt(squares if self.kernel.normalize else 1.0)
        else:
            self._names = list(dict.fromkeys(islice(self._seen(), MOST_UNTABLED)))
            self._values = lmer_values(term, self._names, bool(self.kernel.normalize))

    def weights(self, mix: Floats) -> Floats:
        """Under a sum of the machines, each times its entry of `mix`."""
        if not self.complete:
            return self._values @ mix
        total = np.zeros(len(self._indices))
        for machine in np.flatnonzero(mix):
            table = self.term.folded[machine]
            table = table if isinstance(table, np.ndarray) else table.table()
            total += mix[machine] * table[self._indices]
        return total * self._scale

    def names(self, rows: Indices) -> list[str]:
        if not self.complete:
            return [self._names[row] for row in rows.tolist()]
        length = self.kernel.similarity.length
        shifts = np.arange(2 * length - 2, -1, -2, dtype=np.uint32)
        letters = np.frombuffer(LETTERS["dna"].encode(), np.uint8)[
            self._indices[rows, None] >> shifts & 3
        ]
        text = letters.tobytes().decode()
        return [text[at : at + length] for at in range(0, len(text), length)]

    def _seen(self) -> Iterator[str]:
        support, similarity = self.model.support, self.kernel.similarity
        assert support.records is not None
        sequences, alphabet = (
            self.kernel.values_in(support.records),
            LETTERS[str(self.kernel.alphabet)],
        )
        heaviness = np.bincount(support.coefficients.columns, abs(support.coefficients.values))
        # Many share the bound C; a shuffle keeps those from being all of one class.
        shuffled = np.random.default_rng(0).permutation(len(heaviness))
        for row in shuffled[np.argsort(-heaviness[shuffled], kind="stable")].tolist():
            for at in range(len(sequences[row]) - similarity.length + 1):
                lmer = sequences[row][at : at + similarity.length]
                if not lmer.strip(alphabet):
                    yield min(lmer, reverse_complement(lmer)) if similarity.both_strands else lmer


def _all_lmers(similarity: Similarity) -> tuple[Array, Floats]:
    """Their indices in the table, and each one's kernel value with itself."""
    indices = np.arange(4**similarity.length, dtype=np.uint32)
    profile = np.pad(similarity.profile, (0, similarity.length + 1))
    if not similarity.both_strands:
        return indices, profile[:1]
    mirrors = np.zeros(1, np.uint32)
    for _ in range(similarity.length):  # a new first base is its complement's new last one
        mirrors = (mirrors << 2 | np.array([[3], [2], [1], [0]], np.uint32)).ravel()
    first = indices <= mirrors
    differences = indices[first] ^ mirrors[first]
    distances = np.bitwise_count((differences | differences >> 1) & 0x55555555)
    return indices[first], profile[0] + profile[distances]
