"""Writing that either finishes or leaves what was there before."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO

from wordspectra.runtime.held import let_go_of
from wordspectra.runtime.outputs import Kind, Output, naming_failures, resolved, temporary_beside
from wordspectra.runtime.outputs import PathLike as PathLike


@contextmanager
def atomic_write(path: PathLike, kind: Kind) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only once the block has ended without error.

    Args:
        path: A plain path, or an `Output` to give inputs, `force` or a permission mode.
        kind: What is written. An existing file of any other kind is refused.
    """
    mode = _checked(path, kind).mode
    with naming_failures(path), _replacing(path, mode) as file:
        yield file


@contextmanager
def atomic_folder(path: PathLike, kind: Kind) -> Iterator[list[BinaryIO]]:
    """An open file for each of `kind.files`. None is replaced until all have been written."""
    mode, folder = _checked(path, kind).mode, resolved(path)
    is_new = not folder.exists()
    try:
        with naming_failures(path), ExitStack() as stack:
            folder.mkdir(exist_ok=True)
            files = [stack.enter_context(_replacing(folder / name, mode)) for name in kind.files]
            yield files
            for file in files:
                file.flush()
    finally:
        if is_new:
            with suppress(OSError):  # it is empty only if the writing failed
                folder.rmdir()


def _checked(path: PathLike, kind: Kind) -> Output:
    output = path if isinstance(path, Output) else Output(path)
    output.check(kind)
    return output


@contextmanager
def _replacing(path: PathLike, widest_mode: int) -> Iterator[BinaryIO]:
    target = resolved(path)
    temporary = temporary_beside(target)
    replaces = target.exists()
    # A private file stays private when it is replaced, and a shared one shared.
    mode = (target.stat().st_mode if replaces else 0o666) & widest_mode & 0o777 | 0o600
    try:
        temporary.touch(mode, exist_ok=False)
        if replaces:
            with suppress(OSError):  # undoes the umask, on file systems that have modes
                temporary.chmod(mode)
        with temporary.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        let_go_of(target)
        if replaces and os.name == "nt":
            target.chmod(mode)  # Windows will not replace a read-only file
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
