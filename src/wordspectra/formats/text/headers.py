"""Whether the first row of a table names its columns. No record is lost on a guess."""

import re
from collections import Counter
from collections.abc import Iterable

from wordspectra.errors import WordspectraError, warn
from wordspectra.formats.text.separators import SAMPLE_ROWS, Row
from wordspectra.runtime.atomic import PathLike

MISSING = frozenset({"", "na", "n/a", "nan", "null", "none", "-", "?", "#n/a", "unknown"})

_NAME_WORDS = 3
_NUMBER = re.compile(r"\s*[-+]?[\d.,:/ -]*\d(e[-+]?\d+)?%?\s*", re.IGNORECASE)
_USUAL_NAME = re.compile(
    r"(?:\w+[_.]|[a-z]+(?=(?-i:[A-Z])))?"
    r"(?:text|label|sentence|review|sentiment|title|body|content|id|tweet|comment|message|phrase"
    r"|utterance|description|abstract|summary|question|answer|document|paragraph|token|name|author"
    r"|year|date|time|timestamp|category|class|file|filename|user|item|product|session)s?",
    re.IGNORECASE,
)


def is_numeric(cell: str) -> bool:
    """Whether a cell is a number, or a date or time in digits."""
    return len(cell) < 40 and bool(_NUMBER.fullmatch(cell))


def is_usual_name(cell: str) -> bool:
    return len(cell) < 40 and bool(_USUAL_NAME.fullmatch(cell.strip()))


def take_header(
    rows: list[Row], path: PathLike, names: Iterable[str], header: bool | None
) -> tuple[Row | None, list[Row]]:
    """Split off the header, with any title above it and any row of units below.

    A row that holds one of `names` is a header. `header` settles the question, where it is given.
    """
    if header is False:
        return None, rows
    asked = {"text", *(name.lower() for name in names)}
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows[:SAMPLE_ROWS]]
    titles = 0
    if rows[0][0].strip().lower() not in asked and max(filled) > 1:
        titles = next(place for place, count in enumerate(filled) if count > 1)
    # A title may hold the separator, and then only the names show where the table starts.
    named = [p for p, row in enumerate(rows[:5]) if _names_columns(row, asked) and filled[p] > 1]
    widest = [place for place in named if filled[place] > max(filled[:place], default=0)]
    for place in dict.fromkeys([*widest[:1], titles, 0]):
        first = [cell.strip() for cell in rows[place]]
        body = rows[place + 1 :]
        if header or _is_header(first, body[:SAMPLE_ROWS], asked, path):
            if body and _is_second_header(body[0], body[1:SAMPLE_ROWS]):
                warn(f"{path}: the row {body[0]} is passed over as a second header")
                body = body[1:]
            return first, body
    return None, rows


def _names_columns(row: Row, asked: set[str]) -> bool:
    return any(cell.strip().lower() in asked for cell in row) and not any(map(is_numeric, row))


def _columns(first: Row, body: list[Row]) -> list[tuple[str, list[str]]]:
    """Each cell of `first`, with the values below it, where there are both."""
    below = (
        [cell for row in body if i < len(row) and (cell := row[i].strip()).lower() not in MISSING]
        for i in range(len(first))
    )
    pairs = zip(map(str.strip, first), below, strict=True)
    return [(name, cells) for name, cells in pairs if cells and name.lower() not in MISSING]


def _is_header(first: Row, body: list[Row], asked: set[str], path: PathLike) -> bool:
    if asked & {cell.lower() for cell in first}:
        return True
    columns = _columns(first, [row for row in body if row != first])
    if any(is_numeric(name) and all(map(is_numeric, cells)) for name, cells in columns):
        # Years may name columns, but then the others have names too.
        return sum(map(is_usual_name, first)) > 1
    if any(name in cells for name, cells in columns):
        return False
    if any(map(is_usual_name, first)):
        return True
    if any(len(name.split()) > _NAME_WORDS and not name.endswith("?") for name in first):
        return False
    if any(all(map(is_numeric, cells)) for _, cells in columns):
        return True
    # A column of labels, each of which recurs, under a word that is none of them.
    short = (cells for _, cells in columns if len(cells[0].split()) <= _NAME_WORDS)
    has_labels = any(min(Counter(cells).values()) > 1 for cells in short)
    if has_labels and len(first) > 1 and not any(name.endswith((".", "!")) for name in first):
        raise WordspectraError(
            f"{path} starts with {', '.join(first)!r:.80}, which may be a header or a record: "
            "give --header or --no-header"
        )
    return False


def _is_second_header(row: Row, body: list[Row]) -> bool:
    """Whether a row is all names or units, even over columns of numbers."""
    numeric = [c for _, c in _columns(row, body) if len(c) > 2 and all(map(is_numeric, c))]
    return (
        bool(numeric)
        and not any(map(is_numeric, row))
        and all(len(cell.split()) <= _NAME_WORDS for cell in row)
    )
