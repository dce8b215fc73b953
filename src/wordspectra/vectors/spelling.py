"""Vectors for words outside the vocabulary, from their character n-grams."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from wordspectra.arrays import Array, Floats, Ints
from wordspectra.errors import WordspectraError
from wordspectra.linalg.norms import unit_rows

# Stored tables depend on these five, and on the hash below.
SHORTEST, LONGEST = 3, 6
_EDGE = "\n"
_FIRST_WIDE, _WIDE_LETTERS = 0x2E80, 3  # a Chinese or Korean character says as much as an n-gram
_DIGIT = re.compile(r"\d")
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def without_ids(words: Sequence[str]) -> list[str]:
    """Blank each word that holds a digit: 1984 or SKU_1984 is no guide to 1985 or SKU_1985."""
    return [word if word.isalpha() or not _DIGIT.search(word) else "" for word in words]


def ngram_keys(words: Sequence[str]) -> tuple[Ints, Array]:
    """For every n-gram of every word, with its ends marked: the word's place, and a 32-bit hash."""
    text = "".join(f"{_EDGE}{word}{_EDGE}" for word in words)
    letters = np.frombuffer(text.encode("utf-32-le", "replace"), "<u4")
    owners = np.repeat(np.arange(len(words), dtype=np.int32), [len(word) + 2 for word in words])
    copies = np.where(letters >= _FIRST_WIDE, _WIDE_LETTERS, 1)
    letters, owners = np.repeat(letters, copies), np.repeat(owners, copies)
    hashes = np.zeros(len(letters) + 1, np.uint64)
    found_owners, found_keys = [], []
    for length in range(1, LONGEST + 1):
        hashes = (hashes[:-1] + letters[length - 1 :]) * _MULTIPLIER
        if length >= SHORTEST:
            inside = owners[: len(hashes)] == owners[length - 1 :]
            found_owners.append(owners[length - 1 :][inside])
            found_keys.append((hashes[inside] >> np.uint64(32)).astype(np.uint32))
    return np.concatenate(found_owners), np.concatenate(found_keys)


def known_ngrams(owners: Ints, keys: Array, known: Array) -> tuple[Ints, Ints]:
    """The distinct pairs of a word's place and a position in sorted `known`, in that order."""
    by_key = np.sort(keys.astype(np.uint64) << np.uint64(32) | owners.astype(np.uint64))
    keys = (by_key >> np.uint64(32)).astype(np.uint32)
    positions = np.searchsorted(known, keys).clip(max=len(known) - 1)  # quick, since keys ascend
    wanted = known[positions] == keys
    wanted[1:] &= by_key[1:] != by_key[:-1]
    by_word = np.sort(by_key[wanted] << np.uint64(32) | positions[wanted].astype(np.uint64))
    return (by_word >> np.uint64(32)).astype(np.int32), by_word.astype(np.uint32)


@dataclass(frozen=True)
class Spelling:
    """A table of n-gram vectors, as the named arrays that the native file stores.

    `keys` (n-grams,) are sorted hashes, `table` (n-grams, dim) is int8, and `scales` (dim,) turns
    it into what is added to a rare word's vector, once multiplied by `basis` if there is one.
    An empty `without_ids` marks a table that words with digits do not use.
    """

    arrays: Mapping[str, Array]

    def contribution(self, words: Sequence[str]) -> Floats:
        """(words, dim): the sum of each word's known n-grams, over the root of their number."""
        if "without_ids" in self.arrays:
            words = without_ids(words)
        try:
            keys, table, scales = (self.arrays[name] for name in ("keys", "table", "scales"))
            owners, positions = known_ngrams(*ngram_keys(words), keys)
            starts = np.searchsorted(owners, np.arange(len(words) + 1))
            sums = np.zeros((len(words), len(scales)), np.float32)
            for row, start, end in zip(sums, starts, starts[1:], strict=False):
                row += table[positions[start:end]].sum(axis=0, dtype=np.float32)
        except (KeyError, IndexError, TypeError, ValueError) as error:
            raise WordspectraError("the spelling table is damaged: copy the file again") from error
        sums *= scales / np.sqrt(np.diff(starts).clip(1), dtype=np.float32)[:, None]
        return sums @ self.arrays["basis"] if "basis" in self.arrays else sums

    def rotated(self, rotation: Floats) -> Spelling:
        basis = self.arrays["basis"] @ rotation if "basis" in self.arrays else rotation
        return Spelling({**self.arrays, "basis": basis})

    def guess(self, words: Sequence[str]) -> Floats:
        """A unit vector for each word: zero where none of its n-grams is known."""
        return unit_rows(self.contribution(words))
