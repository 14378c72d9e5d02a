"""A progress bar that appears only if the job lasts, and leaves nothing behind."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from svmcli.progress import Advance
from svmcli.report.tables import printable

DELAY, REFRESH = 0.4, 0.1  # seconds


@contextmanager
def progress_bar(description: str, total: float | None) -> Iterator[Advance]:
    steps = 0.0
    counting, finished = threading.Lock(), threading.Event()

    def advance(amount: float) -> None:
        nonlocal steps
        with counting:
            steps += amount

    if total == 1:  # a bar of one step would stand at 0% to the end, so it pulses instead
        total = None
    job = (printable(description), total, lambda: steps, finished)
    painter = threading.Thread(target=_paint, args=job, daemon=True)
    painter.start()
    try:
        yield advance
    finally:
        finished.set()
        painter.join()


def _paint(
    description: str, total: float | None, steps: Callable[[], float], finished: threading.Event
) -> None:
    if finished.wait(DELAY):
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn() if total else progress.TextColumn("{task.fields[count]}"),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(description, total=total, count="")
        while not finished.wait(REFRESH):
            done = steps()
            bar.update(task, completed=done, count=f"{done:,.0f}" if done else "", refresh=True)
