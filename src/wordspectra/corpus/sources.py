"""Everything that users call a corpus, as one stream of UTF-8 with the documents' ends marked."""

import os
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any

from wordspectra.corpus.pieces import SAVED_CORPUS, Input, Metadata, Piece
from wordspectra.corpus.shards import DOCUMENT_END, LINE_END
from wordspectra.errors import WordspectraError
from wordspectra.formats.container import is_container
from wordspectra.formats.text.remote import is_url, list_url
from wordspectra.formats.text.tables import is_table, read_text_column
from wordspectra.formats.text.textfile import (
    STANDARD_INPUT,
    Paths,
    read_chunks,
    whole_lines,
    zip_members,
)
from wordspectra.options import Options, Splitter
from wordspectra.tokens import SEPARATOR

SHARD_BYTES = 1 << 23
_BATCH_ITEMS = 256


def as_paths(source: Any) -> list[str] | None:
    """The paths that `source` names, or None where it holds the text itself."""
    if isinstance(source, str | os.PathLike):
        return [os.fspath(source)]
    if isinstance(source, list | tuple) and source:
        # Most, not all: one mistyped name must be reported, not learnt as a sentence.
        sample = source[:100]
        if isinstance(source, Paths) or 2 * sum(map(_names_a_file, sample)) >= len(sample):
            return [os.fspath(item) for item in source]
    return None


def _names_a_file(item: Any) -> bool:
    # Not a URL: a list of those may well be a log to learn from.
    return isinstance(item, os.PathLike) or (isinstance(item, str) and os.path.exists(item))  # noqa: PTH110


def list_files(path: str) -> list[str]:
    """The files that a path stands for, in a fixed order. Hidden files are passed over."""
    if path == STANDARD_INPUT:
        return [path]
    if is_url(path):
        return list_url(path)
    path = os.path.expanduser(path)  # noqa: PTH111
    if os.path.isdir(path):  # noqa: PTH112
        names = sorted(name for name in os.listdir(path) if not name.startswith("."))  # noqa: PTH208
        return [file for name in names for file in list_files(f"{path.rstrip('/')}/{name}")]
    if path.lower().endswith(".zip") and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return [f"{path}/{member}" for member in zip_members(archive)]
    if not os.path.exists(path) and ".zip/" not in path.lower():  # noqa: PTH110
        hint = "; to train on text itself, pass a list of strings" if " " in path else ""
        raise WordspectraError(f"no such file or folder: {path[:200]}{hint}")
    return [path]


def plain_size(path: str) -> int | None:
    """How many bytes reading a file will give, where that is known beforehand."""
    file = Path(path)
    packed = file.suffix.lower() in {".gz", ".bz2", ".xz", ".zst", ".zip", ".parquet"}
    return file.stat().st_size if not packed and file.is_file() else None


def file_pieces(
    path: str, *, encoding: str, column: str | None, splitter: Splitter | None
) -> Iterator[bytes]:
    """A text file as one document, or a table as a document for each record."""
    if is_table(path) or column is not None:
        for texts in read_text_column(path, column=column, encoding=encoding):
            yield _documents(texts, splitter)
        return
    chunks = read_chunks(path, encoding)
    if splitter is not None:
        chunks = (_split_lines(text, splitter) for text in whole_lines(chunks))
    yield from map(_utf8, chunks)
    yield DOCUMENT_END


def peek_items(source: Any) -> tuple[Iterator[Any], bool]:
    """The items of a Python corpus, and whether they are lists of tokens."""
    if isinstance(source, Mapping | bytes) or hasattr(source, "columns"):
        raise WordspectraError(
            f"cannot train on a {type(source).__name__}: pass its texts, such as one column"
        )
    if not isinstance(source, Iterable):
        raise WordspectraError(f"a corpus is a path or an iterable of texts, not {source!r}")
    items = (item for item in source if not _is_null(item))
    first = list(islice(items, 1))
    return chain(first, items), bool(first) and not isinstance(first[0], str)


