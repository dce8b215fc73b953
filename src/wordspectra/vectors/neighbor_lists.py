"""What a query returns, and how it looks in a terminal and in a notebook."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import repeat
from typing import NamedTuple

from wordspectra.errors import WordspectraWarning

TOP = 10


class QueryWarning(WordspectraWarning):
    """A result rests on a guessed vector, or is empty or zero for want of one."""


class Neighbor(NamedTuple):
    word: str
    similarity: float


def as_pairs(words: Iterable[str], cosines: Iterable[float]) -> Iterator[Neighbor]:
    """Quicker than calling `Neighbor` for each."""
    return map(tuple.__new__, repeat(Neighbor), zip(words, cosines, strict=True))


class Neighbors(list[Neighbor]):
    """A list of (word, cosine) pairs, the best first.

    Attributes:
        guessed: The query words whose vectors were guessed from their spelling, each with the
            known words that it may have been meant to be.
        passed_over: The query words that played no part, each with a line that says why.
    """

    def __init__(self, pairs: Iterable[Neighbor] = ()) -> None:
        super().__init__(pairs)
        self.guessed: dict[str, list[str]] = {}
        self.passed_over: dict[str, str] = {}

    @property
    def words(self) -> list[str]:
        return [neighbor.word for neighbor in self]

    @property
    def notes(self) -> list[str]:
        """A line for each word that was guessed or passed over."""
        return [
            *map(guess_note, self.guessed, self.guessed.values(), strict=True),
            *self.passed_over.values(),
        ]

    def __repr__(self) -> str:
        pairs = ", ".join(f"({word!r}, {similarity:.3f})" for word, similarity in self)
        return "  # ".join([f"[{pairs}]", *self.notes])

    def _repr_html_(self) -> str:
        rows = [(word, f"{similarity:.3f}") for word, similarity in self]
        return html_table(" ".join(self.notes), ["word", "similarity"], rows)


def guess_note(word: str, suggestions: list[str] | None = None) -> str:
    note = f"{word!r} is not in the vocabulary, so its vector is guessed from its spelling"
    return f"{note}; {did_you_mean(suggestions)}" if suggestions else note


def unknown_note(word: str) -> str:
    return f"{word!r} is not in the vocabulary, and is passed over"


def zero_note(word: str) -> str:
    return f"the vector of {word!r} is zero, so nothing is near it"


def warn_of(notes: list[str]) -> None:
    """One warning for all of `notes`, at the line that called the caller."""
    if notes:
        more = f" (and {len(notes) - 1:,} more such)" if len(notes) > 1 else ""
        warnings.warn(notes[0] + more, QueryWarning, stacklevel=3)


def did_you_mean(suggestions: list[str]) -> str:
    return f"did you mean {', '.join(map(repr, suggestions))}?"


def html_table(caption: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(line("td", row) for row in rows)
    return f"<table><caption>{escape(caption)}</caption>{line('th', columns)}{body}</table>"
