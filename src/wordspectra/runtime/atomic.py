"""Writing that either finishes or leaves what was there before."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from wordspectra.errors import WordspectraError

PathLike = str | os.PathLike[str]


def check_writable(path: PathLike) -> None:
    """Fail now, before any work is spent, if `path` could not be written later."""
    with _temporary_beside(path):
        pass


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only once the block has ended without error."""
    with _temporary_beside(path) as (temporary, target):
        with temporary.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)


@contextmanager
def _temporary_beside(path: PathLike) -> Iterator[tuple[Path, Path]]:
    target = Path(path).expanduser().resolve()  # write through a link, as open() would
    temporary = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.part")
    try:
        if target.exists() and not target.is_file():
            raise WordspectraError(f"cannot write {path}: it is a folder or a device; name a file")
        if not target.parent.is_dir():
            raise WordspectraError(f"cannot write {path}: create the folder {target.parent} first")
        # A private file stays private when it is replaced.
        temporary.touch(target.stat().st_mode & 0o777 | 0o200 if target.exists() else 0o666, False)
        try:
            yield temporary, target
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise WordspectraError(f"cannot write {path}: {error.strerror or error}") from error
