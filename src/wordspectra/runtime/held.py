"""Files that stay open so that their parts can be read later.

They are read, never mapped: a mapped file that another program rewrites changes under its reader,
and one that is cut short kills it.
"""

import os
import shutil
import tempfile
import threading
import weakref
from contextlib import AbstractContextManager, nullcontext
from io import FileIO
from pathlib import Path

_MOST_HELD = 64  # some systems allow a process only 256 open files

_held: weakref.WeakKeyDictionary[HeldFile, FileIO] = weakref.WeakKeyDictionary()
_lock = threading.Lock()


class HeldFile:
    """A file that threads and forked processes can read at once, even after it is replaced.

    It closes when it is dropped. While many others are held, it is opened by name for each read.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = path
        self._location = Path(path).absolute()
        with _lock:
            if len(_held) < _MOST_HELD:
                file = _held[self] = FileIO(path)
                weakref.finalize(self, file.close)
        self._first = self._status()
        self.size = self._first.st_size

    def read_into(self, buffer: memoryview, offset: int) -> bool:
        """Fill `buffer` from `offset`, and say whether the file had that many bytes."""
        with self._opened() as file:
            if hasattr(os, "preadv"):
                return os.preadv(file.fileno(), [buffer], offset) == len(buffer)
            with _lock:  # Windows
                file.seek(offset)
                return file.readinto(buffer) == len(buffer)

    def has_changed(self) -> bool:
        """Whether the file has been written to since it was first opened."""
        now = self._status()
        return (now.st_size, now.st_mtime_ns) != (self.size, self._first.st_mtime_ns)

    def _opened(self) -> AbstractContextManager[FileIO]:
        return nullcontext(_held[self]) if self in _held else FileIO(self._location)

    def _status(self) -> os.stat_result:
        with self._opened() as file:
            return os.fstat(file.fileno())

    def _move_to(self, copy: int) -> None:
        has_changed = self.has_changed()
        os.dup2(copy, _held[self].fileno(), inheritable=False)
        if not has_changed:
            self._first = self._status()


def let_go_of(path: Path) -> None:
    """Move whatever holds `path` open to a nameless copy, since Windows replaces no open file."""
    if not path.exists():
        return
    with _lock:
        status = path.stat()
        holders = [file for file in _held if os.path.samestat(file._status(), status)]
        if not holders:
            return
        with path.open("rb") as original, tempfile.TemporaryFile(dir=path.parent) as copy:
            shutil.copyfileobj(original, copy, 1 << 20)
            copy.flush()
            for file in holders:
                file._move_to(copy.fileno())
