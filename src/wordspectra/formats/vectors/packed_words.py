"""A word list as one run of bytes, which can be searched without making a string of each word."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from wordspectra.arrays import Bytes, Ints
from wordspectra.errors import WordspectraError

# UTF-8 never uses this byte, so a word may hold any character.
_FENCE = b"\xff"
_FENCE_TEXT = _FENCE.decode("utf-8", "surrogateescape")
_BIT_OF_BYTE = np.array([1 << bytes([byte]).lower()[0] % 61 for byte in range(256)], np.uint64)


def check_encodable(words: Sequence[str]) -> None:
    """Refuse a word that holds half of a surrogate pair: no file can store it."""
    try:
        "".join(words).encode()
    except UnicodeEncodeError as error:
        word = next(word for word in words if error.object[error.start] in word)
        raise WordspectraError(f"the word {word!a} is not valid Unicode: respell it") from None


class PackedWords:
    """Words in UTF-8, with the byte 0xFF before, between and after them."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    @classmethod
    def pack(cls, words: Sequence[str]) -> PackedWords:
        check_encodable(words)
        return cls(_FENCE_TEXT.join(["", *words, ""]).encode("utf-8", "surrogateescape"))

    @property
    def array(self) -> Bytes:
        return np.frombuffer(self.data, np.uint8)

    @cached_property
    def fences(self) -> Ints:
        """Word i lies between the bytes at `fences[i]` and `fences[i + 1]`."""
        return np.flatnonzero(self.array == ord(_FENCE))

    def __len__(self) -> int:
        return max(len(self.fences) - 1, 0)

    @cached_property
    def byte_sets(self) -> Ints:
        """For each word, a bit for each byte in it, whatever its case: a sketch of its spelling."""
        return np.bitwise_or.reduceat(_BIT_OF_BYTE[self.array], self.fences[:-1])

    def unpack(self) -> list[str]:
        return self.data.decode("utf-8", "surrogateescape").split(_FENCE_TEXT)[1:-1]

    def at(self, rows: Iterable[int]) -> list[str]:
        pieces = (self.data[self.fences[row] + 1 : self.fences[row + 1]] for row in rows)
        return [piece.decode("utf-8", "surrogateescape") for piece in pieces]

    def head(self, count: int) -> PackedWords:
        return PackedWords(self.data[: self.fences[min(count, len(self))] + 1])

    def find(self, word: str) -> int:
        """The row of `word`, or -1, by one pass over the bytes."""
        position = self.data.find(_FENCE + word.encode("utf-8", "surrogatepass") + _FENCE)
        return -1 if position < 0 else int(np.searchsorted(self.fences, position))
