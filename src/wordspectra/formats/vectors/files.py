"""Files of vectors: an input's content says what it is, and an output's name what it will be."""

import re
import warnings
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from xopen import xopen

from wordspectra.errors import WordspectraError, require_at_least
from wordspectra.formats.container import is_container, stored_kind
from wordspectra.formats.text.textfile import (
    ENCODING,
    as_utf8,
    check_is_text,
    content_suffix,
    open_bytes,
)
from wordspectra.formats.vectors import fasttext, model2vec, native, projector
from wordspectra.formats.vectors.data import VectorData
from wordspectra.formats.vectors.text_layouts import is_number
from wordspectra.formats.vectors.word2vec_binary import read_binary, write_binary
from wordspectra.formats.vectors.word2vec_text import (
    HEADER,
    read_text_vectors,
    write_text_vectors,
)
from wordspectra.runtime.atomic import PathLike, atomic_write
from wordspectra.runtime.outputs import Kind
from wordspectra.runtime.progress import stage

_STREAM_WRITERS: dict[str, Callable[[BinaryIO, VectorData], None]] = {
    "word2vec-text": lambda file, data: write_text_vectors(file, data, header=True),
    "word2vec-binary": write_binary,
    "glove": lambda file, data: write_text_vectors(file, data, header=False),
}
_FOLDERS = {"projector": projector.KIND, "model2vec": model2vec.KIND}
FORMATS = ("native", *_STREAM_WRITERS, *_FOLDERS)
_FORMAT_OF_SUFFIX = {
    ".safetensors": "native",
    ".txt": "word2vec-text",
    ".vec": "word2vec-text",
    ".bin": "word2vec-binary",
}
_COMPRESSIONS = ("gz", "bz2", "xz", "zst")
_READ_BYTES = 8 << 20
_ROWS_TO_RECOGNISE = 100

_STRANGERS = {
    fasttext.OLD_START: "a fastText model older than version 11: use its .vec file instead",
    rb"\x80[\2-\5]": "a Python pickle, such as gensim saves, which can run code when it is opened: "
    "if you trust it, load it in gensim and write it with save_word2vec_format",
    rb"\x93NUMPY": "a NumPy array, which has no words: in Python, call Embeddings(words, matrix)",
    rb"FiFu": "a finalfusion file: have finalfusion write it as word2vec",
    rb"PK\x03\x04": "a zip archive: give it a name that ends in .zip",
    rb".{4}\0\0\0\0\{": "safetensors, which is read in place: unpack it into a file first",
    rb"version https://git-lfs": "a Git LFS pointer: fetch the file itself with git lfs pull",
}


def read_vectors(path: PathLike, limit: int | None, encoding: str) -> tuple[str, VectorData]:
    """The name of a file's format, and its first `limit` words."""
    require_at_least(1, limit=limit)
    if is_container(Path(path).expanduser()):
        return "native", native.read_native(Path(path).expanduser(), limit)
    if Path(path).expanduser().is_dir():
        return "model2vec", model2vec.read_model2vec(Path(path).expanduser(), limit)
    is_plain = Path(path).is_file() and _extension(path) not in (*_COMPRESSIONS, "zip")
    size = Path(path).stat().st_size if is_plain else None
    with open_bytes(path) as file, stage("Reading vectors", size, "B") as advance:

        def read() -> bytes:
            piece = file.read(_READ_BYTES)
            advance(len(piece))
            return piece

        start, rest = read(), iter(read, b"")
        if start.startswith(fasttext.MAGIC):
            return "fasttext", fasttext.read_fasttext(chain([start], rest), path, limit, encoding)
        header = HEADER.match(start)
        if header and _is_binary(body := start[header.end() :], dim := int(header[2])):
            data = read_binary(chain([body], rest), path, int(header[1]), dim, limit, encoding)
            return "word2vec-binary", data
        for signature, description in _STRANGERS.items():
            if re.match(signature, start, re.DOTALL):
                raise WordspectraError(f"{path} is {description}")
        # Unchecked, because a word may be cut inside a character.
        pieces = as_utf8(chain([start], rest), path, encoding, checked=False)
        start = next(pieces, b"")
        check_is_text(start[:1000].decode(errors="replace"), path)
        name = "word2vec-text" if HEADER.match(start) else "glove"
        return name, read_text_vectors(chain([start], pieces), path, limit)


