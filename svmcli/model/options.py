"""Everything that decides what training does."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from svmcli.errors import UsageError
from svmcli.kernels.base import Kernel
from svmcli.kernels.choice import KernelChoice

DEFAULT_NU = 0.1
CHOICES = {
    "multiclass": (None, "ovr", "ovo", "dag", "ecoc", "crammer-singer"),
    "calibration": (None, "sigmoid", "none"),
    "decide": (None, "probability", "score"),
    "solver": ("auto", "smo", "coordinate", "gradient"),
    "penalty": ("l2", "l1"),
}


@dataclass(frozen=True)
class TrainingOptions:
    """Named after the options of `svm train`. None leaves the choice to training."""

    kernel: KernelChoice = field(default_factory=KernelChoice)
    raw: bool = False
    C: float | Literal["auto"] | None = None
    nu: float | None = None
    one_class: bool = False
    class_weight: Literal["balanced"] | Mapping[str, float] | None = None
    min_class_size: int = 1
    positive: str | None = None
    multiclass: str | None = None
    calibration: str | None = None
    folds: int = 5
    decide: str | None = None
    solver: str = "auto"
    tol: float = 0.001
    penalty: str = "l2"
    memory: int = 1 << 30
    seed: int = 0

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise UsageError(f"--{name} must be one of {', '.join(filter(None, choices))}")
        _refuse_any(self._out_of_range() | self._conflicts())
        if (kernel := self.kernel.named()) is not None:
            self.check_kernel(kernel)
        elif self.kernel.flags.get("weighting") == "nb":
            self._check_two_sided()

    @property
    def calibrates(self) -> bool:
        if self.calibration is None:
            return not (self.raw or self.one_class)
        return self.calibration != "none"

    @property
    def resolved_nu(self) -> float | None:
        return DEFAULT_NU if self.one_class and self.nu is None else self.nu

    def check_kernel(self, kernel: Kernel) -> None:
        _refuse_any({
            f"--solver coordinate needs explicit features, which {kernel} lacks":
                self.solver == "coordinate" and not kernel.explicit,
            f"--penalty l1 needs a linear model on explicit features, which {kernel} lacks":
                self.penalty == "l1" and not kernel.explicit,
        })  # fmt: skip
        if kernel.uses_labels:
            self._check_two_sided()

    def _check_two_sided(self) -> None:
        if self.one_class or self.multiclass == "crammer-singer":
            raise UsageError('weighting="nb" needs two classes for each machine')

    def _out_of_range(self) -> dict[str, bool]:
        weights = self.class_weight.values() if isinstance(self.class_weight, Mapping) else ()
        return {
            "-C must be a positive number, inf or auto":
                self.C not in (None, "auto")
                and not (isinstance(self.C, int | float) and self.C > 0),
            "--nu must be above 0 and at most 1": self.nu is not None and not 0 < self.nu <= 1,
            "--tol must be above 0 and below 1": not 0 < self.tol < 1,
            "--folds must be at least 2": self.folds < 2,
            "--seed cannot be negative": self.seed < 0,
            "--class-weight must be 'balanced', or give classes positive weights":
                (isinstance(self.class_weight, str) and self.class_weight != "balanced")
                or not all(0 < weight < math.inf for weight in weights),
        }  # fmt: skip

    def _conflicts(self) -> dict[str, bool]:
        l1, joint = self.penalty == "l1", self.multiclass == "crammer-singer"
        by_nu = self.nu is not None or self.one_class
        labelled = self.class_weight or self.positive or self.multiclass or self.min_class_size > 1
        return {
            "-C cannot be used with --nu or --one-class": by_nu and self.C is not None,
            "--one-class has no classes to weigh, name, drop or calibrate":
                self.one_class and bool(labelled or self.calibrates),
            "--decide probability needs calibration":
                self.decide == "probability" and not self.calibrates,
            "--nu is solved only by --solver smo":
                self.nu is not None and not self.one_class and self.solver not in ("auto", "smo"),
            "--penalty l1 and --multiclass crammer-singer cannot be combined": l1 and joint,
            f"{'--penalty l1' if l1 else '--multiclass crammer-singer'} needs a finite -C and has "
            "its own solver, so --nu, --one-class, --solver and -C inf do not apply":
                (l1 or joint) and (by_nu or self.solver != "auto" or math.inf == self.C),
        }  # fmt: skip


def _refuse_any(faults: Mapping[str, bool]) -> None:
    for message, found in faults.items():
        if found:
            raise UsageError(message)
