"""Filling a block of rows through a dense accumulator: no hash table and no lock."""

from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Array, Bytes, Ints
from wordspectra.counting.occurrences import Occurrences
from wordspectra.counting.window import Window
from wordspectra.linalg.intrinsics import equal_bits, lowest_set_bit
from wordspectra.linalg.sparse import LARGE, CountRows
from wordspectra.runtime.jit import inline, kernel

_ADDED_AT_ONCE = 4
_LONG_ONE_IN = 6  # a long row has seen more contexts than this share of the columns
_GATHERED_CONTEXTS = 6_000_000


class _Accumulator(NamedTuple):
    """One row. A flag for each column, and one for each 4,096, find its cells again, in order."""

    sums: Array
    touched: Bytes
    groups: Bytes

    @classmethod
    def of(cls, columns: int, dtype: type) -> _Accumulator:
        groups = (columns >> 12) + 1
        return cls(
            np.zeros(groups << 12, dtype), np.zeros(groups << 12, "u1"), np.zeros(groups, "u1")
        )


def count_rows(shards: list[Occurrences], rows: slice, window: Window) -> CountRows:
    """The counts of some rows in some shards."""
    occurrences = sum(int(shard.starts[rows.stop] - shard.starts[rows.start]) for shard in shards)
    if len(shards) > 1 and occurrences * (window.before + window.after) > _GATHERED_CONTEXTS:
        halves = shards[: len(shards) // 2], shards[len(shards) // 2 :]
        pieces = [count_rows(half, rows, window) for half in halves]
        return sum_pieces(pieces, window.contexts * window.sides)
    shard_starts = [shard.starts[rows.start : rows.stop + 1] for shard in shards]
    starts = np.array([each - each[0] for each in shard_starts]).sum(axis=0, dtype=np.int64)
    seen = np.empty((starts[-1], window.before + window.after), shards[0].stream.dtype)
    cursors = starts[:-1].copy()
    for shard, own_starts in zip(shards, shard_starts, strict=True):
        shard.copy_contexts(own_starts, window.before, cursors, seen)

    total = seen.size * int(window.weights()[0])
    columns = window.contexts * window.sides
    room = np.minimum(np.diff(starts) * seen.shape[1], columns).sum()
    out = _empty(len(cursors) * window.sides, room, columns, total)
    weights: Ints = window.weights().astype(out.large.dtype)
    row = _Accumulator.of(window.contexts, out.large.dtype.type)
    _accumulate(seen, starts, window.before, weights, window.contexts, window.sided, row, out)
    return _trimmed(out)


def sum_pieces(pieces: list[CountRows], columns: int) -> CountRows:
    """The sum of counts of the same rows."""
    while len(pieces) > _ADDED_AT_ONCE:
        pieces = [*pieces[_ADDED_AT_ONCE:], sum_pieces(pieces[:_ADDED_AT_ONCE], columns)]
    if len(pieces) == 1:
        return pieces[0]
    lengths = sum(np.diff(piece.starts) for piece in pieces)
    total = sum(int(piece.totals.sum()) for piece in pieces)
    out = _empty(len(pieces[0].totals), np.minimum(lengths, columns).sum(), columns, total)
    starts = np.cumsum([0, *(len(piece.columns) for piece in pieces)])[:-1, None]
    large_starts = np.cumsum([0, *(len(piece.large) for piece in pieces)])[:-1, None]
    _add(
        starts + np.array([piece.starts for piece in pieces]),
        np.concatenate([piece.columns for piece in pieces]),
        np.concatenate([piece.counts for piece in pieces]),
        large_starts + np.array([piece.large_starts for piece in pieces]),
        np.concatenate([piece.large for piece in pieces], dtype=out.large.dtype),
        columns,
        _Accumulator.of(columns, out.large.dtype.type),
        out,
    )
    return _trimmed(out)


def _empty(height: int, room: int, columns: int, total: int) -> CountRows:
    """Room for so many cells, whose counts add up to at most `total`."""
    return CountRows(
        np.zeros(height + 1, np.int64),
        np.empty(room + 1, np.uint16 if columns <= 1 << 16 else np.uint32),
        np.empty(room + 1, np.uint8),
        np.zeros(height + 1, np.int64),
        np.empty(min(room, total // LARGE) + 1, np.uint32 if total < 1 << 32 else np.uint64),
        np.zeros(height),
    )


def _trimmed(rows: CountRows) -> CountRows:
    for array in (rows.columns, rows.counts):
        array.resize(rows.starts[-1], refcheck=False)  # in place: no second copy
    return rows._replace(large=rows.large[: rows.large_starts[-1]].copy())


@inline
def _bump(row: _Accumulator, column: np.uint64, amount: int) -> None:
    row.sums[column] += amount
    row.touched[column] = row.groups[column >> np.uint64(12)] = 1


@inline
def _flag_all(row: _Accumulator, width: int) -> None:
    sums, touched, groups = row
    for column in range(width):
        touched[column] = sums[column] != 0
    for group in range(len(groups)):
        groups[group] = 1


@kernel
def _drain(row: _Accumulator, width: int, step: int, offset: int, out: CountRows, r: int) -> None:
    """Move each cell c below `width` to column c * step + offset of row r."""
    sums, touched, groups = row
    starts, columns, counts, large_starts, large, totals = out
    end, large_end, total = np.uint64(starts[r]), large_starts[r], np.uint64(0)
    sums[width] = touched[width] = 0
    for group in range(len(groups)):
        if not groups[group]:
            continue
        for first in range(group << 12, group + 1 << 12, 64):
            left = equal_bits(touched, first, 1)
            while left:
                column = np.uint64(first + lowest_set_bit(left))
                left &= left - np.uint64(1)
                count = sums[column]
                sums[column] = touched[column] = 0
                columns[end], counts[end] = np.int64(column) * step + offset, min(count, LARGE)
                end += np.uint64(1)
                total += count
                if count >= LARGE:
                    large[large_end] = count
                    large_end += 1
        groups[group] = 0
    starts[r + 1], large_starts[r + 1], totals[r] = end, large_end, total


@kernel
def _accumulate(
    seen: Array,
    starts: Ints,
    before: int,
    weights: Ints,
    contexts: int,
    sided: bool,
    row: _Accumulator,
    out: CountRows,
) -> None:
    for r in range(len(starts) - 1):
        # For a long row, it is quicker to flag the cells afterwards, all at once.
        is_long = (starts[r + 1] - starts[r]) * seen.shape[1] * _LONG_ONE_IN > contexts
        for side, (first, last) in enumerate(((0, before), (before, seen.shape[1]))):
            for i in range(np.uint64(starts[r]), np.uint64(starts[r + 1])):
                for slot in range(first, last):
                    # Words that are no context fall in a spare column, which saves a branch.
                    column = np.uint64(seen[i, np.uint64(slot)])
                    if column > np.uint64(contexts):
                        break
                    if is_long:
                        row.sums[column] += weights[np.uint64(slot - first)]
                    else:
                        _bump(row, column, weights[np.uint64(slot - first)])
            if is_long and (sided or side):
                _flag_all(row, contexts)
            if sided:
                _drain(row, contexts, 2, 1 - side, out, 2 * r + side)
        if not sided:
            _drain(row, contexts, 1, 0, out, r)


@kernel
def _add(
    starts: Ints,
    columns: Ints,
    counts: Bytes,
    large_starts: Ints,
    large: Ints,
    width: int,
    row: _Accumulator,
    out: CountRows,
) -> None:
    """`starts` and `large_starts` have a row for each piece."""
    for r in range(len(out.totals)):
        for piece in range(len(starts)):
            next_large = large_starts[piece, r]
            for i in range(np.uint64(starts[piece, r]), np.uint64(starts[piece, r + 1])):
                if counts[i] < LARGE:
                    _bump(row, np.uint64(columns[i]), counts[i])
                else:
                    _bump(row, np.uint64(columns[i]), large[next_large])
                    next_large += 1
        _drain(row, width, 1, 0, out, r)
