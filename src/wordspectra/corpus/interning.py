"""A hash table that numbers byte strings, a whole array of them at a time."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Array, Bytes, Ints, Whole
from wordspectra.corpus.shards import PADDING
from wordspectra.linalg.intrinsics import leading_bytes, prefetch
from wordspectra.runtime.jit import inline, kernel

_BATCH = 256
_KEY_BYTES = 15
_SLOTS_A_STRING = 2
_FREE = -1
# For each length, which of sixteen bytes belong to a string.
_MASKS = (np.tri(_KEY_BYTES + 1, 16, -1, np.uint8) * 0xFF).view(np.uint64)
_NEWLINE = ord("\n")
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Strings(NamedTuple):
    """String i is data[starts[i] : ends[i]]."""

    data: Bytes
    starts: Ints
    ends: Ints

    @classmethod
    def packed(cls, data: Bytes, bounds: Ints) -> Strings:
        """Strings that follow one another, each with a newline after it."""
        return cls(data, bounds[:-1], bounds[1:] - 1)

    @classmethod
    def of(cls, strings: Iterable[bytes]) -> Strings:
        strings = list(strings)
        bounds = np.cumsum([0, *(len(string) + 1 for string in strings)])
        data = bytearray(b"\n".join(strings) + b"\n" * (1 + PADDING))
        return cls.packed(np.frombuffer(data, np.uint8), bounds)

    def pack(self, chosen: Ints) -> tuple[Bytes, Ints]:
        """Copy some of the strings into the form that `packed` reads."""
        bounds = np.zeros(len(chosen) + 1, np.int64)
        np.cumsum(self.ends[chosen] - self.starts[chosen] + 1, out=bounds[1:])
        data = np.empty(bounds[-1] + PADDING, np.uint8)
        _copy(self.data, self.starts[chosen], bounds, data)
        return data, bounds

    def text(self, chosen: Ints) -> str:
        """Some of the strings, each on a line."""
        return str(self.pack(chosen)[0][:-PADDING].data, "utf-8")

    def hashes(self) -> Array:
        """Not the table's own hash: strings that share this one must still spread over a table."""
        return mixed(_hashes(*self))


