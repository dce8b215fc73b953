"""The encoded corpus, and its file."""

import os
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from wordspectra.arrays import Array
from wordspectra.corpus.interning import PADDING
from wordspectra.corpus.shards import DOCUMENT, FIRST_WORD, LINE, Shard
from wordspectra.errors import WordspectraError
from wordspectra.formats.container import Deferred, read_container, write_container
from wordspectra.runtime.atomic import PathLike
from wordspectra.runtime.mapped import ArrayFile, Extent
from wordspectra.runtime.workers import Block, Handle, Workers
from wordspectra.tokens import Tokenizer

KIND = "corpus"
FORMAT_VERSION = 1


class ShardSummary(NamedTuple):
    """What a stage knows of a shard without reading it. `closed`: it ends at a line's end."""

    words: int
    lines: int
    documents: int
    distinct: int
    closed: bool
    skipped: int
    unspaced_percent: int


class Source(NamedTuple):
    """A file, which is one document unless it is a table; or a Python iterable."""

    name: str
    documents: int


def summarize(shard: Shard) -> ShardSummary:
    return ShardSummary(
        int(shard.counts[FIRST_WORD:].sum()),
        int(shard.counts[LINE]),
        int(shard.counts[DOCUMENT]),
        len(shard.counts) - FIRST_WORD,
        bool(len(shard.ids) and shard.ids[-1] < FIRST_WORD),
        *shard.notes.tolist(),
    )


@dataclass(frozen=True)
class Corpus:
    """Text as token ids, with every word kept, however rare. Made by `encode`.

    Attributes:
        shards: Handles, in reading order, for `workers` to make calls on.
        sources: Where the documents came from, in the same order.
    """

    tokenizer: Tokenizer
    shards: list[Handle] = field(repr=False)
    summaries: list[ShardSummary] = field(repr=False)
    sources: list[Source] = field(repr=False)
    workers: Workers = field(repr=False)
    paragraphs: bool = False

    @property
    def word_count(self) -> int:
        return sum(summary.words for summary in self.summaries)

    @property
    def document_count(self) -> int:
        return sum(summary.documents for summary in self.summaries)

    def __repr__(self) -> str:
        return f"<Corpus of {self.word_count:,} words in {self.document_count:,} documents>"

    def save(self, path: PathLike) -> None:
        """Write a file that `train` and `encode` take in place of the text."""
        arrays = {}
        layouts = self.workers.fetch(_layout, [(shard,) for shard in self.shards])
        for number, (shard, layout) in enumerate(zip(self.shards, layouts, strict=True)):
            for name, (dtype, shape) in layout.items():
                arrays[f"{number}.{name}"] = Deferred(
                    dtype, shape, partial(self._array, shard, name)
                )
        header = {
            "tokenizer": asdict(self.tokenizer),
            "words": self.word_count,
            "shards": self.summaries,
            "sources": self.sources,
        }
        write_container(path, KIND, FORMAT_VERSION, header, arrays)

    def _array(self, shard: Handle, name: str) -> Array:
        (array,) = self.workers.fetch(getattr, [(shard, name)])
        return array


def _layout(shard: Shard) -> dict[str, tuple[Any, tuple[int, ...]]]:
    return {name: (array.dtype, array.shape) for name, array in shard._asdict().items()}


def open_corpus(path: PathLike, workers: Workers) -> Corpus:
    """A saved corpus. Each shard is mapped, and checked, when it is used."""
    container = read_container(path, KIND, FORMAT_VERSION)
    file = ArrayFile(os.open(path, os.O_RDONLY))

    def handle(number: int, summary: ShardSummary) -> Block:
        names = [f"{number}.{name}" for name in Shard._fields]
        arrays = [(container.offsets[name], container.arrays[name]) for name in names]
        extents = [Extent(offset, array.dtype, array.shape) for offset, array in arrays]
        return Block(file.reader(partial(_checked, path, summary), extents))

    try:
        summaries = [ShardSummary(*summary) for summary in container.header["shards"]]
        return Corpus(
            Tokenizer(**container.header["tokenizer"]),
            [handle(*numbered) for numbered in enumerate(summaries)],
            summaries,
            [Source(*source) for source in container.header["sources"]],
            workers,
        )
    except (KeyError, TypeError) as error:
        raise _damaged(path) from error


def _checked(path: PathLike, summary: ShardSummary, *arrays: Array) -> Shard:
    """Kernels index by these arrays without looking, so a damaged file must stop here."""
    shard = Shard(*arrays)
    if not (
        [(array.dtype.str, array.ndim) for array in shard]
        == [(code, 1) for code in ("<i4", "|u1", "<i8", "<i8", "<i8")]
        and len(shard.bounds) - 1 == len(shard.counts) >= FIRST_WORD
        and shard.ids.view("u4").max(initial=0) < len(shard.counts)
        and shard.bounds[0] == 0
        and shard.bounds[-1] + PADDING == len(shard.data)
        and np.array_equal(
            np.flatnonzero(shard.data == ord("\n"))[1:-PADDING] + 1, shard.bounds[1:]
        )
        and (np.diff(shard.bounds) > 1).all()
        and _is_utf8(shard.data[shard.bounds[FIRST_WORD] :])
        and len(shard.notes) == 2
        and summarize(shard) == summary
    ):
        raise _damaged(path)
    return shard


def _is_utf8(data: Array) -> bool:
    return len(str(data.data, "utf-8", "ignore").encode()) == len(data)


def _damaged(path: PathLike) -> WordspectraError:
    return WordspectraError(f"{path} is damaged: encode the text again")
