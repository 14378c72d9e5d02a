"""Every kernel that an expression can name. Free of NumPy, to keep help and completion quick."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from svmcli.kernels.base import Kernel


@dataclass(frozen=True)
class Family:
    path: str
    summary: str

    def load(self) -> type[Kernel]:
        module, name = self.path.split(":")
        return getattr(import_module(f"svmcli.kernels.{module}"), name)


FAMILIES = {
    "spectrum": Family("spectrum:Spectrum", "counts of substrings of length k"),
    "gkm": Family("gapped:Gkm", "gapped k-mers: l letters, of which k must match"),
    "mismatch": Family("gapped:Mismatch", "k-mers that may differ in a few letters"),
    "positional": Family("positional:Positional", "k-mers at or near the same position"),
    "motif": Family("motif:Motif", "counts of the patterns in a file"),
    "bow": Family("bow:BagOfWords", "bag of words, or of word or character n-grams"),
    "nominal": Family("table:Nominal", "one indicator for each value of each column"),
    "linear": Family("table:Linear", "the inner product of the features"),
    "poly": Family("vector:Polynomial", "(gamma x·y + coef0)^degree"),
    "rbf": Family("vector:Rbf", "exp(-gamma |x - y|²)"),
    "sigmoid": Family("vector:Sigmoid", "tanh(gamma x·y + coef0)"),
    "subsets": Family("conjunctions:Subsets", "every subset of a set's members, or of the columns"),
    "anova": Family("conjunctions:Anova", "the subsets of one size"),
    "subtree": Family("subtree:Subtree", "counts of the complete subtrees of a tree"),
    "graph": Family("graph:Graph", "kernels on a graph's arrows, summed over its paths"),
    "precomputed": Family("precomputed:Precomputed", "the input is the kernel's matrix"),
}

ALIASES = {"bag-of-words": "bow"}
