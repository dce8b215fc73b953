"""Checks on what these functions are given."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from wordspectra.analysis import defaults
from wordspectra.errors import WordspectraError
from wordspectra.formats.text.textfile import Paths
from wordspectra.options import Resources


def lone_file(source: object) -> Path | None:
    """The file that `source` names, if it names just one."""
    name = source[0] if isinstance(source, Paths) and len(source) == 1 else source
    if not isinstance(name, str | os.PathLike):
        return None
    # Unlike pathlib's, these take a string of text that no system would allow as a name.
    path = os.path.expanduser(name)  # noqa: PTH111
    return Path(path) if os.path.isfile(path) else None  # noqa: PTH113


def refuse_settled(source: str, **given: Any) -> None:
    """Refuse the options that have no meaning for `source`, or were settled when it was made."""
    for name, value in given.items():
        is_given = value is not None and str(value) != str(getattr(defaults, name.upper(), False))
        if is_given and name not in ("progress", *Resources.__annotations__):
            raise WordspectraError(
                f"--{name.replace('_', '-')} cannot be applied to {source}: drop it"
            )


def word_list(words: str | Iterable[str]) -> list[str]:
    """Distinct words, from a list or from text such as "he,him,man"."""
    listed = list(words.split(",") if isinstance(words, str) else words)
    if not all(isinstance(word, str) for word in listed):
        raise WordspectraError(f"words must be strings, not {listed!r}")
    return list(dict.fromkeys(filter(None, map(str.strip, listed))))
