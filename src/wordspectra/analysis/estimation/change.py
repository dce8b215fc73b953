"""How far each word's contexts differ between groups of samples, and how sure that is.

A word has a vector in each sample that uses it. Every figure is a sum over products of the vectors
of two different units. Noise adds nothing to such a product, so rare words get no head start.

References:
    Chen and Qin 2010, for the two-sample statistic.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from wordspectra.analysis.estimation.significance import FEWEST_SAMPLES, margins, welch_freedom
from wordspectra.analysis.sampling.alignment import Alignment, Block
from wordspectra.analysis.sampling.contexts import Uses
from wordspectra.arrays import Flags, Floats, Ints

_BATCH_VALUES = 1 << 19
_SIGNS = np.array([[1, -1], [-1, 1]], np.float32)  # |a - b|^2 = aa - ab - ba + bb
_TINY = 1e-12


class Estimates(NamedTuple):
    """Attributes:
    rows: The words that could be compared.
    split: The split of the groups across which each differs most surely.
    change: (words, 3): the change across it, and the ends of its 95% interval.
    p: The chance of so sure a difference across any split.
    course: (words, groups, 3): the same as `change`, from the first group that uses the word
        enough. NaN for groups that do not.
    """

    rows: Ints
    split: Ints
    change: Floats
    p: Floats
    course: Floats


def splits_of(group_count: int, ordered: bool) -> Flags:
    """(splits, groups): each group against the rest; if ordered, also earlier against later."""
    groups = np.arange(group_count)
    alone = groups == groups[1 if group_count == 2 else 0 :, None]
    later = groups >= groups[2 : -1 if ordered else 0, None]
    return np.vstack([alone, later])


@dataclass(frozen=True)
class ChangeEstimator:
    """Attributes:
    groups, units: Of each sample, numbered from 0.
    splits: From `splits_of`.
    min_count: How often each side must use a word.
    """

    groups: Ints
    units: Ints
    alignment: Alignment
    splits: Flags
    min_count: int

    def __call__(self, samples: list[Uses], first_row: int, counts: Ints) -> list[Estimates]:
        """For one block of words, whose `counts` are (words, groups)."""
        block = Block(samples, len(counts), self.alignment.origins)
        used = block.weights > 0
        sides = np.stack([~self.splits, self.splits], axis=2)
        allowed = self._enough(used, counts, self.splits.T)
        allowed &= self._enough(used, counts, ~self.splits.T)
        measured = self._enough(used, counts, np.eye(counts.shape[1], dtype=bool))
        sizes = used.sum(axis=1)
        waiting = np.flatnonzero(allowed.any(axis=1))
        waiting = waiting[np.argsort(-sizes[waiting], kind="stable")]
        found, dim = [], self.alignment.origins.shape[1]
        while len(waiting):
            size = sizes[waiting[0]]
            rows, waiting = np.split(waiting, [1 + _BATCH_VALUES // (size * (size + dim))])
            chosen = np.argsort(~used[rows], axis=1, kind="stable")[:, :size]
            words = _Words(self, block, rows, chosen)
            estimates = words.estimate(sides.astype(np.float32), allowed[rows], measured[rows])
            found.append(Estimates(first_row + rows, *estimates))
        return found

    @cached_property
    def unit_of(self) -> Floats | None:
        """(samples, units) of 0 and 1; None where each sample is a unit of its own."""
        count = self.units.max() + 1
        return np.eye(count, dtype=np.float32)[self.units] if count < len(self.units) else None

    def _enough(self, used: Flags, counts: Ints, sides: Flags) -> Flags:
        """(words, sides): whether each side, a column of `sides`, has enough uses and units."""
        chosen = sides[self.groups]
        if self.unit_of is None:
            units = used @ chosen.astype(np.float32)
        else:
            by_side = (used[:, own] @ self.unit_of[own] for own in chosen.T)
            units = np.transpose([np.count_nonzero(each, axis=1) for each in by_side])
        return (units >= FEWEST_SAMPLES) & (counts @ sides >= self.min_count)


class _Words:
    """A batch of words, each with the weighted products of every pair of its samples.

    Below, `sides` is (words, groups, 2): 1 where a group is on that side of a comparison.
    """

    def __init__(self, design: ChangeEstimator, block: Block, rows: Ints, samples: Ints) -> None:
        self.weights = weights = block.weights[rows[:, None], samples]
        self.member = np.eye(design.splits.shape[1], dtype=np.float32)[design.groups[samples]]
        units = design.units[samples]
        self.unit_of = None if design.unit_of is None else design.unit_of[samples]

        points, total = block.vectors(rows, samples), weights.sum(axis=1)
        centre = weights[:, None] @ points / total[:, None, None]
        points -= centre
        points *= weights[..., None]
        self.products = points @ points.mT
        noise = np.trace(self.products, axis1=1, axis2=2) / total**2
        squared_length = np.maximum(np.square(centre).sum(axis=(1, 2)) - noise, 0)
        self.scale = 2 * squared_length + design.alignment.floor

        independent = units[:, :, None] != units[:, None]
        pairs = weights[:, :, None] * weights[:, None] * independent
        self.products *= independent
        # Centring leaves each product a little below zero, which would pass for variance.
        mean = self.products.sum(axis=(1, 2)) / pairs.sum(axis=(1, 2))
        self.products -= pairs * mean[:, None, None]
        self.sums, self.pairs = self.products @ self.member, pairs @ self.member

    def estimate(
        self, splits: Floats, allowed: Flags, measured: Flags
    ) -> tuple[Ints, Floats, Floats, Floats]:
        split = np.where(allowed, self._scores(splits), -np.inf).argmax(axis=1)
        p = np.minimum(self._p_value(splits[split]) * allowed.sum(axis=1), 1)
        groups = np.eye(measured.shape[1], dtype=np.float32)
        first = groups[measured.argmax(axis=1)]
        course = np.stack([self._change(np.dstack([first, 0 * first + g])) for g in groups], axis=1)
        course[first > 0] = 0
        course[~measured] = np.nan
        return split, self._change(splits[split]), p, course

    def _scores(self, splits: Floats) -> Floats:
        """(words, splits): the squared distance over its standard deviation by chance."""
        sums, pairs, squares = (
            splits.mT @ (self.member.mT @ each)[:, None] @ splits
            for each in (self.sums, self.pairs, self.products**2 @ self.member)
        )
        pairs = pairs.clip(min=_TINY)
        variance = 2 * (squares / pairs**2).sum(axis=(2, 3))
        return (_SIGNS * sums / pairs).sum(axis=(2, 3)) / np.sqrt(variance + _TINY)

    def _p_value(self, sides: Floats) -> Floats:
        """Against giving each unit's deviation a random multiplier, as the wild bootstrap does.

        The distance is then a quadratic form, whose cumulants are known. A chi-squared
        distribution that matches three of them gives the tail, and nothing is drawn.
        """
        member = self.member @ sides
        form = member @ (_SIGNS / (member.mT @ self.pairs @ sides)) @ member.mT * self.products
        if self.unit_of is not None:
            form = self.unit_of.mT @ form @ self.unit_of
        # Samples that are copies of each other leave nothing but rounding error.
        form /= np.sqrt(2 * np.square(form).sum(axis=(1, 2), keepdims=True) + _TINY)
        score = form.sum(axis=(1, 2), dtype=float)
        skewness = 8 * (form @ form * form).sum(axis=(1, 2), dtype=float)
        freedom = 8 / skewness.clip(min=0.05) ** 2
        return chdtrc(freedom, np.maximum(freedom + score * np.sqrt(2 * freedom), 0))

    def _change(self, sides: Floats) -> Floats:
        """(words, 3): the change and its interval, from leaving out each unit in turn."""
        member, sums, pairs = self.member @ sides, self.sums @ sides, self.pairs @ sides
        all_pairs = (member.mT @ pairs).clip(min=_TINY)
        means = member.mT @ sums / all_pairs
        pairs_left = (member @ all_pairs - pairs * (1 + member)).clip(min=_TINY)
        moves = (sums - member @ means * pairs) / pairs_left
        influence = 2 * (member @ _SIGNS * moves).sum(axis=2)[:, None]
        if self.unit_of is not None:
            influence = influence @ self.unit_of
        totals, squares = ((self.weights[:, None] ** n @ member)[:, 0] + _TINY for n in (1, 2))
        freedom = welch_freedom(1 / totals, totals**2 / squares - 1)
        margin = margins(np.square(influence, dtype=float).sum(axis=(1, 2)), freedom)
        distance = (_SIGNS * means).sum(axis=(1, 2))[:, None] + margin[:, None] * [0, -1, 1]
        return distance / (distance.clip(min=0) / 2 + self.scale[:, None])
