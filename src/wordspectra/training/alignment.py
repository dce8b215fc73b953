"""`--align-to`: freshly trained vectors in the coordinates of earlier ones."""

import numpy as np

from wordspectra.arrays import Floats
from wordspectra.errors import WordspectraError
from wordspectra.factorization.projections import rotated
from wordspectra.linalg.norms import inverse_lengths, unit_rows
from wordspectra.linalg.procrustes import best_rotation
from wordspectra.runtime.threads import blocks, ordered_map, single_threaded_blas
from wordspectra.training.movement import among_peers, movement
from wordspectra.vectors.embeddings import Embeddings

_ANCHOR_WORDS = 30_000
_BLOCK_ROWS = 2048
# Distances are 1 - cosine. These are means over the vocabulary.
_STEADY = 0.03
_NOISE, _OTHER_TEXT = 0.25, 0.35
_CHANGED = 3  # past this multiple of its peers' distance, a word's old vector soon stops counting


def aligned(fresh: Embeddings, old: Embeddings, threads: int | None) -> Embeddings:
    """Rotate `fresh` onto `old`, and average away what is left of the noise between two fits.

    `settings["alignment"]` of the result says how far the words moved.
    """
    old_rows = old.rows(fresh.words)
    rows = np.flatnonzero(np.append(old.matrix.any(axis=1), False)[old_rows])
    old_rows = old_rows[rows]
    if 2 * len(rows) <= fresh.dim:
        raise WordspectraError(
            f"the vectors of --align-to have only {len(rows):,} of this text's {len(fresh):,} "
            "words: give vectors of the same kind of text, and read it with the same options"
        )

    def pair(matrix: Floats, block: slice) -> tuple[Floats, Floats]:
        return unit_rows(matrix[rows[block]]), unit_rows(old.matrix[old_rows[block]])

    def distances_from_old(matrix: Floats) -> Floats:
        parts = ordered_map(lambda b: np.einsum("ij,ij->i", *pair(matrix, b)), spans, threads)
        return np.maximum(1 - np.concatenate(list(parts)), 0)

    spans = blocks(len(rows), _BLOCK_ROWS)
    with single_threaded_blas():
        turned = rotated(fresh, best_rotation(*pair(fresh.matrix, slice(_ANCHOR_WORDS))))
    matrix = turned.matrix
    distances = distances_from_old(matrix)
    if share := _old_share(float(distances.mean())):
        noise = _CHANGED * among_peers(distances, 50) + 1e-6
        shares = share * (noise / np.maximum(distances, noise)) ** 4
        matrix = matrix.copy()
        for block in spans:
            today, before = pair(matrix, block)
            blend = today + shares[block, None] * (before - today)
            lengths = np.linalg.norm(matrix[rows[block]], axis=1)
            matrix[rows[block]] = blend * (lengths * inverse_lengths(blend))[:, None]
        distances = distances_from_old(matrix)
    record = movement(fresh.vocabulary, rows, 1 - distances)
    record |= {"dropped": len(old) - len(np.unique(old_rows)), "old_share": round(share, 3)}
    return Embeddings(
        turned.vocabulary,
        matrix,
        settings={**turned.settings, "alignment": record},
        spelling=turned.spelling,
        projection=turned.projection,
    )


def _old_share(distance: float) -> float:
    """The least weight on the old vectors that makes the space steady.

    The last components of a small corpus differ from fit to fit, and no rotation undoes that.
    Vectors that are further away than such noise come from other text, and get no weight.
    """
    needed = 1 - np.sqrt(_STEADY / max(distance, _STEADY))
    return float(needed * np.interp(distance, (_NOISE, _OTHER_TEXT), (1, 0)))
