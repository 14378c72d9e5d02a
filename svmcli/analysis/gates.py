"""Limits on a run's figures, which make a script fail when data or a model gets worse."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from svmcli.errors import GateError, UsageError, listing

Limits = Sequence[tuple[str, float]]
Figures = Mapping[str, float | None]


@dataclass(frozen=True)
class Gates:
    fail_under: Limits = ()
    fail_over: Limits = ()
    max_drop: Limits = ()

    def check_keys(self, known: Collection[str]) -> None:
        for key, _ in (*self.fail_under, *self.fail_over, *self.max_drop):
            if key not in known:
                raise UsageError(f"there is no figure {key!r} to limit; use {listing(known, 16)}")

    def enforce(self, figures: Figures, drops: Figures | None = None) -> None:
        """A figure that is undefined has not been shown to keep its limit, and so fails."""
        misses = [
            *_misses("--fail-under", self.fail_under, figures, -1, "is"),
            *_misses("--fail-over", self.fail_over, figures, 1, "is"),
            *_misses(
                "--max-drop", self.max_drop, drops or {}, 1, "is worse than the baseline's by"
            ),
        ]
        if misses:
            raise GateError("; ".join(misses))


def _misses(flag: str, limits: Limits, figures: Figures, side: int, verb: str) -> Iterator[str]:
    for key, limit in limits:
        value = figures[key]
        if value is None:
            yield f"{key} is undefined ({flag} {key}={limit:g})"
            continue
        printed = value if isinstance(value, int) else float(f"{value:.6g}")  # judge what users see
        if side * (printed - limit) > 0:
            yield f"{key} {verb} {printed} ({flag} {key}={limit:g})"
