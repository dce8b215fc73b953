"""Fitted maps from one space to another, on plain matrices. Every method is used through these."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordspectra.arrays import Floats, Ints
from wordspectra.errors import WordspectraError
from wordspectra.formats.container import read_container, stored_kind, write_container
from wordspectra.linalg.anchors import Anchors
from wordspectra.linalg.norms import unit_rows
from wordspectra.refinement import manifolds
from wordspectra.refinement.linear import fit_linear, moments
from wordspectra.refinement.settings import (
    MANIFOLD_METHODS,
    Settings,
    as_options,
    check_fit_size,
    resolve,
)
from wordspectra.runtime.atomic import PathLike
from wordspectra.runtime.outputs import Output
from wordspectra.runtime.threads import blocks, ordered_map, single_threaded_blas

KIND = "map"
MAP = stored_kind(KIND)
_VERSION = 2
_BLOCK_ROWS = 1024
_BLOCK_CELLS = 1 << 20  # of rows by window rows
_SAME_DIRECTION = 1e-6
_MANIFOLDS = {
    "lle": (manifolds.fit_lle, manifolds.place_linearly),
    "mlle": (manifolds.fit_mlle, manifolds.place_linearly),
    "isomap": (manifolds.fit_isomap, manifolds.place_by_geodesics),
}


@dataclass(frozen=True, repr=False, eq=False)
class Map:
    """What `fit` learnt: the method's `settings`, and named `arrays`."""

    settings: Settings
    arrays: Mapping[str, Floats]

    @classmethod
    def identity(cls, dim: int) -> Map:
        """The map that changes nothing."""
        settings = resolve("center", {}, (2, dim))
        return cls(settings, {"mean": np.zeros(dim), "matrix": np.eye(dim)})

    @property
    def input_dim(self) -> int:
        return self.arrays["window" if "window" in self.arrays else "mean"].shape[-1]

    def transform(
        self,
        matrix: Floats,
        *,
        threads: int | None = None,
        advance: Callable[[int], None] = lambda rows: None,
    ) -> Floats:
        """Map (n, input_dim) to (n, dim) in float32. Zero rows stay zero.

        It works a block at a time, and tells `advance` the number of rows in each.
        """
        matrix = _as_matrix(matrix)
        if matrix.shape[1] != self.input_dim:
            raise WordspectraError(
                f"the map takes vectors of {self.input_dim} dimensions, not {matrix.shape[1]}: "
                "apply it to vectors from the space that it was fitted on"
            )
        result = np.empty((len(matrix), self.settings["dim"]), np.float32)
        size = min(_BLOCK_ROWS, _BLOCK_CELLS // len(self.arrays.get("window", [0])))

        def fill(block: slice) -> int:
            points = _finite(matrix[block])
            result[block] = place(points)
            result[block][~points.any(axis=1)] = 0
            return len(points)

        with single_threaded_blas():
            place = self._placer()
            for done in ordered_map(fill, blocks(len(matrix), size), threads):
                advance(done)
        return result

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write a file for `load_map`. Without `force`, it replaces nothing but another map."""
        write_container(
            Output(path, force=force), KIND, _VERSION, {"settings": self.settings}, self.arrays
        )

    def __repr__(self) -> str:
        return f"<Map from {self.input_dim} dimensions: {as_options(self.settings)}>"

    def _placer(self) -> Callable[[Floats], Floats]:
        method = self.settings["method"]
        if method not in MANIFOLD_METHODS:
            mean, matrix = (self.arrays[name].astype(np.float32) for name in ("mean", "matrix"))
            return lambda points: (points - mean) @ matrix
        window = Anchors(self.arrays["window"], self.settings["neighbors"])
        return _MANIFOLDS[method][1](window, self.arrays)


def fit(
    matrix: Floats,
    method: str,
    *,
    order: Ints | None = None,
    threads: int | None = None,
    **options: float | None,
) -> Map:
    """Fit a method on a window of the rows of `matrix`, of shape (words, dim).

    Args:
        method: Any method of `refine` but "auto", which needs words.
        order: The rows from most frequent to least; by default, as they stand.
        options: `start`, `length`, `dim` and the method's own, as for `refine`.
    """
    matrix = _as_matrix(matrix)
    settings = resolve(method, options, matrix.shape)
    check_fit_size(settings)
    rows = np.arange(settings["start"], settings["start"] + settings["length"])
    rows = rows if order is None else order[rows]

    def read(chosen: Ints) -> Floats:
        return _finite(matrix[chosen])

    with single_threaded_blas():
        if method not in MANIFOLD_METHODS:
            return Map(settings, fit_linear(moments(read, rows, threads), settings))
        unit = unit_rows(read(rows).astype(np.float64))
        if np.ptp(unit, axis=0).max() < _SAME_DIRECTION:
            raise WordspectraError("all of the window's vectors point one way: move --start")
        window = Anchors(unit, settings["neighbors"])
        arrays = _MANIFOLDS[method][0](window, settings["dim"], threads)
        return Map(settings, {"window": unit, **arrays})


def load_map(path: PathLike) -> Map:
    """Read a map that `Map.save` or `refine --save-map` wrote."""
    container = read_container(path, KIND, _VERSION)
    arrays = dict(container.arrays)
    try:
        options = dict(container.header["settings"])
        fitted = Map(options.copy(), arrays)
        shape = options["start"] + options["length"], fitted.input_dim
        whole = resolve(options.pop("method"), options, shape) == fitted.settings
        found = {name: array.shape for name, array in fitted.arrays.items()}
        whole &= found == _shapes(fitted.settings, fitted.input_dim)
        whole &= all(x.dtype.kind == "f" and np.isfinite(x).all() for x in fitted.arrays.values())
    except LookupError, TypeError, ValueError:
        whole = False
    if not whole:
        raise WordspectraError(f"{path} is a damaged map: fit it again")
    return fitted


def _shapes(settings: Mapping[str, Any], input_dim: int) -> dict[str, tuple[int, ...]]:
    method, length, dim = settings["method"], settings["length"], settings["dim"]
    if method not in MANIFOLD_METHODS:
        return {"mean": (input_dim,), "matrix": (input_dim, dim)}
    shapes: dict[str, tuple[int, ...]] = {"window": (length, input_dim), "embedding": (length, dim)}
    return shapes | ({"geodesics": (length, length)} if method == "isomap" else {})


def _as_matrix(matrix: Floats) -> Floats:
    matrix = np.asarray(matrix)
    if matrix.ndim != 2 or matrix.dtype.kind not in "fiu":
        raise WordspectraError(f"expected numbers of shape (words, dim), not {matrix.shape}")
    return matrix


def _finite(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise WordspectraError("the vectors hold NaN or infinity: remove or remake those rows")
    return values
