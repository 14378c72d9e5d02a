"""Explanations on a terminal: the record itself, coloured by what each part contributes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, TextIO

from svmcli.report.tables import printable, shown

if TYPE_CHECKING:
    from rich.text import Text

    from svmcli.analysis.explain.parts import Explanation, Part

# Orange and blue differ under every common colour blindness.
FOR, AGAINST = (230, 97, 1), (44, 123, 182)
_FAINTEST = 0.1  # of a record's strongest part


def draw_explanations(explanations: Iterable[Explanation], terminal: TextIO) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(file=terminal, highlight=False)
    for each in explanations:
        title = printable(f"{each.id}  score {shown(each.score)} for {each.target}")
        key = ("for", _style(1)), " ", ("against", _style(-1))
        console.print(Text.assemble((title, "bold"), "  ", *key))
        named = [part for part in each.parts if part.start is None]
        placed = [part for part in each.parts if part.start is not None]
        for column, (_, text) in each.texts.items():
            if own := [part for part in placed if part.column == column]:
                console.print(_coloured(text, own, _largest(placed)), overflow="fold")
        for part in sorted(named, key=lambda part: -abs(part.contribution)):
            amount = (
                f"{part.contribution:+9.4f}",
                _style(part.contribution / _largest(each.parts)),
            )
            console.print(Text.assemble(amount, "  ", printable(part.name)))
        console.print()


def _largest(parts: list[Part]) -> float:
    return max(abs(part.contribution) for part in parts) or 1


def _coloured(text: str, parts: list[Part], largest: float) -> Text:
    from rich.text import Text

    # Control characters become blanks, which keeps the places of all the others.
    coloured = Text("".join(c if printable(c) == c else " " for c in text))
    for name, contribution, _, start in parts:
        assert start is not None
        coloured.stylize(_style(contribution / largest), start, start + len(name))
    return coloured


def _style(strength: float) -> str:
    if abs(strength) < _FAINTEST:
        return ""
    tint = (
        round(255 - abs(strength) * (255 - full)) for full in (FOR if strength > 0 else AGAINST)
    )
    return f"black on rgb({','.join(map(str, tint))})"
