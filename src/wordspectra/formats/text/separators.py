"""Which character stands between the fields of a table, a list of words or a file of baskets."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from wordspectra.formats.text.textfile import MAX_RECORD_CHARACTERS

Row = list[str]

SAMPLE_ROWS = 200
_SEPARATING_COMMA = re.compile(r"(?<!\d),|,(?!\d)")


def find_separator(sample: str, candidates: str, fields: int = 2) -> str:
    """The candidate that cuts the rows of `sample` most evenly into at least `fields` fields.

    Ties go to more fields, and then to the earlier candidate.
    """
    rows = {separator: sample_rows(sample, separator) for separator in candidates}
    fitting = {
        separator: sum(len(row) >= fields for row in cut) / max(len(cut), 1)
        for separator, cut in rows.items()
    }
    lines = sample.split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS]
    decimal_commas = 2 * sum(map(bool, map(_SEPARATING_COMMA.search, lines))) < sum(
        "," in line for line in lines
    )

    def merit(separator: str) -> tuple[bool, int, float, int]:
        width, share = usual_width(rows[separator])
        # Titles and notes need not fit. Spaces and decimal commas are inside fields more often.
        fits = 2 * fitting[separator] >= max(fitting.values())
        doubt = 2 if separator == "," and decimal_commas else int(separator == " ")
        # In prose a space follows each comma; after a separator it seldom does.
        spaced = any(cell.startswith(" ") for row in rows[separator] for cell in row[1:])
        return fits, -doubt, round(share * (width >= fields), 1) - spaced / 4, width

    return max(candidates, key=merit)


def sample_rows(sample: str, separator: str) -> list[Row]:
    """The first rows that are not blank."""
    if separator == " ":
        return list(islice(filter(None, map(str.split, lines_of(sample))), SAMPLE_ROWS))
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    rows = csv.reader(lines_of(sample.replace("\r", "")), delimiter=separator)
    return list(islice(filter(None, rows), SAMPLE_ROWS))


def usual_width(rows: list[Row]) -> tuple[int, float]:
    """The commonest number of cells, and the share of rows that have it."""
    width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (1, 0)
    return width, count / max(len(rows), 1)


def lines_of(text: str) -> Iterator[str]:
    return io.StringIO(text, newline="\n")
