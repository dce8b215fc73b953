"""The result of `compare`."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Unpack

import numpy as np

from wordspectra.analysis.arguments import word_list
from wordspectra.analysis.estimation.change import Estimates
from wordspectra.analysis.estimation.significance import FEWEST_SAMPLES, false_discovery_rates
from wordspectra.analysis.reports.comparison_file import is_comparison_name, write_comparison
from wordspectra.analysis.reports.comparison_tables import (
    heading,
    json_entries,
    summary,
    text_rows,
    tidy_table,
)
from wordspectra.analysis.reports.figures import Labels, draw_courses, draw_pair
from wordspectra.analysis.results import (
    Result,
    Sources,
    Table,
    aligned,
    counted,
)
from wordspectra.analysis.sampling.groups import Group
from wordspectra.arrays import Ints
from wordspectra.formats.results import table_kind
from wordspectra.options import Strings
from wordspectra.runtime.outputs import PathLike
from wordspectra.runtime.threads import blocks
from wordspectra.vectors.neighbor_lists import Neighbors, html_table
from wordspectra.vectors.suggestions import UnknownWordError, unknown_word
from wordspectra.vectors.vocabulary import Vocabulary
from wordspectra.vectors.word_matching import find_rows

_NEIGHBORS = 5
_NEIGHBOR_WORDS = 20_000  # rarer words have noisy vectors, and tell a reader little
_BATCH_ROWS = 8_000


class WordChange(NamedTuple):
    """Attributes:
    flagged: Whether `fdr` is within the rate that was asked for.
    change: 0 for the same contexts, and near 1 for unrelated ones.
    low, high: The 95% interval of `change`.
    fdr: The lowest false-discovery rate at which the word is flagged.
    split: The two sides that `change` lies between, such as "1900-1920 against the rest".
    counts: The word's uses in each group.
    documents: How many documents use it, in all.
    """

    word: str
    flagged: bool
    change: float
    low: float
    high: float
    fdr: float
    split: str
    counts: tuple[int, ...]
    documents: int

    @property
    def count_a(self) -> int:
        return self.counts[0]

    @property
    def count_b(self) -> int:
        return self.counts[1]


class GroupUse(NamedTuple):
    """A word in one group. A group that uses it too little has no change and no neighbours.

    Attributes:
        uses, documents: How often the group uses it, and in how many documents.
        change: From the first group that uses it enough, and so 0 there.
        low, high: The 95% interval of `change`.
    """

    group: str
    uses: int
    documents: int
    change: float | None
    low: float | None
    high: float | None
    neighbors: list[str]


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """The words of two or more groups, ranked by how much their contexts differ.

    Attributes:
        by, unit: The columns that gave the groups and the independent units.
        splits: The name of each split of the groups that `estimates` refers to.
        counts, documents: (words, groups), for each word of `vocabulary`.
        chosen, top: As `select` set them.
    """

    TABLE = table_kind("a table of compared words", "word", "change", "fdr")

    groups: list[Group]
    by: str | None
    unit: str | None
    false_discovery_rate: float
    splits: list[str]
    vocabulary: Vocabulary
    counts: Ints
    documents: Ints
    estimates: Estimates
    sources: Sources
    chosen: tuple[str, ...] = ()
    top: int | None = None

    @cached_property
    def words(self) -> list[WordChange]:
        """The flagged words first, then by the low end of the interval, and then by p-value."""
        entries = list(self._entries.values())
        flagged = [entry.flagged for entry in entries]
        lows = np.array([entry.low for entry in entries])
        order = np.lexsort((self.estimates.p, -lows, np.logical_not(flagged)))
        return [entries[place] for place in order.tolist()]

    @property
    def flagged(self) -> list[WordChange]:
        return [entry for entry in self.words if entry.flagged]

    @property
    def listed(self) -> list[WordChange]:
        """The words that `select` chose, or else all."""
        return ([self[word] for word in self.chosen] or self.words)[: self.top]

    @property
    def a(self) -> Group:
        return self.groups[0]

    @property
    def b(self) -> Group:
        return self.groups[1]

    def __getitem__(self, word: str) -> WordChange:
        """The entry of a word, which is found as `Embeddings` finds it."""
        if (row := self._row(word)) in self._entries:
            return self._entries[row]
        uses = ", ".join(
            f"{use.group}: {counted(use.uses, 'use')} in {counted(use.documents, 'document')}"
            for use in self.course(word)
        )
        raise UnknownWordError(
            f"{word!r} was not compared, since both sides must use it --min-count times, in "
            f"{FEWEST_SAMPLES} samples or more ({uses})"
        )

    def select(self, words: Strings = None, *, top: int | None = None) -> Comparison:
        """The same result, which lists, writes and draws only these words, or the `top` ones."""
        listed = word_list(words) if isinstance(words, str) else words or ()
        return replace(self, chosen=tuple(self[word].word for word in listed), top=top)

    def course(self, word: str) -> list[GroupUse]:
        """A word in each group: its uses, its change from the first group, and its neighbours."""
        return self.courses([word])[0]

    def courses(self, words: Sequence[str]) -> list[list[GroupUse]]:
        """The same for many words, far faster than a call for each."""
        rows = np.array(list(map(self._row, words)), int)
        places = np.searchsorted(self.estimates.rows, rows).clip(max=len(self._entries) - 1)
        changes = self.estimates.course[places].astype(float).clip(min=0)
        changes[self.estimates.rows[places] != rows] = np.nan
        courses: list[list[GroupUse]] = [[] for _ in rows]
        for number, group in enumerate(self.groups):
            measured = ~np.isnan(changes[:, number, 0])
            near = iter(self._nearest(number, self.vocabulary.at(rows[measured].tolist())))
            tables = (self.counts[rows, number], self.documents[rows, number], changes[:, number])
            figures = zip(courses, *(table.tolist() for table in tables), strict=True)
            for course, uses, documents, (change, low, high) in figures:
                course.append(
                    GroupUse(group.name, uses, documents, None, None, None, [])
                    if math.isnan(change)
                    else GroupUse(group.name, uses, documents, change, low, high, next(near).words)
                )
        return courses

    def neighbors(self, word: str, *, top: int = _NEIGHBORS) -> tuple[Neighbors, ...]:
        """The nearest words to `word` in each group, among those that several documents use."""
        word = self[word].word
        return tuple(self._nearest(number, [word], top)[0] for number in range(len(self.groups)))

    def table(self) -> Table:
        """A row for each word and group."""
        return tidy_table(self, self.listed)

    def to_dict(self) -> dict[str, Any]:
        return {**summary(self), "words": json_entries(self, self.listed)}

    def json_pieces(self) -> Iterator[str]:
        yield json.dumps({**summary(self), "words": []}).removesuffix("]}")
        for number, words in enumerate(self._batches()):
            yield ", " * bool(number) + json.dumps(json_entries(self, words), allow_nan=False)[1:-1]
        yield "]}"

    def lines(self) -> list[str]:
        return [*heading(self), "", *aligned(text_rows(self), "<>>>>><")]

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the tidy table, or to a .safetensors file the whole result, for `compare`."""
        if is_comparison_name(path):
            write_comparison(self, self.sources.output(path, force))
        else:
            super().save(path, force=force)

    def plot(self, path: PathLike, *, force: bool = False, **labels: Unpack[Labels]) -> None:
        """Draw the courses of the selected words, or of the first, to a .png, .svg or .pdf file.

        With two groups, draw the neighbours of one word on either side.
        """
        entries = self.listed if self.chosen else self.words[:1]
        if len(self.groups) == 2:
            draw_pair(self, entries[0], self.sources.output(path, force), labels)
        else:
            draw_courses(self, entries, self.sources.output(path, force), labels)

    def __repr__(self) -> str:
        return f"<Comparison: {len(self.flagged):,} of {len(self.words):,} words flagged>"

    def _repr_html_(self) -> str:
        columns, *rows = text_rows(self)
        return html_table(" ".join(heading(self)), columns, rows)

    @cached_property
    def _entries(self) -> dict[int, WordChange]:
        rows, splits, change, p, _ = self.estimates
        rates = false_discovery_rates(p)
        entries = map(
            WordChange,
            self.vocabulary.at(rows.tolist()),
            (rates <= self.false_discovery_rate).tolist(),
            *change.clip(min=0).T.tolist(),
            rates.tolist(),
            [self.splits[split] for split in splits.tolist()],
            map(tuple, self.counts[rows].tolist()),
            self.documents[rows].sum(axis=1).tolist(),
            strict=True,
        )
        return dict(zip(rows.tolist(), entries, strict=True))

    @cached_property
    def _widespread(self) -> list[list[str]]:
        """For each group, the words that may be neighbours: not the names in a single novel."""
        lists = []
        for number, group in enumerate(self.groups):
            words = group.vectors.words
            if group.whole_documents:
                documents = self.documents[self.vocabulary.rows(words), number]
                words = group.vectors.vocabulary.at(np.flatnonzero(documents >= FEWEST_SAMPLES))
            lists.append(words[:_NEIGHBOR_WORDS])
        return lists

    def _nearest(self, group: int, words: list[str], top: int = _NEIGHBORS) -> list[Neighbors]:
        vectors, among = self.groups[group].vectors, self._widespread[group]
        known = [word for word in words if word in vectors.vocabulary] if among else []
        lists = vectors.nearest(known, top=top, among=among) if known else []
        found = dict(zip(known, lists, strict=True))
        return [found.get(word, Neighbors()) for word in words]

    def _row(self, word: str) -> int:
        row = self.vocabulary.row(word) if isinstance(word, str) else -1
        if row < 0 and (row := find_rows([word], self.vocabulary, self.a.vectors.tokenizer)[0]) < 0:
            raise unknown_word(word, self.vocabulary)
        return int(row)

    def _tables(self) -> Iterator[Table]:
        return (tidy_table(self, words) for words in self._batches())

    def _batches(self) -> Iterator[list[WordChange]]:
        """All the words with their neighbours would take far more memory than the result."""
        words = self.listed
        return (words[span] for span in blocks(len(words), _BATCH_ROWS // len(self.groups)))
