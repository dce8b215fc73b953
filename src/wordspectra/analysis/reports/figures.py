"""Results as figures, sized for the width of a page."""

import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np

from wordspectra.analysis.arguments import word_list
from wordspectra.analysis.results import counted, interval_text
from wordspectra.errors import WordspectraError
from wordspectra.formats.figures import figure_file
from wordspectra.options import Strings
from wordspectra.runtime.outputs import PathLike

if TYPE_CHECKING:
    from wordspectra.analysis.concordance import Concordance
    from wordspectra.analysis.reports.findings import Evidence
    from wordspectra.analysis.reports.positions import Axis
    from wordspectra.analysis.reports.ranking import Comparison, GroupUse, WordChange

_WIDTH, _TALLEST = 6.5, 40  # inches
_NEIGHBORS = 8
# Okabe and Ito's colours. Each has a marker too, for print in grey.
_COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "oDs^vPX"
_LONGEST_LABEL = _MOST_TICKS = 30


class Labels(TypedDict, total=False):
    """Attributes:
    title, xlabel, ylabel: In place of the figure's own. An empty one is left out.
    group_labels: A name for each group in order, as a list or with commas between.
    """

    title: str | None
    xlabel: str | None
    ylabel: str | None
    group_labels: Strings


def draw_courses(
    comparison: "Comparison", entries: list["WordChange"], path: PathLike, labels: Labels
) -> None:
    """A panel for each word, with a row for each group."""
    names = _group_labels([group.name for group in comparison.groups], labels)
    with _figure(path, 0.7 + len(entries) * (0.45 + 0.3 * len(names)), labels) as figure:
        panels = figure.subplots(len(entries), sharex=True, squeeze=False)[:, 0]
        for panel, entry in zip(panels, entries, strict=True):
            fill = "white"  # for the group that the others are measured from
            for row, use in enumerate(comparison.course(entry.word)):
                if use.change is not None:
                    panel.hlines(row, use.low, use.high, color=_COLORS[0], linewidth=1.2)
                    panel.plot(use.change, row, markerfacecolor=fill, **_series(0))
                    fill = _COLORS[0]
                _annotate_use(panel, row, use)
            _name_rows(panel, names)
            panel.set_title(_verdict(entry), loc="left", fontsize=9)
        panels[-1].set_xlabel("change from the open circle, with 95% interval")


def _annotate_use(panel: Any, row: int, use: "GroupUse") -> None:
    near = _listed(use.neighbors, 52, "")
    uses = f"{counted(use.uses, 'use')} in {counted(use.documents, 'document')}"
    beside = {"xycoords": panel.get_yaxis_transform(), "textcoords": "offset points"}
    panel.annotate(near, (1, row), (8, 1), style="italic", fontsize=8, **beside)
    panel.annotate(uses, (1, row), (8, -8 if near else -2), color="0.35", fontsize=7, **beside)


def draw_pair(
    comparison: "Comparison", entry: "WordChange", path: PathLike, labels: Labels
) -> None:
    """A word's neighbours in either of two groups, and its change among those of all words."""
    from matplotlib.ticker import EngFormatter

    groups = comparison.groups
    names = _group_labels([g.name if comparison.by else Path(g.name).name for g in groups], labels)
    near_a, near_b = comparison.neighbors(entry.word, top=_NEIGHBORS)
    words = list(dict.fromkeys(near_a.words + near_b.words[::-1]))
    with _figure(path, 3.7, labels, title=_verdict(entry)) as figure:
        left, right = figure.subplots(1, 2, width_ratios=(3, 2))
        for number, vectors in enumerate(group.vectors for group in groups):
            rows = [
                row for row, word in enumerate(words) if word in vectors and entry.word in vectors
            ]
            cosines = [vectors.similarity(entry.word, words[row]) for row in rows]
            label = f"{names[number]} ({entry.counts[number]:,} uses)"
            left.plot(cosines, rows, label=label, **_series(number))
        _name_rows(left, list(map(_label, words)))
        left.set_xlabel(f"cosine with {_label(entry.word)} (no mark: too few uses)")

        for flagged, color in ((False, "0.8"), (True, "0.45")):
            others = [other for other in comparison.words if other.flagged == flagged]
            counts, changes = [min(o.counts) for o in others], [o.change for o in others]
            right.plot(counts, changes, ".", color=color, markersize=2, rasterized=True)
        margins = [[entry.change - entry.low], [entry.high - entry.change]]
        right.errorbar(min(entry.counts), entry.change, margins, fmt="ko", markersize=4, capsize=3)
        right.set(xscale="log", xlabel="uses, where it is rarer", ylabel="change (flagged: darker)")
        right.xaxis.set_major_formatter(EngFormatter(sep=""))  # the usual one writes TeX
        right.xaxis.set_minor_formatter("")
        _legend(figure, left)
        figure.sca(left)


