"""What every format of vectors reads into and writes from, and the checks that they share."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wordspectra.arrays import Array, Floats, Ints
from wordspectra.errors import WordspectraError, warn
from wordspectra.formats.text.textfile import find_codec
from wordspectra.formats.vectors.packed_words import PackedWords, check_encodable
from wordspectra.formats.vectors.stored_matrix import StoredMatrix
from wordspectra.runtime.atomic import PathLike

MAX_DIM = 65_536
MAX_WORD_BYTES = 16_384
MAX_LINE_BYTES = 4 << 20

_SEPARATORS = "\t\n\v\f\r\0"
_PHRASE = re.compile(f"[^ {_SEPARATORS}]+( [^ {_SEPARATORS}]+)*")


@dataclass(frozen=True)
class VectorData:
    """The content of a file of vectors: `matrix` is (words, dim) and `counts` is (words,)."""

    words: list[str] | PackedWords
    matrix: Floats | StoredMatrix
    counts: Ints | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    spelling: Mapping[str, Array] = field(default_factory=dict)
    projection: Mapping[str, Array] = field(default_factory=dict)

    def word_list(self) -> list[str]:
        return self.words.unpack() if isinstance(self.words, PackedWords) else self.words

    def rows(self) -> Floats:
        return np.asarray(self.matrix)


def check_dim(dim: int, path: PathLike) -> None:
    if not 1 <= dim <= MAX_DIM:
        found = "no dimensions" if dim < 1 else f"more dimensions than the limit of {MAX_DIM:,}"
        raise WordspectraError(f"{path} has {found}, so it is damaged or is not vectors")


def check_finite(matrix: Floats, word_at: Callable[[int], str], source: object) -> None:
    if matrix.size and not np.isfinite([matrix.min(), matrix.max()]).all():
        word = word_at(int(np.isfinite(matrix).all(axis=1).argmin()))
        raise WordspectraError(
            f"{source}: the vector of {word!r} holds NaN or infinity; remove or remake that row"
        )


def cut_short(path: PathLike, promised: int, found: int) -> WordspectraError:
    return WordspectraError(
        f"{path} is cut short: its header promises {promised:,} words, but it holds {found:,}; "
        "copy it again" + (f", or read what is there with --limit {found}" if found else "")
    )


def word_too_long(path: PathLike, place: str) -> WordspectraError:
    return WordspectraError(
        f"{path}, {place}: a word is longer than the limit of {MAX_WORD_BYTES:,} bytes, "
        "so the file is damaged or is not vectors"
    )


def decode_words(joined: bytes, separator: bytes, path: PathLike, encoding: str) -> list[str]:
    """Words that each end in `separator`. Bytes that do not decode are left for `checked`."""
    encoding = find_codec(encoding).name
    with suppress(UnicodeError):
        words = joined.decode(encoding, "surrogateescape").split(separator.decode())[:-1]
        if len(words) == joined.count(separator):
            return words
    raise WordspectraError(f"the words of {path} are not in {encoding}: change --encoding")


def checked(
    words: list[str],
    matrix: Floats,
    path: PathLike,
    place: Callable[[int], str],
    counts: Ints | None = None,
) -> VectorData:
    """Rows from another program's file, made fit for use. `place` names a row, counted from 1."""
    if not words:
        raise WordspectraError(f"{path} holds no vectors")
    _escape_cut_words(words, path, place)
    check_finite(matrix, words.__getitem__, path)
    if _may_repeat(words):
        first_rows = dict(zip(reversed(words), range(len(words) - 1, -1, -1), strict=True))
        if repeats := len(words) - len(first_rows):
            example = next(word for row, word in enumerate(words) if first_rows[word] != row)
            rows = sorted(first_rows.values())
            warn(f"{path}: {repeats:,} repeated word(s), such as {example!r}; the first is kept")
            words, matrix = [words[row] for row in rows], matrix[rows]
            counts = None if counts is None else counts[rows]
    return VectorData(words, matrix, counts)


def _may_repeat(words: list[str]) -> bool:
    hashes = np.sort(np.fromiter(map(hash, words), np.int64, len(words)))  # faster than a set
    return bool((hashes[1:] == hashes[:-1]).any())


def _escape_cut_words(words: list[str], path: PathLike, place: Callable[[int], str]) -> None:
    """word2vec cuts long words at a byte count, even inside a character. Keep those, as `ab\\xc3`.

    Where most words beyond ASCII fail, and not at their ends, the encoding is the cause.
    """
    undecoded = re.compile("[\udc80-\udcff]")
    if not undecoded.search("".join(words)):
        return
    foreign = [row for row, word in enumerate(words) if not word.isascii()]
    broken = [row for row in foreign if undecoded.search(words[row])]
    cut_at_end = re.compile("[^\udc80-\udcff]*[\udcc2-\udcf4][\udc80-\udcbf]{0,2}")
    garbled = [row for row in broken if not cut_at_end.fullmatch(words[row])]
    for row in broken:
        words[row] = words[row].encode("utf-8", "surrogateescape").decode(errors="backslashreplace")
    remedy = "name the file's encoding with --encoding (Windows often uses cp1252)"
    if len(garbled) > max(len(foreign) - len(broken), 1):
        row = garbled[0]
        raise WordspectraError(
            f"{path}, {place(row + 1)}: '{words[row]}' does not decode; {remedy}"
        )
    warn(
        f"{path}: {len(broken):,} word(s) cut inside a character are kept with the stray bytes "
        f"written out, such as '{words[broken[0]]}'; if they are not cut, {remedy}"
    )


def spaceless(words: Sequence[str]) -> Sequence[str]:
    """The words as a space-separated format can hold them: phrases are joined with `_`."""
    check_encodable(words)
    everything = "".join(words)
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    for row in np.flatnonzero((lengths == 0) | (lengths > MAX_WORD_BYTES // 4)).tolist():
        if not 0 < len(words[row].encode()) <= MAX_WORD_BYTES:
            raise unwritable(words[row], f"it is empty or over {MAX_WORD_BYTES:,} bytes long")
    if not any(separator in everything for separator in f" {_SEPARATORS}"):
        return words
    taken = set(words)
    joined = []
    for word in words:
        if not _PHRASE.fullmatch(word):
            raise unwritable(word, "its white space would be read as a separator")
        if " " in word:
            if (phrase := word.replace(" ", "_")) in taken:
                raise unwritable(word, f"{phrase!r} is a word too")
            taken.add(word := phrase)
        joined.append(word)
    return joined


def unwritable(word: str, reason: str) -> WordspectraError:
    return WordspectraError(
        f"this format cannot hold the word {word[:80]!r}: {reason}; save as .safetensors instead"
    )


def to_half(array: Array) -> Array:
    """Round to 16-bit floats, refusing values that these would lose."""
    largest = max(-array.min(initial=0), array.max(initial=0))
    limits = np.finfo(np.float16)
    if largest > float(limits.max) or 0 < largest < float(limits.tiny):
        raise WordspectraError(f"half precision cannot hold {largest:g}: save without --half")
    return array.astype(np.float16)
