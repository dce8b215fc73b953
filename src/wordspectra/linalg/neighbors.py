"""Exact nearest neighbours by cosine, in tiles that stay in the processor's cache."""

import math
from functools import partial

import numpy as np

from wordspectra.arrays import Floats, Ints
from wordspectra.linalg.norms import inverse_lengths, unit_rows
from wordspectra.runtime.threads import blocks, ordered_map, single_threaded_blas, thread_count

_FEW_QUERIES = 16
_QUERY_BLOCKS = 32  # to share among threads, where that leaves each of a good size
_SMALLEST_BLOCK, _LARGEST_BLOCK = 256, 1024
_TILE_ROWS = 1024
_FOLDS = 16
_SPAN_VALUES = 1 << 22  # of the matrix, scaled once for all the queries
_NO_PAIRS = np.empty((2, 0), np.int64)


def top_k(
    queries: Floats,
    matrix: Floats,
    k: int,
    *,
    scales: Floats | None = None,
    among: Ints | None = None,
    left_out: Ints = _NO_PAIRS,
    threads: int | None = None,
) -> tuple[Ints, Floats]:
    """The `k` rows of `matrix` (n, dim) with the highest cosine to each of `queries` (m, dim).

    Neither input need be normalised, and a zero vector has cosine 0 with everything.

    Args:
        scales: `inverse_lengths(matrix)`, for callers that keep it, or that weight the rows.
        among: The rows to search, in ascending order. By default, all.
        left_out: Shape (2, pairs): queries, and a row that each must not find.

    Returns:
        Rows and cosines, each (m, min(k, rows searched)), best first; of equals, the earlier row.
        A query that has fewer rows left is padded with cosines of -inf.
    """
    if scales is None:
        scales = inverse_lengths(matrix)
    if among is not None:
        owners, rows = left_out[:, np.isin(left_out[1], among)]
        left_out, scales = np.stack([owners, np.searchsorted(among, rows)]), scales[among]
    k = min(k, len(scales))
    if not k or not len(queries):
        return np.zeros((len(queries), k), np.int64), np.zeros((len(queries), k), np.float32)
    queries = unit_rows(queries).astype(np.float32, copy=False)
    left_out = left_out[:, np.argsort(left_out[0])]
    size = min(max(len(queries) // _QUERY_BLOCKS, _SMALLEST_BLOCK), _LARGEST_BLOCK)
    searches = [_Search(queries, block, k, left_out) for block in blocks(len(queries), size)]
    spans = blocks(len(scales), _TILE_ROWS * max(_SPAN_VALUES // _TILE_ROWS // matrix.shape[1], 1))

    def rows_of(span: slice) -> Floats:
        return matrix[span if among is None else among[span]]

    with single_threaded_blas():
        if len(queries) <= _FEW_QUERIES:  # share out the rows, and scale only the scores

            def score(span: slice) -> Floats:
                return rows_of(span) @ queries.T * scales[span, None]

            scores = ordered_map(score, spans, min(thread_count(threads), len(spans)))
            for span, tile in zip(spans, scores, strict=True):
                searches[0].offer(np.ascontiguousarray(tile, np.float32), span.start)
        else:  # share out the queries
            for span in spans:
                unit = (rows_of(span) * scales[span, None]).astype(np.float32, copy=False)
                scan = partial(_Search.scan, rows=unit, first=span.start)
                list(ordered_map(scan, searches, min(thread_count(threads), len(searches))))
    for search in searches:
        search.merge()
    keys = np.concatenate([search.keys for search in searches])
    rows, cosines = keys & 0xFFFFFFFF, _scores(keys)
    cosines.clip(-1, 1, out=cosines, where=cosines > -np.inf)
    return rows if among is None else among[rows], cosines


class _Search:
    """The best rows so far for a block of queries, as `_keys` in order, (queries, k).

    A tile's rows are folded onto each other by their maximum. Only where that passes a query's k-th
    best, which soon becomes rare, are the scores looked at twice.
    """

    def __init__(self, queries: Floats, block: slice, k: int, left_out: Ints) -> None:
        self.queries, self.k = queries[block], k
        self._bar = np.full(len(self.queries), -np.inf, np.float32)
        self.keys = _keys(self._bar, np.zeros(len(self._bar), np.int64))[:, None].repeat(k, axis=1)
        owners, rows = left_out[:, slice(*np.searchsorted(left_out[0], [block.start, block.stop]))]
        by_row = np.argsort(rows)
        self._left_out = rows[by_row], owners[by_row] - block.start
        self._found: list[tuple[Ints, Floats]] = []
        self._found_count = 0

    def scan(self, rows: Floats, first: int) -> None:
        """Take in the unit-length rows from `first` on."""
        for tile in blocks(len(rows), _FOLDS * max(_TILE_ROWS // _FOLDS, self.k // 4)):
            self.offer(rows[tile] @ self.queries.T, first + tile.start)

    def offer(self, scores: Floats, first: int) -> None:
        """Take in the scores, (rows, queries), of the rows from `first` on."""
        count, width = scores.shape
        left_out, owners = self._left_out
        start, stop = left_out.searchsorted([first, first + count])
        if start < stop:
            scores[left_out[start:stop] - first, owners[start:stop]] = -np.inf
        folded = scores.reshape(math.gcd(count, _FOLDS), -1)
        maxima = folded.max(axis=0).reshape(-1, width)
        if first == 0 and count > self.k:
            sample = maxima if len(maxima) > 2 * self.k else scores
            self._bar = np.nextafter(np.partition(sample, -self.k, axis=0)[-self.k], -np.inf)
        columns = np.flatnonzero(maxima > self._bar)
        close = folded.take(columns, axis=1)
        passed = np.flatnonzero(close > self._bar[columns % width])
        folds, places = np.divmod(passed, len(columns))
        cells = folds * maxima.size + columns[places] + first * width
        self._found.append((cells, close.take(passed)))
        self._found_count += len(cells)
        if self._found_count >= self.keys.size:
            self.merge()

    def merge(self) -> None:
        """Sort what was found into `keys`."""
        if not self._found_count:
            return
        cells, scores = map(np.concatenate, zip(*self._found, strict=True))
        rows, queries = np.divmod(cells, len(self.queries))
        counts = np.bincount(queries, minlength=len(self.queries))
        found = np.full((len(counts), counts.max()), np.iinfo(np.int64).max)
        by_query = np.argsort(queries.astype(np.uint16), kind="stable")  # a radix sort
        found[np.arange(counts.max()) < counts[:, None]] = _keys(scores, rows)[by_query]
        self.keys = np.sort(np.hstack([self.keys, found]))[:, : self.k].copy()
        self._bar = _scores(self.keys[:, -1])
        self._found, self._found_count = [], 0


def _keys(scores: Floats, rows: Ints) -> Ints:
    """Integers that sort the highest score first, and of equals the earlier row."""
    return _ordered((0 - scores).view(np.int32)).astype(np.int64) << 32 | rows  # and never -0


def _scores(keys: Ints) -> Floats:
    return 0 - _ordered((keys >> 32).astype(np.int32)).view(np.float32)


def _ordered(bits: Ints) -> Ints:
    """The bits of floats as integers in the same order. It is its own inverse."""
    return bits ^ (bits >> 31) & 0x7FFFFFFF
