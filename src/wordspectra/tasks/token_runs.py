"""Sentences and documents as flat arrays of token ids."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from wordspectra.arrays import Ints
from wordspectra.corpus.interning import Strings, StringTable
from wordspectra.runtime.threads import blocks

_BLOCK_TEXTS = 1024
_IS_SPACE = np.array([byte < 128 and chr(byte).isspace() for byte in range(256)])


@dataclass(frozen=True)
class TokenRuns:
    """Sequence i is `ids[starts[i] : starts[i + 1]]`, and each id is a place in `forms`."""

    forms: list[str]
    ids: Ints
    starts: Ints

    @classmethod
    def of(cls, token_lists: Iterable[Iterable[str]]) -> TokenRuns:
        index: defaultdict[str, int] = defaultdict(count().__next__)
        ids: list[int] = []
        starts = [0]
        for tokens in token_lists:
            ids.extend(map(index.__getitem__, tokens))
            starts.append(len(ids))
        return cls(list(index), np.array(ids, np.int32), np.array(starts))

    @classmethod
    def split(cls, texts: Sequence[str]) -> TokenRuns:
        """The texts as `str.split` cuts them, with no Python call for each token."""
        table = StringTable()
        ids: list[Ints] = [np.empty(0, np.int32)]
        lengths = ids.copy()
        for block in blocks(len(texts), _BLOCK_TEXTS):
            plain = (text if text.isascii() else " ".join(text.split()) for text in texts[block])
            lines = Strings.of(text.encode("utf-8", "surrogatepass") for text in plain)
            edges = np.flatnonzero(np.diff(_IS_SPACE.take(lines.data), prepend=True))
            starts, ends = edges[::2].copy(), edges[1::2].copy()
            ids.append(table.add(Strings(lines.data, starts, ends)))
            lengths.append(np.diff(np.searchsorted(starts, lines.ends), prepend=0))
        packed = table.strings.pack(np.arange(table.size))[0].tobytes()
        forms = packed.decode("utf-8", "surrogatepass").split("\n")[: table.size]
        return cls(forms, np.concatenate(ids), offsets(np.concatenate(lengths)))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def respelt(self, rewrite: Callable[[str], Iterable[str]]) -> TokenRuns:
        """Replace each token by any number of others, asking `rewrite` once a distinct form."""
        pieces = TokenRuns.of(map(rewrite, self.forms))
        positions, starts = members(pieces.starts, self.ids)
        return TokenRuns(pieces.forms, pieces.ids[positions], starts[self.starts])

    def opened_by(self, mark: str) -> TokenRuns:
        """With a new token at the start of each sequence."""
        ids = np.insert(self.ids, self.starts[:-1], len(self.forms))
        return TokenRuns([*self.forms, mark], ids, self.starts + np.arange(len(self.starts)))

    def counts(self) -> Ints:
        """How often each form occurs."""
        return np.bincount(self.ids, minlength=len(self.forms))


def offsets(lengths: Ints) -> Ints:
    """Where each of these runs starts when they are laid end to end, and where the last ends."""
    return np.concatenate([[0], np.cumsum(lengths)])


def owners(starts: Ints) -> Ints:
    """For each position, the run that holds it."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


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
