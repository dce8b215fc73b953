"""What a shard was made from: its verbatim text, and its documents' metadata."""

import json
from collections.abc import Sequence
from compression import zstd
from itertools import compress
from typing import Literal, NamedTuple

import numpy as np

from wordspectra.arrays import Bytes, Flags, Ints
from wordspectra.corpus.pieces import DOCUMENT_END, SOFT_LINE_END, Metadata, Value
from wordspectra.corpus.shards import DOCUMENT, FIRST_WORD, LINE, LINE_END, Shard
from wordspectra.errors import WordspectraError
from wordspectra.tokens import SEPARATOR

# What reading keeps: each includes those before it.
Keep = Literal["ids", "metadata", "text"]
_COMPRESSION_LEVEL = 1


class Batch(NamedTuple):
    """Text on its way into a shard, with the documents that end in it.

    Attributes:
        text: As `Piece.text`.
        records: Each document's number in its source, from 1.
    """

    text: bytes
    records: Ints
    metadata: Metadata
    already_cut: bool

    @classmethod
    def joined(cls, batches: Sequence[Batch]) -> Batch:
        names = dict.fromkeys(name for batch in batches for name in batch.metadata)
        metadata: dict[str, list[Value]] = {name: [] for name in names}
        for batch in batches:
            for name, values in metadata.items():
                values += batch.metadata.get(name) or [None] * len(batch.records)
        return cls(
            b"".join(batch.text for batch in batches),
            np.concatenate([batch.records for batch in batches]),
            metadata,
            batches[0].already_cut,
        )

    def cut_at(self, position: int) -> tuple[Batch, Batch]:
        def part(text: bytes, rows: slice) -> Batch:
            metadata = {name: values[rows] for name, values in self.metadata.items()}
            return Batch(text, self.records[rows], metadata, self.already_cut)

        ended = self.text.count(DOCUMENT_END, 0, position) if len(self.records) else 0
        before, after = self.text[:position], self.text[position:]
        return part(before, slice(ended)), part(after, slice(ended, None))


class Origin(NamedTuple):
    """A batch as it is kept beside its shard. What was not kept is empty.

    Attributes:
        text, metadata: Compressed with Zstandard; the second is JSON.
        open_lines: One number: the source's line ends after the last document that ends here.
    """

    text: Bytes
    metadata: Bytes
    records: Ints
    open_lines: Ints

    @classmethod
    def of(cls, batch: Batch, keep: Keep) -> Origin:
        text = batch.text if keep == "text" else b""
        last = np.frombuffer(text, np.uint8)[text.rfind(DOCUMENT_END) + 1 :]
        open_lines = sum(np.count_nonzero(last == end) for end in LINE_END + SOFT_LINE_END)
        metadata = json.dumps(dict(batch.metadata)).encode() if batch.metadata else b""
        lines = np.array([open_lines], np.int64)
        return cls(_packed(text), _packed(metadata), batch.records, lines)

    @classmethod
    def without_text(cls, shard: Shard, records: Ints) -> Origin:
        ids, nothing = shard.short_ids, _packed(b"")
        last = ids[np.flatnonzero(ids == DOCUMENT).max(initial=0) :]
        return cls(nothing, nothing, records, np.array([np.count_nonzero(last == LINE)], np.int64))

    def columns(self) -> dict[str, list[Value]]:
        return json.loads(_unpacked(self.metadata) or "{}")

    def batch(self, shard: Shard) -> Batch:
        """Where no text was kept, the shard's tokens stand in for it."""
        if not len(self.text):
            return Batch(_tokens_as_text(shard), self.records, self.columns(), True)
        return Batch(_unpacked(self.text), self.records, self.columns(), bool(shard.notes[-1]))


def select_documents(
    shard: Shard, origin: Origin, chosen: Flags, keep: Keep
) -> tuple[Shard, Origin] | tuple[()]:
    """Gives nothing if no token is left.

    `chosen` has a flag for each document that ends in the shard, and one for what follows.
    """
    ends = np.flatnonzero(shard.short_ids == DOCUMENT) + 1
    tokens = np.repeat(chosen, np.diff(ends, prepend=0, append=len(shard.short_ids)))
    if not tokens.any():
        return ()
    flags = chosen[:-1].tolist()
    metadata = {name: list(compress(values, flags)) for name, values in origin.columns().items()}
    text = b""
    if keep == "text" and len(origin.text):
        *ended, rest = _unpacked(origin.text).split(DOCUMENT_END)
        text = DOCUMENT_END.join([*compress(ended, flags), rest if chosen[-1] else b""])
    selected = Origin.of(Batch(text, origin.records[chosen[:-1]], metadata, False), keep)
    return shard.select(tokens), selected._replace(open_lines=origin.open_lines * chosen[-1])


def _tokens_as_text(shard: Shard) -> bytes:
    ids, bounds = shard.ids, shard.bounds
    spelling = shard.data.copy()
    spelling[bounds[1:] - 1] = ord(SEPARATOR)
    lengths = np.where(ids < FIRST_WORD, 1, np.diff(bounds)[ids])
    shifts = (bounds[ids] - np.cumsum(lengths) + lengths).astype(np.int32)
    return spelling[np.repeat(shifts, lengths) + np.arange(lengths.sum(), dtype=np.int32)].tobytes()


def _packed(data: bytes) -> Bytes:
    return np.frombuffer(zstd.compress(data, _COMPRESSION_LEVEL) if data else b"", np.uint8)


def _unpacked(data: Bytes) -> bytes:
    try:
        return zstd.decompress(data.data) if len(data) else b""
    except zstd.ZstdError as error:
        raise WordspectraError("the corpus is damaged: encode the text again") from error
