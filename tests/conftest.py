"""Fixtures for running the command line."""

import csv
import io
import json
import os
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import pytest

from svmcli.cli.main import BLAS_THREAD_VARIABLES, main

os.environ.update(dict.fromkeys(BLAS_THREAD_VARIABLES, "1"))


@dataclass(frozen=True)
class Run:
    code: int
    bytes: bytes
    err: str

    @property
    def out(self):
        return self.bytes.decode()

    @property
    def rows(self):
        """TSV output, as a dict for each row."""
        return list(csv.DictReader(io.StringIO(self.out), delimiter="\t"))

    @property
    def json(self):
        return json.loads(self.out)

    def column(self, name, convert=str):
        return [convert(row[name]) for row in self.rows]


@contextmanager
def _redirected(name, descriptor, content=b""):
    """Points a standard stream, and its file descriptor, at a temporary file."""
    with tempfile.TemporaryFile(buffering=0) as file:
        file.write(content)
        file.seek(0)
        saved_stream, saved_descriptor = getattr(sys, name), os.dup(descriptor)
        os.dup2(file.fileno(), descriptor)
        try:
            with open(descriptor, "w" if descriptor else "r", encoding="utf-8", closefd=False) as f:
                setattr(sys, name, f)
                yield file
        finally:
            setattr(sys, name, saved_stream)
            os.dup2(saved_descriptor, descriptor)
            os.close(saved_descriptor)


def _run_svm(*arguments, stdin="", code=0):
    with ExitStack() as stack:
        stack.enter_context(
            _redirected("stdin", 0, stdin.encode() if isinstance(stdin, str) else stdin)
        )
        files = [stack.enter_context(_redirected(*s)) for s in (("stdout", 1), ("stderr", 2))]
        ended = main([str(argument) for argument in arguments])
        sys.stdout.flush()
        sys.stderr.flush()
        out, err = (os.pread(file.fileno(), file.tell(), 0) for file in files)
    run = Run(ended, out, err.decode())
    assert code in (None, run.code), f"exit {run.code}: {run.err}"
    return run


@pytest.fixture(scope="session")
def svm_anywhere():
    """Like `svm`, for fixtures of wider scope: it leaves the current folder alone."""
    return _run_svm


@pytest.fixture
def svm(tmp_path, monkeypatch):
    """`svm("train", "a.fa", stdin="", code=0)` runs in this process and in `tmp_path`.

    It asserts the exit code, unless that is given as None, and returns a `Run`.
    """
    monkeypatch.chdir(tmp_path)
    return _run_svm
