"""A table as a corpus: a document for each record, with its other columns as metadata."""

import ast
import re
from collections.abc import Callable, Iterator
from statistics import mean
from typing import Any

from wordspectra.corpus.pieces import Input, Piece
from wordspectra.corpus.sources.documents import (
    Texts,
    basket,
    basket_lines,
    documents,
    item_separator,
    joined_tokens,
)
from wordspectra.corpus.sources.lookalikes import text_position
from wordspectra.formats.text.table import Table, cell, is_null, strings, typed
from wordspectra.options import Options

_LONGEST_METADATA = 500  # a column of longer cells is another text
_SENTENCE_WORDS = 12
_PRINTED_LIST = re.compile(r"""\[(?:\]|(['"]).*\1\]|\d+(?:, ?\d+)*\])""", re.DOTALL)


def table_pieces(table: Table, source: Input, options: Options) -> Iterator[Piece]:
    position = text_position(table, options)
    others = [
        i
        for i, cells in enumerate(table.sample)
        if i != position
        and not any(isinstance(value, list) for value in table.first_values[i])
        and mean([*map(len, cells), 0]) < _LONGEST_METADATA
    ]
    content = _content_of(table.first_values[position])
    piece = piece_maker(content(table.first_values[position]), source, options)
    for texts, *columns in table.values([position, *others]):
        metadata = {table.columns[i]: typed(c) for i, c in zip(others, columns, strict=True)}
        yield piece(content(texts))._replace(metadata=metadata)


def piece_maker(first: list[Any], source: Input, options: Options) -> Callable[[list[Any]], Piece]:
    """What makes documents of values like the `first`: texts, lists of tokens, or baskets."""
    sample = [value for value in first if not _is_blank(value)]
    separator = item_separator(options)

    def lines(join: Callable[[Any], str], unordered: bool) -> Callable[[list[Any]], Piece]:
        return lambda values: Piece(
            documents("" if _is_blank(v) else join(v) for v in values),
            source.name,
            source.kind,
            cut=True,
            unordered=unordered,
        )

    has_lists = any(not isinstance(value, str | bytes | int | float) for value in sample[:1])
    if has_lists:
        are_baskets = separator is not None or isinstance(sample[0], set | frozenset)
        return lines(basket if are_baskets else joined_tokens, are_baskets)
    if separator is not None:
        return lines(lambda value: basket_lines(cell(value), separator), unordered=True)
    texts = Texts(source, strings(sample), options)
    return lambda values: texts.piece(strings(values))


def _content_of(first: list[Any]) -> Callable[[list[Any]], list[Any]]:
    """What turns cells like the `first` into the texts or the lists of tokens that they hold."""
    filled = [value for value in first if not _is_blank(value)]
    if filled and all(isinstance(v, str) and _PRINTED_LIST.fullmatch(v) for v in filled):
        # pandas writes a column of lists into CSV as Python would print them.
        return lambda cells: list(map(_parsed, cells))
    return (lambda cells: list(map(_paragraphs, cells))) if _are_sentences(first) else list


def _is_blank(value: Any) -> bool:
    return is_null(value) or (isinstance(value, str) and not value)


def _parsed(printed: Any) -> Any:
    try:
        return ast.literal_eval(printed)
    except ValueError, SyntaxError, MemoryError, RecursionError:
        return printed


def _are_sentences(sample: list[Any]) -> bool:
    """Whether lists hold the turns or paragraphs of a text, and not tokens or items."""
    items = [i for v in sample if isinstance(v, list) for i in v[:20] if isinstance(i, str)]
    if not items:
        return False
    ended = mean(item.endswith((".", "?", "!")) and " " in item for item in items)
    return ended > 0.3 or mean(len(item.split()) for item in items) > _SENTENCE_WORDS


def _paragraphs(value: Any) -> str:
    return "\n\n".join(strings(value)) if isinstance(value, list) else cell(value)