def mixed(bits: Array) -> Array:
    """SplitMix64's finaliser: every bit of each number comes to depend on all the others."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def parts_by_hash(hashes: Array, count: int) -> list[Ints]:
    """The positions of each of `count` parts. Equal hashes fall in the same one."""
    part_of = (hashes % np.uint64(count)).astype(np.min_scalar_type(count))
    order = np.argsort(part_of, kind="stable")
    return np.split(order, np.searchsorted(part_of[order], np.arange(1, count)))


TableArrays = tuple[Ints, Array, Bytes, Ints]


class StringTable:
    """Numbers strings from 0, in the order in which they are first added."""

    def __init__(self, expected: int = 1 << 12) -> None:
        self.size = 0
        room = 1 << max(expected, 4).bit_length()
        self._slots: Ints = np.full(_SLOTS_A_STRING * room, _FREE, np.int32)
        self._keys: Array = np.empty((room, 2), np.uint64)
        self._bounds: Ints = np.zeros(room + 1, np.int64)
        self._data: Bytes = np.empty(room * 12, np.uint8)

    @property
    def strings(self) -> Strings:
        return Strings.packed(self._data, self._bounds[: self.size + 1])

    @property
    def arrays(self) -> TableArrays:
        return self._slots, self._keys, self._data, self._bounds

    def add(self, strings: Strings) -> Ints:
        """The number of each string, none of which is empty. New ones get new numbers."""
        return self._numbers(strings, adding=True)

    def find(self, strings: Strings) -> Ints:
        """The number of each string, or -1."""
        return self._numbers(strings, adding=False)

    def _numbers(self, strings: Strings, adding: bool) -> Ints:
        numbers = np.empty(len(strings.starts), np.int32)
        done: Whole = 0
        while True:
            done, self.size = look_up(self.arrays, self.size, adding, *strings, done, numbers)
            if done == len(numbers):
                return numbers
            self.grow()

    def grow(self) -> None:
        """Make room, once `look_up` has stopped short."""
        if self.size < len(self._keys):
            self._data = _lengthened(self._data, 2 * len(self._data))
            return
        self._keys = _lengthened(self._keys, 2 * self.size)
        self._bounds = _lengthened(self._bounds, 2 * self.size + 1)
        self._slots = np.full(2 * len(self._slots), _FREE, np.int32)
        _fill(self._slots, self._keys[: self.size])


def _lengthened(array: Array, length: int) -> Array:
    longer = np.empty((length, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


@inline
def _key(data: Bytes, start: int, length: int) -> tuple[np.uint64, np.uint64]:
    """A short string with its length is its own key, and then needs no comparison of bytes.

    No branch depends on the length of such a string, which a processor could not predict.
    """
    if length <= _KEY_BYTES:
        row = np.uint64(length)
        first = leading_bytes(data, start, 8) & _MASKS[row, 0]
        rest = leading_bytes(data, start + (length & 8), 8) & _MASKS[row, 1]
        return first, rest << np.uint64(8) | row
    rest = np.uint64(length)
    for offset in range(8, length, 8):
        rest = (rest + leading_bytes(data, start + offset, length - offset)) * _MULTIPLIER
        rest ^= rest >> np.uint64(29)
    return leading_bytes(data, start, 8), rest | np.uint64(0xFF)


@inline
def _hash(first: np.uint64, rest: np.uint64) -> np.uint64:
    bits = first + (rest ^ rest >> np.uint64(32)) * _MULTIPLIER
    return (bits ^ bits >> np.uint64(32)) * _MULTIPLIER


@kernel
def _hashes(data: Bytes, starts: Ints, ends: Ints) -> Array:
    hashes = np.empty(len(starts), np.uint64)
    for i in range(len(starts)):
        first, rest = _key(data, starts[i], ends[i] - starts[i])
        hashes[i] = _hash(first, rest)
    return hashes


@kernel
def _fill(slots: Ints, keys: Array) -> None:
    mask = np.uint64(len(slots) - 1)
    for number in range(len(keys)):
        slot = _hash(keys[number, 0], keys[number, 1]) >> np.uint64(32) & mask
        while slots[slot] != _FREE:
            slot = (slot + np.uint64(1)) & mask
        slots[slot] = number


@kernel
def look_up(
    table: TableArrays,
    size: int,
    adding: bool,
    data: Bytes,
    starts: Ints,
    ends: Ints,
    done: Whole,
    numbers: Ints,
) -> tuple[Whole, int]:
    """Number the rest until the table is full. Gives where it stopped, and its size.

    The keys of a batch come first, so that its slots reach the cache side by side.
    """
    slots, keys, stored, bounds = table
    mask = np.uint64(len(slots) - 1)
    batch, unsettled = np.empty((_BATCH, 3), np.uint64), np.empty(_BATCH, np.uint64)
    for base in range(int(done), len(starts), _BATCH):
        count = np.uint64(min(_BATCH, len(starts) - base))
        for j in range(np.uint64(0), count):
            i = np.uint64(base) + j
            first, rest = _key(data, starts[i], ends[i] - starts[i])
            slot = _hash(first, rest) >> np.uint64(32) & mask
            batch[j, 0], batch[j, 1], batch[j, 2] = first, rest, slot
            prefetch(slots, np.int64(slot))
        # Most strings are short and in their first slot. The others are listed, with no branch.
        left = np.uint64(0)
        for j in range(np.uint64(0), count):
            number = numbers[np.uint64(base) + j] = slots[batch[j, 2]]
            other = np.uint32(number & (len(keys) - 1))
            differs = (keys[other, 0] ^ batch[j, 0]) | (keys[other, 1] ^ batch[j, 1])
            unsettled[left] = j
            left += np.uint64((differs != 0) | (number < 0) | (np.uint8(batch[j, 1]) > _KEY_BYTES))
        for j in unsettled[:left]:
            i, first, rest, slot = np.uint64(base) + j, batch[j, 0], batch[j, 1], batch[j, 2]
            start, length = starts[i], ends[i] - starts[i]
            while slots[slot] != _FREE:
                other = np.uint32(slots[slot])
                if not (keys[other, 0] ^ first) | (keys[other, 1] ^ rest):
                    if length <= _KEY_BYTES:
                        break
                    at = bounds[other]
                    difference = np.uint64(bounds[other + np.uint32(1)] - at - 1 != length)
                    for offset in range(8, min(length, bounds[other + np.uint32(1)] - at), 8):
                        theirs = leading_bytes(stored, at + offset, length - offset)
                        difference |= leading_bytes(data, start + offset, length - offset) ^ theirs
                    if not difference:
                        break
                slot = (slot + np.uint64(1)) & mask
            numbers[i] = slots[slot]
            if slots[slot] == _FREE and adding:
                at = bounds[size]
                if size == len(keys) or at + length + 1 + PADDING > len(stored):
                    return np.int64(i), size
                _copy_string(data, start, length, stored, at)
                bounds[size + 1], keys[size, 0], keys[size, 1] = at + length + 1, first, rest
                slots[slot] = numbers[i] = size
                size += 1
    return len(starts), size


@inline
def _copy_string(data: Bytes, start: int, length: int, out: Bytes, at: int) -> None:
    """Eight bytes at a time, and then its newline. What follows that in `out` is overwritten."""
    for offset in range(0, length, 8):
        eight = leading_bytes(data, start + offset, 8)
        for byte in range(8):
            out[np.uint64(at + offset + byte)] = eight >> np.uint64(8 * byte)
    out[np.uint64(at + length)] = _NEWLINE


@kernel
def _copy(data: Bytes, starts: Ints, bounds: Ints, out: Bytes) -> None:
    for i in range(len(starts)):
        _copy_string(data, starts[i], bounds[i + 1] - bounds[i] - 1, out, bounds[i])
    out[bounds[-1] :] = _NEWLINE
