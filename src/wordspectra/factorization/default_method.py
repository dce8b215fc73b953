"""`--method spectra`: two fits, spelling and coordination, made into one vector for each word.

docs/method.md gives the reasons for each step.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Flags, Floats, Ints
from wordspectra.corpus.encoded import Corpus
from wordspectra.counting.conjunctions import find_conjunctions
from wordspectra.counting.cooccurrences import Sequences, count
from wordspectra.counting.window import Window
from wordspectra.factorization import combining
from wordspectra.factorization.ngrams import add_spelling, spelling_bytes
from wordspectra.factorization.spectra import ContextModel, fit_bytes, fit_spectra, spectra_window
from wordspectra.runtime.threads import single_threaded_blas
from wordspectra.vectors.spelling import Spelling
from wordspectra.vectors.vocabulary import Vocabulary

_SIDE_CONTEXTS = 10_000
_SIDES_DIM = 0.6  # of the result's
_SIDES_USES = 6000  # a commoner word is subsampled
_SIDES_EXPONENT = 0.72


class _Balance(NamedTuple):
    wide_exponent: float
    sides_weight: float
    spelling_strength: float
    partners_weight: float
    exponent: float
    exponent_without_spelling: float


# With less text the last components are noisier, and a word gains more from its relatives.
_BY_CORPUS_WORDS = {
    1_500_000: _Balance(0.65, 0.65, 2.3, 0.0, 0.3, 1.0),
    6_000_000: _Balance(0.48, 0.7, 2.4, 0.0, 0.0, 0.65),
    15_000_000: _Balance(0.35, 0.76, 1.8, 0.35, 0.06, 0.5),
    60_000_000: _Balance(0.13, 0.86, 1.5, 0.5, 0.13, 0.25),
}


def _balance(corpus_words: int) -> _Balance:
    sizes, columns = np.log(list(_BY_CORPUS_WORDS)), zip(*_BY_CORPUS_WORDS.values(), strict=True)
    return _Balance(*(float(np.interp(np.log(corpus_words), sizes, each)) for each in columns))


class Fading(NamedTuple):
    """A weight that falls off for words of more than `start` uses, which need less help."""

    weight: float
    start: float
    power: float

    def at(self, counts: Ints) -> Floats:
        return (self.weight * np.maximum(counts / self.start, 1) ** -self.power).astype(np.float32)


_SPELLING_RELIANCE = Fading(1, 2000, 0.1)
_PARTNERS_WEIGHT, _PARTNERS_PRIOR = Fading(1, 1500, 0.4), 3.0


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
        parts = [fit.project(count(corpus, words, w, sequences=sequences)) for w, fit in self.fits]
        placed = _have_contexts(parts)
        same_width = parts[0].shape[1] == len(self.offset)
        matrix = parts[0] if same_width else np.empty((len(placed), len(self.offset)), np.float32)
        with single_threaded_blas():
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

    def without(self, dropped: Ints) -> "Spectra":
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


class Trained(NamedTuple):
    """`placed` is false for a word that had no context. `measured` goes into the settings."""

    matrix: Floats
    placed: Flags
    spelling: Spelling | None
    model: Spectra
    measured: dict[str, object]


def held_bytes(words: int, contexts: int, dim: int) -> list[tuple[int, int]]:
    """About how much `train_spectra` holds, and how much more for each thread: for the wide fit,
    the count of the sides, their fit, spelling, and the result."""
    sides_dim, side_contexts = _sides_dim(dim), 2 * min(contexts, _SIDE_CONTEXTS)
    table, squares, block = 2 * contexts * (dim + 32), 100 * dim**2, 60_000 * max(dim - 200, 0)
    wide, sides_table = 4 * words * dim + table, 2 * side_contexts * (sides_dim + 32)
    ngrams, features, regression = spelling_bytes(words, dim)
    return [
        (max(fit_bytes(contexts, dim), wide + table) + squares, block),
        (wide, 0),
        (wide + max(fit_bytes(side_contexts, sides_dim), 4 * words * sides_dim) + squares, block),
        (wide + sides_table + ngrams + features, regression),
        (wide + sides_table + ngrams + table, block),  # the partners have a table too
    ]


def train_spectra(
    corpus: Corpus,
    words: Vocabulary,
    window: Window,
    *,
    dim: int,
    exponent: float | None,
    spelling: bool,
    reserve: Callable[[int, int], None],
) -> Trained:
    workers, counts = corpus.workers, np.asarray(words.counts)
    balance = _balance(corpus.word_count)
    held = held_bytes(len(words), window.contexts, dim)
    for_wide, for_counting, for_sides, for_spelling, for_result = held
    window = spectra_window(window, corpus.word_count)
    if corpus.unordered:
        window = replace(window, tapered=False, subsample=None, draws=1)
    reserve(0, 0)
    wide = count(corpus, words, window)
    wide.check_filled()
    reserve(*for_wide)
    fit, matrix = fit_spectra(wide, dim=dim, exponent=balance.wide_exponent)
    fits, parts = [(window, fit)], [matrix]
    measured: dict[str, object] = {"cells": wide.cell_count}
    del wide
    reserve(*for_counting)
    contexts = min(window.contexts, _SIDE_CONTEXTS)
    rate = _SIDES_USES / corpus.word_count
    narrow = Window(1, 1, contexts, subsample=rate, sided=True)
    if not corpus.unordered:
        sided = count(corpus, words, narrow)
        reserve(*for_sides)
        fit, sides = fit_spectra(
            sided, dim=min(_sides_dim(dim), contexts), exponent=_SIDES_EXPONENT
        )
        sides *= balance.sides_weight
        fits, parts = [*fits, (narrow, fit)], [*parts, sides]
        del sided, sides
    placed = _have_contexts(parts)

    with single_threaded_blas():
        axes, offset = combining.principal_map(parts, dim, 1, workers.threads)
        combining.apply_map(parts, axes, offset, matrix, workers.threads)
        axes[dim:] *= balance.sides_weight
        del parts
        matrix[~placed] = 0
        reserve(*for_spelling)
        table = None
        if spelling:
            weights = balance.spelling_strength, _SPELLING_RELIANCE.at(counts)
            table, measured["spelling"] = add_spelling(matrix, words, *weights, workers.threads)
        if exponent is None:
            exponent = round(balance.exponent if table else balance.exponent_without_spelling, 2)
        whitening, shift = combining.principal_map([matrix], dim, exponent, workers.threads)
        combining.apply_map([matrix], whitening, shift, matrix, workers.threads)
        axes, offset = axes @ whitening, offset @ whitening + shift
    reserve(*for_result)
    conjunctions = (
        find_conjunctions(corpus, words) if balance.partners_weight and len(fits) > 1 else ()
    )
    measured |= {"exponent": exponent, "conjunctions": words.at(conjunctions)}
    partners = Window(contexts=window.contexts, across=conjunctions) if conjunctions else None
    model = Spectra(
        fits,
        axes,
        offset,
        _SPELLING_RELIANCE,
        partners,
        _PARTNERS_WEIGHT._replace(weight=balance.partners_weight),
        _PARTNERS_PRIOR,
    )
    model.finish(matrix, corpus, words, matrix, None)
    return Trained(matrix, placed, table and table.rotated(whitening), model, measured)


def _have_contexts(parts: list[Floats]) -> Flags:
    return np.any([part.any(axis=1) for part in parts], axis=0)


def _sides_dim(dim: int) -> int:
    return max(round(_SIDES_DIM * dim), 1)
