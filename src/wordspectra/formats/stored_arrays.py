"""Arrays in a file of our own, read when they are needed and checked block by block."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from wordspectra.arrays import Array, Bytes
from wordspectra.errors import WordspectraError
from wordspectra.runtime.atomic import PathLike
from wordspectra.runtime.held import HeldFile

BLOCK_BYTES = 1 << 18  # stored files depend on it
checksum = xxh3_64_intdigest


def damaged(path: PathLike, sign: str) -> WordspectraError:
    """The error for a file of ours that is not as it was written. `sign` says how that shows."""
    return WordspectraError(f"{path} is damaged ({sign}): copy or make it again")


def block_count(size: int) -> int:
    return -(-size // BLOCK_BYTES)


def block_checksums(data: Bytes) -> list[int]:
    return [checksum(data[at : at + BLOCK_BYTES].data) for at in range(0, len(data), BLOCK_BYTES)]


@dataclass(frozen=True)
class StoredArray:
    """Where an array lies in a file. Nothing is kept: each read gives a new, writable array.

    Attributes:
        checksums: One for each block, or None in a file of format version 1.
    """

    file: HeldFile
    name: str
    offset: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    checksums: Array | None

    @property
    def nbytes(self) -> int:
        return self.dtype.itemsize * math.prod(self.shape)

    def read(self) -> Array:
        """The whole array."""
        return self._read_bytes(0, self.nbytes).view(self.dtype).reshape(self.shape)

    def read_rows(self, start: int, stop: int) -> Array:
        """Rows `start` to `stop`, of which only the blocks are read."""
        width = self.dtype.itemsize * math.prod(self.shape[1:])
        data = self._read_bytes(start * width, stop * width)
        return data.view(self.dtype).reshape(stop - start, *self.shape[1:])

    def verify(self) -> None:
        """Check every block, in little memory."""
        for start in range(0, self.nbytes, BLOCK_BYTES):
            self._read_bytes(start, start + 1)

    def _read_bytes(self, start: int, stop: int) -> Bytes:
        first = start - start % BLOCK_BYTES
        data = np.empty(min(block_count(stop) * BLOCK_BYTES, self.nbytes) - first, np.uint8)
        for at in range(0, len(data), BLOCK_BYTES):
            self._read_block((first + at) // BLOCK_BYTES, data[at : at + BLOCK_BYTES].data)
        return data[start - first : stop - first]

    def _read_block(self, number: int, block: memoryview) -> None:
        file = self.file
        try:
            is_whole = file.read_into(block, self.offset + number * BLOCK_BYTES)
        except OSError as error:
            raise WordspectraError(f"cannot read {file.path}: {error.strerror}") from error
        if is_whole and self.checksums is not None and checksum(block) == self.checksums[number]:
            return
        if not is_whole or file.has_changed():
            raise WordspectraError(f"{file.path} was overwritten while in use: load it again")
        if self.checksums is not None:
            raise damaged(file.path, f"its array {self.name!r} does not match its checksum")


class LazyArrays(Mapping[str, Array]):
    """Named arrays, each read and checked on first use, and then kept."""

    def __init__(self, stored: Mapping[str, StoredArray]) -> None:
        self._arrays: dict[str, StoredArray | Array] = dict(stored)

    def __getitem__(self, name: str) -> Array:
        array = self._arrays[name]
        if isinstance(array, StoredArray):
            array = self._arrays[name] = array.read()
        return array

    def __contains__(self, name: object) -> bool:
        return name in self._arrays

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)  # an open file cannot be copied or sent to another process