def draw_axis(axis: "Axis", path: PathLike, labels: Labels) -> None:
    """A row for each word, in the order of its mean score, with a mark for each group."""
    scores: dict[str, list[float]] = {}
    for each in axis.words:
        scores.setdefault(each.word, []).append(each.score)
    words = sorted(scores, key=lambda word: (word in axis.against, np.mean(scores[word])))
    groups = [group.name for group in axis.groups] if axis.by else [None]
    names = _group_labels([name or "" for name in groups], labels)
    with _figure(path, 1.3 + len(words) * (0.14 + 0.06 * len(groups)), labels) as figure:
        panel = figure.subplots()
        for number, (group, name) in enumerate(zip(groups, names, strict=True)):
            own = [each for each in axis.words if each.group == group]
            shift = 0.75 * ((number + 0.5) / len(groups) - 0.5)
            rows, style = [words.index(each.word) + shift for each in own], _series(number)
            ends = np.array([(each.low, each.high) for each in own], float).reshape(-1, 2)
            panel.hlines(rows, *ends.T, color=style["color"], linewidth=1)
            panel.plot([each.score for each in own], rows, label=name, **style)
        _name_rows(panel, list(map(_label, words)))
        panel.axvline(0, color="0.4", linewidth=0.7, zorder=1)
        if second := sum(word in axis.against for word in words):
            panel.axhline(len(words) - second - 0.5, color="0.4", linewidth=0.7, linestyle="--")
        first, last = (_listed(pole, 44, "...") for pole in axis.poles)
        panel.set_title(f"← {first}", loc="left", fontsize=8)
        panel.set_title(f"{last} →", loc="right", fontsize=8)
        panel.set_xlabel("difference of mean cosines, with 95% interval")
        if axis.by:
            _legend(figure, panel)


