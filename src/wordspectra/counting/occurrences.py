"""One shard made ready for counting: its contexts in a stream, and where each row occurs in it."""

from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Array, Flags, Ints, Whole
from wordspectra.corpus.interning import StringTable
from wordspectra.corpus.shards import DOCUMENT, ESCAPE, LINE, Shard
from wordspectra.counting import draws
from wordspectra.counting.draws import BREAK
from wordspectra.counting.targets import LONGEST_SEQUENCE, Targets
from wordspectra.counting.window import Window
from wordspectra.linalg.intrinsics import prefetch
from wordspectra.runtime.jit import kernel

# Where a shard is cut inside a line, this many tokens of its neighbours carry the windows across.
HALO_TOKENS = 1 << 14
NARROW = 2  # so few contexts take no more room than a place does
_LOOKAHEAD = 24
LENGTH_BITS = LONGEST_SEQUENCE.bit_length()


class Plan(NamedTuple):
    """What all shards of one count share.

    Attributes:
        words: Numbers the vocabulary by rank.
        draw_table: As `draws.kept_by_context` takes it.
        unordered: The lines are baskets.
        every_occurrence: Count around a target even where it is itself dropped from the stream.
    """

    words: StringTable
    draw_table: Array
    unordered: bool
    targets: Targets
    row_count: int
    window: Window
    every_occurrence: bool


class Occurrences(NamedTuple):
    """Row r occurs at places[starts[r] : starts[r + 1]].

    Attributes:
        stream: A word's column; `contexts` for a word that has none; `contexts + 1` for a break.
        places: The position in the stream, shifted left by LENGTH_BITS, plus the length there.
            For a NARROW window there are none, and the stream holds each one's contexts in turn.
    """

    stream: Ints
    starts: Ints
    places: Ints

    def copy_contexts(self, starts: Ints, before: int, cursors: Ints, seen: Array) -> None:
        """Put those of row r of a part of `self.starts` in `seen`, and move cursors[r] on."""
        if len(self.places):
            _gather(self.stream, starts, self.places, before, cursors, seen)
        else:
            _copy_runs(self.stream, starts, cursors, seen)


def word_numbers(shard: Shard, words: StringTable) -> Ints:
    """The number in `words` of each of the shard's tokens, or UNKNOWN, or BREAK."""
    numbers = words.find(shard.strings)
    numbers[[LINE, DOCUMENT]] = BREAK
    return _renumbered(shard.short_ids, shard.long_ids, numbers)


def tokens_with_halos(
    shard: Shard, before: list[Shard], after: list[Shard], words: StringTable
) -> tuple[Ints, int, int]:
    """As `word_numbers`, with the ends of the neighbours; and the span of the shard's own."""
    numbers = word_numbers(shard, words)
    if not before and not after:
        return numbers, 0, len(numbers)
    left, right = (
        np.concatenate([numbers[:0], *(word_numbers(each, words) for each in shards)])[part]
        for shards, part in ((before, slice(-HALO_TOKENS, None)), (after, slice(HALO_TOKENS)))
    )
    return np.concatenate([left, numbers, right]), len(left), len(left) + len(numbers)


def find_occurrences(
    shard: Shard, before: list[Shard], after: list[Shard], words_before: int, draw: int, plan: Plan
) -> Occurrences:
    """`before` and `after` are the neighbours that hold the halo, where one is needed."""
    window = plan.window
    words, first, last = tokens_with_halos(shard, before, after, plan.words)
    if window.across:
        return _partner_occurrences(words, first, last, plan)
    if plan.unordered:
        words = draws.shuffled_lines(words, plan.draw_table, draw)
    everything = kept = np.ones(len(words), bool)
    if window.subsample is not None and window.by_position:
        position = words_before - int(np.count_nonzero(words[:first] != BREAK))
        kept = draws.kept_by_position(words, plan.draw_table, position)
    elif window.subsample is not None:
        kept = draws.kept_by_context(words, plan.draw_table, draw)
    stream, at = _stream(words, everything if window.sided else kept, window)
    counted = everything if plan.every_occurrence else kept
    return _by_row(stream, *_matches(words, first, last, at, counted, plan.targets), plan)


