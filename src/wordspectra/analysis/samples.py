"""Cutting groups of documents into samples that can be taken as independent.

Documents are lined up by a digest of their words, so that no sample depends on the names or the
order of files.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Array, Ints
from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.shards import DOCUMENT, FIRST_WORD, Shard

_SAMPLES_IN_ALL = 128
_FEWEST_IN_GROUP = 16
_FEWEST_DOCUMENTS = 10
_RUNNING_WORDS = 10_000  # longer than most articles, whose words would tie two samples together
# A table of this many records, this short, may hold pieces of longer texts.
_MANY_RECORDS, _SHORT_RECORD_WORDS = 1000, 500
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Samples(NamedTuple):
    """The samples of one group, whose documents are laid end to end.

    Attributes:
        shifts: For each document, what takes the number of a word in the corpus to its place there.
        edges: Sample i holds words edges[i] : edges[i + 1].
        units: Samples of two groups have the same number here if they are of the same unit.
        whole_documents: False for stretches of running text.
    """

    shifts: Ints
    edges: Ints
    units: Ints
    whole_documents: bool


def document_lengths(corpus: Corpus) -> Ints:
    """The number of words in each document."""
    return _document_sums(corpus, lambda shard: shard.short_ids >= FIRST_WORD).astype(np.int64)


def document_ranks(corpus: Corpus) -> Ints:
    """Each document's place in the line. Many short records of one table stay in their order."""
    keys, lengths, start = _digests(corpus), document_lengths(corpus), 0
    for source in corpus.sources:
        own = slice(start, start := start + source.documents)
        if source.documents >= _MANY_RECORDS and lengths[own].mean() < _SHORT_RECORD_WORDS:
            keys[own] = keys[own].sum()
    return _ranks(keys)


def cut_samples(corpora: list[Corpus], unit: str | None) -> list[Samples]:
    """A sample for each document, or for each value of the column `unit`. Many are pooled."""
    groups = list(map(document_lengths, corpora))
    sizes = [int(lengths.sum()) for lengths in groups]
    if unit is None:
        firsts = np.cumsum([0, *map(len, groups)])
        keys = [firsts[number] + document_ranks(corpus) for number, corpus in enumerate(corpora)]
        whole = _kept_whole(groups)
    else:
        keys = _unit_ranks(corpora, unit)
        whole = [True] * len(groups)
    distinct = [np.unique(each) for each in keys]
    count = sum(map(len, distinct))
    crossed = len(np.unique(np.concatenate(distinct))) < count
    if crossed and count > 2 * _SAMPLES_IN_ALL:
        # Such units must be pooled alike in every group.
        keys = [each % (2 * max(_SAMPLES_IN_ALL // len(keys), _FEWEST_IN_GROUP)) for each in keys]

    shortest = sum(sizes) / _SAMPLES_IN_ALL
    running = max(shortest, min(_RUNNING_WORDS, min(sizes) / _FEWEST_IN_GROUP))
    found = []
    for number, (lengths, key) in enumerate(zip(groups, keys, strict=True)):
        order = np.argsort(key, kind="stable")
        ends = np.cumsum(lengths[order])
        shifts = ends[_ranks(key)] - np.cumsum(lengths)
        if not whole[number]:
            edges = _even_edges(sizes[number], running)
            units = -1 - number - len(groups) * np.arange(len(edges) - 1)
        else:
            edges = np.unique([0, *ends[np.flatnonzero(np.diff(key[order]))], sizes[number]])
            even = _even_edges(sizes[number], shortest)
            if count > _SAMPLES_IN_ALL and not crossed and len(edges) > len(even):
                edges = np.unique(edges[np.searchsorted(edges, even)])
            units = key[order][np.searchsorted(ends, edges[1:])]
        found.append(Samples(shifts, edges, units, whole[number]))
    return found


def _digests(corpus: Corpus) -> Array:
    def hashes(shard: Shard) -> Array:
        of_words = shard.strings.hashes()
        of_words[:FIRST_WORD] = 0
        return of_words[shard.ids]

    return _document_sums(corpus, hashes) * _MIXER


def _document_sums(corpus: Corpus, values: Callable[[Shard], Array]) -> Array:
    """The sum over each document of the values of its tokens."""

    def sums(shard: Shard) -> Array:
        starts = np.flatnonzero(np.append(True, shard.short_ids[:-1] == DOCUMENT))
        return (
            np.add.reduceat(values(shard), starts, dtype=np.uint64)
            if shard.counts.any()
            else starts[:0]
        )

    totals = np.zeros(corpus.document_count + 1, np.uint64)
    parts = corpus.workers.fetch(sums, zip(corpus.shards))
    for first, part in zip(corpus.first_documents, parts, strict=False):
        totals[first : first + len(part)] += part.astype(np.uint64)
    return totals[:-1]


def _kept_whole(groups: list[Ints]) -> list[bool]:
    """A group of a few long texts is cut into stretches, unless two others need no cutting."""
    enough = [
        bool(np.count_nonzero(lengths) >= _FEWEST_DOCUMENTS and 2 * lengths.max() < lengths.sum())
        for lengths in groups
    ]
    return [each or sum(enough) >= 2 for each in enough]


def _unit_ranks(corpora: list[Corpus], unit: str) -> list[Ints]:
    """Each document's unit, numbered by its digest. One with no value is a unit of its own."""
    numbers: dict[object, int] = {}
    units = [
        np.array([numbers.setdefault(object() if v is None else v, len(numbers)) for v in column])
        for column in (corpus.column(unit) for corpus in corpora)
    ]
    digests = np.zeros(len(numbers), np.uint64)
    np.add.at(digests, np.concatenate(units), np.concatenate(list(map(_digests, corpora))))
    ranks = _ranks(digests)
    return [ranks[each] for each in units]


def _ranks(keys: Array) -> Ints:
    return np.argsort(np.argsort(keys, kind="stable"))


def _even_edges(words: int, length: float) -> Ints:
    samples = max(round(words / length), _FEWEST_IN_GROUP)
    return np.unique(np.linspace(0, words, samples + 1).astype(int))
