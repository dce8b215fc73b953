"""Each kind of set, matched to one vocabulary: which items it covers, and how a space does."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from wordspectra.arrays import Array, Flags, Floats, Ints
from wordspectra.evaluation.item_sets import (
    CATEGORY_NEIGHBORS,
    SYNONYM_NEIGHBORS,
    AnalogySet,
    CategorySet,
    ItemSet,
    ListSet,
    SentenceSet,
    SynonymSet,
)
from wordspectra.linalg.neighbors import top_k
from wordspectra.linalg.norms import unit_rows
from wordspectra.runtime.threads import blocks

_STEM_LETTERS = 4
_FUNCTION_WORDS = 200  # the commonest words, roughly
_SIF_SMOOTHING = 1e-3
_BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Lookup:
    """The rows that the scores depend on, most frequent first. A place is an index into them.

    Attributes:
        place: Of each of the sets' words, or -1. Its most frequent form stands for a word.
        forms: For each place, that of the form which stands for it; -1 if it is in no set.
        ranks: For each place, its rank by frequency in the whole vocabulary.
        size: The size of the whole vocabulary.
        top: Analogies and synonyms are asked of the words that rank below this.
    """

    place: Mapping[str, int]
    forms: Ints
    ranks: Ints
    size: int
    top: int


class Match(ABC):
    covered: Flags

    @abstractmethod
    def outcomes(self, unit: Floats, asked: Flags, threads: int | None) -> Array:
        """How unit vectors, one for each place, do on each `asked` item.

        For rated pairs, cosines (asked,). Otherwise each measure, from 0 to 1, (asked, measures).
        """


def match(items: ItemSet, lookup: Lookup) -> Match:
    match items:
        case SentenceSet():
            return _Sentences(items, lookup)
        case SynonymSet():
            return _Synonyms(items, lookup)
        case CategorySet():
            return _Categories(items, lookup)
        case AnalogySet():
            return _Analogies(items, lookup)
    return _Pairs(items, lookup)


class _Pairs(Match):
    def __init__(self, items: ItemSet, lookup: Lookup) -> None:
        self._places = _places(items, lookup)
        self.covered = self._places.min(axis=1) >= 0

    def outcomes(self, unit: Floats, asked: Flags, threads: int | None) -> Array:
        return _cosines(unit, self._places[asked])


class _Analogies(Match):
    def __init__(self, items: ItemSet, lookup: Lookup) -> None:
        self._places, self._forms = _places(items, lookup), lookup.forms[: lookup.top]
        self.covered = (self._places.min(axis=1) >= 0) & (self._places.max(axis=1) < lookup.top)

    def outcomes(self, unit: Floats, asked: Flags, threads: int | None) -> Array:
        from wordspectra.evaluation.analogy import solved  # Numba, which the others do without

        return solved(unit[: len(self._forms)], self._forms, self._places[asked], threads)


class _Sentences(Match):
    """A sentence is the mean of its words by smooth inverse frequency (Arora, Liang and Ma 2017).

    Frequencies come from ranks by Zipf's law, so vectors with counts and without are treated alike.
    """

    def __init__(self, items: SentenceSet, lookup: Lookup) -> None:
        from scipy.sparse import csr_array

        places = np.array([lookup.place[word] for word in items.words()], np.int64)
        owners = np.arange(len(items.tokens)).repeat([*map(len, items.tokens)])[places >= 0]
        places = places[places >= 0]
        shares = 1 / (lookup.ranks[places] + 1) / (1 / np.arange(1, lookup.size + 1)).sum()
        weights = (_SIF_SMOOTHING / (_SIF_SMOOTHING + shares)).astype(np.float32)
        self._weights = csr_array(
            (weights, (owners, places)), (len(items.tokens), len(lookup.ranks))
        )
        self.covered = (np.diff(self._weights.indptr) > 0).reshape(-1, 2).all(axis=1)

    def outcomes(self, unit: Floats, asked: Flags, threads: int | None) -> Array:
        means = unit_rows(self._weights @ unit)
        means = unit_rows(means - means.mean(axis=0, dtype=np.float64).astype(means.dtype))
        return _cosines(means, np.arange(len(means)).reshape(-1, 2)[asked])


class _Lists(Match):
    """A neighbour is right if an entry has the word among its words, and it among the related."""

    def __init__(self, items: ListSet, lookup: Lookup) -> None:
        self._places = _places(items, lookup)[:, 0]
        self._asks: dict[int, set[int]] = defaultdict(set)
        self._answers: dict[int, set[int]] = defaultdict(set)
        for number, entry in enumerate(items.entries):
            for entries_of, words in zip((self._asks, self._answers), entry, strict=True):
                for place in set(map(lookup.place.__getitem__, words)) - {-1}:
                    entries_of[place].add(number)
        # A word that is listed in several spellings is asked once.
        self.covered = np.zeros(len(self._places), np.bool_)
        self.covered[np.unique(self._places, return_index=True)[1]] = True
        self.covered &= self._places >= 0

    def _are_right(self, places: Ints, neighbors: Ints) -> Flags:
        right = [
            [not self._asks[place].isdisjoint(self._answers.get(other, ())) for other in others]
            for place, others in zip(places.tolist(), neighbors.tolist(), strict=True)
        ]
        return np.array(right, np.bool_).reshape(neighbors.shape)


class _Categories(_Lists):
    def outcomes(self, unit: Floats, asked: Flags, threads: int | None) -> Array:
        places = self._places[asked]
        members = unit[places]
        found = _neighbors(members, np.arange(len(places)), CATEGORY_NEIGHBORS, threads)
        right = self._are_right(places, places[found]) & (found >= 0)
        return right.mean(axis=1, keepdims=True)


class _Synonyms(_Lists):
    def __init__(self, items: SynonymSet, lookup: Lookup) -> None:
        super().__init__(items, lookup)
        self._forms = lookup.forms
        # Words with the same stem do not count for each other. At the least, that is a word itself.
        self._stems = np.arange(len(lookup.forms))
        if items.other_stem:
            first_with: dict[str, int] = {}
            for word, place in lookup.place.items():
                if place >= 0:
                    self._stems[place] = first_with.setdefault(word[:_STEM_LETTERS].lower(), place)
            self.covered &= np.array([len(word) >= _STEM_LETTERS for (word,) in items.items])
            self.covered &= (self._places >= _FUNCTION_WORDS) & (self._places < lookup.top)
        stems_in = defaultdict(set)
        for place, numbers in self._answers.items():
            for number in numbers:
                stems_in[number].add(self._stems[place])
        self.covered[self.covered] = [
            any(not stems_in[number] <= {self._stems[place]} for number in self._asks[place])
            for place in self._places[self.covered].tolist()
        ]

    def outcomes(self, unit: Floats, asked: Flags, threads: int | None) -> Array:
        places = self._places[asked]
        found = _neighbors(unit, places, SYNONYM_NEIGHBORS, threads)
        forms = np.where(found >= 0, self._forms[found], -1)
        right = self._are_right(places, forms) & (self._stems[forms] != self._stems[places, None])
        return right.any(axis=1, keepdims=True)


def _places(items: ItemSet, lookup: Lookup) -> Ints:
    return np.array([[lookup.place[word] for word in item] for item in items.items])


def _neighbors(unit: Floats, rows: Ints, count: int, threads: int | None) -> Ints:
    """The nearest other rows to each of `rows`. A zero vector has none, which is written -1."""
    queries = unit[rows]
    found, _ = top_k(queries, unit, count + 1, threads=threads)
    itself_last = np.argsort(found == rows[:, None], axis=1, kind="stable")
    found = np.take_along_axis(found, itself_last[:, :-1], axis=1)
    return np.where(queries.any(axis=1, keepdims=True), found, -1)


def _cosines(unit: Floats, pairs: Ints) -> Floats:
    cosines = np.empty(len(pairs))
    for block in blocks(len(pairs), _BLOCK_ROWS):
        first, second = unit[pairs[block].T]
        # Unlike a dot product, this is exactly 1 for equal vectors, which must tie.
        cosines[block] = 1 - np.square(first - second).sum(axis=1, dtype=np.float64) / 2
        cosines[block][~(first.any(axis=1) & second.any(axis=1))] = 0
    return cosines
