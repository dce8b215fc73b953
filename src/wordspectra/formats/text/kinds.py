"""The one step that decides what a file is, from its content and then from its name."""

import re
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path

from wordspectra.errors import WordspectraError
from wordspectra.formats.text.conll import is_conll
from wordspectra.formats.text.delimited import is_delimited
from wordspectra.formats.text.json_records import is_json
from wordspectra.formats.text.streams import Stream
from wordspectra.formats.text.textfile import HTML_START, check_is_text, content_suffix


class Kind(StrEnum):
    TEXT = "text"
    CSV = "CSV"
    TSV = "TSV"
    JSON = "JSON"
    PARQUET = "Parquet"
    HTML = "HTML"
    XML = "XML"
    SGML = "SGML"
    CONLL = "CoNLL"
    ZIP = "zip archive"
    TAR = "tar archive"
    SAFETENSORS = "safetensors file"
    VECTORS = "file of vectors"


TABLES = {Kind.CSV, Kind.TSV, Kind.JSON, Kind.PARQUET}
MARKUP = {Kind.HTML, Kind.XML, Kind.SGML}
ARCHIVES = {Kind.ZIP, Kind.TAR}
KIND_OF_SUFFIX = {
    ".csv": Kind.CSV,
    ".tsv": Kind.TSV,
    ".parquet": Kind.PARQUET,
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), Kind.JSON),
    **dict.fromkeys((".html", ".htm", ".xhtml"), Kind.HTML),
    **dict.fromkeys((".xml", ".tei"), Kind.XML),
    **dict.fromkeys((".sgm", ".sgml"), Kind.SGML),
}
CHOOSE_OTHERS = "leave it out, or choose a folder's files with --include '*.txt'"

_LOOKED_AT = 1 << 14
_CONVERT = "save its text as .txt"
_EXPORT = "export it as CSV"
# A first match decides: documents that are zip archives inside come before archives.
_SIGNATURES: dict[bytes, Kind | tuple[str, str]] = {
    rb"PK\x03\x04.{26}(\[Content_Types\]\.xml|_rels/|docProps/|word/|xl/|ppt/|mimetype)": (
        "an office document or an e-book",
        "save it as plain text or CSV",
    ),
    rb"PK(\x03\x04|\x05\x06)": Kind.ZIP,
    rb".{257}ustar(\0|  \0)": Kind.TAR,
    rb"PAR1[\0-\x1f]": Kind.PARQUET,
    rb".{4}\0\0\0\0\{": Kind.SAFETENSORS,
    rb"\xba\x16O/": Kind.VECTORS,  # fastText
    rb"\d+ \d+\r?\n[^ \n]+ .{0,1200}?[\0-\x08\x0e-\x1f]": Kind.VECTORS,  # word2vec's binary
    rb"%PDF-": ("a PDF", "extract its text, with pdftotext for one"),
    rb"\{\\rtf": ("an RTF document", _CONVERT),
    rb"%!PS": ("a PostScript document", _CONVERT),
    rb"\xd0\xcf\x11\xe0": ("an old Word or Excel file", "save it as plain text or CSV"),
    rb"\x89PNG": ("a PNG image", ""),
    rb"\xff\xd8\xff": ("a JPEG image", ""),
    rb"GIF8[79]a|II\*\0|MM\0\*": ("an image", ""),
    rb"RIFF.{4}(WAVE|WEBP|AVI )|ID3[\2-\4]|OggS\0|fLaC\0|\0.{3}ftyp": ("a media file", ""),
    rb"7z\xbc\xaf|Rar!\x1a": ("a 7z or RAR archive", "unpack it"),
    rb"SQLite format 3\0": ("an SQLite database", _EXPORT),
    rb"ARROW1\0|\xff\xff\xff\xff": ("an Arrow file", "export it as Parquet"),
    rb"RD[XA][23]\n|X\n\0\0\0": ("an R data file", _EXPORT),
    rb"\x80[\2-\5]": ("a Python pickle", "pass its texts from Python"),
    rb"\x93NUMPY": ("a NumPy array", "pass its texts from Python"),
    rb"WARC/\d": ("a web archive", "extract its pages"),
    rb"version https://git-lfs": ("a Git LFS pointer", "fetch the file itself with git lfs pull"),
    rb"\s*(<\?xml[^>]*>\s*)?<mediawiki\b": ("a MediaWiki dump", "run WikiExtractor on it"),
    rb"\[?\{'[^'\n]+': ": ("a print-out of Python's dictionaries", "write them with json.dumps"),
}
_SIGNATURE = re.compile(
    b"|".join(b"(?P<n%d>%s)" % numbered for numbered in enumerate(_SIGNATURES)), re.DOTALL
)
# Text whose markup would be learnt as words.
_REFUSED_SUFFIXES = {
    ".tex": "LaTeX source",
    ".ipynb": "a notebook",
    ".vrt": "a corpus in vertical format",
    ".svg": "an image",
    **dict.fromkeys((".srt", ".vtt"), "a file of subtitles"),
    **dict.fromkeys((".eml", ".mbox"), "mail with its headers"),
    **dict.fromkeys((".docx", ".xlsx", ".pptx", ".odt", ".ods"), "an office document"),
}
_XML_START = re.compile(r"\s*(?:<\?xml\b|<!DOCTYPE\b|<(?:TEI|teiCorpus)\b|<[\w:.-]+\s[^>]*xmlns)")
# Not <s>, which language models' corpora put around each sentence.
_FIRST_TAG = re.compile(r"\s*<(?!s>)([A-Za-z][\w:.-]*)(\s+[\w:.-]+=[\"'][^>]*)?>")
_FLOAT = r"[-+]?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?"
# Whole numbers alone are a session of ids. Only the first row of vectors may be all zeros.
_VECTOR_ROW = rf"(?:\S++(?: 0)++ ?\n)?\S++(?=[-+\de ]*\.\d)(?: {_FLOAT}){{2,}}+ ?\n"
_VECTORS = re.compile(rf"\d+ \d+ ?\n{_VECTOR_ROW}|(?:{_VECTOR_ROW}){{2}}")


