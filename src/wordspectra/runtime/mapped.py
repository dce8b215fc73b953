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


class Extent(NamedTuple):
    """Where an array lies in a file."""

    offset: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]

    @property
    def end(self) -> int:
        return self.offset + self.dtype.itemsize * math.prod(self.shape)


class ArrayFile:
    """An open file of arrays. It closes when nothing refers to it."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        weakref.finalize(self, os.close, descriptor)

    def map(self, extent: Extent) -> Array:
        if extent.end == extent.offset:
            return np.empty(extent.shape, extent.dtype)
        start = extent.offset - extent.offset % mmap.ALLOCATIONGRANULARITY
        # Copy-on-write, since Numba compiles each kernel again for read-only arrays.
        view = mmap.mmap(
            self._descriptor, extent.end - start, access=mmap.ACCESS_COPY, offset=start
        )
        return np.ndarray(extent.shape, extent.dtype, view, extent.offset - start)

    def reader(self, build: Callable[..., Any], extents: Sequence[Extent]) -> Callable[[], Any]:
        """A function that maps `extents` anew on each call, and gives `build(*arrays)`."""
        return lambda: build(*map(self.map, extents))


class ScratchFile(ArrayFile):
    """A file with no name, so that nothing is left behind however the process ends."""

    def __init__(self, folder: PathLike | None) -> None:
        self._folder = folder or tempfile.gettempdir()
        self._lock = threading.Lock()
        self._end = 0
        try:
            with tempfile.TemporaryFile(dir=self._folder) as file:
                super().__init__(os.dup(file.fileno()))
        except OSError as error:
            raise self._refusal(error) from error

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

    def _refusal(self, error: OSError) -> WordspectraError:
        return WordspectraError(
            f"cannot write to the scratch folder {self._folder}: {error.strerror}; "
            "name another with --scratch"
        )
