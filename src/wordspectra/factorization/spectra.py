"""The default method: a weighted low-rank fit to the logarithms of symmetric counts.

Words and contexts take turns, as in alternating least squares (`linalg.least_squares` has the
objective). The early passes fit only the commonest words: their counts are the cleanest, and a
small part of the matrix. docs/method.md gives the reasons for each choice.
"""

from dataclasses import dataclass, replace

import numpy as np

from wordspectra.arrays import Array, Floats
from wordspectra.counting.cooccurrences import Cooccurrences
from wordspectra.counting.window import Window
from wordspectra.linalg.eigen import with_fixed_signs
from wordspectra.linalg.gathers import aligned_zeros, pack_halves, padded_width, unpack_halves
from wordspectra.linalg.least_squares import Contexts, improve
from wordspectra.linalg.norms import unit_rows
from wordspectra.linalg.sparse import SparseRows
from wordspectra.runtime.progress import stage
from wordspectra.runtime.threads import blocks, ordered_map, single_threaded_blas
from wordspectra.runtime.workers import Handle

_SUBSAMPLE = 2e-4
_DRAWN_WORDS, _MOST_DRAWS = 24_000_000, 8
_AMPLE_WORDS, _EXPONENT_PER_DECADE, _MOST_ADDED_EXPONENT = 10_000_000, 0.5, 0.4
POWER = 0.5
_SHIFT = 2.0
_SPARE_COMPONENTS = 8
_PASSES = (4_000,) * 6 + (12_000,) * 3 + (30_000,) * 2 + (None,)  # how many words each fits
_COLD_PASSES = 3  # a random start is no guide, so these begin at zero
_STEPS_FROM_ZERO = 3
_CENTRE_WORDS = 10_000
_DENSE_ROWS = 2048


@dataclass(frozen=True)
class ContextModel:
    """Maps a row of counts to a unit vector.

    Attributes:
        table, terms: As in `Contexts`.
        axes: (width, dim), from the fit's own basis to its scaled principal axes.
        centre: (dim,), the mean unit vector of the common words.
    """

    table: Array
    terms: Floats
    axes: Floats
    centre: Floats

    def project(self, counts: Cooccurrences, start: "Start | None" = None) -> Floats:
        """(rows, dim) vectors for any counts against the same contexts."""
        workers = counts.workers
        contexts = workers.share(Contexts(self.table, self.terms))
        steps = _STEPS_FROM_ZERO if start else 4 * _STEPS_FROM_ZERO
        finish = workers.share((self.axes, self.centre))
        return counts.map_rows(_project, self.axes.shape[1], contexts, start, steps, finish)


# An earlier table's handle, and the matrix that takes it to the present basis. A list, because
# workers look for handles in lists.
Start = list[Handle]


