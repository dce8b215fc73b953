"""Vectors in 8 bits a component."""

import numpy as np

from wordspectra.arrays import Floats, Ints
from wordspectra.runtime.threads import blocks, ordered_map

LARGEST_CODE = 127
_BLOCK_VALUES = 1 << 17


def quantized(matrix: Floats, threads: int | None = None) -> tuple[Ints, Floats]:
    """Codes, (n, dim) in int8, and a scale for each row: `codes * scales[:, None]` is near it."""
    codes, scales = np.empty(matrix.shape, np.int8), np.empty(len(matrix), np.float32)

    def fill(block: slice) -> None:
        peaks = np.abs(matrix[block]).max(axis=1)
        rows = matrix[block] / np.where(peaks > 0, peaks, 1)[:, None]
        rows *= LARGEST_CODE
        codes[block], scales[block] = np.rint(rows, out=rows), peaks / LARGEST_CODE

    list(ordered_map(fill, blocks(len(matrix), max(_BLOCK_VALUES // matrix.shape[1], 1)), threads))
    return codes, scales
