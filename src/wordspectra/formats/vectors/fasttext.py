"""fastText's `.bin` models, versions 11 and 12: each word is the mean of its row and its n-grams'.

The layout and the hash follow fastText's own source (Bojanowski, Grave, Joulin and Mikolov 2017).
"""

import re
import struct
from collections.abc import Iterable, Iterator

import numpy as np

from wordspectra.arrays import Floats, Ints
from wordspectra.errors import WordspectraError
from wordspectra.formats.vectors.data import (
    MAX_WORD_BYTES,
    VectorData,
    check_dim,
    checked,
    decode_words,
    word_too_long,
)
from wordspectra.runtime.atomic import PathLike
from wordspectra.runtime.threads import blocks, ordered_map

MAGIC = struct.pack("<i", 793712314)
# Before version 11 a file began with its settings: six integers, then the loss and the model.
OLD_START = rb"(?:...\0){6}[\1-\4]\0\0\0[\1-\3]\0\0\0"

_ENTRY = re.compile(rb"([^\0]{0,%d}+)\0(.{8})." % MAX_WORD_BYTES, re.DOTALL)
_END_OF_LINE = b"</s>"
_SUPERVISED = 3
_LONGEST_NGRAM = 100
_FNV_START, _FNV_PRIME = 2166136261, np.uint32(16777619)
_WORD_BLOCK = 8192
_READ_VALUES = 1 << 20
_REMEDY = "use the model's .vec file instead"


def read_fasttext(
    pieces: Iterable[bytes], path: PathLike, limit: int | None, encoding: str
) -> VectorData:
    stream = _Stream(iter(pieces), path)
    version, dim, model, buckets, shortest, longest = stream.unpack("<4x2i24x4i12x")
    if version not in (11, 12):
        raise WordspectraError(f"{path} is a fastText model of version {version}: {_REMEDY}")
    check_dim(dim, path)
    entries, count, pruned = stream.unpack("<2i12xq")
    if not buckets or (version == 11 and model == _SUPERVISED):
        longest = 0
    if not 0 <= count <= entries or buckets < 0 or longest > _LONGEST_NGRAM:
        raise stream.damaged()
    dictionary = [stream.entry() for _ in range(entries)][:count][:limit]
    if pruned >= 0 or stream.unpack("?")[0]:
        raise WordspectraError(f"{path} is a quantised fastText model (.ftz): {_REMEDY}")
    if stream.unpack("<2q") != (count + buckets, dim):
        raise stream.damaged()
    words = [word for word, _ in dictionary]
    counts = np.frombuffer(b"".join(count for _, count in dictionary), "<i8")
    matrix = stream.rows(count, dim, np.arange(len(words)))
    if words and longest > 0:
        _mix_in_ngrams(matrix, words, range(shortest, longest + 1), buckets, stream)
    spelt = decode_words(b"\0".join([*words, b""]), b"\0", path, encoding)
    return checked(spelt, matrix, path, "word {}".format, counts)


def _mix_in_ngrams(
    matrix: Floats, words: list[bytes], lengths: range, buckets: int, stream: _Stream
) -> None:
    from scipy.sparse import coo_array

    parts = blocks(len(words), _WORD_BLOCK)
    ngrams = list(ordered_map(lambda part: _ngrams(words[part], lengths, buckets), parts))
    needed = None
    if sum(len(ids) for _, ids in ngrams) < buckets:  # as under --limit: keep little of the table
        needed = np.unique(np.concatenate([ids for _, ids in ngrams]))
        ngrams = [(owners, np.searchsorted(needed, ids)) for owners, ids in ngrams]
    table = stream.rows(buckets, matrix.shape[1], needed)

    def mix(number: int) -> None:
        rows, (owners, ids) = matrix[parts[number]], ngrams[number]
        members = coo_array((np.ones(len(ids), np.float32), (owners, ids)), (len(rows), len(table)))
        with np.errstate(all="ignore"):  # NaN and infinity are refused later, by name
            rows += members.tocsr() @ table
            rows /= np.bincount(owners, minlength=len(rows))[:, None] + 1

    list(ordered_map(mix, range(len(parts))))


def _ngrams(words: list[bytes], lengths: range, buckets: int) -> tuple[Ints, Ints]:
    """The word and the bucket of each character n-gram, by FNV-1a over sign-extended bytes."""
    marked = [b"" if word == _END_OF_LINE else b"<%b>" % word for word in words]
    data = np.frombuffer(b"".join([*marked, b"<"]), np.int8)
    continues = (data.view(np.uint8) & 0xC0) == 0x80
    word_ends = np.cumsum([len(word) for word in marked])
    cursors = np.flatnonzero(~continues[:-1])
    owners = np.searchsorted(word_ends, cursors, side="right").astype(np.int32)
    is_first = np.diff(owners, prepend=-1) > 0
    hashes = np.full(len(cursors), _FNV_START, np.uint32)
    found = [(owners[:0], hashes[:0])]
    for length in range(1, lengths.stop):
        growing = np.arange(len(cursors))
        while len(growing):  # one character, a byte at a time
            byte = data[cursors[growing]].astype(np.uint32)
            hashes[growing] = (hashes[growing] ^ byte) * _FNV_PRIME
            cursors[growing] += 1
            growing = growing[continues[cursors[growing]]]
        unfinished = cursors < word_ends[owners]
        if length in lengths:
            wanted = unfinished & ~is_first if length == 1 else slice(None)  # no lone < or >
            found.append((owners[wanted], hashes[wanted] % buckets))
        cursors, owners, hashes = cursors[unfinished], owners[unfinished], hashes[unfinished]
    owners, ids = map(np.concatenate, zip(*found, strict=True))
    return owners, ids.astype(np.int32)


class _Stream:
    """Reads fields from pieces of a file, allocating only for bytes that have arrived."""

    def __init__(self, pieces: Iterator[bytes], path: PathLike) -> None:
        self._pieces, self._path = pieces, path
        self._buffer, self._position = b"", 0

    def damaged(self) -> WordspectraError:
        return WordspectraError(
            f"{self._path} is a fastText model that is damaged or cut short: copy it again"
        )

    def unpack(self, layout: str) -> tuple[int, ...]:
        return struct.unpack(layout, self._take(struct.calcsize(layout)))

    def entry(self) -> tuple[bytes, bytes]:
        """A word of the dictionary, and its count as eight bytes."""
        while not (match := _ENTRY.match(self._buffer, self._position)):
            if len(self._buffer) - self._position > MAX_WORD_BYTES + 10:
                raise word_too_long(self._path, "dictionary")
            self._refill()
        self._position = match.end()
        return match[1], match[2]

    def rows(self, count: int, dim: int, kept: Ints | None) -> Floats:
        """Pass over `count` rows, returning those at the sorted positions `kept`, or all."""
        values = bytearray()
        step = _READ_VALUES // dim
        for first in range(0, count, step):
            rows = np.frombuffer(self._take(min(step, count - first) * dim * 4), f"V{dim * 4}")
            if kept is not None:
                rows = rows[kept[slice(*np.searchsorted(kept, [first, first + step]))] - first]
            values += rows.view(np.uint8).data
        return np.frombuffer(values, "<f4").reshape(-1, dim)

    def _take(self, size: int) -> memoryview:
        while len(self._buffer) - self._position < size:
            self._refill()
        self._position += size
        return memoryview(self._buffer)[self._position - size : self._position]

    def _refill(self) -> None:
        if not (piece := next(self._pieces, b"")):
            raise self.damaged()
        self._buffer, self._position = self._buffer[self._position :] + piece, 0
