"""The one check of every output, so that nothing that writes destroys a file."""

import os
import secrets
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from wordspectra.errors import WordspectraError

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Kind:
    """What is being written, and so what may be replaced.

    Attributes:
        name: Completes "it is not ...", such as "a saved corpus".
        matches: Whether an existing file or folder is of this kind. A failure to read it means no.
        check_name: Raises for a name that this kind cannot be written under.
        files: For an export that is a folder, the names of its files.
        passed_over: Whether reading a folder of texts skips such a file, so that it may lie there.
    """

    name: str
    matches: Callable[[Path], bool]
    check_name: Callable[[Path], object] = lambda path: None
    files: tuple[str, ...] = ()
    passed_over: bool = False


@dataclass(frozen=True)
class Output:
    """A path with the terms on which it is written. It serves wherever a path does.

    Attributes:
        inputs: The files and folders that the result is made from; `-` is standard input.
            Whatever is not a path, such as None, is ignored.
        force: Replace a file that would be refused.
        mode: The widest permissions that the file may have.
    """

    path: PathLike
    inputs: Iterable[object] = ()
    force: bool = False
    mode: int = 0o777

    def __post_init__(self) -> None:
        paths = [os.fspath(item) for item in self.inputs if isinstance(item, str | os.PathLike)]
        object.__setattr__(self, "inputs", tuple(paths))

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    __str__ = __fspath__

    def check(self, kind: Kind) -> None:
        """Raise unless the path can be written, and whatever is there may be replaced."""
        path = Path(self).expanduser()
        kind.check_name(path)
        with naming_failures(self):
            files = _files_to_write(path, kind)
            if not self.force and (reason := self._objection(path, files, kind)):
                raise refusal(self, reason)

    def _objection(self, path: Path, files: list[Path], kind: Kind) -> str | None:
        present = [file for file in files if file.exists()]
        targets = [target.stat() for target in (path, *present)] if present else []
        folders = [folder.stat() for folder in resolved(path).parents]
        for name, status in self._existing_inputs():
            if any(os.path.samestat(status, target) for target in targets):
                return "it is an input" if name == str(self) else f"it is also read, as {name}"
            if not kind.passed_over and any(os.path.samestat(status, f) for f in folders):
                return f"it is inside the input {name}, and would be read with it"
        for pattern in (str(name) for name in self.inputs if "*" in str(name)):
            if not kind.passed_over and resolved(path).match(str(resolved(pattern))):
                return f"it matches the input {pattern}, and would be read with it"
        # The second test is for the superuser, whom the system lets write anything.
        if any(not os.access(f, os.W_OK) or not f.stat().st_mode & 0o222 for f in present):
            return "it is read-only"
        if any(file.stat().st_size for file in present):
            with suppress(WordspectraError, OSError):
                if present == files and kind.matches(path):
                    return None
            return f"it exists, and is not {kind.name}"
        return None

    def _existing_inputs(self) -> Iterator[tuple[str, os.stat_result]]:
        for name in map(str, self.inputs):
            with suppress(OSError, ValueError, RuntimeError):  # a URL, a named set, a closed stream
                if name != "-":
                    yield name, Path(name).expanduser().stat()
                elif sys.stdin:
                    yield "standard input", os.fstat(sys.stdin.fileno())


def check_outputs(
    *outputs: tuple[PathLike | None, Kind], inputs: Iterable[object], force: bool
) -> None:
    """Refuse now, before any work is spent, what writing would refuse later.

    Args:
        outputs: Each path, or None where it was not asked for, with what will be written there.
        inputs: As for `Output`: everything that is read, the files that options name included.
        force: Let a file be replaced that is of another kind, is read-only or is an input.
    """
    inputs, taken = list(inputs), set()
    for path, kind in outputs:
        if path is not None:
            Output(path, inputs, force).check(kind)
            if resolved(path) in taken:
                raise WordspectraError(f"{path} is named for two outputs: give each its own file")
            taken.add(resolved(path))


def refusal(path: PathLike, reason: str) -> WordspectraError:
    return WordspectraError(f"not writing {path}: {reason}. Choose another name, or give --force")


def resolved(path: PathLike) -> Path:
    """Where writing to `path` lands: through links, as `open` would."""
    return Path(os.path.realpath(Path(path).expanduser()))


def temporary_beside(target: Path) -> Path:
    return target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.part")


@contextmanager
def naming_failures(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WordspectraError(f"cannot write {path}: {error.strerror or error}") from error


def _files_to_write(path: Path, kind: Kind) -> list[Path]:
    """They are checked for what not even `force` can get past."""
    is_folder = bool(kind.files) and path.exists()
    if is_folder and not path.is_dir():
        raise WordspectraError(f"this format is a folder, but {path} is a file: give another name")
    files = [path / name for name in kind.files] if is_folder else [path]
    for file in files:
        folder = resolved(file).parent
        if file.exists() and not file.is_file():
            raise WordspectraError(f"cannot write {file}: it is a folder or a device; name a file")
        if not folder.is_dir():
            raise WordspectraError(f"cannot write {file}: create the folder {folder} first")
        (probe := temporary_beside(resolved(file))).touch(exist_ok=False)
        probe.unlink()
    return files
