"""Running `svm` as a real process."""

import select
import subprocess
import sys
import time

SVM = [sys.executable, "-m", "svmcli"]
PATIENCE = 60  # seconds; only a hang takes this long


def start(*arguments, **settings):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*SVM, *map(str, arguments)], **(pipes | settings))


def finish(process, stdin=None):
    """The exit code, stdout and stderr."""
    try:
        out, err = process.communicate(stdin, timeout=PATIENCE)
    finally:
        process.kill()
    return process.returncode, out, err


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def read_line(pipe):
    """From an unbuffered pipe."""
    assert select.select([pipe], [], [], PATIENCE)[0]
    return pipe.readline()
