"""Regrouping a stream of text into shards."""

import sys
from collections.abc import Iterable, Iterator

from wordspectra.corpus.origins import Batch
from wordspectra.corpus.pieces import DOCUMENT_END, SOFT_LINE_END
from wordspectra.corpus.shards import LINE_END
from wordspectra.tokens import SEPARATOR

SHARD_BYTES = 1 << 23
_METADATA_BYTES = 1 << 25  # as Python holds it: a table's other columns may dwarf its text


def shard_batches(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Batches of at most SHARD_BYTES. A line is cut if, and only if, it is longer than that."""
    held: list[Batch] = []
    size = metadata_size = 0
    for batch in batches:
        if held and (
            batch.already_cut != held[0].already_cut
            or (metadata_size > _METADATA_BYTES and held[-1].text.endswith(DOCUMENT_END))
        ):
            yield Batch.joined(held)
            held, size, metadata_size = [], 0, 0
        metadata_size += sum(sum(map(sys.getsizeof, values)) for values in batch.metadata.values())
        held += _slices(batch)
        size += len(batch.text)
        while size > SHARD_BYTES:
            number, position = _last_cut(held)
            before, after = held[number].cut_at(position)
            shard, held = Batch.joined([*held[:number], before]), [after, *held[number + 1 :]]
            size, metadata_size = size - len(shard.text), 0
            yield shard
    if size:
        yield Batch.joined(held)


def _slices(batch: Batch) -> list[Batch]:
    """Halved until small, since each cut copies what follows it."""
    if len(batch.text) <= 2 * SHARD_BYTES:
        return [batch]
    halves = batch.cut_at(_character_start(batch.text, len(batch.text) // 2))
    return [each for half in halves for each in _slices(half)]


def _last_cut(held: list[Batch]) -> tuple[int, int]:
    """The batch, and the place in it, after the last line end that fits; or the last gap."""
    rooms, room = [], SHARD_BYTES
    for batch in held:
        if room < 0:
            break
        rooms.append(room)
        room -= len(batch.text)
    spaces = (SEPARATOR.encode(),) if held[0].already_cut else (b" ", b"\t")
    for marks in ((LINE_END, DOCUMENT_END), (*spaces, SOFT_LINE_END)):
        for number in reversed(range(len(rooms))):
            found = max(held[number].text.rfind(mark, 0, rooms[number]) for mark in marks)
            if found >= 0:
                return number, found + 1
    return len(rooms) - 1, _character_start(held[len(rooms) - 1].text, rooms[-1])


def _character_start(text: bytes, position: int) -> int:
    while position < len(text) and text[position] & 0xC0 == 0x80:
        position += 1
    return position
