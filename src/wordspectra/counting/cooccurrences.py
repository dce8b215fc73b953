"""Counting a corpus into row blocks.

Consecutive shards form a segment, as many as fit in memory. Each segment gives a piece of every row
block, and the pieces are summed. The counts are whole numbers, so how the corpus was cut leaves no
trace in them.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from wordspectra.arrays import Floats, Ints
from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.interning import Strings, StringTable
from wordspectra.counting.occurrences import ALWAYS, HALO_TOKENS, Plan, find_occurrences
from wordspectra.counting.rows import count_rows, sum_pieces
from wordspectra.counting.targets import Targets
from wordspectra.counting.window import Window
from wordspectra.errors import WordspectraError, require_at_least
from wordspectra.linalg.sparse import SparseRows
from wordspectra.runtime.progress import advancing, stage
from wordspectra.runtime.threads import blocks, single_threaded_blas
from wordspectra.runtime.workers import Handle, Workers
from wordspectra.vectors.vocabulary import Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_BLOCK_CELLS = 3_000_000
_BLOCK_ROWS = 16_384


@dataclass(frozen=True)
class Cooccurrences:
    """A sparse matrix of counts: a row for each word or sequence, a column for each context.

    Attributes:
        blocks: Handles of `SparseRows`, for `workers` to make calls on.
        rows: The rows that each block holds.
    """

    window: Window
    blocks: list[Handle] = field(repr=False)
    rows: list[slice] = field(repr=False)
    workers: Workers = field(repr=False)

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows[-1].stop, self.window.contexts

    @property
    def cell_count(self) -> int:
        """How many cells are not zero."""
        return sum(self.workers.fetch(_cell_count, zip(self.blocks)))

    def check_dim(self, dim: int) -> None:
        require_at_least(1, dim=dim)
        if dim > self.shape[1]:
            raise WordspectraError(
                f"--dim {dim} is more than the {self.shape[1]} contexts: raise --contexts"
            )

    def map_rows(self, function: Callable[..., Floats], dim: int, *arguments: Any) -> Floats:
        """Stack function(block, its rows, *arguments), which gives a vector for each row."""
        out = np.empty((self.shape[0], dim), np.float32)
        calls = [(*placed, *arguments) for placed in zip(self.blocks, self.rows, strict=True)]
        with single_threaded_blas(), stage("Projecting", len(out), "words") as advance:
            for rows, vectors in zip(self.rows, self.workers.fetch(function, calls), strict=True):
                out[rows] = vectors
                advance(len(vectors))
        return out

    def to_scipy(self) -> "csr_array":
        """The whole matrix, in this process's memory."""
        from scipy.sparse import csr_array, vstack

        parts = self.workers.fetch(SparseRows._make, [(block,) for block in self.blocks])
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


