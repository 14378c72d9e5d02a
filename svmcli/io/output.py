"""Where results go. A file appears under its name only once it is whole."""

import os
import re
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import BinaryIO

from svmcli.errors import DataError, UsageError
from svmcli.io.sources import COMPRESSIONS, split_name

FORMAT_OF_EXTENSION = {
    "ndjson": ("jsonl",),
    "json": ("jsonl",),
    "tab": ("tsv",),
    "svm": ("svmlight", "libsvm"),
    "libsvm": ("svmlight",),
    "svmlight": ("libsvm",),
}
# Extensions that promise a format, so that a file of another would mislead whatever opens it.
PROMISING = re.compile("[ct]sv|jsonl?|ndjson|np[yz]|xlsx?|ods|parquet|feather|html|pdf|png|vcf|bw")


def output_format(path: str | None, to: str | None, choices: Sequence[str]) -> str:
    """The format that `--to` names, else the one that the extension does, else the first."""
    extension = split_name(path or "")[1]
    implied = (extension, *FORMAT_OF_EXTENSION.get(extension, ()))
    named = to or next((name for name in implied if name in choices), None)
    if not named and PROMISING.fullmatch(extension):
        raise UsageError(
            f"{path}: this result cannot be written as {extension}; its formats are "
            f"{', '.join(choices)}"
        )
    return named or choices[0]


def check_output(path: str | None, inputs: Sequence[str] = ()) -> None:
    """Refuses, before any work is done, a path that cannot or must not be written."""
    if path is None or path == "-":
        return
    if os.path.isdir(path) or not os.path.basename(path):
        raise DataError("is a folder; give the output a file name", path or "''")
    if os.path.isfile(path) and any(_is_read_through(path, source) for source in inputs):
        raise UsageError(f"{path} is one of the inputs; give the output another name")
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise DataError("cannot be written: it is read-only", path)
    if _is_stream(path):
        return
    folder = os.path.dirname(os.path.realpath(path))
    if not os.path.isdir(folder):
        raise DataError(f"cannot be written: there is no folder {folder}", path)
    if not os.access(folder, os.W_OK | os.X_OK):
        raise DataError(f"cannot be written: the folder {folder} is read-only", path)


def check_stdout(inputs: Sequence[str]) -> None:
    """After `>> input`, a command would read its own rows without end."""
    status = os.fstat(sys.stdout.fileno())
    for source in inputs if stat.S_ISREG(status.st_mode) else ():
        if os.path.isfile(source) and os.path.samestat(status, os.stat(source)):
            raise UsageError(f"stdout is the input {source}; give the output another name")


@contextmanager
def open_output(path: str | None, *, inputs: Sequence[str] = ()) -> Iterator[BinaryIO]:
    """A stream to `path`, compressed as its extension says, or to stdout for None or `-`."""
    check_output(path, inputs)
    try:
        if path is None or path == "-":
            path = "stdout"
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        else:
            with _opened(path) as file, _compressed(file, path) as stream:
                yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise DataError(f"cannot be written: {error.strerror or error}", path) from None


def _is_read_through(path: str, source: str) -> bool:
    if os.path.isdir(source):
        return os.path.realpath(path).startswith(os.path.join(os.path.realpath(source), ""))
    try:
        return os.path.samestat(os.stat(path), os.stat(0 if source == "-" else source))
    except OSError:
        return False


def _is_stream(path: str) -> bool:
    """Whether `path` is a device, a pipe or an open descriptor, which must not be replaced."""
    if re.match(r"/dev/(stdout$|stderr$|fd/)|/proc/\w+/fd/", os.path.abspath(path)):
        return True
    return os.path.exists(path) and not os.path.isfile(path)


def _opened(path: str) -> AbstractContextManager[BinaryIO]:
    return open(path, "ab") if _is_stream(path) else _replacing(os.path.realpath(path))


@contextmanager
def _replacing(path: str) -> Iterator[BinaryIO]:
    folder, name = os.path.split(path)
    draft = os.path.join(folder, f".{name[:40]}.{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            with suppress(OSError):  # there is no old file, or the file system has no modes
                os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)


@contextmanager
def _compressed(file: BinaryIO, path: str) -> Iterator[BinaryIO]:
    extension = os.path.splitext(path)[1].lower()
    if extension not in COMPRESSIONS:
        yield file
        return
    from xopen import xopen

    with xopen(file, "wb", threads=0, format=extension[1:]) as stream:
        yield stream
