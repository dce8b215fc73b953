"""CSV and TSV as people save them: which separator, whether quoted, whether there is a header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from statistics import mean
from typing import Literal

from wordspectra.errors import WordspectraError, warn
from wordspectra.runtime.atomic import PathLike

Row = list[str]

MAX_FIELD_CHARACTERS = 1 << 30
_NAME_WORDS = 3
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 1 << 18
_BATCH_CHARACTERS = 1 << 20
_NUMBER = re.compile(r"\s*[-+]?[\d.,:/ -]*\d(e[-+]?\d+)?%?\s*", re.IGNORECASE)
_USUAL_NAMES = {
    "text",
    "label",
    "sentence",
    "review",
    "sentiment",
    "title",
    "body",
    "content",
    "id",
}


def is_numeric(cell: str) -> bool:
    """Whether a cell is a number, or a date or time in digits."""
    return len(cell) < 40 and bool(_NUMBER.fullmatch(cell))


def read_delimited(
    blocks: Iterator[str], path: PathLike, separators: str, names: Iterable[str]
) -> tuple[Row | None, Iterator[list[Row]]]:
    """The header, if any, and batches of equally wide rows, from `blocks` of whole lines.

    A first row that holds one of `names` is a header.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FIELD_CHARACTERS))
    start = next(blocks)
    separator = _separator(start[:_SAMPLE_CHARACTERS], separators)
    batches = _split(chain([start], blocks), separator, path)
    rows = next(filter(None, batches), [])
    if not rows:
        raise WordspectraError(f"{path} is empty")
    header, rows = _take_header(rows, {name.lower() for name in names} | _USUAL_NAMES)
    sample = rows[:_SAMPLE_ROWS]
    width = len(header) if header else _usual_width(sample)[0]
    lengths = [sum(len(row[i]) for row in sample if i < len(row)) for i in range(width)]
    glue = separator if lengths[-1] == max(lengths) else None
    return header, _squared(chain([rows], batches), width, glue, path)


def _usual_width(rows: list[Row]) -> tuple[int, float]:
    """The commonest number of cells, and the share of rows that have it."""
    width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (1, 0)
    return width, count / max(len(rows), 1)


def _separator(sample: str, candidates: str) -> str:
    """The candidate that cuts the most rows into equally many cells. The first is expected."""

    def merit(separator: str) -> tuple[bool, float, int]:
        rows = list(
            islice(filter(None, csv.reader(_lines(sample), delimiter=separator)), _SAMPLE_ROWS)
        )
        width, share = _usual_width(rows)
        # In prose a space follows each comma; after a separator it seldom does.
        spaced = any(cell.startswith(" ") for row in rows for cell in row[1:])
        return width > 1, round(share, 1) - spaced / 4, width

    best = max(candidates, key=merit)
    # A TSV of one column is prose, unless every line plainly says otherwise.
    return "\t" if candidates[0] == "\t" and ("\t" in sample or merit(best)[1] < 1) else best


def _lines(text: str) -> Iterator[str]:
    return io.StringIO(text, newline="\n")


def _split(blocks: Iterator[str], separator: str, path: PathLike) -> Iterator[list[Row]]:
    """Batches of rows that are not blank. TSV is taken as quoted only on evidence."""
    lines_before = 0
    may_be_quoted = True
    for block in blocks:
        if may_be_quoted and _opens_quote(block, separator):
            following = next(blocks, "")
            block += following
            quoting = _tsv_quoting(block, whole=not following) if separator == "\t" else "certain"
            if quoting == "certain":
                yield from _split_quoted(chain([block], blocks), separator, path, lines_before)
                return
            if quoting == "possible":
                yield from _split_quoted([block], separator, path, lines_before)
                lines_before += block.count("\n")
                continue
            may_be_quoted = False
        lines = block.split("\n")
        lines_before += len(lines) - 1
        yield [line.split(separator) for line in lines if line.strip(f" {separator}")]


def _opens_quote(text: str, separator: str) -> bool:
    starts = (f'{separator}"', f'{separator} "', '\n"')
    return '"' in text and (text.startswith('"') or any(start in text for start in starts))


