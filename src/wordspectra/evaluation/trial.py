"""Evaluation sets matched to one vocabulary, so that any space over it can be tried quickly."""

from collections.abc import Iterable, Sequence
from typing import get_args

import numpy as np

from wordspectra.arrays import Array, Flags, Floats, Ints
from wordspectra.errors import WordspectraError, require_at_least
from wordspectra.evaluation.defaults import CASE, TOP, Case
from wordspectra.evaluation.frequency import frequency_order, warn_if_unranked
from wordspectra.evaluation.sets import AnalogySet, ItemSet, PairSet
from wordspectra.formats.vectors.data import check_finite
from wordspectra.linalg.norms import unit_rows
from wordspectra.runtime.threads import blocks
from wordspectra.tokens import Tokenizer
from wordspectra.vectors.embeddings import Embeddings

_BLOCK_ROWS = 4096


class Trial:
    """Finds the words of `sets` in `vectors`.

    Attributes:
        rows: The only rows that the scores depend on, in order of frequency.
        covered: For each set, which items have all of their words in the vocabulary; for
            analogies, among its `top` most frequent words.
    """

    def __init__(
        self, vectors: Embeddings, sets: Sequence[ItemSet], *, case: Case = CASE, top: int = TOP
    ) -> None:
        require_at_least(1, top=top)
        if case not in get_args(Case):
            raise WordspectraError(f"--case must be ignore or exact, not {case}")
        self.sets = sets
        self._vectors = vectors
        words = list(dict.fromkeys(word for each in sets for item in each.items for word in item))
        numbers: dict[str, int] = {}
        number_of = {
            word: numbers.setdefault(key, len(numbers))
            for word, key in zip(words, _keys(words, case), strict=True)
        }
        order = frequency_order(vectors)
        forms = np.array([numbers.get(key, -1) for key in _keys(vectors.words, case)], np.int32)
        forms = forms[order]

        has_analogies = any(isinstance(each, AnalogySet) for each in sets)
        self._candidates = min(top, len(vectors)) if has_analogies else 0
        if has_analogies and top < len(vectors):
            warn_if_unranked(vectors, f"the first {top:,} (--top) are not the most frequent")
        needed = (forms >= 0) | (np.arange(len(forms)) < self._candidates)
        self.rows, self._forms = order[needed], forms[needed]

        # Of the forms of a word that differ in case, the most frequent stands for it.
        place = np.full(len(numbers), -1)
        found, first = np.unique(self._forms, return_index=True)
        place[found[found >= 0]] = first[found >= 0]
        self._places: list[Ints] = [
            place[[[number_of[word] for word in item] for item in each.items]] for each in sets
        ]
        self.covered: list[Flags] = []
        for each, places in zip(sets, self._places, strict=True):
            limit = self._candidates if isinstance(each, AnalogySet) else len(self.rows)
            self.covered.append((places.min(axis=1) >= 0) & (places.max(axis=1) < limit))

    def inputs(self, *, minmax: bool = False) -> Floats:
        """The vectors of `rows`. With `minmax`, each feature is scaled so that over the whole
        vocabulary it spans [-1, 1]: the baseline of Hasan and Curry (2017)."""
        matrix = self._vectors.matrix
        chosen = matrix[self.rows]
        check_finite(chosen, lambda place: self._vectors.words[self.rows[place]], "these vectors")
        if not minmax:
            return chosen
        low, high = matrix.min(axis=0), matrix.max(axis=0)
        return (2 * chosen - (high + low)) / np.where(high > low, high - low, 1)

    def outcomes(self, matrix: Floats, threads: int | None = None) -> list[Array]:
        """How a space does on each item, given its vectors for `rows`.

        For each set: the cosine of each pair, shape (items,), or whether 3CosAdd and 3CosMul answer
        each question, shape (items, 2). Items that are not covered get 0.
        """
        unit = unit_rows(matrix)
        results = []
        for each, places, covered in zip(self.sets, self._places, self.covered, strict=True):
            if isinstance(each, PairSet):
                result = np.zeros(len(places))
                result[covered] = _cosines(unit, places[covered])
            else:
                from wordspectra.evaluation.analogy import solved  # Numba, which pairs do without

                result = np.zeros((len(places), 2))
                top = slice(self._candidates)
                result[covered] = solved(unit[top], self._forms[top], places[covered], threads)
            results.append(result)
        return results


def _cosines(unit: Floats, pairs: Ints) -> Floats:
    cosines = np.empty(len(pairs))
    for block in blocks(len(pairs), _BLOCK_ROWS):
        first, second = unit[pairs[block].T]
        # Unlike a dot product, this is exactly 1 for equal vectors, which must tie.
        cosines[block] = 1 - np.square(first - second).sum(axis=1, dtype=np.float64) / 2
        cosines[block][~(first.any(axis=1) & second.any(axis=1))] = 0
    return cosines


def _keys(words: Iterable[str], case: Case) -> Iterable[str]:
    """One spelling for the forms of a word that count as the same."""
    normalize = Tokenizer(lowercase=case == "ignore").normalize
    plain = str.lower if case == "ignore" else str
    return ((plain(w) if w.isascii() else normalize(w)).replace(" ", "_") for w in words)
