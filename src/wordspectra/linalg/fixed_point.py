"""Tables of small integers, which is how the inner loop of training holds vectors.

Row i stands for `table[i] * units[i]`. Component k is word k, read as an int16. Where there are
more components than words, component k + `table.shape[1]` is word k's low byte, moved to the top.
"""

import numpy as np

from wordspectra.arrays import Array, Floats
from wordspectra.linalg.gathers import aligned_zeros, padded_width
from wordspectra.runtime.jit import kernel

LINE_WORDS = 32  # a table's rows are whole cache lines
LARGEST_WORD = 2**15 - 1
_TINY = 1e-15  # its square is still a float32


def byte_table(matrix: Floats) -> tuple[Array, Floats]:
    """A table of two components a word, and its units."""
    table = zero_table(len(matrix), -(-matrix.shape[1] // 2))
    units = np.empty(len(matrix), np.float32)
    _pack(matrix, table, units)
    return table, units


def word_table(matrix: Floats) -> tuple[Array, Floats]:
    """A table of one component a word, and its units."""
    table = zero_table(*matrix.shape)
    units = np.abs(matrix).max(axis=1).clip(_TINY * LARGEST_WORD) / np.float32(LARGEST_WORD)
    table.view(np.int16)[:, : matrix.shape[1]] = np.rint(matrix / units[:, None])
    return table, units


def zero_table(height: int, words: int) -> Array:
    return aligned_zeros(height, padded_width(words, LINE_WORDS) // 2).view(np.uint16)


def as_floats(table: Array, units: Floats, width: int) -> Floats:
    """The first `width` components of each row."""
    matrix = np.empty((len(table), width), np.float32)
    _unpack(table, np.ascontiguousarray(units), matrix)
    return matrix


@kernel
def _pack(matrix: Floats, table: Array, units: Floats) -> None:
    half = table.shape[1]
    padded = np.zeros(2 * half, np.float32)
    highs, lows, bits = padded[:half], padded[half:], padded.view(np.int32)
    for row in range(len(table)):
        for k in range(matrix.shape[1]):
            padded[k] = matrix[row, k]
        largest = np.int32(0)
        for k in range(len(bits)):  # as integers, whose maximum the compiler can vectorise
            largest = np.int32(max(largest, np.int32(bits[k] & 0x7FFF_FFFF)))
        units[row] = max(float(np.int32(largest).view(np.float32)) / (127 * 256), _TINY)
        factor = np.float32(1 / 256) / units[row]
        for k in range(half):
            low = np.int32(np.int32(np.rint(lows[k] * factor)) & 0xFF)
            # The high one is read without masking, so it is rounded with the low one in place.
            high = np.int32(np.rint(highs[k] * factor - np.float32(low) / np.float32(256)))
            table[row, k] = high << 8 | low


@kernel
def _unpack(table: Array, units: Floats, matrix: Floats) -> None:
    for row in range(len(table)):
        highs, lows, unit = matrix[row, : table.shape[1]], matrix[row, table.shape[1] :], units[row]
        for k in range(len(highs)):
            highs[k] = np.float32(np.int16(table[row, k])) * unit
        for k in range(len(lows)):
            lows[k] = np.float32(np.int16(table[row, k] << 8)) * unit
