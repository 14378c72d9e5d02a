"""One way to spread independent jobs, whether over threads or over a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from typing import Protocol, TypeVar

from svmcli import parallel

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")


class Pool(Protocol):
    def map(
        self, function: Callable[[Shared, Item], Result], shared: Shared, items: Iterable[Item]
    ) -> Iterator[Result]:
        """`function(shared, item)` for every item, in order, reading only a few items ahead.

        On a cluster, `function` must be defined at the top of a module, and `shared` is sent once.
        """


class Threads:
    def map(
        self, function: Callable[[Shared, Item], Result], shared: Shared, items: Iterable[Item]
    ) -> Iterator[Result]:
        job, rest = partial(function, shared), iter(items)
        first = list(islice(rest, parallel.thread_count()))
        if len(first) < parallel.thread_count():  # so few that each can have several threads
            return iter(parallel.each(job, first))
        return parallel.stream(job, chain(iter(first), rest))


@contextmanager
def workers(scheduler: str | None) -> Iterator[Pool]:
    """The cluster at that address, or else this process's threads."""
    if scheduler is None:
        yield Threads()
    else:
        from svmcli.analysis.dask_pool import connected

        with connected(scheduler) as pool:
            yield pool
