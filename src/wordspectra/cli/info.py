"""`wordspectra info`."""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from wordspectra.cli.output import show, show_json
from wordspectra.formats.text.textfile import ENCODING

_SHOWN = 10


def run(
    file: str, /, *, limit: int | None = None, encoding: str = ENCODING, json: bool = False
) -> None:
    """Describe a file of vectors, a corpus, a map or a model, and check it for damage.

    Parameters
    ----------
    file
        Vectors in any format, or any other file that wordspectra has saved.
    limit
        Read only this many words of vectors, from the start.
    encoding
        The encoding of vectors from another program.
    json
        Print JSON.
    """
    from wordspectra.formats.container import container_kind, read_container
    from wordspectra.formats.vectors import native

    path = Path(file).expanduser()
    kind = container_kind(path)
    if kind is None:
        facts = {"kind": native.KIND, **_vectors(file, limit, encoding)}
    else:
        container = read_container(path, kind, sys.maxsize)  # any version can be described
        for array in container.stored.values():
            array.verify()
        facts = {"kind": kind, **(_vectors(file, limit, encoding) if kind == native.KIND else {})}
        facts |= container.header
        facts["arrays"] = {
            name: {"dtype": array.dtype.name, "shape": list(array.shape)}
            for name, array in container.stored.items()
        }
    if json:
        show_json(facts)
        return
    if "arrays" in facts:
        facts["arrays"] = {n: f"{a['dtype']} {a['shape']}" for n, a in facts["arrays"].items()}
    for line in _lines(facts, ""):
        show(line)


def _vectors(file: str, limit: int | None, encoding: str) -> dict[str, Any]:
    from wordspectra.formats.vectors.files import read_vectors
    from wordspectra.vectors.vocabulary import Vocabulary

    format, data = read_vectors(file, limit, encoding)
    words = Vocabulary(data.words)
    return {
        "format": format,
        "words": len(words),
        "dim": data.matrix.shape[1],
        "first_words": words.at(range(min(len(words), _SHOWN))),
        "has_counts": data.counts is not None,
        "has_spelling": bool(data.spelling),
        "has_projection": bool(data.projection),
    }


def _lines(facts: Mapping[str, Any], indent: str) -> Iterator[str]:
    """An outline: what is nested is indented."""
    width = max(map(len, facts), default=0)
    for name, value in facts.items():
        if isinstance(value, list) and any(isinstance(item, dict) for item in value):
            value = {str(number): item for number, item in enumerate(value[:_SHOWN], 1)}
        if isinstance(value, dict) and value:
            yield f"{indent}{name}"
            yield from _lines(value, indent + "  ")
        else:
            yield f"{indent}{name:<{width}}  {_text(value)}"


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, list) and value:
        more = f" ... ({len(value):,} in all)" if len(value) > _SHOWN else ""
        return " ".join(map(_text, value[:_SHOWN])) + more
    return "none" if value in (None, [], {}) else str(value)
