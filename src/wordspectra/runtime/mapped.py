"""Tuples of arrays that wait in a file, and take memory only while they are in use."""

import math
import mmap
import os
import tempfile
import threading
import weakref
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from wordspectra.arrays import Array
from wordspectra.errors import WordspectraError
from wordspectra.runtime.atomic import PathLike

_ALIGNMENT = 64
_FEWEST_MAPPED_BYTES = 1 << 21


class Extent(NamedTuple):
    """Where an array lies in a file."""

    offset: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]

    @property
    def end(self) -> int:
        return self.offset + self.dtype.itemsize * math.prod(self.shape)


class ScratchFile:
    """A file with no name, so that nothing is left behind however the process ends."""

    def __init__(self, folder: PathLike | None) -> None:
        self._folder = folder or tempfile.gettempdir()
        self._lock = threading.Lock()
        self._end = 0
        try:
            with tempfile.TemporaryFile(dir=self._folder) as file:
                self._descriptor = os.dup(file.fileno())
        except OSError as error:
            raise self._refusal(error) from error
        weakref.finalize(self, os.close, self._descriptor)

    def append(self, array: Array) -> Extent:
        with self._lock:
            extent = Extent(self._end, array.dtype, array.shape)
            self._end = extent.end + -extent.end % _ALIGNMENT
            try:
                with open(self._descriptor, "r+b", closefd=False) as file:
                    file.seek(extent.offset)
                    file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
            except OSError as error:
                raise self._refusal(error) from error
        return extent

    def reader(self, build: Callable[..., Any], extents: Sequence[Extent]) -> Callable[[], Any]:
        """A function that gets `extents` anew on each call, and gives `build(*arrays)`."""
        # Each mapping holds a descriptor, and one call may take thousands of small blocks.
        is_small = sum(extent.end - extent.offset for extent in extents) < _FEWEST_MAPPED_BYTES
        return lambda: build(*(map(self._read, extents) if is_small else self._map(extents)))

    def _read(self, extent: Extent) -> Array:
        array = np.empty(extent.shape, extent.dtype)
        with self._lock, open(self._descriptor, "rb", closefd=False) as file:
            file.seek(extent.offset)
            file.readinto(array.reshape(-1).view(np.uint8).data)
        return array

    def _map(self, extents: Sequence[Extent]) -> list[Array]:
        filled = [extent for extent in extents if extent.end > extent.offset]
        start = min(extent.offset for extent in filled)
        start -= start % mmap.ALLOCATIONGRANULARITY
        length = max(extent.end for extent in filled) - start
        # Copy-on-write, since Numba compiles each kernel again for read-only arrays.
        view = mmap.mmap(self._descriptor, length, access=mmap.ACCESS_COPY, offset=start)
        return [
            np.ndarray(each.shape, each.dtype, view, each.offset - start if each in filled else 0)
            for each in extents
        ]

    def _refusal(self, error: OSError) -> WordspectraError:
        return WordspectraError(
            f"cannot write to the scratch folder {self._folder}: {error.strerror}; "
            "name another with --scratch"
        )
