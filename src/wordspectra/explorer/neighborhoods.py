"""The neighbours of a word, or the answers to an analogy, in one file or in two side by side."""

from collections.abc import Sequence

import numpy as np

from wordspectra.explorer.layout import lay_out
from wordspectra.explorer.panels import Json, Panel
from wordspectra.explorer.takeaway import as_columns, table_texts
from wordspectra.explorer.word_index import folded
from wordspectra.linalg.procrustes import best_rotation
from wordspectra.runtime.threads import single_threaded_blas
from wordspectra.vectors.suggestions import UnknownWordError, suggest


def neighborhoods(panels: Sequence[Panel], typed: Sequence[str], top: int) -> list[Json]:
    """For each panel: `points`, the typed words and then those found, and their `table`;
    `unknown` words with suggestions; and other `notes`.

    With two panels each point has `other`, its standing in the other file, and the second map is
    turned to match the first.
    """
    with single_threaded_blas():
        views = [_view(panel, typed, top) for panel in panels]
        lists = [view["points"] for view in views]
        if len(panels) == 2 and all(len(points) > len(typed) for points in lists):
            _add_standings(lists[0], panels[0], lists[1], panels[1], typed)
            _add_standings(lists[1], panels[1], lists[0], panels[0], typed)
            _turn_to_match(lists[1], lists[0], len(typed))
    return [{**view, "table": _table(view["points"][len(typed) :])} for view in views]


def _view(panel: Panel, typed: Sequence[str], top: int) -> Json:
    vectors = panel.vectors
    try:
        if len(typed) == 1:
            found = vectors.nearest(typed[0], top=top)
        else:
            found = vectors.analogy(*typed, top=top)
    except UnknownWordError:
        unknown = {word: suggest(word, vectors.vocabulary) for word in typed if word not in vectors}
        return {"points": [], "unknown": list(unknown.items()), "notes": []}
    words = [*typed, *found.words]
    matrix, rows = vectors.look_up(words)
    places, closest = lay_out(matrix)
    cosines = [None] * len(typed) + [neighbor.similarity for neighbor in found]
    points = [
        {
            **(panel.entry(row) if row >= 0 else {"word": words[i], "count": None}),
            "similarity": cosines[i],
            "place": places[i].tolist(),
            "closest": int(closest[i]),
        }
        for i, row in enumerate(rows.tolist())
    ]
    notes = list(found.passed_over.values())
    return {"points": points, "unknown": list(found.guessed.items()), "notes": notes}


def _add_standings(
    points: list[Json], panel: Panel, others: list[Json], other: Panel, typed: Sequence[str]
) -> None:
    """Give each point its `word` and `rank` in the other file, or None where that lacks it.

    The rank of a word that was asked about is 0.
    """
    asked = other.vectors.rows(typed)
    cosines = other.cosines(typed)
    cosines[asked[asked >= 0]] = -np.inf
    ascending = np.sort(cosines)
    listed = {point["word"]: max(i + 1 - len(typed), 0) for i, point in enumerate(others)}
    first_unlisted = len(others) - len(typed) + 1

    def standing(row: int) -> Json:
        word = other.vectors.words[row]
        closer = len(cosines) - int(np.searchsorted(ascending, cosines[row], side="right"))
        return {"word": word, "rank": listed.get(word, max(closer + 1, first_unlisted))}

    for point in points[len(typed) :]:
        standings = map(standing, _counterparts(point["word"], panel, other))
        point["other"] = min(standings, key=lambda each: each["rank"], default=None)


def _counterparts(word: str, panel: Panel, other: Panel) -> list[int]:
    """The rows of `other` that `word` may be: a lower-cased file's `france` is also `France`."""
    case_matters = word != folded(word) or len(panel.index.spellings(word)) > 1
    exact = other.vectors.vocabulary.row(word)
    return [exact] if case_matters and exact >= 0 else other.index.spellings(word)


def _turn_to_match(points: list[Json], others: list[Json], asked: int) -> None:
    pairs = [(i, i) for i in range(asked)] + [
        (i, asked - 1 + point["other"]["rank"])
        for i, point in enumerate(points[asked:], asked)
        if point["other"] and 0 < point["other"]["rank"] <= len(others) - asked
    ]
    places = np.array([point["place"] for point in points])
    targets = np.array([others[j]["place"] for _, j in pairs])
    turned = places @ best_rotation(places[[i for i, _ in pairs]], targets)
    for point, place in zip(points, turned.tolist(), strict=True):
        point["place"] = place


def _table(points: list[Json]) -> Json:
    rows = []
    for rank, point in enumerate(points, 1):
        row = {"rank": rank, "word": point["word"], "cosine": round(point["similarity"], 6)}
        if point["count"] is not None:
            row["uses"] = point["count"]
        if "other" in point:
            row["rank_in_other"] = point["other"] and point["other"]["rank"]
        rows.append(row)
    return table_texts(as_columns(rows))
