"""How far each word moves from its prior vector toward the one that a corpus gives it."""

import numpy as np

from wordspectra.arrays import Floats, Ints
from wordspectra.linalg.neighbors import top_k
from wordspectra.linalg.norms import unit_rows
from wordspectra.linalg.procrustes import best_rotation
from wordspectra.linalg.weighted_sums import weighted_sums
from wordspectra.training.movement import among_peers
from wordspectra.vectors.embeddings import Embeddings

_HALF_TRUSTED_COUNT, _HALF_RELIABLE_COUNT = 5, 20
_EXCESS_WEIGHT, _MOST_ODDS = 1.6, 8
_CHANCE_DEVIATIONS = 2
_LEAST_ANCHOR = 0.02
_SMOOTHING, _SMOOTHING_WORDS = 1.2, 10_000
_NEIGHBORS, _NEIGHBOR_POWER, _FAR_COSINE = 10, 4, 0.35
_COUNT_POWER = 0.35


def blend(
    fresh: Embeddings,
    shared: Ints,
    prior: Floats,
    prior_counts: Floats,
    relative_size: float,
    threads: int | None,
) -> Floats:
    """Unit vectors for the words of `fresh`, in the prior's space.

    Args:
        shared: The rows of `fresh` that have a prior.
        prior, prior_counts: For those rows, the prior's unit vectors and counts.
        relative_size: The corpus's words, over those that the prior was trained on.
    """
    assert fresh.counts is not None
    own, counts = unit_rows(fresh.matrix), fresh.counts[shared]
    reliability = (counts / (counts + _HALF_RELIABLE_COUNT)).astype(np.float32)
    disagreement = _from_disagreement(_agreement(own[shared], prior, reliability))

    ratios = counts / np.maximum(prior_counts * relative_size, 1e-6)
    odds = _from_excess(ratios) + relative_size * np.minimum(ratios, 1)
    odds *= counts / (counts + _HALF_TRUSTED_COUNT)
    odds += reliability * disagreement
    weights = (odds / (1 + odds)).astype(np.float32)

    # The prior of a word that changed its sense is a poor guide to the rotation, or to neighbours.
    anchors = reliability * (weights + _LEAST_ANCHOR) * (disagreement == 0)
    guide = np.zeros((len(own), prior.shape[1]), np.float32)
    centred = _centred(prior, anchors)
    guide[shared] = unit_rows(centred) / (1 + disagreement[:, None] ** 2)
    own = _whitened(_smoothed(own, guide, fresh.counts, threads), fresh.counts)
    result = own @ best_rotation(own[shared] * anchors[:, None], centred)
    result[shared] = prior + weights[:, None] * (result[shared] - prior)
    return unit_rows(result)


def _smoothed(own: Floats, prior: Floats, counts: Ints, threads: int | None) -> Floats:
    """Add to each word those that are near it in both spaces, and at least as well known.

    Without this, the noise of a small corpus would draw close synonyms apart.
    """
    both = unit_rows(np.hstack([own, prior]))
    rows, cosines = top_k(both, both[:_SMOOTHING_WORDS], _NEIGHBORS + 1, threads=threads)
    weights = np.maximum(cosines, 0) ** _NEIGHBOR_POWER * (rows != np.arange(len(own))[:, None])
    weights = weights * np.sqrt(np.minimum(counts[rows] / counts[:, None], 1))
    weights /= weights.sum(axis=1, keepdims=True) + _FAR_COSINE**_NEIGHBOR_POWER
    return unit_rows(own + _SMOOTHING * weighted_sums(weights, rows, own))


def _whitened(unit: Floats, counts: Ints) -> Floats:
    """Damp the axes that common words share, which would make all texts of the corpus alike."""
    scaled = unit * counts[:, None].astype(np.float32) ** _COUNT_POWER
    variances, axes = np.linalg.eigh((scaled.T @ scaled).astype(np.float64))
    gains = np.maximum(variances / variances.mean(), 1) ** -0.5
    return unit_rows(unit @ (axes * gains).astype(np.float32))


def _agreement(own: Floats, prior: Floats, weights: Floats) -> Floats:
    """The cosine of each word's prior with what the other words predict for it."""
    centred = _centred(prior, weights)
    weighted = centred * weights[:, None]
    predicted = own @ (own.T @ weighted) - weighted
    return np.einsum("ij,ij->i", unit_rows(predicted), unit_rows(centred))


def _from_excess(ratios: Floats) -> Floats:
    """Uses beyond the number that the prior expects are taken to be in the corpus's own sense."""
    odds = _EXCESS_WEIGHT * np.sqrt(np.maximum(ratios - 1, 0))
    return odds / (1 + odds / _MOST_ODDS)


def _from_disagreement(agreement: Floats) -> Floats:
    """How far a word falls below its peers, in standard deviations beyond chance."""
    median = among_peers(agreement, 50)
    deviation = np.maximum(among_peers(agreement, 84) - median, 0.01)
    return np.maximum((median - agreement) / deviation - _CHANCE_DEVIATIONS, 0)


def _centred(matrix: Floats, weights: Floats) -> Floats:
    return matrix - weights @ matrix / weights.sum()