def draws_for(corpus_words: int) -> int:
    """A short text is subsampled several times over, since it has no words to spare."""
    return min(max(_DRAWN_WORDS // corpus_words, 1), _MOST_DRAWS)


def added_exponent(corpus_words: int) -> float:
    """The last components of a short text are mostly noise, and so are whitened less."""
    shortness = np.log10(_AMPLE_WORDS / corpus_words)
    return float(np.clip(_EXPONENT_PER_DECADE * shortness, 0, _MOST_ADDED_EXPONENT))


def spectra_window(window: Window, corpus_words: int) -> Window:
    """The window that this method needs, as wide as the given one."""
    draws = draws_for(corpus_words)
    return replace(window, before=window.after, tapered=True, subsample=_SUBSAMPLE, draws=draws)


def fit_spectra(
    counts: Cooccurrences, *, dim: int, exponent: float = 0.0
) -> tuple[ContextModel, Floats]:
    """Fit counts from a two-sided window. Gives the model, and the (rows, dim) vectors.

    Args:
        exponent: Each component is scaled by its singular value to this power.
    """
    counts.check_dim(dim)
    workers, context_count = counts.workers, counts.shape[1]
    width = padded_width(dim + _SPARE_COMPONENTS)
    sizes = [min(max(size or context_count, 4 * width), context_count) for size in _PASSES]
    with single_threaded_blas():
        with stage("Factorising", sum(sizes), "words") as advance:
            totals = np.concatenate(list(workers.fetch(SparseRows.row_sums, zip(counts.blocks))))
            chances = np.maximum(totals[:context_count], 1) / max(totals.sum(), 1)
            weights = (chances**POWER).astype(np.float32)
            rows = np.random.default_rng(0).standard_normal((sizes[0], width), np.float32)
            gram = _gram(rows, weights[: len(rows)])
            start = earlier = None
            for number, size in enumerate([*sizes, None]):
                contexts, to_basis = _whitened(rows, gram, chances, workers.threads)
                if number >= _COLD_PASSES:
                    assert earlier is not None
                    start = [earlier[1], to_basis]
                if size is None:
                    break
                shared = workers.share(contexts)
                earlier = contexts, shared
                rows, gram = np.empty((size, width), np.float32), np.zeros_like(gram)
                spans = [slice(r.start, min(r.stop, size)) for r in counts.rows if r.start < size]
                calls = [
                    (block, span, totals[span], shared, start, weights[span])
                    for block, span in zip(counts.blocks, spans, strict=False)
                ]
                for span, (part, part_gram) in zip(spans, workers.fetch(_fit, calls), strict=True):
                    rows[span] = part
                    gram += part_gram
                    advance(len(part))
        assert earlier is not None
        del rows
        # The earlier table is white, so this is the weighted scatter of the rows that it estimates.
        variances, axes = np.linalg.eigh(to_basis.T.astype(np.float64) @ to_basis)
        variances, axes = variances[::-1][:dim], with_fixed_signs(axes[:, ::-1][:, :dim])
        floor = 1e-4 * variances[0] + 1e-30
        axes = (axes * np.maximum(variances, floor) ** ((exponent - 1) / 2)).astype(np.float32)
        common = unpack_halves(earlier[0].table[:_CENTRE_WORDS]) @ (to_basis @ axes)
        model = ContextModel(*contexts, axes, unit_rows(common).mean(axis=0))
        return model, model.project(counts, start)


def _gram(rows: Floats, weights: Floats) -> Floats:
    scaled = rows * np.sqrt(weights)[:, None]
    return (scaled.T @ scaled).astype(np.float64)


def _whitened(rows: Floats, gram: Floats, chances: Floats, threads: int) -> tuple[Contexts, Floats]:
    """`rows` as contexts, and the change of basis that keeps products with them the same."""
    variances, axes = np.linalg.eigh(gram)
    real = variances > 1e-7 * variances[-1]
    scales = np.sqrt(np.where(real, variances, 1))
    whiten = (axes * real / scales).astype(np.float32)
    table = aligned_zeros(len(rows), rows.shape[1] // 2).view(np.uint32)
    terms = np.empty((len(rows), 2), np.float32)
    terms[:, 0] = np.log(chances[: len(rows)]) - _SHIFT

    def fill(span: slice) -> None:
        white = rows[span] @ whiten
        table[span] = pack_halves(white)
        terms[span, 1] = np.einsum("ij,ij->i", white, white) / white.shape[1]

    list(ordered_map(fill, blocks(len(rows), _DENSE_ROWS), threads))
    return Contexts(table, terms), (axes * real * scales).astype(np.float32)


def _solve(
    block: SparseRows,
    span: slice,
    totals: Floats,
    contexts: Contexts,
    start: tuple[Contexts, Floats] | None,
    steps_from_zero: int,
) -> Floats:
    rows = aligned_zeros(len(totals), 2 * contexts.table.shape[1])
    steps = np.full(len(rows), steps_from_zero)
    if start is not None:
        known = unpack_halves(start[0].table[span])
        np.matmul(known, start[1], out=rows[: len(known)])
        steps[: len(known)] = 1
    improve(block, totals, contexts, POWER, steps, rows)
    return rows


def _fit(
    block: SparseRows,
    span: slice,
    totals: Floats,
    contexts: Contexts,
    start: tuple[Contexts, Floats] | None,
    weights: Floats,
) -> tuple[Floats, Floats]:
    rows = _solve(block, span, totals, contexts, start, 1)
    return rows, _gram(rows, weights)


def _project(
    block: SparseRows,
    span: slice,
    contexts: Contexts,
    start: tuple[Contexts, Floats] | None,
    steps: int,
    finish: tuple[Floats, Floats],
) -> Floats:
    axes, centre = finish
    vectors = unit_rows(_solve(block, span, block.row_sums(), contexts, start, steps) @ axes)
    return unit_rows(vectors - centre) * vectors.any(axis=1, keepdims=True)