def _partner_occurrences(words: Ints, first: int, last: int, plan: Plan) -> Occurrences:
    """Each use beside a conjunction becomes a place of no length, followed by its partner."""
    joins = np.zeros(len(plan.draw_table), bool)
    joins[list(plan.window.across)] = True
    words, first, last = _around_joins(words, first, last, joins, _depth(plan.targets))
    everything, at = np.ones(len(words), bool), np.arange(len(words) + 1, dtype=np.int32)
    rows, places = _matches(words, first, last, at, everything, plan.targets)
    rows, partners = _partners(words, joins, rows, places)
    stream, places = _stream(partners, np.ones(len(partners), bool), plan.window)
    return _by_row(stream, rows, (places[:-1] << LENGTH_BITS).view(np.uint32), plan)


def _stream(words: Ints, kept: Flags, window: Window) -> tuple[Ints, Ints]:
    """The stream, and where each token went in it, or would have gone."""
    gap = window.contexts + 1
    stream = np.full(len(words) + 2 * window.width + 1, gap, np.uint16 if gap < 1 << 16 else "u4")
    at = np.empty(len(words) + 1, np.int32)
    _select(words, kept, window.contexts, window.width, stream, at)
    stream = stream[: at[-1] + window.width].copy()
    stream[at[-1] :] = gap
    return stream, at


def _matches(
    words: Ints, first: int, last: int, at: Ints, counted: Flags, targets: Targets
) -> tuple[Ints, Ints]:
    """The row and place of each target that starts at a `counted` token of words[first:last]."""
    room = (last - first) * _depth(targets)
    rows, places = np.empty(room + 1, np.int32), np.empty(room + 1, np.uint32)
    found = _match(words, first, last, at, counted, *targets, rows, places)
    return rows[:found], places[:found]


def _by_row(stream: Ints, rows: Ints, places: Ints, plan: Plan) -> Occurrences:
    starts, width = np.zeros(plan.row_count + 2, np.int32), plan.window.before + plan.window.after
    if width > NARROW:
        return Occurrences(stream, starts[:-1], _sorted_by_row(rows, places, starts))
    # Now, while the places ascend, and as if they were all of one row.
    seen = np.empty((len(rows), width), stream.dtype)
    one_row, cursor = np.array([0, len(rows)], np.int32), np.zeros(1, np.int64)
    _gather(stream, one_row, places, plan.window.before, cursor, seen)
    ordered = _sorted_by_row(rows, seen.reshape(-1).view(f"u{width * seen.itemsize}"), starts)
    return Occurrences(ordered.view(stream.dtype), starts[:-1], np.empty(0, np.uint32))


def _depth(targets: Targets) -> int:
    """The length of the longest target. Each level of the trie follows the one above."""
    depth, end = 1, targets.first_child[0]
    while end < len(targets.row):
        depth, end = depth + 1, targets.first_child[end]
    return depth


@kernel
def _renumbered(short_ids: Ints, long_ids: Ints, numbers: Ints) -> Ints:
    """`numbers[shard.ids]`, without first widening every id."""
    out, escapes = np.empty(len(short_ids), np.int32), 0
    for i in range(len(short_ids)):
        number = np.uint32(short_ids[i])
        if number == ESCAPE:
            number = np.uint32(long_ids[escapes])
            escapes += 1
        out[i] = numbers[number]
    return out


@kernel
def _select(words: Ints, kept: Flags, contexts: int, length: int, stream: Array, at: Ints) -> None:
    """Fill the stream from `length` on."""
    for i in range(len(words)):
        is_break = words[i] == BREAK
        at[i] = length
        stream[np.uint32(length)] = min(np.uint32(words[i]), np.uint32(contexts)) + is_break
        length += kept[i] | is_break
    at[len(words)] = length


@kernel
def _match(
    words: Ints,
    first: int,
    last: int,
    at: Ints,
    counted: Flags,
    node_row: Ints,
    node_word: Ints,
    first_child: Ints,
    next_words: Array,
    rows: Ints,
    places: Ints,
) -> Whole:
    """List the targets that start in words[first:last]. Gives how many."""
    found = np.uint64(0)
    for start in range(np.uint64(first), np.uint64(last)):
        word = words[start]
        row, length = node_row[np.uint32(max(word, 0))], at[start + np.uint64(1)] - at[start]
        rows[found], places[found] = row, at[start] << LENGTH_BITS | length
        found += np.uint64(((row | word) >= 0) & counted[start])
    if first_child[0] == len(node_row):  # there are no longer targets
        return np.int64(found)
    for start in range(np.uint64(first), np.uint64(last)):
        node, end = words[start], start + np.uint64(1)
        while node >= 0 and end < len(words):
            if not next_words[np.uint32(node)] >> np.uint64(words[end] & 63) & np.uint64(1):
                break
            low, size = first_child[node], first_child[node + 1] - first_child[node]
            while size > 1:
                half = size >> 1
                low += half * (node_word[np.uint32(low + half)] <= words[end])
                size -= half
            if node_word[low] != words[end]:
                break
            node, end = low, end + np.uint64(1)
            row, length = node_row[np.uint32(node)], at[end] - at[start]
            rows[found], places[found] = row, at[start] << LENGTH_BITS | length
            found += np.uint64((row >= 0) & counted[start])
    return np.int64(found)


