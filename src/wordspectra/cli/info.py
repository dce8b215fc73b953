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
    facts = _facts(file, limit, encoding)
    if json:
        show_json(facts)
        return
    for line in _lines(_abridged(facts), ""):
        show(line)


def _facts(file: str, limit: int | None, encoding: str) -> dict[str, Any]:
    from wordspectra.formats.container import container_kind, read_container
    from wordspectra.formats.vectors import native

    path = Path(file).expanduser()
    if (kind := container_kind(path)) is None:
        return {"kind": native.KIND, **_vectors(file, limit, encoding)}
    container = read_container(path, kind, sys.maxsize)  # any version can be described
    for array in container.stored.values():
        array.verify()
    facts = {"kind": kind, **(_vectors(file, limit, encoding) if kind == native.KIND else {})}
    if "shards" in container.header:
        facts["metadata"] = _metadata(path)
    arrays = {
        name: {"dtype": array.dtype.name, "shape": list(array.shape)}
        for name, array in container.stored.items()
    }
    return facts | container.header | {"arrays": arrays}


def _metadata(path: Path) -> dict[str, dict[str, Any]]:
    """What each column of a saved corpus holds."""
    from wordspectra.corpus.stored import open_corpus
    from wordspectra.runtime.workers import LocalWorkers

    columns = {}
    for name, cells in open_corpus(path, LocalWorkers()).metadata.items():
        values: set[Any] = set(cells) - {None}
        columns[name] = {
            "distinct": len(values),
            "missing": cells.count(None),
            "lowest": min(values, default=None),
            "highest": max(values, default=None),
        }
    return columns


def _abridged(facts: dict[str, Any]) -> dict[str, Any]:
    """With a line for each array or column. The many parts of a corpus are only counted."""
    facts = facts.copy()
    if isinstance(settings := facts.get("settings"), dict):  # only `infer` needs these constants
        facts["settings"] = {name: settings[name] for name in settings if name != "projection"}
    if "shards" in facts:
        facts["shards"], facts["arrays"] = len(facts["shards"]), len(facts["arrays"])
        facts["sources"] = [name for name, *_ in facts["sources"]]
        facts["metadata"] = {
            name: "{distinct:,} values from {lowest!r:.40} to {highest!r:.40}".format(**column)
            + (f"; {column['missing']:,} missing" if column["missing"] else "")
            for name, column in facts["metadata"].items()
        }
    elif "arrays" in facts:
        facts["arrays"] = {n: f"{a['dtype']} {a['shape']}" for n, a in facts["arrays"].items()}
    return facts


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
