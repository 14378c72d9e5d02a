"""Hill climbing from a round's leader, by small moves of its kernel and its C.

Kernels inside `rbf` or `poly` climb apart from the flat ones: they want other terms, and cost so
much more to train that only the flat ones may fit in the time.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle

from svmcli.analysis.tuning.candidates import Candidate
from svmcli.analysis.tuning.space import Space
from svmcli.analysis.tuning.standings import Standings
from svmcli.analysis.tuning.trials import Score

_MOST_NOTCHES = 24  # a notch multiplies C by √2


@dataclass(frozen=True)
class Entry:
    candidate: Candidate
    steps: Sequence[float]  # multiples of the automatic C

    @classmethod
    def at(cls, candidate: Candidate, notches: Iterable[int]) -> Entry:
        return cls(
            candidate, [2 ** (notch / 2) for notch in notches if abs(notch) <= _MOST_NOTCHES]
        )

    @classmethod
    def first(cls, seed: Candidate) -> Entry:
        return cls.at(seed, (-3, 0) if seed.curve is None else (-1, 1, 3))

    @classmethod
    def near(cls, score: Score, candidate: Candidate, offsets: Sequence[int]) -> Entry:
        notch = round(2 * math.log2(score.step)) if math.isfinite(score.step) else 0
        return cls.at(candidate, (notch + offset for offset in offsets))


def climb(space: Space, standings: Standings) -> Iterator[list[Entry]]:
    """Batches, each made once the last is scored. The leading kind gets three turns in four."""
    lanes = {curved: _lane(space, standings, curved) for curved in (False, True)}
    for turn in cycle(range(4)):
        leader = standings.leader()
        if not lanes or leader is None:
            return
        ahead = leader.candidate.curve is not None
        lane = ahead if turn < 3 else not ahead
        lane = lane if lane in lanes else not lane
        if (batch := next(lanes[lane], None)) is None:
            del lanes[lane]
        else:
            yield batch


def _lane(space: Space, standings: Standings, curved: bool) -> Iterator[list[Entry]]:
    """Repeats a group of moves while it helps, and ends when no group has any left to try."""
    flat = standings.leader(curved=False)
    if curved and flat and not standings.leader(curved=True):
        yield list(map(Entry.first, space.curved(flat.candidate)))
    group = idle = 0
    while (start := standings.leader(curved)) is not None:
        groups = _moves(space, standings, start)
        if idle >= len(groups):
            return
        batch, before = groups[group % len(groups)], len(standings.tried)
        if any(standings.untried(entry.candidate, entry.steps) for entry in batch):
            yield batch
        idle = 0 if len(standings.tried) > before else idle + 1
        group += standings.leader(curved) is start


def _moves(space: Space, standings: Standings, start: Score) -> list[list[Entry]]:
    def entry(moved: Candidate) -> Entry:
        # Another gamma wants another C, but another term seldom does.
        bent = replace(moved, terms=start.candidate.terms) != start.candidate
        return Entry.near(start, moved, (-2, 0, 2) if bent else (0,))

    groups = space.moves(start.candidate, standings.best_calls())
    moves = [list(map(entry, group)) for group in groups]
    along_c = [Entry.near(start, start.candidate, offsets) for offsets in ((-2, -1), (1, 2))]
    return [*moves[:2], along_c, *moves[2:]]
