"""The matrix of a native file, which stays on disk while only a few of its rows are wanted."""

from typing import Any

import numpy as np

from wordspectra.arrays import Floats, Ints
from wordspectra.formats.stored_arrays import StoredArray, block_count


class StoredMatrix:
    """The first `length` rows of `values`, times `scales` if they are quantised, in float32."""

    def __init__(self, values: StoredArray, scales: StoredArray | None, length: int) -> None:
        self.shape = length, values.shape[1]
        self._source: tuple[StoredArray, StoredArray | None] | Floats = values, scales
        # Each row costs a block, so after this many it would have been cheaper to read them all.
        self._reads_left = block_count(values.nbytes * length // max(values.shape[0], 1))

    def load(self) -> Floats:
        """Every row. They are kept, and the file is let go."""
        if isinstance(source := self._source, tuple):
            source = self._source = _read(*source, 0, self.shape[0])
        return source

    def __getitem__(self, rows: int | Ints) -> Floats:
        """A row, or an array of them."""
        if isinstance(source := self._source, tuple):
            self._reads_left -= np.size(rows)
            if self._reads_left >= 0:
                found = [_read(*source, row, row + 1) for row in np.ravel(rows).tolist()]
                return np.array(found, np.float32).reshape(*np.shape(rows), self.shape[1])
        return self.load()[rows]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.load(), dtype, copy=copy)

    def __reduce__(self) -> tuple[Any, ...]:
        return np.asarray, (self.load(),)  # an open file cannot be copied or sent elsewhere


def _read(values: StoredArray, scales: StoredArray | None, start: int, stop: int) -> Floats:
    rows = values.read_rows(start, stop).astype(np.float32, copy=False)
    if scales is not None:
        rows *= scales.read_rows(start, stop)[:, None]
    return rows
