"""From what the user asked for, and the columns found, to a fitted kernel."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from svmcli.errors import DataError, UsageError, listing, warn
from svmcli.kernels.algebra import Sum, Weighted
from svmcli.kernels.base import Defaults, Kernel
from svmcli.kernels.defaults import TABLE_KINDS, default_expression
from svmcli.kernels.expression import parse
from svmcli.kernels.files import kept_in
from svmcli.kernels.gram import Gram
from svmcli.kernels.table import Linear, VectorKernel
from svmcli.records import Kind, Records

SWITCHES = ("normalize", "scale")


@dataclass(frozen=True)
class KernelChoice:
    expression: str | None = None
    flags: Mapping[str, Any] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict, repr=False)  # the text of those it names

    def __post_init__(self) -> None:
        if (kernel := self.named()) is not None:
            _check_label_use(kernel)
            if self.flags.get("normalize"):
                Linear(parts=(kernel,), normalize=True)  # refuses what cannot be normalised

    def named(self) -> Kernel | None:
        """The kernel, unless the columns are to decide."""
        if self.expression is None and "k" not in self.flags:
            return None
        return self._parse("spectrum" if self.expression is None else self.expression)

    def wanted(self) -> dict[str | None, tuple[Kind, ...]]:
        kernel = self.named()
        return {} if kernel is None else kernel.wanted()

    def explicit_for(self, records: Records) -> KernelChoice:
        """If the columns are to decide, their default features rather than their best kernel."""
        if self.named() is not None:
            return self
        return replace(self, expression=default_expression(records, explicit=True))

    def fit(self, records: Records, *, learning: bool) -> tuple[Kernel, Gram]:
        kernel, gram = self.fit_view(records, learning=learning)
        warn_of_unread(records, kernel.columns_read())
        return kernel, gram

    def fit_view(self, records: Records, *, learning: bool) -> tuple[Kernel, Gram]:
        """Like `fit`, for a kernel that is meant to leave columns to another."""
        if not len(records):
            raise DataError("the input has no records")
        kernel = self.named() or self._parse(default_expression(records, learning))
        defaults = Defaults(learning, *(self.flags.get(name) for name in SWITCHES))
        with kept_in(self.files):
            kernel, gram = _over_every_column(kernel, records).fit(records, defaults)
        if defaults.normalize and all(part.normalize is None for part in kernel.walk()):
            kernel, gram = Linear(parts=(kernel,), normalize=True), gram.normalized()
        _check_label_use(kernel)
        return kernel, gram

    def _parse(self, expression: str) -> Kernel:
        with kept_in(self.files):
            return parse(expression, {k: v for k, v in self.flags.items() if k not in SWITCHES})


def switches_in(flags: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if name in SWITCHES}


def warn_of_unread(records: Records, read: set[str]) -> None:
    if unread := [column.name for column in records.columns if column.name not in read]:
        warn(f"the kernel does not read {listing(unread)}; --ignore-column says that is meant")


def _over_every_column(kernel: Kernel, records: Records) -> Kernel:
    """A vector kernel alone takes text and sequences too; in a sum it leaves them to others."""
    mixed = {column.kind in TABLE_KINDS for column in records.columns} == {True, False}
    if not (mixed and isinstance(kernel, VectorKernel)) or kernel.parts or kernel.column:
        return kernel
    flags = {} if kernel.scale is None else {"scale": kernel.scale}
    features = parse(default_expression(records, explicit=True), flags)
    return replace(kernel, parts=(features,), scale=None)


def _check_label_use(kernel: Kernel) -> None:
    """Each machine rescales `nb` features, which is possible only where all features are listed."""
    if not kernel.uses_labels:
        return
    for part in kernel.walk():
        linear = isinstance(part, Sum | Weighted | Linear) and not part.normalize
        if not part.explicit or (part.parts and part.uses_labels and not linear):
            raise UsageError(
                f'weighting="nb" needs a linear model on explicit features, which {part} is not'
            )