def _tsv_quoting(text: str, whole: bool) -> Literal["none", "possible", "certain"]:
    """Whether a quoting writer made this TSV, or its quotes are just part of the text."""
    tabs = [line.count("\t") for line in text.split("\n") if line]
    records = 0
    try:
        for row in csv.reader(_lines(text), delimiter="\t", strict=True):
            records += bool(row)
    except csv.Error as error:
        if whole or "end of data" not in str(error):
            return "none"
    if re.search(r'[^\t\n]""[^\t\n]', text):  # an escaped quote
        return "certain"
    if records == len(tabs):
        return "possible"
    # Lines that each have every column are records, even if stray quotes would join them.
    return "none" if min(tabs) == max(tabs) > 0 else "certain"


def _split_quoted(
    blocks: Iterable[str], separator: str, path: PathLike, lines_before: int
) -> Iterator[list[Row]]:
    lines = chain.from_iterable(map(_lines, blocks))
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    batch: list[Row] = []
    size = finished = 0
    try:
        for row in reader:
            finished = reader.line_num
            if length := sum(map(len, row)):
                batch.append(row)
                size += length + len(row)
            if size >= _BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
    except csv.Error as error:
        raise WordspectraError(
            f"{path}, line {lines_before + finished + 1}: a quoted field does not end properly "
            f'({error}); close it, and write each " inside it as ""'
        ) from None
    yield batch


def _take_header(rows: list[Row], names: set[str]) -> tuple[Row | None, list[Row]]:
    """Split off the header, and any title above it."""

    def filled(row: Row) -> int:
        return sum(bool(cell.strip()) for cell in row)

    titles = 0
    if rows[0][0].strip().lower() not in names and max(map(filled, rows[:_SAMPLE_ROWS])) > 1:
        titles = next(place for place, row in enumerate(rows) if filled(row) > 1)
    for place in dict.fromkeys([titles, 0]):
        first = [cell.strip() for cell in rows[place]]
        if _is_header(first, rows[place + 1 : place + _SAMPLE_ROWS], names):
            return first, rows[place + 1 :]
    return None, rows


def _is_header(first: Row, body: list[Row], names: set[str]) -> bool:
    if names & {cell.lower() for cell in first}:
        return True
    columns = [
        (name, cells)
        for i, name in enumerate(first)
        if name and (cells := [row[i].strip() for row in body if i < len(row) and row[i].strip()])
    ]
    if any(len(name.split()) > _NAME_WORDS and not name.endswith("?") for name in first):
        return False
    if any(all(map(is_numeric, cells)) and not is_numeric(name) for name, cells in columns):
        return True
    if any(is_numeric(name) or name in cells for name, cells in columns):
        return False
    return any(
        mean(len(cell.split()) for cell in cells) >= 2 * len(name.split())
        for name, cells in columns
    ) and not any(name.endswith((".", "!", "?")) for name in first)


def _squared(
    batches: Iterable[list[Row]], width: int, glue: str | None, path: PathLike
) -> Iterator[list[Row]]:
    """Give each row `width` cells. With `glue`, the last column is text and takes any surplus."""
    records = 0
    short = []
    for rows in batches:
        if set(map(len, rows)) - {width}:
            for number, row in enumerate(rows, records + 1):
                while len(row) > width and not row[-1].strip():
                    row.pop()
                if len(row) < width:
                    short.append(number)
                    row += [""] * (width - len(row))
                elif len(row) > width and glue:
                    row[width - 1 :] = [glue.join(row[width - 1 :])]
                elif len(row) > width:
                    raise WordspectraError(
                        f"{path}, record {number} ({row[0][:30]!r}...) has {len(row)} fields, not "
                        f"{width}: put quotes around any text that holds the separator"
                    )
        records += len(rows)
        yield rows
    if short:
        warn(
            f"{path}: {len(short):,} record(s), from record {short[0]}, have fewer than {width} "
            "fields; the missing ones are read as empty"
        )
