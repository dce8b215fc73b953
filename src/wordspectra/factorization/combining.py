"""The steps that make one vector of a word's wide contexts, next words, and partners.

All of them work in place, on a block of rows at a time.
"""

from collections.abc import Callable

import numpy as np

from wordspectra.arrays import Floats
from wordspectra.counting.conjunctions import FIRST_PARTNER
from wordspectra.counting.cooccurrences import Cooccurrences
from wordspectra.linalg.eigen import leading_eigenvectors
from wordspectra.linalg.gathers import aligned_zeros, padded_width
from wordspectra.linalg.norms import unit_rows
from wordspectra.linalg.sparse import CountRows, SparseRows
from wordspectra.runtime.threads import blocks, ordered_map, single_threaded_blas

_BLOCK_ROWS = 2048
_AXES_WORDS = 50_000


def _for_rows(function: Callable[[slice], None], height: int, threads: int) -> None:
    list(ordered_map(function, blocks(height, _BLOCK_ROWS), threads))


@single_threaded_blas()
def reduce_into(
    out: Floats, parts: list[Floats], exponent: float, threads: int
) -> tuple[Floats, Floats]:
    """PCA of `parts`, side by side, by their commonest words. Gives what `apply_map` took.

    Each component is scaled by its singular value to the power `exponent`, and the mean square
    of the result's length is one.
    """

    def moments(rows: slice) -> tuple[Floats, Floats]:
        both = np.hstack([part[rows] for part in parts])
        return both.sum(axis=0), both.T @ both

    height, dim = min(len(out), _AXES_WORDS), out.shape[1]
    mean = scatter = np.zeros(1)
    for total, gram in ordered_map(moments, blocks(height, _BLOCK_ROWS), threads):
        mean, scatter = mean + total / height, scatter + gram / height
    variances, leading = leading_eigenvectors(scatter - np.outer(mean, mean), dim)
    scales = np.maximum(variances, 1e-3 * variances[0] + 1e-12) ** ((exponent - 1) / 2)
    scaled = leading * scales / np.sqrt(max(variances @ scales**2, 1e-12))
    axes, offset = scaled.astype(np.float32), (mean @ scaled).astype(np.float32)
    apply_map(parts, axes, offset, out, threads)
    return axes, offset


@single_threaded_blas()
def apply_map(parts: list[Floats], axes: Floats, offset: Floats, out: Floats, threads: int) -> None:
    """x @ axes - offset, for the rows x of `parts` side by side. `out` may be one of them."""

    def apply(rows: slice) -> None:
        out[rows] = np.hstack([part[rows] for part in parts]) @ axes - offset

    _for_rows(apply, len(out), threads)


def normalize(matrix: Floats, threads: int) -> None:
    def apply(rows: slice) -> None:
        matrix[rows] = unit_rows(matrix[rows])

    _for_rows(apply, len(matrix), threads)


def add_partners(
    matrix: Floats, partners: Cooccurrences, known: Floats, weights: Floats, prior: float
) -> None:
    """Add to each unit vector the mean of its partners', times its weight, and normalise.

    Args:
        known: A vector for each context. It may be a view of `matrix`.
        prior: The weight of a partner at zero, which every word is given: few partners move it
            little. A real one weighs the root of its count.
    """
    table = aligned_zeros(len(known), padded_width(known.shape[1]))

    def copy(rows: slice) -> None:
        table[rows, : known.shape[1]] = known[rows]

    def add(placed: tuple[slice, CountRows]) -> None:
        rows, block = placed
        means = _partner_means(block, table, prior)[:, : matrix.shape[1]]
        matrix[rows] = unit_rows(matrix[rows] + weights[rows, None] * means)

    threads = partners.workers.threads
    _for_rows(copy, len(known), threads)
    fetched = partners.workers.fetch(CountRows._make, zip(partners.blocks))
    list(ordered_map(add, zip(partners.rows, fetched, strict=True), threads))


def _partner_means(block: CountRows, table: Floats, prior: float) -> Floats:
    starts, columns, counts = block.expanded(np.float32)
    weighted = SparseRows(starts, columns, np.sqrt(counts) * (columns >= FIRST_PARTNER))
    return weighted.times(table) / (weighted.row_sums() + prior).astype(np.float32)[:, None]
