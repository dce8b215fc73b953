"""One file of vectors as the page sees it."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np

from wordspectra.arrays import Floats
from wordspectra.explorer.takeaway import table_texts
from wordspectra.explorer.word_index import WordIndex, folded
from wordspectra.linalg.norms import inverse_lengths
from wordspectra.linalg.single_search import QUERIES_PER_COPY
from wordspectra.vectors.embeddings import Embeddings
from wordspectra.vectors.queries import of_words
from wordspectra.vectors.suggestions import suggest

if TYPE_CHECKING:
    from wordspectra.explorer.questions import Questions

Json = dict[str, Any]
_COMPLETIONS = 8
_STARTERS, _STARTER_RANKS = 8, 4_000
# What a view's empty fields show and stand for, where the vocabulary has all the words.
_EXAMPLES = {
    "analogy": {"a": "man", "b": "king", "c": "woman"},
    "axis": {"words": "doctor, nurse, work, home", "from": "he, him, man", "to": "she, her, woman"},
}


class Panel:
    """Vectors under a name, and the `questions` that their corpus answers, if they have one."""

    def __init__(
        self, name: str, vectors: Embeddings, questions: "Questions | None" = None
    ) -> None:
        self.name, self.vectors, self.questions = name, vectors, questions
        self.index = WordIndex(vectors.words)
        self._scales = inverse_lengths(vectors.matrix)
        # Build the indexes and import the libraries now, so that no query waits for them.
        vectors.rows(vectors.words[:1000])
        for _ in range(QUERIES_PER_COPY):
            vectors.nearest(np.ones(vectors.dim))
        suggest("word", vectors.vocabulary)
        table_texts({"word": vectors.words[:1]})

    def about(self) -> Json:
        reach = min(len(self.vectors), _STARTER_RANKS)
        rows = np.linspace(reach // 10, reach - 1, _STARTERS).astype(int)
        starters = self.vectors.vocabulary.at(rows.tolist())
        examples = {"analogy": dict(zip("abc", starters, strict=False))}
        for view, fields in _EXAMPLES.items():
            if all(word in self.vectors for word in ", ".join(fields.values()).split(", ")):
                examples[view] = fields
        return {
            "name": self.name,
            "words": len(self.vectors),
            "dim": self.vectors.dim,
            "counts": self.vectors.counts is not None,
            "corpus": self.questions and self.questions.about,
            "starters": list(dict.fromkeys(starters)),
            "examples": examples,
        }

    def entry(self, row: int) -> Json:
        """A word, with its count where that is known."""
        counts = self.vectors.counts
        count = None if counts is None else int(counts[row])
        return {"word": self.vectors.words[row], "count": count}

    def cosines(self, typed: Sequence[str]) -> Floats:
        """Every word's cosine to one word, or to b - a + c for three."""
        (target,) = of_words(self.vectors, [typed], signs=(-1, 1, 1) if typed[1:] else None).vectors
        return self.vectors.matrix @ target * self._scales


def completions(panels: Sequence[Panel], prefix: str) -> list[Json]:
    """The word as it was typed, where a panel has it; then the best of each panel, in turns."""

    def offered(panel: Panel) -> list[Json]:
        rows = panel.index.completions(panel.vectors.tokenizer.normalize(prefix), _COMPLETIONS)
        return list(map(panel.entry, rows))

    merged: dict[str, Json] = {}
    for entry in filter(None, chain(*zip_longest(*map(offered, panels)))):
        merged.setdefault(entry["word"], entry)
    ordered = sorted(merged.values(), key=lambda entry: folded(entry["word"]) != folded(prefix))
    return ordered[:_COMPLETIONS]
