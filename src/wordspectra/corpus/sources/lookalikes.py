"""Refusing what looks like text but is not: event logs, baskets, and a word a line."""

import re
from collections.abc import Iterable, Iterator
from statistics import mean

from wordspectra.corpus.pieces import DOCUMENT_END, PYTHON, Piece
from wordspectra.errors import WordspectraError
from wordspectra.formats.text.delimited import SEPARATORS
from wordspectra.formats.text.headers import is_usual_name
from wordspectra.formats.text.separators import find_separator, sample_rows, usual_width
from wordspectra.formats.text.streams import Stream
from wordspectra.formats.text.table import Table
from wordspectra.formats.text.tables import is_table
from wordspectra.options import Options
from wordspectra.tokens import SEPARATOR, Tokenizer

ITEM_COLUMN = re.compile(
    r"item|product|movie|film|song|track|artist|book|sku|asin|isbn|article|page|url|stock", re.I
)

_GROUP_COLUMN = re.compile(r"user|session|customer|member|visitor|order|basket|invoice", re.I)
_ITEM_WORDS = 3
_FEWEST_ROWS, _FEWEST_LINES = 5, 20
_SAMPLE = 1 << 14


def text_position(table: Table, options: Options) -> int:
    """Where the text of a table is, unless it looks like an event log."""
    column = options.get("column")
    try:
        position = table.text_position(column)
    except WordspectraError:
        cells = (cell for i in table.textual for cell in table.sample[i])
        if column is None and all(len(cell.split()) <= _ITEM_WORDS for cell in cells):
            raise _is_a_log(table) from None
        raise
    told = options.get("tokenizer") or options.get("separator") is not None
    if not told and len(table.columns) > 1 and _holds_items(table, position, column is not None):
        raise _is_a_log(table)
    return position


def _holds_items(table: Table, position: int, chosen: bool) -> bool:
    cells = [cell for cell in table.sample[position] if cell]
    has_lists = any(isinstance(value, list) for value in table.first_values[position])
    if len(cells) < _FEWEST_ROWS or has_lists or position == table.find("text"):
        return False
    # A sentence in a script without spaces is long.
    if all(re.fullmatch(r"[\w.:/@-]+", c) and (c.isascii() or len(c) < 8) for c in cells):
        return True
    words = mean(len(cell.split()) for cell in cells)
    recurs = words <= _ITEM_WORDS and len(set(cells)) < 0.8 * len(cells)
    named = ITEM_COLUMN.search(table.columns[position]) and any(
        map(_GROUP_COLUMN.search, table.columns)
    )
    return not chosen and (recurs or (bool(named) and words <= 2 * _ITEM_WORDS))


def _is_a_log(table: Table) -> WordspectraError:
    return WordspectraError(
        f"{table.path} has no column that is plainly text. If it is an event log, give --group-by "
        "(the user or session), --order-by (the time) and --column (the item); for a basket a "
        f"line, --separator; for short texts, --column alone; {table.listing()}"
    )


def check_not_baskets(stream: Stream) -> None:
    """Refuse lines of uneven length that hold short items with a separator between them."""
    sample = stream.sample[:_SAMPLE].rpartition("\n")[0]
    lines = sample.count("\n") + 1
    if lines < _FEWEST_ROWS - 1 or len(re.findall(r"[.!?。]\s", sample)) > lines / 5:
        return
    separator = find_separator(sample, SEPARATORS)
    # Distinct rows: in baskets items recur, and in a song whole lines.
    distinct = dict.fromkeys(tuple(filter(str.strip, r)) for r in sample_rows(sample, separator))
    rows = list(map(list, distinct))
    items = [item for row in rows for item in row]
    if usual_width(rows)[1] > 0.7 or len(items) < 1.5 * len(rows):
        return
    words = mean(len(item.split()) for item in items)
    is_prose = any(i.startswith(" ") for i in items) and len(
        {i.strip() for i in items}
    ) > 0.75 * len(items)
    has_header = any(map(is_usual_name, rows[0]))
    # Single words with tabs between them are sessions, and are read rightly as text.
    is_sessions = separator == "\t" and words == 1 and not is_table(stream.name)
    if words <= _ITEM_WORDS and not (is_prose or has_header or is_sessions):
        raise WordspectraError(
            f"{stream.name} looks like a basket of items on each line: give {_option(separator)}; "
            "or to read it as text, --no-paragraphs"
        )


def check_separator(stream: Stream, separator: str) -> None:
    """Refuse baskets that have another separator than the one that was given."""
    used = find_separator(stream.sample, SEPARATORS)
    if separator not in stream.sample and 2 * stream.sample.count(used) > stream.sample.count("\n"):
        raise WordspectraError(
            f"{stream.name} has no {separator!r} between its items: give {_option(used)}"
        )


def _option(separator: str) -> str:
    return "--separator 'tab'" if separator == "\t" else f"--separator '{separator}'"


def with_contexts(pieces: Iterable[Piece], options: Options) -> Iterator[Piece]:
    """The same pieces, but an error at their end if they have had a word a line throughout."""
    tokenizer = Tokenizer(pretokenized=bool(options.get("pretokenized")))
    pieces, lines, name = iter(pieces), 0, ""
    for piece in pieces:
        yield piece
        text = piece.text[:_SAMPLE].replace(DOCUMENT_END, b"\n").decode(errors="ignore")
        count = sum(bool(line.strip()) for line in text.split("\n"))
        words = count + text.count(SEPARATOR) if piece.cut else len(tokenizer(text))
        if words > 1.25 * count or (not piece.cut and len(text.encode()) > 30 * (count + 1)):
            yield from pieces
            return
        lines, name = lines + count, name or piece.source
    if lines >= _FEWEST_LINES:
        remedy = "give a sentence a line, or --paragraphs if blank lines end the sentences"
        if name == PYTHON:
            name, remedy = "the corpus", "pass sentences, or lists of words, not the words singly"
        if options.get("separator") is not None or options.get("group_by"):
            remedy = "check --separator or --group-by"
        raise WordspectraError(f"{name} has one word a line, so no word has a context: {remedy}")