def item_pieces(items: Iterator[Any], tokens: bool, splitter: Splitter | None) -> Iterator[bytes]:
    """A document for each text, or for each list of tokens."""
    while batch := list(islice(items, _BATCH_ITEMS)):
        try:
            if tokens:
                yield _documents([_join_tokens(item) for item in batch], None)
            else:
                yield _documents(batch, splitter)
        except (TypeError, AttributeError) as error:
            if splitter is not None:
                raise
            raise WordspectraError(
                "every item of a corpus must be a string, or every item a list of strings; "
                "convert the others with str()"
            ) from error


def _is_null(item: Any) -> bool:
    # NaN, and pandas' NA, which cannot be compared.
    return item is None or (isinstance(item, float) and item != item) or "NAType" in str(type(item))


def _join_tokens(tokens: Iterable[str]) -> str:
    if isinstance(tokens, str):
        raise TypeError("expected a list of tokens, not one string")
    return SEPARATOR.join(tokens)


def _documents(texts: list[str], splitter: Splitter | None) -> bytes:
    texts = [text.replace("\r\n", "\n").replace("\r", "\n") for text in texts]
    if splitter is not None:
        texts = [_split_lines(text, splitter) for text in texts]
    return DOCUMENT_END.join([*map(_utf8, texts), b""])


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "replace")  # half a surrogate pair is no part of a word


def _split_lines(text: str, splitter: Splitter) -> str:
    return "\n".join(_join_tokens(splitter(line)) if line else "" for line in text.split("\n"))


def shard_texts(pieces: Iterable[bytes], already_cut: bool) -> Iterator[bytes]:
    """Regroup a stream into shards, cut at a line's end where there is one, else between words."""
    held: list[bytes] = []
    size = 0
    for piece in pieces:
        while size + len(piece) > SHARD_BYTES:
            cut = cut_point(piece, SHARD_BYTES - size, already_cut)
            if cut == 0 and size + len(piece) <= 2 * SHARD_BYTES:
                break  # the gap may be in the next piece
            cut = cut or _character_start(piece, min(len(piece), SHARD_BYTES))
            yield b"".join([*held, piece[:cut]])
            held, size, piece = [], 0, piece[cut:]
        held.append(piece)
        size += len(piece)
    if size:
        yield b"".join(held)


def cut_point(piece: bytes, wanted: int, already_cut: bool) -> int:
    """Just after the first end, or failing that the first gap, from `wanted` on. 0 for none."""
    start = max(wanted, 0)
    gaps = [SEPARATOR.encode()] if already_cut else [b" ", b"\t"]
    for marks in ([LINE_END, DOCUMENT_END], gaps):
        found = [piece.find(mark, start, start + SHARD_BYTES) for mark in marks]
        if max(found) >= 0:
            return min(position for position in found if position >= 0) + 1
    return 0


def _character_start(piece: bytes, position: int) -> int:
    while position < len(piece) and piece[position] & 0xC0 == 0x80:
        position += 1
    return position


def survey(text: Any, options: Options) -> list[Input]:
    """What a corpus is made of, in reading order."""
    paths = as_paths(text)
    if paths is None:
        return [Input("<python>", "Python texts", content=text)]
    return [_described(file) for path in paths for file in list_files(path)]


def _described(path: str) -> Input:
    kind = SAVED_CORPUS if is_container(path) else "table" if is_table(path) else "text"
    if not Path(path).is_file():
        return Input(path, kind)
    status = Path(path).stat()
    return Input(path, kind, status.st_size, plain_size(path), status.st_mode & 0o777)


def read(inputs: Iterable[Input], options: Options) -> Iterator[Piece]:
    """The text of some inputs, none of which is a saved corpus."""
    splitter = options.get("tokenizer")
    for each in inputs:
        tokens, place = False, {"file": Path(each.name).name, "folder": Path(each.name).parent.name}
        if each.content is not None:
            items, tokens = peek_items(each.content)
            texts, place = item_pieces(items, tokens, splitter), {}
        else:
            encoding, column = options.get("encoding") or "utf-8", options.get("column")
            texts = file_pieces(each.name, encoding=encoding, column=column, splitter=splitter)
        for text in texts:
            ended = text.count(DOCUMENT_END)
            metadata: Metadata = {name: [value] * ended for name, value in place.items()}
            yield Piece(text, each.name, each.kind, metadata, tokens or splitter is not None)
