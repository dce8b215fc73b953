"""The result of `why`."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Unpack

from wordspectra.analysis.passages import Passage
from wordspectra.analysis.reports.figures import Labels, draw_contexts
from wordspectra.analysis.results import Result, Sources, Table, columns_of, counted
from wordspectra.formats.results import table_kind
from wordspectra.runtime.outputs import PathLike
from wordspectra.vectors.neighbor_lists import html_table

_COLUMNS = ("context", "share", "near", "times", "lift", "text", "place")


class Usage(NamedTuple):
    """How often a context is in a word's window, and how many times more than chance that is."""

    times: int
    lift: float
    passages: list[Passage]


class SharedContext(NamedTuple):
    """`share` is its part of the scores of all the shared contexts."""

    word: str
    share: float
    a: Usage
    b: Usage


@dataclass(frozen=True, repr=False)
class Evidence(Result):
    """The two words as the corpus spells them, their counts, and their best shared contexts."""

    TABLE = table_kind("a table of shared contexts", *_COLUMNS[:3])

    a: str
    b: str
    count_a: int
    count_b: int
    window: int
    contexts: list[SharedContext]
    sources: Sources

    def table(self) -> Table:
        """A row for each context, word and passage."""
        nothing: tuple[Any, Any] = (None, None)
        rows = (
            (context.word, context.share, word, usage.times, usage.lift, *shown)
            for context in self.contexts
            for word, usage in ((self.a, context.a), (self.b, context.b))
            for shown in [(p.text, p.place) for p in usage.passages] or [nothing]
        )
        return columns_of(rows, _COLUMNS)

    def to_dict(self) -> dict[str, Any]:
        def usage(times: int, lift: float, passages: list[Passage]) -> dict[str, Any]:
            shown = [passage.to_dict() for passage in passages]
            return {"times": times, "lift": round(lift, 2), "passages": shown}

        contexts = [
            {"word": word, "share": round(share, 6), "a": usage(*a), "b": usage(*b)}
            for word, share, a, b in self.contexts
        ]
        facts = {name: getattr(self, name) for name in ("a", "b", "count_a", "count_b", "window")}
        return {**facts, "contexts": contexts}

    def lines(self) -> list[str]:
        lines = [self._heading()]
        for rank, context in enumerate(self.contexts, 1):
            lines += ["", f"{rank}. {context.word} ({context.share:.1%} of the evidence)"]
            for word, usage in ((self.a, context.a), (self.b, context.b)):
                lines.append(f"   near {word}: {_frequency(usage)}")
                for passage in usage.passages:
                    lines += [f"     {passage.marked}", f"       {passage.citation}"]
        return lines

    def plot(self, path: PathLike, *, force: bool = False, **labels: Unpack[Labels]) -> None:
        """Draw how far above chance each context is, to a .png, .svg or .pdf file."""
        draw_contexts(self, self.sources.output(path, force), labels)

    def __repr__(self) -> str:
        shared = ", ".join(repr(context.word) for context in self.contexts)
        return f"<Evidence: {self.a!r} and {self.b!r} share {shared or 'no context'}>"

    def _repr_html_(self) -> str:
        rows = [
            (context.word, word, _frequency(usage), *shown)
            for context in self.contexts
            for word, usage in ((self.a, context.a), (self.b, context.b))
            for shown in [(p.marked, p.citation) for p in usage.passages] or [("", "")]
        ]
        return html_table(self._heading(), ["context", "near", "times", "passage", "from"], rows)

    def _heading(self) -> str:
        return (
            f"{self.a} ({counted(self.count_a, 'use')}) and "
            f"{self.b} ({counted(self.count_b, 'use')}) share "
            f"{'these contexts' if self.contexts else 'no context more often than by chance,'} "
            f"within {self.window} words."
        )


def _frequency(usage: Usage) -> str:
    return f"{usage.times:,} ({usage.lift:,.{int(usage.lift < 10)}f} times chance)"
