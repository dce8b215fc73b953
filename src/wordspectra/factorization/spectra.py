"""A weighted low-rank fit to the logarithms of symmetric counts.

Words and contexts take turns, as in alternating least squares (`linalg.least_squares` has the
objective). The early passes fit only the commonest words: their counts are the cleanest, and a
small part of the matrix. docs/method.md gives the reasons for each choice.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Array, Floats
from wordspectra.counting.cooccurrences import Cooccurrences
from wordspectra.counting.draws import mixed
from wordspectra.counting.window import Window
from wordspectra.linalg.eigen import with_fixed_signs
from wordspectra.linalg.gathers import (
    PACKED_STEP,
    aligned_zeros,
    pack_halves,
    padded_width,
    unpack_halves,
)
from wordspectra.linalg.least_squares import Contexts, context_terms, improve
from wordspectra.linalg.norms import unit_rows
from wordspectra.linalg.sparse import CountRows
from wordspectra.runtime.progress import stage
from wordspectra.runtime.threads import single_threaded_blas
from wordspectra.runtime.workers import Handle

_SUBSAMPLE = 1e-4
_DRAWN_WORDS, _MOST_DRAWS = 20_000_000, 8
_POWER = 0.45
_SHIFT = 2.5
# How many words each pass fits.
_PASSES = (1_500,) * 5 + (3_000, 3_000, 6_000, 6_000, 12_000, 12_000, 20_000, 30_000, None)
_SIDED_PASSES = (2_000,) * 6 + (5_000, 5_000, None)
_COLD_PASSES = 3  # a random start is no guide, so these begin at zero
_OVERSHOOT = 0.3  # over-relaxation: a pass goes this much further than its step
_STEPS_FROM_ZERO, _STEPS_FOR_NEW_TEXT = 2, 12
_CENTRE_WORDS = 10_000
_BAND_ROWS = 1500
_MAP_ROWS = 12_000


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
        return _projected(counts, contexts, None, _STEPS_FOR_NEW_TEXT, finish)


class _Finish(NamedTuple):
    power: float
    axes: Floats
    centre: Floats
    sides: int


class _Bases(NamedTuple):
    """Matrices that take a word's earlier and latest context vectors to guesses at its row."""

    earlier: Floats
    latest: Floats


_Start = tuple[Contexts, _Bases]  # the contexts before the latest


class _Rows(NamedTuple):
    vectors: Floats