def _is_binary(body: bytes, dim: int) -> bool:
    """Whether what follows a header is raw floats. Those may hold any byte, line ends too."""
    line = re.split(rb"[\r\n]", body[: 1 << 16].lstrip(b"\r\n"), maxsplit=1)[0]
    numbers = sum(is_number(field.replace(b",", b".")) for field in line.split()[1:])
    has_controls = bool(re.search(rb"[\0-\x08\x0e-\x1f]", body[:4096]))
    if b" " not in line or numbers >= min(dim, 2):
        return False
    has_decimals = re.search(rb"\d[.,:]\d", line) is not None
    return has_controls or not (numbers or has_decimals or line.isspace())


def output_format(
    path: PathLike, format: str | None = None, *, half: bool = False, quantize: bool = False
) -> str:
    """The format that `path` will be written in, if its name and the options allow one."""
    format = format or _FORMAT_OF_SUFFIX.get(content_suffix(path))
    if format is None:
        raise WordspectraError(
            f"cannot tell a format from the name {path}: end it in "
            f"{', '.join(_FORMAT_OF_SUFFIX)}, or give --format"
        )
    if format not in FORMATS:
        raise WordspectraError(f"--format {format} is unknown: choose from {', '.join(FORMATS)}")
    if half and quantize:
        raise WordspectraError("--half stores 16 bits and --quantize 8: choose one")
    if half and format not in ("native", "model2vec"):
        raise WordspectraError(f"{format} has no half precision: save as .safetensors for --half")
    if quantize and format != "native":
        raise WordspectraError(f"{format} is not quantised: save as .safetensors for --quantize")
    if _extension(path) == "zip" or (format == "native" and _extension(path) in _COMPRESSIONS):
        raise WordspectraError(f"{format} is not written as .{_extension(path)}: drop that ending")
    return format


def vectors_kind(format: str | None = None, half: bool = False, quantize: bool = False) -> Kind:
    """Vectors in the format that will be written, for the guard of outputs."""
    chosen = partial(output_format, format=format, half=half, quantize=quantize)
    if format in _FOLDERS:
        return replace(_FOLDERS[format], check_name=chosen)

    def matches(path: Path) -> bool:
        if chosen(path) == "native":
            return stored_kind(native.KIND).matches(path)
        with warnings.catch_warnings(action="ignore"):
            return read_vectors(path, _ROWS_TO_RECOGNISE, ENCODING)[0] == chosen(path)

    return Kind("vectors in that format", matches, chosen, passed_over=True)


def write_vectors(
    path: PathLike,
    data: VectorData,
    format: str | None,
    half: bool,
    quantize: bool,
    token_rules: Callable[[], model2vec.TextRules],
) -> None:
    """Write atomically. `token_rules` is called only for a format that holds a tokeniser."""
    format = output_format(path, format, half=half, quantize=quantize)
    if format == "native":
        native.write_native(path, data, half, quantize)
    elif format == "model2vec":
        model2vec.write_model2vec(path, data, half, token_rules())
    elif format == "projector":
        projector.write_projector(path, data)
    else:
        with atomic_write(path, vectors_kind(format)) as file:
            compress = _extension(path) in _COMPRESSIONS
            packer = xopen(file, "wb", format=_extension(path), threads=0) if compress else None
            with packer or nullcontext(file) as stream:
                _STREAM_WRITERS[format](stream, data)


def _extension(path: PathLike) -> str:
    return Path(path).suffix.lower().removeprefix(".")
