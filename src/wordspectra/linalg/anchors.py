"""A few thousand points, and which of them are nearest to any other point."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Flags, Floats, Ints
from wordspectra.linalg.norms import unit_rows

_ROUNDING = 1.5e-6  # of a float32 product of vectors no longer than 1


class Neighborhoods(NamedTuple):
    """Unit vectors, (n, dim), and for each a flag on its neighbours, (n, window)."""

    points: Floats
    near: Flags

    @property
    def indices(self) -> Ints:
        """The neighbours' rows, shape (n, neighbours)."""
        count, window = self.near.shape
        flat = np.flatnonzero(self.near).reshape(count, -1)
        return (flat - window * np.arange(count)[:, None]).astype(np.uint32)


class Anchors:
    """`rows` is (length, dim) in float64, each of length 1 or 0; `length` is under 2^16."""

    def __init__(self, rows: Floats, neighbors: int) -> None:
        self.rows = rows
        self.neighbors = neighbors
        self._half_squares = np.einsum("ij,ij->i", rows, rows) / 2
        self._columns = np.ascontiguousarray(rows.T, np.float32)
        self._all_unit = np.allclose(self._half_squares, 0.5, rtol=0, atol=1e-9)

    @cached_property
    def squared_distances(self) -> Floats:
        """Between the window's own rows, shape (length, length)."""
        halves = self._half_squares
        return 2 * np.maximum(halves[:, None] + halves - self.rows @ self.rows.T, 0)

    def own_neighborhoods(self, block: slice) -> Neighborhoods:
        """For a block of the window's own rows. None is its own neighbour."""
        points = self.rows[block]
        closeness = self._closeness(points)
        np.fill_diagonal(closeness[:, block], -np.inf)
        return Neighborhoods(points, self._closest(closeness))

    def neighborhoods(self, vectors: Floats) -> Neighborhoods:
        """For the directions of any vectors, in float32; in float64 where rounding could decide."""
        points = unit_rows(vectors).astype(np.float32, copy=False)
        closeness = points @ self._columns
        if not self._all_unit:
            closeness -= self._half_squares.astype(np.float32)
        left_out = len(self.rows) - self.neighbors
        if left_out == 1:
            near = closeness > closeness.min(axis=1, keepdims=True) + _ROUNDING
        else:
            last = np.partition(closeness, left_out, axis=1)[:, left_out, None]
            near = closeness >= last - _ROUNDING
        counts = near.view(np.uint8).sum(axis=1, dtype=np.uint16)
        if len(unsure := np.flatnonzero(counts != self.neighbors)):
            exact = unit_rows(vectors[unsure].astype(np.float64))
            near[unsure] = self._closest(self._closeness(exact))
        return Neighborhoods(points, near)

    def _closeness(self, points: Floats) -> Floats:
        return points @ self.rows.T - self._half_squares

    def _closest(self, closeness: Floats) -> Flags:
        """Of rows that tie for the last place, the earliest."""
        last = np.partition(closeness, -self.neighbors, axis=1)[:, -self.neighbors, None]
        closer, tied = closeness > last, closeness == last
        room = self.neighbors - closer.sum(axis=1, keepdims=True)
        return closer | (tied & (tied.cumsum(axis=1) <= room))
