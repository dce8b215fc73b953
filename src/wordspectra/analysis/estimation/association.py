"""How much nearer a word is to one set of seed words than to another, and how sure that is.

A figure is held as its cosine with each seed, and as how far each unit of text moves those. Sums
and differences of figures keep that form, and every interval comes from it.

References:
    Caliskan, Bryson and Narayanan 2017, for the association and its effect size.
"""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from wordspectra.analysis.estimation.significance import margins, welch_freedom
from wordspectra.arrays import Flags, Floats, Ints

_MOST_PARTITIONS = 20_000


class Estimate(NamedTuple):
    """A value, its 95% interval, and the chance of one so far from zero. NaN where unknown."""

    value: float
    low: float
    high: float
    p: float


class Cosines(NamedTuple):
    """One word in each of some groups.

    Attributes:
        values: (groups, seeds)
        moves: (groups, seeds, units). Their squares add up to the variance that the text causes.
        weights, samples: (groups,): the word's weight in each, and its effective number of samples.
    """

    values: Floats
    moves: Floats
    weights: Floats
    samples: Floats

    def estimates(self, contrasts: Floats, in_second: Flags) -> list[Estimate]:
        """The association in each sum of groups that a row of `contrasts` gives."""
        values, moves = contrasts @ self.values, np.tensordot(contrasts, self.moves, 1)
        seeds = np.eye(len(in_second))
        first, second = seeds[~in_second], seeds[in_second]
        signs = second.mean(axis=0) - first.mean(axis=0)
        variances = [np.square(signs @ moves).sum(axis=1)]
        freedoms = [welch_freedom(contrasts**2 / self.weights, self.samples - 1)]
        # Poles of one length are resampled as pairs, which is valid whether or not they match.
        for drawn in [second - first] if len(first) == len(second) else [first, second]:
            if len(drawn) > 1:
                # Seeds also disagree through the noise of the text, which is counted already. A
                # spread within one standard error of that is taken to be no more than noise.
                noise = (drawn @ moves).var(axis=1, ddof=1).sum(axis=1)
                noise *= 1 + np.sqrt(2 / (len(drawn) - 1))
                spread = (values @ drawn.T).var(axis=1, ddof=1)
                variances.append((spread - noise).clip(min=0) / len(drawn))
                freedoms.append(np.full(len(values), len(drawn) - 1))
        variance, value = np.sum(variances, axis=0), values @ signs
        if len(variances) == 1 and not moves.size:
            variance[:] = np.nan
        freedom = welch_freedom(np.transpose(variances), np.transpose(freedoms))
        margin = margins(variance, freedom)
        p = 2 * stdtr(freedom, -abs(value) / np.sqrt(variance + 1e-30))
        columns = np.array([value, value - margin, value + margin, p]).tolist()
        return list(map(Estimate, *columns, strict=True))


class GroupMeans(NamedTuple):
    """Words in each group, scaled alike in all of them so that noise cannot pass for a difference.

    Attributes:
        means: (words, groups, dim)
        moves: (words, samples, dim): each sample's share in the error of its group's mean.
    """

    means: Floats
    moves: Floats
    weights: Floats
    samples: Floats

    @classmethod
    def of(cls, vectors: Floats, weights: Floats, groups: Ints) -> GroupMeans:
        """From (words, samples, dim) vectors with their weights, and each sample's group."""
        member = np.eye(groups.max() + 1, dtype=np.float32)[groups]
        totals = weights @ member + 1e-9
        shares = weights / totals[:, groups]
        means = member.T @ (vectors * shares[..., None])
        scales = shares / np.sqrt(1 - shares.clip(max=0.99))  # a sample draws the mean to itself
        moves = (vectors - means[:, groups]) * scales[..., None]
        squares = np.average(np.square(means).sum(axis=2), axis=1, weights=totals)
        lengths = np.sqrt(squares + 1e-18)[:, None, None]
        return cls(means / lengths, moves / lengths, totals, 1 / (shares**2 @ member + 1e-9))

    def cosines(self, word: int, seeds: GroupMeans, groups: Ints, units: Ints) -> Cosines:
        means, moves = self.means[word], self.moves[word]
        by_sample = (seeds.means[:, groups] * moves + seeds.moves * means[groups]).sum(axis=2)
        by_unit = np.zeros((len(means), len(by_sample), units.max(initial=-1) + 1))
        by_unit[groups, :, units] = by_sample.T
        values = (seeds.means * means).sum(axis=2, dtype=float).T
        return Cosines(values, by_unit, self.weights[word], self.samples[word])


def effect_size(
    words: list[Cosines], scores: Floats, in_against: Flags, group: int, in_second: Flags
) -> Estimate:
    """WEAT in one group. The interval is over text and seeds, and p is over the words."""
    signs = in_against / in_against.sum() - ~in_against / np.sum(~in_against)
    spread = scores.std(ddof=1) + 1e-12
    size = signs @ scores / spread
    gradient = (signs - size * (scores - scores.mean()) / (spread * (len(scores) - 1))) / spread
    values, moves, weights, samples = (
        np.array([part[group : group + 1] for part in parts]) for parts in zip(*words, strict=True)
    )
    linear = Cosines(
        np.tensordot(gradient, values, 1),
        np.tensordot(gradient, moves, 1),
        weights.mean(axis=0),
        samples.mean(axis=0),
    )
    (estimate,) = linear.estimates(np.ones((1, 1)), in_second)
    margin = estimate.high - estimate.value
    low, high = np.clip([size - margin, size + margin], -2, 2).tolist()
    return Estimate(float(size), low, high, _permutation_p(scores, in_against))


def _permutation_p(scores: Floats, chosen: Flags) -> float:
    """The share of the ways to choose as many words whose scores add up to as much."""
    size = int(chosen.sum())
    if math.comb(len(scores), size) <= _MOST_PARTITIONS:
        sums = np.array(list(combinations(scores.tolist(), size))).sum(axis=1)
    else:
        draw, ascending = np.random.default_rng(0), np.sort(scores)
        drawn = (draw.permutation(ascending)[:size].sum() for _ in range(_MOST_PARTITIONS - 1))
        sums = np.array([scores[chosen].sum(), *drawn])
    return float(np.mean(sums >= scores[chosen].sum() - 1e-12))
