"""Opening users' files: compression, zip members, standard input, encodings and line ends."""

import codecs
import io
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO, cast

import webencodings
from xopen import xopen

from wordspectra.errors import WordspectraError
from wordspectra.formats.text.litter import is_litter
from wordspectra.formats.text.remote import is_url, open_url
from wordspectra.runtime.atomic import PathLike

STANDARD_INPUT = "-"
ENCODING = "utf-8"
MAX_RECORD_CHARACTERS = 64 << 20
READ_BYTES = 1 << 20
HTML_START = re.compile(r"\s*(?:<!--.*?-->\s*)*+<(?:!doctype\s+html|html|head)\b", re.I | re.S)

_PACKED = r"\.(?:gz|bz2|xz|zst|zip)"
_CONTENT_SUFFIX = re.compile(rf"(?!{_PACKED}\b)(?<=[^/\\])(\.[^./\\]+)(?:{_PACKED})*$")
_COMPRESSION = re.compile(
    rb"(?P<gz>\x1f\x8b)|(?P<bz2>BZh[1-9](?:1AY&|\x17rE8))|(?P<xz>\xfd7zXZ)|(?P<zst>\x28\xb5/\xfd)"
)
_CHECKED_BYTES = 1 << 13  # a short stretch is often all ASCII, which decodes much faster


class Paths(list[str]):
    """Strings that are known to name files, where a plain list might hold texts."""


def content_suffix(path: PathLike) -> str:
    """The extension that says what is inside: `.csv` for `Reviews.CSV.gz`."""
    found = _CONTENT_SUFFIX.search(str(path).lower())
    return found[1] if found else ""


@contextmanager
def open_bytes(path: PathLike) -> Iterator[BinaryIO]:
    """As `open_stored`, decompressed."""
    with open_stored(path) as stored, decompressed(stored) as file:
        yield file


@contextmanager
def decompressed(stored: BinaryIO) -> Iterator[BinaryIO]:
    """What a compressed file holds, or else the file itself. Its name plays no part."""
    if hasattr(stored, "peek"):
        start = stored.peek(8)
    else:
        start = stored.read(8)
        stored.seek(-len(start), io.SEEK_CUR)
    if compression := _COMPRESSION.match(start):
        with xopen(stored, "rb", threads=0, format=compression.lastgroup) as file:
            yield file
    else:
        yield stored


@contextmanager
def open_stored(path: PathLike) -> Iterator[BinaryIO]:
    """The bytes of a file, a URL, `-`, or a member named as `archive.zip/member`."""
    with naming_failures(path), ExitStack() as stack:
        if path == STANDARD_INPUT:
            yield sys.stdin.buffer
        elif is_url(path):
            yield stack.enter_context(open_url(str(path)))
        else:
            yield _open_local(Path(path).expanduser(), stack)


@contextmanager
def naming_failures(name: PathLike) -> Iterator[None]:
    """Turn what goes wrong in reading or unpacking a file into a message that names it."""
    try:
        yield
    except OSError as error:
        raise WordspectraError(f"cannot read {name}: {error.strerror or error}") from error
    except Exception as error:
        # Each decompressor, and each of xopen's faster stand-ins, has an error class of its own.
        damaged = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
        library = type(error).__module__.lower()
        if isinstance(error, damaged) or any(n in library for n in ("zstd", "zip", "isal", "zlib")):
            raise WordspectraError(
                f"{name} is damaged or cut short ({error}): copy or download it again"
            ) from error
        raise


def _open_local(path: Path, stack: ExitStack) -> BinaryIO:
    parts = (path, *path.parents) if ".zip" in str(path).lower() else ()
    zips = (part for part in parts if part.suffix.lower() == ".zip")
    archive_path = next((part for part in zips if part.is_file()), None)
    if archive_path is None:
        return stack.enter_context(path.open("rb"))
    archive = stack.enter_context(zipfile.ZipFile(archive_path))
    members = sorted(n for n in archive.namelist() if not n.endswith("/") and not is_litter(n))
    member = path.relative_to(archive_path).as_posix()
    if path == archive_path and len(members) == 1:
        member = members[0]
    if member not in members:
        raise WordspectraError(
            f"name a file inside the archive, as {archive_path}/NAME; "
            f"it holds: {', '.join(members[:20]) or 'nothing'}"
        )
    return stack.enter_context(open_member(archive, member, path))


def open_member(archive: zipfile.ZipFile, member: str, name: PathLike) -> BinaryIO:
    try:
        return cast(BinaryIO, archive.open(member))
    except RuntimeError as error:  # encrypted, or compressed in a way that zipfile lacks
        raise WordspectraError(f"cannot read {name}: {error}; unpack it first") from error


def find_codec(encoding: str) -> codecs.CodecInfo:
    """The codec that `--encoding` names."""
    try:
        "".encode(encoding)
    except LookupError:
        raise WordspectraError(f"--encoding {encoding} is unknown: try cp1252 or utf-16") from None
    return codecs.lookup(encoding)


