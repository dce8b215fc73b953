"""Entity tags, in the ways that corpora spell them, and the entities that they mark."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

Mention = tuple[int, int, str]  # first token, the token after the last, type

OUTSIDE = "O"
# L and U are BILOU's names for E and S, and M is BMES's for I. Inner entities may follow a bar.
_ROLE, _TYPE = "(?P<role>[BIESLUM])", r"(?P<type>[^\s|]+)"
_PREFIXED = re.compile(rf"{_ROLE}[-_]{_TYPE}(?:\|\S+)?", re.IGNORECASE)
_SUFFIXED = re.compile(rf"{_TYPE}[-_]{_ROLE}")
_SPELLINGS = _PREFIXED, _SUFFIXED, re.compile(_ROLE), re.compile(r"(?P<type>[^\W\d_]\S*)")
_UNTYPED = "ENTITY"


def standard_tags(column: Counter[str]) -> dict[str, str]:
    """The tags among a column's values, each as O or as B-PER and the like.

    A column spells its tags in one way: B-PER, PER-B, B or a bare PER, of which a run is one
    entity. A value that is spelt in another is left out, since it is more likely a slip.
    """
    others = {value: count for value, count in column.items() if value != OUTSIDE}
    # Words and parts of speech look like bare tags, but have few Os between them.
    many_outside = 3 * column[OUTSIDE] >= column.total()
    tags = {OUTSIDE: OUTSIDE}
    for spelling in _SPELLINGS if many_outside else (_PREFIXED, _SUFFIXED):
        found = {value: m.groupdict() for value in others if (m := spelling.fullmatch(value))}
        if 2 * sum(map(others.__getitem__, found)) > sum(others.values()):
            for value, parts in found.items():
                tags[value] = f"{parts.get('role', 'I').upper()}-{parts.get('type', _UNTYPED)}"
            break
    return tags


def mentions_of(tags: Sequence[str]) -> list[Mention]:
    """The entities in standard tags of IOB1, IOB2, IOBES, BILOU or BMES, by conlleval's rules."""
    mentions: list[Mention] = []
    open_type = None
    for position, tag in enumerate(tags):
        role, kind = tag[0], tag[2:]
        if role != OUTSIDE:
            start = mentions.pop()[0] if role in "IMEL" and kind == open_type else position
            mentions.append((start, position + 1, kind))
        open_type = kind if role in "BIM" else None
    return mentions


def iob2_tags(length: int, mentions: Iterable[Mention]) -> list[str]:
    tags = [OUTSIDE] * length
    for start, end, kind in mentions:
        tags[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
    return tags
