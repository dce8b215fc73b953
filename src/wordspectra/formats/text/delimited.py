"""CSV and TSV as people save them: quoted or not, with rows of uneven width."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Literal

from wordspectra.errors import WordspectraError, warn
from wordspectra.formats.text.headers import is_usual_name, take_header
from wordspectra.formats.text.separators import (
    SAMPLE_ROWS,
    Row,
    find_separator,
    lines_of,
    sample_rows,
    usual_width,
)
from wordspectra.formats.text.textfile import MAX_RECORD_CHARACTERS
from wordspectra.runtime.atomic import PathLike

SEPARATORS = ",;\t|"

_SAMPLE_CHARACTERS = 1 << 18
_BATCH_CHARACTERS = 1 << 20
_TIMESTAMP = re.compile(r"[89]\d{8}|1\d{9}(?:\d{3})?")  # since 1995, in seconds or milliseconds
_FIELD_END = re.compile(rf"[{SEPARATORS}]")


def is_delimited(start: str, columns: Sequence[str]) -> bool:
    """Whether a file is a table although its name does not say so.

    Its rows must be equally wide; and it must have a header, or be a log of ids and timestamps,
    unless `columns` were asked for.
    """
    first = [cell.strip('" ').lower() for cell in _FIELD_END.split(start.partition("\n")[0][:999])]
    if any(column.lower() in first for column in columns):
        return True
    has_header = len(first) > 1 and ("text" in first or sum(map(is_usual_name, first)) > 1)
    has_time = len(first) > 2 and any(map(_TIMESTAMP.fullmatch, first))
    if not (columns or has_header or (has_time and " " not in "".join(first))):
        return False
    rows = sample_rows(start, find_separator(start, SEPARATORS))
    width, share = usual_width(rows[:-1] or rows)
    return width > 1 and share >= 0.9 and not any(row[-1].startswith(" ") for row in rows)


def read_delimited(
    blocks: Iterator[str], path: PathLike, *, tabs: bool, names: Iterable[str], header: bool | None
) -> tuple[Row | None, Iterator[list[Row]]]:
    """The header, if any, and batches of equally wide rows, from `blocks` of whole lines.

    `tabs` are expected as the separator. A first row that holds one of `names` is a header.
    """
    start = next(blocks, "")
    sample = start[:_SAMPLE_CHARACTERS]
    separator = find_separator(sample, SEPARATORS)
    # A TSV of one column is prose, unless every line plainly says otherwise.
    if tabs and ("\t" in sample or not is_delimited(sample, ["1"])):
        separator = "\t"
    batches = split_rows(chain([start], blocks), separator, path)
    rows = next(filter(None, batches), [])
    if not rows:
        raise WordspectraError(f"{path} is empty")
    if len(rows) < SAMPLE_ROWS:
        rows += next(batches, [])
    first, rows = take_header(rows, path, names, header)
    width = len(first) if first else usual_width(rows[:SAMPLE_ROWS])[0]
    lengths = [sum(len(row[i]) for row in rows[:SAMPLE_ROWS] if i < len(row)) for i in range(width)]
    glue = separator if lengths[-1] == max(lengths) else None
    batches = chain([rows], batches)
    if first and len(first) > 1:  # files that were joined end to end repeat their header
        batches = ([row for row in rows if row != first] for rows in batches)
    return first, _squared(batches, width, glue, path)


def split_rows(blocks: Iterator[str], separator: str, path: PathLike) -> Iterator[list[Row]]:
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
        for row in csv.reader(lines_of(text), delimiter="\t", strict=True):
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
    lines = chain.from_iterable(map(lines_of, blocks))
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
        fault = f"does not end properly ({error})"
        if "limit" in str(error):
            fault = f"is longer than the limit of {MAX_RECORD_CHARACTERS >> 20} MB"
        raise WordspectraError(
            f"{path}, line {lines_before + finished + 1}: a quoted field {fault}; "
            'close it, and write each " inside it as ""'
        ) from None
    yield batch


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