def draw_rates(concordance: "Concordance", path: PathLike, labels: Labels) -> None:
    """A point for each document."""
    values: Sequence[Any] = concordance.values or range(1, len(concordance.uses) + 1)
    shown = [n for n, value in enumerate(values) if value is not None and concordance.lengths[n]]
    places = [values[number] for number in shown]
    rates = 1e6 * concordance.uses[shown] / concordance.lengths[shown]
    with _figure(path, 3, labels, title=_label(concordance.word)) as figure:
        panel = figure.subplots()
        if any(isinstance(place, str) for place in places):
            kinds, numbers = np.unique(places, return_inverse=True)
            names, step = _group_labels(kinds.tolist(), labels), -(-len(kinds) // _MOST_TICKS)
            slant = {"rotation": 45, "ha": "right"} if len(kinds) > 6 else {}
            panel.set_xticks(range(0, len(kinds), step), names[::step], **slant)
            places = list(numbers + np.random.default_rng(0).uniform(-0.2, 0.2, len(numbers)))
        else:
            panel.xaxis.get_major_locator().set_params(integer=True)
        panel.plot(places, rates, alpha=0.65, rasterized=len(places) > 5000, **_series(0))
        panel.set_xlabel(f"{_label(concordance.by or 'document')} (a point for each document)")
        panel.set_ylabel("uses per million words")


def draw_contexts(evidence: "Evidence", path: PathLike, labels: Labels) -> None:
    """A row for each shared context, with a mark for each of the two words."""
    from matplotlib.ticker import LogLocator

    names = _group_labels([evidence.a, evidence.b], labels)
    with _figure(path, 1.1 + 0.22 * len(evidence.contexts), labels) as figure:
        panel = figure.subplots()
        for number, name in enumerate(names):
            lifts = [(context.a, context.b)[number].lift for context in evidence.contexts]
            panel.plot(
                lifts,
                np.arange(len(lifts)) + 0.3 * number - 0.15,
                label=f"near {name}",
                **_series(number),
            )
        _name_rows(panel, [_label(context.word) for context in evidence.contexts])
        panel.set(xscale="log", xlim=(1, None), xlabel="times as often as by chance")
        panel.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        panel.xaxis.set_major_formatter("{x:,.0f}")
        panel.xaxis.set_minor_formatter("")
        _legend(figure, panel)


@contextmanager
def _figure(path: PathLike, height: float, labels: Labels, title: str = "") -> Iterator[Any]:
    """The user's labels for the axes go to the current panel, which is the last unless set."""
    if unknown := labels.keys() - Labels.__annotations__.keys():
        raise TypeError(f"plot() got an unexpected keyword argument {min(unknown)!r}")
    with figure_file(path, (_WIDTH, min(height, _TALLEST))) as figure:
        yield figure
        for panel in figure.axes:
            panel.spines[["top", "right"]].set_visible(False)
        if title := title if labels.get("title") is None else labels["title"] or "":
            figure.suptitle(title, fontsize=10)
        chosen = {name: labels.get(name) for name in ("xlabel", "ylabel")}
        figure.gca().set(**{name: text for name, text in chosen.items() if text is not None})


def _name_rows(panel: Any, names: list[str]) -> None:
    panel.set_yticks(range(len(names)), names)
    panel.set_ylim(max(len(names), 1) - 0.5, -0.5)
    panel.tick_params(axis="y", length=0)
    for row in range(0, len(names), 2):
        panel.axhspan(row - 0.5, row + 0.5, color="0.955", linewidth=0, zorder=0)


def _series(number: int) -> dict[str, Any]:
    color, marker = _COLORS[number % len(_COLORS)], _MARKERS[(number + number // 7) % 7]
    return {"color": color, "marker": marker, "markersize": 4, "linestyle": "none"}


def _legend(figure: Any, panel: Any) -> None:
    """Named one by one, since matplotlib would pass over a label that starts with `_`."""
    lines = [line for line in panel.lines if line.get_linestyle() == "None"]
    names = [line.get_label() for line in lines]
    figure.legend(lines, names, loc="outside lower center", ncols=min(len(lines), 5), frameon=False)


def _group_labels(names: list[str], labels: Labels) -> list[str]:
    given = word_list(labels.get("group_labels") or ())
    if given and len(given) != len(names):
        raise WordspectraError(
            f"--group-labels needs {len(names)} different names, for {', '.join(names[:9])}"
        )
    return given or list(map(_label, names))


def _verdict(entry: "WordChange") -> str:
    return (
        f"{_label(entry.word)}: change {entry.change:.2f} ({interval_text(entry.low, entry.high)})"
        f", {'flagged' if entry.flagged else 'not flagged'}"
    )


def _listed(words: list[str], longest: int, more: str) -> str:
    """As many whole words as fit."""
    text = ", ".join(map(_label, words))
    return textwrap.shorten(text, longest, placeholder=f" {more}").strip(", ")


def _label(text: str) -> str:
    """Control codes cannot be drawn, and would make an SVG file unreadable."""
    text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 3]}..."
