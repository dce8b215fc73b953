"""The orthogonal Procrustes problem."""

import numpy as np

from wordspectra.arrays import Floats


def best_rotation(source: Floats, target: Floats) -> Floats:
    """The R that brings `source @ R` closest to `target` and keeps lengths and angles.

    `source` is (n, d) and `target` (n, e), with d <= e. R is (d, e), and may mirror.
    """
    left, _, right = np.linalg.svd((source.T @ target).astype(np.float64), full_matrices=False)
    return (left @ right).astype(source.dtype)
