"""Ending promptly and tidily on Ctrl-C, `kill` and a closed terminal."""

import os
import signal
import threading
from collections.abc import Callable
from types import FrameType

PATIENCE = 0.7  # seconds that a library call may keep Python from hearing a signal
SHOW_CURSOR = b"\x1b[?25h"


class Terminated(BaseException):
    """Unwinds the stack as KeyboardInterrupt does, so that unfinished files are removed."""


def interruptible(job: Callable[[], int]) -> int:
    """The job's exit code, or 128 plus the number of the signal that ended it."""
    heard = threading.Semaphore(0)

    def unwind(number: int, frame: FrameType | None) -> None:
        heard.release()
        raise KeyboardInterrupt if number == signal.SIGINT else Terminated(number)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, unwind)
    alarms, alarm = os.pipe()
    os.set_blocking(alarm, False)
    signal.set_wakeup_fd(alarm)
    threading.Thread(target=_exit_if_unheard, args=(alarms, heard), daemon=True).start()
    try:
        return job()
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except Terminated as ending:
        return 128 + ending.args[0]


def _exit_if_unheard(alarms: int, heard: threading.Semaphore) -> None:
    """Python runs handlers only between its own steps, and one step can be a long BLAS call."""
    while numbers := os.read(alarms, 64):
        if not heard.acquire(timeout=PATIENCE):
            if os.isatty(2):
                os.write(2, SHOW_CURSOR)
            os._exit(128 + numbers[0])
