"""Tuned vectors for a whole vocabulary, of which training moved only a part."""

from collections.abc import Sequence

import numpy as np

from wordspectra.arrays import Floats, Ints
from wordspectra.runtime.threads import blocks, single_threaded_blas
from wordspectra.tasks.lexicon import Lexicon

# After this many updates a word is taken to have come half of its way.
_HALFWAY_UPDATES = 20
_BLOCK_ROWS = 16_384


def tuned_matrix(lexicon: Lexicon, words: Sequence[str], shifts: Floats, updates: Ints) -> Floats:
    """The given matrix, moved by the `shifts` (words, dim) that `words` took so many `updates` for.

    A ridge regression of shift on vector predicts how any word would have moved, had it been
    frequent. A word that training never saw takes all of that, and a rare one the part it lacks.
    """
    matrix = lexicon.vectors.matrix
    rows = lexicon.vectors.vocabulary.rows(words)
    known = rows >= 0
    rows, shifts, updates = rows[known], shifts[known] * lexicon.scale, updates[known]
    trained = np.zeros((len(matrix), 1), np.float32)
    trained[rows, 0] = updates / (updates + _HALFWAY_UPDATES)
    trained /= trained.max() or 1
    tuned = matrix.copy()
    tuned[rows] += shifts
    with single_threaded_blas():
        seen = lexicon.standardized(matrix[rows]).astype(np.float64) * trained[rows]
        dim = matrix.shape[1]
        regression = np.linalg.solve(seen.T @ seen + dim * np.eye(dim), seen.T @ shifts)
        for block in blocks(len(matrix), _BLOCK_ROWS):
            predicted = lexicon.standardized(matrix[block]) @ regression.astype(np.float32)
            tuned[block] += (1 - trained[block]) * predicted
    return tuned
