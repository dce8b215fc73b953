"""Results that show as tables: aligned text in a terminal, HTML in a notebook."""

from abc import ABC, abstractmethod
from html import escape
from typing import NamedTuple

from wordspectra.vectors.neighbor_lists import html_table


class PrintedTable(NamedTuple):
    header: list[str]
    rows: list[list[str]]

    def lines(self) -> list[str]:
        rows = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows]


class Tabular(ABC):
    @abstractmethod
    def parts(self) -> list[PrintedTable | str]:
        """Tables and sentences, in order."""

    def lines(self) -> list[str]:
        lines = []
        for part in self.parts():
            lines += [part] if isinstance(part, str) else [*part.lines(), ""]
        return lines

    def __repr__(self) -> str:
        # Users' words and file names must not reach a terminal as control codes.
        shown = ("".join(c if c.isprintable() else ascii(c)[1:-1] for c in x) for x in self.lines())
        return "\n".join(shown).rstrip()

    def _repr_html_(self) -> str:
        return "".join(
            f"<p>{escape(part)}</p>" if isinstance(part, str) else html_table("", *part)
            for part in self.parts()
        )
