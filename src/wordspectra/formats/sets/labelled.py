"""Texts with a label each: tables, fastText's lines, `label text` lines, or a folder a class."""

import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from wordspectra.errors import WordspectraError
from wordspectra.formats.text.kinds import ARCHIVES, Kind, identify
from wordspectra.formats.text.litter import is_litter
from wordspectra.formats.text.streams import Opener, Stream, archive_members
from wordspectra.formats.text.table import Column, Table
from wordspectra.formats.text.tables import is_table, read_table
from wordspectra.formats.text.textfile import ENCODING, read_chunks
from wordspectra.runtime.outputs import PathLike

LabelledText = tuple[str, str]  # text, label

_PREFIX = "__label__"
_PREFIXED = re.compile(rf"(?<!\S){_PREFIX}(\S*)")
# Spreadsheets and pandas write the label 1 as 1.0 or 1E+00. A code such as 007 is not a number.
_NUMBER = re.compile(r"[-+]?(?:0|[1-9]\d{0,8})(?:[.,]0+|(?:\.\d+)?[eE][-+]?\d\d?)?")
_LABEL_NAMES = {"labels", "sentiment", "class", "category", "polarity", "target", "y"}
_SPLITS = {"train", "dev", "test"}
_UNLABELLED_FOLDER = "unsup"  # IMDB's


@dataclass(frozen=True)
class _Columns:
    """What the user has said of a table."""

    text: Column | None
    label: Column | None
    header: bool | None


_NO_COLUMNS = _Columns(None, None, None)


def read_labelled(
    path: PathLike,
    *,
    split: str | None = None,
    column: Column | None = None,
    label_column: Column | None = None,
    header: bool | None = None,
    encoding: str = ENCODING,
) -> list[LabelledText]:
    """The (text, label) pairs of a file or folder, in order; a folder's are in order of path.

    `split` picks the train, dev or test folder, where a folder or an archive has those.
    """
    if (folder := Path(path).expanduser()).is_dir():
        pairs = _read_folder(folder, split, encoding)
    else:
        pairs = _read_file(Stream(path, encoding), split, _Columns(column, label_column, header))
    examples = [(text.strip(), clean_label(label)) for text, label in pairs]
    examples = [example for example in examples if any(example)]
    if not any(character.isalpha() for text, _ in examples for character in text):
        raise WordspectraError(
            f"{path} holds no labelled text: a table needs a column of it, and a folder needs one "
            "inside it for each label, such as pos/ and neg/"
        )
    in_use = {label for text, label in examples if text}
    for number, (text, label) in enumerate(examples, 1):
        if not label or label not in in_use:
            raise WordspectraError(
                f"{path}, record {number} ({(text or label)[:30]!r}...) has no "
                f"{'label' if text else 'text'}: add one, or remove the record"
            )
    return examples


def clean_label(label: str) -> str:
    label = unicodedata.normalize("NFKC", " ".join(label.split())).removeprefix(_PREFIX)
    number = float(label.replace(",", ".")) if _NUMBER.fullmatch(label) else None
    return str(int(number)) if number is not None and number.is_integer() else label


def _label_of(relative: str, split: str | None) -> str | None:
    """The label of a file from its folders, or None if it is not one of the split's texts."""
    folders = relative.split("/")[:-1]
    if folders and folders[0] in _SPLITS and folders.pop(0) != split:
        return None
    if not folders or folders[0] == _UNLABELLED_FOLDER or is_litter(relative):
        return None
    return folders[0]


def _read_folder(folder: Path, split: str | None, encoding: str) -> Iterator[LabelledText]:
    # Two steps, since rglob does not enter a class folder that is a link.
    for file in sorted(file for child in folder.iterdir() for file in child.rglob("*")):
        if (label := _label_of(file.relative_to(folder).as_posix(), split)) and file.is_file():
            yield "".join(read_chunks(file, encoding)), label


def _read_file(stream: Stream, split: str | None, columns: _Columns) -> Iterator[LabelledText]:
    kind = identify(stream)
    if kind in ARCHIVES:
        with archive_members(stream, None) as members:
            yield from _read_archive(stream, members, split, columns)
    elif kind in (Kind.JSON, Kind.PARQUET) or is_table(stream.name) or columns != _NO_COLUMNS:
        yield from _read_table(stream, kind, columns)
    elif kind == Kind.CONLL:
        raise WordspectraError(f"{stream.name} has a tag for each token: give --task ner")
    else:
        yield from _read_lines(stream, kind)


