"""CoNLL files: a token a line with its entity tag, and a blank line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from wordspectra.errors import WordspectraError, warn
from wordspectra.formats.sets.entity_tags import Mention, mentions_of, standard_tags
from wordspectra.formats.text.textfile import ENCODING, read_text
from wordspectra.runtime.outputs import PathLike

Row = tuple[int, list[str]]  # line number, fields

_DOCUMENT_START = "-DOCSTART-"
_TOKEN_NUMBER = re.compile(r"(?:\d+(?:[-.]\d+)?)?")
_NOUN_PHRASES = {"NP", "NC"}  # a column of syntactic chunks has these, in English or German
_TOKEN_HEADINGS = {"word", "words", "token", "tokens", "form", "text"}


@dataclass(frozen=True)
class Sentence:
    tokens: list[str]
    mentions: list[Mention]


Document = list[Sentence]


@dataclass(frozen=True)
class _TagColumn:
    place: int  # one that was not named counts from the end, to survive a token with a space
    standard: dict[str, str]
    share: float  # of the lines that have a tag here

    @classmethod
    def at(cls, place: int, lines: list[list[str]]) -> _TagColumn:
        values = Counter(_field(fields, place) for fields in lines)
        standard = standard_tags(values)
        return cls(place, standard, sum(values[value] for value in standard) / len(lines))

    def tag(self, fields: list[str]) -> str:
        """Empty for a line that has none."""
        return self.standard.get(_field(fields, self.place), "")

    @property
    def holds_chunks(self) -> bool:
        return any(tag[2:] in _NOUN_PHRASES for tag in self.standard.values())


def read_conll(
    path: PathLike,
    *,
    column: int | None = None,
    label_column: int | None = None,
    encoding: str = ENCODING,
) -> list[Document]:
    """The documents of a file. Where no -DOCSTART- line marks any, each sentence is one.

    Columns count from 1. Tokens are in the first that does more than number them, and tags are in
    the first column of entity tags. A blank token is kept, so that each line has its prediction.
    """
    rows = list(enumerate(map(_fields, read_text(path, encoding).split("\n")), 1))
    lines = _token_lines(rows, path)
    if label_column is None:
        tags = _find_tags(lines, path)
    else:
        tags = _TagColumn.at(label_column - 1, lines)
    blocks = list(_blocks(rows, tags, path))
    token_at = _token_place([fields for block in blocks for fields in block], tags, column, path)
    documents: list[Document] = []
    marked = not all(blocks)
    for block in blocks:
        if not (block and marked and documents):
            documents.append([])
        if block:
            tokens = [_token(fields, token_at, tags) for fields in block]
            documents[-1].append(Sentence(tokens, mentions_of([*map(tags.tag, block)])))
    return [document for document in documents if document]


def _fields(line: str) -> list[str]:
    """Between tabs, a token may be blank or hold a space."""
    line = line.rstrip(" \t")
    if "\t" in line.lstrip(" \t"):
        return [field.strip(" ") for field in line.split("\t")]
    return [field for field in line.lstrip(" \t").split(" ") if field]


def _field(fields: list[str], place: int) -> str:
    return fields[place] if -len(fields) <= place < len(fields) else ""


def _token(fields: list[str], place: int, tags: _TagColumn) -> str:
    """Where spaces part the columns, a blank token leaves the tag in its place."""
    return "" if place == tags.place % len(fields) else _field(fields, place)


def _token_lines(rows: list[Row], path: PathLike) -> list[list[str]]:
    """The lines that are not comments, first those of the usual width. A token may start with #."""
    widths = Counter(len(fields) for _, fields in rows if fields and not fields[0].startswith("#"))
    del widths[1]
    if not widths:
        raise WordspectraError(
            f"{path} has one column: CoNLL needs a token, a space or tab, and a tag on each line"
        )
    width = widths.most_common(1)[0][0]
    others = (f for _, f in rows if len(f) not in (0, width) and not f[0].startswith("#"))
    return [*(fields for _, fields in rows if len(fields) == width), *others]


def _find_tags(lines: list[list[str]], path: PathLike) -> _TagColumn:
    width = len(lines[0])
    columns = [_TagColumn.at(place, lines) for place in range(1 - width, 0)]
    columns = [column for column in columns if column.share > 0.5]
    layers = [column for column in columns if not column.holds_chunks]
    layers = layers or [column for column in columns if column.place == -1]
    if not layers:
        raise WordspectraError(
            f"{path} has no column of entity tags after its tokens: they must be names such as O, "
            "B-PER and I-PER; name any other column with --label-column"
        )
    chosen = next((layer for layer in layers if len(layer.standard) > 1), layers[0])
    if len(layers) > 1:
        warn(
            f"{path} has {len(layers)} columns of entity tags, and column "
            f"{width + chosen.place + 1} is read: choose another with --label-column"
        )
    return chosen


def _blocks(rows: list[Row], tags: _TagColumn, path: PathLike) -> Iterator[list[list[str]]]:
    """The fields of each line of each sentence, and an empty list where a document starts."""
    block: list[list[str]] = []
    may_be_header = True
    for number, fields in [*rows, (0, [])]:
        if not fields or fields[0].startswith(_DOCUMENT_START):
            if block:
                yield block
            block = []
            if fields:
                yield []
        elif not block and _is_comment(fields, tags):
            continue
        elif may_be_header and _is_header(fields, tags):
            may_be_header = False
        elif tags.tag(fields):
            block.append(fields)
            may_be_header = False
        else:
            raise WordspectraError(
                f"{path}, line {number}: {' '.join(fields)[:60]!r} has no entity tag like the "
                f"others ({', '.join([*tags.standard][:3])}); correct the line, or name the "
                "column of tags with --label-column"
            )


def _is_comment(fields: list[str], tags: _TagColumn) -> bool:
    return fields[0].startswith("#") and not tags.tag(fields)


def _is_header(fields: list[str], tags: _TagColumn) -> bool:
    """Among bare tags, a heading passes for one."""
    named = _field(fields, tags.place).lower() in ("tag", "tags", "label", "labels", "ner")
    return (named or not tags.tag(fields)) and not _TOKEN_HEADINGS.isdisjoint(
        map(str.lower, fields)
    )


def _token_place(
    lines: list[list[str]], tags: _TagColumn, column: int | None, path: PathLike
) -> int:
    for place in range(max(map(len, lines), default=0)) if column is None else [column - 1]:
        tokens = (_token(fields, place, tags) for fields in lines)
        if not all(map(_TOKEN_NUMBER.fullmatch, tokens)):
            return place
    raise WordspectraError(
        f"{path} has no words beside its tags: name the column that holds them with --column"
    )
