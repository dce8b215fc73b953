"""What the commands that list neighbours share."""

from typing import Any

from wordspectra.cli.output import show
from wordspectra.formats.text.textfile import read_text
from wordspectra.vectors.neighbor_lists import Neighbors


def read_word_list(path: str | None, encoding: str) -> list[str] | None:
    """The word or phrase on each line of a file, if one is named."""
    if path is None:
        return None
    lines = (line.strip(" \t") for line in read_text(path, encoding).split("\n"))
    return [line for line in lines if line]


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
        "neighbors": [{"word": word, "similarity": round(cosine, 6)} for word, cosine in neighbors],
    }
