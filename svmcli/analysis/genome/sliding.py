"""A gapped k-mer term at overlapping windows, without reading any base twice.

A window's sum over its l-mers is a difference of two running totals. So is its square: the near
pairs within it are those that end before its end, less those that begin before its start.
"""

from __future__ import annotations

import numpy as np

from svmcli.analysis.genome import _sliding
from svmcli.analysis.terms import Term
from svmcli.arrays import Floats, Indices
from svmcli.errors import DataError
from svmcli.features import alphabets
from svmcli.kernels import _hamming
from svmcli.kernels.gapped import HammingKernel


def can_slide(term: Term, window: int) -> bool:
    """With `half_life`, an l-mer's weight differs from window to window."""
    kernel = term.kernel
    return (
        isinstance(kernel, HammingKernel)
        and kernel.half_life is None
        and kernel.similarity.convolution is not None
        and kernel.similarity.length <= window
        and all(isinstance(table, np.ndarray) for table in term.folded)
    )


def slide(term: Term, name: str, sequence: str, starts: Indices, window: int) -> Floats:
    """What `term.decisions` gives for the windows at `starts`."""
    assert isinstance(term.kernel, HammingKernel)
    similarity = term.kernel.similarity
    letters = alphabets.encode([sequence], "dna", [name]).symbols
    whole = _hamming.whole_windows(letters, similarity.length)
    lmers = window - similarity.length + 1
    sums = np.empty((len(starts), len(term.folded)))
    for machine, table in enumerate(term.folded):
        totals = _sliding.running_sums(letters, whole, table, similarity.length)
        sums[:, machine] = totals[starts + lmers] - totals[starts]
    if term.kernel.normalize:
        ended, begun = _sliding.running_pairs(letters, whole, similarity, lmers)
        squares = ended[starts + lmers] - begun[starts]
        rounding = 1e-9 * abs(ended[-1])  # what is left of a window without a whole l-mer
        if (squares < -rounding).any():
            raise DataError(f"the kernel gives a window of {name} a negative self-value")
        sums /= np.sqrt(np.where(squares > 0, squares, np.inf))[:, None]
    return term.factor * sums
