"""Exact nearest neighbours of one vector at a time.

A lone query is bound by how fast the matrix can be read. Once enough have come to pay for it, an
8-bit copy is read in its place, and only the rows within its rounding error of the best are
scored in full.
"""

import math
from collections.abc import Sequence
from contextlib import nullcontext

import numpy as np

from wordspectra.arrays import Floats, Ints
from wordspectra.linalg.quantizing import LARGEST_CODE, quantized
from wordspectra.runtime.threads import blocks, ordered_map, single_threaded_blas, thread_count

QUERIES_PER_COPY = 40  # making the copy costs about as much as this many queries
_SMALLEST_COPIED = 1 << 20  # values; fewer stay in the processor's cache
_SMALLEST_SHARE = 1 << 23  # values; fewer are not worth a thread
_ROUNDING = 1e-4  # of a cosine in float32, generously
_GROUP = 4  # the kernel multiplies by four rows at once, whether or not it is given four
_FOLDS = 32
_LOWEST = float(np.finfo(np.float32).min)


class SingleSearch:
    """Searches the rows of `matrix`, (n, dim) in float32. `scales` is `inverse_lengths` of it."""

    def __init__(self, matrix: Floats, scales: Floats) -> None:
        self._matrix, self._scales = matrix, scales
        self._zero_rows = np.flatnonzero(scales == 0)
        self._queries = 0
        self._copy: _EightBitCopy | None = None

    def top_k(
        self,
        query: Floats,
        k: int,
        left_out: Sequence[int] | Ints,
        weights: Floats | None = None,
        threads: int | None = None,
    ) -> tuple[Ints, Floats]:
        """The best `k` rows for a unit `query`, and their scores; of equals, the earlier row.

        A score is the cosine, times the row's entry of `weights`, which is at most 1. Zero rows and
        those in `left_out` are never among them.
        """
        scores, error = self._rough_cosines(query, threads)
        if weights is not None:
            scores *= weights
        scores.put(left_out, -np.inf)
        if len(self._zero_rows):
            scores.put(self._zero_rows, -np.inf)
        rows = (scores >= max(_at_most_kth(scores, k) - 2 * error, _LOWEST)).nonzero()[0]
        exact = np.vecdot(self._matrix.take(rows, axis=0), query)
        exact *= self._scales[rows] if weights is None else self._scales[rows] * weights[rows]
        best = (-exact).argsort(kind="stable")[:k]
        exact = exact[best]
        if len(best) and (exact[0] > 1 or exact[-1] < -1):  # by rounding
            exact = exact.clip(-1, 1)
        return rows[best], exact

    def _rough_cosines(self, query: Floats, threads: int | None) -> tuple[Floats, float]:
        """The cosine of every row, and how far any may be out, both times some constant."""
        self._queries += 1
        is_due = self._queries == QUERIES_PER_COPY and self._matrix.size >= _SMALLEST_COPIED
        if is_due and _has_8_bit_products():
            self._copy = _EightBitCopy(self._matrix, self._scales, threads)
        if self._copy is not None:
            return self._copy.cosines(query, threads)
        with nullcontext() if threads is None else single_threaded_blas():
            products = self._matrix.dot(query)
        products *= self._scales
        return products, _ROUNDING


def _has_8_bit_products() -> bool:
    """Without such instructions the copy is no faster, and on old x86 NumKong crashes on import."""
    features = np.show_config("dicts").get("SIMD Extensions", {})
    present = {*features.get("baseline", ()), *features.get("found", ())}
    return bool(present & {"AVX512_ICL", "ASIMDDP"})


def _at_most_kth(scores: Floats, k: int) -> float:
    """A little under the k-th highest score, found faster: that among the maxima of groups."""
    groups = len(scores) // _FOLDS
    if groups > 4 * k:
        highest = np.maximum.reduce(scores[: groups * _FOLDS].reshape(_FOLDS, groups))
    else:
        highest = scores.copy()
    place = max(len(highest) - k, 0)
    highest.partition(place)
    return float(highest[place])


class _EightBitCopy:
    """The rows at unit length, each rounded to whole steps of its own size."""

    def __init__(self, matrix: Floats, scales: Floats, threads: int | None) -> None:
        count, dim = matrix.shape
        codes, steps = quantized(matrix, threads)
        codes.resize((count + -count % _GROUP, dim), refcheck=False)
        self._groups = codes.reshape(-1, _GROUP * dim)
        self._steps = steps * scales
        self._half_diagonal = math.sqrt(dim) / 2  # rounding moves a vector this many steps at most
        self._error = float(self._steps.max()) * self._half_diagonal

    def cosines(self, query: Floats, threads: int | None) -> tuple[Floats, float]:
        """As `_rough_cosines`."""
        import numkong

        step = abs(float(query[np.abs(query).argmax()])) / LARGEST_CODE  # quicker than max
        # A block-diagonal matrix of the query gives a product for each row of a group.
        diagonal = np.zeros((_GROUP * _GROUP, len(query)), np.int8)
        diagonal[:: _GROUP + 1] = np.rint(query / step).astype(np.int8)
        packed = numkong.dots_pack(diagonal.reshape(_GROUP, -1))

        def multiply(part: slice) -> Ints:
            return np.asarray(numkong.dots_packed(self._groups[part], packed))

        if (shares := self._groups.size // _SMALLEST_SHARE) > 1:
            shares = min(shares, thread_count(threads))
            parts = blocks(len(self._groups), math.ceil(len(self._groups) / shares))
            products = np.concatenate(list(ordered_map(multiply, parts, shares)))
        else:
            products = multiply(slice(None))
        cosines = products.ravel()[: len(self._steps)].astype(np.float32)
        cosines *= self._steps
        error = self._error + (1 + self._error) * step * self._half_diagonal + _ROUNDING
        return cosines, error / step
