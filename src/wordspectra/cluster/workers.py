"""`Workers` on Dask. Blocks stay on the workers, and Dask recomputes any that a lost one held."""

import asyncio
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future as Arrival
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from itertools import islice
from operator import getitem
from typing import Any, NamedTuple
from uuid import uuid4

from distributed import Client, Future, KilledWorker
from distributed.protocol.pickle import dumps

from wordspectra.errors import WordspectraError
from wordspectra.runtime.threads import blocks, single_threaded_blas
from wordspectra.runtime.workers import MOST_WORKING_BYTES, Calls, Handle, LocalWorkers

PATIENCE_SECONDS = 10.0  # for a scheduler to answer, or for a cluster to have a worker
_ANSWER_SECONDS = 0.5
_TRANSFERS = 2
_MOST_INLINE_BYTES = 500_000  # a smaller value goes with each task that needs it
_MOST_CALLS_A_TASK = 16  # a task costs Dask a few milliseconds, as much as many calls take


class _Remote(NamedTuple):
    """The handle of a block: which of a task's results it is, and where calls on it should go."""

    future: "Future[Any]"
    place: int
    home: str | None


class _Copies(NamedTuple):
    """The handle of a block that every worker makes for itself."""

    by_home: dict[str, _Remote]


class _Input(NamedTuple):
    position: int
    place: int


class _Task:
    """Some calls, opaque to Dask, which would search their arguments for tasks of its own."""

    def __init__(self, function: Callable[..., Any], calls: list[list[Any]]) -> None:
        self.function, self.calls = function, calls

    def __call__(self, *inputs: list[Any]) -> list[Any]:
        calls = _swap(self.calls, _Input, lambda at: inputs[at.position][at.place])
        with single_threaded_blas():
            return [self.function(*arguments) for arguments in calls]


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
        self._threads = {address: worker["nthreads"] for address, worker in workers.items()}
        self.places = len(workers)
        # Results then skip the scheduler. A client outside the cluster's network reaches only that.
        self._direct = client.direct_to_workers is not False and client.sync(self._reaches_workers)
        limits = [worker["memory_limit"] // 8 for worker in workers.values()]
        self.working_bytes = min([MOST_WORKING_BYTES, *filter(None, limits)])

    @property
    def threads(self) -> int:
        return self._here.threads

    def require(self, size: int) -> None:
        self._here.require(size)

    def reserve(self, size: int, per_thread: int = 0) -> None:
        self._here.reserve(size, per_thread)

    def set_aside(self, size: int, per_thread: int = 0) -> None:
        self._here.set_aside(size, per_thread)

    def keep(
        self, function: Callable[..., Any], calls: Calls, *, hot: bool = False
    ) -> list[Handle]:
        calls = list(calls)
        if hot and len(calls) == 1:  # a table that all later calls need
            tasks = {home: self._task(function, [list(calls[0])], home) for home in self._homes}
            return [_Copies({home: _Remote(task, 0, home) for home, task in tasks.items()})]
        # A task's results travel together, though each other worker may want just one of them.
        most = _MOST_CALLS_A_TASK if hot else max(2 * _MOST_CALLS_A_TASK // self.places**2, 1)
        return self._submit(function, calls, most)

    def split(self, function: Callable[..., Iterable[Any]], calls: Calls) -> list[list[Handle]]:
        wholes = self.keep(function, calls)
        lengths = list(self.fetch(len, zip(wholes)))
        each = ((whole, i) for whole, n in zip(wholes, lengths, strict=True) for i in range(n))
        parts = iter(self.keep(getitem, each))
        return [list(islice(parts, length)) for length in lengths]

    def fetch[Result](self, function: Callable[..., Result], calls: Calls) -> Iterator[Result]:
        # Waited for on threads: a timeout of Dask's own would abandon a transfer half-way.
        pool = ThreadPoolExecutor(_TRANSFERS)
        handles = deque(self._submit(function, calls, _MOST_CALLS_A_TASK))
        gather = cache(lambda task: pool.submit(self._client.gather, task, direct=self._direct))
        arrivals = deque(gather(handle.future) for handle in handles)
        gather.cache_clear()  # so that each result is freed once it is used
        try:
            while handles:
                results = self._await_result(arrivals.popleft())
                yield results[handles.popleft().place]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            if handles and self._client.status == "running":
                self._client.cancel(list({handle.future for handle in handles}))

    def share(self, value: Any) -> Handle:
        if len(dumps(value)) <= _MOST_INLINE_BYTES:
            return value
        # As a task, not scattered: scattered data is lost with the worker that holds it.
        return self.keep(_identity, [(value,)])[0]._replace(home=None)

    def spread(self, handles: list[Handle]) -> list[Handle]:
        """The same blocks, with their later work dealt out evenly, in runs."""
        return [each._replace(home=self._dealt(i, len(handles))) for i, each in enumerate(handles)]

    async def _reaches_workers(self) -> bool:
        answers = asyncio.gather(*(self._client.rpc(home).identity() for home in self._homes))
        try:
            await asyncio.wait_for(answers, _ANSWER_SECONDS)
        except OSError:
            return False
        return True

    def _dealt(self, number: int, total: int) -> str:
        return self._homes[number * self.places // total]

    def _home(self, call: list[Any], number: int, total: int) -> str:
        """Left to itself, Dask would move the blocks to the large tables that all calls share."""
        homes: list[str | None] = []
        _swap(call, _Remote, lambda handle: homes.append(handle.home))
        votes = Counter(filter(None, homes))
        chosen = sorted(home for home in votes if 2 * votes[home] >= max(votes.values()))
        return chosen[number % len(chosen)] if chosen else self._dealt(number, total)

    def _submit(self, function: Callable[..., Any], calls: Calls, most: int) -> list[_Remote]:
        """Up to `most` calls that share a home make one task."""
        arguments = list(map(list, calls))
        by_home: dict[str, list[int]] = defaultdict(list)
        for number, call in enumerate(arguments):
            by_home[self._home(call, number, len(arguments))].append(number)
        tasks = [
            (numbers[span], home)
            for home, numbers in by_home.items()
            for span in blocks(len(numbers), min(most, -(-len(numbers) // self._threads[home])))
        ]
        handles: dict[int, _Remote] = {}
        for numbers, home in sorted(tasks):
            future = self._task(function, [arguments[number] for number in numbers], home)
            handles |= {number: _Remote(future, i, home) for i, number in enumerate(numbers)}
        return [handles[number] for number in range(len(arguments))]

    def _task(
        self, function: Callable[..., Any], calls: list[list[Any]], home: str
    ) -> "Future[Any]":
        positions: dict[Future[Any], int] = {}

        def as_input(handle: _Remote) -> _Input:
            return _Input(positions.setdefault(handle.future, len(positions)), handle.place)

        calls = _swap(calls, _Copies, lambda copies: copies.by_home[home])
        task = _Task(function, _swap(calls, _Remote, as_input))
        key = f"{function.__name__.strip('_')}-{uuid4().hex}"
        future: Future[Any] = self._client.submit(
            task, *positions, key=key, workers=[home], allow_other_workers=True
        )
        return future

    def _await_result[Result](self, arrival: Arrival[Result]) -> Result:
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
