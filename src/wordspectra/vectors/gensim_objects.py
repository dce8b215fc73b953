"""Copies to and from gensim's `KeyedVectors`."""

from typing import Any

import numpy as np

from wordspectra.arrays import Floats
from wordspectra.vectors.vocabulary import Vocabulary


def to_keyed_vectors(vocabulary: Vocabulary, matrix: Floats) -> Any:
    from gensim.models import KeyedVectors

    keyed = KeyedVectors(matrix.shape[1])
    keyed.index_to_key = list(vocabulary.words)
    keyed.key_to_index = {word: row for row, word in enumerate(vocabulary.words)}
    keyed.vectors = matrix.copy()
    keyed.next_index = len(vocabulary)
    if vocabulary.counts is not None:
        keyed.expandos["count"] = vocabulary.counts.copy()
    return keyed


def from_keyed_vectors(keyed: Any) -> tuple[Vocabulary, Floats]:
    rows = [row for row, key in enumerate(keyed.index_to_key) if key is not None]
    counts = keyed.expandos["count"][rows] if "count" in keyed.expandos else None
    if counts is not None and (np.diff(counts) == -1).all():
        counts = None  # gensim makes these up for a file that has none
    words = [str(keyed.index_to_key[row]) for row in rows]
    return Vocabulary(words, counts), keyed.vectors[rows]
