"""What `--kernel`, its flags and `--grid` leave of the search."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from svmcli.errors import UsageError
from svmcli.kernels.choice import SWITCHES, KernelChoice
from svmcli.kernels.expression import family, flag_parameter
from svmcli.kernels.registry import FAMILIES
from svmcli.records import Kind

CURVES = ("rbf", "poly", "sigmoid")
SEARCHABLE = ("spectrum", "gkm", "mismatch", "positional", "bow", "linear", "anova", *CURVES)


@dataclass(frozen=True)
class Restrictions:
    kernels: Sequence[str] = ()  # a family to search, or an expression to take as it is
    flags: Mapping[str, Any] = field(default_factory=dict)  # these parameters stay as given
    grid: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # exactly these are tried
    costs: Sequence[float] = ()

    def __post_init__(self) -> None:
        if clash := sorted(self.grid.keys() & self.flags.keys()):
            raise UsageError(f"{clash[0]} is set both by its flag and by --grid")
        if varied := sorted(self.grid.keys() & SWITCHES):
            raise UsageError(f"--grid cannot vary {varied[0]}; set it in each of several --kernel")
        self.fixed()
        for name in self.families:
            for parameter, value in self.pinned(name).items():
                family(name).check(parameter, value)
        if self.named:
            self.check_used([*self.families, *self._families_in_expressions()])

    @property
    def named(self) -> Sequence[str]:
        return self.kernels or ["spectrum"] * ("k" in {*self.flags, *self.grid})

    @property
    def families(self) -> list[str]:
        """Those whose parameters are left to the search."""
        bare = (family(name.strip()).name for name in self.named if _is_name(name))
        return [] if self.grid else [name for name in bare if name in SEARCHABLE]

    def fixed(self, default: str | None = None) -> list[str]:
        """The expressions to try as they are. A grid without a kernel varies `default`."""
        expressions = []
        for text in self.named or ([default] if default and self.grid else []):
            if _is_name(text) and family(text.strip()).name in self.families:
                continue
            names = [part.name for part in _parsed(text, {}).walk()]
            grid = {name: values for name, values in self.grid.items() if _takes(names, name)}
            flags = {name: value for name, value in self.flags.items() if _takes(names, name)}
            expressions += _cells(text, flags, grid)
        return list(dict.fromkeys(expressions))

    def pinned(self, name: str) -> dict[str, Any]:
        """The parameters of a family that flags have set."""
        found = {flag_parameter(family(name), flag): value for flag, value in self.flags.items()}
        # Elsewhere the switches reach a kernel by themselves.
        held = ("scale",) if name == "linear" else ()
        return {k: v for k, v in found.items() if k and (k in held or k not in SWITCHES)}

    def check_used(self, families: Sequence[str]) -> None:
        for name in {**self.flags, **self.grid}:
            if name not in SWITCHES and not _takes(families, name):
                raise UsageError(f"no kernel in this search has a parameter {name!r}")

    def wanted(self) -> dict[str | None, tuple[Kind, ...]]:
        """How to read the columns: first as the kinds that most of the kernels take."""
        votes: dict[str | None, Counter[Kind]] = {}
        for text in self.named:
            for column, kinds in KernelChoice(text).wanted().items():
                votes.setdefault(column, Counter()).update(kinds)
        return {name: tuple(kind for kind, _ in own.most_common()) for name, own in votes.items()}

    def files(self) -> dict[str, str]:
        return {
            name: text for each in self.named for name, text in KernelChoice(each).files.items()
        }

    def _families_in_expressions(self) -> list[str]:
        return [part.name for text in self.named for part in _parsed(text, {}).walk()]


def _cells(text: str, flags: Mapping[str, Any], grid: Mapping[str, Sequence[Any]]) -> list[str]:
    """Values that do not go together are skipped; one that goes with nothing is an error."""
    cells = []
    used: set[tuple[str, Any]] = set()
    refused: dict[tuple[str, Any], UsageError] = {}
    for values in product(*grid.values()):
        settings = dict(zip(grid, values, strict=True))
        try:
            cells.append(str(_parsed(text, {**flags, **settings})))
            used.update(settings.items())
        except UsageError as error:
            refused |= dict.fromkeys(settings.items() or [("", None)], error)
    if useless := refused.keys() - used:
        raise refused[min(useless, key=str)]
    return cells


def _is_name(text: str) -> bool:
    return text.strip().replace("-", "").isalpha()


def _parsed(text: str, flags: Mapping[str, Any]) -> Any:
    return KernelChoice(text, flags).named()


def _takes(families: Sequence[str], flag: str) -> bool:
    return any(flag_parameter(family(name), flag) for name in families if name in FAMILIES)
