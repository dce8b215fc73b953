"""What a word that is not in the vocabulary may have been meant to be."""

import numpy as np

from wordspectra.errors import WordspectraError
from wordspectra.formats.vectors.packed_words import PackedWords
from wordspectra.vectors.neighbor_lists import did_you_mean
from wordspectra.vectors.vocabulary import Vocabulary

_SUGGESTIONS = 3
_SHORTLIST = 300
_LONGEST_COMPARED = 60


class UnknownWordError(WordspectraError, KeyError):
    """A word has no vector."""


def unknown_word(word: str, vocabulary: Vocabulary) -> UnknownWordError:
    suggestions = suggest(word, vocabulary)
    remedy = did_you_mean(suggestions) if suggestions else "no word there is spelt much like it"
    return UnknownWordError(f"{word!r} is not in the vocabulary: {remedy}")


def suggest(word: str, vocabulary: Vocabulary) -> list[str]:
    """Up to three words within two edits of `word`: the closest, then the most frequent."""
    if len(word) > _LONGEST_COMPARED or not len(vocabulary):
        return []
    from rapidfuzz.distance import OSA

    word = word.lower()
    rows = _shortlist(word.encode("utf-8", "replace").decode(), vocabulary.packed)
    allowed = 1 if len(word) <= 4 else 2
    scored = [
        (OSA.distance(word, other.lower()), row, other)
        for row, other in zip(rows, vocabulary.at(rows), strict=True)
    ]
    return [other for edits, _, other in sorted(scored)[:_SUGGESTIONS] if edits <= allowed]


def _shortlist(word: str, packed: PackedWords) -> list[int]:
    """The rows whose length and set of bytes differ least from those of `word`."""
    wanted = PackedWords.pack([word])
    gaps = np.bitwise_count(packed.byte_sets ^ wanted.byte_sets)
    gaps = gaps + np.abs(np.diff(packed.fences) - np.diff(wanted.fences))
    return np.argsort(gaps.clip(max=255).astype(np.uint8), kind="stable")[:_SHORTLIST].tolist()