def draws_for(corpus_words: int) -> int:
    """A short text is subsampled several times over, since it has no words to spare."""
    return min(max(_DRAWN_WORDS // corpus_words, 1), _MOST_DRAWS)


def spectra_window(window: Window, corpus_words: int) -> Window:
    """The window that this method needs, as wide as the given one."""
    draws = draws_for(corpus_words)
    rate = _SUBSAMPLE * (2 if draws == _MOST_DRAWS else 1)
    return replace(window, before=window.after, tapered=True, subsample=rate, draws=draws)


def fit_bytes(contexts: int, dim: int) -> int:
    """About what a fit holds besides its result: the rows of a pass, and three tables."""
    return 10 * contexts * _width(dim)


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
    with single_threaded_blas():
        with stage("Factorising", sum(sizes), "words") as advance:
            chances = counts.chances()
            rows = _random_rows(counts.keys[: sizes[0]], width)
            parts, spans = [workers.share(_Rows(rows))], [slice(0, len(rows))]
            contexts: Handle = None
            for number, size in enumerate([*sizes, None]):
                earlier = contexts if number >= _COLD_PASSES else None
                contexts, bases = _whitened(counts, parts, spans, chances, earlier)
                parts, start = [], earlier and [earlier, workers.share(bases)]
                if size is None:
                    break
                spans = [slice(r.start, min(r.stop, size)) for r in counts.rows if r.start < size]
                calls = [(*at, contexts, start) for at in zip(counts.blocks, spans, strict=False)]
                parts = workers.keep(_fitted, calls, hot=True)
                calls, start, earlier = [], None, None
                advance(size)
        # The earlier table is white, so this is the weighted scatter of the rows that it estimates.
        variances, axes = np.linalg.eigh(bases.earlier.T.astype(np.float64) @ bases.earlier)
        variances, axes = variances[::-1][:dim], with_fixed_signs(axes[:, ::-1][:, :dim])
        floor = 1e-4 * variances[0] + 1e-30
        axes = (axes * np.maximum(variances, floor) ** ((exponent - 1) / 2)).astype(np.float32)
        ((table, terms),) = workers.fetch(tuple, [(contexts,)])
        common = unpack_halves(table[: sides * _CENTRE_WORDS]) @ (bases.latest @ axes)
        finish = _Finish(_POWER, axes, _one_for_each_word(common, sides).mean(axis=0), sides)
        matrix = _projected(counts, contexts, start, _STEPS_FROM_ZERO, finish)
        return ContextModel(_POWER, table, terms, axes, finish.centre), matrix


def _width(dim: int) -> int:
    return padded_width(dim, PACKED_STEP)


def _random_rows(keys: Array, width: int) -> Floats:
    """By each word's spelling, not its rank, so that a little more text changes little."""
    seeds = keys.astype(np.int64)[:, None] << 20 | np.arange(width)
    return (mixed(seeds.ravel()) / 2**64 - 0.5).astype(np.float32).reshape(-1, width)


def _whitened(
    counts: Cooccurrences,
    parts: list[Handle],
    spans: list[slice],
    chances: Floats,
    earlier: Handle | None,
) -> tuple[Handle, _Bases]:
    """A pass's rows as the contexts of the next. They were fitted to the `earlier` ones."""
    workers, bands, first = counts.workers, [], 0
    for last, span in enumerate(spans, 1):
        if span.stop - spans[first].start >= _BAND_ROWS or last == len(spans):
            rows = slice(spans[first].start, span.stop)
            bands.append((parts[first:last], chances[rows], rows))
            first = last
    calls = [(*band, earlier if band[2].start < _MAP_ROWS else None) for band in bands]
    gram, paired = np.zeros(1), np.zeros(1)
    for own, with_earlier in workers.fetch(_moments, calls):
        gram, paired = gram + own, paired + with_earlier
    variances, axes = np.linalg.eigh(gram)
    real = variances > 1e-7 * variances[-1]
    scales = np.sqrt(np.where(real, variances, 1))
    whiten, to_basis = axes * real / scales, axes * real * scales
    shared = workers.share(whiten.astype(np.float32))
    with_keys = [(*band[:2], counts.keys[band[2]], shared) for band in bands]
    tables = workers.keep(_as_contexts, with_keys, hot=True)
    (contexts,) = workers.keep(_stacked, [(tables,)], hot=True)
    latest = to_basis
    if earlier is not None:
        # A word's vector and its context vector differ by a linear map, which regression finds.
        scatter = whiten.T @ paired[0] @ whiten + 1e-6 * np.eye(len(whiten))
        latest = np.linalg.solve(scatter, whiten.T @ paired[1] @ to_basis)
    return contexts, _Bases(to_basis.astype(np.float32), latest.astype(np.float32))


def _moments(
    parts: list[_Rows], chances: Floats, span: slice, earlier: Contexts | None
) -> tuple[Floats, Floats]:
    """The rows' weighted Gram matrix. And for those that were `earlier` contexts too, the same,
    and their product with those contexts."""
    roots = chances[:, None].astype(np.float32) ** (_POWER / 2)
    scaled = np.concatenate([part.vectors for part in parts]) * roots
    gram = scaled.T @ scaled
    if earlier is None or span.start >= len(earlier.table):
        return gram, np.zeros(1)
    targets = unpack_halves(earlier.table[span])
    both, targets = scaled[: len(targets)], targets * roots[: len(targets)]
    return gram, np.stack([gram if len(both) == len(scaled) else both.T @ both, both.T @ targets])


def _as_contexts(parts: list[_Rows], chances: Floats, keys: Array, whiten: Floats) -> Contexts:
    white = np.concatenate([part.vectors for part in parts]) @ whiten
    squares = np.einsum("ij,ij->i", white, white) / white.shape[1]
    return Contexts(pack_halves(white), context_terms(np.log(chances) - _SHIFT, squares, keys))


def _stacked(bands: list[Contexts]) -> Contexts:
    terms = np.concatenate([band.terms for band in bands])
    table = aligned_zeros(len(terms), bands[0].table.shape[1]).view(np.uint32)
    return Contexts(np.concatenate([band.table for band in bands], out=table), terms)


def _first_guess(span: slice, contexts: Contexts, start: _Start | None) -> tuple[Floats, int]:
    """Rows to start from, and how many of them are not just zero."""
    rows = aligned_zeros(span.stop - span.start, 2 * contexts.table.shape[1])
    if start is None:
        return rows, 0
    earlier, bases = start
    latest = unpack_halves(contexts.table[span])
    np.matmul(latest, bases.latest, out=rows[: len(latest)])
    own = unpack_halves(earlier.table[span]) @ bases.earlier
    rows[: len(own)] += (own - rows[: len(own)]) / 2
    return rows, len(latest)


def _fitted(block: CountRows, span: slice, contexts: Contexts, start: _Start | None) -> _Rows:
    rows, guessed = _first_guess(span, contexts, start)
    guess = rows[:guessed].copy()
    improve(block, contexts, _POWER, np.ones(len(rows), np.int64), rows)
    rows[:guessed] += _OVERSHOOT * (rows[:guessed] - guess)
    return _Rows(rows)


def _projected(
    counts: Cooccurrences, contexts: Handle, start: list[Handle] | None, steps: int, finish: _Finish
) -> Floats:
    shared = counts.workers.share(finish)
    return counts.map_rows(_project, finish.axes.shape[1], contexts, start, steps, shared)


def _project(
    block: CountRows,
    span: slice,
    contexts: Contexts,
    start: _Start | None,
    steps_from_zero: int,
    finish: _Finish,
) -> Floats:
    rows, guessed = _first_guess(span, contexts, start)
    steps = np.where(np.arange(len(rows)) < guessed, 1, steps_from_zero)
    improve(block, contexts, finish.power, steps, rows)
    vectors = _one_for_each_word(rows @ finish.axes, finish.sides)
    return unit_rows(vectors - finish.centre) * vectors.any(axis=1, keepdims=True)


def _one_for_each_word(rows: Floats, sides: int) -> Floats:
    """A word's two sides lie in separate subspaces, so their sum holds both."""
    rows = unit_rows(rows)
    return rows if sides == 1 else unit_rows(rows[::2] + rows[1::2])
