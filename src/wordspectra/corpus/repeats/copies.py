"""Which long lines, and which documents, are copies of others.

Their hashes are cut into parts, and each part is sorted alone, so they never have to fit in memory.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Array, Bytes, Flags, Ints
from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.interning import mixed, parts_by_hash
from wordspectra.corpus.repeats.lines import LONG_WORDS, Lines
from wordspectra.runtime.threads import blocks
from wordspectra.runtime.workers import Handle

LONG_DOCUMENT_WORDS = 50
_PART_ITEMS = 500_000


class Copies(NamedTuple):
    """For one shard, a bit for each line and for each document: whether it is a later copy."""

    lines: Bytes
    documents: Bytes

    def of(self, lines: Lines) -> Flags:
        """The lines to leave out."""
        own = np.unpackbits(self.lines, count=len(lines.starts))
        return (own | np.unpackbits(self.documents)[lines.documents]).view(bool)


class _Items(NamedTuple):
    """Documents and lines, numbered through the corpus. The documents come first."""

    keys: Array
    ranks: Array
    numbers: Ints


class _Setting(NamedTuple):
    """What a shard cannot know of itself.

    Attributes:
        edges: `_sums` for the whole of its first and last documents.
        groups, ranks: For each of its documents, if they were given.
    """

    first_document: int
    first_line: int
    edges: Array
    groups: Ints | None
    ranks: Ints | None


def find_copies(
    corpus: Corpus, lines: list[Handle], within: Ints | None, rank: Ints | None
) -> list[Copies]:
    workers, documents = corpus.workers, list(pairwise(corpus.first_documents))
    sizes = [summary.lines + summary.documents + 1 for summary in corpus.summaries]
    first_lines = (corpus.document_count + 1 + np.cumsum([0, *sizes])).tolist()

    def own(values: Ints | None, first: int, last: int) -> Ints | None:
        return None if values is None else np.append(values[first : last + 1], 0)

    settings = [
        _Setting(first, first_line, edges, own(within, first, last), own(rank, first, last))
        for (first, last), first_line, edges in zip(
            documents, first_lines, _edges(corpus, lines), strict=False
        )
    ]
    most = [min(n, s.words // LONG_WORDS + 1) for n, s in zip(sizes, corpus.summaries, strict=True)]
    part_count = -(-sum(most) // _PART_ITEMS)
    runs = blocks(len(lines), max(1, _PART_ITEMS // max(most)))
    parts = workers.split(_cut_by_key, [(lines[r], tuple(settings[r]), part_count) for r in runs])
    bits = np.zeros(first_lines[-1] // 8 + 1, np.uint8)
    for numbers in workers.fetch(_later, [(list(same),) for same in zip(*parts, strict=True)]):
        np.bitwise_or.at(bits, numbers >> 3, (128 >> (numbers & 7)).astype(np.uint8))

    def stretch(start: int, stop: int) -> Bytes:
        return np.packbits(np.unpackbits(bits[start // 8 : stop // 8 + 1])[start % 8 :])

    return [
        Copies(stretch(*line_span), stretch(*document_span))
        for line_span, document_span in zip(pairwise(first_lines), documents, strict=True)
    ]


def _sums(lines: Lines) -> Array:
    """For each document: the sum of its lines' hashes, its words, and its broken lines."""
    firsts = np.flatnonzero(np.diff(lines.documents, prepend=-1))
    terms = (lines.hashes, lines.words, ~lines.whole)
    return np.stack([np.add.reduceat(term.astype(np.uint64), firsts) for term in terms], axis=1)


def _outer_sums(lines: Lines) -> Array:
    return _sums(lines)[[0, -1]]


def _edges(corpus: Corpus, lines: list[Handle]) -> Iterator[Array]:
    spans = list(pairwise(corpus.first_documents))
    totals: dict[int, Array] = defaultdict(lambda: np.zeros(3, np.uint64))
    for span, sums in zip(spans, corpus.workers.fetch(_outer_sums, zip(lines)), strict=True):
        for document, part in dict(zip(span, sums, strict=True)).items():
            totals[document] += part
    return (np.stack([totals[first], totals[last]]) for first, last in spans)


def _items(lines: Lines, setting: _Setting) -> Iterator[_Items]:
    sums = _sums(lines)
    sums[[0, -1]] = setting.edges
    hashes, words, broken = sums.T
    ranks = hashes.view(np.int64) if setting.ranks is None else setting.ranks
    groups = np.zeros(len(hashes), np.int64) if setting.groups is None else setting.groups
    salts = mixed(groups.astype(np.uint64))
    ended = np.flatnonzero((words[:-1] >= LONG_DOCUMENT_WORDS) & (broken[:-1] == 0))
    yield _Items(mixed(hashes[ended]) ^ salts[ended], ranks[ended], setting.first_document + ended)
    long = np.flatnonzero(lines.long)
    owners = lines.documents[long]
    yield _Items(lines.hashes[long] ^ salts[owners], ranks[owners], setting.first_line + long)


def _joined(items: list[_Items]) -> _Items:
    return _Items(*map(np.concatenate, zip(*items, strict=True)))


def _cut_by_key(run: list[Lines], settings: tuple[_Setting, ...], count: int) -> list[_Items]:
    items = _joined([each for pair in zip(run, settings, strict=True) for each in _items(*pair)])
    parts = parts_by_hash(items.keys, count)
    return [_Items(*(array[chosen] for array in items)) for chosen in parts]


def _later(parts: list[_Items]) -> Ints:
    """The numbers of all but the first, by rank, of each key."""
    keys, ranks, numbers = _joined(parts)
    order = np.argsort(keys)
    same = keys[order][1:] == keys[order][:-1]
    order = order[(np.append(same, False) | np.append(False, same))[: len(order)]]
    order = order[np.lexsort((numbers[order], ranks[order], keys[order]))]
    return numbers[order[1:]][keys[order[1:]] == keys[order[:-1]]]
