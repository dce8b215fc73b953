"""Where the blocks of a training live, and who works on them.

Every stage is written once, as functions of a few blocks. A block is a NamedTuple of arrays. A
stage passes handles around, and the workers swap each for its block when they make the call.
`LocalWorkers` does so on threads, spilling to disk; `wordspectra.cluster` does so on Dask.
"""

import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import cycle
from shutil import disk_usage
from tempfile import gettempdir
from typing import Any, Protocol

from wordspectra.errors import WordspectraError
from wordspectra.runtime.atomic import PathLike
from wordspectra.runtime.mapped import ScratchFile
from wordspectra.runtime.memory import (
    budget_bytes,
    keep_little_freed_memory,
    return_freed_memory,
    size_text,
)
from wordspectra.runtime.threads import ordered_map, thread_count

Handle = Any
Calls = Iterable[tuple[Any, ...]]

_RUNTIME_BYTES = 170_000_000  # Python with NumPy, Numba and the compiled kernels loaded
_TASK_BYTES = 52_000_000  # what one call on a shard or a row block holds at once,
_RESULT_BYTES = 5_000_000  # and how much of that it may leave behind as a hot block
_SLACK_BYTES = 12_000_000  # for gaps in the heap
MOST_WORKING_BYTES = 600_000_000
# With no budget given, cold blocks wait on disk once they, the hot ones and the caller's own arrays
# pass this. The system caches them there if it has room.
_FRUGAL_BYTES = 300_000_000
_KEPT_AHEAD = 4  # calls for each thread: their results are only handles
_SCRATCH_FILES = 4
_SPARE_DISK_BYTES = 2_000_000_000


class Workers(Protocol):
    """Each of `calls` is a tuple of arguments, which may be handles or lists of handles."""

    @property
    def places(self) -> int:
        """How many separate memories there are."""

    @property
    def threads(self) -> int:
        """How many threads the caller may use for work of its own."""

    @property
    def working_bytes(self) -> int:
        """How much a stage may gather in one place, when it is free to choose."""

    def keep(
        self, function: Callable[..., Any], calls: Calls, *, hot: bool = False
    ) -> list[Handle]:
        """Make the calls, and leave each block where it was made. Hot blocks stay in memory, and
        together fit in `working_bytes`."""

    def split(self, function: Callable[..., Iterable[Any]], calls: Calls) -> list[list[Handle]]:
        """As `keep`, for a function that makes several blocks."""

    def fetch[Result](self, function: Callable[..., Result], calls: Calls) -> Iterator[Result]:
        """Make the calls, and bring their results here, in order."""

    def share(self, value: Any) -> Handle:
        """A handle for a value that many calls need."""

    def require(self, size: int) -> None:
        """Refuse unless the caller can hold `size` bytes and still run one thread."""

    def reserve(self, size: int, per_thread: int = 0) -> None:
        """Until the next call, the caller holds `size` bytes of its own, and each thread
        `per_thread` more than usual. Threads and blocks make do with the rest."""

    def set_aside(self, size: int, per_thread: int = 0) -> None:
        """As `reserve`, but to the end, and on top of whatever is reserved later."""


class Block:
    """The local kind of handle."""

    def __init__(self, read: Callable[[], Any]) -> None:
        self.read = read


