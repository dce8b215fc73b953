"""A corpus cut into samples that are nearly independent, and each word's contexts in each."""

from collections.abc import Iterator
from contextvars import Context
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Array, Floats, Ints
from wordspectra.corpus.encoded import Corpus, summarize
from wordspectra.corpus.shards import DOCUMENT, FIRST_WORD, Shard
from wordspectra.counting.cooccurrences import count
from wordspectra.counting.window import Window
from wordspectra.runtime.threads import blocks
from wordspectra.runtime.workers import LocalWorkers
from wordspectra.tokens import Tokenizer
from wordspectra.vectors.vocabulary import Vocabulary

_FEWEST, _SAMPLES_IN_ALL = 16, 128
_RUNNING_WORDS = 10_000  # longer than most articles, whose words would tie two samples together
_FEWEST_BY_DOCUMENT = 10
_BLOCK_WORDS = 2048


class Samples(NamedTuple):
    """Sample i holds words edges[i] : edges[i + 1] of its corpus."""

    edges: Ints
    whole_documents: bool

    def calls(self, corpus: Corpus) -> Iterator[tuple[list[object], slice]]:
        """For each sample, the shards that it touches and its place among their words."""
        ends = np.cumsum([summary.words for summary in corpus.summaries])
        for start, stop in pairwise(self.edges.tolist()):
            first, last = np.searchsorted(ends, [start, stop - 1], side="right")
            skipped = ends[first] - corpus.summaries[first].words
            yield corpus.shards[first : last + 1], slice(start - skipped, stop - skipped)


class Uses(NamedTuple):
    """Which words of a block a sample uses, and the mean vector of each one's contexts there."""

    rows: Ints
    vectors: Floats


def cut_samples(corpora: list[Corpus]) -> list[Samples]:
    """Of about one length in all the corpora, since shuffles take one sample for another."""
    sizes = [corpus.word_count for corpus in corpora]
    shortest = sum(sizes) / _SAMPLES_IN_ALL
    running = max(shortest, min(_RUNNING_WORDS, min(sizes) / _FEWEST))
    return [
        _by_document(corpus, shortest) or Samples(_even_edges(corpus, running), False)
        for corpus in corpora
    ]


def _even_edges(corpus: Corpus, length: float) -> Ints:
    samples = max(round(corpus.word_count / length), _FEWEST)
    return np.unique(np.linspace(0, corpus.word_count, samples + 1).astype(int))


def _by_document(corpus: Corpus, length: float) -> Samples | None:
    starts = np.cumsum([0, *(summary.words for summary in corpus.summaries)])
    by_shard = corpus.workers.fetch(_document_ends, zip(corpus.shards, starts, strict=False))
    ends, even = np.unique(np.concatenate([[0], *by_shard])), _even_edges(corpus, length)
    if len(ends) > len(even):
        ends = np.unique(ends[np.searchsorted(ends, even)])
    lengths = np.diff(ends)
    # One large file and many small ones is still one text.
    enough = len(lengths) >= _FEWEST_BY_DOCUMENT and 2 * lengths.max() < corpus.word_count
    return Samples(ends, True) if enough else None


def _document_ends(shard: Shard, words_before: int) -> Ints:
    markers = np.flatnonzero(shard.ids < FIRST_WORD)
    return (words_before + markers - np.arange(len(markers)))[shard.ids[markers] == DOCUMENT]


@dataclass(frozen=True)
class UseFinder:
    """Attributes:
    table: A vector for each context, from `as_table`.
    rows: The words to describe, ascending.
    """

    vocabulary: Vocabulary
    window: Window
    table: Array
    rows: Ints

    def __call__(self, shards: list[Shard], span: slice) -> Iterator[Uses]:
        """The uses in one sample, for each block of `rows`."""
        workers = LocalWorkers(threads=1)  # the samples themselves are shared out among threads
        parts = list(_trimmed(shards, span))
        handles, summaries = list(map(workers.share, parts)), list(map(summarize, parts))
        sample = Corpus(Tokenizer(), handles, summaries, [], workers)
        # A context of its own, so that no sample draws a progress bar.
        counts = Context().run(count, sample, self.vocabulary, self.window)
        found, means = [], []
        for handle, block_rows in zip(counts.blocks, counts.rows, strict=True):
            block = handle.read()
            first, last = np.searchsorted(self.rows, [block_rows.start, block_rows.stop])
            wanted = self.rows[first:last] - block_rows.start
            totals = block.row_sums()[wanted].astype(np.float32)
            used = np.flatnonzero(totals)
            sums = block._replace(values=block.values.astype(np.float32)).times(self.table)
            found.append(first + used)
            means.append((sums[wanted[used]] / totals[used, None]).astype(np.float16))
        rows, vectors = np.concatenate(found), np.concatenate(means)
        for words in blocks(len(self.rows), _BLOCK_WORDS):
            inside = slice(*np.searchsorted(rows, [words.start, words.stop]))
            yield Uses(rows[inside], vectors[inside].copy())


def _trimmed(shards: list[Shard], span: slice) -> Iterator[Shard]:
    start, stop = span.start, span.stop
    for shard in shards:
        places = np.append(np.flatnonzero(shard.ids >= FIRST_WORD), len(shard.ids))
        words = len(places) - 1
        ids = shard.ids[places[start] if start > 0 else 0 : places[min(stop, words)]]
        yield shard._replace(ids=ids, counts=np.bincount(ids, minlength=len(shard.counts)))
        start, stop = start - words, stop - words
