"""The one way that this package compiles a kernel."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba
import numba.extending
from numba.core import event

from wordspectra.errors import WordspectraError
from wordspectra.runtime.kernel_cache import KernelCache

# Free reordering of sums, for SIMD, without the licence to assume that no value is NaN.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}

if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
    raise WordspectraError("this needs Numba's compiler: unset NUMBA_DISABLE_JIT")


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first call, release the GIL while running, and cache on disk where possible."""
    return _compiled(function)


def borrowing_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that makes and returns no array. It counts no references to those it is given,
    which is slow for a table that all threads share."""
    return _compiled(function, _nrt=False)


def _compiled[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    compiled = numba.njit(nogil=True, fastmath=_FAST_MATH, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # no folder is writable: compile anew in each process
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """A helper that is compiled into the kernels that call it. Keep it in their file: the cache
    notices changes only there.

    A helper that sums floats must be one of these. As a kernel of its own it would be compiled
    twice, perhaps to sum in another order, and a first run would use the other copy.
    """
    return cast(Function, numba.njit(inline="always")(function))


def intrinsic(generator: Callable[..., Any]) -> Callable[..., Any]:
    """An operation for kernels, written in LLVM's terms. Callers leave out the first argument."""
    return numba.extending.intrinsic(generator)


class _Announcer(event.Listener):
    """Tells the `wordspectra.compiling` logger when a kernel is not found in the cache."""

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("wordspectra."):
            logging.getLogger("wordspectra.compiling").info("compiling a kernel")

    def on_end(self, _: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
