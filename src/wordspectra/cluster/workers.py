"""`Workers` on Dask. Blocks stay on the workers, and Dask recomputes any that a lost one held."""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future as Arrival
from concurrent.futures import ThreadPoolExecutor, wait
from operator import getitem
from typing import Any, NamedTuple, TypeVar
from uuid import uuid4

from distributed import Client, Future, KilledWorker

from wordspectra.errors import WordspectraError
from wordspectra.runtime.threads import single_threaded_blas
from wordspectra.runtime.workers import MOST_WORKING_BYTES, Calls, Handle, LocalWorkers

Result = TypeVar("Result")
PATIENCE_SECONDS = 10.0  # for a scheduler to answer, or for a cluster to have a worker
_TRANSFERS = 2


class _Remote(NamedTuple):
    """The handle of a block, and the worker that calls on it should go to."""

    future: "Future[Any]"
    home: str | None


class _Input(NamedTuple):
    position: int


class _Task:
    """A call, opaque to Dask, which would otherwise search its arguments for tasks of its own."""

    def __init__(self, function: Callable[..., Any], arguments: list[Any]) -> None:
        self.function, self.arguments = function, arguments

    def __call__(self, *inputs: Any) -> Any:
        with single_threaded_blas():
            return self.function(*_swap(self.arguments, _Input, lambda at: inputs[at.position]))


def _swap(value: Any, kind: type, replacement: Callable[[Any], Any]) -> Any:
    if type(value) is list:
        return [_swap(item, kind, replacement) for item in value]
    return replacement(value) if isinstance(value, kind) else value


def _identity(value: Any) -> Any:
    return value


class DaskWorkers:
    """`here` holds the budget and the threads of the client's own work."""

    def __init__(self, client: Client, here: LocalWorkers) -> None:
        self._client, self._here = client, here
        self._await_a_worker()
        workers = client.scheduler_info(n_workers=-1)["workers"]
        self._homes = sorted(workers)
        self.places = len(workers)
        limits = [worker["memory_limit"] // 8 for worker in workers.values()]
        self.working_bytes = min([MOST_WORKING_BYTES, *filter(None, limits)])

    @property
    def threads(self) -> int:
        return self._here.threads

    def require(self, size: int) -> None:
        self._here.require(size)

    def reserve(self, size: int, per_thread: int = 0) -> None:
        self._here.reserve(size, per_thread)

    def set_aside(self, size: int) -> None:
        self._here.set_aside(size)

    def keep(
        self, function: Callable[..., Any], calls: Calls, *, hot: bool = False
    ) -> list[Handle]:
        calls = list(calls)
        return [self._submit(function, call, i, len(calls)) for i, call in enumerate(calls)]

    def split(self, function: Callable[..., Iterable[Any]], calls: Calls) -> list[list[Handle]]:
        wholes = self.keep(function, calls)
        lengths = self.fetch(len, zip(wholes))
        return [
            self.keep(getitem, [(whole, i) for i in range(length)])
            for whole, length in zip(wholes, lengths, strict=True)
        ]

    def fetch(self, function: Callable[..., Result], calls: Calls) -> Iterator[Result]:
        futures = deque(handle.future for handle in self.keep(function, calls))
        # Waited for on threads: a timeout of Dask's own would abandon a transfer half-way.
        pool = ThreadPoolExecutor(_TRANSFERS)
        arrivals = deque(pool.submit(future.result) for future in futures)
        try:
            while futures:
                result = self._await_result(arrivals.popleft())
                futures.popleft()
                yield result
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            if futures and self._client.status == "running":
                self._client.cancel(list(futures))

    def share(self, value: Any) -> Handle:
        # As a task, not scattered: scattered data is lost with the worker that holds it.
        return _Remote(self._submit(_identity, (value,), 0, 1).future, None)

    def spread(self, blocks: list[Handle]) -> list[Handle]:
        """The same blocks, with their later work dealt out evenly, in runs."""
        return [_Remote(b.future, self._dealt(i, len(blocks))) for i, b in enumerate(blocks)]

    def _dealt(self, number: int, total: int) -> str:
        return self._homes[number * self.places // total]

    def _submit(
        self, function: Callable[..., Any], call: tuple[Any, ...], number: int, total: int
    ) -> _Remote:
        inputs: list[_Remote] = []

        def as_input(handle: _Remote) -> _Input:
            inputs.append(handle)
            return _Input(len(inputs) - 1)

        task = _Task(function, _swap(list(call), _Remote, as_input))
        # Left to itself, Dask would move the blocks to the large tables that all calls share.
        votes = Counter(handle.home for handle in inputs if handle.home)
        homes = sorted(home for home in votes if 2 * votes[home] >= max(votes.values()))
        home = homes[number % len(homes)] if homes else self._dealt(number, total)
        future = self._client.submit(
            task,
            *(handle.future for handle in inputs),
            key=f"{function.__name__.strip('_')}-{uuid4().hex}",
            workers=[home],
            allow_other_workers=True,
        )
        return _Remote(future, home)

    def _await_result(self, arrival: "Arrival[Result]") -> Result:
        while not wait([arrival], timeout=1).done:
            self._await_a_worker()
        try:
            return arrival.result()
        except KilledWorker as error:
            raise WordspectraError(
                "one task brought down several workers: give them more memory"
            ) from error

    def _await_a_worker(self) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self._client.status == "running" and not self._client.nthreads():
            if time.monotonic() > deadline:
                address = self._client.scheduler_info()["address"]
                raise WordspectraError(
                    f"the cluster has no workers: start some with dask worker {address}"
                )
            time.sleep(0.05)
