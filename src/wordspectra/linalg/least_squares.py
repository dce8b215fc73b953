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
from wordspectra.linalg.gathers import ROWS, add_rows, dot_rows
from wordspectra.linalg.sparse import SparseRows
from wordspectra.runtime.jit import kernel

_TABULATED_COUNTS = 1 << 12
# The length of the last step is judged on about this many cells, and this share of the rest.
_FEWEST_SAMPLES, _SAMPLED_SHARE = 48, 1 / 12


class Contexts(NamedTuple):
    """Attributes:
    table: Whitened vectors, from `pack_halves`.
    terms: (contexts, 2): log(p) - shift, and the mean square of the vector's components.
    """

    table: Array
    terms: Floats


def improve(
    block: SparseRows, totals: Floats, contexts: Contexts, power: float, steps: Ints, rows: Floats
) -> None:
    """Take `steps[i]` steps from `rows[i]`, in place. Columns past the contexts are left out."""
    room = min(np.diff(block.starts).max(), len(contexts.table)) + ROWS
    columns, numbers = np.empty((2, room), np.uint32), np.empty((4, room), np.float32)
    _improve(*block, totals, *contexts, power, _tabulated(power), steps, rows, columns, numbers)


@cache
def _tabulated(power: float) -> Floats:
    counts = np.arange(_TABULATED_COUNTS).clip(1)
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
    for first in range(0, count, ROWS):
        dot_rows(table, picks, first, point, errors)
        for j in range(ROWS):
            at = np.uint64(first + j)
            errors[at] = weights[at] * (aim * targets[at] - errors[at])
        add_rows(table, picks, first, out, errors)


@kernel
def _dot(left: Floats, right: Floats) -> np.float32:
    total = np.float32(0)
    for k in range(len(left)):
        total += left[k] * right[k]
    return total


@kernel
def _improve(
    starts: Ints,
    columns: Ints,
    counts: Ints,
    totals: Floats,
    table: Array,
    terms: Floats,
    power: float,
    tabulated: Floats,
    steps: Ints,
    rows: Floats,
    column_space: Ints,
    number_space: Floats,
) -> None:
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
        first, last = np.uint64(starts[row]), np.uint64(starts[row + 1])
        # A cell is sampled in proportion to its weight in the curvature, and always if that is big.
        rate = np.float32(
            (_FEWEST_SAMPLES + min(int(last - first), len(table)) * _SAMPLED_SHARE) / ridge
        )
        size = samples = np.uint64(0)
        owed = np.uint64(1 << 15)
        for i in range(first, last):
            column, count = np.uint64(columns[i]), counts[i]
            if column >= np.uint64(len(table)):
                break
            if count < _TABULATED_COUNTS:
                weight, log_count = tabulated[count, 0], tabulated[count, 1]
            else:
                weight, log_count = np.float32(count**power), np.float32(np.log(count))
            picks[size], weights[size] = column, weight
            targets[size] = log_count - log_total - terms[column, 0]
            size += np.uint64(1)
            chance = min(weight * terms[column, 1] * rate, one)
            sampled[samples], sample_weights[samples] = column, weight / chance
            owed += np.uint64(np.int32(chance * np.float32(1 << 16)))
            samples = owed >> np.uint64(16)
        for j in range(np.uint64(ROWS)):
            picks[size + j] = sampled[samples + j] = 0
            weights[size + j] = targets[size + j] = sample_weights[samples + j] = 0

        point = rows[row]
        for k in range(width):
            residual[k] = -ridge * point[k]
        _pull(table, picks, np.int64(size), weights, targets, one, point, residual, errors)
        previous = zero
        for step in range(steps[row]):
            current = _dot(residual, residual)
            if current <= previous * np.float32(1e-10):
                break
            carried = current / previous if step else zero
            previous = current
            for k in range(width):
                direction[k] = residual[k] + carried * direction[k]
                product[k] = -ridge * direction[k]
            if step + 1 < steps[row]:
                cells = np.int64(size)
                _pull(table, picks, cells, weights, targets, zero, direction, product, errors)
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
