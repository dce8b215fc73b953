"""The weights of Locally Linear Embedding, without a k x k factorisation for each point.

For k neighbours with mean m, centred rows A and scatter C = A'A, the weights that sum to one and
best rebuild x are 1/k + A v, where (C + r I) v = x - m and r = 0.001 (trace C + k |x - m|^2). That
is the solution of Roweis and Saul (2000) with scikit-learn's regulariser.

The weights are only ever used to blend values given for the window's rows, so each solver is a
function from neighbourhoods to blends. With the identity as values, the blends are the weights.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from wordspectra.arrays import Flags, Floats
from wordspectra.linalg.anchors import Anchors, Neighborhoods

Blender = Callable[[Neighborhoods], Floats]

REGULARIZER = 1e-3
_MAX_STEPS = 400  # the regulariser holds the condition number to about 1,000
# Of the squared residual.
_TOLERANCE = {np.dtype(np.float32): 2e-11, np.dtype(np.float64): 1e-22}


def blender(window: Anchors, values: Floats) -> Blender:
    """The cheapest solver for these sizes. It works in the precision of `values`, (length, any)."""
    (length, dim), k = window.rows.shape, window.neighbors
    if k == length - 1:
        return _AllButOne(window, values)
    if k * k < length * (dim + 25) / 3:
        from wordspectra.linalg.few_neighbors import few_neighbors_blender  # loads Numba

        return few_neighbors_blender(
            window, values, REGULARIZER, _TOLERANCE[values.dtype], _MAX_STEPS
        )
    return _ConjugateGradients(window, values)


class _InPrincipalAxes:
    """The window, centred and turned so that its scatter is diagonal."""

    def __init__(self, window: Anchors, values: Floats) -> None:
        self.dtype: np.dtype[Any] = values.dtype
        self.k = window.neighbors
        self.values = values
        mean = window.rows.mean(axis=0)
        centred = window.rows - mean
        self.mean = mean.astype(self.dtype)
        scatter, axes = np.linalg.eigh(centred.T @ centred)
        self.scatter = np.maximum(scatter, 0).astype(self.dtype)
        self.axes = axes.astype(self.dtype)
        self.rows = (centred @ axes).astype(self.dtype)
        self.squares = _dots(self.rows, self.rows)

    def turn(self, points: Floats) -> Floats:
        return (points - self.mean) @ self.axes

    def ridge(self, squares: Floats, mean_squares: Floats, offsets: Floats) -> Floats:
        """r, from the neighbours' summed squared lengths, that of their mean, and x - m."""
        trace = squares + self.k * (_dots(offsets, offsets) - mean_squares)
        # Where x and its neighbours coincide, all that is left of the trace is rounding.
        floor = 100 * np.finfo(self.dtype).eps * squares + 1e-20
        return np.maximum(REGULARIZER * trace, floor)


class _AllButOne(_InPrincipalAxes):
    """Without one row e, C is the window's scatter less (1 + 1/k) e e': Sherman-Morrison."""

    def __init__(self, window: Anchors, values: Floats) -> None:
        super().__init__(window, values)
        self.cross_products = self.rows.T @ values
        self.means = self.rows / -self.k
        others = (values.sum(axis=0, dtype=np.float64) - values) / self.k
        self.others, self.surplus = others.astype(self.dtype), (values - others).astype(self.dtype)

    def __call__(self, neighborhoods: Neighborhoods) -> Floats:
        # In place throughout: beside three matrix products, each pass over the block counts.
        absent = neighborhoods.near.argmin(axis=1)
        row, square = self.rows[absent], self.squares[absent]
        solution = self.turn(neighborhoods.points)
        solution -= self.means[absent]
        ridge = self.ridge(self.squares.sum() - square, square / self.k**2, solution)
        diagonal = self.scatter + ridge
        pulled = row / diagonal
        slack = np.maximum(self.k / (self.k + 1) - _dots(row, pulled), np.finfo(self.dtype).eps)
        pulled *= _dots(solution, pulled) / slack
        solution /= diagonal
        solution += pulled
        blends = solution @ self.cross_products
        blends += self.others[absent]
        blends -= _dots(row, solution) * self.surplus[absent]
        return blends


class _ConjugateGradients(_InPrincipalAxes):
    """Solves for a block of points at once, with two products against the window a step.

    The window's own scatter, scaled down to k rows, is close to every C, and so preconditions it.
    """

    def __call__(self, neighborhoods: Neighborhoods) -> Floats:
        near = neighborhoods.near.astype(self.dtype)
        means = near @ self.rows / self.k
        residual = self.turn(neighborhoods.points) - means
        ridge = self.ridge(near @ self.squares, _dots(means, means), residual)
        inverse = 1 / (self.scatter * (self.k / len(self.rows)) + ridge)

        solution = np.zeros_like(residual)
        direction = residual * inverse
        error = _dots(residual, direction)
        enough = error * _TOLERANCE[self.dtype]
        for _ in range(_MAX_STEPS):
            going = error > enough
            if not going.any():
                break
            along = direction @ self.rows.T
            along *= near
            image = (
                along @ self.rows - means * (self.k * _dots(means, direction)) + ridge * direction
            )
            step = _ratio(error, _dots(direction, image), going)
            solution += step * direction
            residual -= step * image
            improved = residual * inverse
            error, previous = _dots(residual, improved), error
            direction = improved + _ratio(error, previous, going) * direction

        weights = solution @ self.rows.T + (1 / self.k - _dots(means, solution))
        return (weights * near) @ self.values


def _dots(first: Floats, second: Floats) -> Floats:
    """Row by row, as a column."""
    return np.einsum("ij,ij->i", first, second)[:, None]


def _ratio(top: Floats, bottom: Floats, where: Flags) -> Floats:
    return np.divide(top, bottom, out=np.zeros_like(top), where=where & (bottom > 0))
