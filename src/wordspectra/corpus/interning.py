"""A hash table that numbers byte strings, a whole array of them at a time."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Array, Bytes, Ints
from wordspectra.jit import inline, kernel
from wordspectra.linalg.intrinsics import eight_bytes

PADDING = 8  # strings are read eight bytes at a time, so their buffer goes on past the last one
_NEWLINE = ord("\n")
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Strings(NamedTuple):
    """String i is data[starts[i] : ends[i]]."""

    data: Bytes
    starts: Ints
    ends: Ints

    @classmethod
    def packed(cls, data: Bytes, bounds: Ints) -> "Strings":
        """Strings that follow one another, each with a newline after it."""
        return cls(data, bounds[:-1], bounds[1:] - 1)

    @classmethod
    def of(cls, strings: Iterable[bytes]) -> "Strings":
        strings = list(strings)
        bounds = np.cumsum([0, *(len(string) + 1 for string in strings)])
        data = bytearray(b"\n".join(strings) + b"\n" * (1 + PADDING))
        return cls.packed(np.frombuffer(data, np.uint8), bounds)

    def pack(self, chosen: Ints) -> tuple[Bytes, Ints]:
        """Copy some of the strings into the form that `packed` reads."""
        bounds = np.zeros(len(chosen) + 1, np.int64)
        np.cumsum(self.ends[chosen] - self.starts[chosen] + 1, out=bounds[1:])
        data = np.full(bounds[-1] + PADDING, _NEWLINE, np.uint8)
        _copy(self.data, self.starts[chosen], bounds, data)
        return data, bounds

    def text(self, chosen: Ints) -> str:
        """Some of the strings, each on a line."""
        return str(self.pack(chosen)[0][:-PADDING].data, "utf-8")

    def hashes(self) -> Array:
        hashes = np.empty(len(self.starts), np.uint32)
        _hash_all(*self, hashes)
        return hashes


class StringTable:
    """Numbers strings from 0, in the order in which they are first added."""

    def __init__(self, expected: int = 1 << 12) -> None:
        self.size = 0
        # A slot holds a key, then the string's length and number. Length 0 marks a free slot.
        self._slots = np.zeros((2 << max(expected, 4).bit_length(), 2), np.uint64)
        self._bounds = np.zeros(len(self._slots) // 2 + 1, np.int64)
        self._data = np.empty(len(self._slots) * 8, np.uint8)

    @property
    def strings(self) -> Strings:
        return Strings.packed(self._data, self._bounds[: self.size + 1])

    def add(self, strings: Strings) -> Ints:
        """The number of each string, none of which is empty. New ones get new numbers."""
        numbers = np.empty(len(strings.starts), np.int32)
        done = 0
        while True:
            done, self.size = _add(
                *strings, done, self._slots, self._data, self._bounds, self.size, numbers
            )
            if done == len(numbers):
                return numbers
            self._grow()

    def find(self, strings: Strings) -> Ints:
        """The number of each string, or -1."""
        numbers = np.empty(len(strings.starts), np.int32)
        _find(*strings, self._slots, self._data, self._bounds, numbers)
        return numbers

    def _grow(self) -> None:
        if self.size < len(self._bounds) - 1:
            self._data = np.concatenate([self._data, np.empty_like(self._data)])
            return
        larger = StringTable(self.size)
        larger.add(self.strings)
        self._slots, self._bounds, self._data = larger._slots, larger._bounds, larger._data


@inline
def _piece(data: Bytes, start: int, end: int) -> np.uint64:
    """The next eight bytes, or as many as are left before `end`."""
    unused = np.uint64(64 - 8 * min(end - start, 8))
    return eight_bytes(data, start) << unused


@inline
def _key(data: Bytes, start: int, end: int) -> np.uint64:
    """A short string is its own key, and then needs no comparison of bytes."""
    key = _piece(data, start, end)
    for position in range(start + 8, end, 8):
        key = (key ^ (key >> np.uint64(29))) * _MULTIPLIER + _piece(data, position, end)
    return key


@inline
def _hash(key: np.uint64) -> np.uint64:
    return ((key ^ (key >> np.uint64(32))) * _MULTIPLIER) >> np.uint64(32)


@kernel
def _probe(
    data: Bytes, start: int, end: int, slots: Array, stored: Bytes, bounds: Ints
) -> tuple[np.uint64, np.uint64, int]:
    """A string's key, the slot where it is or would go, and its number or -1."""
    key = _key(data, start, end)
    mask = np.uint64(len(slots) - 1)
    slot = _hash(key) & mask
    while slots[slot, 1]:
        if slots[slot, 0] == key and np.int64(slots[slot, 1] >> np.uint64(32)) == end - start:
            number = np.int64(np.uint32(slots[slot, 1]))
            difference = np.uint64(0)
            for offset in range(8, end - start, 8):  # the key and the rest settle the first eight
                theirs = _piece(stored, bounds[number] + offset, bounds[number + 1] - 1)
                difference |= _piece(data, start + offset, end) ^ theirs
            if not difference:
                return key, slot, number
        slot = (slot + np.uint64(1)) & mask
    return key, slot, -1


@kernel
def _add(
    data: Bytes,
    starts: Ints,
    ends: Ints,
    first: int,
    slots: Array,
    stored: Bytes,
    bounds: Ints,
    size: int,
    numbers: Ints,
) -> tuple[int, int]:
    """Add strings from `first` until the table is full. Gives how many are done, and its size."""
    for i in range(first, len(starts)):
        start, length = starts[i], ends[i] - starts[i]
        key, slot, number = _probe(data, start, start + length, slots, stored, bounds)
        if number < 0:
            at = bounds[size]
            if size == len(bounds) - 1 or at + length + 1 + PADDING > len(stored):
                return i, size
            for offset in range(length):
                stored[at + offset] = data[start + offset]
            bounds[size + 1] = at + length + 1
            slots[slot, 0], slots[slot, 1] = key, length << 32 | size
            number = size
            size += 1
        numbers[i] = number
    return len(starts), size


@kernel
def _find(
    data: Bytes, starts: Ints, ends: Ints, slots: Array, stored: Bytes, bounds: Ints, numbers: Ints
) -> None:
    for i in range(len(starts)):
        numbers[i] = _probe(data, starts[i], ends[i], slots, stored, bounds)[2]


@kernel
def _hash_all(data: Bytes, starts: Ints, ends: Ints, hashes: Array) -> None:
    for i in range(len(starts)):
        # Not the table's own hash: strings that share this one must still spread over a table.
        hashes[i] = _hash(_key(data, starts[i], ends[i]) * _MULTIPLIER)


@kernel
def _copy(data: Bytes, starts: Ints, bounds: Ints, out: Bytes) -> None:
    for i in range(len(starts)):
        for offset in range(bounds[i + 1] - bounds[i] - 1):
            out[bounds[i] + offset] = data[starts[i] + offset]
