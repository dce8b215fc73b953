"""Row blocks of a sparse matrix, and their products with dense ones."""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from wordspectra.arrays import Array, Bytes, Floats, Ints
from wordspectra.linalg.gathers import ROWS, add_rows
from wordspectra.runtime.jit import kernel

LARGE = 255


class CountRows(NamedTuple):
    """CSR for counts, nearly all of which fit in a byte: three bytes a cell.

    Attributes:
        counts: LARGE stands for the next entry of `large`, which for row i starts at
            `large_starts[i]`.
        totals: The sum of each row.
    """

    starts: Ints
    columns: Ints
    counts: Bytes
    large_starts: Ints
    large: Ints
    totals: Floats

    def expanded(self, dtype: DTypeLike | None = None) -> SparseRows:
        values = self.counts.astype(dtype or self.large.dtype)
        values[self.counts == LARGE] = self.large
        return SparseRows(self.starts, self.columns, values)


class SparseRows(NamedTuple):
    """CSR: row i has `values[starts[i] : starts[i + 1]]` in those `columns`, which ascend.

    Positions count from the block's own start, so the whole matrix may hold any number of cells.
    """

    starts: Ints
    columns: Ints
    values: Array

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    def row_sums(self) -> Floats:
        sums = np.zeros(self.height)
        filled = np.flatnonzero(np.diff(self.starts))
        sums[filled] = np.add.reduceat(self.values, self.starts[filled], dtype=np.float64)
        return sums

    def times(self, table: Floats) -> Floats:
        """This float32 matrix times a table from `as_table`."""
        out = np.zeros((self.height, table.shape[1]), np.float32)
        _multiply(*self, table, out)
        return out

    def transposed(self, width: int) -> SparseRows:
        out = SparseRows(
            np.zeros(width + 2, np.int64),
            np.empty(len(self.columns), np.uint16 if self.height <= 1 << 16 else np.uint32),
            np.empty_like(self.values),
        )
        _transpose(*self, *out)
        return out._replace(starts=out.starts[:-1])


@kernel
def _multiply(starts: Ints, columns: Ints, values: Floats, table: Array, out: Floats) -> None:
    last_columns, last_values = np.zeros(ROWS, columns.dtype), np.zeros(ROWS, np.float32)
    for row in range(len(out)):
        total, end = out[row], starts[row + 1]
        left = (end - starts[row]) % ROWS
        for first in range(starts[row], end - left, ROWS):
            add_rows(table, columns, first, total, values)
        if left:
            for j in range(ROWS):
                at = np.uint64(end - 1 - min(j, left - 1))
                last_columns[j], last_values[j] = columns[at], values[at] * np.float32(j < left)
            add_rows(table, last_columns, 0, total, last_values)


@kernel
def _transpose(
    starts: Ints, columns: Ints, values: Array, new_starts: Ints, rows: Ints, new_values: Array
) -> None:
    for column in columns:
        new_starts[column + 2] += 1
    for column in range(2, len(new_starts)):
        new_starts[column] += new_starts[column - 1]
    for row in range(len(starts) - 1):
        for i in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            at = np.uint64(new_starts[columns[i] + 1])
            rows[at], new_values[at] = row, values[i]
            new_starts[columns[i] + 1] += 1
