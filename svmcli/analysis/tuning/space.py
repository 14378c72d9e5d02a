"""The candidates that suit some records: where the search starts, and the moves from each."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from svmcli.analysis.tuning import families
from svmcli.analysis.tuning.candidates import Call, Candidate, Term, call
from svmcli.analysis.tuning.families import Role
from svmcli.analysis.tuning.restrictions import CURVES, Restrictions
from svmcli.errors import DataError, UsageError, listing
from svmcli.kernels.choice import KernelChoice
from svmcli.kernels.defaults import TABLE_KINDS, default_expression
from svmcli.kernels.expression import parse
from svmcli.model.options import TrainingOptions
from svmcli.records import Kind, Records

_MOST_TABLES = 20  # classes
_USUAL_CURVES = ("rbf", "poly")


@dataclass(frozen=True)
class _Place:
    source: str | None  # a column; None is the numeric and nominal columns together
    role: Role


class Space:
    def __init__(
        self, records: Records, restrictions: Restrictions, options: TrainingOptions
    ) -> None:
        self._restrictions, self._options = restrictions, options
        self._several_columns = len(records.columns) > 1
        self._fixed = restrictions.fixed(default_expression(records, learning=True))
        named, free = restrictions.families, not (restrictions.named or restrictions.grid)
        curves = _USUAL_CURVES if free else [name for name in named if name in CURVES]
        self._curves = [
            self._pinned(call(name, degree=2 if name == "poly" else None)) for name in curves
        ]
        self._curves_named = not free
        # A curve or `linear` named alone acts on whatever suits the columns.
        bases = [name for name in named if name not in (*CURVES, "linear")]
        self._flat_allowed = free or len(named) > len(curves)
        self._places = [
            _Place(source, role)
            for source, roles in _sources(records)
            for role in roles
            if (role.seeds[0].name in named if bases else role.usual and (free or bool(named)))
        ]
        found = {place.role.seeds[0].name for place in self._places}
        if absent := [name for name in bases if name not in found]:
            kinds = listing(dict.fromkeys(column.kind for column in records.columns))
            raise DataError(f"{listing(absent)} cannot be tuned on columns of type {kinds}")
        if not restrictions.named:
            in_fixed = [part.name for text in self._fixed for part in parse(text).walk()]
            restrictions.check_used([*found, *curves, *in_fixed])

    def seeds(self) -> list[Candidate]:
        """Each role's seeds in turn, with every other column by its safest kernel."""
        safest: dict[str | None, Term] = {}
        for role, place in enumerate(self._places):
            safest.setdefault(place.source, self._term(role, place.role.seeds[0]))
        seeds = [
            Candidate(()).with_terms((safest | {place.source: self._term(role, seed)}).values())
            for role, place in enumerate(self._places)
            for seed in place.role.seeds
        ]
        if seeds and (not self._flat_allowed or list(safest) == [None]):
            seeds = self._inside_curves(seeds[0]) + seeds * self._flat_allowed
        valid = [*map(Candidate.as_given, self._fixed), *self._valid(seeds)]
        # If flags have spoiled every seed, trying them gives the error that says how.
        return valid or seeds

    def curved(self, flat: Candidate) -> list[Candidate]:
        return [] if flat.fixed else self._valid(self._inside_curves(flat))

    def moves(self, start: Candidate, best_calls: Mapping[int, Call]) -> list[list[Candidate]]:
        """Groups of neighbours, always as many. `best_calls` is each role's best kernel so far."""
        if start.fixed:
            return []
        terms = {term.role: term for term in start.terms}
        absent = [
            self._term(role, best_calls.get(role, place.role.seeds[0]), start.curve is not None)
            for role, place in enumerate(self._places)
            if role not in terms
        ]
        weighed = start.terms if len(terms) > 2 else start.terms[1:]  # only ratios matter
        groups = [
            self._with_another(start, absent, 1 / 2),
            [replace(start, sharpness=start.sharpness * step) for step in (2, 0.5) if start.curve],
            *(
                self._varied(start, terms[r]) if r in terms else []
                for r in range(len(self._places))
            ),
            [
                start.replacing(term, replace(term, weight=term.weight * step))
                for term in weighed
                for step in (2, 0.5)
            ],
            self._with_another(start, absent, 1 / 10),
            [start.replacing(term) for term in start.terms if self._dispensable(term, start)],
            self._other_curves(start),
        ]
        return [self._valid(group) for group in groups]

    def _inside_curves(self, flat: Candidate) -> list[Candidate]:
        """With terms that are too slow there replaced by quicker ones."""
        inner = flat.with_terms(self._quickened(term) for term in flat.terms)
        return [
            replace(inner, curve=curve, sharpness=sharpness)
            for curve in self._curves
            for sharpness in ((1.0, 0.25) if curve.name == "rbf" else (1.0,))
        ]

    def _with_another(self, start: Candidate, terms: list[Term], share: float) -> list[Candidate]:
        weight = share * max(term.weight for term in start.terms)
        return [start.with_terms([*start.terms, replace(term, weight=weight)]) for term in terms]

    def _varied(self, start: Candidate, term: Term) -> list[Candidate]:
        steps = self._places[term.role].role.steps(term.call)
        return [start.replacing(term, replace(term, call=self._pinned(step))) for step in steps]

    def _other_curves(self, start: Candidate) -> list[Candidate]:
        if start.curve is None:
            return []
        degree = start.curve["degree"]
        powers = [start.curve.having(degree=d) for d in (degree - 1, degree + 1)] if degree else []
        curves = [*self._curves, *(power for power in powers if 2 <= power["degree"] <= 5)]
        return [replace(start, curve=self._pinned(curve)) for curve in curves]

    def _dispensable(self, term: Term, candidate: Candidate) -> bool:
        """Every column keeps a term, so that the model reads what the user gave it."""
        sources = [self._places[each.role].source for each in candidate.terms]
        return sources.count(self._places[term.role].source) > 1

    def _term(self, role: int, kernel: Call, quick: bool = False) -> Term:
        column = self._places[role].source if self._several_columns else None
        term = Term(role, self._pinned(kernel.having(column=column)))
        return self._quickened(term) if quick else term

    def _quickened(self, term: Term) -> Term:
        if families.suits_curve(term.call):
            return term
        seed = self._places[term.role].role.seeds[0]
        quick = self._term(term.role, seed.having(strand=term.call["strand"] or seed["strand"]))
        return replace(quick, weight=term.weight)

    def _pinned(self, kernel: Call) -> Call:
        return kernel.having(**self._restrictions.pinned(kernel.name))

    def _valid(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        return [candidate for candidate in dict.fromkeys(candidates) if self._allows(candidate)]

    def _allows(self, candidate: Candidate) -> bool:
        calls = [term.call for term in candidate.terms]
        if len(set(calls)) < len(calls) or (candidate.gamma_given and candidate.sharpness != 1):
            return False
        if candidate.curve and not all(map(families.suits_curve, calls)):
            quickest = all(self._quickened(term) == term for term in candidate.terms)
            if not (self._curves_named and quickest):
                return False
        try:
            replace(self._options, kernel=KernelChoice(candidate.unfitted))  # which checks both
        except UsageError:
            return False
        return True


def _sources(records: Records) -> list[tuple[str | None, list[Role]]]:
    few_classes = len(set(records.labels or ())) <= _MOST_TABLES
    others = [column for column in records.columns if column.kind not in TABLE_KINDS]
    sources: list[tuple[str | None, list[Role]]] = [
        (column.name, families.column_roles(column, few_classes)) for column in others
    ]
    if len(others) < len(records.columns):
        scaled = all(column.kind is not Kind.VECTOR for column in records.columns)
        sources.append((None, families.table_roles(scaled)))
    return sources
