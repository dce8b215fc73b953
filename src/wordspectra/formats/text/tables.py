"""Tables of text, streamed: CSV, TSV, JSON Lines and Parquet."""

import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from wordspectra.errors import WordspectraError
from wordspectra.formats.text.delimited import is_numeric, read_delimited
from wordspectra.formats.text.textfile import (
    ENCODING,
    content_suffix,
    open_bytes,
    read_chunks,
    whole_lines,
)
from wordspectra.runtime.atomic import PathLike

Column = str | int
Batch = list[list[str]]  # a list of cells for each column that was asked for

_SUFFIXES = {".csv", ".tsv", ".jsonl", ".ndjson", ".parquet"}
_SAMPLE_ROWS = 200
_PARQUET_ROWS = 4096


@dataclass(frozen=True)
class Table:
    """An opened table, which can be read once.

    Attributes:
        columns: Their names; "1", "2" and so on where the file has no header.
        sample: The first cells of each column.
        textual: The positions of the columns that hold strings other than numbers.
        read: Given positions, yields batches that hold a list of cells for each. Every cell is a
            string, and a null is "".
    """

    path: PathLike
    columns: list[str]
    sample: Batch
    textual: list[int]
    read: Callable[[Sequence[int]], Iterator[Batch]]

    def position(self, column: Column, option: str = "--column") -> int:
        """Where a column is, given its name or its number from 1. `option` is for the message."""
        wanted = str(column).strip()
        for names in (self.columns, [name.lower() for name in self.columns]):
            if isinstance(column, str) and wanted in names:
                return names.index(wanted)
            wanted = wanted.lower()
        if wanted.isdecimal() and 1 <= int(wanted) <= len(self.columns):
            return int(wanted) - 1
        raise self.choice_error(f"has no column {column!r}", option)

    def text_position(self, column: Column | None = None, option: str = "--column") -> int:
        """Where the text is: in `column`, in one named text, or in the only one that can be."""
        if column is not None:
            return self.position(column, option)
        if "text" in (name.lower() for name in self.columns):
            return self.position("text")
        prose = [i for i in self.textual if any(" " in cell.strip() for cell in self.sample[i])]
        # Beside a column of sentences, one of labels or codes is no real choice.
        others = (cell for i in self.textual if i not in prose for cell in self.sample[i])
        if len(prose) == 1 and all(cell.isascii() or len(cell) < 12 for cell in others):
            return prose[0]
        if len(self.textual) == 1 or len(self.columns) == 1:
            return self.textual[0] if self.textual else 0
        raise self.choice_error("does not say which column holds the text", option)

    def choice_error(self, problem: str, option: str) -> WordspectraError:
        listed = ", ".join(
            f"{name} ({cells[0][:20]!r})" if name.isdecimal() and cells else name
            for name, cells in zip(self.columns[:40], self.sample, strict=False)
        )
        return WordspectraError(
            f"{self.path} {problem}: give {option} a name or a number from 1; it has {listed}"
        )


def is_table(path: PathLike) -> bool:
    return content_suffix(path) in _SUFFIXES


def read_text_column(
    path: PathLike, *, column: Column | None = None, encoding: str = ENCODING
) -> Iterator[list[str]]:
    """Batches of texts, one for each record, in bounded memory. A null is ""."""
    table = open_table(path, encoding=encoding, names=[] if column is None else [column])
    for (texts,) in table.read([table.text_position(column)]):
        yield texts


def open_table(path: PathLike, *, encoding: str = ENCODING, names: Iterable[Column] = ()) -> Table:
    """Open a table by its extension; under any other, as CSV with any usual separator.

    `names` are columns that the user has asked for, which shows that there is a header.
    """
    expected = [name for name in names if isinstance(name, str) and not name.isdecimal()]
    suffix = content_suffix(path)
    if suffix == ".parquet":
        return _open_parquet(path)
    blocks = whole_lines(read_chunks(path, encoding))
    if suffix in (".jsonl", ".ndjson"):
        return _open_json_lines(blocks, path)
    header, batches = read_delimited(
        blocks, path, "\t,;" if suffix == ".tsv" else ",;\t|", expected
    )
    first = next(batches)
    columns = [name or str(i) for i, name in enumerate(header or [""] * len(first[0]), 1)]
    sample = [[row[i] for row in first[:_SAMPLE_ROWS]] for i in range(len(columns))]
    textual = [i for i, cells in enumerate(sample) if any(c and not is_numeric(c) for c in cells)]

    def read(positions: Sequence[int]) -> Iterator[Batch]:
        for rows in filter(None, chain([first], batches)):
            yield [[row[i] for row in rows] for i in positions]

    return Table(path, columns, sample, textual, read)


