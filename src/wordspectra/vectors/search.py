"""From query vectors to lists of neighbours."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Floats, Ints
from wordspectra.errors import WordspectraError, require_at_least
from wordspectra.linalg.neighbors import top_k
from wordspectra.linalg.norms import inverse_lengths
from wordspectra.linalg.single_search import SingleSearch
from wordspectra.vectors.neighbor_lists import Neighbors, as_pairs
from wordspectra.vectors.queries import Queries
from wordspectra.vectors.word_matching import Word, as_words, find_rows
from wordspectra.vectors.word_table import WordTable

Words = Word | Iterable[Word] | None

_NO_ROWS = np.empty(0, np.int64)


class Scope(NamedTuple):
    """What a search looks for: `among` and `excluded` are rows, and `weights` are at most 1."""

    top: int
    among: Ints | None
    excluded: Ints
    weights: Floats | None
    threads: int | None


class Searcher:
    """Searches one table, and keeps what the next search can use again."""

    def __init__(self, table: WordTable) -> None:
        self._matrix, self._vocabulary = table.matrix, table.vocabulary
        self._tokenizer = table.tokenizer
        self.scales = inverse_lengths(self._matrix)
        if not (self.scales > 0).all():
            table.check_finite()
        self._single = SingleSearch(self._matrix, self.scales)
        self._last_weights: tuple[float, Floats | None] = 0, None

    def scope(
        self, top: int, among: Words, exclude: Words, popularity: float, threads: int | None
    ) -> Scope:
        """The options of `nearest`, checked."""
        require_at_least(1, top=top, threads=threads)
        if not 0 <= popularity <= 1:
            raise WordspectraError(f"--popularity must be from 0 to 1, not {popularity}")
        allowed = None if among is None else self._rows(among)
        if allowed is not None and not len(allowed):
            raise WordspectraError("none of the words in --among is in the vocabulary")
        excluded = _NO_ROWS if exclude is None else self._rows(exclude)
        return Scope(top, allowed, excluded, self._weights(popularity), threads)

    def of_row(self, row: int, scope: Scope) -> Neighbors:
        """The neighbours of a word whose vector is not zero."""
        return self._of_vector(self._matrix[row] * self.scales[row], [row], scope)

    def of_queries(self, queries: Queries, scope: Scope) -> list[Neighbors]:
        if len(queries.vectors) == 1 and queries.vectors.any():
            results = [self._of_vector(queries.vectors[0], queries.left_out[1].tolist(), scope)]
        else:
            results = self._as_lists(*self.best(queries, scope))
        for place, marked in queries.marked.items():
            results[place].guessed, results[place].passed_over = marked.guessed, marked.passed_over
        return results

    def best(self, queries: Queries, scope: Scope) -> tuple[Ints, Floats]:
        """Rows and cosines, (queries, top) or narrower. A place that is not filled has -inf."""
        allowed = self.scales > 0
        allowed[scope.excluded] = False
        among = (
            np.flatnonzero(allowed) if scope.among is None else scope.among[allowed[scope.among]]
        )
        rows, scores = top_k(
            queries.vectors,
            self._matrix,
            scope.top,
            scales=self.scales if scope.weights is None else self.scales * scope.weights,
            among=None if len(among) == len(allowed) else among,
            left_out=queries.left_out,
            threads=scope.threads,
        )
        scores[~queries.vectors.any(axis=1)] = -np.inf
        return rows, _cosines(rows, scores, scope)

    def _of_vector(self, vector: Floats, left_out: list[int], scope: Scope) -> Neighbors:
        if scope.among is not None:
            pairs = np.array([[0] * len(left_out), left_out], np.int64)
            return self._as_lists(*self.best(Queries(vector[None], pairs), scope))[0]
        hidden = left_out + scope.excluded.tolist()
        rows, scores = self._single.top_k(vector, scope.top, hidden, scope.weights, scope.threads)
        words, cosines = self._vocabulary.at(rows.tolist()), _cosines(rows, scores, scope).tolist()
        return Neighbors(as_pairs(words, cosines))

    def _as_lists(self, rows: Ints, cosines: Floats) -> list[Neighbors]:
        found = cosines > -np.inf
        words = self._vocabulary.at(rows[found].tolist())
        pairs = list(as_pairs(words, cosines[found].tolist()))
        ends = found.sum(axis=1).cumsum().tolist()
        return [Neighbors(pairs[start:end]) for start, end in zip([0, *ends], ends, strict=False)]

    def _rows(self, words: Word | Iterable[Word]) -> Ints:
        return np.setdiff1d(find_rows(as_words(words), self._vocabulary, self._tokenizer), -1)

    def _weights(self, popularity: float) -> Floats | None:
        last, weights = self._last_weights
        if popularity != last:
            weights = self._frequencies**popularity if popularity else None
            self._last_weights = popularity, weights
        return weights

    @cached_property
    def _frequencies(self) -> Floats:
        if (frequencies := self._vocabulary.frequencies()) is None:
            raise WordspectraError(
                "--popularity needs counts, or words in order of frequency: these have neither"
            )
        # A word that was never counted ranks as the rarest that was.
        relative = frequencies / frequencies.max()
        return relative.clip(relative[relative > 0].min()).astype(np.float32)


def _cosines(rows: Ints, scores: Floats, scope: Scope) -> Floats:
    return scores if scope.weights is None else np.minimum(scores / scope.weights[rows], 1)
