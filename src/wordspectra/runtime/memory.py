"""Memory budgets."""

import ctypes
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from wordspectra.errors import WordspectraError

_UNITS = {"K": 1, "M": 2, "G": 3, "T": 4}
_OWN_GROUPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_DEFAULT_SHARE = 0.5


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
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(ctypes.c_size_t(0))


def _allowed_bytes() -> int:
    import psutil

    limits = [file.read_text().strip() for file in _limit_files() if file.exists()]
    return min([psutil.virtual_memory().total, *(int(text) for text in limits if text.isdigit())])


def _limit_files() -> Iterator[Path]:
    """Where a container or a job scheduler sets limits: this process's cgroup, and those above."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else []:
        _, controller, name = line.split(":", 2)
        group = Path(name.lstrip("/"))
        file = {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controller)
        if file:
            yield from (_GROUPS / controller / each / file for each in (group, *group.parents))
