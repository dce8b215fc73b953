"""Results as tidy tables: CSV, TSV or Parquet, by the name's extension."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, BinaryIO

from wordspectra.errors import WordspectraError
from wordspectra.runtime.atomic import atomic_write
from wordspectra.runtime.outputs import Kind, PathLike

if TYPE_CHECKING:
    import polars as pl

# Each column's name, and its values as a list, an array or a polars series.
Columns = Mapping[str, Any]

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_SUFFIXES = (*_SEPARATORS, ".parquet")
# What a spreadsheet would run as a formula. An apostrophe before it keeps it text.
FORMULA = r"^(\s*[=+\-@]|[\t\r])"


def table_kind(name: str, *columns: str) -> Kind:
    """A kind of result, known by the columns that it always has. Other tables are not replaced."""
    return Kind(name, lambda path: set(columns) <= set(_column_names(path)), _check_name)


def write_table(path: PathLike, kind: Kind, table: Columns | Iterable[Columns]) -> None:
    """Write a table, or one or more batches of its rows, which are never all in memory."""
    batches = map(as_frame, [table] if isinstance(table, Mapping) else table)
    with atomic_write(path, kind) as file:
        if separator := _SEPARATORS.get(Path(path).suffix.lower()):
            for number, batch in enumerate(batches):
                file.write(_delimited(batch, separator, header=number == 0).encode())
        else:
            _write_parquet(file, batches)


def table_text(table: Columns, separator: str = ",") -> str:
    """What `write_table` would put in a CSV or TSV file."""
    return _delimited(as_frame(table), separator, header=True)


def as_frame(table: Columns) -> "pl.DataFrame":
    import polars as pl

    def series(name: str, values: Any) -> pl.Series:
        try:
            return pl.Series(name, values, strict=False, nan_to_null=True)
        except UnicodeError:  # a word that was cut inside a character
            return pl.Series(
                name, [v and v.encode(errors="backslashreplace").decode() for v in values]
            )

    return pl.DataFrame([series(name, values) for name, values in table.items()])


def _check_name(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise WordspectraError(f"the name of the table {path} must end in {', '.join(_SUFFIXES)}")


def _column_names(path: Path) -> list[str]:
    if separator := _SEPARATORS.get(path.suffix.lower()):
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return next(csv.reader([file.readline(1 << 16)], delimiter=separator))
    import polars as pl

    try:
        with path.open("rb") as parquet:
            return list(pl.read_parquet_schema(parquet))
    except pl.exceptions.PolarsError:
        return []


def _delimited(batch: "pl.DataFrame", separator: str, header: bool) -> str:
    import polars as pl

    texts = pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String)
    batch = batch.with_columns(texts.str.replace(FORMULA, "'$1"))
    batch.columns = pl.Series(batch.columns).str.replace(FORMULA, "'$1").to_list()
    return batch.write_csv(separator=separator, include_header=header)


def _write_parquet(file: BinaryIO, batches: Iterator["pl.DataFrame"]) -> None:
    """polars streams only from files, so the batches pass through a temporary folder."""
    import polars as pl

    with TemporaryDirectory(prefix="wordspectra-") as folder:
        parts = []
        for number, batch in enumerate(batches):
            batch.write_ipc(part := Path(folder, str(number)), compression="lz4")
            parts.append(pl.scan_ipc(part, glob=False))
        pl.concat(parts, how="vertical_relaxed").sink_parquet(file)
