"""Which words are the most frequent."""

from itertools import pairwise

import numpy as np

from wordspectra.arrays import Ints
from wordspectra.errors import warn
from wordspectra.vectors.embeddings import Embeddings

# Rare words that tie in count are often in alphabetical order. The first rows are not.
_FIRST_ROWS = 1000
_FEWEST_ROWS = 20
_SORTED_SHARE = 0.9


def frequency_order(vectors: Embeddings) -> Ints:
    """The rows from most frequent to least: by stored counts, or else as they stand."""
    if vectors.counts is None:
        return np.arange(len(vectors))
    return np.argsort(-vectors.counts.astype(np.int64), kind="stable")


def warn_if_unranked(vectors: Embeddings, consequence: str) -> None:
    """Warn where there are no counts and the rows plainly do not stand in for them."""
    if vectors.counts is not None or len(vectors) < _FEWEST_ROWS:
        return
    steps = list(pairwise(vectors.words[:_FIRST_ROWS]))
    rising = sum(first < second for first, second in steps)
    rising_in_any_case = sum(first.lower() <= second.lower() for first, second in steps)
    if max(rising, rising_in_any_case, len(steps) - rising) >= _SORTED_SHARE * len(steps):
        warn(
            f"the words are in alphabetical order and have no counts, so {consequence}; "
            "put the rows in order of frequency, most frequent first"
        )
