"""The file of a saved corpus."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from wordspectra.arrays import Array, Ints
from wordspectra.corpus.account import Account
from wordspectra.corpus.encoded import Corpus, Source
from wordspectra.corpus.origins import Origin
from wordspectra.corpus.pieces import PYTHON
from wordspectra.corpus.shards import (
    ESCAPE,
    FIRST_WORD,
    LINE_END,
    PADDING,
    Shard,
    ShardSummary,
    summarize,
)
from wordspectra.errors import WordspectraError
from wordspectra.formats.container import Deferred, read_container, stored_kind, write_container
from wordspectra.formats.stored_arrays import StoredArray, damaged
from wordspectra.runtime.outputs import Output, PathLike, refusal
from wordspectra.runtime.workers import Block, Handle, LocalWorkers, Workers
from wordspectra.tokens import Tokenizer

KIND = "corpus"
FORMAT_VERSION = 2
_SHARD_TYPES = {
    "short_ids": "<u2",
    "long_ids": "<i4",
    "data": "u1",
    "counts": "<i4",
    "notes": "<i8",
}
_ORIGIN_TYPES = {"text": "u1", "metadata": "u1", "records": "<i4", "open_lines": "<i8"}
_VERSION_1_TYPES = {"ids": "<i4", "data": "u1", "counts": "<i8", "notes": "<i8"}
_UNNAMED = ("-", PYTHON)


def save_corpus(corpus: Corpus, path: PathLike, force: bool) -> None:
    output = Output(path, force=force, mode=corpus.mode)
    output.check(stored_kind(KIND))
    if not force and (lost := _lost_source(corpus, Path(path).expanduser())):
        raise refusal(
            path, f"it holds text from {lost} that would be lost (to add to it, name it as input)"
        )
    workers, arrays = corpus.workers, {}
    for handles in (corpus.shards, corpus.origins):
        for number, layout in enumerate(workers.fetch(_layout, zip(handles))):
            for name, (dtype, shape) in layout.items():
                read = partial(_fetched, workers, handles[number], name)
                arrays[f"{number}.{name}"] = Deferred(dtype, shape, read)
    header = {
        "tokenizer": asdict(corpus.tokenizer),
        "words": corpus.word_count,
        "read": corpus.account.counts(),
        "unordered": corpus.unordered,
        "keep_repeats": corpus.keep_repeats,
        "shards": corpus.summaries,
        "sources": corpus.sources,
    }
    write_container(output, KIND, FORMAT_VERSION, header, arrays)


def _layout(block: Shard | Origin) -> dict[str, tuple[Any, tuple[int, ...]]]:
    return {name: (array.dtype, array.shape) for name, array in block._asdict().items()}


def _fetched(workers: Workers, handle: Handle, name: str) -> Array:
    (array,) = workers.fetch(getattr, [(handle, name)])
    return array


def _lost_source(corpus: Corpus, path: Path) -> str | None:
    """A source of the corpus at `path` that `corpus` lacks, or has only chosen some of."""
    if not path.exists() or not path.stat().st_size:
        return None
    old = open_corpus(path, LocalWorkers())
    located = cache(os.path.abspath)
    names = Counter(located(source.name) for source in corpus.sources)
    parts = {located(s.name) for s in corpus.sources if s.documents < s.records}
    shrinks = corpus.word_count < old.word_count
    for source in old.sources:
        name = located(source.name)
        names[name] -= 1
        if names[name] < 0 or (shrinks and (name in parts or source.name in _UNNAMED)):
            return "standard input" if source.name == "-" else source.name
    return None


def open_corpus(path: PathLike, workers: Workers) -> Corpus:
    """A saved corpus. Each shard is read, and checked, when it is used."""
    container = read_container(Path(path).expanduser(), KIND, FORMAT_VERSION)
    try:
        opened = _version_1 if container.header["format_version"] == 1 else _version_2
        facts = opened(container.header, partial(_arrays, container.stored), path)
        return Corpus(
            Tokenizer(**container.header["tokenizer"]),
            workers=workers,
            mode=Path(path).expanduser().stat().st_mode & 0o777,
            **facts,
        )
    except (LookupError, TypeError, ValueError) as error:
        raise _misfit(path) from error


Arrays = Callable[[int, dict[str, str]], list[StoredArray]]


def _arrays(stored: dict[str, StoredArray], shard: int, types: dict[str, str]) -> list[StoredArray]:
    arrays = [stored[f"{shard}.{name}"] for name in types]
    if [(a.dtype, len(a.shape)) for a in arrays] != [(np.dtype(t), 1) for t in types.values()]:
        raise TypeError(shard)
    return arrays


def _version_2(header: dict[str, Any], arrays: Arrays, path: PathLike) -> dict[str, Any]:
    summaries = [ShardSummary(*summary) for summary in header["shards"]]
    shards, origins = [], []
    for number, summary in enumerate(summaries):
        shards.append(Block(_ShardReader(arrays(number, _SHARD_TYPES), summary, path)))
        origins.append(Block(partial(_read, Origin, arrays(number, _ORIGIN_TYPES))))
    return {
        "shards": shards,
        "origins": origins,
        "summaries": summaries,
        "sources": [Source(*source) for source in header["sources"]],
        "account": Account(**header["read"]),
        "unordered": header["unordered"],
        "keep_repeats": header["keep_repeats"],
    }


def _version_1(header: dict[str, Any], arrays: Arrays, path: PathLike) -> dict[str, Any]:
    """It has ids of 32 bits, and neither text nor metadata."""
    summaries = [ShardSummary(*summary, already_cut=1) for summary in header["shards"]]  # type: ignore[misc]
    sources = [Source(name, documents, documents) for name, documents in header["sources"]]
    sizes = [summary.documents for summary in summaries]
    if sum(sizes) != sum(source.documents for source in sources):
        raise ValueError(path)
    first_of_source = np.cumsum([0, *(source.documents for source in sources)])

    def read_shard(stored: list[StoredArray], summary: ShardSummary) -> Shard:
        ids, data, counts, notes = (array.read() for array in stored)
        shard = Shard.of(ids, data, counts, np.append(notes, 1))
        if ids.min(initial=0) < 0 or not _is_sound(shard, summary):
            raise _misfit(path)
        return shard

    def read_origin(shard: Block, first: int, size: int) -> Origin:
        documents: Ints = np.arange(first, first + size)
        before = first_of_source[np.searchsorted(first_of_source, documents, "right") - 1]
        return Origin.without_text(shard.read(), (documents - before + 1).astype(np.int32))

    shards = [
        Block(partial(read_shard, arrays(number, _VERSION_1_TYPES), summary))
        for number, summary in enumerate(summaries)
    ]
    placed = zip(shards, np.cumsum([0, *sizes]).tolist(), sizes, strict=False)
    return {
        "shards": shards,
        "origins": [Block(partial(read_origin, *each)) for each in placed],
        "summaries": summaries,
        "sources": sources,
        "account": Account(documents=sum(sizes), words=sum(s.words for s in summaries)),
    }


def _read(kind: Callable[..., Any], arrays: Sequence[StoredArray]) -> Any:
    return kind(*(array.read() for array in arrays))


class _ShardReader:
    """Checks a shard's structure the first time. After that its checksums are enough."""

    def __init__(self, arrays: list[StoredArray], summary: ShardSummary, path: PathLike) -> None:
        self._arrays, self._summary, self._path = arrays, summary, path
        self._is_checked = False

    def __call__(self) -> Shard:
        shard = _read(Shard, self._arrays)
        if not (self._is_checked or _is_sound(shard, self._summary)):
            raise _misfit(self._path)
        self._is_checked = True
        return shard


def _is_sound(shard: Shard, summary: ShardSummary) -> bool:
    """Kernels index by these arrays without looking, so a file that is wrong must stop here."""
    ends, size = np.flatnonzero(shard.data == LINE_END[0]), len(shard.counts)
    if size < FIRST_WORD or len(ends) != 1 + size + PADDING or len(shard.notes) != 3:
        return False
    escapes = shard.short_ids == ESCAPE
    words = shard.data[ends[FIRST_WORD] :]
    return bool(
        ends[: FIRST_WORD + 1].tolist() == [0, 1, 3]
        and ends[-PADDING - 1] == len(shard.data) - PADDING - 1
        and (np.diff(ends[1:-PADDING]) > 1).all()
        and np.count_nonzero(escapes) == len(shard.long_ids)
        and shard.long_ids.view(np.uint32).max(initial=0) < size
        and shard.short_ids.max(initial=0) < size
        and len(str(words.data, "utf-8", "ignore").encode()) == len(words)
        and summarize(shard) == summary
        and summary.tokens == len(shard.short_ids)
    )


def _misfit(path: PathLike) -> WordspectraError:
    return damaged(path, "its parts do not fit")
