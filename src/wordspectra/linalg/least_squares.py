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

from wordspectra.arrays import Array, Floats, Ints, Real, Whole
from wordspectra.linalg.gathers import ROWS, WIDTH_STEP, add_rows, dot_rows
from wordspectra.linalg.intrinsics import prefetch
from wordspectra.linalg.sparse import LARGE, CountRows
from wordspectra.runtime.jit import kernel

_BATCH = 32  # cells whose vectors stay in the first-level cache while the next are fetched
# The length of the last step is judged on about this many cells, and this share of the rest.
_FEWEST_SAMPLES, _SAMPLED_SHARE = 48, 1 / 12
_FADE = 0.4  # the share of a cell's chance over which its weight in the sample rises from zero


class Contexts(NamedTuple):
    """Attributes:
    table: Whitened vectors, from `pack_halves`.
    terms: (contexts, 3), from `context_terms`.
    """

    table: Array
    terms: Floats


def context_terms(offsets: Floats, mean_squares: Floats, keys: Array) -> Floats:
    """What `improve` needs of each context besides its vector.

    Args:
        offsets: log(p) - shift.
        mean_squares: Of the vector's components.
        keys: Random 32-bit numbers. A context keeps its own, so that one cell more or less leaves
            the sample of the others as it was.
    """
    inverses = 1 / np.maximum(mean_squares, 1e-20)
    return np.column_stack([offsets, inverses * (keys / 2**32), inverses]).astype(np.float32)


def improve(block: CountRows, contexts: Contexts, power: float, steps: Ints, rows: Floats) -> None:
    """Take `steps[i]` steps from `rows[i]`, in place. Columns past the contexts are left out."""
    room = min(np.diff(block.starts).max(), len(contexts.table)) + 2 * _BATCH
    space = np.zeros((2, room), np.uint32), np.zeros((4, room), np.float32)
    _improve(block, *contexts, power, _tabulated(power), steps, rows, *space)


@cache
def _tabulated(power: float) -> Floats:
    counts = np.arange(LARGE).clip(1)
    return np.column_stack([counts**power, np.log(counts)]).astype(np.float32)


@kernel
def _pull(
    table: Array,
    picks: Ints,
    count: Whole,
    weights: Floats,
    targets: Floats,
    aim: Real,
    point: Floats,
    out: Floats,
    errors: Floats,
) -> None:
    """out += sum of weight (aim target - y . point) y. Each y is read once, and used twice."""
    for first in range(0, count, _BATCH):
        last = min(first + _BATCH, count)
        for at in range(first, last, ROWS):
            dot_rows(table, picks, at, point, errors)
        for j in range(_BATCH):
            cell = np.uint64(first + j)
            errors[cell] = weights[cell] * (aim * targets[cell] - errors[cell])
        for at in range(first, last, ROWS):
            for j in range(ROWS):
                ahead = np.int64(picks[np.uint64(at + _BATCH + j)]) * table.shape[1]
                for k in range(0, table.shape[1], WIDTH_STEP):
                    prefetch(table, ahead + k)
            add_rows(table, picks, at, out, errors)


@kernel
def _dot(left: Floats, right: Floats) -> np.float32:
    total = np.float32(0)
    for k in range(len(left)):
        total += left[k] * right[k]
    return total


@kernel
def _improve(
    block: CountRows,
    table: Array,
    terms: Floats,
    power: float,
    tabulated: Floats,
    steps: Ints,
    rows: Floats,
    column_space: Ints,
    number_space: Floats,
) -> None:
    starts, columns, counts, large_starts, large, totals = block
    picks, sampled = column_space[0], column_space[1]
    weights, targets, errors = number_space[0], number_space[1], number_space[2]
    sample_weights = number_space[3]
    width = rows.shape[1]
    vectors = np.zeros((3, width), np.float32)
    residual, direction, product = vectors[0], vectors[1], vectors[2]
    zero, one = np.float32(0), np.float32(1)
    for row in range(len(rows)):
        if not totals[row]:
            continue
        ridge, log_total = np.float32(totals[row] ** power), np.float32(np.log(totals[row]))
        first, next_large = np.uint64(starts[row]), large_starts[row]
        # A cell is sampled in proportion to its weight in the curvature, and always if that is big.
        size, samples = np.uint64(min(starts[row + 1] - starts[row], len(table))), np.uint64(0)
        rate = np.float32((_FEWEST_SAMPLES + size * _SAMPLED_SHARE) / ridge)
        for i in range(size):
            column, count = np.uint64(columns[first + i]), counts[first + i]
            if column >= np.uint64(len(table)):
                size = np.uint64(i)
                break
            if count < LARGE:
                weight, log_count = tabulated[count, 0], tabulated[count, 1]
            else:
                log_count = np.log(np.float32(large[next_large]))
                weight = np.exp(np.float32(power) * log_count)
                next_large += 1
            picks[i], weights[i] = column, weight
            targets[i] = log_count - log_total - terms[column, 0]
            sampled[samples] = i
            samples += np.uint64(weight * rate > terms[column, 1])
        for i in range(samples):
            cell = sampled[i]
            sampled[i] = picks[cell]
            # A cell fades in, so that a small change to the fit makes no jump in the sample.
            margin = one - terms[picks[cell], 1] / (weights[cell] * rate)
            least = terms[picks[cell], 2] / (rate * np.float32(1 - _FADE / 2))
            sample_weights[i] = max(weights[cell], least) * min(margin / np.float32(_FADE), one)
        for j in range(np.uint64(ROWS)):
            picks[size + j] = sampled[samples + j] = 0
            weights[size + j] = targets[size + j] = sample_weights[samples + j] = 0

        point = rows[row]
        for k in range(width):
            residual[k] = -ridge * point[k]
        _pull(table, picks, np.int64(size), weights, targets, one, point, residual, errors)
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
                product[k] = -ridge * direction[k]
            if step + 1 < steps[row]:
                picked = np.int64(size)
                _pull(table, picks, picked, weights, targets, zero, direction, product, errors)
            curvature = -_dot(direction, product)
            if step + 1 == steps[row]:
                for at in range(0, np.int64(samples), ROWS):
                    dot_rows(table, sampled, at, direction, errors)
                for i in range(samples):
                    curvature += sample_weights[i] * errors[i] * errors[i]
            length = current / curvature
            for k in range(width):
                point[k] += length * direction[k]
                residual[k] += length * product[k]
