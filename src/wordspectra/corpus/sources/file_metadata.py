"""The table that `--metadata` names, joined to files by their names."""

import os
import re
import unicodedata
from collections import Counter
from itertools import chain
from pathlib import PurePosixPath
from typing import Any

from wordspectra.corpus.pieces import SAVED_CORPUS, Input, Value
from wordspectra.errors import WordspectraError, warn
from wordspectra.formats.text.kinds import ARCHIVES
from wordspectra.formats.text.records import frame_table, is_frame
from wordspectra.formats.text.table import Table, strings, typed
from wordspectra.formats.text.tables import is_table, open_table
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.options import Options

_KEY_NAME = re.compile(r"file|path|doc|name|id$", re.IGNORECASE)


def is_metadata_table(name: str, options: Options) -> bool:
    table = options.get("metadata")
    if not isinstance(table, str | os.PathLike):
        return False
    return os.path.realpath(os.path.expanduser(table)) == os.path.realpath(name)  # noqa: PTH111


def metadata_columns(options: Options) -> tuple[Table, list[list[Any]]]:
    """The table, and all the cells of each of its columns."""
    given: Any = options.get("metadata")
    if is_frame(given):
        table = frame_table("the metadata", given)
    else:
        table = open_table(given, encoding=options.get("encoding") or ENCODING, header=True)
    batches = list(table.values(range(len(table.columns))))
    columns = range(len(table.columns))
    return table, [list(chain.from_iterable(batch[i] for batch in batches)) for i in columns]


def with_metadata(inputs: list[Input], options: Options) -> list[Input]:
    """The same inputs, each with its row. The files in an archive get theirs when it is opened."""
    if options.get("metadata") is None:
        return inputs
    if all(each.skipped or each.kind == SAVED_CORPUS for each in inputs):
        raise WordspectraError(
            "--metadata is joined to texts as they are read: encode them with it"
        )
    table, columns = metadata_columns(options)
    names = [each.name for each in inputs if not each.skipped and each.kind != SAVED_CORPUS]
    found = [_rows_of(names, strings(cells)) for cells in columns]
    key = max(range(len(columns)), key=lambda i: (len(found[i]), _names_files(table, i)))
    archives = {each.name for each in inputs if each.kind in ARCHIVES}
    missing = [name for name in names if name not in found[key] and name not in archives]
    # A table that lies among the texts needs no row of its own.
    missing = [name for name in missing if not is_table(name) or not found[key]]
    if missing and not found[key] and not archives:
        raise WordspectraError(
            f"no column of {table.path} names a file such as {PurePosixPath(missing[0]).name}: "
            f"add one that does; {table.listing()}"
        )
    if missing:
        warn(f"{table.path} has no row for {len(missing):,} file(s), such as {missing[0]}")
    _check_distinct(table, key, strings(columns[key]), set(found[key].values()))
    values = dict(zip(table.columns, map(typed, columns), strict=True))

    def row(name: str) -> dict[str, Value] | None:
        number = found[key].get(name)
        return None if number is None else {column: v[number] for column, v in values.items()}

    return [each._replace(metadata=row(each.name)) for each in inputs]


def _names_files(table: Table, position: int) -> bool:
    return bool(_KEY_NAME.search(table.columns[position]))


def _rows_of(names: list[str], cells: list[str]) -> dict[str, int]:
    """The row for each file: that which shares the longest tail of its path, extension or not."""
    keys = list(map(_plain, cells))
    tails = [(tail, row) for row, key in enumerate(keys) for tail in _tails(key)[1:]]
    counts = Counter(tail for tail, _ in tails)
    # The table may have been made elsewhere, with folders that these files are not in.
    rows = {tail: row for tail, row in tails if counts[tail] == 1}
    rows |= {key: row for row, key in enumerate(keys)}
    found = {}
    for name in names:
        path = _plain(name)
        bare = str(PurePosixPath(path).with_suffix(""))
        forms = (path, bare, str(PurePosixPath(bare).with_suffix("")))  # a.txt.gz, a.txt, a
        wanted = chain.from_iterable(zip(*map(_tails, forms), strict=True))
        if (row := next((rows[tail] for tail in wanted if tail in rows), None)) is not None:
            found[name] = row
    return found


def _plain(path: str) -> str:
    path = unicodedata.normalize("NFC", path.strip().lower()).replace("\\", "/")
    return "/".join(part for part in path.split("/") if part not in ("", "."))


def _tails(path: str) -> list[str]:
    parts = path.split("/")[-8:]
    return ["/".join(parts[first:]) for first in range(len(parts))]


def _check_distinct(table: Table, key: int, cells: list[str], used: set[int]) -> None:
    counts = Counter(map(_plain, cells))
    for row in sorted(used):
        if counts[_plain(cells[row])] > 1:
            raise WordspectraError(
                f"{table.path} has several rows whose {table.columns[key]} is {cells[row]}: "
                "keep one, or add the folder to each file's name"
            )
