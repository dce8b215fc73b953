"""The text of any input, by its kind."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import chain

from wordspectra.corpus.pieces import DOCUMENT_END, PYTHON, Input, Piece
from wordspectra.corpus.sources.documents import basket_lines, item_separator, prose_pieces
from wordspectra.corpus.sources.events import EVENT_LOG, session_pieces
from wordspectra.corpus.sources.files import asked_columns, file_margin, opened
from wordspectra.corpus.sources.lookalikes import check_not_baskets, check_separator, with_contexts
from wordspectra.corpus.sources.python import python_pieces, python_table
from wordspectra.corpus.sources.tabular import table_pieces
from wordspectra.formats.text.conll import conll_sentences
from wordspectra.formats.text.kinds import MARKUP, TABLES, Kind
from wordspectra.formats.text.spans import read_span
from wordspectra.formats.text.streams import Stream
from wordspectra.formats.text.table import Table
from wordspectra.formats.text.tables import read_table
from wordspectra.formats.text.textfile import STANDARD_INPUT, whole_lines
from wordspectra.options import Options

_LINES = (Kind.TEXT, Kind.CSV, Kind.TSV)


def read(inputs: Iterable[Input], options: Options) -> Iterator[Piece]:
    """The text of some inputs, none of which is a saved corpus."""
    return with_contexts((p for each in inputs for p in _input_pieces(each, options)), options)


def _input_pieces(source: Input, options: Options) -> Iterator[Piece]:
    if source.kind == EVENT_LOG:
        yield from _log_pieces(source, options)
        return
    for each, stream in opened([source], options):
        if each.skipped:
            yield _skip(each)
        elif each.span:
            yield from _with_file_metadata(_span_pieces(each, each.span), each)
        elif stream is None:
            yield from python_pieces(each, options)
        else:
            yield from _with_file_metadata(_file_pieces(each, stream, options), each)


def _skip(source: Input) -> Piece:
    return Piece(b"", source.name, source.kind, skipped=source.skipped)


def _log_pieces(log: Input, options: Options) -> Iterator[Piece]:
    skipped = []

    def tables() -> Iterator[Table]:
        for each, stream in opened(log.content, options):
            if each.skipped:
                skipped.append(_skip(each))
            elif stream is None:
                yield python_table(each)
            elif stream.sample.strip():
                yield _table(each, stream, options)

    yield from session_pieces(tables(), log.name, options)
    yield from skipped


def _table(source: Input, stream: Stream, options: Options) -> Table:
    return read_table(stream, Kind(source.kind), asked_columns(options), options.get("header"))


def _span_pieces(source: Input, span: range) -> Iterator[Piece]:
    utf8 = read_span(source.name, span, at_blank_lines=source.margin is not None)
    yield from prose_pieces(utf8, source, source.margin, None)
    if span.stop == source.size:
        yield Piece(DOCUMENT_END, source.name, source.kind)


def _file_pieces(source: Input, stream: Stream, options: Options) -> Iterator[Piece]:
    separator, column = item_separator(options), options.get("column")
    splitter = options.get("tokenizer")
    if source.kind in _LINES and column is None:
        if separator is not None:
            yield from _basket_pieces(source, stream, separator, bool(options.get("header")))
            return
        if all(options.get(name) is None for name in ("tokenizer", "header", "paragraphs")):
            check_not_baskets(stream)
    # Text that is piped in has no name to tell by, and no other input that the column may be for.
    if source.kind in TABLES or (source.name == STANDARD_INPUT and column is not None):
        yield from table_pieces(_table(source, stream, options), source, options)
        return
    utf8: Iterator[bytes]
    if source.kind in MARKUP:
        from wordspectra.formats.text.markup import markup_text

        as_declared = options.get("encoding") is None
        texts = filter(None, markup_text(stream, Kind(source.kind), as_declared))
        start = next(texts, "")
        utf8, margin = map(str.encode, chain([start], texts)), file_margin(start, options)
    elif source.kind == Kind.CONLL:
        sentences = conll_sentences(whole_lines(stream.chunks(), source.name))
        utf8, margin = map(str.encode, sentences), None
    else:
        utf8, margin = stream.utf8(), source.margin
    yield from prose_pieces(utf8, source, margin, splitter)
    yield Piece(DOCUMENT_END, source.name, source.kind, cut=splitter is not None)


def _basket_pieces(source: Input, stream: Stream, separator: str, header: bool) -> Iterator[Piece]:
    check_separator(stream, separator)
    piece = Piece(DOCUMENT_END, source.name, "basket", cut=True, unordered=True)
    for number, block in enumerate(whole_lines(stream.chunks(), source.name)):
        if number == 0:  # the lines stay, blank, so that the others keep their numbers
            block = re.sub(r"\A(?:sep=.(\n))?" + ".*" * header, r"\1", block)
        yield piece._replace(text=basket_lines(block, separator).encode())
    yield piece


def _with_file_metadata(pieces: Iterator[Piece], source: Input) -> Iterator[Piece]:
    """What is known of a file holds for each of its documents, unless a record says otherwise."""
    row = dict(source.metadata or {})
    if source.name not in (PYTHON, STANDARD_INPUT):
        *_, folder, file = _readable(os.path.abspath(source.name)).split(os.sep)  # noqa: PTH100, PTH206
        row = {"file": file, "folder": folder, **row}
    for piece in pieces:
        if piece.text.endswith(DOCUMENT_END):
            ended = piece.text.count(DOCUMENT_END)
            columns = {name: [v] * ended for name, v in row.items() if name not in piece.metadata}
            piece = piece._replace(metadata={**piece.metadata, **columns})
        yield piece


def _readable(name: str) -> str:
    return os.fsencode(name).decode(sys.getfilesystemencoding(), "replace")
