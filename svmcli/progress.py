"""How long jobs say where they are, without knowing whether anyone is watching."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[float], None]
Display = Callable[[str, float | None], AbstractContextManager[Advance]]


def unwatched(description: str, total: float | None) -> AbstractContextManager[Advance]:
    return nullcontext(lambda amount: None)


_display: ContextVar[Display] = ContextVar("display", default=unwatched)


@contextmanager
def shown_by(display: Display) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


@contextmanager
def task(description: str, total: float | None = None) -> Iterator[Advance]:
    """A job of `total` steps. The tasks started inside it are part of it, and are not shown."""
    with _display.get()(description, total) as advance, shown_by(unwatched):
        yield advance
