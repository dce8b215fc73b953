"""Memory budgets."""

import ctypes
import re
import sys

from wordspectra.errors import WordspectraError
from wordspectra.runtime.cgroups import memory_limits

_UNITS = {"K": 1, "M": 2, "G": 3, "T": 4}
_DEFAULT_SHARE = 0.5
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from malloc.h
# The arrays of one shard stay in the heap, where the next finds them with no page faults.
_LEAN_MALLOC = {_M_ARENA_MAX: 1, _M_MMAP_THRESHOLD: 8_000_000, _M_TRIM_THRESHOLD: 32_000_000}


def budget_bytes(memory: int | str | None) -> int:
    """Bytes from a number or from text such as "2GB". None is half of what the machine allows."""
    if memory is None:
        return int(_DEFAULT_SHARE * _allowed_bytes())
    if not isinstance(memory, str):
        return int(memory)
    match = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*([KMGT])(I?)B?\s*", memory.upper())
    if match is None:
        raise WordspectraError(f"--memory {memory} is not a size: write it as 800MB or 4GB")
    return int(float(match[1]) * (1024 if match[3] else 1000) ** _UNITS[match[2]])


def size_text(size: float) -> str:
    """A size as `--memory` takes it, rounded up."""
    return f"{-(-size // 1e8) / 10:g}GB" if size > 1e9 else f"{-(-size // 1e7) * 10:g}MB"


def return_freed_memory() -> None:
    """glibc keeps what small arrays freed, where it counts as resident but fits no large array."""
    _call_glibc("malloc_trim", ctypes.c_size_t(0))


def keep_little_freed_memory() -> None:
    """Left alone, glibc gives each thread a heap, and holds on to some 64 MB that are free in each.

    This holds for the rest of the process.
    """
    for setting, value in _LEAN_MALLOC.items():
        _call_glibc("mallopt", setting, value)


def _call_glibc(name: str, *arguments: object) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)


def _allowed_bytes() -> int:
    import psutil

    return min([psutil.virtual_memory().total, *memory_limits()])
