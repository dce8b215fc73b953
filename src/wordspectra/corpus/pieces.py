"""What reading starts from, and what it gives: inputs, and pieces of text."""

from collections.abc import Mapping
from enum import StrEnum
from types import MappingProxyType
from typing import Any, NamedTuple

from wordspectra.formats.text.margins import Margin
from wordspectra.formats.text.wrapping import SOFT_END

Value = int | float | str | None
Metadata = Mapping[str, list[Value]]

SAVED_CORPUS = "saved corpus"
PYTHON = "<python>"
DOCUMENT_END = b"\xff"  # no UTF-8 text holds it
SOFT_LINE_END = SOFT_END.encode()


class Skipped(StrEnum):
    """Why a file is passed over. None of these loses any text that was meant to be read."""

    HIDDEN = "hidden or system file"
    NOT_INCLUDED = "not matched by --include"
    DUPLICATE = "link or second name"
    LOOP = "link loop"
    METADATA = "table of metadata"
    STORED = "vectors or saved corpus"


class Input(NamedTuple):
    """Something to read. Unless it holds Python's own texts, it can be sent to a worker.

    Attributes:
        name: A path, a URL, "-" or "<python>".
        kind: What it is, such as "text", "CSV", "zip archive" or SAVED_CORPUS.
        size: Its stored bytes, or 0 where that is not known.
        text_size: The bytes that reading it will give, where that is known.
        mode: The permission bits of a local file.
        divisible: Whether a `span` of it can be read alone.
        span: The bytes to read, where not all. Each end moves on to a place where text may be cut.
        skipped: Why it is passed over, if it is.
        metadata: Its row of the table that `metadata=` names.
        margin: How it is unwrapped, if it is wrapped text.
        listed: Whether it was found in a folder or an archive, rather than named.
        content: Python's own texts or open file; or the inputs that make up an event log.
    """

    name: str
    kind: str
    size: int = 0
    text_size: int | None = None
    mode: int | None = None
    divisible: bool = False
    span: range | None = None
    skipped: str = ""
    metadata: Mapping[str, Value] | None = None
    margin: Margin | None = None
    listed: bool = False
    content: Any = None


class Piece(NamedTuple):
    """Some of the text of one file. A document may run over several pieces.

    Attributes:
        text: UTF-8 in the source's own spelling, with DOCUMENT_END after each document. A line end
            that only wraps a paragraph is SOFT_LINE_END.
        source: The file, archive member or "<python>" that it is from.
        kind: What that is, such as "text", "CSV" or "HTML".
        metadata: For each column, a value for each document that ends in this piece.
        cut: Whether the text is already tokens, with SEPARATOR between them.
        unordered: Whether each line is a basket, in which order means nothing.
        unwrapped: How many line ends were made soft.
        skipped: Why the source was passed over, if it was. There is then no text.
    """

    text: bytes
    source: str
    kind: str
    metadata: Metadata = MappingProxyType({})
    cut: bool = False
    unordered: bool = False
    unwrapped: int = 0
    skipped: str = ""
