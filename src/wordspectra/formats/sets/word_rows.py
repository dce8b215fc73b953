"""Lines of a typed or spreadsheet-made table of words, cut into fields."""

import csv
import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from wordspectra.errors import WordspectraError, warn
from wordspectra.formats.text import separators
from wordspectra.formats.text.textfile import read_chunks
from wordspectra.runtime.atomic import PathLike

Lines = dict[int, str]  # by line number

MAX_CHARACTERS = 64 << 20
SAMPLE_LINES = 500
_CELL_LINES = 20
_COMMENTED_PAIR = re.compile(r"#\w+[\t,; ]#?\w+[\t,; ][-\d.,]+$")
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_SPACED_HEADINGS = re.compile(r"^word 1 word 2\b", re.IGNORECASE)
_WORD_HEADING = re.compile(
    r"(?:word|term|token|item|concept|w|sentence|sent|text|question)[ _.-]?([1-4a-d])", re.I
)


class Row(NamedTuple):
    line: int
    fields: list[str]

    @property
    def section(self) -> str | None:
        """The name on a line such as `: capitals`."""
        first, *rest = self.fields
        if not first.startswith(":") or (first != ":" and any(rest)):
            return None
        return " ".join(self.fields)[1:].strip()


def number(field: str) -> float | None:
    """The finite value of a field, written with a decimal point or a decimal comma."""
    field = unicodedata.normalize("NFKC", field)
    if not _NUMBER.fullmatch(field):
        return None
    value = float(field.replace(",", ".").replace("−", "-"))
    return value if math.isfinite(value) else None


def word_columns(header: list[str]) -> list[int]:
    """The columns with headings such as `word1` and `Word 2`, in the order of those numbers."""
    matches = {column: _WORD_HEADING.fullmatch(name) for column, name in enumerate(header)}
    places = {column: match[1].lower() for column, match in matches.items() if match}
    return sorted(places, key=places.__getitem__)


def read_lines(path: PathLike, encoding: str) -> Lines:
    """Every line but blank ones and `#` comments."""
    lines = {}
    for position, line in enumerate(_read_within_limit(path, encoding).split("\n"), 1):
        if _COMMENTED_PAIR.match(line):
            warn(
                f"{path}, line {position} is skipped as a comment; quote a word that starts with #"
            )
        if line.strip(" \t,;") and not line.lstrip().startswith(("#", '"# ', "sep=")):
            lines[position] = line
    if not lines:
        raise WordspectraError(f"{path} is empty")
    return lines


def separator_of(lines: Lines, width: int) -> str:
    """The separator that cuts most lines into at least `width` fields."""
    sample = islice((line for line in lines.values() if line[0] != ":"), SAMPLE_LINES)
    return separators.find_separator("\n".join(sample), "\t;|, ", width)


def cut_rows(lines: Lines, separator: str) -> list[Row]:
    rows = [row for row in _rows(lines, separator) if any(row.fields)]
    # Tabs may be repeated to align the columns, and spreadsheets leave whole columns blank.
    packed = [Row(row.line, list(filter(None, row.fields))) for row in rows]
    return packed if len({len(row.fields) for row in packed}) == 1 else rows


def item_rows(lines: Lines) -> list[Row]:
    """Rows of rated pairs or of analogies, which have three fields or more."""
    separator = separator_of(lines, 3)
    if separator == "\t":  # some lines may have been typed with spaces
        lines = {
            position: line if line.count("\t") > 1 else "\t".join(_cut(line, " "))
            for position, line in lines.items()
        }
    return cut_rows(lines, separator)


def _read_within_limit(path: PathLike, encoding: str) -> str:
    text = ""
    for chunk in read_chunks(path, encoding):
        text += chunk
        if len(text) > MAX_CHARACTERS:
            raise WordspectraError(
                f"{path} is over {MAX_CHARACTERS >> 20} MB, the limit for a list of words: "
                "give a sample of it"
            )
    return text


def _rows(lines: Lines, separator: str) -> Iterator[Row]:
    positions, texts = list(lines), list(lines.values())
    opens_cell = re.compile(rf'(?:^|[{separator}])"[^"{separator}][^"]*$')
    index = 0
    while index < len(texts):
        span = 1
        if opens_cell.search(texts[index]):  # a spreadsheet's cell with line breaks in it
            reader = csv.reader(
                texts[index : index + _CELL_LINES], delimiter=separator, strict=True
            )
            with suppress(csv.Error):
                next(reader)
                span = reader.line_num
        fields = _cut(" ".join(texts[index : index + span]), separator)
        yield Row(positions[index], [field.strip() for field in fields])
        index += span


def _cut(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = _SPACED_HEADINGS.sub("word1 word2", " ".join(line.split()))
    if '"' in line:
        try:
            return next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:  # the quotation mark is itself a word, or part of one
            pass
    return line.split(separator)
