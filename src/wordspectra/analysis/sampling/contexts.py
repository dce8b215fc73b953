"""A word's vector in one sample: the mean of the vectors of the words around it there.

Sums are of whole numbers, so the order of the text leaves no trace in them.

References:
    Khodak et al. 2018, for a la carte embeddings; Rodriguez et al. 2023, for their use by group.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from wordspectra.analysis.sampling.samples import Samples
from wordspectra.arrays import Array, Floats, Ints
from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.interning import StringTable
from wordspectra.corpus.shards import DOCUMENT, FIRST_WORD, Shard
from wordspectra.counting.draws import BREAK, UNKNOWN
from wordspectra.counting.occurrences import word_numbers
from wordspectra.counting.window import Window
from wordspectra.runtime.jit import kernel
from wordspectra.runtime.progress import advancing, stage
from wordspectra.runtime.threads import blocks
from wordspectra.runtime.workers import Handle
from wordspectra.vectors.embeddings import Embeddings

_COMMON = 5e-4  # a context of frequency f above this has the weight sqrt(_COMMON / f)
_HALF_WEIGHT_USES = 5
_BLOCK_CELLS = 60_000
_WORDS_AT_ONCE = 1 << 14
_LANES = 16  # of 16 bits, in a vector register


class Uses(NamedTuple):
    """The words of a block that one sample uses, with a count and a vector for each."""

    rows: Ints
    counts: Ints
    vectors: Floats

    @property
    def weights(self) -> Floats:
        """They level off at 1, so that no one text can stand for its group."""
        return np.divide(self.counts, self.counts + _HALF_WEIGHT_USES, dtype=np.float32)


class _Dealt(NamedTuple):
    """A shard's words, sorted by sample: sample i has numbers[starts[i] : starts[i + 1]]."""

    numbers: Ints
    starts: Ints


