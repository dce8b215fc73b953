"""Counting a corpus into row blocks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from wordspectra.arrays import Array, Flags, Floats, Ints
from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.interning import Strings, StringTable
from wordspectra.corpus.shards import PADDING
from wordspectra.counting.draws import ALWAYS, keep_chances, mixed
from wordspectra.counting.occurrences import HALO_TOKENS, Plan, find_occurrences
from wordspectra.counting.segments import ACROSS_ONE_IN, counted_pieces, occurrence_bytes, summed
from wordspectra.counting.targets import Targets
from wordspectra.counting.window import Window
from wordspectra.errors import WordspectraError, require_at_least
from wordspectra.linalg.sparse import CountRows
from wordspectra.runtime.progress import stage
from wordspectra.runtime.threads import single_threaded_blas
from wordspectra.runtime.workers import Handle, Workers
from wordspectra.vectors.vocabulary import Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_BLOCK_CELLS = 3_000_000
_BLOCK_ROWS = 4096
_ENOUGH_BLOCKS, _FEWEST_BLOCK_CELLS = 48, 250_000  # so that threads share a small matrix too


@dataclass(frozen=True)
class Cooccurrences:
    """A sparse matrix of counts: a row for each word or sequence, a column for each context.

    Attributes:
        blocks: Handles of `CountRows`, for `workers` to make calls on.
        rows: The rows that each block holds.
        keys: For each column, a hash of its word's spelling.
        shares: For each context, its share of the corpus.
    """

    window: Window
    blocks: list[Handle] = field(repr=False)
    rows: list[slice] = field(repr=False)
    keys: Array = field(repr=False)
    shares: Floats = field(repr=False)
    workers: Workers = field(repr=False)

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows[-1].stop, self.window.contexts * self.window.sides

    @cached_property
    def _sizes(self) -> tuple[int, Floats]:
        cells, totals = zip(*self.workers.fetch(_block_sizes, zip(self.blocks)), strict=True)
        return sum(cells), np.concatenate(totals)

    @property
    def cell_count(self) -> int:
        """How many cells are not zero."""
        return self._sizes[0]

    def totals(self) -> Floats:
        """The sum of each row."""
        return self._sizes[1]

    def have_contexts(self) -> Flags:
        """For each word, whether anything was counted around it."""
        return self.totals().reshape(-1, self.window.sides).sum(axis=1) > 0

    def chances(self) -> Floats:
        """How likely each column is to be the context of any word, in a symmetric matrix."""
        if self.window.sided:  # its rows were subsampled, and its columns were not
            return self.shares.repeat(2) / 2
        totals = self.totals()
        return np.maximum(totals[: self.shape[1]], 1) / max(totals.sum(), 1)

    def check_filled(self) -> None:
        if not self.cell_count:
            raise WordspectraError(
                "no word has other words around it: if the text has a word on each line, use "
                "--paragraphs; otherwise lower --min-count, or give more text"
            )

    def check_dim(self, dim: int) -> None:
        require_at_least(1, dim=dim)
        if dim > self.shape[1]:
            raise WordspectraError(
                f"--dim {dim} is more than the {self.shape[1]} contexts: raise --contexts"
            )

    def map_rows(self, function: Callable[..., Floats], dim: int, *arguments: Any) -> Floats:
        """Stack function(block, its rows, *arguments), which gives a vector for each word."""
        sides = self.window.sides
        out = np.empty((self.shape[0] // sides, dim), np.float32)
        calls = [(*placed, *arguments) for placed in zip(self.blocks, self.rows, strict=True)]
        with single_threaded_blas(), stage("Projecting", len(out), "words") as advance:
            for rows, vectors in zip(self.rows, self.workers.fetch(function, calls), strict=True):
                out[rows.start // sides : rows.stop // sides] = vectors
                advance(len(vectors))
        return out

    def to_scipy(self) -> "csr_array":
        """The whole matrix, in this process's memory."""
        from scipy.sparse import csr_array, vstack

        parts = self.workers.fetch(CountRows.expanded, [(block,) for block in self.blocks])
        width = self.shape[1]
        return vstack([csr_array(part[::-1], (part.height, width)) for part in parts], "csr")


@dataclass(frozen=True)
class Sequences:
    """Words or phrases to count in place of the vocabulary's own words.

    Attributes:
        numbers: (rows, longest) word numbers, padded with -1. Those past the vocabulary's end
            stand for `new_words`.
        counts: How often each occurs.
    """

    numbers: Ints
    counts: Ints
    new_words: Sequence[str] = ()

    def at(self, rows: Ints) -> Sequences:
        return replace(self, numbers=self.numbers[rows], counts=self.counts[rows])


