"""Scores of several spaces on the same items, and on the same resamples of those items.

Each function returns "draws" in points, of shape (spaces, 1 + RESAMPLES): first the score itself,
then its value on each resample. Differences and means of draws are therefore paired.
"""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wordspectra.arrays import Array, Flags, Floats, Ints
from wordspectra.evaluation.item_sets import ItemSet, PairSet
from wordspectra.runtime.threads import blocks

RESAMPLES = 1000
FEWEST_PAIRS = 3
_BLOCK_CELLS = 1 << 17


@dataclass(frozen=True)
class Estimate:
    """A value in points, and its 95% bootstrap interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, draws: Floats) -> Estimate:
        low, high = np.percentile(draws[1:], [2.5, 97.5])
        return cls(float(draws[0]), float(low), float(high))

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    def __format__(self, sign: str) -> str:
        return f"{self.value:{sign}.1f} [{self.low:{sign}.1f}, {self.high:{sign}.1f}]"


def can_score(items: ItemSet, chosen: Flags) -> bool:
    """Whether the `chosen` items are enough for a score."""
    if isinstance(items, PairSet):
        return bool(chosen.sum() >= FEWEST_PAIRS and np.ptp(items.ratings[chosen]))
    return bool(chosen.any())


def score_draws(items: ItemSet, outcomes: Sequence[Array], chosen: Flags, rule: int = 0) -> Floats:
    """Spearman's correlation, or the mean outcome by the measure `rule`, on the `chosen` items."""
    if isinstance(items, PairSet):
        return _spearman_draws(items.ratings[chosen], [cosines[chosen] for cosines in outcomes])
    return _accuracy_draws(items.clusters[chosen], [hits[chosen, rule] for hits in outcomes])


def _spearman_draws(ratings: Floats, spaces: list[Floats]) -> Floats:
    by_rating, *by_cosine = (_Ranking(values) for values in (ratings, *spaces))
    columns = []
    # Seeded by the data, so that sets are resampled independently, and alike in any company.
    for weights in _resamples(len(ratings), zlib.crc32(ratings.tobytes())):
        gold = by_rating.centred_ranks(weights)
        weighted_gold = gold * weights
        gold_spread = np.einsum("ij,ij->j", weighted_gold, gold)
        rows = []
        for ranking in by_cosine:
            ranks = ranking.centred_ranks(weights)
            spread = np.sqrt(gold_spread * np.einsum("ij,ij,ij->j", ranks, ranks, weights))
            rows.append(np.einsum("ij,ij->j", weighted_gold, ranks) / np.maximum(spread, 1))
        columns.append(rows)
    return 100 * np.hstack(columns)


class _Ranking:
    """Ranks in a resample follow from one sort: they are running totals of the repeat counts."""

    def __init__(self, values: Floats) -> None:
        self._order = values.argsort()
        ordered = values[self._order]
        self._below = ordered.searchsorted(values, "left")
        self._up_to = ordered.searchsorted(values, "right")

    def centred_ranks(self, weights: Floats) -> Floats:
        """Twice each item's mid-rank less the mean rank, shape (items, resamples)."""
        totals = np.zeros((len(weights) + 1, weights.shape[1]))
        weights.take(self._order, axis=0).cumsum(axis=0, out=totals[1:])
        totals -= len(weights) / 2
        return totals.take(self._below, axis=0) + totals.take(self._up_to, axis=0)


def _accuracy_draws(clusters: Ints, spaces: list[Floats]) -> Floats:
    groups = np.unique(clusters, return_inverse=True)[1]
    sizes = np.bincount(groups)
    hits = np.array([np.bincount(groups, right) for right in spaces])
    resamples = _resamples(len(sizes), zlib.crc32(sizes.tobytes()))
    return 100 * np.hstack([(hits @ weights) / (sizes @ weights) for weights in resamples])


def _resamples(size: int, seed: int) -> Iterator[Floats]:
    """How often each item is drawn, shape (size, some resamples); at first, each of them once."""
    yield np.ones((size, 1))
    random = np.random.default_rng(seed)
    for block in blocks(RESAMPLES, max(1, _BLOCK_CELLS // size)):
        width = block.stop - block.start
        cells = random.integers(size, size=(size, width)) * width + np.arange(width)
        yield np.bincount(cells.ravel(), minlength=size * width).reshape(size, width).astype(float)
