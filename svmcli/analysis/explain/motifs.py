"""Motifs from a model's heaviest k-mers.

The heaviest k-mer not yet used seeds a matrix. Every k-mer that fits the matrix well, at any
offset and on either strand, joins it, and that is repeated until the members stay the same.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from svmcli.analysis.explain.features import FeatureWeights, NamedWeights, Source, heaviest
from svmcli.arrays import Array, Floats, Indices, Mask
from svmcli.errors import DataError, warn
from svmcli.features.alphabets import LETTERS
from svmcli.kernels.gapped import HammingKernel
from svmcli.kernels.positional import Positional
from svmcli.kernels.spectrum import Spectrum

_POOL_SHARE, _POOL_LIMITS = 0.02, (30, 3000)  # of all k-mers, which are merged
_FLANK = 8  # letters by which a motif may outgrow its seed, on either side
_ROUNDS = 20
_JOINS, _EXPLAINED = 0.55, 0.35  # shares of the best possible fit
_PRIOR = 0.05  # of the members' weight: what it takes to move a column from the background
_INFORMATIVE = 0.3  # bits, for the columns at either end
_CODES = dict(
    zip(["A", "C", "G", "T", "AC", "AG", "AT", "CG", "CT", "GT"], "ACGTMRWSYK", strict=True)
)


@dataclass(frozen=True)
class Motif:
    target: str  # the class
    alphabet: str
    both_strands: bool
    matrix: Floats  # positions by letters; each row sums to 1
    kmers: int
    weight: float  # of those k-mers together

    @property
    def bits(self) -> Floats:
        return _bits(self.matrix)

    @property
    def consensus(self) -> str:
        """One letter where it leads by far, and for DNA an IUPAC code where two do."""
        letters, codes = LETTERS[self.alphabet], []
        for column in self.matrix:
            first, second = np.argsort(-column, kind="stable")[:2]
            if column[first] > 0.5 and column[first] > 2 * column[second]:
                codes.append(letters[first])
            elif self.alphabet == "dna" and column[first] + column[second] > 0.75:
                codes.append(_CODES["".join(sorted(letters[first] + letters[second]))])
            else:
                codes.append("N" if self.alphabet == "dna" else "X")
        return "".join(codes)


def find_motifs(features: FeatureWeights, targets: list[int], count: int) -> list[Motif]:
    """Up to `count` for each class, the heaviest first."""
    kernel, table = _kmer_source(features)
    assert isinstance(kernel, HammingKernel | Spectrum | Positional)
    alphabet, both, motifs = str(kernel.alphabet), kernel.strand == "both", []
    for target in targets:
        name, weights = features.model.classes[target], table.weights(features.mix(target))
        rows = heaviest(weights, int(np.clip(_POOL_SHARE * len(weights), *_POOL_LIMITS)))
        kmers = np.array([list(map(LETTERS[alphabet].index, kmer)) for kmer in table.names(rows)])
        merged = _merge(kmers, weights[rows], len(LETTERS[alphabet]), both, 2 * count + 5)
        found = sorted((Motif(name, alphabet, both, *m) for m in merged), key=lambda m: -m.weight)
        if len(found) < count:
            warn(f"the k-mers of class {name!r} make only {len(found)} of the {count} motifs")
        motifs += found[:count]
    return motifs


def _kmer_source(features: FeatureWeights) -> Source:
    """The term with the most telling k-mers: gapped ones, else the longest exact ones."""
    for family in (HammingKernel, Spectrum, Positional):
        for kernel, table in features.sources:
            if isinstance(kernel, family) and kernel.alphabet in LETTERS:
                if isinstance(table, NamedWeights):
                    table = _longest_kmers(table)
                return Source(kernel, table)
    raise DataError("--motifs needs a model of sequences: gkm, mismatch, spectrum or positional")


def _longest_kmers(table: NamedWeights) -> NamedWeights:
    """Summed over their positions, if they have any."""
    kmers = np.array([name.partition("@")[0] for name in table.features])
    longest = np.strings.str_len(kmers) == np.strings.str_len(kmers).max()
    names, places = np.unique(kmers[longest], return_inverse=True)
    values = np.zeros((len(names), table.values.shape[1]))
    np.add.at(values, places, table.values[longest])
    return NamedWeights(names.tolist(), values)


def _merge(
    kmers: Array, weights: Floats, letters: int, both: bool, most: int
) -> Iterator[tuple[Floats, int, float]]:
    """Each motif's matrix, and the number and weight of its k-mers, which come heaviest first."""
    while len(kmers) and (most := most - 1) >= 0:
        strands = np.stack([kmers, 3 - kmers[:, ::-1]][: 1 + both])
        # Nearly all of the pool is barely above its floor, and would blur what the best agree on.
        emphasis = (weights / weights[0]) ** 4
        members = np.arange(len(kmers)) == 0
        aligned, offsets = kmers, np.full(len(kmers), _FLANK)
        for _ in range(_ROUNDS):
            matrix = _matrix(aligned[members], offsets[members], emphasis[members], letters)
            fits, aligned, offsets = _align(strands, matrix)
            joined: Mask = (fits >= _JOINS) | (np.arange(len(kmers)) == 0)
            if np.array_equal(joined, members):
                break
            members = joined
        informative = np.flatnonzero(_bits(matrix) >= min(_INFORMATIVE, _bits(matrix).max()))
        trimmed = matrix[informative[0] : informative[-1] + 1]
        yield trimmed, int(members.sum()), float(weights[members].sum())
        left = ~members & (fits < _EXPLAINED)
        kmers, weights = kmers[left], weights[left]


