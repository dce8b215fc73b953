"""Draw synonyms together, push antonyms apart, and let the other words follow.

This is after Faruqui et al. (2015) and Mrkšić et al. (2016), with each word's move limited so that
analogies survive. Every function takes unit vectors, (words, dim), with the commonest word first.
"""

import numpy as np
from scipy.sparse import coo_array, csr_array, triu

from wordspectra.arrays import Flags, Floats, Ints
from wordspectra.linalg.neighbors import top_k
from wordspectra.linalg.norms import unit_rows
from wordspectra.linalg.weighted_sums import weighted_sums
from wordspectra.runtime.threads import blocks, ordered_map

_PAIR_BLOCK = 1024
_RANK_OFFSET = 100  # Zipf-Mandelbrot: a word's frequency is about 1 / (rank + this)

_MOST_WEIGHT = 2.0
_ATTRACTION = 2.5
_SECOND_ORDER = 3.0
_HALF_PULL, _MOST_HALF_PULL = 1.75, 10.0

_REPULSION = 0.4
_PARALLELS, _PARALLEL_COSINE, _PARALLEL_POWER = 10, 0.5, 3

_MOST_LEADERS = 20_000
_LEADERS_A_WORD, _LEADER_POWER = 8, 8
_SAMPLE_WORDS, _COMMON_WORDS, _NEIGHBORHOOD = 200, 30_000, 20


def pair_cosines(unit: Floats, pairs: coo_array, threads: int | None) -> Floats:
    def cosines(block: slice) -> Floats:
        return np.einsum("ij,ij->i", unit[pairs.row[block]], unit[pairs.col[block]])

    return np.concatenate(list(ordered_map(cosines, blocks(pairs.nnz, _PAIR_BLOCK), threads)))


def attract(unit: Floats, synonyms: csr_array, threads: int | None) -> Floats:
    """Move each word toward its synonyms and theirs.

    A pair pulls harder the further apart it is, and hardest on its rarer word. A word moves far
    only if its pulls add up to more than is usual in this list: in a full thesaurus, a lone synonym
    is often of a sense that the text never used.
    """
    pairs = synonyms.tocoo()
    shares = (pairs.row + _RANK_OFFSET) / (pairs.row + pairs.col + 2.0 * _RANK_OFFSET)
    distances = np.maximum(1 - pair_cosines(unit, pairs, threads), 1e-6)
    pulls = np.minimum(pairs.data, _MOST_WEIGHT) * 2 * shares * distances
    listed, (rows, columns) = _renumbered(pairs)
    totals = np.bincount(rows, pulls)
    half = min(_HALF_PULL * totals.mean(), _MOST_HALF_PULL)
    strengths = totals**2 / (totals**2 + half**2)
    mean_of = csr_array(((pulls * (strengths / totals)[rows]).astype(np.float32), (rows, columns)))
    moves = mean_of @ unit[listed]
    moves += _SECOND_ORDER * (mean_of @ moves)
    moves = moves @ _damping(moves, strengths)
    return _moved(unit, listed, _ATTRACTION * moves)


def _damping(moves: Floats, strengths: Floats) -> Floats:
    """Shrinks the directions in which many words move at once, which would make all verbs alike.

    Those are the ones whose variance is past the Marchenko-Pastur edge, and so more than chance.
    """
    variances, axes = np.linalg.eigh((moves.T @ moves).astype(np.float64))
    effective_rows = np.sum(strengths**2) ** 2 / np.sum(strengths**4)
    edge = variances.mean() * (1 + np.sqrt(len(variances) / effective_rows)) ** 2
    return ((axes / np.maximum(variances / edge, 1)) @ axes.T).astype(np.float32)


def repel(unit: Floats, antonyms: csr_array, threads: int | None) -> Floats:
    """Push each pair apart, as hard as it is close.

    The push is along what the pair's difference shares with those of other pairs, so that
    king - queen stays parallel to man - woman.
    """
    pairs = triu(antonyms, format="coo")
    offsets = unit_rows(unit[pairs.row] - unit[pairs.col])
    both_ways = np.vstack([offsets, -offsets])
    parallels, cosines = top_k(offsets, both_ways, _PARALLELS, threads=threads)
    weights = cosines.clip(0, _PARALLEL_COSINE) ** _PARALLEL_POWER
    pushes = unit_rows(weighted_sums(weights, parallels, both_ways))
    pushes *= _REPULSION * np.maximum(pair_cosines(unit, pairs, threads), 0)[:, None]

    listed, ends = _renumbered(pairs)
    signs = np.array([[1], [-1]]) / np.sqrt(np.bincount(ends.ravel()))[ends]
    cells = signs.ravel().astype(np.float32), (ends.ravel(), np.tile(np.arange(pairs.nnz), 2))
    return _moved(unit, listed, csr_array(cells) @ pushes)


def follow(before: Floats, after: Floats, listed: Flags, threads: int | None) -> None:
    """Move each word that is not `listed`, in `after`, as the listed words nearest to it moved."""
    leaders, others = np.flatnonzero(listed)[:_MOST_LEADERS], np.flatnonzero(~listed)
    if not len(others):
        return
    nearest, cosines = top_k(before[others], before[leaders], _LEADERS_A_WORD, threads=threads)
    weights = np.maximum(cosines, 0) ** _LEADER_POWER
    # A word whose leaders are no closer than ordinary neighbours follows only part of the way.
    inertia = _ordinary_cosine(before, threads) ** _LEADER_POWER
    weights /= weights.sum(axis=1, keepdims=True) + inertia
    moves = weighted_sums(weights, nearest, after[leaders] - before[leaders])
    moves += before[others]
    after[others] = unit_rows(moves)


def _ordinary_cosine(unit: Floats, threads: int | None) -> float:
    """That of a common word with the last of its near neighbours."""
    common = unit[:_COMMON_WORDS]
    sample = common[:: -(-len(common) // _SAMPLE_WORDS)]
    cosines = top_k(sample, common, _NEIGHBORHOOD, threads=threads)[1]
    return max(float(np.median(cosines[:, -1])), 0.3)


def _renumbered(pairs: coo_array) -> tuple[Ints, Ints]:
    """The rows that are in a pair, and each pair's places among those, (2, pairs)."""
    listed, places = np.unique(np.stack([pairs.row, pairs.col]), return_inverse=True)
    return listed, places.reshape(2, -1)


def _moved(unit: Floats, rows: Ints, moves: Floats) -> Floats:
    result = unit.copy()
    result[rows] = unit_rows(unit[rows] + moves)
    return result
