"""What a query returns, and how it looks in a terminal and in a notebook."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import NamedTuple

TOP = 10


class Neighbor(NamedTuple):
    word: str
    similarity: float


class Neighbors(list[Neighbor]):
    """A list of (word, cosine) pairs, nearest first.

    Attributes:
        guessed: The query words whose vectors were guessed from their spelling, each with the
            known words that it may have been meant to be.
    """

    def __init__(
        self, pairs: Iterable[Neighbor] = (), guessed: Mapping[str, list[str]] | None = None
    ) -> None:
        super().__init__(pairs)
        self.guessed = dict(guessed or {})

    @property
    def words(self) -> list[str]:
        return [neighbor.word for neighbor in self]

    @property
    def notes(self) -> list[str]:
        """A line for each guessed word."""
        return [
            f"{word!r} is not in the vocabulary, so its vector is guessed from its spelling"
            + (f"; {did_you_mean(suggestions)}" if suggestions else "")
            for word, suggestions in self.guessed.items()
        ]

    def __repr__(self) -> str:
        pairs = ", ".join(f"({word!r}, {similarity:.3f})" for word, similarity in self)
        return "  # ".join([f"[{pairs}]", *self.notes])

    def _repr_html_(self) -> str:
        rows = [(word, f"{similarity:.3f}") for word, similarity in self]
        return html_table(" ".join(self.notes), ["word", "similarity"], rows)


def did_you_mean(suggestions: list[str]) -> str:
    return f"did you mean {', '.join(map(repr, suggestions))}?"


def html_table(caption: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(line("td", row) for row in rows)
    return f"<table><caption>{escape(caption)}</caption>{line('th', columns)}{body}</table>"
