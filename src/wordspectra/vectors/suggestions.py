"""What a word that is not in the vocabulary may have been meant to be."""

import unicodedata

import numpy as np

from wordspectra.errors import WordspectraError
from wordspectra.formats.vectors.packed_words import PackedWords
from wordspectra.tokens import Tokenizer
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
    """Up to three known words that `word` may have been meant to be, the likeliest first.

    Example:
        >>> vocabulary = Vocabulary(["team", "new", "tea", "york"])
        >>> suggest("tea.", vocabulary), suggest("New York", vocabulary), suggest("茶", vocabulary)
        (['tea', 'team'], ['new', 'york'], [])
    """
    if len(word) > _LONGEST_COMPARED or not len(vocabulary):
        return []
    word = word.lower()
    # Those that differ only in case or marks, as `e-mail` and `email` do, are the nearest.
    near = sorted(_near_spellings(word, vocabulary), key=lambda other: _bare(other) != _bare(word))
    parts = [
        next(filter(vocabulary.__contains__, (part, part.capitalize())), None)
        for part in Tokenizer()(word.replace("_", " ").replace("’", "'").removesuffix("'s"))
    ]
    is_no_typo = all(parts) and (len(parts) == 1 or " " in word)
    ranked = [*parts, *near] if is_no_typo else [*near, *parts]
    return list(dict.fromkeys(filter(None, ranked)))[:_SUGGESTIONS]


def _near_spellings(word: str, vocabulary: Vocabulary) -> list[str]:
    """Words within two edits, which leave most of a word: the closest, then the most frequent."""
    from rapidfuzz.distance import OSA

    rows = _shortlist(word.encode("utf-8", "replace").decode(), vocabulary.packed)
    allowed = min(1 if len(word) <= 4 else 2, len(word) // 2)
    scored = [
        (OSA.distance(word, other.lower()), row, other)
        for row, other in zip(rows, vocabulary.at(rows), strict=True)
    ]
    return [other for edits, _, other in sorted(scored) if edits <= allowed]


def _bare(word: str) -> str:
    """The letters and digits of a word, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word.lower())))


def _shortlist(word: str, packed: PackedWords) -> list[int]:
    """The rows whose length and set of bytes differ least from those of `word`."""
    wanted = PackedWords.pack([word])
    gaps = np.bitwise_count(packed.byte_sets ^ wanted.byte_sets)
    gaps = gaps + np.abs(np.diff(packed.fences) - np.diff(wanted.fences))
    return np.argsort(gaps.clip(max=255).astype(np.uint8), kind="stable")[:_SHORTLIST].tolist()
