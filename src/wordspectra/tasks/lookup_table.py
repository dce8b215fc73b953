"""The lookup table of a network: the given vectors, plus a learnt shift for each training word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from wordspectra.arrays import Flags, Floats, Ints
from wordspectra.tasks.layers import Random, pick_sparsely, zeros
from wordspectra.tasks.lexicon import Lexicon
from wordspectra.tasks.token_runs import TokenRuns


@dataclass(frozen=True)
class Entries:
    """What the table holds for the distinct words of some text."""

    given: Floats
    lacking: Flags
    shift_rows: Ints  # -1 for a word with no shift
    counts: Ints


def movable_words(lexicon: Lexicon, text: TokenRuns, freeze: bool) -> list[str]:
    """The words that get a shift. Frozen, these are just the marks and numbers with no vector."""
    if freeze:
        return [w for w in text.forms if w not in lexicon and not any(map(str.isalpha, w))]
    return [w for w, n in zip(text.forms, text.counts(), strict=True) if n > 1 or w in lexicon]


class WordTable(nn.Module):
    def __init__(self, lexicon: Lexicon, movable: Sequence[str]) -> None:
        super().__init__()
        self.lexicon = lexicon
        self.movable = {word: row for row, word in enumerate(movable)}
        self.shifts = zeros(len(movable), lexicon.vectors.dim)
        self.updates = np.zeros(len(movable), np.int64)  # of each shift, in this run
        self.unknown = zeros(lexicon.vectors.dim)

    def entries(self, text: TokenRuns) -> Entries:
        return Entries(
            self.lexicon.embed(text.forms),
            np.array([word not in self.lexicon for word in text.forms], bool),
            np.array([self.movable.get(word, -1) for word in text.forms], np.int64),
            text.counts(),
        )

    def forward(
        self, entries: Entries, words: Ints, noise: Random | None, forgetting: tuple[float, float]
    ) -> Tensor:
        """The vectors of distinct `words`, shape (words, dim).

        In training, a word seen n times loses its shift with chance a / (a + n), and its given
        vector too with chance b / (b + n), for `forgetting` (a, b). Rare words so stand in for
        those that training never sees, and for those that the vectors lack.
        """
        given, lacking = entries.given[words], entries.lacking[words]
        rows = entries.shift_rows[words]
        if noise is not None:
            draws, counts = noise.random(len(words)), entries.counts[words]
            unseen, unknown = (draws * (weight + counts) < weight for weight in forgetting)
            rows[unseen] = -1
            self.updates[rows[rows >= 0]] += 1
            given[unknown] = 0
            lacking |= unknown
        vectors = torch.from_numpy(given).addr_(torch.from_numpy(lacking).float(), self.unknown)
        shifted = np.flatnonzero(rows >= 0)
        shifts = pick_sparsely(self.shifts, rows[shifted])
        return vectors.index_add_(0, torch.from_numpy(shifted), shifts)