def count(
    corpus: Corpus, vocabulary: Vocabulary, window: Window, *, sequences: Sequences | None = None
) -> Cooccurrences:
    """Count the contexts around each word of the vocabulary, or around each of `sequences`."""
    workers = corpus.workers
    window = replace(window, contexts=min(window.contexts, len(vocabulary)))
    plan = _plan(corpus, vocabulary, window, sequences)
    word_counts = np.asarray(vocabulary.counts)
    occurrences = word_counts if sequences is None else sequences.counts
    kept = occurrences * (1.0 if sequences else plan.draw_table[:-2, 1] / ALWAYS)
    rows = _row_blocks(kept * window.draws / (ACROSS_ONE_IN if window.across else 1), window)
    shared_plan = workers.share(plan)
    positions = accumulate((summary.words for summary in corpus.summaries), initial=0)
    calls = [
        (*shards, position + draw * corpus.word_count, draw, shared_plan)
        for shards, position in zip(shards_with_halos(corpus), positions, strict=False)
        for draw in range(window.draws)
    ]
    size = occurrence_bytes(corpus, plan, word_counts, occurrences)
    with stage("Counting contexts", corpus.word_count, "words") as advance:
        pieces = counted_pieces(
            workers, calls, size, rows, window, lambda x: advance(x * corpus.word_count)
        )
        counted = summed(workers, pieces, window.contexts * window.sides)
    rows = [slice(span.start * window.sides, span.stop * window.sides) for span in rows]
    keys = plan.draw_table[: window.contexts, 0]
    keys = np.column_stack([keys, ~keys])[:, : window.sides].ravel()
    shares = word_counts[: window.contexts] / word_counts.sum()
    return Cooccurrences(window, counted, rows, keys, shares, workers)


def count_occurrences(corpus: Corpus, vocabulary: Vocabulary, sequences: Sequences) -> Ints:
    """How often each of `sequences` occurs."""
    plan = corpus.workers.share(_plan(corpus, vocabulary, Window(contexts=1), sequences))
    calls = [(*shards, 0, 0, plan) for shards in shards_with_halos(corpus)]
    return sum(corpus.workers.fetch(_row_lengths, calls), np.zeros(len(sequences.counts), np.int64))


def _block_sizes(block: CountRows) -> tuple[int, Floats]:
    return len(block.columns), block.totals.copy()  # a view would hold a spilled block's mapping


def _row_lengths(*call: Any) -> Ints:
    return np.diff(find_occurrences(*call).starts)


def _plan(
    corpus: Corpus, vocabulary: Vocabulary, window: Window, sequences: Sequences | None
) -> Plan:
    counts = vocabulary.counts
    assert counts is not None
    rows = sequences or Sequences(np.arange(len(vocabulary))[:, None], counts)
    words = numbered(vocabulary, rows.new_words)
    table = np.zeros((words.size + 2, 2), np.uint32)
    table[: len(counts), 0] = mixed(words.strings.hashes()[: len(counts)]) >> np.uint64(32)
    table[: len(counts), 1] = keep_chances(counts, window.subsample or 1) * ALWAYS
    targets = Targets.of(rows.numbers, words.size)
    unordered = corpus.unordered
    return Plan(words, table, unordered, targets, len(rows.numbers), window, sequences is not None)


def numbered(vocabulary: Vocabulary, new_words: Sequence[str] = ()) -> StringTable:
    """A table that numbers words by rank, and then `new_words`."""
    packed = vocabulary.packed
    data = np.append(packed.array, np.zeros(PADDING, np.uint8))
    words = StringTable(len(vocabulary) + len(new_words))
    words.add(Strings(data, packed.fences[:-1] + 1, packed.fences[1:]))
    words.add(Strings.of(word.encode(errors="replace") for word in new_words))
    return words


def _row_blocks(occurrences: Floats, window: Window) -> list[slice]:
    """Blocks of similar work. They depend on the corpus alone, not on threads or memory."""
    cells = np.minimum(occurrences * (window.before + window.after), 2 * window.contexts)
    work = np.cumsum(np.maximum(cells, _BLOCK_CELLS / _BLOCK_ROWS))
    block_of = work // min(max(work[-1] / _ENOUGH_BLOCKS, _FEWEST_BLOCK_CELLS), _BLOCK_CELLS)
    edges = [0, *(np.flatnonzero(np.diff(block_of)) + 1).tolist(), len(cells)]
    return [slice(*pair) for pair in pairwise(edges)]


def shards_with_halos(corpus: Corpus) -> Iterator[tuple[Handle, list[Handle], list[Handle]]]:
    """Each shard, and the neighbours before and after it that its windows can reach."""
    summaries = corpus.summaries

    def reachable(number: int, step: int) -> list[Handle]:
        found: list[Handle] = []
        tokens = 0
        while tokens < HALO_TOKENS and 0 <= number + step < len(summaries):
            if summaries[min(number, number + step)].closed:
                break
            number += step
            found.append(corpus.shards[number])
            tokens += summaries[number].words
        return found[::step]

    for number, shard in enumerate(corpus.shards):
        yield shard, reachable(number, -1), reachable(number, 1)
