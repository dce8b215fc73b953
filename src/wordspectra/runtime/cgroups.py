"""The limits that a container or a job scheduler sets, through Linux's cgroups of either version.

A limit on any group above this process's own binds it too.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

_OWN_GROUPS, _ROOT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def memory_limits() -> list[int]:
    """In bytes."""
    files = ("memory.max", "memory.limit_in_bytes")
    return [size for group in _groups("memory") for size in _numbers(group, files)]


@cache  # every query asks
def core_limits() -> list[int]:
    """CPU quotas, rounded up to whole cores."""
    files = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    found = (_numbers(group, files) for group in _groups("cpu"))
    return [math.ceil(pair[0] / pair[1]) for pair in found if len(pair) == 2]


def _groups(controller: str) -> Iterator[Path]:
    for line in _text(_OWN_GROUPS).splitlines():
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):  # version 2 names none
            mount, own = _ROOT / (controllers and controller), Path(name.lstrip("/"))
            yield from (mount / group for group in (own, *own.parents))


def _numbers(group: Path, files: tuple[str, ...]) -> list[int]:
    """Those in the files that exist. No limit is written as `max` or as -1."""
    return [int(word) for file in files for word in _text(group / file).split() if word.isdigit()]


def _text(file: Path) -> str:
    with suppress(OSError):
        return file.read_text()
    return ""
