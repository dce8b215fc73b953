"""Dividing a corpus into groups by its metadata."""

import math
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np

from wordspectra.analysis.results import counted
from wordspectra.arrays import Ints
from wordspectra.corpus.conditions import choices
from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.pieces import Value
from wordspectra.errors import WordspectraError, warn
from wordspectra.vectors.embeddings import Embeddings

Bins = str | float | Sequence[float] | None
MOST_GROUPS = 50
_DATE = re.compile(r"(\d{4})-\d\d\b")


class Grouping(NamedTuple):
    """Attributes:
    by: The column that made the groups, if one did.
    names: A name for each group; None for a corpus that is not divided.
    numbers: The group of each document, or -1.
    ordered: Whether the groups follow one another, as periods do.
    """

    by: str | None
    names: list[Any]
    numbers: Ints
    ordered: bool = False


@dataclass(frozen=True)
class GroupSize:
    """Attributes:
    samples: How many independent parts the group was cut into.
    whole_documents: Whether those keep documents whole, or are stretches of running text.
    """

    name: str
    word_count: int
    documents: int
    samples: int
    whole_documents: bool

    def facts(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(GroupSize)}

    def summary(self, unit: str | None) -> str:
        kind = f"by {unit}" if unit else "of whole documents"
        return (
            f"{self.word_count:,} words in {counted(self.documents, 'document')}; "
            f"{self.samples} samples {kind if self.whole_documents else 'of running text'}."
        )


@dataclass(frozen=True)
class Group(GroupSize):
    """A group that was compared. Its `vectors` lie in the same space as those of the others."""

    vectors: Embeddings


def bin_edges(bins: Bins, by: str | None) -> list[float]:
    """From numbers, or from text such as "1860,1880"."""
    if bins is None:
        return []
    if by is None:
        raise WordspectraError("--bins needs --by, to name the column that it divides")
    try:
        edges = [
            float(edge) for edge in (bins.split(",") if isinstance(bins, str) else np.ravel(bins))
        ]
    except TypeError, ValueError:
        edges = []
    if not edges or not all(map(math.isfinite, edges)):
        raise WordspectraError(
            f"--bins must be the numbers at which new groups start, as in 1860,1880, not {bins!r}"
        )
    return sorted(set(edges))


def divide(corpus: Corpus, by: str | None, edges: list[float]) -> Grouping:
    """A group for each value of a column, or for each bin that holds a document."""
    if by is None:
        return Grouping(None, [None], np.zeros(corpus.document_count, int))
    values = corpus.column(by)
    present = {value for value in values if value is not None}
    ordered = bool(edges) or not any(isinstance(value, str) for value in present)
    if edges:
        name_of = _bin_names({value: _number(value, by) for value in present}, edges)
    else:
        name_of = {value: str(value) for value in sorted(present, key=None if ordered else str)}
    names = list(dict.fromkeys(name_of.values()))
    if len(names) < 2:
        raise WordspectraError(
            f"--by {by} must make two groups or more, but {choices(by, values)}: "
            f"choose {'other --bins' if edges else 'another column'}"
        )
    if len(names) > MOST_GROUPS:
        raise WordspectraError(
            f"--by {by} makes {len(names):,} groups, and the limit is {MOST_GROUPS}: "
            "join them with --bins, or choose some with --where"
        )
    if missing := values.count(None):
        warn(f"left out {counted(missing, 'document')} with no value for {by}")
    number_of = {value: names.index(name) for value, name in name_of.items()}
    numbers = np.array([number_of.get(value, -1) for value in values])
    return Grouping(by, names, numbers, ordered)


def _number(value: Value, by: str) -> float:
    """A date counts as its year."""
    date = _DATE.match(str(value))
    try:
        if math.isfinite(number := float(date[1] if date else str(value))):
            return number
    except ValueError:
        pass
    raise WordspectraError(
        f"--bins needs numbers or dates such as 1860-05-01, but {by} has the value {value!r}: "
        "correct it, or leave it out with --where"
    )


def _bin_names(numbers: dict[Any, float], edges: list[float]) -> dict[Any, str]:
    """The bin of each value, in ascending order. The outer bins end where the values do."""
    if not numbers:
        return {}
    bounds = [min(numbers.values()), *edges, max(numbers.values())]
    whole = all(number.is_integer() for number in (*numbers.values(), *edges))

    def name(place: int) -> str:
        low, high, is_last = bounds[place], bounds[place + 1], place == len(edges)
        if not whole:
            return f"{low:g} to {'' if is_last else 'under '}{high:g}"
        first, last = int(low), int(high) - (not is_last)
        return str(first) if first == last else f"{first}{'-' if first >= 0 else ' to '}{last}"

    ascending = sorted(numbers.items(), key=lambda item: item[1])
    return {value: name(bisect_right(edges, number)) for value, number in ascending}
