"""The files that an expression names. Each is read once, and a model keeps its text."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from svmcli.errors import DataError, UsageError
from svmcli.io.sources import open_text

MAX_CHARACTERS = 4_000_000

_texts: ContextVar[dict[str, str] | None] = ContextVar("texts", default=None)
_sealed = ContextVar("sealed", default=False)


@contextmanager
def sealed() -> Iterator[None]:
    """Inside, only kept texts can be read: loading a model must not open paths that it names."""
    token = _sealed.set(True)
    try:
        yield
    finally:
        _sealed.reset(token)


@contextmanager
def kept_in(texts: dict[str, str]) -> Iterator[None]:
    """Inside, a file is taken from `texts` if it is there, and is added to it if not."""
    token = _texts.set(texts)
    try:
        yield
    finally:
        _texts.reset(token)


def read_file(path: str) -> str:
    if path == "-":
        raise UsageError("a kernel cannot read its file from stdin; give a path")
    texts = _texts.get()
    if texts is not None and path in texts:
        return texts[path]
    if _sealed.get():
        raise DataError(f"the text of {path!r} is missing")
    with open_text(path) as stream:
        text = stream.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise DataError(f"is over {MAX_CHARACTERS:,} characters, too long for a kernel", path)
    if texts is not None:
        texts[path] = text
    return text
