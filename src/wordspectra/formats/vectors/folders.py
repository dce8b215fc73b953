"""Exports that are a folder of several files."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from wordspectra.errors import WordspectraError
from wordspectra.runtime.atomic import PathLike, atomic_write, check_writable


def check_folder(path: PathLike, names: Sequence[str]) -> None:
    """Fail now if `names` could not be written in the folder, or would replace others' files."""
    folder = Path(path).expanduser()
    if not folder.exists():
        check_writable(folder)
        return
    if not folder.is_dir():
        raise WordspectraError(f"this format is a folder, but {path} is a file: give another name")
    present = [name for name in names if (folder / name).exists()]
    if 0 < len(present) < len(names):
        raise WordspectraError(
            f"{path} holds a {present[0]} that is not from an earlier export: name a new folder"
        )
    for name in names:
        check_writable(folder / name)


@contextmanager
def atomic_folder(path: PathLike, names: Sequence[str]) -> Iterator[list[BinaryIO]]:
    """An open file for each name. None replaces an earlier one until all have been written."""
    folder = Path(path).expanduser()
    is_new = not folder.exists()
    folder.mkdir(exist_ok=True)
    try:
        with ExitStack() as stack:
            files = [stack.enter_context(atomic_write(folder / name)) for name in names]
            yield files
            for file in files:
                file.flush()
    finally:
        if is_new:
            with suppress(OSError):  # it is empty only if the writing failed
                folder.rmdir()
