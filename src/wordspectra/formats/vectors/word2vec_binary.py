"""word2vec's binary format: a text header, then each word, a space and its 32-bit floats."""

import re
from collections.abc import Iterable
from typing import BinaryIO

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wordspectra.errors import WordspectraError
from wordspectra.formats.vectors.data import (
    MAX_WORD_BYTES,
    VectorData,
    check_dim,
    checked,
    cut_short,
    decode_words,
    spaceless,
    word_too_long,
)
from wordspectra.runtime.atomic import PathLike
from wordspectra.runtime.threads import blocks

_FLOAT = np.dtype("<f4")
_WRITE_VALUES = 1 << 18
# Zero, or by its last byte a size from 1e-14 to 1e10. Most floats that are read askew are neither.
_LIKELY_FLOAT = rb"(?:...[\x28-\x4f\xa8-\xcf]|\0\0\0[\0\x80])"
_FLOATS_JUDGED = 16
_FURTHER_WORD = rb"[^\0- ]{0,200}+ "


def read_binary(
    pieces: Iterable[bytes], path: PathLike, count: int, dim: int, limit: int | None, encoding: str
) -> VectorData:
    """Read the records in `pieces`, which follow a header that promised `count` by `dim`."""
    check_dim(dim, path)
    wanted = count if limit is None else min(count, limit)
    width = dim * _FLOAT.itemsize
    record = _record_pattern(dim)
    words: list[str] = []
    values = bytearray()
    rest = b""
    for piece in pieces:
        rest += piece
        found = record.findall(rest)
        if found and not found[-1]:
            found.pop()
        if found := found[: wanted - len(words)]:
            ends = np.cumsum(np.fromiter(map(len, found), np.int64, len(found)) + width)
            values += sliding_window_view(np.frombuffer(rest, np.uint8), width)[ends - width].data
            spelt = b"\n".join([*found, b""]).removeprefix(b"\n").replace(b" \n\n", b" \n")
            words += decode_words(spelt, b" \n", path, encoding)
            rest = rest[ends[-1] :]
        if len(words) == wanted:
            break
        if len(rest) > MAX_WORD_BYTES + width + 2:
            raise word_too_long(path, f"word {len(words) + 1}")
    if len(words) < wanted:
        raise cut_short(path, count, len(words))
    if limit is None and (rest.strip() or next(iter(pieces), b"").strip()):
        raise WordspectraError(
            f"{path} goes on after the {count:,} words of {dim} dimensions that its header "
            f"promises: correct the header, or read those with --limit {count}"
        )
    matrix = np.frombuffer(values, _FLOAT).reshape(-1, dim)
    return checked(words, matrix, path, "word {}".format)


def _record_pattern(dim: int) -> re.Pattern[bytes]:
    """Captures a word with its space, or nothing for an unfinished record at the end.

    gensim writes a phrase with its spaces. So a word goes on where text and a space come next,
    and likely floats start after those but not before them.
    """
    floats = b"%b{%d}" % (_LIKELY_FLOAT, min(dim, _FLOATS_JUDGED))
    further = b"(?=%b)(?!%b)(?:%b){1,50}?(?=%b)" % (_FURTHER_WORD, floats, _FURTHER_WORD, floats)
    word = rb"\n?+[^ ]{0,%d}+ (?:%b)?+" % (MAX_WORD_BYTES, further)
    return re.compile(b"(%b).{%d}|.+" % (word, dim * _FLOAT.itemsize), re.DOTALL)


def write_binary(file: BinaryIO, data: VectorData) -> None:
    words = spaceless(data.word_list())
    count, dim = data.matrix.shape
    file.write(b"%d %d\n" % (count, dim))
    for block in blocks(count, max(_WRITE_VALUES // dim, 1)):
        rows = np.ascontiguousarray(data.rows()[block], _FLOAT).view(f"V{dim * _FLOAT.itemsize}")
        records = zip(map(str.encode, words[block]), rows.ravel().tolist(), strict=True)
        file.write(b"\n".join(map(b" ".join, records)) + b"\n")
