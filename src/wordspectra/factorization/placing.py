"""What the default method has learnt, and how that places a word from its contexts."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Flags, Floats, Ints
from wordspectra.corpus.encoded import Corpus
from wordspectra.counting.cooccurrences import Sequences, count
from wordspectra.counting.window import Window
from wordspectra.factorization import combining
from wordspectra.factorization.spectra import ContextModel
from wordspectra.vectors.vocabulary import Vocabulary


class Fading(NamedTuple):
    """A weight that falls off for words of more than `start` uses, which need less help."""

    weight: float
    start: float
    power: float

    def at(self, counts: Ints) -> Floats:
        return (self.weight * np.maximum(counts / self.start, 1) ** -self.power).astype(np.float32)


@dataclass(frozen=True)
class Spectra:
    """All that placing a word takes, beside the trained vectors and their spelling.

    Attributes:
        fits: The wide fit, and then that of the sides if there is one, each with its window.
        axes, offset: The fits' vectors, side by side, go to x @ axes - offset.
        reliance: How far a word leans on its spelling.
        partners: The window that counts them, if the text has conjunctions.
    """

    fits: list[tuple[Window, ContextModel]]
    axes: Floats
    offset: Floats
    reliance: Fading
    partners: Window | None
    partners_weight: Fading
    partners_prior: float

    def place(
        self,
        corpus: Corpus,
        words: Vocabulary,
        known: Floats,
        sequences: Sequences,
        spelt: Floats | None,
    ) -> tuple[Floats, Flags]:
        """Vectors for `sequences`, and whether each had any context.

        Args:
            known: The trained vectors of the commonest `words`, at least as many as the contexts.
            spelt: What its spelling says of each.
        """
        threads, counts = corpus.workers.threads, sequences.counts
        parts, placed = [], np.zeros(len(counts), bool)
        for window, fit in self.fits:
            counted = count(corpus, words, window, sequences=sequences)
            parts.append(fit.project(counted))
            placed |= counted.have_contexts()
            del counted
        same_width = parts[0].shape[1] == len(self.offset)
        matrix = parts[0] if same_width else np.empty((len(placed), len(self.offset)), np.float32)
        combining.apply_map(parts, self.axes, self.offset, matrix, threads)
        del parts
        if spelt is not None:
            spelt *= self.reliance.at(counts)[:, None]
            matrix += spelt
        self.finish(matrix, corpus, words, known, sequences)
        matrix[~placed] = 0
        return matrix, placed

    def finish(
        self,
        matrix: Floats,
        corpus: Corpus,
        words: Vocabulary,
        known: Floats,
        sequences: Sequences | None,
    ) -> None:
        """Normalise the rows of `sequences`, or else of `words`, and add their partners."""
        combining.normalize(matrix, corpus.workers.threads)
        if self.partners is not None:
            partners = count(corpus, words, self.partners, sequences=sequences)
            weights = self.partners_weight.at(np.asarray((sequences or words).counts))
            known = known[: self.partners.contexts]
            combining.add_partners(matrix, partners, known, weights, self.partners_prior)

    def without(self, dropped: Ints) -> Spectra:
        """For the vocabulary less these words, which are no one's context."""

        def narrowed(window: Window) -> Window:
            across = tuple(int(rank - np.searchsorted(dropped, rank)) for rank in window.across)
            contexts = window.contexts - int(np.searchsorted(dropped, window.contexts))
            return replace(window, contexts=contexts, across=across)

        def fewer(window: Window, fit: ContextModel) -> ContextModel:
            kept = np.isin(np.arange(len(fit.table)) // window.sides, dropped, invert=True)
            return fit if kept.all() else replace(fit, table=fit.table[kept], terms=fit.terms[kept])

        fits = [(narrowed(window), fewer(window, fit)) for window, fit in self.fits]
        return replace(self, fits=fits, partners=self.partners and narrowed(self.partners))
