"""A file that is read once, but whose start can be examined first; and the members of archives."""

# For each of many small files, pathlib would cost more than the reading does.
# ruff: noqa: PTH111, PTH113, PTH123

import os
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property, partial
from itertools import chain
from pathlib import PurePosixPath
from typing import BinaryIO, cast

from wordspectra.formats.text.textfile import (
    ENCODING,
    READ_BYTES,
    as_utf8,
    decode_start,
    decompressed,
    naming_failures,
    open_member,
    open_stored,
)
from wordspectra.runtime.atomic import PathLike

Opener = Callable[[], AbstractContextManager[BinaryIO]]

_START_BYTES = 1 << 18


class Stream:
    """The decompressed content of a file, a pipe, a URL or an archive's member.

    Attributes:
        start: Its first bytes.
        compressed: Whether it is stored compressed.
        in_place: Whether it is an uncompressed local file, which can be opened again at `path`.
    """

    def __init__(
        self, name: PathLike, encoding: str = ENCODING, opener: Opener | None = None
    ) -> None:
        self.name, self.encoding = str(name), encoding
        self.path = os.path.expanduser(name)
        self.in_place = opener is None and os.path.isfile(self.path)
        if self.in_place:  # given the name of a zip, `open_stored` would open what is inside
            opener = cast(Opener, partial(open, self.path, "rb"))
        pieces = _pieces(self.name, opener or partial(open_stored, name))
        self.start, self.compressed = next(pieces, (b"", False))
        self.in_place &= not self.compressed
        self._rest = (piece for piece, _ in pieces)

    @cached_property
    def sample(self) -> str:
        """The start as text, even if it is not text."""
        return decode_start(self.start, self.encoding)[0]

    def content(self) -> Iterator[bytes]:
        return chain([self.start], self._rest)

    def utf8(self) -> Iterator[bytes]:
        return as_utf8(self.content(), self.name, self.encoding)

    def chunks(self) -> Iterator[str]:
        return map(bytes.decode, self.utf8())

    @contextmanager
    def seekable(self, scratch: PathLike | None = None) -> Iterator[BinaryIO]:
        """The file itself, or else a nameless copy of the content in the folder `scratch`."""
        with naming_failures(self.name):
            if self.in_place:
                with open(self.path, "rb") as file:
                    yield file
                return
            with tempfile.TemporaryFile(dir=scratch) as copy:
                copy.writelines(self.content())
                copy.seek(0)
                yield copy


def open_single(path: PathLike, encoding: str) -> Stream:
    """One file. A zip archive that holds no more stands for it."""
    zipped = str(path).lower().endswith(".zip")
    return Stream(path, encoding, partial(open_stored, path) if zipped else None)


def _pieces(name: str, opener: Opener) -> Iterator[tuple[bytes, bool]]:
    with naming_failures(name), opener() as stored, decompressed(stored) as file:
        size = _START_BYTES
        while piece := file.read(size):
            yield piece, file is not stored
            size = READ_BYTES


@contextmanager
def archive_members(stream: Stream, scratch: PathLike | None) -> Iterator[dict[str, Opener]]:
    """A way to open each regular file of a zip or tar archive, by its path within it."""
    with stream.seekable(scratch) as file:
        if stream.start.startswith(b"PK"):
            archive = zipfile.ZipFile(file)
            yield {
                _plain(member.filename): partial(
                    open_member, archive, member.filename, f"{stream.name}/{member.filename}"
                )
                for member in archive.infolist()
                if not member.is_dir() and member.external_attr >> 28 != 0o12  # a link
            }
            return
        with tarfile.open(fileobj=file, mode="r:") as tar:
            yield {
                _plain(member.name): cast(Opener, partial(tar.extractfile, member))
                for member in tar
                if member.isfile()
            }


def _plain(member: str) -> str:
    return str(PurePosixPath(member.replace("\\", "/"))).lstrip("/")
