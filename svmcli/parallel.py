"""Work spread over threads, with results that do not depend on how many there are.

Callers cut work into pieces by the data alone, and results come back in order.
"""

from __future__ import annotations

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Item = TypeVar("Item")
Result = TypeVar("Result")


class Stopped(Exception):
    """Raised at a checkpoint once the time is up, or nobody waits for the result any more."""


@dataclass(frozen=True)
class _Scope:
    threads: int = 1
    deadline: float = float("inf")
    abandoned: tuple[threading.Event, ...] = ()


_SERIAL = _Scope()
_scope: ContextVar[_Scope] = ContextVar("scope", default=_SERIAL)


@contextmanager
def _entered(scope: _Scope) -> Iterator[None]:
    token = _scope.set(scope)
    try:
        yield
    finally:
        _scope.reset(token)


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def thread_count() -> int:
    return _scope.get().threads


@contextmanager
def threads(count: int | None) -> Iterator[None]:
    """Lets the work inside use `count` threads, or every core that the process may use."""
    with _entered(replace(_scope.get(), threads=count or available_cores())):
        yield


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Makes the work inside raise `Stopped` at its first checkpoint after `seconds`."""
    scope = _scope.get()
    with _entered(replace(scope, deadline=min(scope.deadline, time.monotonic() + seconds))):
        yield


def checkpoint() -> None:
    """Long loops call this often: Ctrl-C reaches only the main thread."""
    scope = _scope.get()
    if time.monotonic() > scope.deadline or any(event.is_set() for event in scope.abandoned):
        raise Stopped


def each(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`function` of every item. The threads are shared out among the items."""
    threads_each = max(1, thread_count() // max(1, len(items)))
    return list(_on_threads(function, items, min(thread_count(), len(items)), threads_each, 64))


def stream(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `each`, but reads only a few items ahead, so that memory stays bounded."""
    return _on_threads(function, items, thread_count(), 1, 1)


def in_order(
    executor: Executor, function: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    """`function` of every item on `executor`, with at most `ahead` results waiting."""
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(executor.submit(function, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def _on_threads(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int,
    threads_each: int,
    ahead_each: int,
) -> Iterator[Result]:
    if workers <= 1:
        for item in items:
            checkpoint()
            yield function(item)
        return

    outer, abandoned = _scope.get(), threading.Event()
    inner = replace(outer, threads=threads_each, abandoned=(*outer.abandoned, abandoned))

    def run(item: Item) -> Result:
        with _entered(inner):
            checkpoint()
            return function(item)

    try:
        pool = _pool(threading.get_ident(), os.getpid(), outer.threads)
        yield from in_order(pool, run, items, workers * ahead_each)
    finally:
        abandoned.set()


@cache
def _pool(owner: int, process: int, workers: int) -> Executor:
    """One pool for each calling thread, so that nested work never waits for its own parent."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(workers)
