"""Boilerplate inside lines that differ: a footer with a name in it, or one glued to the text.

A shingle is six words in a row. Those that many lines share are found in a sample of the lines,
drawn by their hashes, and then a long chain of them is boilerplate wherever it stands.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Array, Bytes, Flags, Ints
from wordspectra.corpus.repeats.copies import Copies
from wordspectra.corpus.repeats.lines import Lines, word_hashes
from wordspectra.corpus.shards import Shard
from wordspectra.runtime.jit import inline, kernel
from wordspectra.runtime.workers import Calls, Workers

_SAMPLE_WORDS = 1 << 22
_FEWEST_LINES = 8  # of the sample, that share a shingle
_CHAIN_WORDS = 16
_WIDEST_SLOT = 5  # words that may vary between the links of a chain
_MOST_SHARED = 0.8  # text that is nearly all formula is the user's data

_SHINGLE_WORDS = 6
_SHIFT = np.uint64(11)  # six of these push a word out of a hash
_LINE_BITS = np.uint64(20)  # the low bits of a sampled shingle tell one line from another
_FILTER_BITS = 22


class Boilerplate(NamedTuple):
    """The sorted hashes of the shared shingles, and a bit for each one's highest bits."""

    shingles: Array
    filter: Bytes


def find_boilerplate(workers: Workers, calls: Callable[[], Calls]) -> Boilerplate | None:
    """`calls` gives each shard with its `Lines` and its `Copies`."""
    words = sum(workers.fetch(_words_left, (call[1:] for call in calls())))
    share = min(1.0, _SAMPLE_WORDS / max(words, 1))
    sample = np.concatenate(list(workers.fetch(_sample, ((*call, share) for call in calls()))))
    sample.sort()
    shingles, uses = _shared(sample)
    if not len(shingles) or uses > _MOST_SHARED * len(sample):
        return None
    slots = shingles >> np.uint64(64 - _FILTER_BITS - _LINE_BITS)
    flags = np.zeros(1 << _FILTER_BITS, bool)
    flags[slots] = True
    return Boilerplate(shingles, np.packbits(flags, bitorder="little"))


def _words_left(lines: Lines, copies: Copies) -> int:
    return int(lines.chosen(~copies.of(lines))[1].sum())


def _sample(shard: Shard, lines: Lines, copies: Copies, share: float) -> Array:
    drawn = ~copies.of(lines) & lines.whole & (lines.words >= _CHAIN_WORDS)
    drawn &= lines.hashes >> np.uint64(32) < share * 2**32
    return _shingles(shard.ids, word_hashes(shard), *lines.chosen(drawn), lines.hashes[drawn])


@kernel
def _shingles(ids: Ints, hashes: Array, starts: Ints, words: Ints, line_hashes: Array) -> Array:
    found = np.empty(sum(words) - (_SHINGLE_WORDS - 1) * len(words), np.uint64)
    size = 0
    for line in range(len(starts)):
        bits, tag = np.uint64(0), line_hashes[line] & ((np.uint64(1) << _LINE_BITS) - np.uint64(1))
        for place in range(words[line]):
            bits = (bits << _SHIFT) + hashes[np.uint32(ids[starts[line] + place])]
            if place >= _SHINGLE_WORDS - 1:
                found[size] = bits >> _LINE_BITS << _LINE_BITS | tag
                size += 1
    return found


@kernel
def _shared(sample: Array) -> tuple[Array, int]:
    """The shingles that enough lines have, and how much of the sorted sample they make up."""
    shingles = np.empty(len(sample) // _FEWEST_LINES, np.uint64)
    size = uses = first = 0
    lines = 1
    for at in range(1, len(sample) + 1):
        shingle = sample[at - 1] >> _LINE_BITS
        if at < len(sample) and sample[at] >> _LINE_BITS == shingle:
            lines += sample[at] != sample[at - 1]
            continue
        if lines >= _FEWEST_LINES:
            shingles[size] = shingle
            size, uses = size + 1, uses + at - first
        first, lines = at, 1
    return shingles[:size].copy(), uses


@inline
def _is_listed(shingle: np.uint64, shingles: Array) -> bool | np.bool_:
    # Not np.searchsorted: a kernel that uses it imports SciPy whenever it is loaded.
    low, size = 0, len(shingles)
    while size > 1:
        half = size >> 1
        low, size = low + half * (shingles[low + half] <= shingle), size - half
    return size > 0 and shingles[low] == shingle


@kernel
def mark_passages(
    ids: Ints,
    hashes: Array,
    starts: Ints,
    words: Ints,
    shingles: Array,
    filter: Bytes,
    marked: Flags,
) -> int:
    """Mark the words of each long chain in these lines. Gives how many lines have one."""
    changed = 0
    for line in range(len(starts)):
        if words[line] < _CHAIN_WORDS:
            continue
        first = starts[line]
        own, flags = ids[first : first + words[line]], marked[first : first + words[line]]
        bits, found = np.uint64(0), False
        chain_start = chain_stop = covered = 0
        for place in range(len(own)):
            bits = (bits << _SHIFT) + hashes[np.uint32(own[place])]
            slot = bits >> np.uint64(64 - _FILTER_BITS)
            if not filter[slot >> np.uint64(3)] >> (slot & np.uint64(7)) & np.uint64(1):
                continue
            start = place + 1 - _SHINGLE_WORDS
            if start < 0 or not _is_listed(bits >> _LINE_BITS, shingles):
                continue
            if start > chain_stop + _WIDEST_SLOT:
                if covered < _CHAIN_WORDS:
                    flags[chain_start:chain_stop] = False
                chain_start, covered = start, 0
            flags[start : place + 1] = True
            covered += place + 1 - max(start, chain_stop)
            chain_stop, found = place + 1, found or covered >= _CHAIN_WORDS
        if covered < _CHAIN_WORDS:
            flags[chain_start:chain_stop] = False
        changed += found
    return changed
