"""From words as people type them to rows."""

import numpy as np

from wordspectra.arrays import Ints
from wordspectra.errors import WordspectraError
from wordspectra.tokens import SEPARATOR, Tokenizer
from wordspectra.vectors.vocabulary import Vocabulary


def find_rows(words: list[str], vocabulary: Vocabulary, tokenizer: Tokenizer) -> Ints:
    """The row of each word as it is spelt, else normalised, else joined as a phrase, else -1."""
    for kind in set(map(type, words)):
        if not issubclass(kind, str):
            raise WordspectraError(f"a word must be a string, not {kind.__name__}")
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
