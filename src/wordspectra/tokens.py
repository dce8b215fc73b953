"""What counts as a word. Training, queries and the tasks all cut text by these rules."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

import regex

# French and Italian drop a vowel before the next word (l'homme): those are two words.
_ELISION = r"(?i:[cdjlmnst]|qu|un|(?:de|ne|da|su|a)ll)['’](?=\p{L})(?![sS]\b)"
# A word starts with no mark or joiner, and may hold apostrophes and soft hyphens.
_START = r"[\w--\p{M}--\p{Join_Control}]"
_WORD = rf"{_ELISION}|{_START}\w*(?:['’\xad]{_START}\w*)*"
_GIVEN = r"[^\s\0]+"
SEPARATOR = "\0"


@cache
def _compiled(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.V1)


@dataclass(frozen=True)
class Tokenizer:
    """Cuts text into words, and spells each in one way.

    Attributes:
        lowercase: Lower-case every word.
        fold_digits: Write every digit as 0, so that 1984 and 2001 are one word.
        pretokenized: Split at white space alone, and keep punctuation.
        custom: The text was cut by the user's own function, which is not stored.
    """

    lowercase: bool = True
    fold_digits: bool = False
    pretokenized: bool = False
    custom: bool = field(default=False, compare=False)

    def __call__(self, text: str) -> list[str]:
        """The normalised words of `text`."""
        return [word for word in self.cut(text).split(SEPARATOR) if word not in ("", "\n")]

    def cut(self, text: str) -> str:
        """The normalised words and the line ends of `text`, with SEPARATOR between them."""
        word_or_line_end = _compiled(self.pattern.pattern + r"|\n")
        # Left to itself, regex lets go of the GIL for each match, and then queues for it.
        return self.normalize(SEPARATOR.join(word_or_line_end.findall(text, concurrent=False)))

    @property
    def pattern(self) -> regex.Pattern[str]:
        """Matches one word, before it is normalised."""
        return _compiled(_GIVEN if self.pretokenized else _WORD)

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """The character offsets of each word of `text`."""
        return (match.span() for match in self.pattern.finditer(text))

    def normalize(self, word: str) -> str:
        """The vocabulary's spelling of a word, or of many that separators keep apart."""
        if not self.pretokenized:
            word = word.replace("’", "'").replace("\xad", "")
        if self.lowercase:
            # lower() leaves a combining dot on the Turkish capital, and so a second spelling.
            word = word.lower().replace("i\u0307", "i")
        if self.fold_digits:
            word = _compiled(r"\d").sub("0", word)
        return unicodedata.normalize("NFC", word)
