"""Hellinger PCA (Lebret and Collobert 2014), and its Euclidean baseline."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Array, Floats, Ints
from wordspectra.counting.cooccurrences import Cooccurrences
from wordspectra.linalg.eigen import top_eigenvectors
from wordspectra.linalg.gathers import as_table
from wordspectra.linalg.sparse import CountRows, SparseRows
from wordspectra.runtime.progress import stage
from wordspectra.runtime.threads import single_threaded_blas

HELLINGER, EUCLIDEAN = 0.5, 1.0


@dataclass(frozen=True)
class PrincipalAxes:
    """Maps a row of counts to (its distribution ** power) @ axes - offset.

    Attributes:
        axes: (contexts, dim).
        offset: (dim,): where the mean row falls.
    """

    power: float
    axes: Floats
    offset: Floats

    def project(self, counts: Cooccurrences) -> Floats:
        """(rows, dim) vectors for any counts against the same contexts."""
        table = counts.workers.share(as_table(self.axes))
        return counts.map_rows(_project, len(self.offset), table, self.power, self.offset)


class _BothWays(NamedTuple):
    """A block and its transpose: each product is then a gather, with no scattered writes."""

    starts: Ints
    columns: Ints
    values: Floats
    transposed_starts: Ints
    transposed_columns: Ints
    transposed_values: Floats


def principal_axes(
    counts: Cooccurrences, *, dim: int, power: float = HELLINGER, exponent: float = 1.0
) -> PrincipalAxes:
    """Centred PCA of each row's distribution over contexts, raised to `power`.

    The centring is applied to products, so the matrix stays sparse.

    Args:
        exponent: Each component is scaled by its singular value to this power. 1 is plain PCA,
            and 0 gives every component the same variance.
    """
    height, width = counts.shape
    counts.check_dim(dim)
    workers = counts.workers
    with single_threaded_blas(), stage("Factorising", None, "passes") as advance:
        blocks = workers.keep(_both_ways, [(block, power, width) for block in counts.blocks])
        mean = sum(workers.fetch(_column_sums, [(block,) for block in blocks]), np.zeros(width))
        mean /= height

        def scatter_times(vectors: Floats) -> Floats:
            table = workers.share(as_table(vectors))
            total = np.outer(-height * mean, mean @ vectors).astype(np.float32)
            for part in workers.fetch(_gram_times, [(block, table) for block in blocks]):
                total += part[:, : vectors.shape[1]]
            advance(1)
            return total

        variances, axes = top_eigenvectors(scatter_times, width, dim)
        # A component with no variance is rounding error, which a small exponent would blow up.
        real = variances > 1e-6 * variances[0]
        axes[:, real] *= (variances[real] ** ((exponent - 1) / 2)).astype(np.float32)
        axes[:, ~real] = 0
        return PrincipalAxes(power, axes, (mean @ axes).astype(np.float32))


def _distributions(block: CountRows, power: float) -> SparseRows:
    rows = block.expanded(np.float32)
    sums = np.repeat(block.totals.astype(np.float32), np.diff(block.starts))
    return rows._replace(values=(rows.values / sums) ** power)


def _both_ways(block: CountRows, power: float, width: int) -> _BothWays:
    rows = _distributions(block, power)
    return _BothWays(*rows, *rows.transposed(width))


def _column_sums(block: _BothWays) -> Floats:
    return SparseRows(*block[3:]).row_sums()


def _gram_times(block: _BothWays, table: Array) -> Floats:
    return SparseRows(*block[3:]).times(SparseRows(*block[:3]).times(table))


def _project(block: CountRows, _: slice, table: Array, power: float, offset: Floats) -> Floats:
    return _distributions(block, power).times(table)[:, : len(offset)] - offset
