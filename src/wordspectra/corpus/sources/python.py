"""Corpora that are Python's own objects: texts, lists of tokens, records, frames and open files."""

import codecs
import io
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from functools import partial
from itertools import chain, islice
from typing import Any

from wordspectra.corpus.pieces import DOCUMENT_END, PYTHON, Input, Piece
from wordspectra.corpus.sources.file_metadata import metadata_columns
from wordspectra.corpus.sources.files import STREAM
from wordspectra.corpus.sources.paths import PATHS_SAMPLED, are_paths
from wordspectra.corpus.sources.tabular import piece_maker, table_pieces
from wordspectra.errors import WordspectraError
from wordspectra.formats.text.records import frame_table, is_frame, records_table
from wordspectra.formats.text.table import Table, is_null, typed
from wordspectra.options import Options

_FRAME, _RECORDS, _ITEMS = "data frame", "Python records", "Python texts"
_BATCH_ITEMS = 256


def python_input(source: Any) -> Input | list[str]:
    """The input that an object is; or if it turns out to yield paths, as a glob does, those."""
    if is_frame(source):
        return Input(PYTHON, _FRAME, content=source)
    if isinstance(source, io.IOBase):
        binary = _Encoded(source) if isinstance(source, io.TextIOBase) else source
        return Input(PYTHON, STREAM, content=partial(nullcontext, binary))
    if (
        isinstance(source, Mapping | bytes)
        or hasattr(source, "schema")
        or not isinstance(source, Iterable)
    ):
        raise WordspectraError(
            f"cannot read a {type(source).__name__}: a corpus is a path, a pandas or polars frame, "
            "or an iterable of texts, of token lists or of records"
        )
    items = iter(source)
    first = list(islice(items, PATHS_SAMPLED))
    items = chain(first, items)
    if are_paths(first):
        # A glob yields its paths in the file system's order, which differs between machines.
        paths = [str(item) for item in items]
        return sorted(paths) if isinstance(source, Iterator | set) else paths
    is_records = any(isinstance(item, Mapping) for item in first)
    return Input(PYTHON, _RECORDS if is_records else _ITEMS, content=items)


class _Encoded:
    """A file that is open as text, as UTF-8 with a byte-order mark, which no encoding overrides."""

    def __init__(self, file: io.TextIOBase) -> None:
        self._file, self._encoder = file, codecs.getincrementalencoder("utf-8-sig")("replace")

    def peek(self, _: int) -> bytes:
        return b""

    def read(self, size: int) -> bytes:
        return self._encoder.encode(self._file.read(size).removeprefix("\ufeff"))


def python_table(source: Input) -> Table:
    if source.kind == _FRAME:
        return frame_table("the frame", source.content)
    return records_table("the corpus", _batches(source.content))


def python_pieces(source: Input, options: Options) -> Iterator[Piece]:
    if source.kind != _ITEMS:
        if options.get("metadata") is not None:
            raise WordspectraError("a frame's own columns are its metadata: join --metadata to it")
        return table_pieces(python_table(source), source, options)
    if options.get("metadata") is None:
        return _item_pieces((item for item in source.content if not is_null(item)), source, options)
    return _described_by_position(source, options)


def _batches(items: Iterator[Any]) -> Iterator[list[Any]]:
    return iter(lambda: list(islice(items, _BATCH_ITEMS)), [])


def _item_pieces(items: Iterator[Any], source: Input, options: Options) -> Iterator[Piece]:
    batches = _batches(items)
    first = next(batches, [])
    piece = piece_maker(first, source, options)
    are_texts = any(isinstance(item, str) for item in [i for i in first if not is_null(i)][:1])
    for batch in chain([first], batches):
        for item in (item for item in batch if not (are_texts and isinstance(item, str))):
            is_list = isinstance(item, Iterable) and not isinstance(item, str)
            if not is_null(item) and (are_texts or not is_list):
                raise WordspectraError(
                    "every item of a corpus must be a string, or every item a list of tokens or "
                    f"of ids, but one is {item!r:.60}"
                )
        yield piece(batch)


def _described_by_position(source: Input, options: Options) -> Iterator[Piece]:
    """Texts have no file's name, so the metadata has a row for each in turn."""
    table, cells = metadata_columns(options)
    columns = dict(zip(table.columns, map(typed, cells), strict=True))
    rows, done = len(cells[0]), 0
    for piece in _item_pieces(source.content, source, options):
        start, done = done, done + piece.text.count(DOCUMENT_END)
        if done <= rows:
            yield piece._replace(metadata={name: v[start:done] for name, v in columns.items()})
    if done != rows:
        raise WordspectraError(f"{table.path} has {rows:,} rows for {done:,} texts: give one each")
