"""From lists of words to their positions on an axis, with a note of each that is left out."""

from collections.abc import Iterable
from itertools import combinations, compress
from typing import TYPE_CHECKING, Any

import numpy as np

from wordspectra.analysis.estimation.association import Cosines, GroupMeans, effect_size
from wordspectra.analysis.estimation.significance import FEWEST_SAMPLES, false_discovery_rates
from wordspectra.analysis.reports.positions import Axis, Difference, Effect, Position
from wordspectra.analysis.results import Sources
from wordspectra.arrays import Flags, Floats, Ints
from wordspectra.errors import WordspectraError, warn
from wordspectra.runtime.threads import blocks
from wordspectra.vectors.embeddings import Embeddings
from wordspectra.vectors.neighbor_lists import did_you_mean
from wordspectra.vectors.suggestions import UnknownWordError, suggest

if TYPE_CHECKING:
    from wordspectra.analysis.sampling.measurements import Study

_WORDS_AT_ONCE = 64


class Placer:
    """Measures words in a study; or in vectors, as one group with no samples."""

    def __init__(self, space: Embeddings, study: "Study | None") -> None:
        self.space, self.study = space, study
        self.names: list[Any] = study.names if study else [None]
        self.groups = study.sample_groups if study else np.zeros(0, int)
        self.units = study.sample_units if study else self.groups
        self.notes: list[str] = []

    def place(self, typed: dict[str, list[str]]) -> Axis:
        words, first, second, *against = (self._rows(*named) for named in typed.items())
        for one, other in ((first, second), *((words, each) for each in against)):
            if both := self._spelt(np.intersect1d(one, other)):
                raise WordspectraError(f"{both[0]!r} is on both sides: keep it in one list")
        first, second = self._usable_seeds(first), self._usable_seeds(second)
        seeds, _ = self._means(np.concatenate([first, second]))
        in_second = np.arange(len(first) + len(second)) >= len(first)
        rows = np.concatenate([words, *against])

        positions, differences, cosines = [], [], []
        scores = np.full((len(rows), len(self.names)), np.nan)
        for span in blocks(len(rows), _WORDS_AT_ONCE):
            means, measured = self._means(rows[span])
            for place, row in enumerate(rows[span].tolist()):
                word = means.cosines(place, seeds, self.groups, self.units)
                found, steps = self._word(row, word, measured[place], in_second)
                scores[span.start + place, measured[place]] = [each.score for each in found]
                positions += found
                differences += steps
                cosines += [word] if against else []
        self._note_missing(rows, np.isnan(scores))
        if not positions:
            raise WordspectraError(f"{self.notes[-1]}: choose commoner words")
        rates = false_discovery_rates(np.array([each.p for each in differences])).tolist()
        in_against = np.arange(len(rows)) >= len(words)
        for note in self.notes:
            warn(note)
        return Axis(
            (self._spelt(first), self._spelt(second)),
            self._spelt(rows[in_against]),
            self.study.groups if self.study else [],
            self.study.by if self.study else None,
            self.study.unit if self.study else None,
            positions,
            [each._replace(fdr=rate) for each, rate in zip(differences, rates, strict=True)],
            self._effects(cosines, scores, in_against, in_second),
            self.notes,
            self.space.spelling is not None,
            self.study.sources if self.study else Sources(self.space.inputs),
        )

    def _word(
        self, row: int, cosines: Cosines, measured: Flags, in_second: Flags
    ) -> tuple[list[Position], list[Difference]]:
        (word,), groups = self._spelt([row]), np.flatnonzero(measured).tolist()
        alone, pairs = np.eye(len(self.names)), list(combinations(groups, 2))
        contrasts = [*alone[groups], *(alone[later] - alone[earlier] for earlier, later in pairs)]
        estimates = cosines.estimates(np.reshape(contrasts, (-1, len(alone))), in_second)
        positions = []
        for group, (score, low, high, _) in zip(groups, estimates, strict=False):
            tables = (self.study.counts, self.study.documents) if self.study else ()
            uses: list[Any] = [int(table[row, group]) for table in tables] or [None, None]
            positions.append(
                Position(word, self.names[group], score, _known(low), _known(high), *uses)
            )
        return positions, [
            Difference(word, self.names[later], self.names[earlier], *estimate, fdr=1)
            for (earlier, later), estimate in zip(pairs, estimates[len(groups) :], strict=True)
        ]

    def _effects(
        self, cosines: list[Cosines], scores: Floats, in_against: Flags, in_second: Flags
    ) -> list[Effect]:
        effects = []
        for group, name in enumerate(self.names):
            kept = np.flatnonzero(~np.isnan(scores[:, group]))
            if 0 < in_against[kept].sum() < len(kept):
                words = [cosines[place] for place in kept]
                size, low, high, p = effect_size(
                    words, scores[kept, group], in_against[kept], group, in_second
                )
                effects.append(Effect(name, size, _known(low), _known(high), p, len(kept)))
        return effects

    def _means(self, rows: Ints) -> tuple[GroupMeans, Flags]:
        """And whether each group has enough of each word to go by."""
        if self.study is None:
            vectors = self.space[self._spelt(rows)][:, None]
            means = GroupMeans.of(vectors, np.ones((len(rows), 1)), np.zeros(1, int))
            return means._replace(moves=means.moves[:, :0]), np.count_nonzero(vectors, axis=2) > 0
        vectors, weights = self.study.sample_vectors(rows)
        samples = (weights > 0) @ np.eye(len(self.names))[self.groups]
        return GroupMeans.of(vectors, weights, self.groups), samples >= FEWEST_SAMPLES

    def _rows(self, name: str, words: list[str]) -> Ints:
        rows = self.space.rows(words)
        if unknown := [word for word, row in zip(words, rows, strict=True) if row < 0]:
            cause = "no vector"
            if self.study:
                cause = f"fewer than {self.study.min_count} uses (--min-count) as a single word"
            suggestions = suggest(unknown[0], self.space.vocabulary)
            message = f"{', '.join(map(repr, unknown))}, with {cause}"
            message += f"; {did_you_mean(suggestions)}" if suggestions else ""
            if len(unknown) == len(words):
                raise UnknownWordError(f"nothing is left of {name} without {message}")
            self.notes.append(f"left out {message}")
        return np.array(list(dict.fromkeys(rows[rows >= 0].tolist())))

    def _usable_seeds(self, rows: Ints) -> Ints:
        """A pole must be made of the same words in every group."""
        usable = self._means(rows)[1].all(axis=1)
        if not usable.all():
            message = f"{', '.join(self._spelt(rows[~usable]))} as seeds, {self._rarity('a group')}"
            if not usable.any():
                raise WordspectraError(f"cannot use {message}: choose commoner words")
            self.notes.append(f"left out {message}")
        return rows[usable]

    def _note_missing(self, rows: Ints, missing: Flags) -> None:
        """One note for the words that the same groups lack."""
        for groups in np.unique(missing[missing.any(axis=1)], axis=0):
            words = ", ".join(self._spelt(rows[(missing == groups).all(axis=1)]))
            places = ", ".join(name or "the corpus" for name in compress(self.names, groups))
            self.notes.append(f"no score for {words}, {self._rarity(places)}")

    def _rarity(self, place: str) -> str:
        if self.study is None:
            return "whose vectors are zero"
        return f"found in fewer than {FEWEST_SAMPLES} samples of {place}"

    def _spelt(self, rows: Iterable[int]) -> list[str]:
        return self.space.vocabulary.at(map(int, rows))


def _known(number: float) -> float | None:
    return None if np.isnan(number) else number
