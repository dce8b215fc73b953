"""Sentences and documents as flat arrays of token ids."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from wordspectra.arrays import Ints


@dataclass(frozen=True)
class TokenRuns:
    """Sequence i is `ids[starts[i] : starts[i + 1]]`, and each id is a place in `forms`."""

    forms: list[str]
    ids: Ints
    starts: Ints

    @classmethod
    def of(cls, token_lists: Iterable[Iterable[str]]) -> "TokenRuns":
        index: defaultdict[str, int] = defaultdict(count().__next__)
        rows = [np.fromiter(map(index.__getitem__, tokens), np.int32) for tokens in token_lists]
        ids = np.concatenate([np.empty(0, np.int32), *rows])
        return cls(list(index), ids, offsets(np.array([len(row) for row in rows], np.int64)))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def respelt(self, rewrite: Callable[[str], Iterable[str]]) -> "TokenRuns":
        """Replace each token by any number of others, asking `rewrite` once a distinct form."""
        pieces = TokenRuns.of(map(rewrite, self.forms))
        positions, starts = members(pieces.starts, self.ids)
        return TokenRuns(pieces.forms, pieces.ids[positions], starts[self.starts])

    def counts(self) -> Ints:
        """How often each form occurs."""
        return np.bincount(self.ids, minlength=len(self.forms))


def offsets(lengths: Ints) -> Ints:
    """Where each of these runs starts when they are laid end to end, and where the last ends."""
    return np.concatenate([[0], np.cumsum(lengths)])


def members(starts: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """The positions inside the `chosen` runs, laid end to end, and the offsets of those runs."""
    lengths = starts[chosen + 1] - starts[chosen]
    new_starts = offsets(lengths)
    positions = np.repeat(starts[chosen] - new_starts[:-1], lengths)
    positions += np.arange(len(positions))
    return positions, new_starts


def batches(order: Ints, lengths: Ints, most_items: int, enough_tokens: int) -> Iterator[Ints]:
    """Cut `order` each time that a batch has `most_items` or reaches `enough_tokens`."""
    first = tokens = 0
    for end, length in enumerate(lengths[order].tolist(), 1):
        tokens += length
        if end - first == most_items or tokens >= enough_tokens or end == len(order):
            yield order[first:end]
            first, tokens = end, 0
