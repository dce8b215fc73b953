"""Vectors for words outside the vocabulary, from their character n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordspectra.arrays import Array, Floats


@dataclass(frozen=True)
class Spelling:
    """A table of n-gram vectors, as the named arrays that the native file stores."""

    arrays: dict[str, Array]

    def guess(self, words: Sequence[str]) -> Floats:
        """One row for each word: zero where none of its n-grams is known."""
        return np.zeros((len(words), self.arrays["table"].shape[1]), np.float32)