def count(
    corpus: Corpus, vocabulary: Vocabulary, window: Window, *, sequences: Sequences | None = None
) -> Cooccurrences:
    """Count the contexts around each word of the vocabulary, or around each of `sequences`."""
    workers = corpus.workers
    window = replace(window, contexts=min(window.contexts, len(vocabulary)))
    plan, occurrences = _plan(vocabulary, window, sequences)
    rows = _row_blocks(occurrences, window)
    shared_plan = workers.share(plan)
    calls = [
        (*shards, words_before + draw * corpus.word_count, shared_plan)
        for *shards, words_before in _shards_with_halos(corpus, window)
        for draw in range(window.draws)
    ]
    # Two bytes a token for the stream, four for each occurrence, and four for each row.
    call_bytes = 2 * max(s.words + s.lines + s.documents for s in corpus.summaries)
    call_bytes += 4 * (int(occurrences.sum()) // len(calls) + plan.row_count)
    rounds = len(calls) * call_bytes // max(workers.working_bytes * workers.places, 1) + 1
    segment_count = rounds * workers.places
    pieces = []
    with stage("Counting contexts", corpus.word_count, "words") as advance:
        for segment in blocks(len(calls), -(-len(calls) // segment_count)):
            half = corpus.word_count * len(calls[segment]) / len(calls) / 2
            found = workers.keep(
                find_occurrences, advancing(calls[segment], advance, half), hot=True
            )
            row_calls = [(found, block_rows, window) for block_rows in rows]
            pieces.append(workers.keep(count_rows, advancing(row_calls, advance, half)))
            del found, row_calls
        if len(pieces) == 1:
            return Cooccurrences(window, pieces[0], rows, workers)
        # Popped, so that each piece is freed as soon as it has been added.
        sums = (([each.pop(0) for each in pieces], window.contexts) for _ in rows)
        return Cooccurrences(window, workers.keep(sum_pieces, sums), rows, workers)


def count_occurrences(
    corpus: Corpus, vocabulary: Vocabulary, sequences: Sequences, paragraphs: bool
) -> Ints:
    """How often each of `sequences` occurs."""
    window = Window(contexts=1, paragraphs=paragraphs)
    plan = corpus.workers.share(_plan(vocabulary, window, sequences)[0])
    calls = [(*call, plan) for call in _shards_with_halos(corpus, window)]
    return sum(corpus.workers.fetch(_row_lengths, calls), np.zeros(len(sequences.counts), np.int64))


def _cell_count(block: SparseRows) -> int:
    return len(block.columns)


def _row_lengths(*call: Any) -> Ints:
    return np.diff(find_occurrences(*call).starts)


def _keep_chances(counts: Ints, window: Window) -> Floats:
    """The probability that each word of a vocabulary stays in the stream of contexts."""
    if window.subsample is None:
        return np.ones(len(counts))
    return np.minimum(1, np.sqrt(window.subsample * counts.sum() / counts))


def _plan(
    vocabulary: Vocabulary, window: Window, sequences: Sequences | None
) -> tuple[Plan, Floats]:
    """The plan, and about how many occurrences of each row it will find."""
    assert vocabulary.counts is not None
    chances = _keep_chances(vocabulary.counts, window)
    rows = sequences or Sequences(np.arange(len(vocabulary))[:, None], vocabulary.counts)
    spellings = [*vocabulary.words, *rows.new_words]
    words = StringTable(len(spellings))
    words.add(Strings.of(word.encode(errors="replace") for word in spellings))
    others = np.full(len(rows.new_words) + 1, window.subsample is None)
    keep = (np.concatenate([chances, others]) * ALWAYS).astype(np.int64)
    targets = Targets.of(rows.numbers, len(spellings))
    plan = Plan(words, keep, targets, len(rows.numbers), window, sequences is not None)
    return plan, rows.counts * (1.0 if sequences else chances) * window.draws


def _row_blocks(occurrences: Floats, window: Window) -> list[slice]:
    """Blocks of similar work. They depend on the corpus alone, not on threads or memory."""
    cells = np.minimum(occurrences * (window.before + window.after), 2 * window.contexts)
    block_of = np.cumsum(np.maximum(cells, _BLOCK_CELLS / _BLOCK_ROWS)) // _BLOCK_CELLS
    edges = [0, *(np.flatnonzero(np.diff(block_of)) + 1).tolist(), len(cells)]
    return [slice(*pair) for pair in pairwise(edges)]


def _shards_with_halos(corpus: Corpus, window: Window) -> Iterator[tuple[Any, ...]]:
    """Each shard, the neighbours that its windows can reach, and the number of words before it."""
    summaries = corpus.summaries

    def reachable(number: int, step: int) -> list[Handle]:
        found: list[Handle] = []
        tokens = 0
        while tokens < HALO_TOKENS and 0 <= number + step < len(summaries):
            if summaries[min(number, number + step)].closed and not window.paragraphs:
                break
            number += step
            found.append(corpus.shards[number])
            tokens += summaries[number].words
        return found[::step]

    words_before = accumulate((summary.words for summary in summaries), initial=0)
    for number, (shard, position) in enumerate(zip(corpus.shards, words_before, strict=False)):
        yield shard, reachable(number, -1), reachable(number, 1), position
