"""A weighted low-rank fit to the logarithms of symmetric counts.

The early passes fit only the commonest words: their counts are the cleanest, and a small part of
the matrix. docs/method.md gives the reasons for each choice.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Array, Floats
from wordspectra.corpus.encoded import Corpus
from wordspectra.counting.cooccurrences import Cooccurrences
from wordspectra.counting.draws import dropped_share
from wordspectra.counting.window import Window
from wordspectra.factorization.passes import POWER, Start, first_guess, run_passes
from wordspectra.linalg.eigen import leading_eigenvectors
from wordspectra.linalg.fixed_point import LINE_WORDS
from wordspectra.linalg.gathers import padded_width
from wordspectra.linalg.least_squares import TERMS, Contexts, improve
from wordspectra.linalg.norms import unit_rows
from wordspectra.linalg.sparse import CountRows
from wordspectra.runtime.threads import single_threaded_blas
from wordspectra.runtime.workers import Handle
from wordspectra.vectors.vocabulary import Vocabulary

_SUBSAMPLE = 1e-4
_DRAWN_WORDS, _MOST_DRAWS, _DRAWS_IF_ALL_DROP = 20_000_000, 8, 24
# How many words each pass fits.
_PASSES = (1_500,) * 5 + (3_000, 3_000, 6_000, 6_000, 12_000, 12_000, 20_000, 30_000, None)
_SIDED_PASSES = (2_000,) * 6 + (5_000, 5_000, None)
_STEPS_FROM_ZERO, _STEPS_FOR_NEW_TEXT = 2, 12
_CENTRE_WORDS = 10_000
_WIDTH_STEP = 32


@dataclass(frozen=True)
class ContextModel:
    """Maps the counts of a word to a unit vector.

    Attributes:
        power, table, terms: As `improve` takes them.
        axes: (width, dim), from the fit's own basis to its scaled principal axes.
        centre: (dim,), the mean unit vector of the common words.
    """

    power: float
    table: Array
    terms: Floats
    axes: Floats
    centre: Floats

    def project(self, counts: Cooccurrences) -> Floats:
        """A vector for each word of any counts against the same contexts; zero if it has none."""
        contexts = counts.workers.share(Contexts(self.table, self.terms))
        finish = _Finish(self.power, self.axes, self.centre, counts.window.sides)
        return _projected(counts, contexts, [], _STEPS_FOR_NEW_TEXT, finish)


class _Finish(NamedTuple):
    power: float
    axes: Floats
    centre: Floats
    sides: int


def draws_for(corpus_words: int) -> int:
    """A short text is subsampled several times over, since it has no words to spare."""
    return min(max(_DRAWN_WORDS // corpus_words, 1), _MOST_DRAWS)


def spectra_window(window: Window, corpus: Corpus, words: Vocabulary) -> Window:
    """The window that this method needs, as wide as the given one."""
    draws = draws_for(corpus.word_count)
    rate = _SUBSAMPLE * (2 if draws == _MOST_DRAWS else 1)
    if draws > 1:  # they recover what subsampling drops, which of items or queries is little
        draws = min(draws, 1 + int(_DRAWS_IF_ALL_DROP * dropped_share(corpus, words, rate)))
    return replace(window, before=window.after, tapered=True, subsample=rate, draws=draws)


def table_bytes(contexts: int, dim: int) -> int:
    return contexts * (padded_width(dim, 2 * LINE_WORDS) + 4 * TERMS)


def fit_bytes(contexts: int, dim: int) -> int:
    """About what a fit holds besides its result: the rows of a pass, and three tables."""
    return 4 * contexts * _width(dim) + 3 * table_bytes(contexts, dim)


def fit_spectra(
    counts: Cooccurrences, *, dim: int, exponent: float = 0.0
) -> tuple[ContextModel, Floats]:
    """Fit counts from a two-sided window. Gives the model, and the (words, dim) unit vectors.

    Args:
        exponent: Each component is scaled by its singular value to this power.
    """
    counts.check_dim(dim)
    workers, sides, context_count = counts.workers, counts.window.sides, counts.shape[1]
    width = _width(dim)
    wanted = (sides * (size or context_count) for size in (_PASSES, _SIDED_PASSES)[sides - 1])
    sizes = [min(max(size, 4 * width), context_count) for size in wanted]
    if sizes[0] == context_count:  # no later pass has new words to take in
        sizes = sizes[: 2 * len(sizes) // 3]
    with single_threaded_blas():
        contexts, start, bases = run_passes(counts, width, sizes)
        # The earlier table is white, so this is the weighted scatter of the rows that it estimates.
        scatter = bases.earlier.T.astype(np.float64) @ bases.earlier
        variances, leading = leading_eigenvectors(scatter, dim)
        floor = 1e-4 * variances[0] + 1e-30
        scales = np.maximum(variances, floor) ** ((exponent - 1) / 2)
        axes = (leading * scales).astype(np.float32)
        (last,) = workers.fetch(Contexts._make, [(contexts,)])
        common = last.vectors(slice(sides * _CENTRE_WORDS), width) @ (bases.latest @ axes)
        finish = _Finish(POWER, axes, _one_for_each_word(common, sides).mean(axis=0), sides)
        matrix = _projected(counts, contexts, start, _STEPS_FROM_ZERO, finish)
        return ContextModel(POWER, last.table, last.terms, axes, finish.centre), matrix


def _width(dim: int) -> int:
    return padded_width(dim, _WIDTH_STEP)


def _projected(
    counts: Cooccurrences, contexts: Handle, start: list[Handle], steps: int, finish: _Finish
) -> Floats:
    shared = counts.workers.share(finish)
    return counts.map_rows(_project, finish.axes.shape[1], contexts, start, steps, shared)


def _project(
    block: CountRows,
    span: slice,
    contexts: Contexts,
    start: Start,
    steps_from_zero: int,
    finish: _Finish,
) -> Floats:
    rows, guessed = first_guess(span, len(finish.axes), contexts, start)
    steps = np.where(np.arange(len(rows)) < guessed, 1, steps_from_zero)
    improve(block, contexts, finish.power, steps, rows)
    vectors = _one_for_each_word(rows @ finish.axes, finish.sides)
    return unit_rows(vectors - finish.centre) * vectors.any(axis=1, keepdims=True)


def _one_for_each_word(rows: Floats, sides: int) -> Floats:
    """A word's two sides lie in separate subspaces, so their sum holds both."""
    rows = unit_rows(rows)
    return rows if sides == 1 else unit_rows(rows[::2] + rows[1::2])