def _read_archive(
    archive: Stream, members: Mapping[str, Opener], split: str | None, columns: _Columns
) -> Iterator[LabelledText]:
    """One file, or a folder for each label."""
    names = sorted((name for name in members if not is_litter(name)), key=PurePosixPath)
    roots = {name.partition("/")[0] for name in names if "/" in name}
    for name in names:
        label = _label_of(name.partition("/")[2] if len(roots) == 1 else name, split)
        if label or len(names) == 1:
            member = Stream(f"{archive.name}/{name}", archive.encoding, members[name])
            if label:
                yield "".join(member.chunks()), label
            else:
                yield from _read_file(member, split, columns)


def _read_table(stream: Stream, kind: Kind, columns: _Columns) -> Iterator[LabelledText]:
    names = [name for name in (columns.text, columns.label) if name is not None]
    table = read_table(stream, kind, names, columns.header)
    for texts, labels in table.read(_positions(table, columns.text, columns.label)):
        yield from zip(texts, labels, strict=True)


def _positions(table: Table, column: Column | None, label_column: Column | None) -> tuple[int, int]:
    """Where the text is, and where the label."""
    if len(table.columns) < 2:
        raise WordspectraError(
            f"{table.path} has no labels: give each text one, after a tab or as {_PREFIX}NAME"
        )
    names = [name.lower() for name in table.columns]
    if label_column is not None:
        candidates = [table.position(label_column, "--label-column")]
    elif "label" in names:
        candidates = [names.index("label")]
    else:
        candidates = [place for place, name in enumerate(names) if name in _LABEL_NAMES]
    sizes = {place: sum(map(len, cells)) for place, cells in enumerate(table.sample) if any(cells)}
    if column is None and len(sizes) == 2 and not candidates:
        short, long = sorted(sizes, key=sizes.__getitem__)
        if 2 * sizes[short] < sizes[long]:
            return long, short
    if column is None and len(names) == 2 and len(candidates) == 1:
        return 1 - candidates[0], candidates[0]
    text = table.text_position(column)
    candidates = [place for place in candidates or range(len(names)) if place != text]
    if len(candidates) > 1:  # a column in which nothing repeats holds ids
        samples = {place: table.sample[place] for place in candidates}
        candidates = [
            p for p, cells in samples.items() if any(cells) and len({*cells}) < len(cells)
        ]
    if len(candidates) != 1:
        raise table.choice_error("does not say which column holds the label", "--label-column")
    return text, candidates[0]


def _read_lines(stream: Stream, kind: Kind) -> Iterable[LabelledText]:
    path, content = stream.name, b"".join(stream.utf8())
    numbered = enumerate(content.decode().split("\n"), 1)
    lines = {number: line.strip() for number, line in numbered if line.strip()}
    if not lines:
        raise WordspectraError(f"{path} is empty")
    if any(_PREFIX in line and _PREFIXED.search(line) for line in lines.values()):
        return [_fasttext_pair(line, f"{path}, line {number}") for number, line in lines.items()]
    fields = [[*line.split(maxsplit=1), ""] for line in lines.values()]
    tabbed = 2 * sum("\t" in line for line in lines.values()) > len(lines)
    if tabbed or not _are_labels(Counter(label for label, *_ in fields)):
        again = Stream(path, opener=lambda: io.BufferedReader(io.BytesIO(content)))
        return _read_table(again, kind, _NO_COLUMNS)
    return [(text, label) for label, text, *_ in fields]


def _are_labels(first_words: Counter[str]) -> bool:
    """Whether lines start with labels: unlike first words in prose, nearly all labels recur."""
    if any(separator in word for word in first_words for separator in ",;|"):
        return False
    lone = sum(count == 1 for count in first_words.values())
    return all(map(_NUMBER.fullmatch, first_words)) or lone <= first_words.total() // 100


def _fasttext_pair(line: str, where: str) -> LabelledText:
    labels = _PREFIXED.findall(line)
    if len(labels) != 1:
        raise WordspectraError(f"{where} has {len(labels)} {_PREFIX} words: give each text one")
    return _PREFIXED.sub("", line), labels[0]
