"""Kernels that read one column of sequences, text, sets or trees."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from svmcli.errors import DataError, UsageError
from svmcli.features import alphabets
from svmcli.kernels.algebra import Sum
from svmcli.kernels.base import ColumnKernel, Defaults, Kernel
from svmcli.kernels.gram import Gram
from svmcli.kernels.parameters import one_of
from svmcli.records import Kind, Records


@dataclass(frozen=True, kw_only=True)
class SingleColumnKernel(ColumnKernel):
    """Given several suitable columns, it becomes a sum with one term for each."""

    normalized = "learning"

    def fit(self, records: Records, defaults: Defaults) -> tuple[Kernel, Gram]:
        names = [column.name for column in self.choose_columns(records)]
        if len(names) > 1:
            terms = tuple(replace(self, column=name) for name in names)
            return Sum(parts=terms).fit(records, defaults)
        kernel = self if len(records.columns) == 1 else replace(self, column=names[0])
        return Kernel.fit(kernel.having_learned(columns=names), records, defaults)

    def values_in(self, records: Records) -> Any:
        return self.columns_in(records)[0].values


@dataclass(frozen=True, kw_only=True)
class SequenceKernel(SingleColumnKernel):
    reads: ClassVar[tuple[tuple[Kind, ...], ...]] = ((Kind.SEQUENCE,),)

    alphabet: str | None = one_of(None, ("dna", "protein"), "inferred from the training letters")
    strand: str | None = one_of(None, ("forward", "both"), "`both` adds the reverse complement")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.strand == "both" and self.alphabet not in (None, "dna"):
            raise UsageError(f'strand="both" needs DNA, but the alphabet is {self.alphabet}')

    def with_alphabet(self, records: Records) -> Self:
        if self.alphabet is not None:
            return self
        (column,) = self.columns_in(records)
        is_sequence = column.kind is Kind.SEQUENCE
        alphabet = alphabets.infer_alphabet(column.values) if is_sequence else "text"
        if self.strand == "both" and alphabet != "dna":
            raise DataError(f'strand="both" needs DNA, but the input\'s alphabet is {alphabet}')
        return replace(self, alphabet=alphabet)
