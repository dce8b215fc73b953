"""What counts as a word's context."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from wordspectra.arrays import Ints
from wordspectra.errors import WordspectraError, require_at_least

WIDEST = 100


@dataclass(frozen=True)
class Window:
    """The default is Lebret and Collobert's: the next word, if it is among the 10,000 commonest.

    Attributes:
        before, after: How many words count on each side.
        contexts: How many of the commonest words are counted as contexts.
        tapered: Weigh each word by about the inverse of its distance.
        subsample: If set, first drop each word of frequency f with probability
            1 - sqrt(subsample / f), and every word outside the vocabulary (see `counting.draws`).
        draws: Add up the counts of this many subsamples.
        sided: Count the two sides apart. Row 2w holds the words before w, in columns 2c + 1, and
            row 2w + 1 the words after it, in columns 2c: so the matrix is still symmetric.
            Subsampling then passes over uses of w, and drops no context.
        across: Conjunctions, by rank. With any, a word's only contexts are its partners: the
            words that one of these joins it to.
        by_position: Draw as the first release did, whose vectors `infer` must follow.
    """

    before: int = 0
    after: int = 1
    contexts: int = 10_000
    tapered: bool = False
    subsample: float | None = None
    draws: int = 1
    sided: bool = False
    across: tuple[int, ...] = ()
    by_position: bool = False

    def __post_init__(self) -> None:
        require_at_least(1, window=self.width, contexts=self.contexts)
        require_at_least(0, window=min(self.before, self.after))
        if self.width > WIDEST:
            raise WordspectraError(f"--window must be at most {WIDEST}, not {self.width}")

    @property
    def width(self) -> int:
        return max(self.before, self.after)

    @property
    def sides(self) -> int:
        """How many rows each word has, and how many columns each context."""
        return 2 if self.sided else 1

    def described(self) -> dict[str, Any]:
        """As JSON holds it."""
        return {**asdict(self), "across": list(self.across)}

    def weights(self) -> Ints:
        """By distance from 1. Whole numbers, so that sums are exact in any order."""
        distances = np.arange(1, self.width + 1)
        return (self.width + 2) // distances if self.tapered else np.ones_like(distances)
