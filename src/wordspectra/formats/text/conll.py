"""The words of annotated corpora that have a token a line: CoNLL-U, and files with IOB tags."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

_NUMBERED_ROW = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t\n]*){9,}")
_TAGGED_ROW = re.compile(r"\S+(?:[ \t]\S+){0,8}[ \t](?:O|[BIES]-[A-Za-z][\w-]*)")
_ROWS_LOOKED_AT = 6


def is_conll(start: str) -> bool:
    lines = (line for line in start.split("\n", 500)[:-1] if line.strip() and line[0] != "#")
    rows = list(islice(lines, _ROWS_LOOKED_AT))
    if all(map(_NUMBERED_ROW.fullmatch, rows)):
        return any("\t_\t" in row for row in rows)  # other tables may number their rows too
    is_tagged = len(rows) == _ROWS_LOOKED_AT and all(map(_TAGGED_ROW.fullmatch, rows))
    return is_tagged and len({len(row.split()) for row in rows[1:]}) == 1


def conll_sentences(blocks: Iterable[str]) -> Iterator[str]:
    """The same text with a sentence a line, from `blocks` of whole lines."""
    for block in blocks:
        yield "".join(map(_word, block.removesuffix("\n").split("\n")))


def _word(row: str) -> str:
    if not row.strip():
        return "\n"
    if _NUMBERED_ROW.match(row):
        number, form, _ = row.split("\t", 2)
        # A range such as 1-2 is followed by its parts, and 1.1 stands for an elided word.
        return f"{form} " if number.isdecimal() else ""
    if row.startswith("-DOCSTART-") or (row.startswith("#") and not _TAGGED_ROW.fullmatch(row)):
        return ""
    return f"{row.split()[0]} "