def decode_start(start: bytes, encoding: str) -> tuple[str, str]:
    """The start of a file as text, whatever faults it has, and the name of its codec.

    A byte-order mark overrides `encoding`.
    """
    text, used = webencodings.decode(start, _as_fallback(encoding), errors="replace")
    return unix_line_ends(text), used.codec_info.name


def _as_fallback(encoding: str) -> webencodings.Encoding:
    return webencodings.Encoding(encoding, find_codec(encoding))


def unix_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def as_utf8(
    pieces: Iterable[bytes], name: PathLike, encoding: str = ENCODING, *, checked: bool = True
) -> Iterator[bytes]:
    """A stream as UTF-8, with every line end as LF. A byte-order mark overrides `encoding`.

    The pieces end between characters, unless the stream is UTF-8 already and not `checked`.
    """
    import numpy as np

    pieces = iter(pieces)
    start = next(pieces, b"")
    if decode_start(start[:4], encoding)[1] == "utf-8":
        pieces = chain([start.removeprefix(codecs.BOM_UTF8)], pieces)
        pieces = _valid_utf8(pieces) if checked else pieces
    else:
        texts, _ = webencodings.iter_decode(
            chain([start], pieces), _as_fallback(encoding), "strict"
        )
        pieces = map(str.encode, texts)
    line, after_return = 1, False
    try:
        for piece in filter(None, pieces):
            if after_return:
                piece = piece.removeprefix(b"\n")
            after_return = piece.endswith(b"\r")
            if b"\r" in piece:
                piece = piece.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            line += int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n")))
            yield piece
    except UnicodeDecodeError as error:
        before = bytes(error.object[: error.start]).decode(error.encoding, "replace")
        line += unix_line_ends(before.removeprefix("\n" * after_return)).count("\n")
        raise WordspectraError(
            f"{name}, line {line}: byte {error.object[error.start]:#04x} is not {encoding} text; "
            "name the file's encoding with --encoding (Windows often uses cp1252)"
        ) from None


def _valid_utf8(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, cut between characters, once they are seen to decode."""
    rest = b""
    for piece in pieces:
        data, done = rest + piece, 0
        try:
            while used := codecs.utf_8_decode(data[done : done + _CHECKED_BYTES])[1]:
                done += used
        except UnicodeDecodeError:
            data.decode()  # raises the same, with its place in the whole piece
        rest = data[done:]
        yield data[:done]
    rest.decode()


def decode(pieces: Iterable[bytes], name: PathLike, encoding: str = ENCODING) -> Iterator[str]:
    """As `as_utf8`, as strings."""
    return map(bytes.decode, as_utf8(pieces, name, encoding))


def read_chunks(path: PathLike, encoding: str = ENCODING) -> Iterator[str]:
    """The text of a file in pieces of about a megabyte, cut anywhere. It may be empty."""
    with open_bytes(path) as file:
        chunks = decode(iter(lambda: file.read(READ_BYTES), b""), path, encoding)
        first = next(chunks, "")
        check_is_text(first, path)
        yield first
        yield from chunks


def whole_lines[Chunk: (bytes, str)](
    chunks: Iterable[Chunk], name: PathLike, limit: int = MAX_RECORD_CHARACTERS
) -> Iterator[Chunk]:
    """The same text, cut only at line ends. No line may be longer than `limit`."""
    held: list[Chunk] = []
    size = 0
    for chunk in chunks:
        if end := chunk.rfind("\n" if isinstance(chunk, str) else b"\n") + 1:
            held.append(chunk[:end])
            yield chunk[:0].join(held)
            held, size = [], 0
        held.append(chunk[end:])
        size += len(chunk) - end
        if size > limit:
            raise WordspectraError(
                f"{name} has a line longer than the limit of {limit >> 20} MB: "
                "check that it is the file that you meant"
            )
    if size:
        yield held[0][:0].join(held)


def read_text(path: PathLike, encoding: str = ENCODING) -> str:
    """The whole text of a file, which must have some."""
    text = "".join(whole_lines(read_chunks(path, encoding), path))
    if not text or text.isspace():
        raise WordspectraError(f"{path} is empty")
    return text


def check_is_text(start: str, name: PathLike) -> None:
    """Refuse, from its start, a file that decoded but is not the text that was meant."""
    start = start[:1000]
    if HTML_START.match(start):
        raise WordspectraError(
            f"{name} is an HTML page, perhaps from a failed download: fetch the file itself"
        )
    if "\0\0" in start:
        raise WordspectraError(f"{name} holds binary data, not text")
    if start.count("\0") > len(start) // 50 + 1:  # a stray one is just a gap between words
        raise WordspectraError(
            f"{name} holds NUL bytes: it is not text, or it needs --encoding utf-16-le"
        )
