"""The one way that this package compiles a kernel."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Free reordering of sums, for SIMD, without the licence to assume that no value is NaN.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: Function) -> Function:
    """Compile on first call, release the GIL while running, and cache on disk where possible."""
    compiled = numba.njit(nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function)
    try:
        compiled.enable_caching()
    except RuntimeError:  # no folder is writable: compile anew in each process
        pass
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """A helper that is compiled into the kernels that call it. Keep it in their file: the cache
    notices changes only there."""
    return cast(Function, numba.njit(inline="always")(function))
