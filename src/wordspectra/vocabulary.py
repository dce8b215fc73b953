"""Words in rank order, with their counts where these are known."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from wordspectra.arrays import Ints


class Vocabulary:
    def __init__(self, words: Sequence[str], counts: Ints | None = None) -> None:
        self.words = list(words)
        self.counts = counts

    @cached_property
    def _index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: object) -> bool:
        return word in self._index

    def rows(self, words: Iterable[str]) -> Ints:
        """The row of each word as it is spelt, or -1."""
        return np.array([self._index.get(word, -1) for word in words], np.int64)
