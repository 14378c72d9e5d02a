"""`poly`, `rbf` and `sigmoid`: functions of the inner products and lengths in a feature space."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from svmcli.arrays import Floats
from svmcli.errors import UsageError
from svmcli.kernels import _gaussian
from svmcli.kernels.algebra import CompoundGram
from svmcli.kernels.base import Defaults, Kernel
from svmcli.kernels.gram import Gram
from svmcli.kernels.parameters import number, positive, printable, whole
from svmcli.kernels.table import Linear, VectorKernel
from svmcli.records import Records


@dataclass(frozen=True, kw_only=True)
class Curved(VectorKernel):
    gamma: float | None = positive(None, "1 / total variance when learning, otherwise 1")
    sigma: float | None = positive(None, "another way to give gamma, as 1 / (2 sigma²)")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.gamma is not None and self.sigma is not None:
            raise UsageError(f"give {self.name} either gamma or sigma, not both")

    def _fit(self, records: Records, defaults: Defaults) -> tuple[Kernel, Gram]:
        inner = self.parts[0] if self.parts else Linear(column=self.column, scale=self.scale)
        inner, gram = inner.fit(records, defaults)
        kernel = replace(self, parts=(inner,), column=None, scale=None)
        if self.gamma is None and self.sigma is None:
            spread = gram.spread() if defaults.learning else 1
            kernel = replace(kernel, gamma=printable(1 / spread) if 1e-12 < spread < 1e99 else 1)
        return kernel, CurvedGram([gram], kernel)

    def _bind(self, records: Records) -> Gram:
        return CurvedGram([self.parts[0].bind(records)], self)

    @property
    def rate(self) -> float:
        """Gamma, however it was given."""
        return 1 / (2 * self.sigma**2) if self.sigma else self.gamma or 1

    @abstractmethod
    def bend(self, products: Floats, rows: Floats, columns: Floats) -> Floats:
        """Kernel values from a block of inner products, which it may overwrite, and the squares."""

    def bend_diagonal(self, squares: Floats) -> Floats:
        return self.bend(squares.copy(), squares, squares)


@dataclass(frozen=True, kw_only=True)
class Polynomial(Curved):
    name = "poly"

    degree: int = whole(3, 1, 64, "the power", shown=True)
    coef0: float = number(1, "the constant added before the power")

    def bend(self, products: Floats, rows: Floats, columns: Floats) -> Floats:
        # Overflow is reported by whoever meets the infinity, with a remedy.
        with np.errstate(over="ignore", invalid="ignore"):
            products *= self.rate
            products += self.coef0
            power = products.copy()
            for _ in range(self.degree - 1):
                power *= products
        return power


@dataclass(frozen=True, kw_only=True)
class Sigmoid(Curved):
    name = "sigmoid"

    coef0: float = number(0, "the constant added inside tanh")

    def bend(self, products: Floats, rows: Floats, columns: Floats) -> Floats:
        return np.tanh(self.rate * products + self.coef0)


@dataclass(frozen=True, kw_only=True)
class Rbf(Curved):
    name = "rbf"
    needs_lengths = True

    def bend(self, products: Floats, rows: Floats, columns: Floats) -> Floats:
        _gaussian.apply(products, rows, columns, self.rate)
        return products

    def bend_diagonal(self, squares: Floats) -> Floats:
        return np.ones(len(squares))


class CurvedGram(CompoundGram):
    def __init__(self, parts: Sequence[Gram], kernel: Curved) -> None:
        super().__init__(parts)
        self.kernel = kernel
        self.squares = parts[0].diagonal()

    def over(self, parts: Sequence[Gram]) -> CurvedGram:
        return CurvedGram(parts, self.kernel)

    def diagonal(self) -> Floats:
        return self.kernel.bend_diagonal(self.squares)

    def block(self, other: CurvedGram) -> Floats:
        return self.kernel.bend(self.parts[0].block(other.parts[0]), self.squares, other.squares)
