"""Joining the lines of wrapped prose.

A line end that only wraps a paragraph becomes SOFT_END. Tokenizers take that for a space, and
decoding never leaves one, so the lines of the file can still be counted.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from wordspectra.formats.text.margins import AFTER_STOP, RAGGED, STOPS, Margin

SOFT_END = "\r"
EVERY_LINE = Margin(0)

_OVERRUN = 1.5  # a line this many times longer than the margin was never wrapped
_LONGEST_WORD = 60
_BROKEN_AT_HYPHEN = re.compile(r"-\r(?<=\w-\r) *(\w+)(\S*) ?")
_BROKEN_ANYWHERE = re.compile(r"\r(?<=\S\r)(\S+) ?")


def unwrap(text: str, margin: Margin) -> str:
    """The text, with SOFT_END for each line end that only wraps a paragraph."""
    return _mend_words(_soft_ends(margin[:4]).sub(SOFT_END, text), margin)


def unwrap_blocks(blocks: Iterable[str], margin: Margin) -> Iterator[str]:
    """As `unwrap`, for a text that comes in blocks of whole lines."""
    soft_ends = _soft_ends(margin[:4])
    last_line = last_word = ""
    for block in blocks:
        text = last_line + block
        cut = text.rfind("\n", 0, -1) + 1  # how the last line ends depends on the next
        last_line, text = text[cut:], last_word + soft_ends.sub(SOFT_END, text)[:cut]
        cut = max(text.rfind(" ", 0, -_LONGEST_WORD), text.rfind("\n")) + 1
        last_word = text[cut:]
        yield _mend_words(text[:cut], margin)
    yield _mend_words(last_word + last_line, margin)


@lru_cache(maxsize=256)
def _soft_ends(layout: tuple[int, bool, bool, int]) -> re.Pattern[str]:
    """Matches a soft line end. It starts with the newline, which a search finds fast."""
    width, blank_lines, indented, indent = layout
    between_lines = r"\n(?<=[^\n]\n)(?=[ \t]*+\S)"
    if not width:
        return re.compile(between_lines)

    def reaches(length: int) -> str:
        """With the next word, the line would be longer than this."""
        words = range(min(length, _LONGEST_WORD))
        return "|".join(rf"(?<=.{{{length - n}}}\n)(?=[ \t>]*+\S{{{max(n, 1)}}})" for n in words)

    ragged = int(RAGGED * width)
    # `fmt` may break as early as half way: in the middle of a clause, or before a long line.
    early = rf"|(?<=.{{{width // 2}}}\n)(?:(?<=\w\n)|(?=.{{{ragged}}}))" if blank_lines else ""
    full = rf"{between_lines}(?:{reaches(ragged)}{early})(?<!.{{{int(_OVERRUN * width)}}}\n)"
    if indented:
        return re.compile(rf"{full}(?![ \t]{{{indent + 1}}})")
    if blank_lines:
        return re.compile(full)
    # Nothing marks paragraphs, so one ends with a sentence that left room, or that speech follows.
    unfinished = "".join(rf"(?<!{STOPS}{AFTER_STOP}{{{n}}}\n)" for n in range(4))
    return re.compile(rf"{full}(?:{unfinished}|(?![\"“‘'«—])(?:{reaches(width)}))")


def _mend_words(text: str, margin: Margin) -> str:
    """Where a line ends inside a word, move its end to after the word."""

    def rejoined(broken: re.Match[str]) -> str:
        hyphen = "-"
        if margin.compounds is not None and broken[1].islower():
            before = text[max(broken.start() - _LONGEST_WORD, 0) : broken.start()]
            compound = "-".join([re.split(r"\W", before)[-1], broken[1]]).lower()
            hyphen = "-" if compound in margin.compounds else ""
        return f"{hyphen}{broken[1]}{broken[2]}{SOFT_END}"

    if margin.chopped:
        return _BROKEN_ANYWHERE.sub(rf"\1{SOFT_END}", text)
    return _BROKEN_AT_HYPHEN.sub(rejoined, text)
