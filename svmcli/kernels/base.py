"""A kernel is an immutable description. Fitting fixes what it learns; binding gives a Gram."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any, ClassVar, Self

from svmcli.errors import DataError, UsageError, listing
from svmcli.kernels.gram import Gram
from svmcli.kernels.parameters import Parameter, literal, switch, text
from svmcli.records import Column, Kind, Records


@dataclass(frozen=True)
class Defaults:
    """What the command chooses for the parameters that the expression leaves open."""

    learning: bool = False  # otherwise the textbook values
    normalize: bool | None = None
    scale: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Kernel(ABC):
    name: ClassVar[str]
    argument: ClassVar[str | None] = None  # what an unnamed argument sets; "parts" takes a kernel
    normalized: ClassVar[str] = "never"  # by default: never, when "learning", or always
    precedence: ClassVar[int] = 3  # of a call; a product's is 2 and a sum's 1
    needs_lengths: ClassVar[bool] = False  # whether K(x, y) depends on its parts' K(x, x)

    parts: tuple[Kernel, ...] = ()
    learned: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """What fitting found, as arrays and JSON values. The model file stores exactly this."""

    normalize: bool | None = switch(None, "divide by the records' own lengths (cosine)")

    def __post_init__(self) -> None:
        for name, value in self.settings().items():
            self.check(name, value)
        if (self.normalize or self.needs_lengths) and not self.knows_lengths:
            raise UsageError(
                "rbf and normalising need each new record's value with itself, which a precomputed "
                "matrix lacks; apply them in 'svm kernel' instead"
            )

    @classmethod
    def check(cls, name: str, value: Any) -> None:
        parameter, default = cls.declared()[name]
        if value is not default and not parameter.accepts(value):
            raise UsageError(
                f"{cls.name}'s {name} must be {parameter.expected}, not {literal(value)}"
            )

    @classmethod
    @cache
    def declared(cls) -> dict[str, tuple[Parameter, Any]]:
        """Each parameter and its default; the family's own come before the shared ones."""
        found = {f.name: (f.metadata["parameter"], f.default) for f in fields(cls) if f.metadata}
        names = (name for kind in cls.__mro__ for name in vars(kind) if name in found)
        return {name: found[name] for name in names}

    def settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.declared()}

    def __str__(self) -> str:
        return self.spelled_with([str(part) for part in self.parts])

    def spelled_with(self, parts: list[str]) -> str:
        arguments = parts.copy()
        for name, (parameter, default) in self.declared().items():
            value = getattr(self, name)
            if value is not None and (value != default or parameter.always_shown):
                arguments.append(("" if name == self.argument else f"{name}=") + literal(value))
        return f"{self.name}({', '.join(arguments)})" if arguments else self.name

    def walk(self) -> Iterator[Kernel]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def fit(self, records: Records, defaults: Defaults) -> tuple[Kernel, Gram]:
        """This kernel with every choice made, and its Gram on the training records."""
        kernel, gram = self._fit(records, defaults)
        normalize = self.normalize
        if normalize is None and self.normalized != "never":
            usual = defaults.learning or self.normalized == "always"
            normalize = usual if defaults.normalize is None else defaults.normalize
        return replace(kernel, normalize=normalize), gram.normalized() if normalize else gram

    def bind(self, records: Records) -> Gram:
        gram = self._bind(records)
        return gram.normalized() if self.normalize else gram

    @abstractmethod
    def _fit(self, records: Records, defaults: Defaults) -> tuple[Kernel, Gram]: ...

    @abstractmethod
    def _bind(self, records: Records) -> Gram: ...

    def having_learned(self, **learned: Any) -> Self:
        return replace(self, learned={**self.learned, **learned})

    @property
    def explicit(self) -> bool:
        """Whether the features can be listed, which lets a model fold into weights."""
        return False

    @property
    def folds_to_weights(self) -> bool:
        """Whether a model can do without its support vectors' records."""
        return self.explicit

    @property
    def knows_lengths(self) -> bool:
        """Whether K(x, x) is known for records that training did not see."""
        return all(part.knows_lengths for part in self.parts)

    def feature_names(self) -> list[str]:
        raise self.no_features()

    def no_features(self) -> UsageError:
        return UsageError(f"{self} has no explicit features; 'svm kernel' writes its values")

    @property
    def uses_labels(self) -> bool:
        return any(part.uses_labels for part in self.parts)

    def wanted(self) -> dict[str | None, tuple[Kind, ...]]:
        """The kinds of column that this kernel reads, best first, by name or None for any."""
        wanted: dict[str | None, tuple[Kind, ...]] = {}
        for part in self.parts:
            for column, kinds in part.wanted().items():
                wanted[column] = tuple(dict.fromkeys(wanted.get(column, ()) + kinds))
        return wanted

    def columns_read(self) -> set[str]:
        return {name for kernel in self.walk() for name in kernel.learned.get("columns", ())}


@dataclass(frozen=True, kw_only=True)
class ColumnKernel(Kernel):
    """A kernel that reads columns. Fitting records their names in `learned["columns"]`."""

    reads: ClassVar[tuple[tuple[Kind, ...], ...]]
    """Groups of kinds. With no `column`, it takes the columns of the first group that has any."""

    column: str | None = text(None, "the column to read; by default, all that suit")

    def wanted(self) -> dict[str | None, tuple[Kind, ...]]:
        return {self.column: sum(self.reads, ())}

    def choose_columns(self, records: Records) -> list[Column]:
        columns = list(records.columns)
        if self.column is not None:
            columns = [named_column(records, self.column)]
        for kinds in self.reads:
            if suitable := [column for column in columns if column.kind in kinds]:
                return suitable
        needed = " or ".join(sum(self.reads, ()))
        found = listing(f"{column.name} ({column.kind})" for column in columns)
        raise DataError(
            f"{self.name} needs a {needed} column, but found {found or 'none'}; choose another "
            "--kernel, or set the column's type"
        )

    def columns_in(self, records: Records) -> list[Column]:
        return named_columns(records, self.learned["columns"])


def named_columns(records: Records, names: list[str]) -> list[Column]:
    by_name = {column.name: column for column in records.columns}
    return [by_name.get(name) or named_column(records, name) for name in names]


def named_column(records: Records, name: str) -> Column:
    for same in (str, str.casefold):
        for column in records.columns:
            if same(column.name) == same(name):
                return column
    names = listing(column.name for column in records.columns)
    raise DataError(f"the kernel needs the column {name!r}, but the features are {names}")
