"""What `refine` measured: as plain data for the file's settings, and as tables."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from wordspectra.arrays import Flags, Floats
from wordspectra.evaluation.bootstrap import Estimate
from wordspectra.evaluation.item_sets import HALVES, ItemSet
from wordspectra.evaluation.report import Score
from wordspectra.evaluation.scoring import score_outcomes
from wordspectra.evaluation.tables import PrintedTable, Tabular
from wordspectra.evaluation.trial import Trial
from wordspectra.refinement.choosing import FEWEST_ITEMS, SIDES, Choice
from wordspectra.refinement.settings import as_options
from wordspectra.vectors.embeddings import Embeddings

UNCHANGED, THESAURUS = "none", "thesaurus"
Rows = list[dict[str, Any]]


def auto_record(choice: Choice) -> dict[str, Any]:
    return {"tried": choice.tried, "held_out": _rows(choice.held_out)}


def thesaurus_record(
    vectors: Embeddings, after: Floats, listed: Flags, sets: Sequence[ItemSet], threads: int | None
) -> dict[str, Rows]:
    """Scores before and after: on all items, and on those none of whose words is `listed`."""
    trial = Trial(vectors, sets)
    if not any(covered.any() for covered in trial.covered):
        return {"scores": [], "outside": []}
    spaces = [trial.outcomes(matrix[trial.rows], threads) for matrix in (vectors.matrix, after)]

    def rows(among: list[Flags] | None) -> Rows:
        scores = score_outcomes(sets, dict.fromkeys(SIDES, trial.covered), spaces, threads, among)
        return _rows(each for each in scores if each.estimates and each.section in ("", *HALVES))

    words = list({word for each in sets for word in each.words()})
    found = zip(words, vectors.rows(words).tolist(), strict=True)
    unlisted = {word for word, row in found if row >= 0 and not listed[row]}
    outside = [np.array([unlisted.issuperset(item) for item in each.items]) for each in sets]
    enough = [flags & (flags.sum() >= FEWEST_ITEMS) for flags in outside]
    return {"scores": rows(None), "outside": rows(enough)}


def _rows(scores: Iterable[Score]) -> Rows:
    rows = []
    for score in (score for score in scores if score.measure != "3cosmul"):
        name = f"{score.set} {score.section}".rstrip()
        name += "" if score.measure in ("spearman", "3cosadd") else f" ({score.measure})"
        row = {"set": name, "covered": score.covered, "total": score.total}
        row |= {side: estimate.value for side, estimate in score.estimates.items()}
        for gap in score.differences:
            row |= {"gain": asdict(gap.estimate), "verdict": gap.verdict}
        rows.append(row)
    return rows


@dataclass(frozen=True, repr=False)
class Description(Tabular):
    """One of the `steps` that `refine` adds to the settings."""

    step: dict[str, Any]

    def parts(self) -> list[PrintedTable | str]:
        if self.step["method"] == THESAURUS:
            return self._thesaurus_parts()
        options = as_options({k: v for k, v in self.step.items() if k not in ("step", "auto")})
        if "auto" not in self.step:
            return [f"Applied {options}"]
        tried = self.step["auto"]["tried"]
        return [
            _table("set", self.step["auto"]["held_out"]),
            f"None of {tried} candidates is a real gain, so the vectors are unchanged."
            if self.step["method"] == UNCHANGED
            else f"Chosen from {tried} candidates: {options}",
            "Scores are on the half of each set that had no part in the choice. Case is ignored.",
        ]

    def _thesaurus_parts(self) -> list[PrintedTable | str]:
        titles = {"scores": "set", "outside": "no word in the lists"}
        parts: list[PrintedTable | str] = [
            _table(title, self.step[key]) for key, title in titles.items() if self.step[key]
        ]
        for kind in ("synonyms", "antonyms"):
            if each := self.step.get(kind):
                line = (
                    f"{kind.capitalize()}: {each['pairs']:,} pairs of {each['words']:,} words went "
                    f"from a mean cosine of {each['before']:.2f} to {each['after']:.2f}."
                )
                if each["unknown"]:
                    examples = ", ".join(each["unknown_examples"])
                    line += f" {each['unknown']:,} word(s) have no vector, such as: {examples}"
                parts.append(line)
        return parts


def _table(title: str, rows: Rows) -> PrintedTable:
    lines = []
    for row in rows:
        scores = [f"{row[side]:.1f}" if side in row else "-" for side in SIDES]
        gain = f"{Estimate(**row['gain']):+}" if "gain" in row else "-"
        covered = f"{row['covered']}/{row['total']}"
        lines.append([row["set"], covered, *scores, gain, row.get("verdict", "-")])
    return PrintedTable([title, "covered", *SIDES, "gain", "verdict"], lines)
