"""Jobs on a running Dask cluster, with the same results and warnings as on threads."""

from __future__ import annotations

import logging
import pickle
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import cache, cached_property
from typing import Any

from svmcli import __version__, parallel
from svmcli.errors import DataError, SvmError, SvmWarning, UsageError, warn

CONNECT_SECONDS = 3

_heard = threading.local()


class Parcel:
    """A value that travels as bytes, which Dask does not look into, and is unpacked once."""

    def __init__(self, packed: bytes) -> None:
        self.packed = packed

    def __reduce__(self) -> tuple[type[Parcel], tuple[bytes]]:
        return Parcel, (self.packed,)

    @cached_property
    def contents(self) -> Any:
        return pickle.loads(self.packed)


class DaskPool:
    def __init__(self, client: Any) -> None:
        self._client = client
        self._sent: dict[int, tuple[Any, Any]] = {}

    def map(
        self, function: Callable[[Any, Any], Any], shared: Any, items: Iterable[Any]
    ) -> Iterator[Any]:
        if id(shared) not in self._sent:
            # Scattered data would die with its worker; the scheduler can always redo a task.
            self._sent[id(shared)] = shared, self.submit(Parcel, pickle.dumps(shared))
        parcel = self._sent[id(shared)][1]
        jobs = ((parcel, pickle.dumps((function, item))) for item in items)
        ahead = 2 * max(2, sum(self._client.nthreads().values()))
        executor: Any = self
        for outcome in parallel.in_order(executor, _work, jobs, ahead):
            result, messages = pickle.loads(outcome)
            for message in messages:
                warn(message)
            if isinstance(result, SvmError):
                raise result
            yield result

    def submit(self, function: Callable[[Any], Any], argument: Any) -> Any:
        return self._client.submit(function, argument, pure=False)


def _work(job: tuple[Parcel, bytes]) -> bytes:
    _prepare_worker()
    messages: list[str] = []
    _heard.messages = messages
    function, item = pickle.loads(job[1])
    try:
        result = function(job[0].contents, item)
    except SvmError as error:
        result = error
    return pickle.dumps((result, messages))


@cache
def _prepare_worker() -> None:
    """Warning filters belong to the whole process, so each thread keeps its own list instead."""
    import numpy  # noqa: F401  (BLAS must be loaded before it can be limited)
    from threadpoolctl import threadpool_limits

    threadpool_limits(1, user_api="blas")
    show_others = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *origin: Any) -> None:
        if issubclass(category, SvmWarning) and hasattr(_heard, "messages"):
            _heard.messages.append(str(message))
        else:
            show_others(message, category, *origin)

    warnings.simplefilter("always", SvmWarning)
    warnings.showwarning = show  # type: ignore[assignment]


@contextmanager
def connected(address: str) -> Iterator[DaskPool]:
    try:
        import distributed
    except ImportError:
        raise UsageError(
            "--scheduler needs Dask; install this package with its 'cluster' extra"
        ) from None
    from distributed.comm.core import CommClosedError

    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # failures reach us as exceptions
    warnings.filterwarnings("ignore", "Sending large graph")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise UsageError(f"--scheduler {address!r} is not like tcp://host:8786 ({error})") from None
    except OSError:
        raise DataError("no Dask scheduler answers; check that it is running", address) from None
    try:
        with client:
            _check_cluster(client, address)
            yield DaskPool(client)
    except distributed.KilledWorker:
        raise DataError("one job killed several workers; give them more memory", address) from None
    except (CancelledError, CommClosedError, distributed.client.ClosedClientError):
        raise DataError("the connection to the scheduler was lost", address) from None


def _check_cluster(client: Any, address: str) -> None:
    found = client.get_versions(packages=["svmcli"])
    for name, machine in {"the scheduler": found["scheduler"], **found["workers"]}.items():
        version = machine["packages"].get("svmcli")
        if version != __version__:
            has = f"svm {version}" if version else "no svm"
            raise DataError(f"{name} has {has}; install svm {__version__} there", address)
    if not found["workers"]:
        warn(f"{address} has no workers yet; waiting for one")
