"""Places on a flat map for a few vectors."""

import numpy as np

from wordspectra.arrays import Floats, Ints
from wordspectra.linalg.norms import unit_rows

_STEPS = 60
# Closest pairs are drawn together: the page ties them with lines, and short lines cross less.
_TIE_LENGTH, _TIE_WEIGHT = 0.3, 12
_SHORTEST = 0.15  # of the mean distance, so that twins do not hide each other


def lay_out(vectors: Floats) -> tuple[Floats, Ints]:
    """(n, 2) places whose distances follow 1 - cosine, and for each row the closest other row.

    Classical scaling gives the start, and stress majorisation, weighted to near pairs, the rest.
    """
    size = len(vectors)
    if size == 1:
        return np.zeros((1, 2)), np.zeros(1, np.int64)
    unit = unit_rows(vectors.astype(np.float64))
    distances, apart = 1 - unit @ unit.T, ~np.eye(size, dtype=bool)
    closest = np.where(apart, distances, np.inf).argmin(axis=1)
    wanted = np.maximum(distances / max(distances[apart].mean(), 1e-9), _SHORTEST) * apart

    centring = np.eye(size) - 1 / size
    values, axes = np.linalg.eigh(centring @ wanted**2 @ centring / -2)
    places = axes[:, :-3:-1] * np.sqrt(values[:-3:-1].clip(0))
    places += 1e-3 * np.random.default_rng(0).standard_normal(places.shape)  # parts twins
    weights = apart / np.maximum(wanted, _SHORTEST) ** 2
    tied = np.arange(size) == closest[:, None]
    tied |= tied.T
    wanted[tied] = np.maximum(wanted[tied] * _TIE_LENGTH, _SHORTEST)
    weights[tied] *= _TIE_WEIGHT
    inverse = np.linalg.pinv(_laplacian(weights), hermitian=True)
    for _ in range(_STEPS):
        points = places[:, 0] + 1j * places[:, 1]
        actual = np.abs(points[:, None] - points).clip(1e-9)
        places = inverse @ (_laplacian(weights * wanted / actual) @ places)
    return places, closest


def _laplacian(weights: Floats) -> Floats:
    return np.diag(weights.sum(axis=1)) - weights
