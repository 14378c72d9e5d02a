"""Opens files and pipes, compressed or not, and turns their failures into `DataError`."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple, TextIO

from svmcli.errors import DataError

COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
BINARY_FILES = {
    rb"PK\x03\x04.{26}manifest": "a model (give that to -m)",
    rb"PK\x03\x04.{26}(\[Content|_rels|xl/|docProps|mimetype)|\xd0\xcf\x11\xe0": (
        "a spreadsheet or other office document (save it as CSV)"
    ),
    rb"PK\x03\x04": "a zip archive (unpack it)",
    rb".{257}ustar[ \0]{1,2}\0?\d*\0": "a tar archive (unpack it)",
    rb"%PDF-\d": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff": "an image",
    rb"PAR1\x15": "a Parquet file (export it as CSV)",
    rb"\x93NUMPY": "a NumPy array (export it as CSV)",
    rb"BAM\x01": "a BAM file (convert it with samtools fasta)",
    rb"SQLite format 3\0": "an SQLite database (export it as CSV)",
}


class Block(NamedTuple):
    """Whole lines, of which the first is line number `line`."""

    text: str
    line: int


def source_name(path: str) -> str:
    return "stdin" if path == "-" else path


def split_name(path: str) -> tuple[str, str]:
    """A file's name and its lower-case extension, without folder or compression."""
    stem, extension = os.path.splitext(os.path.basename(path))
    if extension.lower() in COMPRESSIONS:
        stem, extension = os.path.splitext(stem)
    return stem, extension.lower().removeprefix(".")


class _Blamed(io.RawIOBase):
    """Names the file when a read fails. Each decompressor has exception classes of its own."""

    def __init__(self, stream: Any, source: str) -> None:
        self.stream, self.source = stream, source
        self.ended = False  # a terminal would wait for another Ctrl-D

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = b"" if self.ended else self.stream.read1(len(buffer))
        except MemoryError:
            raise
        except Exception as error:
            raise DataError(f"is truncated or damaged ({error})", self.source) from None
        buffer[: len(data)], self.ended = data, not data
        return len(data)


@contextmanager
def open_bytes(path: str) -> Iterator[io.BufferedReader]:
    """The unpacked contents of a file, or of stdin for `-`."""
    from xopen import xopen

    if path == "-" and sys.stdin is None:
        raise DataError("is closed", "stdin")
    with ExitStack() as stack:
        try:
            # Given a descriptor, xopen goes by the contents: a download named .gz is often plain.
            file = sys.stdin.buffer
            if path != "-":
                file = stack.enter_context(open(os.open(path, os.O_RDONLY), "rb"))
            stream = xopen(file, "rb", threads=0)
        except OSError as error:
            raise DataError(f"cannot be read: {error.strerror}", source_name(path)) from None
        if stream is not file:
            stack.enter_context(stream)
        yield io.BufferedReader(_Blamed(stream, source_name(path)), 1 << 16)


@contextmanager
def open_text(path: str, charset: str | None = None) -> Iterator[TextIO]:
    """The text of a file, with every kind of line end as a newline."""
    with open_bytes(path) as stream:
        start = stream.peek()[:512]
        for signature, description in BINARY_FILES.items():
            if re.match(signature, start, re.DOTALL):
                raise DataError(f"is not text: it looks like {description}", source_name(path))
        try:
            yield io.TextIOWrapper(stream, charset or "utf-8-sig")
        except UnicodeError:
            raise DataError(
                f"is not {charset or 'UTF-8'} text; name its encoding with --charset, "
                "such as cp1252, latin-1 or utf-16",
                source_name(path),
            ) from None


def read_blocks(path: str, charset: str | None, size: int, skip: int = 0) -> Iterator[Block]:
    """A file's lines after the first `skip`, about `size` characters at a time (0: one line)."""
    from svmcli.io._split import count_lines

    with open_text(path, charset) as stream:
        line = 1
        while line <= skip and stream.readline():
            line += 1
        while text := stream.read(size) + stream.readline():
            if "\0" in text:
                raise DataError(
                    "has a zero byte: it looks like a binary file, or needs --charset utf-16",
                    source_name(path),
                    line + text.count("\n", 0, text.index("\0")),
                )
            # Files joined with cat keep their byte-order marks.
            text = text.replace("\ufeff", "")
            yield Block(text if text.endswith("\n") else text + "\n", line)
            line += count_lines(text)
