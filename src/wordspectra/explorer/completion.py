"""The commonest words that start with what has been typed."""

from bisect import bisect_left

import numpy as np

_LAST_CHARACTER = "\U0010ffff"


class Completer:
    """Ignores case, and takes a space for `_`. `words` has the most frequent first."""

    def __init__(self, words: list[str]) -> None:
        self._words = words
        keys = list(map(_key, words))
        rows = sorted(range(len(keys)), key=keys.__getitem__)
        self._keys, self._rows = [keys[row] for row in rows], np.array(rows)

    def __call__(self, prefix: str, top: int) -> list[str]:
        start, stop = (bisect_left(self._keys, _key(prefix) + end) for end in ("", _LAST_CHARACTER))
        return [self._words[row] for row in np.sort(self._rows[start:stop])[:top].tolist()]


def _key(word: str) -> str:
    key = word.casefold().replace(" ", "_")
    return word if key == word else key  # no second copy of most words