@kernel
def _around_joins(
    words: Ints, first: int, last: int, joins: Flags, reach: int
) -> tuple[Ints, int, int]:
    """The words within `reach` of a conjunction, with a break after each run of them; and the
    span that words[first:last] then have."""
    spots, count = np.empty(len(words) + 1, np.int32), np.uint64(0)
    for i in range(len(words)):
        spots[count] = i
        count += np.uint64(joins[min(np.uint32(words[i]), np.uint32(len(joins) - 1))])
    near = np.empty(len(words) + np.int64(count), np.int32)
    size = done = new_first = new_last = 0
    for spot in spots[:count]:
        if spot - reach > done:
            near[size], done = BREAK, spot - reach
            size += 1
        while done < min(spot + reach + 1, len(words)):
            near[size] = words[done]
            size += 1
            new_first = size if done < first else new_first
            new_last = size if done < last else new_last
            done += 1
    return near[:size], new_first, new_last


@kernel
def _partners(words: Ints, joins: Flags, rows: Ints, places: Ints) -> tuple[Ints, Ints]:
    """The rows that have a conjunction on one side, and the word beyond it."""
    joined, partners = np.empty(2 * len(rows) + 1, np.int32), np.empty(2 * len(rows) + 1, np.int32)
    found, unknown = np.uint64(0), np.uint32(len(joins) - 1)
    for i in range(len(rows)):
        start = np.int64(places[i] >> LENGTH_BITS)
        end = start + (places[i] & ((1 << LENGTH_BITS) - 1))
        for near, far in ((start - 1, start - 2), (end, end + 1)):
            if 0 <= far < len(words):
                joined[found], partners[found] = rows[i], words[np.uint64(far)]
                found += np.uint64(joins[min(np.uint32(words[np.uint64(near)]), unknown)])
    return joined[:found], partners[:found]


@kernel
def _sorted_by_row(rows: Ints, values: Array, starts: Ints) -> Array:
    ordered = np.empty_like(values)
    for row in rows:
        starts[np.uint32(row + 2)] += 1
    for row in range(2, len(starts)):
        starts[row] += starts[row - 1]
    for i in range(len(rows)):
        cursor = np.uint32(rows[i] + 1)
        ordered[np.uint32(starts[cursor])] = values[i]
        starts[cursor] += 1
    return ordered


@kernel
def _gather(
    stream: Array, starts: Ints, places: Ints, before: int, cursors: Ints, seen: Array
) -> None:
    """Copy the words around each occurrence, nearest first: those before it, then those after."""
    after = seen.shape[1] - before
    for row in range(len(cursors)):
        out = np.uint64(cursors[row])
        for i in range(starts[row], starts[row + 1]):
            ahead = np.int64(places[np.uint64(min(i + _LOOKAHEAD, len(places) - 1))] >> LENGTH_BITS)
            prefetch(stream, ahead - before)
            prefetch(stream, ahead + after)
            start = np.int64(places[np.uint64(i)] >> LENGTH_BITS)
            end = start + (places[np.uint64(i)] & ((1 << LENGTH_BITS) - 1))
            for distance in range(before):
                seen[out, np.uint64(distance)] = stream[np.uint64(start - 1 - distance)]
            for distance in range(after):
                seen[out, np.uint64(before + distance)] = stream[np.uint64(end + distance)]
            out += np.uint64(1)
        cursors[row] = out


@kernel
def _copy_runs(contexts: Array, starts: Ints, cursors: Ints, seen: Array) -> None:
    width, flat = seen.shape[1], seen.reshape(-1)
    for row in range(len(cursors)):
        source, target = contexts[starts[row] * width :], flat[cursors[row] * width :]
        for i in range((starts[row + 1] - starts[row]) * width):
            target[i] = source[i]
        cursors[row] += starts[row + 1] - starts[row]
