"""A candidate kernel: a weighted sum of terms, perhaps inside `rbf` or `poly`.

Weights and gamma are relative to the terms' spreads, so that the same few values suit any term.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from svmcli.kernels.parameters import literal

_NO_ROLE = -1


@dataclass(frozen=True)
class Call:
    """A family with some of its parameters; or, without any, a whole expression."""

    name: str
    settings: tuple[tuple[str, Any], ...] = ()

    def __getitem__(self, parameter: str) -> Any:
        return dict(self.settings).get(parameter)

    def having(self, **changes: Any) -> Call:
        """None takes a parameter away."""
        settings = (dict(self.settings) | changes).items()
        return Call(self.name, tuple(sorted(item for item in settings if item[1] is not None)))

    def spelled(self, *first: str) -> str:
        ordered = sorted(self.settings, key=lambda item: (item[0] != "l", len(item[0]) > 1))
        arguments = [*first, *(f"{name}={_spelled(name, value)}" for name, value in ordered)]
        return f"{self.name}({', '.join(arguments)})" if arguments else self.name


def call(name: str, **settings: Any) -> Call:
    return Call(name).having(**settings)


def _spelled(name: str, value: Any) -> str:
    return value if isinstance(value, str) and name != "column" else literal(value)


@dataclass(frozen=True)
class Term:
    role: int  # a sum has at most one term for each of the search space's roles
    call: Call
    weight: float = 1.0


@dataclass(frozen=True)
class Candidate:
    terms: tuple[Term, ...]
    curve: Call | None = None
    sharpness: float = 1.0  # gamma times the spread of the sum

    @classmethod
    def as_given(cls, expression: str) -> Candidate:
        return cls((Term(_NO_ROLE, Call(expression)),))

    @property
    def fixed(self) -> bool:
        """Whether it is the user's own expression, which the search may not change."""
        return self.terms[0].role == _NO_ROLE

    @property
    def gamma_given(self) -> bool:
        return bool(self.curve and (self.curve["gamma"] or self.curve["sigma"]))

    @property
    def unfitted(self) -> str:
        """Without its weights, and with gamma left to training."""
        inner = " + ".join(term.call.spelled() for term in self.terms)
        return inner if self.curve is None else self.curve.spelled(inner)

    def with_terms(self, terms: Iterable[Term]) -> Candidate:
        """In one order and scale, so that equal kernels are equal candidates."""
        ordered = sorted(terms, key=lambda term: term.role)
        scaled = (replace(term, weight=term.weight / ordered[0].weight) for term in ordered)
        return replace(self, terms=tuple(scaled))

    def replacing(self, old: Term, *new: Term) -> Candidate:
        return self.with_terms([*(term for term in self.terms if term != old), *new])

    def weights(self, spreads: Sequence[float]) -> list[float]:
        pairs = zip(self.terms, spreads, strict=True)
        return [rounded(term.weight * spreads[0] / spread) for term, spread in pairs]

    def fitted_curve(self, spreads: Sequence[float]) -> Call | None:
        if self.curve is None or self.gamma_given:
            return self.curve
        spread = spreads[0] * sum(term.weight for term in self.terms)
        return self.curve.having(gamma=rounded(self.sharpness / spread))

    def expression(self, spreads: Sequence[float]) -> str:
        inner = " + ".join(
            term.call.spelled() if weight == 1 else f"{literal(weight)} * {term.call.spelled()}"
            for term, weight in zip(self.terms, self.weights(spreads), strict=True)
        )
        curve = self.fitted_curve(spreads)
        return inner if curve is None else curve.spelled(inner)


def rounded(value: float) -> float:
    """Three digits are as good as more, and make a command that is easy to read."""
    return float(f"{value:.3g}")
