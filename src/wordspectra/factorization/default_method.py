"""`--method spectra`: two fits, spelling and coordination, made into one vector for each word.

docs/method.md gives the reasons for each step.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Flags, Floats
from wordspectra.corpus.encoded import Corpus
from wordspectra.counting.conjunctions import find_conjunctions
from wordspectra.counting.cooccurrences import count
from wordspectra.counting.window import Window
from wordspectra.errors import WordspectraError
from wordspectra.factorization import combining
from wordspectra.factorization.ngrams import add_spelling, spelling_bytes
from wordspectra.factorization.placing import Fading, Spectra
from wordspectra.factorization.spectra import (
    ContextModel,
    fit_bytes,
    fit_spectra,
    spectra_window,
    table_bytes,
)
from wordspectra.runtime.threads import single_threaded_blas
from wordspectra.vectors.spelling import Spelling
from wordspectra.vectors.vocabulary import Vocabulary

_SIDE_CONTEXTS = 10_000
_SIDES_DIM = 0.6  # of the result's
_SIDES_USES = 6000  # the uses of a commoner word are subsampled
_SIDES_EXPONENT = 0.72
_SPELLING_RELIANCE = Fading(1, 2000, 0.1)
_PARTNERS_FADING, _PARTNERS_PRIOR = (1500, 0.4), 3.0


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
    6_000_000: _Balance(0.48, 0.75, 2.9, 0.0, 0.0, 0.65),
    15_000_000: _Balance(0.35, 0.76, 1.8, 0.35, 0.06, 0.5),
    60_000_000: _Balance(0.13, 0.86, 1.3, 0.5, 0.13, 0.25),
}


def _balance(corpus_words: int) -> _Balance:
    sizes, columns = np.log(list(_BY_CORPUS_WORDS)), zip(*_BY_CORPUS_WORDS.values(), strict=True)
    return _Balance(*(float(np.interp(np.log(corpus_words), sizes, each)) for each in columns))


class Trained(NamedTuple):
    """`placed` is false for a word that had no context. `measured` goes into the settings."""

    matrix: Floats
    placed: Flags
    spelling: Spelling | None
    model: Spectra
    measured: dict[str, object]


class Held(NamedTuple):
    """For each stage, about how many bytes it holds, and how many more for each thread."""

    wide_fit: tuple[int, int]
    sides_count: tuple[int, int]
    sides_fit: tuple[int, int]
    spelling: tuple[int, int]
    result: tuple[int, int]


def held_bytes(words: int, contexts: int, dim: int) -> Held:
    sides_dim, side_contexts = _sides_dim(dim), 2 * min(contexts, _SIDE_CONTEXTS)
    squares, block = 100 * dim**2, 60_000 * max(dim - 200, 0)
    table, sides_table = table_bytes(contexts, dim), table_bytes(side_contexts, sides_dim)
    wide, partners = 4 * words * dim + table, 4 * contexts * (dim + 16)
    ngrams, features, regression = spelling_bytes(words, dim)
    return Held(
        (max(fit_bytes(contexts, dim), wide + table) + squares, block),
        (wide, 0),
        (wide + max(fit_bytes(side_contexts, sides_dim), 4 * words * sides_dim) + squares, block),
        (wide + sides_table + ngrams + features, regression),
        (wide + sides_table + ngrams + partners, block),
    )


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
    """Every step works in the matrix of the first, so that there is only ever one."""
    workers, balance = corpus.workers, _balance(corpus.word_count)
    held = held_bytes(len(words), window.contexts, dim)
    measured: dict[str, object] = {}
    placed = np.zeros(len(words), bool)

    def fitted(
        window: Window, dim: int, exponent: float, size: tuple[int, int]
    ) -> tuple[tuple[Window, ContextModel], Floats]:
        counts = count(corpus, words, window)
        if not window.sided:
            counts.check_filled()
            measured["cells"] = counts.cell_count
        placed[counts.have_contexts()] = True
        reserve(*size)
        fit, vectors = fit_spectra(counts, dim=dim, exponent=exponent)
        return (window, fit), vectors

    reserve(0, 0)
    # In a basket, every item is as near as any other, and none is a function word.
    wide_window = window if corpus.unordered else spectra_window(window, corpus, words)
    wide, matrix = fitted(wide_window, dim, balance.wide_exponent, held.wide_fit)
    fits, parts = [wide], [matrix]
    if not corpus.unordered:
        reserve(*held.sides_count)
        narrow = _sides_window(window, corpus)
        sides_dim = min(_sides_dim(dim), narrow.contexts)
        fit, sides = fitted(narrow, sides_dim, _SIDES_EXPONENT, held.sides_fit)
        fits.append(fit)
        parts.append(np.multiply(sides, balance.sides_weight, out=sides))
        del sides
    axes, offset = combining.reduce_into(matrix, parts, 1, workers.threads)
    axes[dim:] *= balance.sides_weight
    matrix[~placed] = 0
    del parts

    reserve(*held.spelling)
    table = None
    if spelling:
        weights = balance.spelling_strength, _SPELLING_RELIANCE.at(np.asarray(words.counts))
        table, measured["spelling"] = add_spelling(matrix, words, *weights, workers.threads)
    if exponent is None:
        exponent = round(balance.exponent if table else balance.exponent_without_spelling, 2)
    whitening, shift = combining.reduce_into(matrix, [matrix], exponent, workers.threads)
    with single_threaded_blas():
        axes, offset = axes @ whitening, offset @ whitening + shift
    matrix[~placed] = 0
    if not matrix.any():
        raise WordspectraError("the words cannot be told apart: give more text, or raise --dim")

    reserve(*held.result)
    wanted = balance.partners_weight and not corpus.unordered
    conjunctions = find_conjunctions(corpus, words) if wanted else ()
    partners = Window(contexts=window.contexts, across=conjunctions) if conjunctions else None
    weight = Fading(balance.partners_weight, *_PARTNERS_FADING)
    model = Spectra(fits, axes, offset, _SPELLING_RELIANCE, partners, weight, _PARTNERS_PRIOR)
    model.finish(matrix, corpus, words, matrix, None)
    measured |= {"exponent": exponent, "conjunctions": words.at(conjunctions)}
    return Trained(matrix, placed, table and table.rotated(whitening), model, measured)


def _sides_window(window: Window, corpus: Corpus) -> Window:
    contexts = min(window.contexts, _SIDE_CONTEXTS)
    return Window(1, 1, contexts, subsample=_SIDES_USES / corpus.word_count, sided=True)


def _sides_dim(dim: int) -> int:
    return max(round(_SIDES_DIM * dim), 1)
