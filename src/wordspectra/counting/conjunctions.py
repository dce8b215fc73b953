"""Finding a language's words for "and" and "or", with no list of them.

A conjunction joins the same words in both orders: cats and dogs, dogs and cats. Other words almost
never do (Davidov and Rappoport 2006).
"""

import numpy as np

from wordspectra.arrays import Ints
from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.interning import StringTable
from wordspectra.corpus.shards import Shard
from wordspectra.counting.cooccurrences import numbered, shards_with_halos
from wordspectra.counting.occurrences import tokens_with_halos
from wordspectra.runtime.jit import kernel
from wordspectra.vectors.vocabulary import Vocabulary

FIRST_PARTNER = 100  # commoner words may be conjunctions, and say nothing as partners
_AMPLE_WORDS = 8_000_000  # a longer corpus gives a sample of its pairs
_FEWEST_PAIRS = 10
_TIMES_USUAL, _SHARE_OF_BEST = 5, 0.4
_WORD_BITS = 27


def find_conjunctions(corpus: Corpus, vocabulary: Vocabulary) -> tuple[int, ...]:
    """Their ranks. There are none where order is free, as with items, or the text is too short."""
    words, one_in = corpus.workers.share(numbered(vocabulary)), corpus.word_count // _AMPLE_WORDS
    calls = [(*shards, words, one_in.bit_length()) for shards in shards_with_halos(corpus)]
    keys = np.sort(np.concatenate(list(corpus.workers.fetch(_shard_triples, calls))))
    middles, steps = keys >> 2 * _WORD_BITS + 1, np.diff(keys, prepend=-2)
    reversed_too = (steps == 1) & (keys & 1 == 1)
    both = np.bincount(middles[reversed_too], minlength=FIRST_PARTNER)
    rates = both / np.bincount(middles[steps > 0], minlength=FIRST_PARTNER).clip(1)
    enough = both >= _FEWEST_PAIRS
    least = max(_TIMES_USUAL * np.median(rates), _SHARE_OF_BEST * rates[enough].max(initial=0))
    return tuple(np.flatnonzero(enough & (rates >= least)).tolist())


def _shard_triples(
    shard: Shard, before: list[Shard], after: list[Shard], words: StringTable, halvings: int
) -> Ints:
    return _triples(*tokens_with_halos(shard, before, after, words), halvings)


@kernel
def _triples(words: Ints, first: int, last: int, halvings: int) -> Ints:
    """For each x m y: m, the lower and the higher of x and y, and a bit for their order."""
    keys, found = np.empty(last - first + 1, np.int64), np.uint64(0)
    for i in range(max(first, 1), min(last, len(words) - 1)):
        x, middle, y = words[np.uint64(i - 1)], words[np.uint64(i)], words[np.uint64(i + 1)]
        low, high = np.int64(min(x, y)), np.int64(max(x, y))
        keys[found] = ((middle << _WORD_BITS | low) << _WORD_BITS | high) << 1 | (x < y)
        sampled = (low + high) & ((1 << halvings) - 1) == 0
        fits = (np.uint32(middle) < FIRST_PARTNER) & (low >= FIRST_PARTNER) & (low < high)
        found += np.uint64(fits & sampled)
    return keys[:found].copy()