class LocalWorkers:
    """Threads of this process, within a memory budget.

    Args:
        threads: By default, one for each core.
        memory: Bytes, or text such as "2GB". By default, half of what the machine allows.
        scratch: The folder for blocks that do not fit. By default, the system's temporary folder.
    """

    places = 1

    def __init__(
        self,
        *,
        threads: int | None = None,
        memory: int | str | None = None,
        scratch: PathLike | None = None,
    ) -> None:
        self.budget, self._frugal = budget_bytes(memory), memory is None
        self._most_threads = thread_count(threads)
        self.scratch = scratch
        self._standing, self._task = _RUNTIME_BYTES, _TASK_BYTES
        self._lock = threading.RLock()
        self._resident: weakref.WeakKeyDictionary[Block, int] = weakref.WeakKeyDictionary()
        self._hot: weakref.WeakKeyDictionary[Block, int] = weakref.WeakKeyDictionary()
        if scratch is not None:
            ScratchFile(scratch)  # refuse a bad folder now, not after an hour
        if self.budget < _RUNTIME_BYTES + _TASK_BYTES + _SLACK_BYTES:
            raise WordspectraError(
                f"--memory {self.budget / 1e6:g}MB is too small even to read text: try 1GB"
            )
        self.reserve(0)

    def require(self, size: int) -> None:
        if self.budget < (needed := self._standing + size + self._task + _SLACK_BYTES):
            raise WordspectraError(
                f"--memory {self.budget / 1e6:g}MB is too small: this needs at least "
                f"{size_text(needed)}, or a smaller --dim or larger --min-count"
            )

    def set_aside(self, size: int, per_thread: int = 0) -> None:
        self._standing += size
        self._task += per_thread

    def reserve(self, size: int, per_thread: int = 0) -> None:
        task = self._task + per_thread
        free = max(self.budget - self._standing - size, task)
        self.threads = min(self._most_threads, free // task)
        free -= self.threads * task
        # A spilled block costs one write. A stage with too little room to work in runs in parts.
        working = min(free * 7 // 8, _FRUGAL_BYTES if self._frugal else MOST_WORKING_BYTES)
        self.working_bytes, self._room = max(working, self.threads * _RESULT_BYTES), free - working
        self._frugal_room = _FRUGAL_BYTES - size
        if not self._frugal or self._room < MOST_WORKING_BYTES:
            keep_little_freed_memory()
        self._make_room(self._scratch_file())
        return_freed_memory()

    def keep(
        self, function: Callable[..., Any], calls: Calls, *, hot: bool = False
    ) -> list[Handle]:
        store = partial(self._store_hot if hot else self._store, file=self._scratch_file())

        def call(arguments: tuple[Any, ...]) -> Handle:
            return store(function(*map(_resolve, arguments)))

        return list(ordered_map(call, calls, self.threads, ahead=_KEPT_AHEAD))

    def split(self, function: Callable[..., Iterable[Any]], calls: Calls) -> list[list[Handle]]:
        store = partial(self._store, file=self._scratch_file())
        return list(self.fetch(lambda *arguments: list(map(store, function(*arguments))), calls))

    def fetch[Result](self, function: Callable[..., Result], calls: Calls) -> Iterator[Result]:
        return ordered_map(lambda call: function(*map(_resolve, call)), calls, self.threads)

    def share(self, value: Any) -> Handle:
        return Block(lambda: value)

    def _scratch_file(self) -> Callable[[], ScratchFile]:
        """Files for the blocks of one stage, made when first needed, and freed with them.

        They take turns, since the system lets one thread write to a file at a time.
        """
        files = cycle([cache(partial(ScratchFile, self.scratch)) for _ in range(_SCRATCH_FILES)])
        return lambda: next(files)()

    def _has_room(self, size: int) -> bool:
        total = sum(self._resident.values()) + size
        if total > self._room:
            return False
        if not self._frugal or total + sum(self._hot.values()) <= self._frugal_room:
            return True
        try:
            return disk_usage(self.scratch or gettempdir()).free < _SPARE_DISK_BYTES
        except OSError:  # there is no folder to spill to
            return True

    def _make_room(self, file: Callable[[], ScratchFile]) -> None:
        while self._resident and not self._has_room(0):
            block, _ = self._resident.popitem()
            block.read = _spill(block.read(), file())

    def _store_hot(self, value: Any, file: Callable[[], ScratchFile]) -> Block:
        block: Block = self.share(value)
        with self._lock:
            self._hot[block] = _size(value)
            self._make_room(file)
        return block

    def _store(self, value: Any, file: Callable[[], ScratchFile]) -> Block:
        size = _size(value)
        with self._lock:
            if self._has_room(size):
                block: Block = self.share(value)
                self._resident[block] = size
                return block
            scratch = file()
        return Block(_spill(value, scratch))


def _size(value: Any) -> int:
    return sum(array.nbytes for array in value)


def _spill(value: Any, file: ScratchFile) -> Callable[[], Any]:
    return file.reader(type(value), [file.append(array) for array in value])


def _resolve(argument: Any) -> Any:
    if isinstance(argument, list):
        return [_resolve(item) for item in argument]
    return argument.read() if isinstance(argument, Block) else argument