def _matrix(kmers: Array, offsets: Indices, weights: Floats, letters: int) -> Floats:
    counts = np.zeros((kmers.shape[1] + 2 * _FLANK, letters))
    np.add.at(counts, (offsets[:, None] + np.arange(kmers.shape[1]), kmers), weights[:, None])
    counts += _PRIOR * weights.sum() / letters
    return counts / counts.sum(axis=1, keepdims=True)


def _align(strands: Array, matrix: Floats) -> tuple[Floats, Array, Indices]:
    """Each k-mer's best log-odds as a share of the best possible, and its strand and offset."""
    _, count, length = strands.shape
    odds = sliding_window_view(np.log2(matrix * matrix.shape[1]), length, axis=0)
    scores = odds[:, strands, np.arange(length)].sum(axis=3).reshape(-1, count)
    offsets, strand = np.divmod(scores.argmax(axis=0), len(strands))
    best = odds.max(axis=1).sum(axis=1).max()
    return scores.max(axis=0) / best, strands[strand, np.arange(count)], offsets


def _bits(matrix: Floats) -> Floats:
    return (matrix * np.log2(matrix * matrix.shape[1])).sum(axis=1)


def meme(motifs: list[Motif]) -> bytes:
    """MEME's minimal format. `nsites` is the number of k-mers merged."""
    alphabet = motifs[0].alphabet if motifs else "dna"
    letters = LETTERS[alphabet]
    lines = ["MEME version 4", "", f"ALPHABET= {letters}", ""]
    if alphabet == "dna":
        lines += ["strands: + -" if all(m.both_strands for m in motifs) else "strands: +", ""]
    background = " ".join(f"{letter} {1 / len(letters):g}" for letter in letters)
    lines += ["Background letter frequencies", background, ""]
    for motif, name in zip(motifs, motif_names(motifs), strict=True):
        sizes = f"alength= {len(letters)} w= {len(motif.matrix)} nsites= {motif.kmers} E= 0"
        lines += [f"MOTIF {name} {motif.consensus}", f"letter-probability matrix: {sizes}"]
        lines += [*(" ".join(f"{share:.6f}" for share in row) for row in motif.matrix), ""]
    return "\n".join(lines).encode()


def motif_names(motifs: list[Motif]) -> list[str]:
    """The class and the motif's rank in it, as one word."""
    classes = [re.sub(r"\s", "_", motif.target) for motif in motifs]
    return [f"{name}.{classes[: at + 1].count(name)}" for at, name in enumerate(classes)]
