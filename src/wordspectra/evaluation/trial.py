"""Evaluation sets matched to one vocabulary, so that any space over it can be tried quickly."""

from collections.abc import Iterable, Sequence
from typing import get_args

import numpy as np

from wordspectra.arrays import Array, Flags, Floats
from wordspectra.errors import WordspectraError, require_at_least
from wordspectra.evaluation.defaults import CASE, TOP, Case
from wordspectra.evaluation.frequency import frequency_order, warn_if_unranked
from wordspectra.evaluation.item_sets import AnalogySet, ItemSet, SentenceSet, SynonymSet
from wordspectra.evaluation.matching import Lookup, Match, match
from wordspectra.formats.vectors.data import check_finite
from wordspectra.linalg.norms import unit_rows
from wordspectra.tokens import Tokenizer
from wordspectra.vectors.embeddings import Embeddings


class Trial:
    """Finds the words of `sets` in `vectors`.

    Attributes:
        rows: The only rows that the scores depend on, in order of frequency.
        matches: Each set, matched to those rows.
        covered: For each set, the items on which these vectors are scored.
    """

    def __init__(
        self, vectors: Embeddings, sets: Sequence[ItemSet], *, case: Case = CASE, top: int = TOP
    ) -> None:
        require_at_least(1, top=top)
        if case not in get_args(Case):
            raise WordspectraError(f"--case must be ignore or exact, not {case}")
        self.sets = sets
        self._vectors = vectors
        kinds = set(map(type, sets))
        if kinds & {SentenceSet, SynonymSet} or (AnalogySet in kinds and top < len(vectors)):
            warn_if_unranked(vectors, "the first rows are wrongly taken for the most frequent")
        words = list(dict.fromkeys(word for each in sets for word in each.words()))
        numbers: dict[str, int] = {}
        number_of = [numbers.setdefault(key, len(numbers)) for key in _keys(words, case)]
        order = frequency_order(vectors)
        listed = np.array([numbers.get(key, -1) for key in _keys(vectors.words, case)])[order]

        searched = len(vectors) if SynonymSet in kinds else top if AnalogySet in kinds else 0
        ranks = np.flatnonzero((listed >= 0) | (np.arange(len(listed)) < searched))
        self.rows, listed = order[ranks], listed[ranks]

        # Of the forms of a word that differ in case, the most frequent stands for it.
        place = np.full(len(numbers) + 1, -1)  # the last is for the words that are in no set
        found, first = np.unique(listed, return_index=True)
        place[found[found >= 0]] = first[found >= 0]
        place_of = dict(zip(words, place[number_of].tolist(), strict=True))
        lookup = Lookup(place_of, place[listed].astype(np.int32), ranks, len(vectors), top)
        self.matches = [match(each, lookup) for each in sets]
        self.covered = [each.scored(m.covered) for each, m in zip(sets, self.matches, strict=True)]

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
        """How a space does on each set's items, given its vectors for `rows`."""
        return outcomes(self.matches, matrix, self.covered, threads)


def outcomes(
    matches: Sequence[Match], matrix: Floats, asked: Sequence[Flags], threads: int | None
) -> list[Array]:
    """For each set, `Match.outcomes` with a row for every item. Those not `asked` get 0."""
    unit = unit_rows(matrix)
    results = []
    for matched, flags in zip(matches, asked, strict=True):
        found = matched.outcomes(unit, flags, threads) if flags.any() else np.zeros(0)
        results.append(np.zeros((len(flags), *found.shape[1:])))
        results[-1][flags] = found
    return results


def _keys(words: Iterable[str], case: Case) -> Iterable[str]:
    """One spelling for the forms of a word that count as the same."""
    normalize = Tokenizer(lowercase=case == "ignore").normalize
    plain = str.lower if case == "ignore" else str
    spelt = (plain(w) if w.isascii() else normalize(w).replace("\xa0", " ") for w in words)
    return (word.replace(" ", "_") for word in spelt)
