"""Which strings are paths, and which files a path stands for."""

# For each of many small files, pathlib would cost more than the reading does.
# ruff: noqa: PTH110, PTH111, PTH112, PTH116, PTH118, PTH207, PTH208

import glob
import os
import re
import stat
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from wordspectra.corpus.pieces import Skipped
from wordspectra.errors import WordspectraError
from wordspectra.formats.text.kinds import CHOOSE_OTHERS
from wordspectra.formats.text.litter import is_litter
from wordspectra.formats.text.remote import is_url, list_url
from wordspectra.formats.text.textfile import STANDARD_INPUT, Paths, naming_failures

PATHS_SAMPLED = 100

_FILE_NAME = re.compile(
    r"(?:\S*|(?P<folder>[^\n]*)[/\\][^/\\\n]*)\w"
    r"\.(?:txt|text|md|csv|tsv|jsonl?|ndjson|parquet|xml|html?|conllu|safetensors|gz|bz2|xz|zst|zip|tar|tgz)",
    re.IGNORECASE,
)
# For each kind of export that is a folder: a file that only it has, and all that it has.
_EXPORTS = {
    "projector_config.pbtxt": ("vectors.tsv", "metadata.tsv"),
    "modules.json": ("model.safetensors", "tokenizer.json", "config.json"),
}


def as_paths(source: Any) -> list[str] | None:
    """The paths that `source` names, or None where it holds the text itself."""
    if isinstance(source, str | os.PathLike):
        return [os.fspath(source)]
    if isinstance(source, Paths) or (isinstance(source, list | tuple) and are_paths(source)):
        return [os.fspath(item) if isinstance(item, os.PathLike) else str(item) for item in source]
    return None


def are_paths(items: Any) -> bool:
    """Whether most of the first items name files, so that a mistyped name is never learnt."""
    sample = items[:PATHS_SAMPLED]
    return len(sample) > 0 and 2 * sum(map(_names_a_file, sample)) >= len(sample)


def _names_a_file(item: Any) -> bool:
    # Not a URL: a list of those may well be a log to learn from.
    if not isinstance(item, str) or len(item) > 1000 or is_url(item) or not item.strip("./"):
        return isinstance(item, os.PathLike)
    named = _FILE_NAME.fullmatch(item)
    # A sentence may end in a file's name, but does not start with a folder that is there.
    return os.path.exists(item) or bool(named and os.path.isdir(named["folder"] or "."))


def expanded(path: str) -> list[str]:
    """The paths that a pattern such as `texts/*.txt` matches, or else the one path."""
    if path == STANDARD_INPUT or is_url(path):
        return [path]
    path = os.path.expanduser(path)
    if os.path.lexists(path) or ".zip/" in path.lower():
        return [path]
    if len(path) < 1000 and (matches := glob.glob(path, recursive=True)):
        return sorted(matches)
    hint = "; to train on text itself, pass a list of strings" if " " in path else ""
    raise WordspectraError(f"no such file or folder: {path[:200]}{hint}")


def folder_contents(path: str, include: list[str]) -> dict[str, str] | None:
    """Each file under a folder, with why it is passed over, or "". None for what is no folder."""
    if is_url(path):
        inside = list_url(path)
        return None if inside is None else chosen(path, inside, include)
    if path == STANDARD_INPUT or not os.path.isdir(path):
        return None
    loops: list[str] = []
    contents = chosen(path, _walk(path, "", {os.path.realpath(path)}, loops), include)
    for name, skipped in contents.items():
        if not skipped:
            _check_is_file(name)
    return contents | {f"{path.rstrip('/')}/{loop}": Skipped.LOOP for loop in loops}


def _walk(folder: str, prefix: str, above: set[str], loops: list[str]) -> Iterator[str]:
    with naming_failures(folder):
        names = os.listdir(folder)
    for name in names:
        if is_litter(name) or not os.path.isdir(inner := os.path.join(folder, name)):
            yield prefix + name
        elif (real := os.path.realpath(inner)) in above:
            loops.append(prefix + name)
        else:
            yield from _walk(inner, f"{prefix}{name}/", above | {real}, loops)


def _check_is_file(name: str) -> None:
    """Opening a pipe or a device that merely lies in a folder could wait for ever."""
    try:
        mode = os.stat(name).st_mode
    except OSError:
        what = "a link that leads nowhere, or a link loop"
    else:
        if stat.S_ISREG(mode):
            return
        what = "a named pipe (FIFO)" if stat.S_ISFIFO(mode) else "a socket or a device"
    raise WordspectraError(f"{name} is {what}: {CHOOSE_OTHERS}")


def chosen(root: str, inside: Iterable[str], include: list[str]) -> dict[str, str]:
    """The full name of each file in a folder or archive, in order, with why it is passed over."""
    relatives = sorted(inside, key=lambda relative: relative.split("/"))
    exported = {
        relative.removesuffix(mark) + name
        for relative in relatives
        for mark, others in _EXPORTS.items()
        if relative.rpartition("/")[2] == mark
        for name in (mark, *others)
    }

    def reason(relative: str) -> str:
        if is_litter(relative):
            return Skipped.HIDDEN
        if include and not _matches(relative, include):
            return Skipped.NOT_INCLUDED
        return Skipped.STORED if relative in exported else ""

    contents = {f"{root.rstrip('/')}/{relative}": reason(relative) for relative in relatives}
    if include and all(contents.values()):
        raise WordspectraError(f"no file in {root} matches --include {' '.join(include)}")
    return contents


def _matches(relative: str, patterns: list[str]) -> bool:
    """By the whole path, or by any tail of it."""
    path = f"/{relative.lower()}"
    return any(
        fnmatchcase(path, f"*/{pattern.lower().removeprefix('**/')}") for pattern in patterns
    )
