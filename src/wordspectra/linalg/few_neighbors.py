"""Compiled loops for points that have few neighbours in a window."""

from collections.abc import Callable
from typing import Any

import numpy as np

from wordspectra.arrays import Floats, Ints
from wordspectra.linalg.anchors import Anchors, Neighborhoods
from wordspectra.runtime.jit import inline, kernel

_UNROLLED = 8
_SMALLEST_RIDGE = 1e-10


def few_neighbors_blender(
    window: Anchors, values: Floats, regularizer: float, tolerance: float, max_steps: int
) -> Callable[[Neighborhoods], Floats]:
    """Blends `values` by LLE's weights, solving among the k neighbours instead of the d axes."""
    rows = window.rows.astype(values.dtype)
    halves = (window.squared_distances / 2).astype(values.dtype)

    def blend(neighborhoods: Neighborhoods) -> Floats:
        indices = neighborhoods.indices
        squares = _squared_distances(neighborhoods.points, rows, indices)
        ridges = np.maximum(regularizer * squares.sum(axis=1), _SMALLEST_RIDGE)
        offsets = _solve(halves, indices, squares / 2, ridges, tolerance, max_steps)
        return _blend(offsets + 1 / window.neighbors, indices, values)

    return blend


def shortest_ways(neighborhoods: Neighborhoods, rows: Floats, geodesics: Floats) -> Floats:
    """From each point to each window row, by way of one of its neighbours: (n, length)."""
    indices = neighborhoods.indices
    squares = _squared_distances(neighborhoods.points, rows, indices)
    return _least_sums(np.sqrt(squares), indices, geodesics)


@kernel
def _squared_distances(points: Floats, rows: Floats, indices: Ints) -> Floats:
    squares = np.zeros(indices.shape, rows.dtype)
    for p in range(len(points)):
        point = points[p]
        for i in range(indices.shape[1]):
            row, total = rows[indices[p, i]], squares[p, i]
            for j in range(len(row)):
                gap = row[j] - point[j]
                total += gap * gap
            squares[p, i] = total
    return squares


@kernel
def _solve(
    halves: Floats, indices: Ints, to_point: Floats, ridges: Floats, tolerance: float, steps: int
) -> Floats:
    """The weights less 1/k, from (A A' + r I) u = A (x - m), by conjugate gradients.

    A A' is the neighbours' half squared distances, centred and negated. Working from distances
    keeps the precision where the neighbours are very close.
    """
    count, k = indices.shape
    padded = k + -k % _UNROLLED
    solutions = np.zeros_like(to_point)
    local = np.zeros((padded, padded), halves.dtype)
    direction, image = np.zeros(padded, halves.dtype), np.zeros(padded, halves.dtype)
    residual = np.zeros(k, halves.dtype)
    cast = halves.dtype.type
    for p in range(count):
        near, solution, ridge = indices[p], solutions[p], ridges[p]
        for i in range(k):
            source, target = halves[near[i]], local[i]
            for j in range(k):
                target[j] = source[near[j]]
            direction[i] = 1 / k
        _multiply(local, direction, image)
        for i in range(k):
            residual[i] = image[i] - to_point[p, i]
        error = _center(residual)
        enough = tolerance * error
        for i in range(k):
            direction[i] = residual[i]
        for _ in range(steps):
            if error <= enough:
                break
            _multiply(local, direction, image)
            level, curvature = cast(_total(image) / k), cast(0)
            for i in range(k):
                image[i] = ridge * direction[i] + level - image[i]
                curvature += direction[i] * image[i]
            if curvature <= 0:  # only rounding is left
                break
            step = error / curvature
            for i in range(k):
                solution[i] += step * direction[i]
                residual[i] -= step * image[i]
            previous, error = error, _center(residual)
            carried = error / previous
            for i in range(k):
                direction[i] = residual[i] + carried * direction[i]
        _center(solution)
    return solutions


@inline
def _total(values: Floats) -> Any:
    total = values.dtype.type(0)
    for i in range(len(values)):
        total += values[i]
    return total


@inline
def _center(values: Floats) -> Any:
    """Subtract the mean, and give the sum of squares."""
    mean, squares = values.dtype.type(_total(values) / len(values)), values.dtype.type(0)
    for i in range(len(values)):
        values[i] -= mean
        squares += values[i] * values[i]
    return squares


@inline
def _multiply(symmetric: Floats, vector: Floats, product: Floats) -> None:
    m, size = symmetric, len(vector)
    for j in range(size):
        product[j] = 0
    for i in range(0, size, _UNROLLED):
        a, b, c, d = vector[i], vector[i + 1], vector[i + 2], vector[i + 3]
        e, f, g, h = vector[i + 4], vector[i + 5], vector[i + 6], vector[i + 7]
        for j in range(size):
            first = a * m[i, j] + b * m[i + 1, j] + c * m[i + 2, j] + d * m[i + 3, j]
            second = e * m[i + 4, j] + f * m[i + 5, j] + g * m[i + 6, j] + h * m[i + 7, j]
            product[j] += first + second


@kernel
def _blend(weights: Floats, indices: Ints, values: Floats) -> Floats:
    blends = np.zeros((len(weights), values.shape[1]), values.dtype)
    for p in range(len(weights)):
        blend = blends[p]
        for i in range(indices.shape[1]):
            weight, value = weights[p, i], values[indices[p, i]]
            for j in range(len(value)):
                blend[j] += weight * value[j]
    return blends


@kernel
def _least_sums(steps: Floats, indices: Ints, onward: Floats) -> Floats:
    least = np.full((len(steps), onward.shape[1]), np.inf, onward.dtype)
    for p in range(len(steps)):
        best = least[p]
        for i in range(indices.shape[1]):
            step, rest = steps[p, i], onward[indices[p, i]]
            for j in range(len(rest)):
                way = step + rest[j]
                best[j] = way if way < best[j] else best[j]
    return least
