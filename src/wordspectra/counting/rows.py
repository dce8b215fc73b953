"""Filling a block of rows through a dense accumulator: no hash table and no lock."""

from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Array, Ints, Whole
from wordspectra.counting.occurrences import LENGTH_BITS, Occurrences
from wordspectra.counting.window import Window
from wordspectra.linalg.intrinsics import lowest_set_bit, prefetch
from wordspectra.linalg.sparse import SparseRows
from wordspectra.runtime.jit import inline, kernel

_LOOKAHEAD = 16
_GATHERED_CONTEXTS = 24_000_000


class _Accumulator(NamedTuple):
    """One row. A bit for each column and a flag for each 4,096 find its cells again, in order."""

    sums: Array
    bits: Array
    flags: Array

    @classmethod
    def of(cls, columns: int, dtype: Array | type) -> "_Accumulator":
        groups = (columns >> 12) + 1
        return cls(
            np.zeros(groups << 12, dtype), np.zeros(groups << 6, "u8"), np.zeros(groups, bool)
        )


def count_type(most: int) -> type:
    """The narrowest type in use that holds sums up to `most` exactly."""
    return np.uint32 if most < 1 << 32 else np.uint64


def count_rows(shards: list[Occurrences], rows: slice, window: Window) -> SparseRows:
    """The counts of some rows in some shards."""
    occurrences = sum(int(shard.starts[rows.stop] - shard.starts[rows.start]) for shard in shards)
    if len(shards) > 1 and occurrences * (window.before + window.after) > _GATHERED_CONTEXTS:
        halves = shards[: len(shards) // 2], shards[len(shards) // 2 :]
        return sum_pieces([count_rows(half, rows, window) for half in halves], window.contexts)
    shard_starts = [shard.starts[rows.start : rows.stop + 1] for shard in shards]
    starts = np.array([each - each[0] for each in shard_starts]).sum(axis=0, dtype=np.int64)
    seen = np.empty((starts[-1], window.before + window.after), shards[0].stream.dtype)
    cursors = starts[:-1].copy()
    for shard, own_starts in zip(shards, shard_starts, strict=True):
        _gather(shard.stream, own_starts, shard.places, window.before, cursors, seen)

    dtype = count_type(seen.size * int(window.weights()[0]))
    room = np.minimum(np.diff(starts) * seen.shape[1], window.contexts).sum()
    out = _empty(len(cursors), room, window.contexts, dtype)
    weights: Ints = window.weights().astype(dtype)
    row = _Accumulator.of(window.contexts, dtype)
    _accumulate(seen, starts, window.before, weights, window.contexts, row, *out)
    return _trimmed(out)


def sum_pieces(pieces: list[SparseRows], columns: int) -> SparseRows:
    """The sum of counts of the same rows."""
    total = pieces[0]
    dtype = count_type(sum(int(piece.values.max(initial=0)) for piece in pieces))
    if len(pieces) > 1:
        starts = np.cumsum([0, *(len(piece.columns) for piece in pieces)])[:-1, None]
        lengths = sum(np.diff(piece.starts) for piece in pieces)
        total = _empty(total.height, np.minimum(lengths, columns).sum(), columns, dtype)
        _add(
            starts + np.array([piece.starts for piece in pieces]),
            np.concatenate([piece.columns for piece in pieces]),
            np.concatenate([piece.values for piece in pieces], dtype=dtype),
            columns,
            _Accumulator.of(columns, dtype),
            *total,
        )
        total = _trimmed(total)
    return total


def _empty(height: int, room: int, columns: int, dtype: type) -> SparseRows:
    column_type = np.uint16 if columns <= 1 << 16 else np.uint32
    return SparseRows(
        np.zeros(height + 1, np.int64), np.empty(room + 1, column_type), np.empty(room + 1, dtype)
    )


def _trimmed(rows: SparseRows) -> SparseRows:
    for array in (rows.columns, rows.values):
        array.resize(rows.starts[-1], refcheck=False)  # in place: no second copy
    return rows


@kernel
def _gather(
    stream: Array, starts: Ints, places: Ints, before: int, cursors: Ints, seen: Array
) -> None:
    """Copy the words around each occurrence, nearest first: those before it, then those after."""
    after = seen.shape[1] - before
    for row in range(len(cursors)):
        out = np.uint64(cursors[row])
        for i in range(starts[row], starts[row + 1]):
            prefetch(stream, places[np.uint64(min(i + _LOOKAHEAD, len(places) - 1))] >> LENGTH_BITS)
            start = np.int64(places[np.uint64(i)] >> LENGTH_BITS)
            end = start + (places[np.uint64(i)] & ((1 << LENGTH_BITS) - 1))
            for distance in range(before):
                seen[out, np.uint64(distance)] = stream[np.uint64(start - 1 - distance)]
            for distance in range(after):
                seen[out, np.uint64(before + distance)] = stream[np.uint64(end + distance)]
            out += np.uint64(1)
        cursors[row] = out


@inline
def _bump(sums: Array, bits: Array, flags: Array, column: np.uint64, amount: int) -> None:
    sums[column] += amount
    bits[column >> np.uint64(6)] |= np.uint64(1) << (column & np.uint64(63))
    flags[column >> np.uint64(12)] = True


@kernel
def _drain(row: _Accumulator, width: int, columns: Ints, values: Array, first: int) -> Whole:
    """Move the row's cells below column `width` out, from `first` on. Gives where they end."""
    sums, bits, flags = row
    end = np.uint64(first)
    for group in range(len(flags)):
        if not flags[group]:
            continue
        flags[group] = False
        for word in range(np.uint64(group << 6), np.uint64(group + 1 << 6)):
            left = bits[word]
            bits[word] = 0
            while left:
                column = word << np.uint64(6) | np.uint64(lowest_set_bit(left))
                left &= left - np.uint64(1)
                columns[end], values[end] = column, sums[column]
                sums[column] = 0
                end += np.uint64(column < np.uint64(width))
    return np.int64(end)


@kernel
def _accumulate(
    seen: Array,
    seen_starts: Ints,
    before: int,
    weights: Ints,
    contexts: int,
    row: _Accumulator,
    starts: Ints,
    columns: Ints,
    values: Array,
) -> None:
    sums, bits, flags = row
    for r in range(len(starts) - 1):
        for i in range(np.uint64(seen_starts[r]), np.uint64(seen_starts[r + 1])):
            for first, last in ((0, before), (before, seen.shape[1])):
                for slot in range(first, last):
                    # Words that are no context fall in a spare column, which saves a branch.
                    column = np.uint64(seen[i, np.uint64(slot)])
                    if column > np.uint64(contexts):
                        break
                    _bump(sums, bits, flags, column, weights[np.uint64(slot - first)])
        starts[r + 1] = _drain(row, contexts, columns, values, starts[r])


@kernel
def _add(
    piece_starts: Ints,
    piece_columns: Ints,
    piece_values: Array,
    width: int,
    row: _Accumulator,
    starts: Ints,
    columns: Ints,
    values: Array,
) -> None:
    sums, bits, flags = row
    for r in range(len(starts) - 1):
        for piece in range(len(piece_starts)):
            for i in range(
                np.uint64(piece_starts[piece, r]), np.uint64(piece_starts[piece, r + 1])
            ):
                _bump(sums, bits, flags, np.uint64(piece_columns[i]), piece_values[i])
        starts[r + 1] = _drain(row, width, columns, values, starts[r])
