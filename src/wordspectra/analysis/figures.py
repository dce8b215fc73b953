"""One word of a comparison as a figure: who its neighbours are on either side, and how sure."""

from pathlib import Path
from typing import Any

from wordspectra.analysis.ranking import Comparison, WordChange
from wordspectra.formats.figures import figure_file
from wordspectra.runtime.atomic import PathLike

_NEIGHBORS = 8
_COLORS = ("#1f6fb2", "#c8551b")
_LONGEST_LABEL = 30


def draw_word(comparison: Comparison, word: str, path: PathLike) -> None:
    """Write a PNG, SVG or PDF file."""
    entry = comparison[word]
    with figure_file(path, (8, 4.2)) as figure:
        left, right = figure.subplots(1, 2, width_ratios=(3, 2))
        _draw_neighbors(left, comparison, entry)
        _draw_changes(right, comparison, entry)
        for panel in (left, right):
            panel.spines[["top", "right"]].set_visible(False)
        figure.suptitle(
            f"{_label(entry.word)}: change {entry.change:.2f} ({entry.interval}), "
            f"{'flagged' if entry.flagged else 'not flagged'}"
        )
        figure.legend(loc="outside lower center", ncols=2, frameon=False)


def _draw_neighbors(panel: Any, comparison: Comparison, entry: WordChange) -> None:
    """Each neighbour from either side, with its cosine on both."""
    near_a, near_b = comparison.neighbors(entry.word, top=_NEIGHBORS)
    words = list(dict.fromkeys(near_a.words + near_b.words[::-1]))
    sides = zip("AB", (comparison.a, comparison.b), (entry.count_a, entry.count_b), strict=True)
    for (letter, side, count), color, marker in zip(sides, _COLORS, "oD", strict=True):
        rows = [row for row, word in enumerate(words) if word in side.vectors.vocabulary]
        cosines = [side.vectors.similarity(entry.word, words[row]) for row in rows]
        label = f"{letter}: {_label(Path(side.name).name)} ({count:,} uses)"
        panel.plot(cosines, rows, marker, color=color, markersize=5, label=label)
    panel.set_yticks(range(len(words)), map(_label, words))
    panel.invert_yaxis()
    panel.grid(axis="y", color="0.9")
    panel.set_xlabel("cosine; no mark where a corpus has too few uses")


def _draw_changes(panel: Any, comparison: Comparison, entry: WordChange) -> None:
    """The word among all the others, by its count in the corpus that uses it less."""
    from matplotlib.ticker import EngFormatter

    for flagged, color in ((False, "0.8"), (True, "0.5")):
        group = [other for other in comparison.words if other.flagged == flagged]
        counts = [min(other.count_a, other.count_b) for other in group]
        changes = [other.change for other in group]
        panel.plot(counts, changes, ".", color=color, markersize=2, rasterized=True)
    margins = [[entry.change - entry.low], [entry.high - entry.change]]
    panel.errorbar(min(entry.count_a, entry.count_b), entry.change, margins, fmt="ko", capsize=3)
    panel.set_xscale("log")
    panel.xaxis.set_major_formatter(EngFormatter(sep=""))  # the usual one writes TeX
    panel.xaxis.set_minor_formatter("")
    panel.set_xlabel("uses, where it is rarer")
    panel.set_ylabel("change; flagged words are darker")


def _label(text: str) -> str:
    """Control codes cannot be drawn, and would make an SVG file unreadable."""
    text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 3]}..."
