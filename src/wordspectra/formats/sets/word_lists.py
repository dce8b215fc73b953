"""Lists of synonyms and of categories: Solr's synonym files, thesauri and spreadsheets."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from itertools import dropwhile
from typing import Literal, NamedTuple

from wordspectra.errors import WordspectraError, warn
from wordspectra.formats.sets.pairs import SCORE_HEADING
from wordspectra.formats.sets.word_rows import (
    Lines,
    Row,
    cut_rows,
    number,
    read_lines,
    separator_of,
)
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.runtime.atomic import PathLike

_ARROW = "=>"
_ESCAPED_COMMA = "\0"
_HEADER_ROWS = 3  # titles may hold a separator too
_MOST_CATEGORIES = 500
_WORDS_A_CATEGORY = 5
_WORD = re.compile(r"((head ?)?word|term|token|item|lemma|member|concept)s?[ _.-]?[1-9]?", re.I)
_SYNONYM = re.compile(r"(synonym|antonym|opposite|variant|syn)s?[ _.-]?\d*", re.I)
_CATEGORY = re.compile(r"categor(y|ies)|class|label|group|kind|type|topic", re.I)
_LIST_MARK = re.compile(r"\s*[,;|]\s*")

_Lists = list[tuple[str, list[str]]]


class Entry(NamedTuple):
    """Each of `words` goes with each of `related`. In a plain group, the two are the same."""

    words: tuple[str, ...]
    related: tuple[str, ...]


class WordList:
    """The rows below any title and header, and what those say of them."""

    def __init__(self, lines: Lines, path: PathLike) -> None:
        self._path = path
        self._has_arrows = any(_ARROW in line for line in lines.values())
        lines = {
            position: line.replace("\\,", _ESCAPED_COMMA).replace(_ARROW, f",{_ARROW},")
            for position, line in lines.items()
        }
        self.separator = separator_of(lines, 2)
        self._is_solr = self.separator == "," and 2 * sum(
            ", " in line and '"' not in line for line in lines.values()
        ) > len(lines)
        rows = [
            Row(line, [field.replace(_ESCAPED_COMMA, ",") for field in fields])
            for line, fields in cut_rows(lines, self.separator)
        ]
        rows = list(dropwhile(lambda row: len(_filled(row)) < 2, rows))
        headers = [place for place, row in enumerate(rows[:_HEADER_ROWS]) if _is_header(row)]
        self._header = rows[headers[0]].fields if headers else []
        below = rows[headers[0] + 1 :] if headers else rows
        self._rows = list(dropwhile(lambda row: len(_filled(row)) < 2 or _is_header(row), below))
        self._widths = {len(_filled(row)) for row in self._rows} - {1}

    def declared_kind(self) -> Literal["synonyms", "categories"] | None:
        """What the headings, or Solr's arrows, say that the list holds."""
        if self._columns(SCORE_HEADING):
            return None
        if self._has_arrows or self._columns(_SYNONYM):
            return "synonyms"
        return "categories" if self._columns(_CATEGORY) and len(self._columns(_WORD)) == 1 else None

    def likely_kind(self) -> Literal["synonyms", "categories"] | None:
        """What the rows look like, or None where they could be either, or neither."""
        columns = self._filled_columns() if len(self._widths) == 1 else []
        repeating = any(2 * len(set(column)) <= len(column) for column in columns)
        are_numbers = {all(number(cell) is not None for cell in column[-9:]) for column in columns}
        if len(are_numbers) > 1 and not repeating:  # such as words and their counts
            return None
        if not repeating:
            return "synonyms" if self._rows and self.separator != " " else None
        if self._widths == {2}:
            fewer, words = sorted(map(Counter, columns), key=len)
            labels = set(dropwhile(lambda label: fewer[label] == 1, fewer))  # below any headings
            few = min(_MOST_CATEGORIES, len(words) / _WORDS_A_CATEGORY)
            if len(labels) <= few and 2 * len(labels & words.keys()) < len(labels):
                return "categories"
        return None

    def synonyms(self) -> list[Entry]:
        if lone := [row.line for row in self._rows if len(_filled(row)) < 2]:
            warn(f"{self._path}: {len(lone):,} line(s), from line {lone[0]}, have only one entry")
        rows = [row for row in self._rows if len(_filled(row)) > 1]
        if not rows:
            raise WordspectraError(f"{self._path} has no line with two words or more")
        if self._columns(_SYNONYM) and self._columns(_WORD):
            lists = self._headed_lists(self._columns(_WORD)[0], _SYNONYM, rows)
        elif self._widths == {2} and not self._is_solr and self.separator != " ":
            lists = [(cells[0], cells[1:]) for cells in map(_filled, rows)]
        else:
            return [self._group(row) for row in rows]
        # Were the spaces those of phrases, the words on the left would have their share.
        left = sum(" " in word for word, _ in lists)
        right = sum(" " in "".join(cells) for _, cells in lists)
        lists = self._split_cells(lists, spaced=4 * left < right)
        return [Entry((word,), tuple(synonyms)) for word, synonyms in lists]

    def categories(self) -> list[Entry]:
        """An entry for each category, with its members."""
        if self._columns(_CATEGORY) and self._columns(_WORD):
            lists = self._headed_lists(self._columns(_CATEGORY)[0], _WORD, self._rows)
        else:
            lists = [(cells[0], cells[1:]) for cells in map(_filled, self._rows)]
            for row in (row for row in self._rows if len(_filled(row)) < 2):
                raise self._incomplete(row)
            if self._widths == {2} and len({w[0] for _, w in lists}) < len(dict(lists)):
                lists = [(words[0], [label]) for label, words in lists]
        lists = [(_label_key(label), words) for label, words in lists]
        sizes = Counter(label for label, _ in lists)
        a_line_each = len(sizes) == len(lists)
        if not a_line_each:  # headings that we do not know
            lists = list(dropwhile(lambda item: sizes[item[0]] == 1 == len(item[1]), lists))
        members: dict[str, list[str]] = {}
        for label, words in self._split_cells(lists, spaced=a_line_each):
            members.setdefault(label, []).extend(words)
        if sum(len(words) > 1 for words in members.values()) < 2:
            raise WordspectraError(f"{self._path} needs two categories or more, of several words")
        if lone := [label for label, words in members.items() if len(words) == 1]:
            warn(f"{self._path}: {len(lone):,} categories, such as {lone[0]!r}, have only one word")
        return [Entry(tuple(words), tuple(words)) for words in members.values()]

    def _columns(self, heading: re.Pattern[str]) -> list[int]:
        return [place for place, name in enumerate(self._header) if heading.fullmatch(name)]

    def _filled_columns(self) -> list[tuple[str, ...]]:
        rows = [cells for cells in map(_filled, self._rows) if len(cells) > 1]
        return list(zip(*rows, strict=True))

    def _headed_lists(self, key: int, heading: re.Pattern[str], rows: list[Row]) -> _Lists:
        """Each row's `key` cell, and its cells under `heading`, which may run on past the last."""
        columns = self._columns(heading)
        last_named = max(place for place, name in enumerate(self._header) if name)
        lists = []
        for row in rows:
            run_on = row.fields[last_named + 1 :] if columns[-1] == last_named else []
            cells = [row.fields[place] for place in columns if place < len(row.fields)] + run_on
            if not any(row.fields[key : key + 1]):
                raise self._incomplete(row)
            lists.append((row.fields[key], list(filter(None, cells))))
        return lists

    def _split_cells(self, lists: _Lists, spaced: bool) -> _Lists:
        """Where one cell holds each list, split it: at marks, or if `spaced` at spaces."""
        cells = [cell for _, row in lists for cell in row]
        if len(cells) > len(lists):
            return lists
        if 10 * sum(bool(_LIST_MARK.search(cell)) for cell in cells) > len(cells):
            split: Callable[[str], list[str]] = _LIST_MARK.split
        elif spaced and (self.separator == "\t" or any(cell.count(" ") > 1 for cell in cells)):
            split = str.split
        else:
            return lists
        return [(key, [word for cell in row for word in split(cell) if word]) for key, row in lists]

    def _group(self, row: Row) -> Entry:
        cells = tuple(_filled(row))
        if _ARROW not in cells:
            return Entry(cells, cells)
        arrow = cells.index(_ARROW)
        if cells.count(_ARROW) > 1 or arrow in (0, len(cells) - 1):
            raise WordspectraError(
                f"{self._path}, line {row.line}: write one {_ARROW}, with words on each side"
            )
        return Entry(cells[:arrow], cells[arrow + 1 :])

    def _incomplete(self, row: Row) -> WordspectraError:
        return WordspectraError(
            f"{self._path}, line {row.line}: a cell is empty; fill it in, or remove the line"
        )


def read_synonyms(path: PathLike, encoding: str = ENCODING) -> list[Entry]:
    """A file that has a group of words on each line, or a word and then its synonyms."""
    return WordList(read_lines(path, encoding), path).synonyms()


def _filled(row: Row) -> list[str]:
    return list(filter(None, row.fields))


def _label_key(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def _is_header(row: Row) -> bool:
    """`word, term` and `kind, type` are synonyms, so it takes more than a usual heading."""
    words, synonyms, categories = (
        sum(bool(heading.fullmatch(cell)) for cell in row.fields)
        for heading in (_WORD, _SYNONYM, _CATEGORY)
    )
    numbered = sum(cell[-1:].isdigit() for cell in row.fields)
    return bool(words and (synonyms or categories)) or min(words + synonyms, numbered) > 1
