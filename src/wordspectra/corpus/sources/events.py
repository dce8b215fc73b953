"""Event logs: a row for each event, gathered into a session for each user or order."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from wordspectra.corpus.pieces import Piece
from wordspectra.corpus.sources.documents import documents
from wordspectra.corpus.sources.lookalikes import ITEM_COLUMN
from wordspectra.errors import WordspectraError, warn
from wordspectra.formats.text.table import Table, typed
from wordspectra.options import Options
from wordspectra.runtime.memory import budget_bytes, size_text
from wordspectra.tokens import SEPARATOR

if TYPE_CHECKING:
    import polars as pl

EVENT_LOG = "event log"

_BYTES_PER_EVENT = 220  # at the peak of sorting, besides the text of its cells
_BATCH_SESSIONS = 4096
_FRACTION = re.compile(r"-?\d*[.,]\d*[1-9]\d*")  # a rating or a price


def session_pieces(tables: Iterable[Table], name: str, options: Options) -> Iterator[Piece]:
    """A document for each session. The order of the rows, and of the files, plays no part."""
    import polars as pl

    from wordspectra.formats.text.times import sortable

    ordered = bool(options.get("order_by"))
    events, group_name = _events(tables, name, options)
    whole = events.filter(pl.col("group") != "", pl.col("item") != "")
    if lost := len(events) - len(whole):
        warn(f"{name}: {lost:,} event(s) with no {group_name} or no item are left out")
    item = pl.col("item")
    if ordered:
        order = sortable(whole["order"], f"{name}: --order-by {options.get('order_by')}")
        whole = whole.with_columns(order=order)
        # Ties go by the items' names, the shorter first, so that numeric ids are in order.
        item = item.sort_by("order", item.str.len_bytes(), item)
    else:
        item = item.unique().sort()
    sessions = whole.group_by("group").agg(item.str.join(SEPARATOR)).sort("group")
    for batch in sessions.iter_slices(_BATCH_SESSIONS):
        metadata = {group_name: typed(batch["group"].to_list())}
        text = documents(batch["item"].to_list())
        yield Piece(text, name, EVENT_LOG, metadata, cut=True, unordered=not ordered)


def _events(tables: Iterable[Table], name: str, options: Options) -> tuple["pl.DataFrame", str]:
    """The group, item and order of every event, as strings; and the name of the group's column."""
    import polars as pl

    budget = budget_bytes(options.get("memory"))
    tidy = pl.all().str.replace_all(r"[\s\x00]{2,}|[\s\x00&&[^ ]]", " ").str.strip_chars()
    tidy = tidy.str.replace(r"^(\d+)\.0$", "$1")  # as pandas writes ids beside a null
    frames, group_name, needed = [], "", 0.0
    for table in (table for table in tables if any(table.sample)):
        positions = _positions(table, options)
        group_name = table.columns[positions["group"]]
        for batch in table.read(list(positions.values())):
            frame = pl.DataFrame(batch, dict.fromkeys(positions, pl.String), orient="col")
            frames.append(frame.select(tidy))
            needed += _BYTES_PER_EVENT * len(frames[-1]) + frames[-1].estimated_size()
            if needed > budget:
                raise WordspectraError(
                    f"sorting the events of {name} needs more than {size_text(budget)}: raise "
                    "--memory, or encode some of the users at a time"
                )
    if not frames:
        raise WordspectraError(f"{name} holds no events")
    return pl.concat(frames), group_name


def _positions(table: Table, options: Options) -> dict[str, int]:
    positions = {"group": table.position(options.get("group_by") or "", "--group-by")}
    if order := options.get("order_by"):
        positions["order"] = table.position(order, "--order-by")
    if (column := options.get("column")) is not None:
        return {**positions, "item": table.position(column)}
    rest = [
        i
        for i, cells in enumerate(table.sample)
        if i not in positions.values() and any(cells) and not any(map(_FRACTION.fullmatch, cells))
    ]
    if len(rest) > 1:
        rest = [i for i in rest if ITEM_COLUMN.search(table.columns[i])]
    if len(rest) != 1:
        raise table.choice_error("does not say which column holds the items", "--column")
    return {**positions, "item": rest[0]}
