"""Pairs of words or of sentences, with people's ratings of how similar they are."""

import re
from itertools import zip_longest

from wordspectra.errors import WordspectraError
from wordspectra.formats.sets.word_rows import SAMPLE_LINES, Row, number, word_columns
from wordspectra.runtime.atomic import PathLike

_TITLE_ROWS = 20
# What stands where a score should be, and is no heading.
_FAILED_SCORE = re.compile(r"\W*|#.*|n/?a|nan|null|none|-?inf(inity)?|.*\d[.,]\d.*|\W+\d+", re.I)
SCORE_HEADING = re.compile(
    r"(?:(?:human|gold|mean|average|avg|score|rating|similarity|relatedness|sim|simlex-?999)"
    r"[\W_]*)+",
    re.IGNORECASE,
)


def parse_pairs(rows: list[Row], path: PathLike) -> tuple[list[tuple[str, ...]], list[float]]:
    """The pairs and their ratings, from below any title and header."""
    header, rows = _split_header(rows)
    if not rows:
        raise WordspectraError(f"{path} has no line with two words and a score")
    first, second, score = _columns(header, rows, path)
    pairs: list[tuple[str, ...]] = []
    ratings = []
    for line, fields in rows:
        fields = fields + [""] * (max(first, second, score) + 1 - len(fields))
        rating = number(fields[score])
        if rating is None or not fields[first] or not fields[second]:
            raise WordspectraError(
                f"{path}, line {line}: expected words in columns {first + 1} and {second + 1} and "
                f"a score in column {score + 1}, not {fields!s:.80}; correct or remove the line"
            )
        pairs.append((fields[first], fields[second]))
        ratings.append(rating)
    _check_decimal_marks(rows, score, path)
    return pairs, ratings


def is_rated(rows: list[Row]) -> bool:
    """Whether a good part of the rows have a score, as few in a list of words do."""
    return 3 * sum(map(_has_number, rows)) >= len(rows)


def _has_number(row: Row) -> bool:
    return len(row.fields) > 2 and any(number(field) is not None for field in row.fields)


def _split_header(rows: list[Row]) -> tuple[list[str], list[Row]]:
    # A title or a header may hold numbers, so headings that we know come first.
    for position, row in enumerate(rows[:_TITLE_ROWS]):
        below = [each for each in rows[position + 1 : position + _TITLE_ROWS] if _has_number(each)]
        if len(word_columns(row.fields)) == 2 and _headings_above_numbers(row, below):
            return row.fields, rows[position + 1 :]
    start = next((position for position, row in enumerate(rows) if _has_number(row)), len(rows))
    while 0 < start < len(rows) and _is_unrated_pair(rows[start - 1], rows[start]):
        start -= 1
    body = rows[start:]
    if start and _headings_above_numbers(rows[start - 1], body):
        return rows[start - 1].fields, body
    return [], body


def _cells_above_numbers(row: Row, below: Row) -> list[str]:
    if len(row.fields) != len(below.fields):
        return []
    cells = zip(row.fields, below.fields, strict=True)
    return [above for above, cell in cells if number(cell) is not None]


def _headings_above_numbers(row: Row, below: list[Row]) -> bool:
    cells = _cells_above_numbers(row, below[0]) if below else []
    return any(not _FAILED_SCORE.fullmatch(cell) and number(cell) is None for cell in cells)


def _is_unrated_pair(row: Row, below: Row) -> bool:
    """Which must not pass for a title, and so go unnoticed."""
    cells = _cells_above_numbers(row, below)
    return bool(cells) and all(row.fields[:2]) and all(map(_FAILED_SCORE.fullmatch, cells))


def _columns(header: list[str], rows: list[Row], path: PathLike) -> tuple[int, int, int]:
    """Where the two words and the score are."""
    sample = [row.fields for row in rows[:SAMPLE_LINES]]
    text, numeric, sentences = [], [], []
    for column, cells in enumerate(zip_longest(*sample, fillvalue="")):
        if 2 * sum(number(cell) is not None for cell in cells) >= len(cells):
            numeric.append(column)
        elif 2 * sum(map(bool, cells)) >= len(cells):
            text.append(column)
        if 2 * sum(cell.count(" ") > 2 for cell in cells) > len(cells):
            sentences.append(column)
    words = word_columns(header)
    if len(words) != 2:
        # Catalogue numbers are words too.
        first_two = text[:2] if len(text) >= 2 else sorted(text + numeric)[:2]
        words = sentences if len(sentences) == 2 else first_two
    numeric = [column for column in numeric if column not in words]
    named = [c for c in numeric if c < len(header) and SCORE_HEADING.fullmatch(header[c])]
    scores = named or [column for column in numeric if column > max(words)] or numeric
    if len(words) < 2 or not scores:
        raise WordspectraError(f"{path}, line {rows[0].line}: expected two words and a score")
    first, second = words
    if not header:
        _check_scores_are_whole(rows, scores[0], path)
    if len(scores) > 1 and (header or scores[0] != second + 1):
        names = [header[column] if column < len(header) else str(column + 1) for column in scores]
        raise WordspectraError(
            f"{path}: any of the columns {', '.join(names[:10])} could be the score; "
            "give that one alone the heading `score`"
        )
    return first, second, scores[0]


def _check_scores_are_whole(rows: list[Row], score: int, path: PathLike) -> None:
    """`cat,dog,7,35` may be a score of 7.35, or of 7 with another column."""
    tails = {line: fields[score : score + 2] for line, fields in rows}
    split = [line for line, tail in tails.items() if len(tail) == 2 and tail[1]]
    if split and all(
        cell.lstrip("-").isdigit() for tail in tails.values() for cell in tail if cell
    ):
        raise WordspectraError(
            f"{path}, line {split[0]}: {','.join(tails[split[0]])} could be one score with a "
            "decimal comma or two columns; use decimal points, or give a column the heading `score`"
        )


def _check_decimal_marks(rows: list[Row], score: int, path: PathLike) -> None:
    """Beside 7.5, the comma of 1,234 could mark thousands."""
    cells = {line: fields[score] for line, fields in rows}
    for mark, other in (",.", ".,"):
        marked = [line for line, cell in cells.items() if mark in cell]
        grouped = re.compile(rf"-?[1-9]\d?\d?[{mark}]\d\d\d")
        if (
            marked
            and all(grouped.fullmatch(cells[line]) for line in marked)
            and any(other in cell for cell in cells.values())
        ):
            raise WordspectraError(
                f"{path}, line {marked[0]}: {cells[marked[0]]} could mean thousands or decimals; "
                "write every score with a decimal point and no other mark"
            )
