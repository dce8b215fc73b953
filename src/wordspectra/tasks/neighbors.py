"""The before-and-after table of nearest neighbours (Lebret and Collobert 2014). Needs no torch."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from wordspectra.evaluation.tables import PrintedTable, Tabular
from wordspectra.vectors.embeddings import Embeddings
from wordspectra.vectors.neighbor_lists import TOP, Neighbors


@dataclass(frozen=True, repr=False)
class BeforeAndAfter(Tabular):
    """The neighbours of each of `words` in two sets of vectors."""

    words: list[str]
    before: list[Neighbors]
    after: list[Neighbors]

    def parts(self) -> list[PrintedTable | str]:
        parts: list[PrintedTable | str] = []
        for word, before, after in zip(self.words, self.before, self.after, strict=True):
            rows = map(list, zip_longest(before.words, after.words, fillvalue=""))
            parts += dict.fromkeys([*before.notes, *after.notes])
            parts.append(PrintedTable([f"{word}: before", f"{word}: after"], list(rows)))
        return parts

    def to_list(self) -> list[dict[str, Any]]:
        return [
            {"query": word, "before": before.words, "after": after.words}
            for word, before, after in zip(self.words, self.before, self.after, strict=True)
        ]


def before_and_after(
    before: Embeddings,
    after: Embeddings,
    words: Iterable[str],
    *,
    top: int = TOP,
    among: Iterable[str] | None = None,
    threads: int | None = None,
) -> BeforeAndAfter:
    """The `top` neighbours of `words` in any two sets of vectors, side by side."""
    words = [words] if isinstance(words, str) else list(words)
    among = None if among is None else list(among)
    found = (v.nearest(words, top=top, among=among, threads=threads) for v in (before, after))
    return BeforeAndAfter(words, *found)
