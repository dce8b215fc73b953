"""Threads whose results do not depend on how many there are.

Work is cut into blocks of a size that ignores the thread count, each block runs on one thread with
BLAS held to one thread too, and results come back in order.
"""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController

from wordspectra.errors import require_at_least
from wordspectra.runtime.cgroups import core_limits

_blas_lock = threading.Lock()
_blas_limits = ExitStack()
_blas_holders = 0


def thread_count(threads: int | None) -> int:
    """`threads`, or for None every core that this process, and its container, may use."""
    require_at_least(1, threads=threads)
    if threads is not None:
        return threads
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *core_limits()])


@lru_cache(maxsize=1)
def _libraries(module_count: int) -> ThreadpoolController:
    """Finding the BLAS libraries takes milliseconds, so look again only after an import."""
    return ThreadpoolController()


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Hold BLAS to one thread. The limit is process-wide, so the last caller out lifts it."""
    global _blas_holders
    with _blas_lock:
        _blas_limits.enter_context(_libraries(len(sys.modules)).limit(limits=1, user_api="blas"))
        _blas_holders += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_holders -= 1
            if not _blas_holders:
                _blas_limits.close()


def blocks(length: int, size: int) -> list[slice]:
    """Cut range(length) into slices of `size`."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def ordered_map[Item, Result](
    function: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int | None = None,
    *,
    ahead: int = 1,
) -> Iterator[Result]:
    """Like `map`, on threads, running only a few items ahead so that memory stays bounded.

    Where items and results are small, more `ahead` for each thread spares waits for a slow call.
    Keep each call under a second: Ctrl-C waits for those that are running. Callers that use BLAS
    wrap the whole job in `single_threaded_blas`.
    """
    threads = thread_count(threads)
    if threads == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > ahead * threads + 1:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