def _cell(value: Any) -> str:
    if value is None or value != value:  # pandas writes a missing text as NaN
        return ""
    return " ".join(map(_cell, value)) if isinstance(value, list) else str(value)


def _open_json_lines(blocks: Iterator[str], path: PathLike) -> Table:
    batches = filter(None, _json_records(blocks, path))
    first = next(batches)
    columns = list(dict.fromkeys(chain.from_iterable(first)))
    sample = [[_cell(record.get(name)) for record in first[:_SAMPLE_ROWS]] for name in columns]
    textual = [
        i
        for i, name in enumerate(columns)
        if any(isinstance(r.get(name), str | list) for r in first)
    ]

    def read(positions: Sequence[int]) -> Iterator[Batch]:
        for records in chain([first], batches):
            values = ([record.get(columns[i]) for record in records] for i in positions)
            yield [[v if type(v) is str else _cell(v) for v in column] for column in values]

    return Table(path, columns, sample, textual, read)


def _json_records(blocks: Iterable[str], path: PathLike) -> Iterator[list[dict[str, Any]]]:
    parse = json.JSONDecoder(strict=False).raw_decode
    first_line = 1
    for block in blocks:
        records = []
        lines = block.split("\n")
        for number, line in enumerate(lines, first_line):
            if line := line.strip():
                try:
                    record, end = parse(line)
                except (ValueError, RecursionError):
                    record, end = None, 0
                if end < len(line) or type(record) not in (dict, str):
                    raise WordspectraError(
                        f"{path}, line {number} is not a JSON object: each line must be one, "
                        'such as {"text": "..."}'
                    )
                records.append(record if isinstance(record, dict) else {"text": record})
        first_line += len(lines) - 1
        yield records


def _open_parquet(path: PathLike) -> Table:
    import polars as pl

    def refusal(error: BaseException) -> WordspectraError:
        reason = str(error).partition("\n")[0]
        return WordspectraError(f"{path} is not whole Parquet ({reason}): copy it again")

    def as_text(name: str) -> pl.Expr:
        column = pl.nth(columns.index(name))
        if isinstance(schema[name], pl.List) and not schema[name].inner.is_nested():  # type: ignore[attr-defined]
            column = column.cast(pl.List(pl.String)).list.join(" ")
        elif schema[name].is_nested():
            column = pl.struct(column).struct.json_encode()
        return column.cast(pl.String, strict=False).fill_null("")

    def read(positions: Sequence[int]) -> Iterator[Batch]:
        chosen = frame.select(as_text(columns[i]).alias(str(n)) for n, i in enumerate(positions))
        try:
            for batch in chosen.collect_batches(chunk_size=_PARQUET_ROWS):
                yield [column.to_list() for column in batch]
        except failures as error:
            raise refusal(error) from None

    failures = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)
    with open_bytes(path) as file:
        plain = Path(path).suffix.lower() == ".parquet" and Path(path).is_file()
        # Parquet is read from its end, so one inside an archive is unpacked into memory.
        source = Path(path).resolve() if plain else io.BytesIO(file.read())
    try:
        frame = pl.scan_parquet(source, glob=False)
        schema = frame.collect_schema()
        columns = schema.names()
        textual = [
            i for i, name in enumerate(columns) if schema[name] in (pl.String, pl.List(pl.String))
        ]
        start = frame.head(_SAMPLE_ROWS).collect()
        sample = [[_cell(value) for value in column.to_list()] for column in start]
    except failures as error:
        raise refusal(error) from None
    return Table(path, columns, sample, textual, read)
