"""Finding a vocabulary's words whatever their case: by their start, or in full."""

from bisect import bisect_left, bisect_right

import numpy as np

_LAST_CHARACTER = "\U0010ffff"


class WordIndex:
    """Ignores case, and takes a space for `_`. `words` has the most frequent first."""

    def __init__(self, words: list[str]) -> None:
        keys = list(map(folded, words))
        rows = sorted(range(len(keys)), key=keys.__getitem__)
        self._keys, self._rows = [keys[row] for row in rows], np.array(rows)

    def spellings(self, word: str) -> list[int]:
        """The rows of `word` in every case, the most frequent first."""
        key = folded(word)
        return self._rows[bisect_left(self._keys, key) : bisect_right(self._keys, key)].tolist()

    def completions(self, prefix: str, top: int) -> list[int]:
        """The rows of `prefix` itself, and then of the most frequent words that start with it."""
        key = folded(prefix)
        start, stop = bisect_right(self._keys, key), bisect_left(self._keys, key + _LAST_CHARACTER)
        return (self.spellings(prefix) + np.sort(self._rows[start:stop])[:top].tolist())[:top]


def folded(word: str) -> str:
    key = word.casefold().replace(" ", "_")
    return word if key == word else key  # no second copy of most words
