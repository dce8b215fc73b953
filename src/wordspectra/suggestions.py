"""What a word that is not in the vocabulary may have been meant to be."""

import numpy as np

from wordspectra.errors import WordspectraError
from wordspectra.formats.packed_words import PackedWords
from wordspectra.results import did_you_mean
from wordspectra.vocabulary import Vocabulary

_SUGGESTIONS = 3
_SHORTLIST = 300
_LONGEST_COMPARED = 60


class UnknownWordError(WordspectraError, KeyError):
    """A word has no vector."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put the message in quotes


def unknown_word(word: str, vocabulary: Vocabulary) -> UnknownWordError:
    suggestions = suggest(word, vocabulary)
    remedy = did_you_mean(suggestions) if suggestions else "no word there is spelt much like it"
    return UnknownWordError(f"{word!r} is not in the vocabulary: {remedy}")


def suggest(word: str, vocabulary: Vocabulary) -> list[str]:
    """Up to three words within two edits of `word`: the closest, then the most frequent."""
    if len(word) > _LONGEST_COMPARED or not len(vocabulary):
        return []
    word = word.lower()
    rows = _shortlist(word.encode("utf-8", "replace").decode(), vocabulary.packed)
    allowed = 1 if len(word) <= 4 else 2
    scored = [
        (_edits(word, other.lower()), row, other)
        for row, other in zip(rows, vocabulary.at(rows), strict=True)
        if abs(len(other) - len(word)) <= allowed and len(set(word) - set(other.lower())) <= allowed
    ]
    return [other for edits, _, other in sorted(scored)[:_SUGGESTIONS] if edits <= allowed]


def _shortlist(word: str, packed: PackedWords) -> list[int]:
    """The rows whose length and set of bytes differ least from those of `word`."""
    wanted = PackedWords.pack([word])
    gaps = np.bitwise_count(packed.byte_sets ^ wanted.byte_sets)
    gaps = gaps + np.abs(np.diff(packed.fences) - np.diff(wanted.fences))
    return np.argsort(gaps.clip(max=255).astype(np.uint8), kind="stable")[:_SHORTLIST].tolist()


def _edits(a: str, b: str) -> int:
    """Insertions, deletions, changes and swaps of neighbours that turn `a` into `b`."""
    before = last = list(range(len(b) + 1))
    for i, letter in enumerate(a):
        row = [i + 1]
        for j, other in enumerate(b):
            cost = min(last[j + 1] + 1, row[j] + 1, last[j] + (letter != other))
            if i and j and letter == b[j - 1] and other == a[i - 1]:
                cost = min(cost, before[j - 1] + 1)
            row.append(cost)
        before, last = last, row
    return last[-1]
