"""One shard made ready for counting: its contexts in a stream, and where each row occurs in it."""

from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Array, Ints, Whole
from wordspectra.corpus.interning import StringTable
from wordspectra.corpus.shards import DOCUMENT, LINE, Shard
from wordspectra.counting.targets import LONGEST_SEQUENCE, Targets
from wordspectra.counting.window import Window
from wordspectra.runtime.jit import inline, kernel

# Where a shard is cut inside a line, this many tokens of its neighbours carry the windows across.
HALO_TOKENS = 1 << 14
LENGTH_BITS = LONGEST_SEQUENCE.bit_length()
ALWAYS = 1 << 32
UNKNOWN, _LINE_END, _DOCUMENT_END = -1, -2, -3


class Plan(NamedTuple):
    """What all shards of one count share.

    Attributes:
        words: Numbers the vocabulary by rank.
        keep: A word stays in the stream if a 32-bit hash of its position is below this. The last
            entry, which UNKNOWN indexes, is for all other words.
        every_occurrence: Count around a target even where it is itself dropped from the stream.
    """

    words: StringTable
    keep: Ints
    targets: Targets
    row_count: int
    window: Window
    every_occurrence: bool


class Occurrences(NamedTuple):
    """Row r occurs at places[starts[r] : starts[r + 1]].

    Attributes:
        stream: A word's column; `contexts` for a word that has none; `contexts + 1` for a break.
        places: The position in the stream, shifted left by LENGTH_BITS, plus the length there.
    """

    stream: Ints
    starts: Ints
    places: Ints


def word_numbers(shard: Shard, words: StringTable) -> Ints:
    """The number in `words` of each of the shard's own ids, or a negative code."""
    numbers = words.find(shard.strings)
    numbers[LINE], numbers[DOCUMENT] = _LINE_END, _DOCUMENT_END
    return numbers


def find_occurrences(
    shard: Shard, before: list[Shard], after: list[Shard], words_before: int, plan: Plan
) -> Occurrences:
    """`before` and `after` are the neighbours that hold the halo, where one is needed."""
    window = plan.window

    def numbers(shards: list[Shard], part: slice) -> Ints:
        pieces = [_renumbered(each.ids[part], word_numbers(each, plan.words)) for each in shards]
        return np.concatenate([np.empty(0, np.int32), *pieces])[part]

    left = numbers(before, slice(-HALO_TOKENS, None))
    right = numbers(after, slice(HALO_TOKENS))
    words = _renumbered(shard.ids, word_numbers(shard, plan.words))
    if len(left) or len(right):
        words = np.concatenate([left, words, right])
    first, last = len(left), len(words) - len(right)
    if window.paragraphs:
        counted = words != _LINE_END
        counted[1:] |= words[:-1] == _LINE_END  # the second line end of a blank line is a break
        first, last = int(counted[:first].sum()), int(counted[:last].sum())
        words = words[counted]

    gap = window.contexts + 1
    stream = np.full(len(words) + 2 * window.width + 1, gap, np.uint16 if gap < 1 << 16 else "u4")
    at = np.empty(len(words) + 1, np.int32)
    position = words_before - int(np.count_nonzero(left >= UNKNOWN))
    keeps_all = window.subsample is None
    _select(words, position, plan.keep, keeps_all, window.contexts, window.width, stream, at)
    stream = stream[: at[-1] + window.width]
    stream[at[-1] :] = gap

    room = (last - first) * _depth(plan.targets)
    rows, places = np.empty(room + 1, np.int32), np.empty(room + 1, np.uint32)
    found = _match(words, first, last, at, *plan.targets, plan.every_occurrence, rows, places)
    starts, ordered = np.zeros(plan.row_count + 2, np.int32), np.empty(found, np.uint32)
    _sort_by_row(rows[:found], places, starts, ordered)
    return Occurrences(stream.copy(), starts[:-1], ordered)


def _depth(targets: Targets) -> int:
    """The length of the longest target. Each level of the trie follows the one above."""
    depth, end = 1, targets.first_child[0]
    while end < len(targets.row):
        depth, end = depth + 1, targets.first_child[end]
    return depth


@kernel
def _renumbered(ids: Ints, numbers: Ints) -> Ints:
    """`numbers[ids]`, which NumPy would do by first widening every id."""
    out = np.empty(len(ids), np.int32)
    for i in range(len(ids)):
        out[i] = numbers[np.uint32(ids[i])]
    return out


@inline
def _draw(position: int) -> Whole:
    """32 well-mixed bits."""
    bits = np.uint64(position) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits >> np.uint64(32))


@kernel
def _select(
    words: Ints,
    position: int,
    keep: Ints,
    keeps_all: bool,
    contexts: int,
    length: int,
    stream: Array,
    at: Ints,
) -> None:
    """Fill the stream from `length` on. at[i] is where token i went, or would have gone."""
    for i in range(len(words)):
        word = words[i]
        at[i] = length
        if word < UNKNOWN:
            stream[np.uint32(length)] = contexts + 1
            length += 1
        else:
            stream[np.uint32(length)] = min(np.uint32(word), np.uint32(contexts))
            length += keeps_all or _draw(position) < keep[word]
            position += 1
    at[len(words)] = length


@kernel
def _match(
    words: Ints,
    first: int,
    last: int,
    at: Ints,
    node_row: Ints,
    node_word: Ints,
    first_child: Ints,
    next_words: Array,
    every_occurrence: bool,
    rows: Ints,
    places: Ints,
) -> Whole:
    """List the targets that start in words[first:last]. Gives how many."""
    found = np.uint64(0)
    any_sequence = first_child[0] < len(node_row)
    for start in range(np.uint64(first), np.uint64(last)):
        node, end = words[start], start + np.uint64(1)
        while node >= 0:
            row, length = node_row[np.uint32(node)], at[end] - at[start]
            rows[found], places[found] = row, at[start] << LENGTH_BITS | length
            found += np.uint64((row >= 0) & (every_occurrence | (length > 0)))
            if not any_sequence or end == len(words):
                break
            if not next_words[np.uint32(node)] >> np.uint64(words[end] & 63) & np.uint64(1):
                break
            low, size = first_child[node], first_child[node + 1] - first_child[node]
            while size > 1:
                half = size >> 1
                low += half * (node_word[np.uint32(low + half)] <= words[end])
                size -= half
            node = low if size and node_word[low] == words[end] else -1
            end += np.uint64(1)
    return np.int64(found)


@kernel
def _sort_by_row(rows: Ints, places: Ints, starts: Ints, ordered: Ints) -> None:
    for row in rows:
        starts[np.uint32(row + 2)] += 1
    for row in range(2, len(starts)):
        starts[row] += starts[row - 1]
    for i in range(len(rows)):
        cursor = np.uint32(rows[i] + 1)
        ordered[np.uint32(starts[cursor])] = places[i]
        starts[cursor] += 1
