"""A few megabytes of text as ids. Each shard has its own word list, and needs no other."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wordspectra.arrays import Array, Bytes, Flags, Ints

if TYPE_CHECKING:
    from wordspectra.corpus.interning import Strings

LINE_END = b"\n"
LINE, DOCUMENT, FIRST_WORD = 0, 1, 2
LONGEST_WORD_BYTES = 250
PADDING = 8  # strings are read eight bytes at a time, so their buffer goes on past the last one
ESCAPE = 0xFFFF


class Shard(NamedTuple):
    """About a million tokens. `ids`, `bounds` and `strings` are unpacked on each use.

    Attributes:
        short_ids: Each token's id, or ESCAPE where it does not fit in 16 bits.
        long_ids: The ids that ESCAPE stands for, in order.
        data: The spelling of each id and a newline, then PADDING more newlines.
        counts: How often each id occurs, which may be never.
        notes: The last three fields of `ShardSummary`.
    """

    short_ids: Array
    long_ids: Ints
    data: Bytes
    counts: Ints
    notes: Ints

    @classmethod
    def of(cls, ids: Ints, data: Bytes, counts: Ints, notes: Ints) -> Shard:
        short_ids = np.minimum(ids, ESCAPE).astype(np.uint16)
        return cls(short_ids, ids[short_ids == ESCAPE], data, counts.astype(np.int32), notes)

    @property
    def ids(self) -> Ints:
        """LINE at each line end, DOCUMENT at each document's end, and words from FIRST_WORD."""
        ids = self.short_ids.astype(np.int32)
        if len(self.long_ids):
            ids[np.flatnonzero(self.short_ids == ESCAPE)] = self.long_ids
        return ids

    @property
    def bounds(self) -> Ints:
        """Id i is spelt data[bounds[i] : bounds[i + 1] - 1]."""
        bounds = np.flatnonzero(self.data[:-PADDING] == LINE_END[0]) + 1
        bounds[0] = 0  # that newline is the spelling of LINE
        return bounds

    @property
    def strings(self) -> "Strings":
        from wordspectra.corpus.interning import Strings  # loads Numba

        return Strings.packed(self.data, self.bounds)

    def id_of(self, word: str) -> int:
        """-1 for a word that is not listed."""
        data = self.data.tobytes()
        place = data.find(f"\n{word}\n".encode(errors="replace"), 2, len(data) - PADDING)
        return -1 if place < 0 else data.count(LINE_END, 0, place)

    def spell(self, ids: Ints) -> list[str]:
        """The word for each id."""
        data, bounds = self.data.tobytes(), self.bounds
        spans = zip(bounds[ids].tolist(), bounds[ids + 1].tolist(), strict=True)
        return [data[start : stop - 1].decode(errors="replace") for start, stop in spans]

    def select(self, tokens: Flags) -> Shard:
        """Some of the tokens, with no trace of the other words."""
        ids = self.ids[tokens]
        counts = np.bincount(ids, minlength=len(self.counts))
        used = counts > 0
        used[:FIRST_WORD] = True
        letters = np.append(np.repeat(used, np.diff(self.bounds)), np.ones(PADDING, bool))
        numbers = np.cumsum(used, dtype=np.int32) - 1
        return self.of(numbers[ids], self.data[letters], counts[used], self.notes)


class ShardSummary(NamedTuple):
    """What a stage knows of a shard without reading it.

    Attributes:
        closed: Whether it ends at a line's end, as it does unless the line is longer than a shard.
        skipped: How many tokens were longer than LONGEST_WORD_BYTES.
        unspaced_percent: How much of its start is in long runs of a script without spaces.
        already_cut: 1 if its text came as tokens.
    """

    words: int
    lines: int
    documents: int
    distinct: int
    closed: bool
    skipped: int
    unspaced_percent: int
    already_cut: int

    @property
    def tokens(self) -> int:
        return self.words + self.lines + self.documents


def summarize(shard: Shard) -> ShardSummary:
    return ShardSummary(
        int(shard.counts[FIRST_WORD:].sum()),
        int(shard.counts[LINE]),
        int(shard.counts[DOCUMENT]),
        len(shard.counts) - FIRST_WORD,
        bool(len(shard.short_ids) and shard.short_ids[-1] < FIRST_WORD),
        *shard.notes.tolist(),
    )