def identify(stream: Stream, columns: Sequence[str] = ()) -> Kind:
    """What a file is. `columns` are those that the user has asked for, should it be a table.

    Raises:
        WordspectraError: If it is something whose text cannot be read, which is then named.
    """
    suffix = content_suffix(stream.name)
    signature = _SIGNATURE.match(stream.start)
    found = list(_SIGNATURES.values())[int(str(signature.lastgroup)[1:])] if signature else None
    if suffix in _REFUSED_SUFFIXES:
        found = (_REFUSED_SUFFIXES[suffix], _CONVERT)
    if isinstance(found, tuple):
        remedies = "; or ".join(filter(None, [found[1], CHOOSE_OTHERS]))
        raise WordspectraError(f"{stream.name} is {found[0]}: {remedies}")
    return found or _text_kind(stream, suffix, columns)


def _text_kind(stream: Stream, suffix: str, columns: Sequence[str]) -> Kind:
    start, named = stream.sample[:_LOOKED_AT], KIND_OF_SUFFIX.get(suffix)
    if not start.strip():
        return Kind.TEXT
    # A page under a name that promises something else is what a failed download leaves.
    promised = named in TABLES or suffix in (".txt", ".tar", ".tgz")
    packed = not suffix and Path(stream.name).suffix
    if HTML_START.match(start) and not promised and not packed:
        return Kind.HTML
    try:
        check_is_text(start, stream.name)
    except WordspectraError as error:
        remedy = "name it .html to read it as a page" if HTML_START.match(start) else CHOOSE_OTHERS
        raise WordspectraError(f"{error.args[0]}; or {remedy}") from None
    if _XML_START.match(start):
        return Kind.HTML if re.search(r"<html\b", start[:1000]) else Kind.XML
    if is_json(start):
        return Kind.JSON
    if _VECTORS.match(stream.sample):
        return Kind.VECTORS
    if is_conll(start):
        return Kind.CONLL
    tag = None if named in (*TABLES, Kind.HTML) else _FIRST_TAG.match(start)
    if tag and (tag[2] or f"</{tag[1]}>" in stream.sample):
        has_one_root = not re.search(rf"<{re.escape(tag[1])}[\s>]", stream.sample[tag.end() :])
        return Kind.XML if named == Kind.XML and has_one_root else Kind.SGML
    if named is None and is_delimited(start, columns):
        return Kind.TSV if "\t" in start else Kind.CSV
    return named or Kind.TEXT
