"""Tables whose cells are typed and may be nested: JSON's records, Parquet, and data frames."""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from wordspectra.errors import WordspectraError
from wordspectra.formats.text.separators import SAMPLE_ROWS
from wordspectra.formats.text.streams import Stream
from wordspectra.formats.text.table import Batch, Table

Keys = tuple[Any, ...]
Fetch = Callable[[list[Any]], Iterator[Batch]]

_BATCH_ROWS = 4096
_MOST_COLUMNS = 2000


def records_table(name: str, batches: Iterator[list[Any]]) -> Table:
    """A table from batches of dictionaries. Any other record is a text, or a list of tokens."""
    tidy = ([r if isinstance(r, Mapping) else {"text": r} for r in batch] for batch in batches)
    first = next(tidy, [])
    keys = list(dict.fromkeys(chain.from_iterable(first)))[:_MOST_COLUMNS] or ["text"]

    def fetch(wanted: list[Any]) -> Iterator[Batch]:
        for records in chain([first], tidy):
            yield [[record.get(key) for record in records] for key in wanted]

    start = {key: [record.get(key) for record in first[:SAMPLE_ROWS]] for key in keys}
    return _flattened(name, start, fetch)


def parquet_table(stream: Stream) -> Table:
    import polars as pl

    # Parquet is read from its end, so one that is not a plain file is unpacked into memory.
    source = Path(stream.path).resolve() if stream.in_place else None
    return _polars_table(
        stream.name, pl.scan_parquet(source or io.BytesIO(b"".join(stream.content())), glob=False)
    )


def is_frame(source: Any) -> bool:
    return type(source).__name__ in ("DataFrame", "LazyFrame")


def frame_table(name: str, frame: Any) -> Table:
    """A table from a pandas or polars frame."""
    if hasattr(frame, "lazy"):
        return _polars_table(name, frame.lazy())
    if any(frame.index.names) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()

    def columns(rows: slice, keys: Sequence[Any]) -> Batch:
        # pandas reads a list in Parquet as an array.
        cells = (frame[key].iloc[rows].tolist() for key in keys)
        return [[v.tolist() if hasattr(v, "ndim") else v for v in column] for column in cells]

    def fetch(wanted: list[Any]) -> Iterator[Batch]:
        for first in range(0, len(frame), _BATCH_ROWS):
            yield columns(slice(first, first + _BATCH_ROWS), wanted)

    if not frame.columns.is_unique:
        raise WordspectraError("the frame has two columns of one name: rename one")
    start = dict(zip(frame.columns, columns(slice(SAMPLE_ROWS), frame.columns), strict=True))
    return _flattened(name, start, fetch)


def _polars_table(name: str, frame: Any) -> Table:
    import polars as pl

    def batches(part: Any) -> Iterator[Any]:
        try:
            yield from part.collect_batches(chunk_size=_BATCH_ROWS)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            reason = str(error).partition("\n")[0]
            raise WordspectraError(f"{name} is damaged or cut short ({reason})") from None

    def fetch(wanted: list[Any]) -> Iterator[Batch]:
        for batch in batches(frame.select(pl.nth(list(start).index(key)) for key in wanted)):
            yield [column.to_list() for column in batch]

    head = list(batches(frame.head(SAMPLE_ROWS)))
    start = (pl.concat(head) if head else frame.collect()).to_dict(as_series=False)
    return _flattened(name, start, fetch)


def _flattened(name: str, start: dict[Any, list[Any]], fetch: Fetch) -> Table:
    """A column for each field within the outer columns, of which `start` has the first cells."""
    found = dict.fromkeys(
        keys for key, cells in start.items() for c in cells or [None] for keys in _fields(c, (key,))
    )
    holders = {keys[:depth] for keys in found for depth in range(1, len(keys))}
    fields = [keys for keys in found if keys not in holders][:_MOST_COLUMNS]

    def picked(outer: Mapping[Any, list[Any]], keys: Keys) -> list[Any]:
        cells = outer[keys[0]]
        return [_within(value, keys[1:]) for value in cells] if keys[1:] else cells

    def values(positions: Sequence[int]) -> Iterator[Batch]:
        wanted = list(dict.fromkeys(fields[i][0] for i in positions))
        for batch in fetch(wanted):
            outer = dict(zip(wanted, batch, strict=True))
            yield [picked(outer, fields[i]) for i in positions]

    columns = [".".join(map(str, keys)) for keys in fields]
    return Table(name, columns, [picked(start, keys) for keys in fields], values)


def _fields(value: Any, keys: Keys) -> Iterator[Keys]:
    if isinstance(value, list) and value and isinstance(value[0], Mapping):
        value = value[0]
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _fields(inner, (*keys, key))
    else:
        yield keys


def _within(value: Any, keys: Keys) -> Any:
    if not keys:
        return value
    if isinstance(value, list):
        return [_within(item, keys) for item in value]
    return _within(value.get(keys[0]), keys[1:]) if isinstance(value, Mapping) else None
