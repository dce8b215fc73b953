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


def top_k(
    queries: Floats,
    matrix: Floats,
    k: int,
    *,
    scales: Floats | None = None,
    threads: int | None = None,
) -> tuple[Ints, Floats]:
    """The `k` rows of `matrix` (n, dim) with the highest cosine to each of `queries` (m, dim).

    Returns rows and cosines, each (m, min(k, n)), best first; of equals, the earlier row. Neither
    input need be normalised, and a zero vector has cosine 0 with everything. `scales` is
    `inverse_lengths(matrix)`, for callers that keep it.
    """
    k = min(k, len(matrix))
    if not k or not len(queries):
        return np.zeros((len(queries), k), np.int64), np.zeros((len(queries), k), np.float32)
    if scales is None:
        scales = inverse_lengths(matrix)
    queries = unit_rows(queries).astype(np.float32, copy=False)
    searches = [_Search(queries[block], k) for block in blocks(len(queries), _QUERY_BLOCK)]
    spans = blocks(len(matrix), max(_SPAN_VALUES // matrix.shape[1], 1))
    with single_threaded_blas():
        if len(queries) <= _FEW_QUERIES:  # share out the rows, and scale only the scores

            def score(span: slice) -> Floats:
                return (matrix[span] @ queries.T).T * scales[span]

            scores = ordered_map(score, spans, min(thread_count(threads), len(spans)))
            for span, tile in zip(spans, scores, strict=True):
                searches[0].offer(np.ascontiguousarray(tile, np.float32), span.start)
        else:  # share out the queries
            for span in spans:
                unit = (matrix[span] * scales[span, None]).astype(np.float32, copy=False)
                scan = partial(_Search.scan, rows=unit, first=span.start)
                list(ordered_map(scan, searches, min(thread_count(threads), len(searches))))
    for search in searches:
        search.merge()
    cosines = np.concatenate([search.scores for search in searches])
    return np.concatenate([search.rows for search in searches]), cosines.clip(-1, 1)


class _Search:
    """The best rows so far for a block of queries.

    Only a score above its query's k-th best is looked at twice, and those soon become rare.
    """

    def __init__(self, queries: Floats, k: int) -> None:
        self.queries = queries
        self.k = k
        self.rows: Ints = np.zeros((len(queries), k), np.int64)
        self.scores: Floats = np.full((len(queries), k), -np.inf, np.float32)
        self._found: list[tuple[Ints, Ints, Floats]] = []
        self._found_count = 0

    def scan(self, rows: Floats, first: int) -> None:
        """Take in the unit-length rows from `first` on."""
        for tile in blocks(len(rows), max(_TILE_SCORES // len(self.queries), 2 * self.k)):
            self.offer(self.queries @ rows[tile].T, first + tile.start)

    def offer(self, scores: Floats, first: int) -> None:
        """Take in the scores, (queries, rows), of the rows from `first` on."""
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
