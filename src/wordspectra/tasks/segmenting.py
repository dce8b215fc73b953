"""Cutting raw text as treebanks do: punctuation kept, compounds whole, clitics apart."""

from collections.abc import Container, Iterator

import regex

Span = tuple[int, int]
CLITICS = ("'s", "n't")

_TOKEN = regex.compile(
    r"""https?://\S*[\w/]
    | (?:\p{L}\.){2,}+(?!\w)                                 # U.S.
    | [@\#]?\w++(?:(?:[-&.'’\xad]|(?<=\d)[,:/](?=\d))\w++)*+  # one word, or several joined
    | \.{2,} | -{2,} | (?!\s)\X""",
    regex.VERBOSE,
)
_CLITIC = regex.compile(r"(?r)(?<=\w)(?:n['’]t|['’](?:s|m|d|re|ve|ll))\Z", regex.IGNORECASE)
_INITIAL = regex.compile(r"\p{Lu}\.")
_LONGEST_SENTENCE = 5000  # bounds the memory for text with no stops
_SENTENCE_ENDS = {".", "!", "?", "。", "।"}


def token_spans(text: str, *, clitics: bool, abbreviations: Container[str] = ()) -> Iterator[Span]:
    """The character offsets of each token. Initials and `abbreviations` keep their full stop."""
    end = 0
    while match := _TOKEN.search(text, end):
        start, end = match.span()
        dotted = text[start : end + 1]
        if dotted.endswith(".") and (dotted in abbreviations or _INITIAL.fullmatch(dotted)):
            end = start + len(dotted)
        elif clitics and (clitic := _CLITIC.match(match[0])):
            yield start, start + clitic.start()
            start += clitic.start()
        yield start, end


def sentences(text: str, tokens: Iterator[Span]) -> Iterator[list[Span]]:
    """Group tokens into sentences, which end at a stop before a space, or at a blank line."""
    sentence: list[Span] = []
    for start, end in tokens:
        if sentence:
            last = text[slice(*sentence[-1])]
            gap = text[sentence[-1][1] : start]
            ended = (gap and last in _SENTENCE_ENDS) or gap.count("\n") > 1
            if ended or len(sentence) == _LONGEST_SENTENCE:
                yield sentence
                sentence = []
        sentence.append((start, end))
    if sentence:
        yield sentence
