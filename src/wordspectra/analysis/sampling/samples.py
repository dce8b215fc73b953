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
from wordspectra.runtime.memory import return_freed_memory

_SAMPLES_IN_ALL = 128
_FEWEST_IN_GROUP = 16
_MANY_GROUPS = 16  # time grows with the cube of the number of samples
_FEWEST_DOCUMENTS = 10
_RUNNING_WORDS = 10_000  # longer than most articles, whose words would tie two samples together
# A table of this many records, this short, may hold pieces of longer texts.
_MANY_RECORDS, _SHORT_RECORD_WORDS = 1000, 500
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Samples(NamedTuple):
    """The samples of a corpus whose documents are laid end to end, group after group.

    Attributes:
        shifts: For each document, what takes the number of a word in the corpus to its place there.
        edges: Sample i holds words edges[i] : edges[i + 1].
        groups: The group of each sample.
        units: Its unit. Only samples of different groups can share one.
        whole_documents: For each group; False where its samples are stretches of running text.
    """

    shifts: Ints
    edges: Ints
    groups: Ints
    units: Ints
    whole_documents: list[bool]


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


def cut_samples(corpus: Corpus, groups: Ints, unit: str | None) -> Samples:
    """A sample for each document, or for each value of the column `unit`. Many are pooled.

    `groups` has the group of each document.
    """
    lengths = document_lengths(corpus)
    members = [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]
    units = document_ranks(corpus) if unit is None else _unit_ranks(corpus, unit)
    whole = [True] * len(members) if unit else _kept_whole([lengths[own] for own in members])
    count = sum(len(np.unique(units[own])) for own in members)
    crossed = count > len(np.unique(units))
    if crossed and count > 2 * _SAMPLES_IN_ALL:
        # Such units must be pooled alike in every group.
        units %= 2 * max(_SAMPLES_IN_ALL // len(members), _FEWEST_IN_GROUP)

    order = np.lexsort((units, groups))
    ends = np.cumsum(lengths[order])
    sizes = np.bincount(groups, lengths).astype(np.int64)
    shortest = sizes.sum() / _SAMPLES_IN_ALL
    running = max(shortest, min(_RUNNING_WORDS, sizes.min() / _FEWEST_IN_GROUP))
    fewest = _FEWEST_IN_GROUP // (1 if len(members) <= _MANY_GROUPS else 2)
    parts = []
    for group, (stop, size) in enumerate(zip(np.cumsum(sizes), sizes, strict=True)):
        wanted = max(round(size / (shortest if whole[group] else running)), fewest)
        edges = np.unique(np.linspace(stop - size, stop, wanted + 1).astype(int))
        if whole[group]:
            own = groups[order] == group
            natural = np.unique(
                [stop - size, *ends[own][:-1][np.diff(units[order][own]) > 0], stop]
            )
            is_pooled = count > _SAMPLES_IN_ALL and not crossed and len(natural) > len(edges)
            edges = natural[np.searchsorted(natural, edges)] if is_pooled else natural
        parts.append(edges)
    edges = np.unique(np.concatenate(parts))
    last_documents = order[np.searchsorted(ends, edges[1:])]
    numbers = np.unique(units[last_documents], return_inverse=True)[1]
    return Samples(
        ends[np.argsort(order)] - np.cumsum(lengths),
        edges,
        groups[last_documents],
        numbers if crossed else np.arange(len(numbers)),
        whole,
    )


def _digests(corpus: Corpus) -> Array:
    def hashes(shard: Shard) -> Array:
        of_words = shard.strings.hashes().astype(np.uint32)
        of_words[:FIRST_WORD] = 0
        return of_words[shard.ids]

    return _document_sums(corpus, hashes) * _MIXER


def _document_sums(corpus: Corpus, values: Callable[[Shard], Array]) -> Array:
    """The sum over each document of the values of its tokens."""

    def sums(shard: Shard) -> Array:
        starts = np.flatnonzero(np.append(True, shard.short_ids == DOCUMENT))
        return np.add.reduceat(np.pad(values(shard), (0, 1)), starts, dtype=np.uint64)

    totals = np.zeros(corpus.document_count + 1, np.uint64)
    parts = corpus.workers.fetch(sums, zip(corpus.shards))
    for first, part in zip(corpus.first_documents, parts, strict=False):
        totals[first : first + len(part)] += part
    return_freed_memory()
    return totals[:-1]


def _kept_whole(groups: list[Ints]) -> list[bool]:
    """A group of a few long texts is cut into stretches, unless two others need no cutting."""
    enough = [
        bool(np.count_nonzero(lengths) >= _FEWEST_DOCUMENTS and 2 * lengths.max() < lengths.sum())
        for lengths in groups
    ]
    return [each or sum(enough) >= 2 for each in enough]


def _unit_ranks(corpus: Corpus, unit: str) -> Ints:
    """Each document's unit, numbered by its digest. One with no value is a unit of its own."""
    numbers: dict[object, int] = {}
    values = (object() if value is None else value for value in corpus.column(unit))
    units = np.array([numbers.setdefault(value, len(numbers)) for value in values])
    digests = np.zeros(len(numbers), np.uint64)
    np.add.at(digests, units, _digests(corpus))
    return _ranks(digests)[units]


def _ranks(keys: Array) -> Ints:
    return np.argsort(np.argsort(keys, kind="stable"))
