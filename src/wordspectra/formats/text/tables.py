"""Tables of text, streamed: CSV, TSV, JSON and Parquet."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from wordspectra.errors import WordspectraError
from wordspectra.formats.text.delimited import read_delimited
from wordspectra.formats.text.json_records import json_records
from wordspectra.formats.text.kinds import KIND_OF_SUFFIX, TABLES, Kind, identify
from wordspectra.formats.text.records import parquet_table, records_table
from wordspectra.formats.text.separators import SAMPLE_ROWS
from wordspectra.formats.text.streams import Stream, open_single
from wordspectra.formats.text.table import Batch, Column, Table
from wordspectra.formats.text.textfile import ENCODING, content_suffix, whole_lines
from wordspectra.runtime.atomic import PathLike


def is_table(path: PathLike) -> bool:
    """Whether the name of a file says that it is a table."""
    return KIND_OF_SUFFIX.get(content_suffix(path)) in TABLES


def read_text_column(
    path: PathLike,
    *,
    column: Column | None = None,
    encoding: str = ENCODING,
    header: bool | None = None,
) -> Iterator[list[str]]:
    """Batches of texts, one for each record, in bounded memory. A null is ""."""
    names = [] if column is None else [column]
    table = open_table(path, encoding=encoding, names=names, header=header)
    for (texts,) in table.read([table.text_position(column)]):
        yield texts


def open_table(
    path: PathLike,
    *,
    encoding: str = ENCODING,
    names: Iterable[Column] = (),
    header: bool | None = None,
) -> Table:
    """Open a file as a table. Text of no other kind is taken for CSV, with any usual separator.

    `names` are columns that the user has asked for, which shows that there is a header.
    """
    stream = open_single(path, encoding)
    return read_table(stream, identify(stream), names, header)


def read_table(stream: Stream, kind: Kind, names: Iterable[Column], header: bool | None) -> Table:
    """As `open_table`, for a file that is open and identified."""
    if kind == Kind.PARQUET:
        return parquet_table(stream)
    if kind == Kind.JSON:
        return records_table(stream.name, json_records(stream.chunks(), stream.name))
    if kind not in (Kind.CSV, Kind.TSV, Kind.TEXT):
        raise WordspectraError(f"{stream.name} is not a table ({kind}): give CSV, JSON or Parquet")
    first, batches = read_delimited(
        whole_lines(stream.chunks(), stream.name),
        stream.name,
        tabs=kind == Kind.TSV,
        names=[name for name in names if isinstance(name, str) and not name.isdecimal()],
        header=header,
    )
    start = next(batches)
    columns = [name or str(i) for i, name in enumerate(first or [""] * len(start[0]), 1)]

    def values(positions: Sequence[int]) -> Iterator[Batch]:
        for rows in filter(None, chain([start], batches)):
            yield [[row[i] for row in rows] for i in positions]

    sample = [[row[i] for row in start[:SAMPLE_ROWS]] for i in range(len(columns))]
    return Table(stream.name, columns, sample, values)
