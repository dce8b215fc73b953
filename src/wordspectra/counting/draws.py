"""The chance events of counting, as hashes of the text around a word.

They are the same on every run and for any order of lines, and more text leaves them as they were.
"""

import numpy as np

from wordspectra.arrays import Array, Flags, Floats, Ints
from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.shards import FIRST_WORD, Shard
from wordspectra.runtime.jit import inline, kernel
from wordspectra.vectors.vocabulary import Vocabulary

ALWAYS = 1 << 31
UNKNOWN, BREAK = -1, -2
# Copies of a line all draw alike, so a common query would lose a word every time. A window
# spans a line as short as this anyway.
WHOLE_LINE = 8
_AHEAD = 4
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inline
def _mixed(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    return (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)


@kernel
def mixed(bits: Array) -> Array:
    """A well-mixed 64-bit hash of each number."""
    out = np.empty(len(bits), np.uint64)
    for i in range(len(bits)):
        out[i] = _mixed(np.uint64(bits[i]) * _GOLDEN)
    return out


def keep_chances(counts: Ints, subsample: float) -> Floats:
    """For each word of a long line."""
    return np.minimum(np.sqrt(subsample * counts.sum() / counts), 1)


def dropped_share(corpus: Corpus, words: Vocabulary, subsample: float) -> float:
    """About how much of the text one draw leaves out."""
    counts = np.asarray(words.counts)
    in_long_lines = sum(corpus.workers.fetch(_words_in_long_lines, zip(corpus.shards)))
    kept = counts @ keep_chances(counts, subsample) / counts.sum()
    return float((1 - kept) * in_long_lines / corpus.word_count)


def _words_in_long_lines(shard: Shard) -> int:
    ends = np.flatnonzero(shard.short_ids < FIRST_WORD)
    lengths = np.diff(ends, prepend=-1, append=len(shard.short_ids)) - 1
    return int(lengths[lengths > WHOLE_LINE].sum())


def kept_by_position(words: Ints, table: Array, first_position: int) -> Flags:
    positions = first_position + np.cumsum(words != BREAK) - 1
    return mixed(positions) >> np.uint64(33) < table[words, 1]


@kernel
def kept_by_context(words: Ints, table: Array, draw: int) -> Flags:
    """Whether each token stays, by a hash of the 16 words of its line that end four past it.

    Args:
        table: For each word, a hash of its spelling and its chance out of ALWAYS. The last two
            rows are those of BREAK and UNKNOWN.
    """
    kept = np.zeros(len(words), np.bool_)
    salt, unknown = np.uint64(draw + 1) * _GOLDEN, np.uint32(len(table) - 1)
    first = 0
    while first < len(words):
        last = first
        while last < len(words) and words[np.uint64(last)] != BREAK:
            last += 1
        line, line_kept = words[first:last], kept[first:last]
        mask = np.uint64(0 if len(line) <= WHOLE_LINE else ALWAYS - 1)
        rolling = np.uint64(0)
        for i in range(-_AHEAD, len(line)):
            rolling <<= np.uint64(4)
            if i + _AHEAD < len(line):
                rolling += table[min(np.uint32(line[np.uint64(i + _AHEAD)]), unknown), 0]
            if i >= 0:
                chance = table[min(np.uint32(line[np.uint64(i)]), unknown), 1]
                line_kept[np.uint64(i)] = _mixed(rolling + salt) >> np.uint64(33) & mask < chance
        first = last + 1
    return kept


def shuffled_lines(words: Ints, table: Array, draw: int) -> Ints:
    """Each line in an order that depends on its set of words alone.

    A window then meets every pair of a small basket, and a fair sample of those of a large one.
    """
    breaks = words == BREAK
    lines, hashes = np.cumsum(breaks), table[words, 0].astype(np.int64) * ~breaks
    salts = np.bincount(lines, hashes).astype(np.int64) + draw
    order = (mixed(salts[lines] << 24 ^ hashes) >> np.uint64(33)).astype(np.int64) + 1
    return words[np.argsort(lines << 32 | order * ~breaks)]
