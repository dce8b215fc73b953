"""A comparison as a tidy table, as JSON, and as it is printed."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from wordspectra.analysis.defaults import GROUP_ROWS
from wordspectra.analysis.results import Table, chance_text, columns_of, interval_text, rounded

if TYPE_CHECKING:
    from wordspectra.analysis.reports.ranking import Comparison, WordChange

_COLUMNS = ("word", "change", "95% interval", "FDR", "uses", "documents", "neighbours")
_WORD_COLUMNS = ("word", "flagged", "change", "low", "high", "fdr", "split")
_GROUP_COLUMNS = ("group", "count", "documents", "group_change", "group_low", "group_high")
_GROUP_KEYS = ("group", "count", "documents", "change", "low", "high", "neighbors")


def tidy_table(comparison: "Comparison", words: list["WordChange"]) -> Table:
    rows = (
        (*entry[: len(_WORD_COLUMNS)], *use[:-1], ", ".join(use.neighbors))
        for entry, course in zip(words, comparison.courses([e.word for e in words]), strict=True)
        for use in course
    )
    return columns_of(rows, (*_WORD_COLUMNS, *_GROUP_COLUMNS, "neighbors"))


def summary(comparison: "Comparison") -> dict[str, Any]:
    groups = [group.facts() for group in comparison.groups]
    return {
        **dict(zip(_letters(comparison), groups, strict=False)),
        **{name: getattr(comparison, name) for name in ("by", "unit", "false_discovery_rate")},
        "groups": groups,
        "compared": len(comparison.words),
        "flagged": len(comparison.flagged),
    }


def json_entries(comparison: "Comparison", words: list["WordChange"]) -> list[dict[str, Any]]:
    entries = []
    for entry, course in zip(words, comparison.courses([e.word for e in words]), strict=True):
        fields = rounded(entry._asdict())
        for letter, use in zip(_letters(comparison), course, strict=False):
            fields |= {f"count_{letter}": use.uses, f"neighbors_{letter}": use.neighbors}
        fields["groups"] = [rounded(dict(zip(_GROUP_KEYS, use, strict=True))) for use in course]
        entries.append(fields)
    return entries


def heading(comparison: "Comparison") -> list[str]:
    lines = []
    for label, group in zip(_labels(comparison), comparison.groups, strict=True):
        name = "" if label == group.name else f"{group.name}, "
        lines.append(f"{label}: {name}{group.summary(comparison.unit)}")
    return [
        *lines,
        f"{len(comparison.flagged):,} of {len(comparison.words):,} words are flagged (*), at a "
        f"false-discovery rate (FDR) of {comparison.false_discovery_rate:g}.",
    ]


def text_rows(comparison: "Comparison") -> list[Sequence[str]]:
    """A row for each word, and under it one for each group. By default, a few screens of them."""
    labels, words = _labels(comparison), comparison.listed
    if not comparison.chosen and not comparison.top:
        words = words[: -(-GROUP_ROWS // len(labels))]
    is_pair = len(labels) == 2  # the word's own row then says all that there is of its course
    rows: list[Sequence[str]] = [_COLUMNS]
    for entry, course in zip(words, comparison.courses([e.word for e in words]), strict=True):
        rows.append(
            (
                f"{'*' if entry.flagged else ' '} {entry.word}",
                f"{entry.change:.2f}",
                interval_text(entry.low, entry.high),
                chance_text(entry.fdr),
                f"{sum(entry.counts):,}",
                f"{entry.documents:,}",
                "" if is_pair else f"({entry.split})",
            )
        )
        first = next((use for use in course if use.change is not None), None)
        for label, use in zip(labels, course, strict=True):
            change = f"{use.change or 0:.2f}", interval_text(use.low, use.high)
            if use.change is None or use is first or is_pair:
                change = "", "" if is_pair else "reference" if use is first else "too few uses"
            counts = f"{use.uses:,}", f"{use.documents:,}"
            rows.append((f"    {label}", *change, "", *counts, ", ".join(use.neighbors)))
    return rows


def _letters(comparison: "Comparison") -> str:
    """Two groups are also known as a and b."""
    return "ab" if len(comparison.groups) == 2 else ""


def _labels(comparison: "Comparison") -> list[str]:
    """Two corpora have paths for names, which would crowd the table."""
    return [group.name for group in comparison.groups] if comparison.by else ["A", "B"]
