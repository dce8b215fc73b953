"""The kinds of evaluation set."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import regex

from wordspectra.arrays import Flags, Floats, Ints
from wordspectra.formats.sets.word_lists import Entry

HALVES = ("semantic", "syntactic")
SYNONYM_NEIGHBORS = 10
CATEGORY_NEIGHBORS = 5
_SYNONYM_SAMPLE = 3000
_WORD = regex.compile(r"\w+")


@dataclass(frozen=True)
class ItemSet:
    """Items that each get an outcome. The score is their mean, unless they are rated pairs."""

    name: str
    items: list[tuple[str, ...]]

    @property
    def measures(self) -> tuple[str, ...]:
        raise NotImplementedError

    @property
    def label(self) -> str:
        """Tells apart the sets that come from one file."""
        return self.name

    @property
    def clusters(self) -> Ints:
        """A number for each item. Those with the same number are resampled together."""
        return np.arange(len(self.items))

    def words(self) -> Iterable[str]:
        return chain.from_iterable(self.items)

    def parts(self) -> dict[str, Flags]:
        """The items of each section that gets a score of its own."""
        return {}

    def scored(self, covered: Flags) -> Flags:
        """The items that the score is made from, given those that the vectors cover."""
        return covered


@dataclass(frozen=True)
class PairSet(ItemSet):
    ratings: Floats

    @property
    def measures(self) -> tuple[str, ...]:
        return ("spearman",)


@dataclass(frozen=True)
class SentenceSet(PairSet):
    @property
    def measures(self) -> tuple[str, ...]:
        return ("sif-spearman",)

    @cached_property
    def tokens(self) -> list[list[str]]:
        """The words of each sentence, pair by pair. They are cut alike for all vectors."""
        return [_WORD.findall(sentence) for pair in self.items for sentence in pair]

    def words(self) -> Iterable[str]:
        return chain.from_iterable(self.tokens)

    def scored(self, covered: Flags) -> Flags:
        """A few sentences with no known word count against the vectors. Most mean a wrong set."""
        return np.full_like(covered, 2 * covered.sum() > len(covered))


@dataclass(frozen=True)
class AnalogySet(ItemSet):
    sections: list[str]

    @property
    def measures(self) -> tuple[str, ...]:
        return ("3cosadd", "3cosmul")

    @cached_property
    def clusters(self) -> Ints:
        """Questions that end in the same two words tend to stand or fall together."""
        numbers: dict[tuple[str, ...], int] = {}
        return np.array([numbers.setdefault(item[2:], len(numbers)) for item in self.items])

    def parts(self) -> dict[str, Flags]:
        """Each section, and the two halves where some are named `gram…`."""
        sections = np.array(self.sections, object)
        syntactic = np.array([section.startswith("gram") for section in self.sections])
        parts = {name: sections == name for name in dict.fromkeys(self.sections) if name}
        if syntactic.any() and not syntactic.all():
            return dict(zip(HALVES, (~syntactic, syntactic), strict=True)) | parts
        return parts


@dataclass(frozen=True)
class ListSet(ItemSet):
    """Words, in alphabetical order, whose neighbours should be those that `entries` give them."""

    entries: list[Entry]

    @staticmethod
    def items_of(entries: list[Entry]) -> list[tuple[str, ...]]:
        return [(word,) for word in sorted({word for entry in entries for word in entry.words})]

    def words(self) -> Iterable[str]:
        return chain.from_iterable(chain.from_iterable(self.entries))


@dataclass(frozen=True)
class CategorySet(ListSet):
    @property
    def measures(self) -> tuple[str, ...]:
        return (f"precision@{CATEGORY_NEIGHBORS}",)

    def scored(self, covered: Flags) -> Flags:
        return covered & (covered.sum() > CATEGORY_NEIGHBORS + 1)


@dataclass(frozen=True)
class SynonymSet(ListSet):
    """With `other_stem`, a synonym that merely looks like its word earns nothing."""

    other_stem: bool

    @property
    def measures(self) -> tuple[str, ...]:
        return (f"{'other-stem-' * self.other_stem}hit@{SYNONYM_NEIGHBORS}",)

    @property
    def label(self) -> str:
        return f"{self.name} (other stem)" if self.other_stem else self.name

    def scored(self, covered: Flags) -> Flags:
        """An even sample of a long list, since each word takes a search of the vocabulary."""
        sample = np.zeros_like(covered)
        sample[np.flatnonzero(covered)[:: max(covered.sum() // _SYNONYM_SAMPLE, 1)]] = True
        return sample
