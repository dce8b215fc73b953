"""One side of the default method's weighted fit, a row at a time.

For a row with counts n and total r, and context vectors y, find the x that minimises

    sum over cells of n^g (x . y - log(n / e) - shift)^2  +  sum over all contexts of e^g (x . y)^2

where e = r p is the count expected by chance. The contexts come whitened under the weights p^g,
which turns the second sum into r^g |x|^2, and leaves the system well enough conditioned for a step
or two of conjugate gradients.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Array, Bytes, Floats, Ints, Real, Whole
from wordspectra.linalg.fixed_gathers import BATCH, ROWS, add_rows, dot_rows
from wordspectra.linalg.fixed_point import LARGEST_WORD, as_floats
from wordspectra.linalg.gathers import aligned_zeros, padded_width
from wordspectra.linalg.intrinsics import equal_bits, lowest_set_bit
from wordspectra.linalg.sparse import LARGE, CountRows
from wordspectra.runtime.jit import borrowing_kernel, inline

# The length of the last step is judged on about this many cells, and this share of the rest.
_FEWEST_SAMPLES, _SAMPLED_SHARE = 48, 1 / 12
_FADE = 0.4  # the share of a cell's chance over which its weight in the sample rises from zero

TERMS = 4
_OFFSET, _THRESHOLD, _INVERSE, _UNIT = range(TERMS)


class Contexts(NamedTuple):
    """Attributes:
    table: Whitened vectors, as `fixed_point` holds them.
    terms: (contexts, TERMS), from `context_terms`.
    """

    table: Array
    terms: Floats

    def vectors(self, rows: slice | Ints, width: int) -> Floats:
        return as_floats(self.table[rows], self.terms[rows, _UNIT], width)


class _Space(NamedTuple):
    """Room for the work on one row.

    Attributes:
        picks: Each cell's place in the table. Past the last cell are earlier ones, of no weight.
        weights: Times the square of the context's unit.
        targets: Times the weight, and the context's unit.
    """

    picks: Ints
    sample_picks: Ints
    weights: Floats
    targets: Floats
    sample_weights: Floats
    dots: Floats
    is_sampled: Bytes
    vectors: Floats
    rounded: Ints
    scales: Ints


def context_terms(offsets: Floats, mean_squares: Floats, keys: Array, units: Floats) -> Floats:
    """What `improve` needs of each context besides its row of the table.

    Args:
        offsets: log(p) - shift.
        mean_squares: Of the vector's components.
        keys: Random 32-bit numbers. A context keeps its own, so that one cell more or less leaves
            the sample of the others as it was.
    """
    inverses = 1 / np.maximum(mean_squares, 1e-20)
    return np.column_stack([offsets, inverses * (keys / 2**32), inverses, units]).astype(np.float32)


def improve(block: CountRows, contexts: Contexts, power: float, steps: Ints, rows: Floats) -> None:
    """Take `steps[i]` steps from `rows[i]`, in place. Columns past the contexts are left out."""
    room = padded_width(min(np.diff(block.starts).max(), len(contexts.table)), BATCH) + BATCH
    picks, sample_picks = np.zeros((2, room), np.int64)
    weights, targets, sample_weights, dots = aligned_zeros(4, room)
    vectors = aligned_zeros(4, 2 * contexts.table.shape[1])
    space = _Space(
        *(picks, sample_picks, weights, targets, sample_weights, dots),
        is_sampled=np.zeros(room, np.uint8),
        vectors=vectors[:3],
        rounded=vectors[3].view(np.int16)[: rows.shape[1]],
        scales=np.zeros(BATCH, np.int16),
    )
    _improve(block, contexts, np.float32(power), _tabulated(power), steps, rows, space)


@cache
def _tabulated(power: float) -> Floats:
    counts = np.arange(LARGE).clip(1)
    return np.column_stack([counts**power, np.log(counts)]).astype(np.float32)


@inline
def _count_below(ascending: Ints, first: int, most: int, limit: int) -> int:
    found = 0
    while most:
        half = most >> 1
        below = ascending[np.uint64(first + found + half)] < limit
        found, most = found + below * (half + 1), (most - below) >> 1
    return found


@inline
def _weigh(
    block: CountRows,
    row: int,
    size: int,
    contexts: Contexts,
    power: Real,
    tabulated: Floats,
    rate: Real,
    space: _Space,
) -> None:
    picks, weights, targets = space.picks, space.weights, space.targets
    terms, is_sampled = contexts.terms, space.is_sampled
    first, next_large = np.uint64(block.starts[row]), block.large_starts[row]
    log_total = np.float32(np.log(block.totals[row]))
    for i in range(np.uint64(size)):
        column, count = np.uint32(block.columns[first + i]), np.uint32(block.counts[first + i])
        if count < LARGE:
            weight, log_count = tabulated[count, 0], tabulated[count, 1]
        else:
            log_count = np.log(np.float32(block.large[next_large]))
            weight = np.exp(power * log_count)
            next_large += 1
        offset, unit = terms[column, _OFFSET], terms[column, _UNIT]
        is_sampled[i] = weight * rate > terms[column, _THRESHOLD]
        picks[i], weights[i] = column * contexts.table.shape[1], weight * unit * unit
        targets[i] = weight * unit * (log_count - log_total - offset)
    for i in range(np.uint64(size), np.uint64(size + BATCH)):
        weights[i] = targets[i] = is_sampled[i] = 0


@inline
def _sample(columns: Ints, first: int, size: int, terms: Floats, rate: Real, space: _Space) -> int:
    """List the cells that `_weigh` flagged, weighted up to stand for all. Gives how many."""
    found, one = np.uint64(0), np.float32(1)
    for base in range(0, size, BATCH):  # as many as `equal_bits` reads
        left = equal_bits(space.is_sampled, base, 1)
        while left:
            cell = np.uint64(base + lowest_set_bit(left))
            left &= left - np.uint64(1)
            column = np.uint32(columns[np.uint64(first) + cell])
            weight, square = space.weights[cell], terms[column, _UNIT] * terms[column, _UNIT]
            # A cell fades in, so that a small change to the fit makes no jump in the sample.
            margin = one - terms[column, _THRESHOLD] * square / (weight * rate)
            least = terms[column, _INVERSE] * square / (rate * np.float32(1 - _FADE / 2))
            space.sample_picks[found] = space.picks[cell]
            space.sample_weights[found] = max(weight, least) * min(margin / np.float32(_FADE), one)
            found += np.uint64(1)
    return int(np.int64(found))


@inline
def round_into(vector: Floats, out: Ints) -> np.float32:
    """Make words of a vector, whose dot product with any words fits in 32 bits. Gives the unit."""
    total = np.float32(1e-30)
    for k in range(len(vector)):
        total += abs(vector[k])
    factor = np.float32(LARGEST_WORD - 1) / total
    for k in range(len(vector)):
        out[k] = np.int32(np.rint(vector[k] * factor))
    return np.float32(1) / factor


@inline
def _pull(table: Array, size: Whole, aim: Real, point: Floats, out: Floats, space: _Space) -> None:
    """out += sum of weight (aim target - y . point) y. Each y is fetched once, and used twice."""
    picks, weights, targets, dots = space.picks, space.weights, space.targets, space.dots
    unit = round_into(point, space.rounded)
    for first in range(0, size, BATCH):
        count = min(size - first, BATCH)
        for at in range(first, first + count, ROWS):
            dot_rows(table, picks, at, space.rounded, dots)
        for j in range(BATCH):
            cell = np.uint64(first + j)
            dots[cell] = aim * targets[cell] - weights[cell] * unit * dots[cell]
        scale = round_into(dots[first : first + BATCH], space.scales)
        add_rows(table, picks, first, out, count, space.scales, scale)


@inline
def _curvature(table: Array, size: int, direction: Floats, space: _Space) -> np.float32:
    """The sum of weight (y . direction)^2 over the sample."""
    unit, total = round_into(direction, space.rounded), np.float32(0)
    weights, dots = space.sample_weights, space.dots
    for at in range(0, size, ROWS):
        dot_rows(table, space.sample_picks, at, space.rounded, dots)
    for i in range(size):
        total += weights[i] * (unit * dots[i]) ** 2
    return total


@inline
def _dot(left: Floats, right: Floats) -> np.float32:
    total = np.float32(0)
    for k in range(len(left)):
        total += left[k] * right[k]
    return total


@borrowing_kernel
def _improve(
    block: CountRows,
    contexts: Contexts,
    power: Real,
    tabulated: Floats,
    steps: Ints,
    rows: Floats,
    space: _Space,
) -> None:
    (table, terms), starts, width = contexts, block.starts, rows.shape[1]
    residual, product = space.vectors[0, :width], space.vectors[1, :width]
    direction = space.vectors[2, :width]
    zero, one = np.float32(0), np.float32(1)
    for row in range(len(rows)):
        if not block.totals[row]:
            continue
        ridge, most = np.float32(block.totals[row] ** power), starts[row + 1] - starts[row]
        # A cell is sampled in proportion to its weight in the curvature, and always if that is big.
        rate = np.float32((_FEWEST_SAMPLES + min(most, len(table)) * _SAMPLED_SHARE) / ridge)
        size = _count_below(block.columns, starts[row], most, len(table))
        _weigh(block, row, size, contexts, power, tabulated, rate, space)
        samples = _sample(block.columns, starts[row], size, terms, rate, space)

        point = rows[row]
        for k in range(width):
            residual[k] = -ridge * point[k]
        _pull(table, size, one, point, residual, space)
        # Past this, a row of few cells would go on to underflow, and divide by zero.
        previous, converged = zero, _dot(residual, residual) * np.float32(1e-10)
        for step in range(steps[row]):
            current = _dot(residual, residual)
            if current <= converged:
                break
            carried = current / previous if step else zero
            previous = current
            for k in range(width):
                direction[k] = residual[k] + carried * direction[k]
            for k in range(width):
                product[k] = -ridge * direction[k]
            if step + 1 < steps[row]:
                _pull(table, size, zero, direction, product, space)
            curvature = -_dot(direction, product)
            if step + 1 == steps[row]:
                curvature += _curvature(table, samples, direction, space)
            length = current / curvature
            for k in range(width):
                point[k] += length * direction[k]
            for k in range(width):
                residual[k] += length * product[k]
