"""Maps that shrink or drop principal axes: `(x - mean) @ matrix`."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from wordspectra.arrays import Floats, Ints
from wordspectra.runtime.threads import blocks, ordered_map

_BLOCK_ROWS = 4096
_NEGLIGIBLE = 1e-10


class Moments(NamedTuple):
    mean: Floats
    covariance: Floats


def moments(read: Callable[[Ints], Floats], rows: Ints, threads: int | None) -> Moments:
    """Of the vectors that `read` gives for `rows`, a block at a time."""
    origin = read(rows[:_BLOCK_ROWS]).mean(axis=0, dtype=np.float64)

    def sums(block: slice) -> tuple[Floats, Floats]:
        offsets = read(rows[block]) - origin
        return offsets.sum(axis=0), offsets.T @ offsets

    total, products = np.zeros_like(origin), np.zeros((len(origin), len(origin)))
    for part, part_products in ordered_map(sums, blocks(len(rows), _BLOCK_ROWS), threads):
        total += part
        products += part_products
    shift = total / len(rows)
    return Moments(origin + shift, products / len(rows) - np.outer(shift, shift))


def fit_linear(window: Moments, settings: Mapping[str, Any]) -> dict[str, Floats]:
    """Centring; all-but-the-top (Mu and Viswanath 2018); conceptor negation (Liu, Ungar and Sedoc
    2019); or whitening to a `power`, of which 0 is centring and 1 makes every variance equal."""
    mean, covariance = window
    method = settings["method"]
    if method == "conceptor":  # it damps the mean instead of removing it
        mean, covariance = np.zeros_like(mean), covariance + np.outer(mean, mean)
    variances, axes = np.linalg.eigh(covariance)
    variances, axes = np.maximum(variances[::-1], 0), axes[:, ::-1]
    gains = np.ones_like(variances)
    if method == "conceptor":
        gains = 1 / (1 + settings["aperture"] ** 2 * variances)
    elif method == "whiten":
        real = variances > _NEGLIGIBLE * variances[0]
        gains[real] = (variances[real] / variances.mean()) ** (-settings["power"] / 2)
    first = settings.get("components", 0)
    kept = slice(first, first + settings["dim"])
    matrix = (axes * gains)[:, kept]
    if settings["dim"] == len(mean):  # back to the coordinates that the vectors came in
        matrix = matrix @ axes[:, kept].T
    return {"mean": mean, "matrix": matrix}
