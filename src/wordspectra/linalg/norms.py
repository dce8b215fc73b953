"""Unit length."""

import numpy as np

from wordspectra.arrays import Floats


def inverse_lengths(matrix: Floats) -> Floats:
    """One over the length of each row of an (n, dim) matrix; zero for a zero row."""
    limits = np.finfo(matrix.dtype)
    with np.errstate(all="ignore"):
        squares = np.einsum("ij,ij->i", matrix, matrix)
        inverses = 1 / np.sqrt(squares)
        # Squares leave the range of float32 long before the values do.
        extreme = (squares < limits.tiny / limits.eps) | np.isinf(squares)
        if extreme.any():
            lengths = np.linalg.norm(matrix[extreme].astype(np.float64), axis=1)
            inverses[extreme] = np.where(lengths < limits.tiny, 0, 1 / lengths)
    return inverses


def unit_rows(matrix: Floats) -> Floats:
    """A copy of an (n, dim) matrix with rows of length one. Zero rows stay zero."""
    matrix = matrix.astype(np.result_type(matrix, np.float32), copy=False)
    return matrix * inverse_lengths(matrix)[:, None]
