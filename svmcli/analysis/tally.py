"""Running totals over scored records, for the warnings and the drift report of `predict`."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from svmcli.errors import warn
from svmcli.records import Records

if TYPE_CHECKING:
    from svmcli.kernels.gram import Coverage
    from svmcli.model.model import Model

UNCLASSIFIED = "unclassified"
ODDITIES = {
    "featureless": "no features: nothing in them is known, or they are empty or too short",
    "unseen_categories": "a category not seen in training, which sets no indicator",
}


@dataclass
class Tally:
    totals: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    first: dict[str, str] = field(default_factory=dict)  # the first id with each oddity

    @classmethod
    def of(cls, records: Records, coverage: Coverage) -> Tally:
        totals: dict[str, Any] = {
            "n": len(records),
            "known": float(coverage.known.sum()),
            "unknown": float(coverage.unknown.sum()),
        }
        odd = (coverage.known == 0, coverage.unseen_categories > 0)
        first = {}
        for name, rows in zip(ODDITIES, odd, strict=True):
            if rows.any():
                totals[name], first[name] = int(rows.sum()), records.ids[rows.argmax()]
        return cls(Counter(totals), first=first)

    def add(self, later: Tally) -> None:
        self.totals.update(later.totals)
        self.labels.update(later.labels)
        self.first = later.first | self.first

    def warn(self, *only: str) -> None:
        for name in only or ODDITIES:
            if count := self.totals[name]:
                have = "has" if count == 1 else "have"
                records = f"{count} of {self.totals['n']} records"
                warn(f"{records} {have} {ODDITIES[name]} (first: {self.first[name]!r})")

    def report(self, model: Model, labels: list[str]) -> dict[str, Any]:
        totals, n = self.totals, self.totals["n"]
        features = totals["known"] + totals["unknown"]
        held_out = model.summary["held_out"] or {}
        return {
            "n": n,
            "skipped": totals["skipped"],
            **{name: totals[name] for name in ODDITIES},
            "unknown_features": totals["unknown"] / features if features else 0.0,
            "mean_probability": totals["probability"] / n if totals["probability"] else None,
            "class_shares": {label: self.labels[label] / max(n, 1) for label in labels},
            "held_out": {
                "n": held_out.get("n"),
                "unknown_features": model.summary["unknown_features"],
                "mean_probability": held_out.get("mean_probability"),
                "class_shares": held_out.get("class_shares"),
            },
        }


def limitable(report: dict[str, Any]) -> dict[str, float | None]:
    """The figures of a report that a gate can name."""
    figures = {key: value for key, value in report.items() if not isinstance(value, dict | str)}
    return figures | {f"class_shares.{k}": share for k, share in report["class_shares"].items()}
