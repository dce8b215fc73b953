"""Opening users' files: compression, zip members, standard input, encodings and line ends."""

import codecs
import io
import lzma
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, cast

import webencodings
from xopen import xopen

from wordspectra.errors import WordspectraError
from wordspectra.formats.text.remote import is_url, open_url
from wordspectra.runtime.atomic import PathLike

STANDARD_INPUT = "-"
ENCODING = "utf-8"
_READ_BYTES = 1 << 20
_COMPRESSION_SUFFIXES = {".gz", ".bz2", ".xz", ".zst", ".zip"}


class Paths(list[str]):
    """Strings that are known to name files, where a plain list might hold texts."""


def content_suffix(path: PathLike) -> str:
    """The extension that says what is inside: `.csv` for `Reviews.CSV.gz`."""
    suffixes = [suffix.lower() for suffix in Path(path).suffixes]
    return next((s for s in reversed(suffixes) if s not in _COMPRESSION_SUFFIXES), "")


def zip_members(archive: zipfile.ZipFile) -> list[str]:
    """The files in an archive, without the hidden ones that macOS adds."""
    return sorted(
        member.filename
        for member in archive.infolist()
        if not member.is_dir() and not Path(member.filename).name.startswith(".")
    )


@contextmanager
def open_bytes(path: PathLike) -> Iterator[BinaryIO]:
    """As `open_stored`, decompressed."""
    with open_stored(path) as stored, xopen(stored, "rb", threads=0) as file:
        yield file


@contextmanager
def open_stored(path: PathLike) -> Iterator[BinaryIO]:
    """The bytes of a file, a URL, `-`, or a member named as `archive.zip/member`."""
    try:
        with ExitStack() as stack:
            if path == STANDARD_INPUT:
                yield sys.stdin.buffer
            elif is_url(path):
                yield stack.enter_context(open_url(str(path)))
            else:
                yield _open_raw(Path(path), stack)
    except OSError as error:
        raise WordspectraError(f"cannot read {path}: {error.strerror or error}") from error
    except Exception as error:
        # Each decompressor, and each of xopen's faster stand-ins, has an error class of its own.
        damaged = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
        library = type(error).__module__.lower()
        if isinstance(error, damaged) or any(n in library for n in ("zstd", "zip", "isal", "zlib")):
            raise WordspectraError(
                f"{path} is damaged or cut short ({error}): copy or download it again"
            ) from error
        raise


def _open_raw(path: Path, stack: ExitStack) -> BinaryIO:
    path = path.expanduser()
    parts = (path, *path.parents) if ".zip" in str(path).lower() else ()
    zips = (part for part in parts if part.suffix.lower() == ".zip")
    archive_path = next((part for part in zips if part.is_file()), None)
    if archive_path is None:
        return stack.enter_context(path.open("rb"))
    archive = stack.enter_context(zipfile.ZipFile(archive_path))
    members = zip_members(archive)
    member = path.relative_to(archive_path).as_posix()
    if path == archive_path and len(members) == 1:
        member = members[0]
    if member not in members:
        raise WordspectraError(
            f"name a file inside the archive, as {archive_path}/NAME; "
            f"it holds: {', '.join(members[:20]) or 'nothing'}"
        )
    try:
        return cast(BinaryIO, stack.enter_context(archive.open(member)))
    except RuntimeError as error:  # encrypted, or compressed in a way that zipfile lacks
        raise WordspectraError(f"cannot read {path}: {error}; unpack it first") from error


def find_codec(encoding: str) -> codecs.CodecInfo:
    """The codec that `--encoding` names."""
    try:
        "".encode(encoding)
    except LookupError:
        raise WordspectraError(f"--encoding {encoding} is unknown: try cp1252 or utf-16") from None
    return codecs.lookup(encoding)


def decode(pieces: Iterable[bytes], name: PathLike, encoding: str = ENCODING) -> Iterator[str]:
    """Decode a stream, with every line end as LF. A byte-order mark overrides `encoding`."""
    codec = webencodings.Encoding(encoding, find_codec(encoding))
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    line = 1
    try:
        for text in webencodings.iter_decode(pieces, codec, errors="strict")[0]:
            if "\r" in text or newlines.getstate()[1]:  # looking is far quicker than translating
                text = newlines.decode(text)
            line += text.count("\n")
            yield text
    except UnicodeDecodeError as error:
        before = bytes(error.object[: error.start]).decode(error.encoding, "replace")
        line += newlines.decode(before, final=True).count("\n")
        raise WordspectraError(
            f"{name}, line {line}: byte {error.object[error.start]:#04x} is not {encoding} text; "
            "name the file's encoding with --encoding (Windows often uses cp1252)"
        ) from None
    yield newlines.decode("", final=True)


def read_chunks(path: PathLike, encoding: str = ENCODING) -> Iterator[str]:
    """The text of a file in pieces of about a megabyte, cut anywhere. It may be empty."""
    with open_bytes(path) as file:
        chunks = decode(iter(lambda: file.read(_READ_BYTES), b""), path, encoding)
        first = next(chunks)
        check_is_text(first, path)
        yield first
        yield from chunks


def whole_lines(chunks: Iterable[str]) -> Iterator[str]:
    """The same text, cut only at line ends."""
    held: list[str] = []
    for chunk in chunks:
        if end := chunk.rfind("\n") + 1:
            yield "".join([*held, chunk[:end]])
            held = []
        held.append(chunk[end:])
    yield "".join(held)


def read_text(path: PathLike, encoding: str = ENCODING) -> str:
    """The whole text of a file, which must have some."""
    text = "".join(read_chunks(path, encoding))
    if not text or text.isspace():
        raise WordspectraError(f"{path} is empty")
    return text


def check_is_text(start: str, name: PathLike) -> None:
    """Refuse, from its start, a file that decoded but is not the text that was meant."""
    if start[:1000].lstrip().lower().startswith(("<!doctype html", "<html")):
        raise WordspectraError(
            f"{name} is an HTML page, perhaps from a failed download: fetch the file itself"
        )
    if "\0" in start[:1000]:
        raise WordspectraError(
            f"{name} holds NUL bytes: it is not text, or it needs --encoding utf-16-le"
        )
