"""Finding the uses of a word or phrase, and quoting them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from wordspectra.arrays import Ints
from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.pieces import Value
from wordspectra.corpus.quoting import Quotation, Span
from wordspectra.corpus.shards import Shard
from wordspectra.errors import WordspectraError
from wordspectra.vectors.neighbor_lists import did_you_mean
from wordspectra.vectors.suggestions import UnknownWordError, suggest

Phrase = tuple[str, ...]
_SUGGESTED_FREQUENCY = 2e-7


class Passage(NamedTuple):
    """One use of a word or phrase, and where it is.

    Attributes:
        text: In the source's own spelling and punctuation, with nothing added.
        span: The start and stop in `text` of the word or phrase.
        context_span: The same for the shared context of `why`.
        cut: Whether the line goes on before `text`, and after it.
        source: The file.
        record: From 1, in a table or a Python iterable; otherwise None.
        line: From 1, in the file or in the record's text.
        metadata: That of its document.
        verbatim: False where the corpus has only tokens, which `text` then shows.
    """

    text: str
    span: Span
    context_span: Span | None
    cut: tuple[bool, bool]
    source: str
    record: int | None
    line: int
    metadata: dict[str, Value]
    verbatim: bool

    @classmethod
    def of(cls, quoted: Quotation, context: int | None = None) -> Passage:
        """`context` counts words from the first of the target."""
        start, stop = quoted.target
        return cls(
            quoted.text,
            (quoted.spans[start][0], quoted.spans[stop - 1][1]),
            None if context is None else quoted.spans[start + context],
            *(getattr(quoted, name) for name in cls._fields[3:]),
        )

    @property
    def place(self) -> str:
        record = "" if self.record is None else f", record {self.record}"
        return f"{self.source}{record}, line {self.line}"

    @property
    def marked(self) -> str:
        """On one line, with the word in square brackets and the context between stars."""
        text = self.text
        marks = [
            (self.span, ("[", "]")),
            *([(self.context_span, ("*", "*"))] if self.context_span else []),
        ]
        for (start, stop), (opening, closing) in sorted(marks, reverse=True):
            text = f"{text[:start]}{opening}{text[start:stop]}{closing}{text[stop:]}"
        return " ".join(["..."] * self.cut[0] + text.split() + ["..."] * self.cut[1])

    @property
    def citation(self) -> str:
        """The place, and the metadata that it does not already show."""
        facts = [
            f"{name}: {value}"
            for name, value in self.metadata.items()
            if value not in (None, "") and name not in ("file", "folder")
        ]
        return f"{self.place} ({'; '.join(facts)})" if facts else self.place

    def to_dict(self) -> dict[str, Any]:
        return {**self._asdict(), "place": self.place}


class Found(NamedTuple):
    """A word or phrase as the corpus spells it, and for each shard, where in its ids it starts."""

    phrase: Phrase
    starts: Sequence[Ints]

    @property
    def uses(self) -> int:
        return sum(map(len, self.starts))


def find(corpus: Corpus, typed: Sequence[str]) -> list[Found]:
    """`new_york` may be one token or two. The reading that the corpus has more of is taken."""
    for text in typed:
        if not isinstance(text, str) or not corpus.tokenizer(text):
            raise WordspectraError(f"{text!r} is not a word: it must hold a letter or a digit")
    readings = [
        [tuple(words) for t in (text, text.replace("_", " ")) if (words := corpus.tokenizer(t))]
        for text in typed
    ]
    phrases = tuple(dict.fromkeys(phrase for each in readings for phrase in each))
    calls = [
        (shard, [] if summary.closed else corpus.shards[number + 1 : number + 2], phrases)
        for number, (shard, summary) in enumerate(zip(corpus.shards, corpus.summaries, strict=True))
    ]
    starts = dict(
        zip(phrases, zip(*corpus.workers.fetch(_starts, calls), strict=True), strict=True)
    )
    best = [max((Found(p, starts[p]) for p in each), key=lambda f: f.uses) for each in readings]
    for text, found in zip(typed, best, strict=True):
        if not found.uses:
            raise _absent(text, corpus)
    return best


def evenly(total: int, wanted: int) -> Ints:
    """Up to `wanted` numbers, spread over range(total)."""
    size = min(total, wanted)
    return (2 * np.arange(size) + 1) * total // max(2 * size, 1)


def _starts(shard: Shard, following: list[Shard], phrases: Sequence[Phrase]) -> list[Ints]:
    """A phrase may end in the next shard, if its line does."""
    longest = max(map(len, phrases))
    parts = [(shard, shard.ids), *((each, each.ids[:longest]) for each in following)]

    def is_word(word: str) -> Ints:
        flags = [ids == each.id_of(word) for each, ids in parts]
        return np.concatenate([*flags, np.zeros(longest, bool)])

    found: list[Ints] = []
    for phrase in phrases:
        starts = np.flatnonzero(is_word(phrase[0])[: len(shard.short_ids)])
        for offset, word in enumerate(phrase[1:], 1):
            starts = starts[is_word(word)[starts + offset]]
        found.append(starts.astype(np.int32))
    return found


def _absent(text: str, corpus: Corpus) -> UnknownWordError:
    from wordspectra.corpus.tally import tally_words  # loads Numba

    common = tally_words(corpus, min_count=1 + int(corpus.word_count * _SUGGESTED_FREQUENCY))
    suggestions = suggest(text, common)
    remedy = did_you_mean(suggestions) if suggestions else "check its spelling"
    return UnknownWordError(f"{text!r} does not occur in the corpus: {remedy}")
