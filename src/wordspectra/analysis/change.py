"""How far each word's contexts moved between two sets of samples, and how sure that is.

A word has a vector in each sample that uses it. Every figure is a sum over products of the vectors
of two different samples. Noise adds nothing to such a product, so rare words get no head start.

References:
    Chen and Qin 2010, for the two-sample statistic; Tusher, Tibshirani and Chu 2001, for the
    false-discovery rate from permutations.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from wordspectra.analysis.samples import Uses
from wordspectra.arrays import Flags, Floats, Ints
from wordspectra.runtime.threads import blocks

FEWEST_SAMPLES = 4
_SHUFFLES = 100
_BATCH_WORDS = 64


class Alignment(NamedTuple):
    """Attributes:
    origins: (2, width): what is subtracted from the vectors of each corpus.
    floor: Added to each word's squared lengths, so that a word at home everywhere cannot move far.
    """

    origins: Floats
    floor: float


class Estimates(NamedTuple):
    """For each of `rows`: the change, half the width of its 95% interval, the test statistic, and
    that statistic again for each shuffle of the samples between the corpora."""

    rows: Ints
    change: Floats
    margin: Floats
    statistic: Floats
    shuffled: Floats


def align(a: list[Uses], b: list[Uses]) -> Alignment:
    """From the commonest words. The shift that the typical one makes is genre, not change."""
    size = 1 + max(int(uses.rows.max(initial=0)) for uses in a + b)
    sums, seen = np.zeros((2, size, a[0].vectors.shape[1])), np.zeros((2, size, 1))
    for side, samples in enumerate((a, b)):
        for rows, vectors in samples:
            sums[side, rows] += vectors
            seen[side, rows] += 1
    both = seen.all(axis=(0, 2))
    if not both.any():
        return Alignment(sums[:, 0] * 0, 1.0)
    means = sums[:, both] / seen[:, both]
    shift = np.median(means[1] - means[0], axis=0)
    origins = means.mean(axis=(0, 1)) + np.stack([-shift, shift]) / 2
    floor = np.median(np.square(means - origins[:, None]).sum(axis=2))
    return Alignment(origins, max(float(floor), 1e-6))


def estimate_changes(a: list[Uses], b: list[Uses], alignment: Alignment) -> list[Estimates]:
    """For the words of one block that enough samples of each corpus use."""
    rows = np.concatenate([uses.rows for uses in a + b])
    vectors = np.concatenate([uses.vectors for uses in a + b])
    in_b = np.arange(len(rows)) >= sum(len(uses.rows) for uses in a)
    order = np.argsort(rows, kind="stable")
    words, starts, sizes = np.unique(rows[order], return_index=True, return_counts=True)
    sizes_b = np.bincount(np.searchsorted(words, rows[in_b]), minlength=len(words))
    sizes[np.minimum(sizes_b, sizes - sizes_b) < FEWEST_SAMPLES] = 0
    origins = alignment.origins.astype(np.float32)
    found = []
    for size in np.unique(sizes[sizes > 0]).tolist():
        alike = np.flatnonzero(sizes == size)
        shuffles = np.random.default_rng(size).random((_SHUFFLES, size)).argsort(axis=1)
        orders = np.vstack([np.arange(size), shuffles])
        for batch in (alike[span] for span in blocks(len(alike), _BATCH_WORDS)):
            places = order[starts[batch, None] + np.arange(size)]
            sides = in_b[places]
            points = vectors[places] - origins[sides.astype(int)]
            products = points @ points.transpose(0, 2, 1)
            products[:, range(size), range(size)] = 0
            change, margin = _jackknife(products, sides, alignment.floor)
            tests = _statistics(products, sides, orders)
            found.append(Estimates(words[batch], change, margin, tests[:, 0], tests[:, 1:]))
    return found


def false_discovery_rates(statistic: Floats, shuffled: Floats) -> Floats:
    """For each word, the least share of false finds in any list of the best that includes it."""
    chance = np.sort(shuffled, axis=None)
    order = np.argsort(statistic, kind="stable")
    ascending = statistic[order]
    expected = (1 + len(chance) - np.searchsorted(chance, ascending)) / shuffled.shape[1]
    listed = len(order) - np.searchsorted(ascending, ascending)
    rates = np.empty(len(order))
    rates[order] = np.minimum.accumulate(expected / listed).clip(max=1)
    return rates


def _jackknife(products: Floats, in_b: Flags, floor: float) -> tuple[Floats, Floats]:
    """The change, and its margin from leaving out each sample in turn."""
    member = np.stack([~in_b, in_b], axis=2).astype(np.float32)  # (words, samples, corpora)
    with_each = (products @ member).astype(np.float64)
    sums = member.transpose(0, 2, 1) @ with_each
    sizes = member.sum(axis=1)

    def change(sums: Floats, sizes: Floats) -> Floats:
        own = (np.diagonal(sums, axis1=-2, axis2=-1) / (sizes * (sizes - 1))).sum(axis=-1)
        shared = sums[..., 0, 1] / sizes.prod(axis=-1)
        return (own - 2 * shared) / (np.maximum(own, 0) + floor)

    lost = member[..., :, None] * with_each[..., None, :]
    without = change(sums[:, None] - lost - lost.swapaxes(2, 3), sizes[:, None] - member)[..., None]
    deviations = without - (without * member).sum(axis=1, keepdims=True) / sizes[:, None]
    variance = ((deviations**2 * member).sum(axis=1) * (1 - 1 / sizes)).sum(axis=1)
    return change(sums, sizes), np.sqrt(variance) * stdtrit(sizes.min(axis=1) - 1, 0.975)


def _statistics(products: Floats, in_b: Flags, orders: Ints) -> Floats:
    """(words, orders): the squared distance over its own noise, with the samples in each order.

    The noise is worked out anew for each, so a word that is far commoner in one corpus, and so less
    noisy there, still looks like chance.
    """
    size = products.shape[1]
    means = products.sum(axis=2, keepdims=True) / (size - 2)
    means -= means.sum(axis=1, keepdims=True) / (2 * size - 2)
    centred = products - means - means.transpose(0, 2, 1)
    centred[:, range(size), range(size)] = 0
    size_b = in_b.sum(axis=1, keepdims=True)
    weights = np.where(in_b, 1 / size_b, -1 / (size - size_b)).astype(np.float32).take(orders, 1)
    distance = np.einsum("wos,wos->wo", weights @ centred, weights)
    weights **= 2
    noise = np.einsum("wos,wos->wo", weights @ centred**2, weights)
    # Samples that are copies of each other leave nothing but rounding error.
    return distance / np.sqrt(2 * noise + 1e-14)
