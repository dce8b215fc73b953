"""Files of vectors: an input's content says what it is, and an output's name what it will be."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from wordspectra.errors import WordspectraError, require_at_least
from wordspectra.formats.atomic import PathLike, atomic_write, check_writable
from wordspectra.formats.container import is_container
from wordspectra.formats.native import read_native, write_native
from wordspectra.formats.textfile import check_is_text, decode, open_bytes
from wordspectra.formats.vector_data import VectorData
from wordspectra.formats.word2vec_binary import read_binary, write_binary
from wordspectra.formats.word2vec_text import (
    HEADER,
    is_number,
    read_text_vectors,
    write_text_vectors,
)

FORMATS = ("native", "word2vec-text", "word2vec-binary", "glove")
_FORMAT_OF_SUFFIX = {
    ".safetensors": "native",
    ".txt": "word2vec-text",
    ".vec": "word2vec-text",
    ".bin": "word2vec-binary",
}
_READ_BYTES = 8 << 20


def read_vectors(path: PathLike, limit: int | None, encoding: str) -> tuple[str, VectorData]:
    """The name of a file's format, and its first `limit` words."""
    require_at_least(1, limit=limit)
    if is_container(Path(path).expanduser()):
        return "native", read_native(Path(path).expanduser(), limit)
    with open_bytes(path) as file:
        start = file.read(_READ_BYTES)
        rest = iter(lambda: file.read(_READ_BYTES), b"")
        header = HEADER.match(start)
        if header and _is_binary(start[header.end() :], dim := int(header[2])):
            pieces = chain([start[header.end() :]], rest)
            return "word2vec-binary", read_binary(
                pieces, path, int(header[1]), dim, limit, encoding
            )
        pieces = _as_utf8(start, rest, path, encoding)
        start = next(pieces)
        check_is_text(start[:1000].decode(errors="replace"), path)
        name = "word2vec-text" if HEADER.match(start) else "glove"
        return name, read_text_vectors(chain([start], pieces), path, limit)


def _is_binary(body: bytes, dim: int) -> bool:
    """Whether what follows a header is raw floats. Those may hold any byte, line ends too."""
    line = re.split(rb"[\r\n]", body.lstrip()[: 1 << 16], maxsplit=1)[0]
    numbers = sum(is_number(field.replace(b",", b".")) for field in line.split()[1:])
    if b" " not in line or numbers >= min(dim, 2):
        return False
    return not numbers or bool(re.search(rb"[\0-\x08\x0e-\x1f]", body[:4096]))


def _as_utf8(start: bytes, rest: Iterator[bytes], path: PathLike, encoding: str) -> Iterator[bytes]:
    """UTF-8 passes undecoded, because a word in it may be cut inside a character."""
    if encoding == "utf-8" and not start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return chain([start.removeprefix(codecs.BOM_UTF8)], rest)
    return map(str.encode, decode(chain([start], rest), path, encoding))


def check_output(path: PathLike, format: str | None = None) -> str:
    """The format that `path` will be written in. Fails now if it could not be, later."""
    format = format or _FORMAT_OF_SUFFIX.get(Path(path).suffix.lower())
    if format is None:
        raise WordspectraError(
            f"cannot tell a format from the name {path}: end it in "
            f"{', '.join(_FORMAT_OF_SUFFIX)}, or give --format"
        )
    if format not in FORMATS:
        raise WordspectraError(f"--format {format} is unknown: choose from {', '.join(FORMATS)}")
    check_writable(path)
    return format


def write_vectors(path: PathLike, data: VectorData, format: str | None, half: bool) -> None:
    format = check_output(path, format)
    if format == "native":
        write_native(path, data, half)
        return
    with atomic_write(path) as file:
        if format == "word2vec-binary":
            write_binary(file, data)
        else:
            write_text_vectors(file, data, header=format == "word2vec-text")