@dataclass(frozen=True)
class ContextAverager:
    """Attributes:
    table: For each context, its weight and then that times its vector, padded with zeros.
    weights: By distance from the word.
    rows: The words of each block.
    """

    table: Array
    dim: int
    weights: Array
    rows: list[slice]

    @classmethod
    def of(cls, space: Embeddings, window: int, sample_count: int) -> ContextAverager:
        assert space.counts is not None
        weights = Window(window, window, tapered=True).weights().astype(np.int16)
        scale = np.iinfo(np.int16).max // (2 * int(weights.sum()))  # a whole window fits in 16 bits
        chances = np.minimum(1, np.sqrt(_COMMON * space.counts.sum() / space.counts))
        table = np.zeros((len(space) + 1, -(-(space.dim + 1) // _LANES) * _LANES), np.int16)
        table[:-1, 0] = np.rint(scale * chances)
        table[:-1, 1 : space.dim + 1] = np.rint(space.matrix * table[:-1, :1])
        block_of = np.cumsum(space.counts.clip(sample_count // 8, sample_count)) // _BLOCK_CELLS
        edges = [0, *(np.flatnonzero(np.diff(block_of)) + 1).tolist(), len(space)]
        return cls(table, space.dim, weights, [slice(*e) for e in pairwise(edges)])

    def uses(self, corpus: Corpus, samples: Samples, words: StringTable) -> list[list[Handle]]:
        """For each block, the `Uses` of each sample."""
        shifts = np.append(samples.shifts, 0)
        before = accumulate((summary.words for summary in corpus.summaries), initial=0)
        calls = [
            (shard, words, shifts[first : last + 1] + words_before, samples.edges)
            for shard, (first, last), words_before in zip(
                corpus.shards, pairwise(corpus.first_documents), before, strict=False
            )
        ]
        with stage("Averaging contexts", corpus.word_count, "words") as advance:
            dealt = corpus.workers.keep(_deal, advancing(calls, advance, 0.2 * corpus.word_count))
            each = [(dealt, sample) for sample in range(len(samples.units))]
            uses = corpus.workers.split(
                self._average, advancing(each, advance, 0.8 * corpus.word_count)
            )
        return list(map(list, zip(*uses, strict=True)))

    def _average(self, shards: list[_Dealt], sample: int) -> Iterator[Uses]:
        ends = [np.array([BREAK], np.int32)]
        parts = [numbers[starts[sample] : starts[sample + 1]] for numbers, starts in shards]
        stream = np.concatenate(ends + parts + ends)
        counts = np.zeros(len(self.table), np.int64)
        _count_words(stream, counts)
        rows = np.flatnonzero(counts)
        vectors = np.empty((len(rows), self.dim), np.float16)
        has_context = np.empty(len(rows), bool)
        for span in blocks(len(rows), _WORDS_AT_ONCE):
            slots = np.full(len(self.table), -1, np.int32)
            slots[rows[span]] = np.arange(len(rows[span]))
            sums = np.zeros((len(rows[span]), self.table.shape[1]), np.int64)
            _add_contexts(stream, slots, self.table, self.weights, sums)
            has_context[span] = sums[:, 0] > 0
            vectors[span] = np.divide(
                sums[:, 1 : self.dim + 1], sums[:, :1].clip(min=1), dtype=np.float32
            )
        for block in self.rows:
            inside = np.flatnonzero(has_context & (rows >= block.start) & (rows < block.stop))
            yield Uses(rows[inside] - block.start, counts[rows[inside]], vectors[inside])


def count_uses(corpus: Corpus, groups: Ints, words: StringTable) -> Ints:
    """(2, words, groups): how often each group uses each word, and in how many documents."""
    counts = np.zeros((2, words.size, groups.max() + 1), np.int64)
    seen_in, document = np.full(words.size, -1), 0
    for ids, numbers in corpus.workers.fetch(_numbered, [(s, words) for s in corpus.shards]):
        document = _count_documents(ids, numbers, document, groups, seen_in, counts)
    return counts


def _numbered(shard: Shard, words: StringTable) -> tuple[Ints, Ints]:
    return shard.ids, word_numbers(shard, words)


def _deal(shard: Shard, words: StringTable, shifts: Ints, edges: Ints) -> _Dealt:
    ids, stream = _numbered(shard, words)
    runs = np.empty((np.count_nonzero(ids == DOCUMENT) + len(edges) + 1, 2), np.int64)
    runs = runs[: _find_runs(ids, shifts, edges, runs)]
    starts, samples = runs.T
    # A line may go on from one shard to the next, but it ends where the sample does.
    stream = np.insert(stream, starts[1:], BREAK)
    lengths = np.diff(starts + np.arange(len(starts)), append=len(stream))
    sample_of = np.repeat(samples.astype(np.int16), lengths)
    sizes = np.bincount(samples, lengths, len(edges) - 1).astype(np.int64)
    return _Dealt(stream[np.argsort(sample_of, kind="stable")], np.cumsum([0, *sizes]))


@kernel
def _find_runs(ids: Ints, shifts: Ints, edges: Ints, runs: Ints) -> int:
    """List the first token and the sample of each run of tokens of one sample. Gives how many."""
    runs[0] = 0
    found = document = words = low = high = 0
    for i in range(len(ids)):
        if ids[i] < FIRST_WORD:
            document += ids[i] == DOCUMENT
            continue
        place = words + shifts[document]
        words += 1
        if not low <= place < high:
            sample = np.searchsorted(edges, place, side="right") - 1
            low, high = edges[sample], edges[sample + 1]
            runs[found, 0], runs[found, 1] = i if found else 0, sample
            found += 1
    return max(found, 1)


@kernel
def _count_words(stream: Ints, counts: Ints) -> None:
    for word in stream:
        if word >= 0:
            counts[word] += 1


@kernel
def _count_documents(
    ids: Ints, numbers: Ints, document: int, groups: Ints, seen_in: Ints, counts: Ints
) -> int:
    for i, word in enumerate(numbers):
        document += ids[i] == DOCUMENT
        if word >= 0:
            counts[0, word, groups[document]] += 1
            counts[1, word, groups[document]] += seen_in[word] != document
            seen_in[word] = document
    return document


@kernel
def _add_contexts(stream: Ints, slots: Ints, table: Array, weights: Array, sums: Ints) -> None:
    """The stream starts and ends with a break. The table's last row is zero."""
    window, nothing = np.empty(table.shape[1], np.int16), len(table) - 1
    for i in range(len(stream)):
        if stream[i] < 0 or slots[stream[i]] < 0:
            continue
        window[:] = 0
        left = right = UNKNOWN
        for distance in range(len(weights)):
            left = BREAK if left == BREAK else stream[i - 1 - distance]
            right = BREAK if right == BREAK else stream[i + 1 + distance]
            before = np.uint32(nothing if left < 0 else left)
            after = np.uint32(nothing if right < 0 else right)
            weight = weights[distance]
            for k in range(len(window)):
                window[k] += weight * (table[before, k] + table[after, k])
        slot = np.uint32(slots[stream[i]])
        for k in range(len(window)):
            sums[slot, k] += window[k]
