"""Opening each input as a stream of a known kind: files, pipes, and the members of archives."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePath

from wordspectra.corpus.pieces import PYTHON, SAVED_CORPUS, Input, Skipped
from wordspectra.corpus.sources.file_metadata import with_metadata
from wordspectra.corpus.sources.paths import chosen
from wordspectra.errors import WordspectraError
from wordspectra.formats.container import container_kind
from wordspectra.formats.text.kinds import ARCHIVES, TABLES, Kind, identify
from wordspectra.formats.text.margins import Margin, find_margin
from wordspectra.formats.text.streams import Stream, archive_members
from wordspectra.formats.text.tables import is_table
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.formats.text.wrapping import EVERY_LINE
from wordspectra.options import Options, several

STREAM = "stream"

_DEEPEST_ARCHIVE = 3
_FIELD_END = re.compile(r'[,;|\t\n"/\\]')


def asked_columns(options: Options) -> list[str]:
    asked = (options.get("column"), options.get("group_by"), options.get("order_by"))
    return [str(column) for column in asked if column is not None]


def file_margin(sample: str, options: Options) -> Margin | None:
    """How the text that starts with `sample` is to be unwrapped, if at all."""
    paragraphs = options.get("paragraphs")
    return find_margin(sample) if paragraphs is None else EVERY_LINE if paragraphs else None


def sibling_names(contents: dict[str, str]) -> set[str]:
    """What a table of metadata would call the texts in a folder or an archive."""
    if not any(map(is_table, contents)):
        return set()
    texts = (PurePath(name) for name, why in contents.items() if not why and not is_table(name))
    return {each for text in texts for each in (text.name, text.stem) if not each.isdecimal()}


def examined(each: Input, stream: Stream, siblings: set[str] | None, options: Options) -> Input:
    """An input, with what the start of its stream shows.

    `siblings` are the names of the texts beside it, or None if it was named itself.
    """
    columns = asked_columns(options)
    kind = identify(stream, columns)
    each = each._replace(kind=kind, listed=siblings is not None)
    if kind == Kind.SAFETENSORS and stream.in_place and _is_saved_corpus(each):
        return each._replace(kind=SAVED_CORPUS)
    if kind in (Kind.VECTORS, Kind.SAFETENSORS):
        if not each.listed:
            remedy = "name the text" if kind == Kind.VECTORS else "unpack it into a local file"
            raise WordspectraError(f"{stream.name} is a {kind}, not text: {remedy}")
        return each._replace(skipped=Skipped.STORED)
    if siblings and kind in TABLES and not columns and _describes(stream, siblings):
        return each._replace(skipped=Skipped.METADATA)
    return each._replace(margin=file_margin(stream.sample, options)) if kind == Kind.TEXT else each


def _is_saved_corpus(stored: Input) -> bool:
    """A file that was named is taken for one, so that opening it can say what it is."""
    try:
        return not stored.listed or container_kind(stored.name) == "corpus"
    except WordspectraError:  # another program's safetensors
        return False


def _describes(table: Stream, siblings: set[str]) -> bool:
    """Whether a table is about the texts beside it, and not more of them."""
    if "text" in _FIELD_END.split(table.sample.partition("\n")[0].lower()):
        return False
    named = len(siblings.intersection(_FIELD_END.split(table.sample)))
    rows = table.sample.count("\n")
    is_so_called = PurePath(table.name).name.lower().startswith("metadata")
    return is_so_called or 2 * named >= max(rows, 1)


def opened(inputs: Iterable[Input], options: Options) -> Iterator[tuple[Input, Stream | None]]:
    """Each input with its stream, if it has one, and in place of an archive its members."""
    encoding = options.get("encoding") or ENCODING
    for each in inputs:
        if each.skipped or each.span or (each.name == PYTHON and each.kind != STREAM):
            yield each, None
        elif each.kind == STREAM:
            stream = Stream(each.name, encoding, each.content)
            yield from _unpacked(examined(each, stream, None, options), stream, options, 0)
        else:
            yield from _unpacked(each, Stream(each.name, encoding), options, 0)


def _unpacked(
    each: Input, stream: Stream, options: Options, depth: int
) -> Iterator[tuple[Input, Stream | None]]:
    if each.kind not in ARCHIVES:
        yield each, stream
        return
    if depth == _DEEPEST_ARCHIVE:
        raise WordspectraError(f"{each.name} lies inside {depth} other archives: unpack them")
    with archive_members(stream, options.get("scratch")) as members:
        # An archive that --include has chosen is read whole.
        contents = chosen(
            each.name, members, [] if each.listed else several(options.get("include"))
        )
        siblings = sibling_names(contents)
        listed = [
            Input(name, "", skipped=why, metadata=each.metadata) for name, why in contents.items()
        ]
        for member in listed if each.metadata else with_metadata(listed, options):
            if member.skipped:
                yield member, None
                continue
            opener = members[member.name.removeprefix(f"{each.name}/")]
            inner = Stream(member.name, stream.encoding, opener)
            member = examined(member, inner, siblings, options)
            yield from _unpacked(member, inner, options, depth + 1)
