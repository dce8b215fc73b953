"""Text that is nearly word2vec's: what R, pandas and NumPy write, and sparse rows."""

import re
from collections.abc import Sequence

from wordspectra.errors import WordspectraError
from wordspectra.runtime.atomic import PathLike

_SPARSE_ROW = re.compile(rb"\s*\S+(?:[ \t]+[^\s:]+:[-+.\deE]+)+[ \t]*\n")
_FIRST_LINE = re.compile(rb"\s*([^\n]*)\n")
_WORD_HEADING = re.compile(rb"|words?|tokens?|terms?|key|index|id|item", re.IGNORECASE)
_DECIMAL = re.compile(r"-?\d\.\d+(e[-+]?\d+)?", re.IGNORECASE)
_SAMPLE = 25


def is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def check_dense(start: bytes, path: PathLike) -> None:
    """Refuse, by its first row, a sparse matrix in the layout of SVMlight."""
    if _SPARSE_ROW.match(start):
        raise WordspectraError(
            f"{path} has sparse rows of index:value pairs: write every dimension out, or reduce "
            "the matrix to dense vectors first"
        )


def column_names_length(start: bytes, dim: int) -> int:
    """How many bytes at the start are a row of names for `dim` columns, such as `V1 V2 V3`."""
    if not (line := _FIRST_LINE.match(start)):
        return 0
    fields = [field.strip(b'"') for field in line[1].split()]
    heading, names = b" ".join(fields[:-dim]), fields[-dim:]
    counted = any(names == [b"%d" % (first + n) for n in range(dim)] for first in (0, 1))
    named = dim > 1 and len(fields) <= dim + 1 and not any(map(is_number, names))
    is_names = len(names) == dim and (named or (counted and _WORD_HEADING.fullmatch(heading)))
    return line.end() if is_names else 0


def plain_words(words: list[str], path: PathLike) -> list[str]:
    """The words without the quotes that R puts around all. Refuses a first column of numbers."""
    sample = words[:_SAMPLE]
    if len(sample) > 1 and all(map(_DECIMAL.fullmatch, sample)):
        raise WordspectraError(f"{path} holds numbers but no words: start each line with its word")
    if len(sample) > 1 and _are_numbered(sample):
        raise WordspectraError(
            f"{path} has row numbers before its words: write it again without them "
            "(row.names=FALSE in R, index=False in pandas)"
        )
    if all(len(word) > 1 and word[0] == word[-1] == '"' for word in words):
        return [word[1:-1].replace('\\"', '"').replace('""', '"') for word in words]
    return words


def _are_numbered(words: Sequence[str]) -> bool:
    return any(
        all(re.match(rf'"?{n}"?[ \t]', word) for n, word in enumerate(words, first))
        for first in (0, 1)
    )
