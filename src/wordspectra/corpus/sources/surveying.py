"""What a corpus is made of. Files that cannot be read are refused here, before any long work."""

# For each of many small files, pathlib would cost more than the reading does.
# ruff: noqa: PTH110, PTH116, PTH119

import operator
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any

from wordspectra.corpus.pieces import SAVED_CORPUS, Input, Skipped
from wordspectra.corpus.sources.events import EVENT_LOG
from wordspectra.corpus.sources.file_metadata import is_metadata_table, with_metadata
from wordspectra.corpus.sources.files import STREAM, examined, sibling_names
from wordspectra.corpus.sources.paths import as_paths, expanded, folder_contents
from wordspectra.corpus.sources.python import python_input
from wordspectra.errors import WordspectraError
from wordspectra.formats.text.kinds import ARCHIVES, Kind
from wordspectra.formats.text.litter import is_system_file
from wordspectra.formats.text.remote import is_url, url_size
from wordspectra.formats.text.streams import Stream
from wordspectra.formats.text.textfile import ENCODING, STANDARD_INPUT, decode_start
from wordspectra.options import Options, several


def survey(text: Any, options: Options) -> list[Input]:
    """The inputs that `text` stands for, in reading order.

    Raises:
        WordspectraError: If a file is missing or is not text, or the options contradict each other.
    """
    if options.get("order_by") and not options.get("group_by"):
        raise WordspectraError("--order-by orders each session's events: give --group-by too")
    if options.get("separator") is not None and options.get("group_by"):
        raise WordspectraError("give --separator for baskets or --group-by for a log, not both")
    found = as_paths(text) or python_input(text)
    inputs = [found] if isinstance(found, Input) else _file_inputs(found, options)
    if not options.get("group_by"):
        return inputs
    # A session may run on from one file into the next, so they are read as one.
    logs = [each for each in inputs if each.kind != SAVED_CORPUS]
    if not logs:
        return inputs
    modes = [each.mode for each in logs if each.mode is not None and not each.skipped]
    mode = reduce(operator.and_, modes) if modes else None
    name = min(logs, key=lambda each: bool(each.skipped)).name
    log = Input(name, EVENT_LOG, sum(each.size for each in logs), mode=mode, content=logs)
    return [*(each for each in inputs if each.kind == SAVED_CORPUS), log]


def _file_inputs(paths: list[str], options: Options) -> list[Input]:
    paths = [match for path in paths for match in expanded(path)]
    inputs = []
    for path in paths:
        contents = folder_contents(path, several(options.get("include")))
        if contents is not None:
            inputs += _folder_inputs(contents, options)
        elif len(paths) > 1 and is_system_file(os.path.basename(path)):  # swept up by a pattern
            inputs.append(Input(path, "", skipped=Skipped.HIDDEN))
        else:
            inputs.append(_described(path, None, options))
    return with_metadata(list(_each_once(inputs, options)), options)


def _folder_inputs(contents: dict[str, str], options: Options) -> list[Input]:
    siblings = sibling_names(contents)
    inputs = [
        Input(name, "", skipped=skipped) if skipped else _described(name, siblings, options)
        for name, skipped in contents.items()
    ]
    if all(each.skipped or each.kind == SAVED_CORPUS for each in inputs):
        return inputs
    # Beside texts, a saved corpus is most likely of those same texts.
    return [
        Input(each.name, "", skipped=Skipped.STORED) if each.kind == SAVED_CORPUS else each
        for each in inputs
    ]


def _described(name: str, siblings: set[str] | None, options: Options) -> Input:
    if is_metadata_table(name, options):
        return Input(name, "", skipped=Skipped.METADATA)
    status = os.stat(name) if os.path.exists(name) else None
    # What is read from a pipe is gone, so it is not examined yet.
    if name == STANDARD_INPUT:
        return Input(name, STREAM, mode=_redirected_mode())
    if status and not stat.S_ISREG(status.st_mode):
        return Input(name, STREAM)
    stream = Stream(name, options.get("encoding") or ENCODING)
    size = status.st_size if status else url_size(name) if is_url(name) else 0
    mode = status.st_mode & 0o777 if status else _archive_mode(name)
    each = examined(Input(name, "", size, mode=mode), stream, siblings, options)
    if stream.compressed or each.kind in (*ARCHIVES, Kind.PARQUET, SAVED_CORPUS):
        return each
    divisible = (
        each.kind == Kind.TEXT
        and decode_start(stream.start[:4], stream.encoding)[1] == "utf-8"
        and all(options.get(option) is None for option in ("tokenizer", "separator"))
        and (each.margin is None or each.margin.blank_lines)
    )
    return each._replace(text_size=size, divisible=divisible)


def _redirected_mode() -> int | None:
    """The permissions of the file that standard input comes from, if it does."""
    with suppress(OSError, ValueError, AttributeError):  # it is closed, or is no real file
        if stat.S_ISREG(mode := os.fstat(sys.stdin.fileno()).st_mode):
            return mode & 0o777
    return None


def _archive_mode(name: str) -> int | None:
    """The permissions of the archive whose member is named as `archive.zip/member`."""
    archive = next((parent for parent in Path(name).parents if parent.is_file()), None)
    return archive.stat().st_mode & 0o777 if archive else None


def _each_once(inputs: list[Input], options: Options) -> Iterator[Input]:
    """A file that has several names is read under the first that is no link."""
    local = [each.name for each in inputs if each.size and each.mode is not None]
    if options.get("keep_repeats") or len(local) < 2:
        yield from inputs
        return
    identities = {name: _identity(name) for name in local}
    owners = {identities[name]: name for name in sorted(local, key=os.path.islink)[::-1]}
    for each in inputs:
        if each.name not in identities:
            yield each
        elif owners.get(identities[each.name]) == each.name:
            del owners[identities[each.name]]
            yield each
        else:
            yield Input(each.name, "", skipped=Skipped.DUPLICATE)


def _identity(name: str) -> object:
    status = os.stat(name)
    # Some network drives number no file.
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(name)
