"""The uses of one word or phrase, as the sources have them."""

from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from wordspectra.analysis import defaults
from wordspectra.analysis.passages import Passage, evenly, find
from wordspectra.analysis.reports.figures import Labels, draw_rates
from wordspectra.analysis.results import Result, Sources, Table, columns_of, counted
from wordspectra.analysis.sampling.samples import document_lengths
from wordspectra.arrays import Ints
from wordspectra.corpus.pieces import Value
from wordspectra.corpus.quoting import quote
from wordspectra.corpus.reading import encode
from wordspectra.corpus.shards import DOCUMENT, Shard
from wordspectra.errors import require_at_least
from wordspectra.formats.results import table_kind
from wordspectra.options import Options, Text, takes_options
from wordspectra.runtime.outputs import PathLike
from wordspectra.vectors.neighbor_lists import html_table

_COLUMNS = ("left", "match", "right", "text", "source", "record", "line")


@dataclass(frozen=True, repr=False)
class Concordance(Result):
    """The uses of a word or phrase.

    Attributes:
        word: As the tokeniser spells it.
        by: The column in whose order the passages are.
        values: That column, for each document.
        uses, lengths: For each document, its uses of the word and its number of words.
    """

    TABLE = table_kind("a table of passages", *_COLUMNS[:3])

    word: str
    passages: list[Passage]
    by: str | None
    values: list[Value] | None
    uses: Ints
    lengths: Ints
    sources: Sources

    @property
    def count(self) -> int:
        return int(self.uses.sum())

    @property
    def documents(self) -> int:
        """How many documents use it."""
        return int(np.count_nonzero(self.uses))

    def table(self) -> Table:
        """A row for each passage: whole, cut around the word, and with its place and metadata."""
        rows = (
            (p.text[:start], p.text[start:stop], p.text[stop:], p.text, p.source, p.record, p.line)
            for p in self.passages
            for start, stop in [p.span]
        )
        table = columns_of(rows, _COLUMNS)
        for name in dict.fromkeys(name for passage in self.passages for name in passage.metadata):
            values = [passage.metadata.get(name) for passage in self.passages]
            table[f"metadata_{name}" if name in table else name] = values
        return table

    def to_dict(self) -> dict[str, Any]:
        facts = {name: getattr(self, name) for name in ("word", "count", "documents")}
        return {**facts, "passages": [passage.to_dict() for passage in self.passages]}

    def lines(self) -> list[str]:
        lines = [self._heading()]
        for passage in self.passages:
            lines += ["", passage.citation, f"  {passage.marked}"]
        return lines

    def plot(self, path: PathLike, *, force: bool = False, **labels: Unpack[Labels]) -> None:
        """Draw the word's rate in each document, against `by`, to a .png, .svg or .pdf file."""
        draw_rates(self, self.sources.output(path, force), labels)

    def __repr__(self) -> str:
        return f"<Concordance: {len(self.passages):,} of {self.count:,} uses of {self.word!r}>"

    def _repr_html_(self) -> str:
        rows = [(passage.marked, passage.citation) for passage in self.passages]
        return html_table(self._heading(), ["passage", "from"], rows)

    def _heading(self) -> str:
        heading = (
            f"{self.word}: {counted(self.count, 'use')} in {self.documents:,} of "
            f"{counted(len(self.uses), 'document')}."
        )
        if 0 < len(self.passages) < self.count:
            order = f" by {self.by}" if self.by else ""
            heading += f" Showing {len(self.passages):,}, spread evenly{order}."
        if not all(passage.verbatim for passage in self.passages):
            heading += " Where the corpus has no text of its own, its tokens are shown."
        return heading


@takes_options
def concordance(
    corpus: Text,
    word: str,
    *,
    passages: int | None = defaults.QUOTATIONS,
    window: int = defaults.QUOTED_WORDS,
    by: str | None = None,
    **options: Unpack[Options],
) -> Concordance:
    """Quote the uses of a word or phrase, with their places and their documents' metadata.

    Args:
        corpus: Anything that `encode` takes. A saved or encoded corpus answers fastest.
        word: A word, or a phrase with spaces or `_` in it.
        passages: How many to quote, spread evenly over the uses. None for all.
        window: How many words to quote on each side, within the line or paragraph.
        by: A column of metadata by which to order the uses. By default they are as read.

    Returns:
        The passages, and how many uses and documents there are in all.

    Raises:
        WordspectraError: If the word does not occur, or the column is unknown.

    Example:
        >>> concordance(["“Tea, Mr. Darcy?” she asked."], "darcy", window=2).passages[0].text
        '“Tea, Mr. Darcy?” she asked.'
    """
    require_at_least(0, passages=passages, window=window)
    corpus = encode(corpus, **options)
    values = None if by is None else corpus.column(by)
    (found,) = find(corpus, [word])
    shards = np.repeat(np.arange(len(found.starts)), list(map(len, found.starts)))
    starts = np.concatenate(found.starts)
    calls = zip(corpus.shards, found.starts, corpus.first_documents, strict=False)
    documents = np.concatenate(list(corpus.workers.fetch(_documents_at, calls)))

    order = np.arange(len(starts))
    if values is not None:
        ascending = sorted(range(len(values)), key=lambda n: (values[n] is None, values[n]))
        order = np.argsort(np.argsort(ascending)[documents], kind="stable")
    chosen = order if passages is None else order[evenly(len(order), passages)]
    places = zip(shards[chosen], starts[chosen], starts[chosen] + len(found.phrase), strict=True)
    quoted = list(map(Passage.of, quote(corpus, places, window)))
    uses = np.bincount(documents, minlength=corpus.document_count)
    return Concordance(
        " ".join(found.phrase),
        quoted,
        by,
        values,
        uses,
        document_lengths(corpus),
        Sources.of(corpus),
    )


def _documents_at(shard: Shard, starts: Ints, first_document: int) -> Ints:
    return first_document + np.searchsorted(np.flatnonzero(shard.short_ids == DOCUMENT), starts)
