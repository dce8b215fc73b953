"""What the commands that list neighbours share."""

import warnings
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from wordspectra.cli.output import show
from wordspectra.errors import warn
from wordspectra.formats.text.textfile import read_text
from wordspectra.vectors.neighbor_lists import Neighbors, QueryWarning

if TYPE_CHECKING:
    from wordspectra.vectors.embeddings import Embeddings


def read_word_list(path: str | None, encoding: str) -> list[str] | None:
    """The word or phrase on each line of a file, if one is named."""
    if path is None:
        return None
    lines = (line.strip(" \t") for line in read_text(path, encoding).split("\n"))
    return [line for line in lines if line]


def warn_of_unknown(vectors: "Embeddings", lists: Mapping[str, list[str] | None]) -> None:
    """Say what each option's list holds that is no word, lest a file of another shape go unseen."""
    for option, words in lists.items():
        if words and (unknown := vectors.rows(words) < 0).any():
            warn(
                f"{unknown.sum():,} of the {len(words):,} lines of --{option} are not in the "
                f"vocabulary, such as {words[unknown.argmax()][:80]!r}"
            )


def notes_in_results() -> AbstractContextManager[Any]:
    """A printed list has its notes beside it, so it needs no warning too."""
    return warnings.catch_warnings(action="ignore", category=QueryWarning)


def show_neighbors(title: str, neighbors: Neighbors) -> None:
    show(title)
    for note in neighbors.notes:
        show(f"  ({note})")
    for word, similarity in neighbors:
        show(f"  {similarity:6.3f}  {word}")


def as_json(query: str | list[str], neighbors: Neighbors) -> dict[str, Any]:
    return {
        "query": query,
        "guessed": bool(neighbors.guessed),
        "suggestions": neighbors.guessed,
        "passed_over": neighbors.passed_over,
        "neighbors": [{"word": word, "similarity": round(cosine, 6)} for word, cosine in neighbors],
    }
