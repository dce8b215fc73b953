"""Sums over each row's neighbours."""

import numpy as np
from scipy.sparse import csr_array

from wordspectra.arrays import Floats, Ints


def weighted_sums(weights: Floats, rows: Ints, matrix: Floats) -> Floats:
    """For `weights` and `rows` of shape (n, k), the (n, dim) sums of weight times `matrix[row]`."""
    starts = np.arange(len(rows) + 1) * rows.shape[1]
    cells = weights.astype(matrix.dtype, copy=False).ravel(), rows.ravel(), starts
    return csr_array(cells, (len(rows), len(matrix))) @ matrix
