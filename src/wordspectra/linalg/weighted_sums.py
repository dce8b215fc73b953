"""Sums over each row's neighbours."""

import numpy as np

from wordspectra.arrays import Floats, Ints


def weighted_sums(weights: Floats, rows: Ints, matrix: Floats) -> Floats:
    """For `weights` and `rows` of shape (n, k), the (n, dim) sums of weight times `matrix[row]`."""
    from scipy.sparse import csr_array  # `train` needs it only with a prior

    starts = np.arange(len(rows) + 1) * rows.shape[1]
    cells = weights.astype(matrix.dtype, copy=False).ravel(), rows.ravel(), starts
    return csr_array(cells, (len(rows), len(matrix))) @ matrix
