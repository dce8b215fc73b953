"""The result of an evaluation, as data and as tables."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

from wordspectra.arrays import Floats
from wordspectra.errors import WordspectraError
from wordspectra.evaluation.bootstrap import Estimate
from wordspectra.evaluation.item_sets import HALVES
from wordspectra.evaluation.tables import PrintedTable, Tabular
from wordspectra.runtime.outputs import PathLike

_CASE_NOTES = {
    "ignore": "Case is ignored: the most frequent form of a word stands for it.",
    "exact": "Case must match exactly.",
}
_MEASURE_NOTES = {
    "3cosadd": "Analogies are among the {top:,} most frequent words (--top).",
    "hit@10": "hit@10: words with a synonym among their ten nearest, in a sample of a long list.",
    "other-stem-hit@10": "other-stem-hit@10: a synonym must differ in its first four letters, and "
    "short, very frequent and rare words are not asked.",
    "precision@5": "precision@5: how many of a word's five nearest in the list share its category.",
    "sif-spearman": "sif-spearman: a sentence is the weighted mean of its known words.",
}


@dataclass(frozen=True)
class Difference:
    """The score of `vectors` less that of `baseline`. It is `real` if its interval excludes 0."""

    vectors: str
    baseline: str
    estimate: Estimate
    real: bool

    @property
    def verdict(self) -> str:
        if not self.real:
            return "no real difference"
        return "better" if self.estimate.value > 0 else "worse"


@dataclass(frozen=True)
class Score:
    """One measure on one set, or on one section of it.

    Attributes:
        measure: "spearman" for word pairs, "3cosadd" or "3cosmul" for analogies,
            "other-stem-hit@10" or "hit@10" for synonyms, "precision@5" for categories, and
            "sif-spearman" for sentences.
        section: "" for the whole set.
        covered: The items that all of the vectors cover.
        covered_by: How many items each of the vectors covers alone.
        estimates: By the name of the vectors. Empty where too few items are covered.
    """

    set: str
    measure: str
    section: str
    covered: int
    total: int
    covered_by: dict[str, int]
    estimates: dict[str, Estimate]
    differences: list[Difference]

    @classmethod
    def of(
        cls,
        label: tuple[str, str, str],
        counts: tuple[int, int],
        covered_by: dict[str, int],
        draws: Floats | None,
    ) -> Score:
        """From (set, measure, section), (covered, total) and a row of draws for each name."""
        named = {} if draws is None else dict(zip(covered_by, draws, strict=True))
        differences = []
        for baseline, other in combinations(named, 2):
            gap = Estimate.of(named[other] - named[baseline])
            differences.append(Difference(other, baseline, gap, gap.excludes_zero))
        estimates = {name: Estimate.of(values) for name, values in named.items()}
        return cls(*label, *counts, covered_by, estimates, differences)


@dataclass(frozen=True, repr=False)
class Report(Tabular):
    """Scores in points (x 100), each with its coverage and a 95% bootstrap interval."""

    vectors: list[str]
    case: str
    top: int
    minmax: bool
    scores: list[Score]

    def value(
        self,
        name: PathLike,
        section: str = "",
        *,
        measure: str | None = None,
        vectors: int | str = 0,
    ) -> float:
        """The score on a set, or on "mean": the mean over the sets that share a measure.

        Args:
            section: An analogy section, "semantic" or "syntactic"; by default the whole set.
            measure: One that `Score` lists. By default, the first in the report that has a score.
            vectors: Whose score, by position or name.
        """
        whose = self.vectors[vectors] if isinstance(vectors, int) else vectors
        for score in self.scores:
            wanted = (score.set, score.section) == (os.fspath(name), section)
            if wanted and measure in (None, score.measure) and whose in score.estimates:
                return score.estimates[whose].value
        raise WordspectraError(f"there is no score for {name} {section}: print the report to see")

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `--json` prints it."""
        return asdict(self)

    def parts(self) -> list[PrintedTable | str]:
        parts: list[PrintedTable | str] = [_score_table(self.scores, self.vectors)]
        parts += _difference_tables([s for s in self.scores if s.section in ("", *HALVES)])
        parts.append("Scores are x 100, with 95% bootstrap intervals. " + _CASE_NOTES[self.case])
        measures = {score.measure for score in self.scores}
        parts += [note.format(top=self.top) for m, note in _MEASURE_NOTES.items() if m in measures]
        if len(self.vectors) > 1:
            parts.append("Only the items that all of the vectors cover are scored.")
        if self.minmax:
            parts.append("Each feature was scaled to [-1, 1].")
        return parts


def _score_table(scores: Sequence[Score], names: Sequence[str]) -> PrintedTable:
    rows = []
    for score in scores:
        cells = [f"{score.estimates[name]}" if score.estimates else "too few" for name in names]
        rows.append([*_label(score), f"{score.covered}/{score.total}", *cells])
    return PrintedTable(["set", "measure", "covered", *names], rows)


def _difference_tables(scores: Sequence[Score]) -> list[PrintedTable]:
    """One table for each two of the vectors."""
    tables: dict[str, PrintedTable] = {}
    for score in scores:
        for gap in score.differences:
            heading = f"{gap.vectors} - {gap.baseline}"
            table = tables.setdefault(
                heading, PrintedTable(["set", "measure", heading, "verdict"], [])
            )
            table.rows.append([*_label(score), f"{gap.estimate:+}", gap.verdict])
    return list(tables.values())


def _label(score: Score) -> list[str]:
    return [f"  {score.section}" if score.section else score.set, score.measure]
