"""The reader of folders in which each file is one document."""

import os
from collections.abc import Iterator

import numpy as np

from svmcli.errors import DataError
from svmcli.io.chunks import Chunk, Request
from svmcli.io.sources import read_blocks

SYSTEM_FILES = ("Thumbs.db", "desktop.ini", "__MACOSX")


def walk(path: str) -> Iterator[tuple[str, list[str]]]:
    """Each folder at or under `path` with its visible files, in order of name."""
    if not os.path.isdir(path):
        yield os.path.dirname(path) or ".", [path]
        return
    seen = set()
    for folder, folders, files in os.walk(path, onerror=_refuse, followlinks=True):
        if os.path.realpath(folder) in seen:
            folders.clear()
            continue
        seen.add(os.path.realpath(folder))
        folders[:] = _visible(folders)
        yield folder, [os.path.join(folder, name) for name in _visible(files)]


def _refuse(error: OSError) -> None:
    raise DataError(f"cannot be read: {error.strerror}", error.filename)


def _visible(names: list[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith(".") and name not in SYSTEM_FILES)


def read_documents(folder: str, paths: list[str], request: Request) -> Iterator[Chunk]:
    ids: list[str] = []
    texts: list[str] = []
    faults: dict[int, str] = {}
    size = 0
    for path in paths:
        try:
            text = "".join(b.text for b in read_blocks(path, request.options.charset, 1 << 16))
        except DataError as error:
            text, faults[len(ids)] = "", str(error).removeprefix(f"{path}: ")
        ids.append(printable(path))
        texts.append(text.removesuffix("\n"))
        size += len(text)
        if size >= request.block_size or path == paths[-1]:
            fields = {"id": ids, "text": texts}
            yield Chunk(folder, "documents", fields, np.zeros(len(ids), np.int64), faults)
            ids, texts, faults, size = [], [], {}, 0


def printable(path: str) -> str:
    """A file's name as text, whatever the locale and whatever its bytes."""
    return os.fsencode(path).decode(errors="backslashreplace")
