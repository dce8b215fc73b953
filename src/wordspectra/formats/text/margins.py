"""Telling prose that is wrapped at a margin from text with a sentence or a session a line."""

import re
from collections import Counter
from itertools import pairwise
from statistics import mean
from typing import NamedTuple

_WIDTHS = range(24, 200)
RAGGED = 0.75  # with the next word, a wrapped line reaches at least this share of the margin
_FIRST, _SAMPLE = 100_000, 40_000  # the middle of the start, so as to miss a table of contents
_FEWEST_LINES, _MANY_LINES = 3, 20

STOPS, AFTER_STOP = "[.!?:…。！？।؟]", r"[\"'”’»)\]_* ]"
_ENDS_SENTENCE = re.compile(rf"{STOPS}{AFTER_STOP}{{0,3}}$")
_SENTENCE_END = re.compile(rf"[^\W\d_][\"'”’»)]? ?(?!:){STOPS}{AFTER_STOP}{{0,3}}?(?:\s|$)")
_QUOTE_MARKS = re.compile(r"^>[> ]*", re.MULTILINE)  # in mail
_COMPOUND = re.compile(r"\b[^\W\d_]++-[^\W\d_]+")


class Margin(NamedTuple):
    """How a text is wrapped.

    Attributes:
        width: The length of its longest lines. With 0, lines of any length are joined.
        blank_lines: Whether paragraphs have a blank line between them.
        indented: Whether paragraphs start with more spaces than `indent`.
        indent: How many spaces most lines start with.
        chopped: Whether lines are cut at the margin even inside a word, as by `fold`.
        compounds: Where words are hyphenated at the margin, those whose hyphen is their own.
    """

    width: int
    blank_lines: bool = True
    indented: bool = False
    indent: int = 0
    chopped: bool = False
    compounds: frozenset[str] | None = None


def find_margin(text: str) -> Margin | None:
    """The margin at which the start of a text is wrapped, or None if it is not."""
    middle = min(len(text), _FIRST) // 2
    sample = text[max(middle - _SAMPLE // 2, 0) : middle + _SAMPLE // 2]
    if ">" in sample:
        sample = _QUOTE_MARKS.sub(lambda marks: " " * len(marks[0]), sample)
    lines = sample.split("\n")[1:-1] if len(sample) < len(text) else sample.split("\n")
    # The lines that may have been wrapped: they stop inside a sentence, and another follows.
    followed = [pair for pair in pairwise(lines) if pair[0].strip() and pair[1].strip()]
    unfinished = [pair for pair in followed if not _ENDS_SENTENCE.search(pair[0][-4:])]
    if len(unfinished) < _FEWEST_LINES:
        return None
    width = sorted(len(line) for line, _ in unfinished)[len(unfinished) * 97 // 100]
    if width not in _WIDTHS:
        return None
    full = [pair for pair in unfinished if _reach(*pair) > RAGGED * width]
    # In wrapped prose most full lines are unfinished, and nearly all unfinished lines are full.
    if len(full) < max(_FEWEST_LINES, 0.6 * sum(_reach(*p) > RAGGED * width for p in followed)):
        return None
    if _size(full) < max(0.85 * _size(unfinished), 0.25 * len(sample)):
        return None
    if _start_afresh([following for _, following in full], sample):
        return None
    if len(full) < _MANY_LINES and not _is_plain_paragraph(full, sample, width):
        return None
    last_lines = [line for line, after in pairwise(lines) if line.strip() and not after.strip()]
    is_punctuated = len(_SENTENCE_END.findall(sample)) >= len(full) / 12
    if not is_punctuated and not _is_filled(unfinished, last_lines, width):
        return None
    return _described(width, full, followed, len(last_lines), sample)


def _reach(line: str, following: str) -> int:
    """How long a line would be with the next word on it."""
    return len(line) + 1 + len(following.split(maxsplit=1)[0])


def _size(pairs: list[tuple[str, str]]) -> int:
    return sum(len(line) for line, _ in pairs)


def _start_afresh(lines: list[str], sample: str) -> bool:
    """Whether lines start unlike other words, as those of titles, verse, logs and chats do."""

    def unusual(words: list[str]) -> float:
        return sum(not word[0].isalpha() or word[0].isupper() for word in words) / len(words)

    firsts = [line.split(maxsplit=1)[0] for line in lines]
    commonest = Counter(firsts).most_common(1)[0][1]
    return unusual(firsts) > unusual(sample[:5000].split() or firsts) + 0.35 or (
        commonest > max(len(firsts) / 2, 5)
    )


def _is_plain_paragraph(full: list[tuple[str, str]], text: str, width: int) -> bool:
    """A few lines may be of like length by chance: they must be nearly full, and come to a stop."""
    nearly_full = sum(_reach(*pair) > 0.9 * width for pair in full)
    stops = any(_ENDS_SENTENCE.search(line[-4:]) for line in text.split("\n"))
    return stops and nearly_full >= 0.8 * len(full)


def _is_filled(pairs: list[tuple[str, str]], last_lines: list[str], width: int) -> bool:
    """Without punctuation, lines may be sessions of like length: only a clear margin will do."""
    if len(pairs) < _MANY_LINES:
        return False
    if len(last_lines) > len(pairs) / 30 and mean(map(len, last_lines)) < RAGGED * width:
        return sum(_reach(*pair) > RAGGED * width for pair in pairs) >= 0.97 * len(pairs)
    same_count = Counter(len(line.split()) for line, _ in pairs).most_common(1)[0][1]
    forced = sum(_reach(*pair) > width for pair in pairs)
    return forced >= 0.97 * len(pairs) and same_count < 0.8 * len(pairs)


def _described(
    width: int,
    full: list[tuple[str, str]],
    followed: list[tuple[str, str]],
    blank_lines: int,
    sample: str,
) -> Margin:
    indent = Counter(_indent(following) for _, following in full).most_common(1)[0][0]
    # The lines that plainly end a paragraph, and yet have no blank line after them.
    after_short = [pair[1] for pair in followed if _reach(*pair) <= RAGGED * width]
    indented = 2 * sum(_indent(line) > indent for line in after_short) > len(after_short)
    spaced = blank_lines >= max(len(after_short), 1)
    exact = [pair for pair in full if width in (len(pair[0]), len(pair[0].encode()))]
    # Where `fold` happens to cut beside a space, it leaves the space.
    chopped = len(exact) >= 0.95 * len(full) and any(b[0] == " " != b[1:2] for _, b in exact)
    return Margin(
        width,
        spaced,
        indented and not spaced,
        indent,
        chopped and indent == 0 and not indented,
        None if chopped else _own_hyphens([line for line, _ in full], sample),
    )


def _own_hyphens(full: list[str], sample: str) -> frozenset[str] | None:
    """The compounds in a text, if more of its lines end in a hyphen than those account for."""
    broken = sum(line[-1] == "-" and line[-2:-1].isalpha() for line in full)
    if broken <= len(full) / 40:
        return None
    compounds = _COMPOUND.findall(sample.lower())
    return frozenset(compounds) if broken > len(compounds) / 2 else None


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))
