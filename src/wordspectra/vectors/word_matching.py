"""From words as people type them to rows."""

from collections.abc import Iterable
from typing import Any, TypeGuard

import numpy as np

from wordspectra.arrays import Ints
from wordspectra.errors import WordspectraError
from wordspectra.tokens import SEPARATOR, Tokenizer
from wordspectra.vectors.vocabulary import Vocabulary

# An integer id stands for the word of its digits.
Word = str | int | np.integer[Any]
_WORD_TYPES = (str, int, np.integer)


def is_word(value: object) -> TypeGuard[Word]:
    return isinstance(value, _WORD_TYPES)


def as_words(words: Any) -> list[str]:
    """One word or many, as a list of strings."""
    listed = list(words) if isinstance(words, Iterable) and not is_word(words) else [words]
    kinds = set(map(type, listed))
    for kind in kinds:
        if not issubclass(kind, _WORD_TYPES):
            raise WordspectraError(f"a word must be a string or an integer, not {kind.__name__}")
    return listed if kinds == {str} else list(map(str, listed))


def find_rows(words: list[str], vocabulary: Vocabulary, tokenizer: Tokenizer) -> Ints:
    """The row of each word as it is spelt, else normalised, else joined as a phrase, else -1."""
    rows = vocabulary.rows(words)
    missing = np.flatnonzero(rows < 0)
    if not len(missing):
        return rows
    # All at once, which is many times faster than a call for each.
    spelt = [words[place].replace(SEPARATOR, " ") for place in missing.tolist()]
    joined = SEPARATOR.join(spelt)
    rows[missing] = vocabulary.rows(tokenizer.normalize(joined).split(SEPARATOR))
    if joined.split() != [joined]:
        phrases = {p: "_".join(words[p].split()) for p in missing[rows[missing] < 0].tolist()}
        phrases = {place: phrase for place, phrase in phrases.items() if phrase != words[place]}
        rows[list(phrases)] = find_rows(list(phrases.values()), vocabulary, tokenizer)
    return rows
