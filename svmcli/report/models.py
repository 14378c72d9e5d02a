"""What a model is and how it was made, for people and as JSON."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from svmcli.report.tables import Cell, Table, abridged, shown

if TYPE_CHECKING:
    from svmcli.model.model import Model

Fact = tuple[str, Cell]

MACHINE_FIELDS = ("name", "objective", "bias", "support_vectors", "margin", "converged", "solver")


def model_figures(model: Model, format_version: int) -> dict[str, Any]:
    options = {field.name: getattr(model.options, field.name) for field in fields(model.options)}
    options["kernel"] = {
        "expression": model.options.kernel.expression,
        **model.options.kernel.flags,
    }
    options["C"] = spelled_cost(options["C"])
    return {
        "format_version": format_version,
        "kernel": str(model.kernel),
        "classes": model.classes,
        "positive": model.classes[1] if len(model.classes) == 2 else None,
        "C": spelled_cost(model.C),
        "scheme": model.scheme,
        "calibrated": model.calibration is not None,
        "decide": model.decide,
        "support_vectors": len(model.support.ids),
        "machines": [{key: getattr(m, key) for key in MACHINE_FIELDS} for m in model.machines],
        "columns": model.schema.kinds,
        "reading": model.schema.reading,
        "options": options,
        "training": model.summary,
    }


def spelled_cost(cost: float | str | None) -> float | str | None:
    """JSON has no infinity, and null would mean that the machine has no C."""
    return "inf" if cost == math.inf else cost


def model_tables(model: Model, last: Sequence[Fact] = (), *, in_full: bool = False) -> list[Table]:
    limit = None if in_full else 12
    facts = [*_data_facts(model, limit), *_machine_facts(model), *last]
    tables = [Table("", [fact for fact in facts if fact[1] is not None])]
    if in_full:
        rows = [[_cell(getattr(m, key)) for key in MACHINE_FIELDS] for m in model.machines]
        tables.append(Table("Machines", rows, [key.replace("_", " ") for key in MACHINE_FIELDS]))
    return tables


def _cell(value: Any) -> Cell:
    return ("yes" if value else "no") if isinstance(value, bool) else value


def _data_facts(model: Model, limit: int | None) -> list[Fact]:
    counts = [f"{name} ({count})" for name, count in model.summary["class_counts"].items()]
    reading = model.schema.reading
    by_kind: dict[str, list[str]] = {}
    for name, kind in model.schema.kinds.items():
        by_kind.setdefault(kind, []).append(name)
    return [
        ("records", model.summary["records"]),
        ("classes", abridged(counts, limit) or None),
        ("positive class", model.classes[1] if len(model.classes) == 2 else None),
        ("labels from", reading.get("label_rule") or reading.get("label_column")),
        *((f"{kind} columns", abridged(names, limit)) for kind, names in by_kind.items()),
    ]


def _machine_facts(model: Model) -> list[Fact]:
    machines, held_out = model.machines, model.summary["held_out"]
    margins = [machine.margin for machine in machines if machine.margin is not None]
    stuck = sum(not machine.converged for machine in machines)
    return [
        ("kernel", str(model.kernel)),
        ("C", model.C),
        ("nu", model.options.resolved_nu),
        ("machines", f"{len(machines)} ({model.scheme})" if len(model.classes) > 2 else None),
        ("solver", ", ".join(sorted({machine.solver for machine in machines}))),
        ("support vectors", len(model.support.ids)),
        ("features used", _features_used(model)),
        ("margin", _span(margins)),
        ("converged", f"no ({stuck} of {len(machines)} stopped early)" if stuck else "yes"),
        ("probabilities", _calibration(model)),
        ("held-out accuracy", held_out and f"{shown(held_out['accuracy'])} of {held_out['n']}"),
    ]


def _features_used(model: Model) -> str | None:
    if model.options.penalty != "l1" or model.weights is None:
        return None
    return f"{model.weights.any(axis=1).sum()} of {len(model.weights)}"


def _span(values: list[float]) -> str | None:
    return " to ".join(dict.fromkeys(map(shown, (min(values), max(values))))) if values else None


def _calibration(model: Model) -> str:
    if model.calibration is None:
        return "none"
    weights = " under the class weights" if model.options.class_weight else ""
    return f"calibrated{weights}; the label follows the {model.decide}"
