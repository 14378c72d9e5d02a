"""The summary of a `predict` run."""

from typing import Any

from svmcli.report.tables import Cell, Table

MOST_CLASSES_SHOWN = 10


def drift_tables(report: dict[str, Any]) -> list[Table]:
    before = report["held_out"]
    rows: list[list[Cell]] = [
        [key.replace("_", " "), report[key], before[key]]
        for key in ("unknown_features", "mean_probability")
    ]
    shares, shares_before = report["class_shares"], before["class_shares"] or {}
    for name in sorted(shares, key=shares.get, reverse=True)[:MOST_CLASSES_SHOWN]:
        rows.append([f"share of {name}", shares[name], shares_before.get(name)])
    skipped = f", skipped {report['skipped']}" if report["skipped"] else ""
    return [Table(f"Scored {report['n']} records{skipped}", rows, ("", "now", "held out"))]
