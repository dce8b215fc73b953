"""`--method auto`: choose a map on half of the items, and measure it on the other half."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Array, Flags, Floats, Ints
from wordspectra.errors import WordspectraError
from wordspectra.evaluation.bootstrap import Estimate, can_score, score_draws
from wordspectra.evaluation.item_sets import ItemSet, PairSet
from wordspectra.evaluation.report import Score
from wordspectra.evaluation.scoring import score_outcomes, too_few_covered
from wordspectra.evaluation.trial import Trial
from wordspectra.linalg.norms import unit_rows
from wordspectra.refinement.maps import Map, fit
from wordspectra.refinement.settings import Settings
from wordspectra.runtime.progress import stage
from wordspectra.runtime.threads import ordered_map
from wordspectra.vectors.embeddings import Embeddings

SIDES = ("before", "after")
# With fewer items than this in a half, resampling understates how much is chance.
FEWEST_ITEMS = 20
_ABOUT_AS_MUCH = 0.8
_ANALOGY_LOSS = 0.5  # in points: analogies are the first to suffer from too strong a map
_LLE_STARTS = (0, 1000, 2000, 4000, 7000, 10_000, 15_000)
_LINEAR_WINDOWS = (5000, 20_000, 100_000)
_LINEAR_SETTINGS: tuple[Settings, ...] = (
    {"method": "center"},
    *({"method": "abtt", "components": count} for count in (1, 2, 4)),
    *({"method": "whiten", "power": power} for power in (0.25, 0.5)),
)
# The aperture squared, times the mean square of a coordinate: the same for vectors of any scale.
_CONCEPTOR_STRENGTHS = (0.05, 0.1, 0.2, 0.4)
_SCALE_SAMPLE_STEP = 10


class Choice(NamedTuple):
    """The chosen map, or None if none of those `tried` was a real gain; and the scores "before" and
    "after" on the half of the items that had no part in the choice."""

    map: Map | None
    tried: int
    held_out: list[Score]


def choose(
    vectors: Embeddings, sets: Sequence[ItemSet], order: Ints, threads: int | None
) -> Choice:
    """The gentlest map whose gain is real and about the best, and which lowers none of the sets.

    The gain is a mean over the similarity sets, or over the analogy sets if there are no others.
    """
    pair_sets = [each for each in sets if isinstance(each, PairSet)]
    deciding = _Halves(vectors, pair_sets or sets, threads)
    if not deciding.usable:
        raise too_few_covered(deciding.trial.sets, 2 * FEWEST_ITEMS)
    panels = [deciding]
    if pair_sets and len(pair_sets) < len(sets):
        panels.append(_Halves(vectors, [e for e in sets if not isinstance(e, PairSet)], threads))

    def attempt(settings: Settings) -> tuple[Map, list[Array]] | None:
        try:
            fitted = fit(vectors.matrix, order=order, threads=1, **settings)
        except WordspectraError:  # it does not suit this size of vocabulary, or this window
            return None
        return fitted, deciding.outcomes(fitted, 1)

    candidates = list(_candidates(vectors.matrix, order))
    tried = []
    with stage("Trying candidates", len(candidates), "maps") as advance:
        for result in ordered_map(attempt, candidates, threads):
            tried += [result] if result else []
            advance(1)

    chosen, after = None, []
    spaces = [outcomes for _, outcomes in tried]
    for index in _preferences(deciding.gains(spaces, threads), deciding.changes(spaces)):
        fitted = tried[index][0]
        outcomes = [panel.outcomes(fitted, threads) for panel in panels]
        if not any(panel.is_lowered(each) for panel, each in zip(panels, outcomes, strict=True)):
            chosen, after = fitted, outcomes
            break
    held_out = [
        score
        for position, panel in enumerate(panels)
        for score in panel.held_out(after[position : position + 1], threads)
        if not score.section
    ]
    return Choice(chosen, len(tried), held_out)


def _candidates(matrix: Floats, order: Ints) -> Iterator[Settings]:
    for length in sorted({min(length, len(order)) for length in _LINEAR_WINDOWS}):
        yield from ({**settings, "length": length} for settings in _LINEAR_SETTINGS)
        square = np.square(matrix[order[:length:_SCALE_SAMPLE_STEP]], dtype=np.float64).mean()
        for strength in _CONCEPTOR_STRENGTHS if square else ():
            aperture = float(f"{np.sqrt(strength / square):.2g}")
            yield {"method": "conceptor", "aperture": aperture, "length": length}
    yield from ({"method": "lle", "start": start} for start in _LLE_STARTS)


def _preferences(gains: Floats, changes: Floats) -> list[int]:
    """The candidates that gain more than the luckiest of so many would, most preferred first.

    `gains` is draws, (candidates, 1 + resamples). The bound on luck holds for all at once, by the
    largest studentised error in each resample (Westfall and Young 1993). Among those that gain
    about as much as the best, the least change comes first: a stronger map risks other sets more.
    """
    values, errors = gains[:, 0], gains[:, 1:] - gains[:, :1]
    spreads = np.maximum(errors.std(axis=1), 1e-9)
    luck = np.percentile((errors / spreads[:, None]).max(axis=0, initial=0), 95)
    real = sorted(np.flatnonzero(values > luck * spreads).tolist(), key=lambda i: -values[i])
    enough = np.minimum(_ABOUT_AS_MUCH * values, values - spreads)
    best = [i for i in real if values[i] >= enough[real[0]]]
    return sorted(best, key=lambda i: changes[i]) + real[len(best) :]


class _Halves:
    """Sets cut in two: a half to choose on, and a half to report."""

    def __init__(self, vectors: Embeddings, sets: Sequence[ItemSet], threads: int | None) -> None:
        self.trial = Trial(vectors, sets)
        self._inputs = self.trial.inputs()
        self._before = self.trial.outcomes(self._inputs, threads)
        self._first_halves = [_first_half(each) for each in sets]
        self._choosing = [
            c & h for c, h in zip(self.trial.covered, self._first_halves, strict=True)
        ]
        self.usable = [
            index
            for index, chosen in enumerate(self._choosing)
            if chosen.sum() >= FEWEST_ITEMS and can_score(sets[index], chosen)
        ]

    def outcomes(self, fitted: Map, threads: int | None) -> list[Array]:
        return self.trial.outcomes(fitted.transform(self._inputs, threads=threads), threads)

    def gains(self, spaces: list[list[Array]], threads: int | None) -> Floats:
        """Draws of each space's mean gain over the input. A small set, being noisy, counts less."""
        weights = np.sqrt([self._choosing[index].sum() for index in self.usable])
        return np.average(list(self._gains_by_set(spaces, threads)), axis=0, weights=weights)

    def changes(self, spaces: list[list[Array]]) -> Floats:
        """How far each space's outcomes are from the input's, but for their level and scale."""
        flat = np.array(
            [
                np.concatenate([space[i][self._choosing[i]].ravel() for i in self.usable])
                for space in (self._before, *spaces)
            ]
        )
        before, *after = unit_rows(flat - flat.mean(axis=1, keepdims=True))
        return np.array([1 - (before * each).sum() for each in after])

    def is_lowered(self, outcomes: list[Array]) -> bool:
        for index, gain in zip(self.usable, self._gains_by_set([outcomes], 1), strict=True):
            change = Estimate.of(gain[0])
            is_analogy = not isinstance(self.trial.sets[index], PairSet)
            if change.high < 0 or (is_analogy and change.value < -_ANALOGY_LOSS):
                return True
        return False

    def held_out(self, after: list[list[Array]], threads: int | None) -> list[Score]:
        spaces = [self._before, *after]
        covered = dict.fromkeys(SIDES[: len(spaces)], self.trial.covered)
        among = [~half for half in self._first_halves]
        return score_outcomes(self.trial.sets, covered, spaces, threads, among)

    def _gains_by_set(self, spaces: list[list[Array]], threads: int | None) -> Iterator[Floats]:
        def gains(index: int) -> Floats:
            outcomes = [space[index] for space in (self._before, *spaces)]
            draws = score_draws(self.trial.sets[index], outcomes, self._choosing[index])
            return draws[1:] - draws[0]

        return ordered_map(gains, self.usable, threads)


def _first_half(items: ItemSet) -> Flags:
    """By a hash of the last two words, so that a pair in several sets stays on one side."""
    keys = (" ".join(sorted(word.lower() for word in item[-2:])) for item in items.items)
    return np.array([hashlib.sha256(key.encode()).digest()[0] % 2 == 0 for key in keys])
