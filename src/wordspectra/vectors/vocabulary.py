"""Words in rank order, with their counts where these are known."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise, repeat

import numpy as np

from wordspectra.arrays import Floats, Ints
from wordspectra.errors import WordspectraError
from wordspectra.formats.vectors.packed_words import PackedWords

# Unpacking and indexing every word costs about as much as this many passes over the packed ones.
_PASSES_PER_INDEX = 64
_ORDER_SAMPLE = 1000


class Vocabulary:
    """Distinct words, and optionally their `counts`, of shape (words,).

    Packed words, as a native file holds them, are unpacked only once that pays.
    """

    def __init__(self, words: Sequence[str] | PackedWords, counts: Ints | None = None) -> None:
        self._length = len(words)
        if isinstance(words, PackedWords):
            self.packed = words
            self._passes_left = _PASSES_PER_INDEX
        else:
            self.words = list(words)
            self._passes_left = 0
        self.counts = None if counts is None else np.asarray(counts)
        if self.counts is not None and self.counts.shape != (len(self),):
            raise WordspectraError(f"{len(self)} words need as many counts, not {self.counts.size}")

    @cached_property
    def words(self) -> list[str]:
        return self.packed.unpack()

    @cached_property
    def packed(self) -> PackedWords:
        return PackedWords.pack(self.words)

    @cached_property
    def _index(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self)), strict=True))

    def __len__(self) -> int:
        return self._length

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.row(word) >= 0

    def __repr__(self) -> str:
        return f"<Vocabulary: {len(self):,} words>"

    def row(self, word: str) -> int:
        """The row of a word as it is spelt, or -1."""
        if self._passes_left > 0:
            self._passes_left -= 1
            return self.packed.find(word)
        return self._index.get(word, -1)

    def rows(self, words: Iterable[str]) -> Ints:
        """The row of each word as it is spelt, or -1."""
        words = list(words)
        if len(words) <= self._passes_left:
            return np.array([self.row(word) for word in words], np.int64)
        self._passes_left = 0
        return np.fromiter(map(self._index.get, words, repeat(-1)), np.int64, len(words))

    def frequencies(self) -> Floats | None:
        """Each word's share of the text, or None where nothing tells.

        Without counts, Zipf's law gives it from the word's rank, unless the order is alphabetical.
        """
        if self.counts is not None and self.counts.any():
            return self.counts / self.counts.sum()
        words = self.at(range(min(len(self), _ORDER_SAMPLE)))
        if sum(a.lower() <= b.lower() for a, b in pairwise(words)) >= 0.9 * (len(words) - 1):
            return None
        inverse_ranks = 1 / np.arange(1, len(self) + 1)
        return inverse_ranks / inverse_ranks.sum()

    def at(self, rows: Iterable[int]) -> list[str]:
        """The word in each row."""
        if self._passes_left > 0:
            return self.packed.at(rows)
        return list(map(self.words.__getitem__, rows))
