"""K(x, y) = Σ h(m), over every l-mer of x and every l-mer of y, m being their Hamming distance."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from svmcli.errors import UsageError
from svmcli.features import alphabets
from svmcli.kernels import profiles
from svmcli.kernels.base import Defaults, Kernel
from svmcli.kernels.gram import Gram
from svmcli.kernels.hamming import HammingGram, Lmers, Similarity
from svmcli.kernels.parameters import one_of, positive, whole
from svmcli.kernels.single import SequenceKernel
from svmcli.records import Records

MAX_LENGTH = 32


@dataclass(frozen=True, kw_only=True)
class HammingKernel(SequenceKernel):
    half_life: float | None = positive(None, "an l-mer's weight halves this far from the centre")

    @abstractmethod
    def profile(self, letters: int) -> tuple[int, list[Fraction]]:
        """l, and h(m) up to the last m that counts."""

    @cached_property
    def similarity(self) -> Similarity:
        letters = len(alphabets.LETTERS[str(self.alphabet)])
        return Similarity(*self.profile(letters), letters, self.strand == "both")

    def _fit(self, records: Records, defaults: Defaults) -> tuple[Kernel, Gram]:
        kernel = self.with_alphabet(records)
        return kernel, kernel._bind(records)

    def _bind(self, records: Records) -> Gram:
        stream = alphabets.encode(self.values_in(records), str(self.alphabet), records.ids)
        lmers = Lmers.of(stream, self.similarity.length, self.half_life)
        return HammingGram.of(self.similarity, lmers, records.ids)


@dataclass(frozen=True, kw_only=True)
class Gkm(HammingKernel):
    name = "gkm"
    normalized = "always"

    l: int = whole(11, 1, MAX_LENGTH, "the word length", shown=True)  # noqa: E741
    k: int = whole(7, 1, MAX_LENGTH, "the informative positions", shown=True)
    estimator: str = one_of("truncated", ("truncated", "counts", "full"), "how h is derived")
    d: int | None = whole(None, 0, MAX_LENGTH, "the most mismatches: 3, l - k or l by estimator")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, value in (("k", self.k), ("d", self.d or 0)):
            if value > self.l:
                raise UsageError(f"gkm's {name} ({value}) cannot exceed its l ({self.l})")

    def _fit(self, records: Records, defaults: Defaults) -> tuple[Kernel, Gram]:
        kernel = self.with_alphabet(records)
        usual = {"truncated": min(3, self.l), "counts": self.l - self.k, "full": self.l}
        kernel = replace(
            kernel,
            d=usual[self.estimator] if self.d is None else self.d,
            strand=self.strand or ("both" if kernel.alphabet == "dna" else "forward"),
        )
        return kernel, kernel._bind(records)

    def profile(self, letters: int) -> tuple[int, list[Fraction]]:
        uncut = profiles.gapped_profile(self.l, self.k, self.estimator, letters)
        return self.l, uncut[: (self.d or 0) + 1]


@dataclass(frozen=True, kw_only=True)
class Mismatch(HammingKernel):
    name = "mismatch"

    k: int = whole(5, 1, MAX_LENGTH, "the k-mers' length", shown=True)
    mismatches: int = whole(1, 0, MAX_LENGTH, "the letters that may differ", shown=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.mismatches > self.k:
            raise UsageError(f"mismatches ({self.mismatches}) cannot exceed k ({self.k})")

    def profile(self, letters: int) -> tuple[int, list[Fraction]]:
        return self.k, profiles.mismatch_profile(self.k, self.mismatches, letters)
