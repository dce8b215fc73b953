"""A hash table that numbers byte strings, a whole array of them at a time."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Array, Bytes, Ints, Whole
from wordspectra.corpus.shards import PADDING
from wordspectra.linalg.intrinsics import leading_bytes, prefetch
from wordspectra.runtime.jit import inline, kernel

_LOOKAHEAD = 12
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
        """Not the table's own hash: strings that share this one must still spread over a table."""
        keys = _keys(*self)[:-_LOOKAHEAD]
        return mixed(keys)


def mixed(bits: Array) -> Array:
    """SplitMix64's finaliser: every bit of each number comes to depend on all the others."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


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
        return self._numbers(strings, adding=True)

    def find(self, strings: Strings) -> Ints:
        """The number of each string, or -1."""
        return self._numbers(strings, adding=False)

    def _numbers(self, strings: Strings, adding: bool) -> Ints:
        keys, numbers = _keys(*strings), np.empty(len(strings.starts), np.int32)
        done: Whole = 0
        while True:
            done, self.size = _look_up(
                *strings,
                keys,
                done,
                self._slots,
                self._data,
                self._bounds,
                self.size,
                adding,
                numbers,
            )
            if done == len(numbers):
                return numbers
            self._grow()

    def _grow(self) -> None:
        if self.size < len(self._bounds) - 1:
            self._data = np.concatenate([self._data, np.empty_like(self._data)])
            return
        larger = StringTable(self.size)
        larger.add(self.strings)
        self._slots, self._bounds, self._data = larger._slots, larger._bounds, larger._data


@inline
def _hash(key: np.uint64) -> np.uint64:
    return ((key ^ (key >> np.uint64(32))) * _MULTIPLIER) >> np.uint64(32)


@kernel
def _keys(data: Bytes, starts: Ints, ends: Ints) -> Array:
    """A short string is its own key, and then needs no comparison of bytes."""
    keys = np.empty(len(starts) + _LOOKAHEAD, np.uint64)
    for i in range(len(starts)):
        key = leading_bytes(data, starts[i], ends[i] - starts[i])
        for position in range(starts[i] + 8, ends[i], 8):
            key = (key ^ (key >> np.uint64(29))) * _MULTIPLIER
            key += leading_bytes(data, position, ends[i] - position)
        keys[i] = key
    keys[len(starts) :] = 0
    return keys


@kernel
def _look_up(
    data: Bytes,
    starts: Ints,
    ends: Ints,
    keys: Array,
    first: Whole,
    slots: Array,
    stored: Bytes,
    bounds: Ints,
    size: int,
    adding: bool,
    numbers: Ints,
) -> tuple[Whole, int]:
    """Number from `first` until the table is full. Gives where it stopped, and its size."""
    mask = np.uint64(len(slots) - 1)
    for i in range(np.uint64(first), np.uint64(len(starts))):
        prefetch(slots, 2 * np.int64(_hash(keys[i + np.uint64(_LOOKAHEAD)]) & mask))
        start, length = starts[i], ends[i] - starts[i]
        slot, number = _hash(keys[i]) & mask, np.int64(-1)
        while slots[slot, 1]:
            if slots[slot, 0] == keys[i] and np.int64(slots[slot, 1] >> np.uint64(32)) == length:
                candidate = np.uint32(slots[slot, 1])
                difference = np.uint64(0)
                # The key and the later bytes settle the first eight.
                for offset in range(8, length, 8):
                    theirs = leading_bytes(stored, bounds[candidate] + offset, length - offset)
                    difference |= leading_bytes(data, start + offset, length - offset) ^ theirs
                if not difference:
                    number = np.int64(candidate)
                    break
            slot = (slot + np.uint64(1)) & mask
        if number < 0 and adding:
            at = bounds[size]
            if size == len(bounds) - 1 or at + length + 1 + PADDING > len(stored):
                return np.int64(i), size
            for offset in range(length):
                stored[np.uint64(at + offset)] = data[np.uint64(start + offset)]
            bounds[size + 1] = at + length + 1
            slots[slot, 0], slots[slot, 1] = keys[i], length << 32 | size
            number = np.int64(size)
            size += 1
        numbers[i] = number
    return len(starts), size


@kernel
def _copy(data: Bytes, starts: Ints, bounds: Ints, out: Bytes) -> None:
    for i in range(len(starts)):
        for offset in range(bounds[i + 1] - bounds[i] - 1):
            out[bounds[i] + offset] = data[starts[i] + offset]
