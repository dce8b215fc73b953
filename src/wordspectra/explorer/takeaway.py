"""Tables as the page copies and downloads them."""

from collections.abc import Mapping, Sequence
from typing import Any

from wordspectra.analysis.results import Result
from wordspectra.formats.results import Columns, table_text

_SEPARATORS = {"csv": ",", "tsv": "\t"}


def table_texts(table: Columns) -> dict[str, str]:
    """They travel with each answer, so the buttons work at once, and after the server stops."""
    return {name: table_text(table, mark) if table else "" for name, mark in _SEPARATORS.items()}


def with_table(result: Result) -> dict[str, Any]:
    """What its command prints with --json, and what it writes with -o."""
    return {**result.to_dict(), "table": table_texts(result.table())}


def as_columns(rows: Sequence[Mapping[str, Any]]) -> Columns:
    """Rows that all have the same keys."""
    return {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}
