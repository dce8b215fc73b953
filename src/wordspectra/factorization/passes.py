"""The passes of a fit, in which words and contexts take turns, as in alternating least squares.

`linalg.least_squares` has the objective. Rows and tables stay on the workers: only matrices of
(width, width) come back.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from wordspectra.arrays import Array, Floats
from wordspectra.counting.cooccurrences import Cooccurrences
from wordspectra.counting.draws import mixed
from wordspectra.linalg.fixed_point import byte_table, zero_table
from wordspectra.linalg.gathers import aligned_zeros
from wordspectra.linalg.least_squares import Contexts, context_terms, improve
from wordspectra.linalg.sparse import CountRows
from wordspectra.runtime.progress import stage
from wordspectra.runtime.workers import Handle

POWER = 0.45
_SHIFT = 2.5
_COLD_PASSES = 3  # a random start is no guide, so these begin at zero
_OVERSHOOT = 0.3  # over-relaxation: a pass goes this much further than its step
_BANDS, _FEWEST_BAND_ROWS = 16, 500
_MAP_ROWS = 12_000  # enough to find the map from contexts to words


class _Bases(NamedTuple):
    """Matrices that take a word's earlier and latest context vectors to guesses at its row."""

    earlier: Floats
    latest: Floats


Start = Sequence[Any]  # the contexts before the latest and their `_Bases`, or nothing


class _Rows(NamedTuple):
    vectors: Floats


class Fitted(NamedTuple):
    """`start` is a `Start` as handles: a list, because workers look for handles in lists."""

    contexts: Handle
    start: list[Handle]
    bases: _Bases


def run_passes(counts: Cooccurrences, width: int, sizes: list[int]) -> Fitted:
    """Fit the commonest `sizes[0]` rows, then the commonest `sizes[1]`, and so on."""
    workers, chances = counts.workers, counts.chances()
    rows = workers.share(_Rows(_random_rows(counts.keys[: sizes[0]], width)))
    contexts, bases = _whitened(counts, [rows], [slice(0, sizes[0])], chances, None)
    start: list[Handle] = []
    with stage("Factorising", sum(sizes), "words") as advance:
        for done, size in enumerate(sizes, 1):
            spans = [slice(r.start, min(r.stop, size)) for r in counts.rows if r.start < size]
            calls = [
                (*at, width, contexts, start) for at in zip(counts.blocks, spans, strict=False)
            ]
            parts = workers.keep(_fitted, calls, hot=True)
            calls, start = [], []  # the oldest table makes room for the next
            earlier = contexts if done >= _COLD_PASSES else None
            contexts, bases = _whitened(counts, parts, spans, chances, earlier)
            if earlier is not None:
                start = [earlier, workers.share(bases)]
            parts, earlier = [], None
            advance(size)
    return Fitted(contexts, start, bases)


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
    band_rows = max(spans[-1].stop // _BANDS, _FEWEST_BAND_ROWS)
    for last, span in enumerate(spans, 1):
        if span.stop - spans[first].start >= band_rows or last == len(spans):
            rows = slice(spans[first].start, span.stop)
            bands.append((parts[first:last], chances[rows], rows))
            first = last
    calls = [(*band, earlier if band[2].start < _MAP_ROWS else None) for band in bands]
    gram, paired = np.zeros(1), np.zeros(1)
    for own, with_earlier in workers.fetch(_moments, calls):
        gram, paired = gram + own, paired + with_earlier
    to_basis = np.linalg.cholesky(_regularised(gram))
    whiten, to_basis = np.linalg.inv(to_basis).T.astype(np.float32), to_basis.astype(np.float32)
    shared = workers.share(whiten)
    with_keys = [(*band[:2], counts.keys[band[2]], shared) for band in bands]
    tables = workers.keep(_as_contexts, with_keys, hot=True)
    (contexts,) = workers.keep(_stacked, [(tables,)], hot=True)
    latest = to_basis
    if earlier is not None:
        # A word's vector and its context vector differ by a linear map, which regression finds.
        scatter, product = whiten.T @ paired.astype(np.float32)
        latest = np.linalg.solve(_regularised(scatter @ whiten), product @ to_basis).astype(
            np.float32
        )
    return contexts, _Bases(to_basis, latest)


def _regularised(gram: Floats) -> Floats:
    """Positive definite, whatever its rank and however its float32 sums were rounded."""
    return gram + np.diag(1e-4 * np.diag(gram).astype(np.float64) + 1e-6 * np.trace(gram) + 1e-20)


def _moments(
    parts: list[_Rows], chances: Floats, span: slice, earlier: Contexts | None
) -> tuple[Floats, Floats]:
    """The rows' weighted Gram matrix. And for those that were `earlier` contexts too, the same,
    and their product with those contexts."""
    roots = chances[:, None].astype(np.float32) ** (POWER / 2)
    scaled = np.concatenate([part.vectors for part in parts]) * roots
    gram = scaled.T @ scaled
    if earlier is None or span.start >= len(earlier.table):
        return gram, np.zeros(1)
    targets = earlier.vectors(span, len(gram))
    both, targets = scaled[: len(targets)], targets * roots[: len(targets)]
    return gram, np.stack([gram if len(both) == len(scaled) else both.T @ both, both.T @ targets])


def _as_contexts(parts: list[_Rows], chances: Floats, keys: Array, whiten: Floats) -> Contexts:
    white = np.concatenate([part.vectors for part in parts]) @ whiten
    squares = np.einsum("ij,ij->i", white, white) / white.shape[1]
    table, units = byte_table(white)
    return Contexts(table, context_terms(np.log(chances) - _SHIFT, squares, keys, units))


def _stacked(bands: list[Contexts]) -> Contexts:
    terms = np.concatenate([band.terms for band in bands])
    table = zero_table(len(terms), bands[0].table.shape[1])
    return Contexts(np.concatenate([band.table for band in bands], out=table), terms)


def first_guess(span: slice, width: int, contexts: Contexts, start: Start) -> tuple[Floats, int]:
    """Rows to start from, and how many of them are not just zero."""
    rows = aligned_zeros(span.stop - span.start, width)
    if not start:
        return rows, 0
    earlier, bases = start
    latest = contexts.vectors(span, width)
    np.matmul(latest, bases.latest, out=rows[: len(latest)])
    own = earlier.vectors(span, width) @ bases.earlier
    rows[: len(own)] += (own - rows[: len(own)]) / 2
    return rows, len(latest)


def _fitted(block: CountRows, span: slice, width: int, contexts: Contexts, start: Start) -> _Rows:
    rows, guessed = first_guess(span, width, contexts, start)
    guess = rows[:guessed].copy()
    improve(block, contexts, POWER, np.ones(len(rows), np.int64), rows)
    rows[:guessed] += _OVERSHOOT * (rows[:guessed] - guess)
    return _Rows(rows)
