"""Terms that can be scored at the windows of a sequence without cutting those out."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np

from svmcli.analysis.genome import _placed, _sliding
from svmcli.analysis.terms import Term
from svmcli.arrays import Array, Floats, Indices
from svmcli.errors import DataError
from svmcli.features import alphabets
from svmcli.features.trie import Trie
from svmcli.kernels import _hamming
from svmcli.kernels.gapped import HammingKernel
from svmcli.kernels.positional import Positional

_LARGEST_TABLE = 1 << 24  # cells


class Slider(ABC):
    def __init__(self, term: Term, window: int) -> None:
        self.term, self.window = term, window

    @abstractmethod
    def sums_and_squares(self, letters: Array, starts: Indices) -> tuple[Floats, Floats]:
        """Each window's unnormalised decision values, and its kernel value with itself."""

    def decisions(self, name: str, sequence: str, starts: Indices) -> Floats:
        """What `term.decisions` gives for the windows at `starts`."""
        letters = alphabets.encode([sequence], "dna", [name]).symbols
        sums, squares = self.sums_and_squares(letters, starts)
        if self.term.kernel.normalize:
            # Rounding may leave a negative trace of a window without l-mers, but its sums are 0.
            if sums[squares < 0].any():
                raise DataError(f"the kernel gives a window of {name} a negative self-value")
            sums /= np.sqrt(np.where(squares > 0, squares, np.inf))[:, None]
        return self.term.factor * sums


class GappedSlider(Slider):
    """Reads no base twice, however much the windows overlap.

    A window's sum over its l-mers is a difference of two running totals. So is its square: the
    near pairs within it are those that end before its end, less those that begin before its start.
    """

    def sums_and_squares(self, letters: Array, starts: Indices) -> tuple[Floats, Floats]:
        assert isinstance(self.term.kernel, HammingKernel)
        similarity = self.term.kernel.similarity
        whole = _hamming.whole_windows(letters, similarity.length)
        lmers = self.window - similarity.length + 1
        sums = np.empty((len(starts), len(self.term.folded)))
        for machine, table in enumerate(self.term.folded):
            totals = _sliding.running_sums(letters, whole, table, similarity.length)
            sums[:, machine] = totals[starts + lmers] - totals[starts]
        ended, begun = _sliding.running_pairs(letters, whole, similarity, lmers)
        return sums, ended[starts + lmers] - begun[starts]


class PositionalSlider(Slider):
    """All windows put the same positions under the same roots, so a table replaces the trie.

    It has a row for each root, and a cell for each k-mer with what that and its prefixes add. The
    cell of a k-mer is 4 times that of its prefix, plus 1 to 4 for its last base.
    """

    def __init__(self, term: Term, window: int) -> None:
        super().__init__(term, window)
        kernel = term.kernel
        assert isinstance(kernel, Positional)
        self.kernel, k, trie = kernel, kernel.k, Trie(kernel.learned["trie"])
        blank = alphabets.encode(["A" * window], "dna", [""])
        tilings = [kernel.roots(blank, tiling)[:window] for tiling in range(kernel.tilings)]
        roots, rows = np.unique(tilings, return_inverse=True)
        self.rows = rows.reshape(-1, window).astype(np.int64)
        self.limits = np.array([_cells(min(k, room)) for room in range(window, 0, -1)])
        by_length = 2 * np.arange(k, 0, -1) / (k * (k + 1) * kernel.tilings)
        self.weights = np.repeat([0, *by_length], 4 ** np.arange(k + 1))

        cells, owners = trie.keys.astype(np.int32) + 1, trie.roots()
        for depth in range(2, k + 1):
            cells[trie.depths == depth] += 4 * cells[trie.parents[trie.depths == depth]]
        used = np.isin(owners, roots)
        table = np.zeros((term.folded.shape[1], len(roots), _cells(k)))
        table[:, np.searchsorted(roots, owners[used]), cells[used]] = term.folded[used].T
        self.table = _with_prefixes(table * np.sqrt(self.weights), k)

    def sums_and_squares(self, letters: Array, starts: Indices) -> tuple[Floats, Floats]:
        k, strands = self.kernel.k, starts[None]
        if self.kernel.strand == "both":
            letters = np.concatenate([letters, np.where(letters < 0, letters, 3 - letters)[::-1]])
            strands = np.stack([starts, len(letters) - self.window - starts])
        cells = _placed.longest_cells(letters, k)
        sums = _placed.sums(cells, strands, self.rows, self.limits, self.table).T
        if len(strands) == self.kernel.width == 1:  # no count exceeds 1, so a square is a sum too
            table = _with_prefixes(self.weights[None, None].copy(), k)
            return sums, _placed.sums(cells, strands, 0 * self.rows, self.limits, table)[0]
        return sums, _placed.squares(cells, strands, self.rows, self.limits, self.weights)


def _with_prefixes(table: Floats, k: int) -> Floats:
    for length in range(1, k):
        prefixes = table[..., _cells(length - 1) : _cells(length)]
        table[..., _cells(length) : _cells(length + 1)] += np.repeat(prefixes, 4, axis=-1)
    return table


def _cells(k: int) -> int:
    """How many k-mers are at most this long, counting the empty one."""
    return (4 ** (k + 1) - 1) // 3


def slider_for(term: Term, window: int) -> Slider | None:
    kernel = term.kernel
    if isinstance(kernel, HammingKernel) and kernel.similarity.convolution is not None:
        tabled = all(isinstance(table, np.ndarray) for table in term.folded)
        # With `half_life`, an l-mer's weight differs from window to window.
        if tabled and kernel.half_life is None and kernel.similarity.length <= window:
            return GappedSlider(term, window)
    if isinstance(kernel, Positional) and kernel.alphabet == "dna":
        rows = kernel.tilings * (window // kernel.width + 2)
        if rows * _cells(kernel.k) * term.folded.shape[1] <= _LARGEST_TABLE:
            return PositionalSlider(term, window)
    return None
