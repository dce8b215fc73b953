"""Where a word or phrase occurs in one shard, and what stands around it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Bytes, Ints
from wordspectra.corpus.interning import StringTable
from wordspectra.corpus.shards import DOCUMENT, FIRST_WORD, LINE, Shard
from wordspectra.runtime.jit import kernel
from wordspectra.runtime.threads import blocks

Phrase = tuple[str, ...]
_AROUND = 7  # words that a passage shows beyond the window
_BLOCK_OCCURRENCES = 1 << 15


class Company(NamedTuple):
    """How often a phrase occurs, and how often each word (`Strings.packed`) is in its window."""

    occurrences: int
    data: Bytes
    bounds: Ints
    counts: Ints


class Excerpt(NamedTuple):
    """Attributes:
    words: The passage; `target` and `context` are places in it.
    documents, lines: How many of each end before it in the shard; lines, since the last document.
    """

    words: list[str]
    target: tuple[int, int]
    context: int
    cut: tuple[bool, bool]
    documents: int
    lines: int


class Concordance(NamedTuple):
    """Windows stop at the end of a line, or with `paragraphs` at a blank one, as in training."""

    window: int
    paragraphs: bool

    def company(self, shard: Shard, phrases: Sequence[Phrase]) -> list[Company]:
        ids = shard.ids[self._counted(shard)]
        found = []
        for phrase in phrases:
            starts = _starts(shard, ids, phrase)
            counts = np.zeros(len(shard.counts), np.int64)
            for span in blocks(len(starts), _BLOCK_OCCURRENCES):
                _tally(_around(ids, starts[span], self._offsets(phrase)).ravel(), counts)
            seen = FIRST_WORD + np.flatnonzero(counts[FIRST_WORD:])
            found.append(Company(len(starts), *shard.strings.pack(seen), counts[seen]))
        return found

    def excerpts(
        self, shard: Shard, phrase: Phrase, wanted: Sequence[tuple[str, int]]
    ) -> list[Excerpt]:
        """For each (context, n), the nth time that the context is in the phrase's window."""
        counted = self._counted(shard)
        ids = shard.ids[counted]
        starts = _starts(shard, ids, phrase)
        offsets = self._offsets(phrase)
        around = _around(ids, starts, offsets)
        markers = np.flatnonzero(shard.ids < FIRST_WORD)
        kinds = shard.ids[markers]
        excerpts = []
        for context, n in wanted:
            occurrence, slot = divmod(
                np.flatnonzero(around == _id(shard, context))[n], offsets.size
            )
            start = int(starts[occurrence])
            stop, reach = start + len(phrase), self.window + _AROUND
            before, after = ids[max(start - reach - 1, 0) : start][::-1], ids[stop:][: reach + 1]
            left, right = (int(np.cumprod(side >= FIRST_WORD).sum()) for side in (before, after))
            first, last = start - min(left, reach), stop + min(right, reach)
            position = start if isinstance(counted, slice) else counted[start]
            earlier = kinds[: np.searchsorted(markers, position)]
            ends = np.flatnonzero(earlier == DOCUMENT)
            excerpts.append(
                Excerpt(
                    shard.strings.text(ids[first:last]).split("\n")[:-1],
                    (start - first, stop - first),
                    start + int(offsets.flat[slot]) - first,
                    (left > reach, right > reach),
                    len(ends),
                    len(earlier) - int(ends.max(initial=-1)) - 1,
                )
            )
        return excerpts

    def _offsets(self, phrase: Phrase) -> Ints:
        """(2, window): from the phrase's start to the words before it and after it, outwards."""
        steps = np.arange(self.window)
        return np.stack([-1 - steps, len(phrase) + steps])

    def _counted(self, shard: Shard) -> slice | Ints:
        if not self.paragraphs:
            return slice(None)
        ends = shard.ids == LINE
        return np.flatnonzero(~ends | np.append(False, ends[:-1]))


def word_counts(shard: Shard, words: StringTable) -> Ints:
    """How often the shard has each of `words`."""
    numbers = words.find(shard.strings)
    counts = np.zeros(words.size + 1, np.int64)
    counts[numbers] = shard.counts
    return counts[:-1]


def open_lines(shard: Shard) -> int:
    """How many lines end after the last document that ends in the shard."""
    start = np.flatnonzero(shard.ids == DOCUMENT).max(initial=0)
    return int(np.count_nonzero(shard.ids[start:] == LINE))


def _id(shard: Shard, word: str) -> int:
    place = shard.data.tobytes().find(f"\n{word}\n".encode(errors="replace"))
    return -1 if place < 0 else int(np.searchsorted(shard.bounds, place + 1))


def _starts(shard: Shard, ids: Ints, phrase: Phrase) -> Ints:
    starts = np.flatnonzero(ids[: max(len(ids) - len(phrase) + 1, 0)] == _id(shard, phrase[0]))
    for offset, word in enumerate(phrase[1:], 1):
        starts = starts[ids[starts + offset] == _id(shard, word)]
    return starts


@kernel
def _around(ids: Ints, starts: Ints, offsets: Ints) -> Ints:
    """(occurrences, 2, window): the ids at those offsets, with LINE from a break on."""
    around = np.full((len(starts), *offsets.shape), LINE, np.int32)
    for i in range(len(starts)):
        for side in range(2):
            for step in range(offsets.shape[1]):
                place = np.uint64(starts[i] + offsets[side, step])  # huge if before the start
                if place >= np.uint64(len(ids)) or ids[place] < FIRST_WORD:
                    break
                around[i, side, step] = ids[place]
    return around


@kernel
def _tally(ids: Ints, counts: Ints) -> None:
    """`np.bincount` would keep the other threads waiting."""
    for number in ids:
        counts[np.uint32(number)] += 1
