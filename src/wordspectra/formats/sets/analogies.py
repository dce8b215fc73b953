"""Analogy questions, four words to a line, under optional `: section` lines."""

from wordspectra.errors import WordspectraError
from wordspectra.formats.sets.word_rows import Row, number, word_columns
from wordspectra.runtime.atomic import PathLike


def holds_analogies(rows: list[Row]) -> bool:
    """Whether these are questions, rather than rated pairs or a list of words."""
    if any(_is_header(row.fields) for row in rows):
        return True
    items = [list(filter(None, row.fields)) for row in rows if row.section is None]
    questions = sum(len(fields) == 4 for fields in items)
    rated = sum(any(number(field) is not None for field in fields) for fields in items)
    # Under a section line, numbers may be the words of a question.
    has_sections = len(items) < len(rows)
    return 2 * questions >= len(items) and (has_sections or questions > 2 * rated)


def parse_analogies(rows: list[Row], path: PathLike) -> tuple[list[tuple[str, ...]], list[str]]:
    """The questions (a is to b as c is to d), and the section of each, which may be ""."""
    questions: list[tuple[str, ...]] = []
    sections: list[str] = []
    section = ""
    columns: list[int] = []
    for row in rows:
        words = list(filter(None, row.fields))
        if row.section is not None:
            if not section and len(questions) == 1:  # a title of four words
                questions, sections = [], []
            section = row.section
        elif not questions and _is_header(row.fields):
            named = word_columns(row.fields)
            columns = [*named, named[-1] + 1][:4] if named else []
        else:
            if columns:
                words = [row.fields[c] for c in columns if c < len(row.fields) and row.fields[c]]
            if len(words) == 4:
                questions.append(tuple(words))
                sections.append(section)
            elif questions or section:
                raise WordspectraError(
                    f"{path}, line {row.line}: an analogy has four words, and this line has "
                    f"{len(words)}; correct or remove it, or give --kind if these are not analogies"
                )
    if not questions:
        raise WordspectraError(
            f"{path} has no line with two words and a score, nor one with the four words of an "
            "analogy; head the columns word1, word2 and score, or word1 to word4"
        )
    return questions, sections


def _is_header(fields: list[str]) -> bool:
    letters = [field.lower() for field in fields[:3]] == ["a", "b", "c"] and len(fields) == 4
    return (letters and number(fields[3]) is None) or (
        len(word_columns(fields)) > 2 and len(fields) > 3
    )
