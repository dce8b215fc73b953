"""Vectors in 8 bits a component."""

import numpy as np

from wordspectra.arrays import Floats, Ints
from wordspectra.runtime.threads import blocks

_LARGEST = 127
_BLOCK_VALUES = 1 << 18


def quantized(matrix: Floats) -> tuple[Ints, Floats]:
    """Codes, (n, dim) in int8, and a scale for each row: `codes * scales[:, None]` is near it."""
    codes, scales = np.empty(matrix.shape, np.int8), np.empty(len(matrix), np.float32)
    for block in blocks(len(matrix), max(_BLOCK_VALUES // matrix.shape[1], 1)):
        rows = matrix[block]
        peaks = np.abs(rows).max(axis=1, keepdims=True)
        codes[block] = np.rint(rows / np.where(peaks > 0, peaks, 1) * _LARGEST)
        scales[block] = peaks[:, 0] / _LARGEST
    return codes, scales
