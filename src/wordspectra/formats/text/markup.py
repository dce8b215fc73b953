"""The running text of HTML and XML, as lxml parses it. Nothing outside the file is ever loaded."""

import re
from collections.abc import Iterator
from html.entities import html5

import webencodings
from lxml import etree

from wordspectra.errors import WordspectraError
from wordspectra.formats.text.kinds import Kind
from wordspectra.formats.text.streams import Stream

_DECLARED = re.compile(r"<(?:\?xml[^>]*encoding|meta[^>]*charset)\s*=\s*[\"']?([\w-]+)", re.I)
_ENTITY = re.compile(r"&(\w+;)")
_LONGEST_ENTITY = 40


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_BLOCKS = _names(
    "p div li dd dt td th tr h1 h2 h3 h4 h5 h6 hr pre blockquote title option "
    "head ab lg item cell row speaker stage"
)
_INLINE = _names(
    "a b i u em strong span font sub sup small big code abbr cite q wbr "
    "hi emph foreign name persname placename orgname date ref seg choice corr reg expan supplied "
    "unclear add c g pc"
)
_LINES = _names("br l")
_WITHIN_A_LINE = _INLINE | _LINES | _names("w lb pb cb img")
_NOT_TEXT = {
    "html": _names("head script style template noscript svg nav"),
    "tei": _names("note fw del figdesc desc"),
    "other": _names("script style docno"),
}
_UNCHOSEN = _names("sic abbr orig")  # within a TEI <choice>, the other reading is the editor's


class _Text:
    """A parser target that collects text, with a blank line after each block.

    An element that is not known to be a block or inline starts a block, unless it follows some of
    its parent's own text.
    """

    def __init__(self, is_html: bool) -> None:
        self._dialect = "html" if is_html else "other"
        self._parts: list[str] = []
        self._open: list[str] = []
        self._has_text = [False]  # for the document, and each element that is open
        self._hidden_from: int | None = None
        self._joining = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition("}")[2].lower()
        if not self._open and name in ("tei", "tei.2", "teicorpus"):
            self._dialect = "tei"
        unchosen = name in _UNCHOSEN and self._open[-1:] == ["choice"]
        if self._hidden_from is None and (name in _NOT_TEXT[self._dialect] or unchosen):
            self._hidden_from = len(self._open)
        if attributes.get("break") == "no":  # a line or a page ends inside a word
            self._parts[-1:] = [part.rstrip().removesuffix("-") for part in self._parts[-1:]]
            self._joining = True
        elif name in _BLOCKS or not (name in _WITHIN_A_LINE or self._has_text[-1]):
            self._add("\n\n")
        elif name not in _INLINE:
            self._add(" ")
        self._open.append(name)
        self._has_text.append(False)

    def end(self, _: str) -> None:
        name = self._open[-1]
        if name not in _INLINE and not self._joining:
            self._add("\n\n" if name in _BLOCKS else "\n" if name in _LINES else " ")
        self._open.pop()
        self._has_text.pop()
        if self._hidden_from == len(self._open):
            self._hidden_from = None

    def data(self, text: str) -> None:
        if self._joining:
            text = text.lstrip()
        if text.strip():
            self._has_text[-1], self._joining = True, False
        keeps_lines = self._dialect == "other" or "pre" in self._open
        self._add(text if keeps_lines else re.sub(r"\s+", " ", text))

    def _add(self, text: str) -> None:
        in_body = self._dialect != "tei" or "body" in self._open
        if text and in_body and self._hidden_from is None:
            self._parts.append(text)

    def close(self) -> None:
        self._parts.append("")

    def take(self) -> str:
        """The text so far, but for its last part, which what follows may still change."""
        text = "".join(self._parts[:-1]).replace("\r", "\n")
        del self._parts[:-1]
        return re.sub(r"\n\s*\n", "\n\n", text)


def markup_text(stream: Stream, kind: Kind, as_declared: bool) -> Iterator[str]:
    """The text of an HTML, XML or SGML file, cut anywhere. Of TEI, that of the body.

    With `as_declared`, an encoding that the file declares takes the place of the stream's.
    """
    declared = _DECLARED.search(stream.sample[:2000])
    codec = webencodings.lookup(declared[1]) if declared else None
    if codec and as_declared and not codec.name.startswith("utf-16"):
        stream.encoding = codec.codec_info.name
    text = _Text(kind == Kind.HTML)
    settings = {"target": text, "encoding": "utf-8", "no_network": True, "huge_tree": True}
    if kind == Kind.XML:
        parser = etree.XMLParser(resolve_entities="internal", **settings)
    else:
        parser = etree.HTMLParser(**settings)
    chunks = _without_html_entities(stream.chunks()) if kind == Kind.XML else stream.chunks()
    try:
        for number, chunk in enumerate(chunks):
            parser.feed((chunk if number else chunk.lstrip()).encode())
            yield text.take()
        parser.close()
    except etree.XMLSyntaxError as error:
        raise WordspectraError(
            f"{stream.name} is not well-formed XML ({error.msg}): mend it, or copy it again"
        ) from None
    yield text.take()


def _without_html_entities(chunks: Iterator[str]) -> Iterator[str]:
    """XML leaves `&eacute;` to a DTD, which is never loaded. Write it as a number."""

    def numbered(entity: re.Match[str]) -> str:
        return "".join(f"&#{ord(each)};" for each in html5.get(entity[1], "")) or entity[0]

    held = ""
    for chunk in chunks:
        text = held + chunk
        cut = text.rfind("&", -_LONGEST_ENTITY)
        text, held = (text[:cut], text[cut:]) if cut >= 0 else (text, "")
        yield _ENTITY.sub(numbered, text)
    yield _ENTITY.sub(numbered, held)
