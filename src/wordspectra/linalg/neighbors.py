"""Exact nearest neighbours by cosine, in tiles that stay in the processor's cache."""

from functools import partial

import numpy as np

from wordspectra.arrays import Floats, Ints
from wordspectra.linalg.norms import inverse_lengths, unit_rows
from wordspectra.runtime.threads import blocks, ordered_map, single_threaded_blas, thread_count

_FEW_QUERIES = 16
_QUERY_BLOCK = 256
_TILE_SCORES = 1 << 18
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
    searches = [_Search(queries, part, k, left_out) for part in blocks(len(queries), _QUERY_BLOCK)]
    spans = blocks(len(scales), max(_SPAN_VALUES // matrix.shape[1], 1))

    def rows_of(span: slice) -> Floats:
        return matrix[span if among is None else among[span]]

    with single_threaded_blas():
        if len(queries) <= _FEW_QUERIES:  # share out the rows, and scale only the scores

            def score(span: slice) -> Floats:
                return (rows_of(span) @ queries.T).T * scales[span]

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
    rows = np.concatenate([search.rows for search in searches])
    cosines = np.concatenate([search.scores for search in searches])
    cosines.clip(-1, 1, out=cosines, where=cosines > -np.inf)
    return rows if among is None else among[rows], cosines


class _Search:
    """The best rows so far for a block of queries.

    Only a score above its query's k-th best is looked at twice, and those soon become rare.
    """

    def __init__(self, queries: Floats, block: slice, k: int, left_out: Ints) -> None:
        self.queries = queries[block]
        self.k = k
        self.rows: Ints = np.zeros((len(self.queries), k), np.int64)
        self.scores: Floats = np.full((len(self.queries), k), -np.inf, np.float32)
        owners, rows = left_out[:, slice(*np.searchsorted(left_out[0], [block.start, block.stop]))]
        by_row = np.argsort(rows)
        self._left_out = owners[by_row] - block.start, rows[by_row]
        self._found: list[tuple[Ints, Ints, Floats]] = []
        self._found_count = 0

    def scan(self, rows: Floats, first: int) -> None:
        """Take in the unit-length rows from `first` on."""
        for tile in blocks(len(rows), max(_TILE_SCORES // len(self.queries), 2 * self.k)):
            self.offer(self.queries @ rows[tile].T, first + tile.start)

    def offer(self, scores: Floats, first: int) -> None:
        """Take in the scores, (queries, rows), of the rows from `first` on."""
        owners, left_out = self._left_out
        here = slice(*left_out.searchsorted([first, first + scores.shape[1]]))
        scores[owners[here], left_out[here] - first] = -np.inf
        bar = self.scores[:, -1]
        if first == 0 and scores.shape[1] > self.k:
            bar = np.nextafter(np.partition(scores, -self.k)[:, -self.k], -np.inf)
        improved = np.flatnonzero(scores.max(axis=1) > bar)
        scores = scores[improved]
        places = np.flatnonzero(scores > bar[improved, None])
        queries, rows = np.divmod(places, scores.shape[1])
        self._found.append((improved[queries], rows + first, scores.take(places)))
        self._found_count += len(places)
        if self._found_count >= self.scores.size:
            self.merge()

    def merge(self) -> None:
        """Fold what was found into `rows` and `scores`."""
        if not self._found:
            return
        everyone = np.arange(len(self.queries))
        kept = (everyone.repeat(self.k), self.rows.ravel(), self.scores.ravel())
        queries, rows, scores = map(np.concatenate, zip(kept, *self._found, strict=True))
        order = np.lexsort((-scores, queries))  # stable, so the earlier row wins a tie
        best = order[np.searchsorted(queries[order], everyone)[:, None] + np.arange(self.k)]
        self.rows, self.scores = rows[best], scores[best]
        self._found, self._found_count = [], 0
