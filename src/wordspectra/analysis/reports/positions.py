"""The result of `axis`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Unpack

from wordspectra.analysis.reports.figures import Labels, draw_axis
from wordspectra.analysis.results import (
    Result,
    Sources,
    Table,
    aligned,
    chance_text,
    columns_of,
    interval_text,
    rounded,
)
from wordspectra.analysis.sampling.groups import GroupSize
from wordspectra.formats.results import table_kind
from wordspectra.runtime.outputs import PathLike
from wordspectra.vectors.neighbor_lists import html_table

_KEYS = ("word", "group", "score", "low", "high", "count", "documents")
_DIFFERENCE_KEYS = ("reference", "difference", "difference_low", "difference_high", "p", "fdr")


class Position(NamedTuple):
    """Attributes:
    group: None where there are no groups.
    score: Higher toward the second pole.
    low, high: Its 95% interval. None for vectors with one seed at each pole.
    uses, documents: How often the group uses the word, and in how many documents. None for vectors.
    """

    word: str
    group: str | None
    score: float
    low: float | None
    high: float | None
    uses: int | None
    documents: int | None


class Difference(NamedTuple):
    """A word's score in `group` less that in `reference`, with its 95% interval.

    Attributes:
        p: The chance of so large a difference, either way.
        fdr: The lowest false-discovery rate at which it stands out among all the differences.
    """

    word: str
    group: str
    reference: str
    difference: float
    low: float
    high: float
    p: float
    fdr: float


class Effect(NamedTuple):
    """The word-embedding association test (WEAT) in one group.

    Attributes:
        effect_size: Positive if the first list of words leans to the first pole, and the second to
            the second.
        low, high: Its 95% interval.
        p: The share of all ways to divide the words into two such lists that lean as far.
        words: How many words of the two lists were measured.
    """

    group: str | None
    effect_size: float
    low: float | None
    high: float | None
    p: float
    words: int


@dataclass(frozen=True, repr=False)
class Axis(Result):
    """Words between two poles.

    Attributes:
        poles, against: The words that were used.
        groups: Empty for vectors.
        by, unit: The columns that gave the groups and the independent units.
        words: Each word in each group that uses it enough.
        differences: For each word, between each two groups.
        weat: For each group, if there is a second list of words.
        notes: What was left out, and why.
        with_spelling: Whether these are vectors that were trained with spelling.
    """

    TABLE = table_kind("a table of scores on an axis", "word", "group", "score", "low")

    poles: tuple[list[str], list[str]]
    against: list[str]
    groups: list[GroupSize]
    by: str | None
    unit: str | None
    words: list[Position]
    differences: list[Difference]
    weat: list[Effect]
    notes: list[str]
    with_spelling: bool
    sources: Sources

    @property
    def resampled(self) -> list[str]:
        """What the intervals allow for: "units" of text, "seeds", both or neither."""
        return ["units"] * bool(self.groups) + ["seeds"] * (max(map(len, self.poles)) > 1)

    def table(self) -> Table:
        """A row for each word and group; with groups, also its difference from the first."""
        if not self.by:
            return columns_of(self.words, _KEYS)
        nothing = (None,) * len(_DIFFERENCE_KEYS)
        rows = ((*each, *(step[2:] if step else nothing)) for each, step in self._from_first())
        return columns_of(rows, _KEYS + _DIFFERENCE_KEYS)

    def to_dict(self) -> dict[str, Any]:
        return {
            "poles": list(self.poles),
            **{name: getattr(self, name) for name in ("against", "by", "unit", "resampled")},
            "groups": [group.facts() for group in self.groups],
            "words": [rounded(dict(zip(_KEYS, each, strict=True))) for each in self.words],
            "differences": [rounded(each._asdict()) for each in self.differences],
            "weat": [rounded(each._asdict()) for each in self.weat],
            "notes": self.notes + self._caveats(),
        }

    def lines(self) -> list[str]:
        rows = self._rows()
        lines = [*self._heading(), "", *aligned(rows, "<" * (1 + bool(self.by)) + ">" * 7)]
        return lines + [""] * bool(self.weat) + self._weat_lines()

    def plot(self, path: PathLike, *, force: bool = False, **labels: Unpack[Labels]) -> None:
        """Draw each score and its interval, to a .png, .svg or .pdf file."""
        draw_axis(self, self.sources.output(path, force), labels)

    def __repr__(self) -> str:
        ends = " to ".join(repr(pole[0]) for pole in self.poles)
        return f"<Axis from {ends}: {len({each.word for each in self.words})} word(s)>"

    def _repr_html_(self) -> str:
        columns, *rows = self._rows()
        return html_table(" ".join(self._heading() + self._weat_lines()), columns, rows)

    def _from_first(self) -> list[tuple[Position, Difference | None]]:
        steps = {(each.word, each.group): each for each in reversed(self.differences)}
        return [(each, steps.get((each.word, each.group or ""))) for each in self.words]

    def _heading(self) -> list[str]:
        first, second = map(", ".join, self.poles)
        lines = [f"From {first} (below 0) to {second} (above 0)."]
        for group in self.groups:
            lines.append(f"{f'{group.name}: ' if self.by else ''}{group.summary(self.unit)}")
        if self.groups:
            seeds = " and the seeds" if "seeds" in self.resampled else ""
            lines.append(f"The intervals come from resampling the samples{seeds}.")
        return lines + self._caveats()

    def _caveats(self) -> list[str]:
        lines = []
        if not self.groups:
            lines.append(
                "Vectors have no text to resample, so the intervals come from the seeds alone."
                if self.resampled
                else "Vectors have no text to resample: give several seeds a pole for intervals."
            )
        if self.with_spelling:
            lines.append(
                "These vectors were trained with spelling: give the corpus to leave it out."
            )
        return lines

    def _rows(self) -> list[Sequence[str]]:
        names = ["word", "group", "score", "95% interval", "uses", "documents"]
        rows = [[*names, "difference", "95% interval", "FDR"]]
        for (word, group, score, low, high, uses, documents), step in self._from_first():
            row = [word, group or "", f"{score:.3f}", interval_text(low, high, 3)]
            row += [f"{uses or 0:,}", f"{documents or 0:,}"]
            if step:
                row += [f"{step.difference:+.3f}", interval_text(step.low, step.high, 3)]
            rows.append([*row, chance_text(step.fdr)] if step else [*row, "", "", ""])
        if self.by:
            return list(rows)
        return [row[:1] + row[2 : 6 if self.groups else 4] for row in rows]

    def _weat_lines(self) -> list[str]:
        return [
            f"WEAT{f' in {group}' if group else ''}: effect size {size:.2f}"
            f"{'' if low is None else f' ({interval_text(low, high)})'}, "
            f"p = {p:.2g}, over {words} words."
            for group, size, low, high, p, words in self.weat
        ]
