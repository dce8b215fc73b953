"""The words of annotated corpora that have a token a line: CoNLL-U, and files with IOB tags."""

import re
from collections.abc import Iterable, Iterator

_NUMBERED = r"\d+(?:[-.]\d+)?(?:\t[^\t\n]*){9,}"
_TAGGED = r"\S+(?:[ \t]\S+){0,8}[ \t](?:O|[BIES]-[\w-]+)"
_COMMENTS = r"(?:#[^\n]*\n|[ \t]*\n)*+"
_START = re.compile(rf"{_COMMENTS}(?:(?=[10])(?:{_NUMBERED}\n)|(?:{_TAGGED}\n\s*+){{5}})")
_NUMBERED_ROW = re.compile(_NUMBERED)


def is_conll(start: str) -> bool:
    # A table of ten columns may start with a row number too, but has no blank line after a few.
    return bool(_START.match(start)) and bool(re.search(r"\t_\t|[ \t](?:O|[BIES]-[\w-]+)\n", start))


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
    if row.startswith("-DOCSTART-") or (row.startswith("#") and not re.fullmatch(_TAGGED, row)):
        return ""
    return f"{row.split()[0]} "
