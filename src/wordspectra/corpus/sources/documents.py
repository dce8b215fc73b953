"""Texts, lists of tokens and baskets, as pieces."""

import csv
from collections.abc import Iterable, Iterator
from numbers import Real
from typing import Any

from wordspectra.corpus.pieces import DOCUMENT_END, SOFT_LINE_END, Input, Piece
from wordspectra.corpus.sources.files import file_margin
from wordspectra.errors import WordspectraError
from wordspectra.formats.text.margins import Margin
from wordspectra.formats.text.table import cell, is_null
from wordspectra.formats.text.textfile import unix_line_ends, whole_lines
from wordspectra.formats.text.wrapping import SOFT_END, unwrap, unwrap_blocks
from wordspectra.options import Options, Splitter
from wordspectra.tokens import SEPARATOR

_FEW_LINES = 12  # a text with fewer may not show its margin
_SAMPLE_TEXTS = 200
_UNLIMITED = 1 << 62


def prose_pieces(
    utf8: Iterator[bytes], source: Input, margin: Margin | None, splitter: Splitter | None
) -> Iterator[Piece]:
    """One long text, without its document's end."""
    if margin is None and splitter is None:
        yield from (Piece(text, source.name, source.kind) for text in utf8)
        return
    blocks = whole_lines(map(bytes.decode, utf8), source.name, _UNLIMITED)
    blocks = unwrap_blocks(blocks, margin) if margin else blocks
    for block in whole_lines(blocks, source.name, _UNLIMITED) if splitter else blocks:
        text = _utf8(_split(block, splitter) if splitter else block)
        soft_ends = block.count(SOFT_END)
        yield Piece(text, source.name, source.kind, cut=bool(splitter), unwrapped=soft_ends)


class Texts:
    """Makes a document of each text of a table or a list, a batch at a time.

    A text is unwrapped at its own margin, or if it is too short to show one, at that of the first.
    """

    def __init__(self, source: Input, first: list[str], options: Options) -> None:
        self._source, self._options = source, options
        several_lines = [text[:4000] for text in first[:_SAMPLE_TEXTS] if "\n" in text.strip()]
        self._usual = file_margin(unix_line_ends("\n\n".join(several_lines)), options)

    def piece(self, texts: list[str]) -> Piece:
        texts = [self._unwrapped(text) if "\n" in text or "\r" in text else text for text in texts]
        data = documents(texts)
        piece = Piece(
            data, self._source.name, self._source.kind, unwrapped=data.count(SOFT_LINE_END)
        )
        if splitter := self._options.get("tokenizer"):
            return piece._replace(text=documents(_split(t, splitter) for t in texts), cut=True)
        return piece

    def _unwrapped(self, text: str) -> str:
        text = unix_line_ends(text)
        margin = file_margin(text, self._options)
        if margin is None and self._usual and text.count("\n") < _FEW_LINES:
            fits = max(map(len, text.split("\n"))) <= 1.1 * self._usual.width
            margin = self._usual._replace(blank_lines=False) if fits else None
        return unwrap(text, margin) if margin else text


def documents(texts: Iterable[str]) -> bytes:
    return DOCUMENT_END.join([*map(_utf8, texts), b""])


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "replace")  # half a surrogate pair is no part of a word


def _split(text: str, splitter: Splitter) -> str:
    lines = text.replace(SOFT_END, " ").split("\n")
    return "\n".join(joined_tokens(splitter(line)) if line else "" for line in lines)


def joined_tokens(tokens: Any) -> str:
    """A line of tokens, which may be integer ids; or a line for each, if they are lists too."""
    if isinstance(tokens, str | bytes) or not isinstance(tokens, Iterable):
        raise WordspectraError(f"expected a list of tokens, not {tokens!r:.60}")
    tokens = tokens.tolist() if hasattr(tokens, "tolist") else list(tokens)
    try:
        return unix_line_ends(SEPARATOR.join(tokens))
    except TypeError:
        if all(isinstance(token, list) for token in tokens):
            return "\n".join(map(joined_tokens, tokens))
        return unix_line_ends(SEPARATOR.join(map(_token, tokens)))


def _token(token: Any) -> str:
    if not isinstance(token, str | Real) and not is_null(token):
        raise WordspectraError(
            f"a token must be a string or an integer, not {token!r:.60}: convert it with str()"
        )
    return cell(token)


def basket(items: Iterable[Any]) -> str:
    """The distinct items in sorted order, so that the order in which they came plays no part."""
    names = {" ".join((item if type(item) is str else _token(item)).split()) for item in items}
    return SEPARATOR.join(sorted(names - {""}))


def item_separator(options: Options) -> str | None:
    """What `separator` names. A tab, which is hard to type, may be given as a word."""
    separator = options.get("separator")
    if separator is not None and separator in '"\r\n':
        raise WordspectraError("--separator needs what stands between the items, such as a comma")
    return "\t" if separator in (r"\t", "tab") else separator


def basket_lines(text: str, separator: str) -> str:
    """Each line as a basket. An item that holds the separator is in quotes."""

    def items(line: str) -> list[str]:
        if '"' in line and len(separator) == 1:
            return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        return line.split(separator)

    return "\n".join(basket(items(line)) for line in unix_line_ends(text).split("\n"))
