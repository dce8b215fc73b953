"""Memory budgets, and what glibc's allocator does with freed memory.

Left alone, it gives each thread a heap, and keeps there what small arrays freed. That counts as
resident, yet serves no other thread and fits no large array. Its settings hold for the process.
"""

import ctypes
import re
import sys

from wordspectra.errors import WordspectraError
from wordspectra.runtime.cgroups import memory_limits

_UNITS = {"K": 1, "M": 2, "G": 3, "T": 4}
_DEFAULT_SHARE = 0.5
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -3, -4, -8  # from malloc.h
_USUAL_MMAP_MAX, _LARGEST_SMALL_ARRAY = 1 << 16, 4 << 20
_is_reusing = False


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


def reuse_freed_memory() -> None:
    """Keep it all in one heap, since fresh pages take the system time to clear."""
    global _is_reusing
    _is_reusing = True
    _one_heap(arrays_outside=0, most_spare=512 << 20)


def keep_little_freed_memory() -> None:
    """Keep only enough for the small arrays of the next call."""
    global _is_reusing
    _is_reusing = False
    _one_heap(arrays_outside=_USUAL_MMAP_MAX, most_spare=32 << 20)


def return_freed_memory() -> None:
    """Give it back to the system now, unless it is being reused."""
    if not _is_reusing:
        _call_glibc("malloc_trim", ctypes.c_size_t(0))


def _one_heap(arrays_outside: int, most_spare: int) -> None:
    _call_glibc("mallopt", _M_ARENA_MAX, 1)
    _call_glibc("mallopt", _M_MMAP_THRESHOLD, _LARGEST_SMALL_ARRAY)
    _call_glibc("mallopt", _M_MMAP_MAX, arrays_outside)
    _call_glibc("mallopt", _M_TRIM_THRESHOLD, most_spare)


def _call_glibc(name: str, *arguments: object) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)


def _allowed_bytes() -> int:
    import psutil

    return min([psutil.virtual_memory().total, *memory_limits()])
