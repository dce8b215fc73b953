"""CoNLL files: a token a line with its entity tag, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from wordspectra.errors import WordspectraError
from wordspectra.formats.text.textfile import ENCODING, read_text
from wordspectra.runtime.atomic import PathLike

Mention = tuple[int, int, str]  # first token, the token after the last, type
Row = tuple[int, list[str]]  # line number, fields

_DOCUMENT_START = "-DOCSTART-"
# L and U are BILOU's names for E and S.
_TAG = re.compile(r"O|[BIESLU]-\S+")
_FIELD = re.compile(r"[^ \t]+")
_SAMPLE_LINES = 1000


@dataclass(frozen=True)
class Sentence:
    tokens: list[str]
    mentions: list[Mention]


Document = list[Sentence]


def mentions_of(tags: Sequence[str]) -> list[Mention]:
    """The entities in IOB1, IOB2, IOBES or BILOU tags, by conlleval's rules."""
    mentions: list[Mention] = []
    open_type = None
    for position, tag in enumerate(tags):
        if tag == "O":
            open_type = None
            continue
        if not _TAG.fullmatch(tag):
            raise WordspectraError(f"{tag!r} is not an entity tag, such as O, B-PER or I-PER")
        role, kind = tag[0], tag[2:]
        start = mentions.pop()[0] if role in "IEL" and kind == open_type else position
        mentions.append((start, position + 1, kind))
        open_type = kind if role in "BI" else None
    return mentions


def iob2_tags(length: int, mentions: Iterable[Mention]) -> list[str]:
    tags = ["O"] * length
    for start, end, kind in mentions:
        tags[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
    return tags


def read_conll(
    path: PathLike,
    *,
    column: int | None = None,
    label_column: int | None = None,
    encoding: str = ENCODING,
) -> list[Document]:
    """The documents of a file. Where no -DOCSTART- line marks any, each sentence is one.

    Columns count from 1. Tokens are in the first, or in the second if the first numbers them,
    and tags are in the last column that holds tags.
    """
    rows = [
        (number, _FIELD.findall(line))
        for number, line in enumerate(read_text(path, encoding).split("\n"), 1)
    ]
    tag_at = _tag_place(rows, path) if label_column is None else label_column - 1
    blocks = list(_blocks(rows, tag_at, path))
    token_at = int(_is_numbered(blocks)) if column is None else column - 1
    documents: list[Document] = []
    marked = not all(blocks)
    for block in blocks:
        if not (block and marked and documents):
            documents.append([])
        if not block:
            continue
        for number, fields in block:
            if token_at >= len(fields) or token_at == tag_at % len(fields):
                raise WordspectraError(f"{path}, line {number}: there is no token beside the tag")
        tokens = [fields[token_at] for _, fields in block]
        documents[-1].append(Sentence(tokens, mentions_of([row[1][tag_at] for row in block])))
    return [document for document in documents if document]


def _has_tag(fields: list[str], place: int) -> bool:
    return -len(fields) <= place < len(fields) and bool(_TAG.fullmatch(fields[place]))


def _tag_place(rows: list[Row], path: PathLike) -> int:
    """Counted from the end, so that it survives a token with a space in it."""
    sample = [fields for _, fields in rows if len(fields) > 1 and not fields[0].startswith("#")]
    del sample[_SAMPLE_LINES:]
    if not sample:
        raise WordspectraError(
            f"{path} has one column: CoNLL needs a token, a space or tab, and a tag on each line"
        )
    for place in range(-1, -len(sample[-1]), -1):
        if 2 * sum(_has_tag(fields, place) for fields in sample) > len(sample):
            return place
    raise WordspectraError(
        f"{path} has no column of entity tags (O, B-PER, I-PER): it is not a CoNLL file"
    )


def _blocks(rows: list[Row], tag_at: int, path: PathLike) -> Iterator[list[Row]]:
    """The rows of each sentence, and an empty list where a document starts."""
    block: list[Row] = []
    may_be_header = True
    for number, fields in [*rows, (0, [])]:
        if not fields or fields[0] == _DOCUMENT_START:
            if block:
                yield block
            block = []
            if fields:
                yield []
        elif _has_tag(fields, tag_at):
            block.append((number, fields))
            may_be_header = False
        elif fields[0].startswith("#") and not block:
            continue
        elif may_be_header and _is_header(fields):
            may_be_header = False
        else:
            raise WordspectraError(
                f"{path}, line {number}: {' '.join(fields)[:60]!r} has no entity tag (O, B-PER, "
                "I-PER) in the column of tags; correct the line, or name it with --label-column"
            )


def _is_header(fields: list[str]) -> bool:
    return not {"word", "words", "token", "tokens", "form", "text"}.isdisjoint(
        map(str.lower, fields)
    )


def _is_numbered(blocks: list[list[Row]]) -> bool:
    return any(
        all(
            len(fields) > 2 and fields[0] == str(place)
            for block in blocks
            for place, (_, fields) in enumerate(block, first)
        )
        for first in (0, 1)
    )
