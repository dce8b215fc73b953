"""The encoded corpus."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from wordspectra.arrays import Flags
from wordspectra.corpus.account import Account
from wordspectra.corpus.conditions import choices, matching
from wordspectra.corpus.origins import Keep, Origin, select_documents
from wordspectra.corpus.pieces import Value
from wordspectra.corpus.shards import ShardSummary, summarize
from wordspectra.errors import WordspectraError
from wordspectra.runtime.atomic import PathLike
from wordspectra.runtime.workers import Handle, LocalWorkers, Workers
from wordspectra.tokens import Tokenizer


class Source(NamedTuple):
    """A file or a Python iterable. The corpus holds `documents` of the `records` that it had."""

    name: str
    documents: int
    records: int


@dataclass(frozen=True, eq=False)
class Corpus:
    """Text as token ids, with every word kept, however rare. Made by `encode`.

    Attributes:
        tokenizer: The rules that cut the text into words.
        shards: Handles of `Shard`, in reading order, for `workers` to make calls on.
        sources: Where the documents came from, in the same order.
        origins: For each shard, a handle of its `Origin`.
        account: What was read.
        unordered: Whether each line is a basket, in which order means nothing.
        keep_repeats: Whether repeated text is to be counted as it stands.
        keep: How much of each origin is wanted.
        mode: The permission bits that every source file has.

    Example:
        >>> import pandas as pd, wordspectra as ws
        >>> corpus = ws.encode(pd.DataFrame({"year": [1850, 1900], "text": ["It was.", "It is."]}))
        >>> corpus.where("year>=1880").metadata
        {'year': [1900]}
    """

    tokenizer: Tokenizer
    shards: list[Handle]
    summaries: list[ShardSummary]
    sources: list[Source]
    workers: Workers
    origins: list[Handle] = field(default_factory=list)
    account: Account = field(default_factory=Account)
    unordered: bool = False
    keep_repeats: bool = False
    keep: Keep = "text"
    mode: int = 0o777

    @property
    def word_count(self) -> int:
        return sum(summary.words for summary in self.summaries)

    @property
    def document_count(self) -> int:
        return sum(summary.documents for summary in self.summaries)

    @cached_property
    def first_documents(self) -> list[int]:
        """For each shard, the number of the document that it starts in; then `document_count`."""
        return [0, *accumulate(summary.documents for summary in self.summaries)]

    def __repr__(self) -> str:
        return f"<Corpus of {self.word_count:,} words in {self.document_count:,} documents>"

    @property
    def metadata(self) -> dict[str, list[Value]]:
        """Each column's values, one for each document. pandas and polars make a frame of this."""
        return self._columns(None)

    def column(self, name: str) -> list[Value]:
        """One column of `metadata`: numbers or else strings, with None for what is missing.

        Raises:
            WordspectraError: If there is no such column. The message lists those that there are.
        """
        if found := self._columns(name):
            return found[name]
        if names := ", ".join(self.metadata):
            raise WordspectraError(f"the documents have no column {name!r}; they have: {names}")
        raise WordspectraError(
            f"the documents have no column {name!r}, nor any other: read them from a table, or "
            "give --metadata, and encode again any corpus that was saved without"
        )

    def _columns(self, only: str | None) -> dict[str, list[Value]]:
        table: dict[str, list[Value]] = {}
        calls = [(origin, only) for origin in self.origins]
        parts = self.workers.fetch(_columns_of, calls)
        for first, part in zip(self.first_documents, parts, strict=False):
            for name, values in part.items():
                if name not in table:
                    table[name] = [None] * self.document_count
                table[name][first : first + len(values)] = values
        return {name: _of_one_type(values) for name, values in table.items()}

    def where(self, *conditions: str) -> Corpus:
        """The documents whose metadata meets every condition, such as "year>=1880".

        Raises:
            WordspectraError: For a wrong column, value or condition, or if no document is left.
        """
        named: dict[str, list[Value]] = {}

        def noted(name: str) -> list[Value]:
            if name not in named:
                named[name] = self.column(name)
            return named[name]

        chosen = np.ones(self.document_count, bool)
        for condition in conditions:
            chosen &= matching(condition, noted)
        if not chosen.any():
            held = "; ".join(choices(name, values) for name, values in named.items())
            raise WordspectraError(f"no document meets --where {' and '.join(conditions)}: {held}")
        return self.subset(chosen)

    def subset(self, chosen: ArrayLike) -> Corpus:
        """The documents for which `chosen` is true. They keep their places in their sources.

        Raises:
            WordspectraError: Unless there is a boolean for each document.
        """
        flags = np.asarray(chosen)
        if flags.dtype != bool or flags.shape != (self.document_count,):
            raise WordspectraError(
                f"a subset needs True or False for each of the {self.document_count:,} documents"
            )
        handles = list(chain.from_iterable(self._selected(np.append(flags, False))))
        summaries = list(self.workers.fetch(summarize, zip(handles[::2])))
        ends = np.cumsum([0, *(source.documents for source in self.sources)])
        sizes = np.diff(np.append(0, np.cumsum(flags))[ends]).tolist()
        sources = [s._replace(documents=n) for s, n in zip(self.sources, sizes, strict=True) if n]
        account = replace(
            self.account,
            words=sum(summary.words for summary in summaries),
            documents=sum(sizes),
            unselected_documents=self.account.unselected_documents + len(flags) - sum(sizes),
        )
        chosen_only = replace(self, summaries=summaries, sources=sources, account=account)
        return chosen_only.with_blocks(handles, self.workers)

    def _selected(self, flags: Flags) -> Iterator[Sequence[Handle]]:
        """Shards with their origins. Only one that is partly chosen is made anew."""
        own = [flags[first : last + 1] for first, last in pairwise(self.first_documents)]
        shards = list(zip(self.shards, self.origins, own, strict=True))
        calls = [(*each, self.keep) for each in shards if each[2].any() and not each[2].all()]
        made = iter(self.workers.split(select_documents, calls))
        for shard, origin, chosen in shards:
            if chosen.any():
                yield (shard, origin) if chosen.all() else next(made)

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write a file that every function takes in place of the text.

        Args:
            path: The file, which gets no wider permissions than the least readable source has.
            force: Replace a file of another kind, or a corpus that has sources which this lacks.

        Raises:
            WordspectraError: If the file cannot be written, or may not be replaced.
        """
        from wordspectra.corpus.stored import save_corpus

        save_corpus(self, path, force)

    def blocks(self) -> Iterator[Any]:
        """Each shard followed by its origin, brought to this process."""
        handles = chain.from_iterable(zip(self.shards, self.origins, strict=True))
        return self.workers.fetch(_itself, zip(handles))

    def with_blocks(self, handles: list[Handle], workers: Workers) -> Corpus:
        """The inverse of `blocks`."""
        return replace(self, shards=handles[::2], origins=handles[1::2], workers=workers)

    def __reduce__(self) -> tuple[Callable[..., Corpus], tuple[Any, ...]]:
        handles = ("shards", "origins", "workers", "first_documents")
        facts = {name: value for name, value in vars(self).items() if name not in handles}
        return _unpickled, (facts, list(self.blocks()))


def _unpickled(facts: dict[str, Any], blocks: list[Any]) -> Corpus:
    workers = LocalWorkers()
    empty = Corpus(shards=[], workers=workers, **facts)
    return empty.with_blocks([workers.share(block) for block in blocks], workers)


def _itself(block: Any) -> Any:
    return block


def _columns_of(origin: Origin, only: str | None) -> dict[str, list[Value]]:
    return {
        name: [sys.intern(value) if isinstance(value, str) else value for value in values]
        for name, values in origin.columns().items()
        if only in (None, name)
    }


def _of_one_type(values: list[Value]) -> list[Value]:
    kinds = set(map(type, values)) - {type(None)}
    if str not in kinds or len(kinds) == 1:
        return values
    return [value if value is None else str(value) for value in values]
