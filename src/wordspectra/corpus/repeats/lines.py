"""A hash of each line of a shard, from its words alone."""

from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Array, Flags, Ints
from wordspectra.corpus.interning import mixed
from wordspectra.corpus.shards import DOCUMENT, FIRST_WORD, Shard
from wordspectra.runtime.jit import kernel

# A line of a wrapped footer is this long. Most chat turns and baskets are not.
LONG_WORDS, LONG_BYTES = 8, 50
_SIZE_BITS = np.uint64(0xFF)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Lines(NamedTuple):
    """A line for each marker, and one for what follows the last.

    Attributes:
        hashes: 0 for a line with no words, and for one that is not whole.
        starts, words: Where each starts among the ids, and its length.
        long: Whether it is long enough for a repeat to be no accident.
        whole: False for part of a line that runs over several shards, which is left as it is.
        documents: Which of the shard's documents it is in.
    """

    hashes: Array
    starts: Ints
    words: Ints
    long: Flags
    whole: Flags
    documents: Ints

    def chosen(self, flags: Flags) -> tuple[Ints, Ints]:
        """The starts and lengths of some lines, if they are whole."""
        flags = flags & self.whole
        return self.starts[flags], self.words[flags]


def word_hashes(shard: Shard) -> Array:
    """The lowest byte of each is the word's size, with a space after it."""
    strings = shard.strings
    return strings.hashes() & ~_SIZE_BITS | (strings.ends - strings.starts + 1).astype(np.uint8)


def describe_lines(shard: Shard, starts_line: bool) -> Lines:
    ids = shard.ids
    ends = np.flatnonzero(shard.short_ids < FIRST_WORD)
    starts = np.append(0, ends + 1).astype(np.int32)
    words = (np.append(ends, len(ids)) - starts).astype(np.int32)
    hashes, sizes = _hash_lines(ids, word_hashes(shard), starts, words)
    whole = np.ones(len(starts), bool)
    whole[0] = starts_line
    whole[-1] &= words[-1] == 0
    long = whole & (words >= LONG_WORDS) & (sizes > LONG_BYTES)
    documents = np.cumsum(np.append(False, ids[ends] == DOCUMENT), dtype=np.int32)
    return Lines(mixed(hashes) * whole, starts, words, long, whole, documents)


@kernel
def _hash_lines(ids: Ints, hashes: Array, starts: Ints, words: Ints) -> tuple[Array, Array]:
    lines, sizes = np.empty(len(starts), np.uint64), np.empty(len(starts), np.uint64)
    for line in range(len(starts)):
        bits = size = np.uint64(0)
        for number in ids[starts[line] : starts[line] + words[line]]:
            word = hashes[np.uint32(number)]
            bits = ((bits << np.uint64(23) | bits >> np.uint64(41)) ^ word) * _MULTIPLIER
            size += word & _SIZE_BITS
        lines[line], sizes[line] = bits, size
    return lines, sizes
