"""An opened table of any format, and the choice of its columns."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from wordspectra.errors import WordspectraError
from wordspectra.formats.text.headers import MISSING, is_numeric

Column = str | int
Batch = list[list[Any]]  # a list of cells for each column that was asked for

# Not 007, which is a code; nor 1,500, whose comma may mean either; nor one too long for a float.
_NUMBER = re.compile(
    r"[-+]?(?:(?:0|[1-9]\d{0,14})(\.\d*|,(?!\d{3}$)\d+)?|(\.\d+))([eE][-+]?\d\d?)?"
)


@dataclass(frozen=True)
class Table:
    """An opened table, which can be read once.

    Attributes:
        columns: Their names, such as "data.text" within nested records; "1", "2" and so on where
            the file has no header.
        first_values: The first cells of each column, as the file holds them.
        values: Given positions, yields batches that hold a list of such cells for each.
    """

    path: str
    columns: list[str]
    first_values: Batch
    values: Callable[[Sequence[int]], Iterator[Batch]]

    @cached_property
    def sample(self) -> list[list[str]]:
        """The first cells of each column, as strings."""
        return list(map(strings, self.first_values))

    @cached_property
    def textual(self) -> list[int]:
        """The positions of the columns that hold strings other than numbers, or lists of ids."""

        def is_text(value: Any) -> bool:
            if isinstance(value, list):
                return any(isinstance(item, str | int | list) for item in value[:1])
            return isinstance(value, str | bytes) and bool(value) and not is_numeric(cell(value))

        return [i for i, cells in enumerate(self.first_values) if any(map(is_text, cells))]

    def read(self, positions: Sequence[int]) -> Iterator[list[list[str]]]:
        """As `values`, with every cell a string. A null is ""."""
        return (list(map(strings, batch)) for batch in self.values(positions))

    def find(self, column: Column) -> int | None:
        """Where a column is, given its name, the last part of that, or its number from 1."""
        wanted = str(column).strip()
        if isinstance(column, str):
            lower = [name.lower() for name in self.columns]
            if wanted in self.columns:
                return self.columns.index(wanted)
            if wanted.lower() in lower:
                return lower.index(wanted.lower())
            nested = [i for i, name in enumerate(lower) if name.endswith(f".{wanted.lower()}")]
            if len(nested) == 1:
                return nested[0]
        return (
            int(wanted) - 1 if wanted.isdecimal() and 0 < int(wanted) <= len(self.columns) else None
        )

    def position(self, column: Column, option: str = "--column") -> int:
        """As `find`, for a column that must be there. `option` is for the message."""
        if (found := self.find(column)) is None:
            raise self.choice_error(f"has no column {column!r}", option)
        return found

    def text_position(self, column: Column | None = None, option: str = "--column") -> int:
        """Where the text is: in `column`, in one named text, or in the only one that can be."""
        if column is not None:
            return self.position(column, option)
        if (named := self.find("text")) is not None:
            return named
        prose = [i for i in self.textual if any(" " in cell.strip() for cell in self.sample[i])]
        # Beside a column of sentences, one of labels or codes is no real choice.
        others = (cell for i in self.textual if i not in prose for cell in self.sample[i])
        if len(prose) == 1 and all(cell.isascii() or len(cell) < 12 for cell in others):
            return prose[0]
        if len(self.textual) == 1 or len(self.columns) == 1:
            return self.textual[0] if self.textual else 0
        raise self.choice_error("does not say which column holds the text", option)

    def choice_error(self, problem: str, option: str) -> WordspectraError:
        return WordspectraError(
            f"{self.path} {problem}: give {option} a name or a number from 1; {self.listing()}"
        )

    def listing(self) -> str:
        """The columns, for a message."""
        return "it has " + ", ".join(
            f"{name} ({cells[0][:20]!r})" if name.isdecimal() and cells else name
            for name, cells in zip(self.columns[:40], self.sample, strict=False)
        )


def is_null(value: Any) -> bool:
    """None, NaN, or pandas' NA or NaT, the first of which cannot be compared."""
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(value, float) and value != value


def cell(value: Any) -> str:
    """Any value as a string."""
    if is_null(value):
        return ""
    if isinstance(value, list):
        return " ".join(map(cell, value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, float) and value.is_integer():  # as pandas holds ids beside a null
        return str(int(value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def strings(values: list[Any]) -> list[str]:
    return [value if type(value) is str else cell(value) for value in values]


def typed(values: list[Any]) -> list[int | float | str | None]:
    """Some cells of a column: as numbers if all that are not missing are, or else as strings."""
    cells = [text.strip() for text in strings(values)]
    numbers: dict[str, int | float] = {}
    for text in set(cells):
        if number := _NUMBER.fullmatch(text):
            numbers[text] = float(text.replace(",", ".")) if any(number.groups()) else int(text)
        elif text.lower() not in MISSING:
            return [text or None for text in cells]
    # With no number in sight, "NA" may be Namibia, and "unknown" an author.
    return list(map(numbers.get, cells)) if numbers else [text or None for text in cells]
