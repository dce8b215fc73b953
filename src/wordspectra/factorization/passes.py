"""The passes of a fit, in which words and contexts take turns, as in alternating least squares.

`linalg.least_squares` has the objective. Every step runs on the workers, so on a cluster no
pass waits for the client.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from wordspectra.arrays import Array, Floats, Ints
from wordspectra.counting.cooccurrences import Cooccurrences
from wordspectra.counting.draws import mixed
from wordspectra.linalg.fixed_point import byte_table, zero_table
from wordspectra.linalg.gathers import aligned_zeros
from wordspectra.linalg.least_squares import TERMS, Contexts, context_terms, improve
from wordspectra.linalg.sparse import CountRows
from wordspectra.runtime.progress import stage
from wordspectra.runtime.workers import Handle

POWER = 0.45
_SHIFT = 2.5
_COLD_PASSES = 3  # a random start is no guide, so these begin at zero
_OVERSHOOT = 0.3  # over-relaxation: a pass goes this much further than its step
# A band is every nth block. A few workers take the blocks in turn, so a band then lies on one.
_BANDS, _BAND_ROWS = (12, 6, 2, 1), 500
_MAP_ROWS = 12_000  # enough to find the map from contexts to words


class Bases(NamedTuple):
    """Attributes:
    whiten: Takes a pass's rows to the contexts of the next.
    earlier, latest: Take a word's earlier and latest context vectors to guesses at its row.
    """

    whiten: Floats
    earlier: Floats
    latest: Floats


class _Moments(NamedTuple):
    """Of some rows, weighted.

    Attributes:
        paired: For those that were contexts too: their Gram matrix, and their product with those
            contexts. Or one zero.
    """

    gram: Floats
    paired: Floats


Start = Sequence[Any]  # the contexts before the latest and their `Bases`, or nothing


class _Rows(NamedTuple):
    vectors: Floats


class Fitted(NamedTuple):
    """`start` is a `Start` as handles: a list, because workers look for handles in lists."""

    contexts: Handle
    start: list[Handle]
    bases: Bases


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
                start = [earlier, bases]
            parts, earlier = [], None
            advance(size)
        (last_bases,) = workers.fetch(Bases._make, [(bases,)])
    return Fitted(contexts, start, last_bases)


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
) -> tuple[Handle, Handle]:
    """A pass's rows as the contexts of the next, and their `Bases`.

    The rows were fitted to the `earlier` contexts.
    """
    workers, rows = counts.workers, np.arange(spans[-1].stop)
    count = next(n for n in _BANDS if n == 1 or n <= min(len(rows) // _BAND_ROWS, len(spans)))
    places = tuple(np.concatenate([rows[span] for span in spans[n::count]]) for n in range(count))
    bands = [(parts[n::count], chances[own], own) for n, own in enumerate(places)]
    moments = workers.keep(_moments, [(*band, earlier) for band in bands], hot=True)
    (bases,) = workers.keep(_bases, [(moments,)], hot=True)
    with_keys = [(*band[:2], counts.keys[band[2]], bases) for band in bands]
    tables = workers.keep(_as_contexts, with_keys, hot=True)
    (contexts,) = workers.keep(_stacked, [(tables, places)], hot=True)
    return contexts, bases


def _bases(moments: list[_Moments]) -> Bases:
    gram, paired = (sum(each[1:], each[0].astype(float)) for each in zip(*moments, strict=True))
    latest = root = _cholesky(gram).astype(np.float32)
    whiten = np.ascontiguousarray(np.linalg.inv(root).T)
    if paired.ndim > 1:
        # A word's vector and its context vector differ by a linear map, which regression finds.
        scatter, product = whiten.T @ paired.astype(np.float32)
        latest = np.linalg.solve(_regularised(scatter @ whiten), product @ root).astype(np.float32)
    return Bases(whiten, root, latest)


def _cholesky(gram: Floats) -> Floats:
    try:
        return np.linalg.cholesky(_regularised(gram))
    except np.linalg.LinAlgError:  # many equal rows all round the same way
        return np.linalg.cholesky(_regularised(gram, 1e-3))


def _regularised(gram: Floats, ridge: float = 1e-6) -> Floats:
    """With a little more on its diagonal, for any lack of rank and the rounding of float32 sums."""
    return gram + np.diag(1e-4 * np.diag(gram).astype(np.float64) + ridge * np.trace(gram) + 1e-20)


def _moments(parts: list[_Rows], chances: Floats, rows: Ints, earlier: Contexts | None) -> _Moments:
    roots = chances[:, None].astype(np.float32) ** (POWER / 2)
    scaled = np.concatenate([part.vectors for part in parts])
    scaled *= roots
    if earlier is None:
        return _Moments(scaled.T @ scaled, np.zeros(1))
    both, rest = np.split(scaled, [np.searchsorted(rows, min(len(earlier.table), _MAP_ROWS))])
    targets = earlier.vectors(rows[: len(both)], both.shape[1]) * roots[: len(both)]
    paired = np.stack([both.T @ both, both.T @ targets])
    return _Moments(paired[0] + rest.T @ rest, paired)


def _as_contexts(parts: list[_Rows], chances: Floats, keys: Array, bases: Bases) -> Contexts:
    white = np.concatenate([part.vectors for part in parts]) @ bases.whiten
    squares = np.einsum("ij,ij->i", white, white) / white.shape[1]
    table, units = byte_table(white)
    return Contexts(table, context_terms(np.log(chances) - _SHIFT, squares, keys, units))


def _stacked(bands: list[Contexts], places: tuple[Ints, ...]) -> Contexts:
    height = sum(map(len, places))
    table, terms = (
        zero_table(height, bands[0].table.shape[1]),
        np.empty((height, TERMS), np.float32),
    )
    for band, rows in zip(bands, places, strict=True):
        table[rows], terms[rows] = band
    return Contexts(table, terms)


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
