"""The result of `why`, and how it is shown."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from wordspectra.vectors.neighbor_lists import html_table


class Passage(NamedTuple):
    """Words of the corpus, as the tokeniser spelt them.

    Attributes:
        source: The file.
        record: From 1, in a table or a Python iterable; otherwise None.
        line: From 1, in the file or in the record's text.
        target: The start and stop, in `words`, of the word or phrase that was asked about.
        context: The place of the shared context in `words`.
        cut: Whether the text goes on before `words`, and after them.
    """

    source: str
    record: int | None
    line: int
    words: list[str]
    target: tuple[int, int]
    context: int
    cut: tuple[bool, bool]

    @property
    def place(self) -> str:
        record = "" if self.record is None else f", record {self.record}"
        return f"{self.source}{record}, line {self.line}"

    @property
    def text(self) -> str:
        """With the target in square brackets and the context between stars."""
        words, (start, stop) = list(self.words), self.target
        words[self.context] = f"*{words[self.context]}*"
        words[start:stop] = [f"[{' '.join(words[start:stop])}]"]
        return " ".join(["..."] * self.cut[0] + words + ["..."] * self.cut[1])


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
class Evidence:
    """The two words as the corpus spells them, their counts, and their best shared contexts."""

    a: str
    b: str
    count_a: int
    count_b: int
    window: int
    contexts: list[SharedContext]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""

        def usage(times: int, lift: float, passages: list[Passage]) -> dict[str, Any]:
            shown = [{**p._asdict(), "place": p.place, "text": p.text} for p in passages]
            return {"times": times, "lift": round(lift, 2), "passages": shown}

        contexts = [
            {"word": word, "share": round(share, 6), "a": usage(*a), "b": usage(*b)}
            for word, share, a, b in self.contexts
        ]
        return {**vars(self), "contexts": contexts}

    def lines(self) -> list[str]:
        lines = [self._heading()]
        for rank, context in enumerate(self.contexts, 1):
            lines += ["", f"{rank}. {context.word} ({context.share:.1%} of the evidence)"]
            for word, usage in ((self.a, context.a), (self.b, context.b)):
                lines.append(f"   near {word}: {_frequency(usage)}")
                lines += [f"     {passage.place}: {passage.text}" for passage in usage.passages]
        return lines

    def __repr__(self) -> str:
        shared = ", ".join(repr(context.word) for context in self.contexts)
        return f"<Evidence: {self.a!r} and {self.b!r} share {shared or 'no context'}>"

    def _repr_html_(self) -> str:
        rows = [
            (context.word, word, _frequency(usage), *shown)
            for context in self.contexts
            for word, usage in ((self.a, context.a), (self.b, context.b))
            for shown in [(p.text, p.place) for p in usage.passages] or [("", "")]
        ]
        return html_table(self._heading(), ["context", "near", "times", "passage", "from"], rows)

    def _heading(self) -> str:
        return (
            f"{self.a} ({self.count_a:,} uses) and {self.b} ({self.count_b:,} uses) share "
            f"{'these contexts' if self.contexts else 'no context more often than by chance,'} "
            f"within {self.window} words."
        )


def _frequency(usage: Usage) -> str:
    return f"{usage.times:,} ({usage.lift:,.{int(usage.lift < 10)}f} times chance)"
