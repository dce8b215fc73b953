"""What the page shows of each file of vectors, as values that JSON can hold."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np

from wordspectra.analysis.defaults import WINDOW
from wordspectra.errors import WordspectraError
from wordspectra.explorer.completion import Completer
from wordspectra.explorer.layout import lay_out, turned_to
from wordspectra.runtime.threads import single_threaded_blas
from wordspectra.vectors.embeddings import Embeddings
from wordspectra.vectors.neighbor_lists import Neighbors
from wordspectra.vectors.suggestions import UnknownWordError, suggest

if TYPE_CHECKING:
    from wordspectra.corpus.encoded import Corpus

Json = dict[str, Any]
_COMPLETIONS = 8
_EXAMPLES, _EXAMPLE_RANKS = 8, 4_000
_CONTEXTS, _PASSAGES = 8, 2


class Panel:
    """Vectors under a name, and optionally the corpus that the evidence comes from."""

    def __init__(self, name: str, vectors: Embeddings, corpus: "Corpus | None" = None) -> None:
        self.name, self.vectors, self.corpus = name, vectors, corpus
        self.complete = Completer(vectors.words)
        # Build the indexes now, so that the first query is as quick as the rest.
        vectors.rows(vectors.words[:1000])
        vectors.nearest(vectors.words[0])
        suggest("word", vectors.vocabulary)

    def about(self) -> Json:
        reach = min(len(self.vectors), _EXAMPLE_RANKS)
        rows = np.unique(np.linspace(reach // 10, reach - 1, _EXAMPLES).astype(int))
        return {
            "name": self.name,
            "words": len(self.vectors),
            "dim": self.vectors.dim,
            "counts": self.vectors.counts is not None,
            "corpus_words": self.corpus and self.corpus.word_count,
            "examples": self.vectors.vocabulary.at(rows.tolist()),
        }

    def entries(self, typed: Sequence[str]) -> list[Json]:
        """Each word as the vocabulary spells it, with its count where that is known."""
        counts, words = self.vectors.counts, self.vectors.words
        return [
            {
                "word": word if row < 0 else words[row],
                "count": None if row < 0 or counts is None else int(counts[row]),
            }
            for word, row in zip(typed, self.vectors.rows(typed).tolist(), strict=True)
        ]

    def search(self, typed: Sequence[str], top: int) -> Neighbors | None:
        """The neighbours of one word or the answers to three; None if a word has no vector."""
        try:
            if len(typed) == 1:
                return self.vectors.nearest(typed[0], top=top)
            return self.vectors.analogy(*typed, top=top)
        except UnknownWordError:
            return None

    def view(self, typed: Sequence[str], top: int) -> Json:
        """`points` has the typed words and then those found; `unknown` has suggestions."""
        found = self.search(typed, top)
        if found is None:
            absent = (word for word in typed if word not in self.vectors)
            unknown = {word: suggest(word, self.vectors.vocabulary) for word in absent}
            return {"points": [], "unknown": list(unknown.items())}
        words = [*typed, *found.words]
        with single_threaded_blas():
            places, closest = lay_out(self.vectors[words])
        cosines = [None] * len(typed) + [neighbor.similarity for neighbor in found]
        columns = zip(self.entries(words), cosines, places.tolist(), closest.tolist(), strict=True)
        points = [
            {**entry, "similarity": cosine, "place": place, "closest": other}
            for entry, cosine, place, other in columns
        ]
        return {"points": points, "unknown": list(found.guessed.items())}

    def evidence(self, a: str, b: str) -> Json | None:
        """With the window that the vectors were trained on, where they record it."""
        if self.corpus is None:
            return None
        from wordspectra.analysis.evidence import why

        window = self.vectors.settings.get("window", {})
        try:
            return why(
                self.corpus,
                a,
                b,
                top=_CONTEXTS,
                passages=_PASSAGES,
                window=window.get("after", WINDOW),
                paragraphs=window.get("paragraphs", False),
            ).to_dict()
        except WordspectraError as error:
            return {"error": str(error)}


def completions(panels: Sequence[Panel], prefix: str) -> list[Json]:
    """The best of each panel, in turns."""
    lists = [
        panel.entries(panel.complete(panel.vectors.tokenizer.normalize(prefix), _COMPLETIONS))
        for panel in panels
    ]
    merged: dict[str, Json] = {}
    for entry in filter(None, chain(*zip_longest(*lists))):
        merged.setdefault(entry["word"], entry)
    return list(merged.values())[:_COMPLETIONS]


def views(panels: Sequence[Panel], typed: Sequence[str], top: int) -> list[Json]:
    """A view of each panel, with the later maps turned to match the first."""
    first, *others = (panel.view(typed, top) for panel in panels)
    anchors = {point["word"]: point["place"] for point in first["points"]}
    for points in (view["points"] for view in others):
        if rows := [row for row, point in enumerate(points) if point["word"] in anchors]:
            targets = np.array([anchors[points[row]["word"]] for row in rows])
            places = turned_to(np.array([point["place"] for point in points]), rows, targets)
            for point, place in zip(points, places.tolist(), strict=True):
                point["place"] = place
    return [first, *others]
