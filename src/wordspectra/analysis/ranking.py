"""The result of `compare`, and how it is shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from rich.cells import cell_len, set_cell_size

from wordspectra.analysis.defaults import ROWS
from wordspectra.vectors.embeddings import Embeddings
from wordspectra.vectors.neighbor_lists import Neighbors, did_you_mean, html_table
from wordspectra.vectors.suggestions import UnknownWordError, suggest
from wordspectra.vectors.vocabulary import Vocabulary
from wordspectra.vectors.word_matching import find_rows

_NEIGHBORS = 5
_NEIGHBOR_WORDS = 20_000  # rarer words have noisy vectors, and tell a reader little
_COLUMNS = ("word", "change", "95% interval", "FDR", "in A", "in B", "near it in A", "near it in B")


class WordChange(NamedTuple):
    """Attributes:
    flagged: Whether `fdr` is within the rate that was asked for.
    change: 0 for the same contexts, and towards 1 for unrelated ones.
    low, high: The 95% interval of `change`.
    fdr: The lowest false-discovery rate at which the word is flagged.
    """

    word: str
    flagged: bool
    change: float
    low: float
    high: float
    fdr: float
    count_a: int
    count_b: int

    @property
    def interval(self) -> str:
        return f"{self.low:.2f} to {self.high:.2f}"


class Side(NamedTuple):
    """One of the corpora. Its `vectors` lie in the same space as the other's.

    Attributes:
        samples: How many stretches it was cut into for resampling.
        whole_documents: Whether those keep documents whole.
    """

    name: str
    word_count: int
    samples: int
    whole_documents: bool
    vectors: Embeddings


@dataclass(frozen=True)
class Comparison:
    """`words` has the flagged words first, and each group by the low end of its interval."""

    a: Side
    b: Side
    words: list[WordChange]
    false_discovery_rate: float

    @property
    def flagged(self) -> list[WordChange]:
        return [entry for entry in self.words if entry.flagged]

    def __getitem__(self, word: str) -> WordChange:
        """The entry of a word, which is found as `Embeddings` finds it."""
        (row,) = find_rows([word], self._compared, self.a.vectors.tokenizer)
        if row < 0:
            suggestions = suggest(word, self._compared)
            raise UnknownWordError(
                f"{word!r} was not compared: each corpus must use it --min-count times, in "
                f"several places{f'; {did_you_mean(suggestions)}' if suggestions else ''}"
            )
        return self.words[row]

    def neighbors(self, word: str, *, top: int = _NEIGHBORS) -> tuple[Neighbors, Neighbors]:
        """The nearest words to `word` in each corpus, among its commoner ones."""
        (pair,) = self._neighbors([self[word]], top)
        return pair

    def to_dict(self, words: Sequence[WordChange] | None = None) -> dict[str, Any]:
        """What `--json` prints: all the words, or those given."""
        words = self.words if words is None else words
        sides = {
            key: {name: value for name, value in side._asdict().items() if name != "vectors"}
            for key, side in (("a", self.a), ("b", self.b))
        }
        return {
            **sides,
            "false_discovery_rate": self.false_discovery_rate,
            "compared": len(self.words),
            "flagged": len(self.flagged),
            "words": [
                {**_rounded(entry), "neighbors_a": near_a.words, "neighbors_b": near_b.words}
                for entry, (near_a, near_b) in zip(words, self._neighbors(words), strict=True)
            ],
        }

    def lines(self, words: Sequence[WordChange] | None = None) -> list[str]:
        """A table of the first words, or of those given."""
        rows = [_COLUMNS[:-2], *(cells := self._cells(words))]
        widths = [max(cell_len(row[column]) for row in rows) for column in range(len(rows[0]))]
        lines = [
            "  ".join([set_cell_size(row[0], widths[0]), *map(str.rjust, row[1:], widths[1:])])
            for row in rows
        ]
        table = [f"{lines[0]}  neighbours"]
        for line, (*_, near_a, near_b) in zip(lines[1:], cells, strict=True):
            table += [f"{line}  A: {near_a}", f"{'':{len(lines[0])}}  B: {near_b}"]
        return [*self._heading(), "", *table]

    def __repr__(self) -> str:
        return f"<Comparison: {len(self.flagged):,} of {len(self.words):,} words flagged>"

    def _repr_html_(self) -> str:
        return html_table(" ".join(self._heading()), _COLUMNS, self._cells(None))

    @cached_property
    def _compared(self) -> Vocabulary:
        return Vocabulary([entry.word for entry in self.words])

    def _neighbors(
        self, words: Sequence[WordChange], top: int = _NEIGHBORS
    ) -> list[tuple[Neighbors, Neighbors]]:
        names = [entry.word for entry in words]
        near_a, near_b = (
            side.vectors.nearest(names, top=top, among=side.vectors.words[:_NEIGHBOR_WORDS])
            for side in (self.a, self.b)
        )
        return list(zip(near_a, near_b, strict=True))

    def _heading(self) -> list[str]:
        return [
            *(
                f"{letter}: {side.name}, {side.word_count:,} words in {side.samples} samples of "
                + ("whole documents." if side.whole_documents else "running text.")
                for letter, side in (("A", self.a), ("B", self.b))
            ),
            f"{len(self.flagged):,} of {len(self.words):,} words are flagged (*), at a "
            f"false-discovery rate (FDR) of {self.false_discovery_rate:g}.",
        ]

    def _cells(self, words: Sequence[WordChange] | None) -> list[tuple[str, ...]]:
        words = self.words[:ROWS] if words is None else words
        return [
            (
                f"{'*' if entry.flagged else ' '} {entry.word}",
                f"{entry.change:.2f}",
                entry.interval,
                f"{entry.fdr:.3f}" if entry.fdr >= 0.001 else "<0.001",
                f"{entry.count_a:,}",
                f"{entry.count_b:,}",
                *(", ".join(neighbors.words) for neighbors in pair),
            )
            for entry, pair in zip(words, self._neighbors(words), strict=True)
        ]


def _rounded(entry: WordChange) -> dict[str, Any]:
    fields = entry._asdict().items()
    return {name: float(f"{x:.4g}") if isinstance(x, float) else x for name, x in fields}
