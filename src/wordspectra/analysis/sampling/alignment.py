"""Taking out of each sample what all its words have in common, which is style and not meaning."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordspectra.analysis.sampling.contexts import Uses
from wordspectra.arrays import Floats, Ints
from wordspectra.errors import WordspectraError

_ROUNDS = 4


class Alignment(NamedTuple):
    """Attributes:
    origins: (samples, dim): what is subtracted from the vectors of each sample.
    floor: The squared length of a typical word's vector.
    """

    origins: Floats
    floor: float


class Block:
    """The aligned vectors of one block of words, in every sample.

    Attributes:
        weights: (words, samples), and 0 where a sample does not use the word.
    """

    def __init__(self, samples: list[Uses], size: int, origins: Floats) -> None:
        rows = np.concatenate([uses.rows for uses in samples])
        columns = np.repeat(np.arange(len(samples)), [len(uses.rows) for uses in samples])
        self.weights = np.zeros((size, len(samples)), np.float32)
        self.weights[rows, columns] = np.concatenate([uses.weights for uses in samples])
        self._places = np.full(self.weights.shape, -1, np.int32)
        self._places[rows, columns] = np.arange(len(rows))
        unused = np.zeros((1, origins.shape[1]), np.float16)
        self._vectors = np.concatenate([*(uses.vectors for uses in samples), unused])
        self._origins = origins

    def vectors(self, rows: Ints, samples: Ints) -> Floats:
        """(words, samples, dim). `samples` is one list for all the rows, or has one for each."""
        return self._vectors[self._places[rows[:, None], samples]] - self._origins[samples]


def word_means(samples: list[Uses], size: int, origins: Floats) -> tuple[Floats, Floats]:
    """Each word's weighted mean over all the samples, and the sum of its weights."""
    sums, totals = np.zeros((size, origins.shape[1]), np.float32), np.zeros(size, np.float32)
    for uses, origin in zip(samples, origins, strict=True):
        sums[uses.rows] += uses.weights[:, None] * (uses.vectors - origin)
        totals[uses.rows] += uses.weights
    return sums / totals.clip(min=1e-9)[:, None], totals


def align(blocks: list[list[Uses]], spans: Sequence[slice]) -> Alignment:
    """Fit vector = word + sample to some blocks of common words, as in Tukey's median polish."""
    size, common = spans[-1].stop, []
    for parts in zip(*blocks, strict=True):
        shifted = (u._replace(rows=u.rows + s.start) for u, s in zip(parts, spans, strict=True))
        common.append(Uses(*map(np.concatenate, zip(*shifted, strict=True))))
    if not any(len(uses.rows) for uses in common):
        raise WordspectraError("there are too few words to find their contexts: give more text")
    origins = np.zeros((len(common), common[0].vectors.shape[1]), np.float32)
    for rounds_left in reversed(range(_ROUNDS)):
        means, totals = word_means(common, size, origins)
        means -= means[totals > 0].mean(axis=0)
        # Means are quicker. The last round takes medians, which words that changed cannot move.
        middle = np.mean if rounds_left else np.median
        for origin, (rows, _, vectors) in zip(origins, common, strict=True):
            if len(rows):
                origin[:] = middle(vectors - means[rows], axis=0)
    floor = np.median(np.square(means[totals > 0]).sum(axis=1))
    return Alignment(origins, max(float(floor), 1e-6))
