"""Vectors as text, a word and its numbers on each line: word2vec with a header, GloVe without."""

import codecs
import io
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice, takewhile
from typing import BinaryIO

import numpy as np

from wordspectra.arrays import Floats
from wordspectra.errors import WordspectraError, warn
from wordspectra.formats.text.textfile import whole_lines
from wordspectra.formats.vectors.data import (
    MAX_DIM,
    MAX_LINE_BYTES,
    MAX_WORD_BYTES,
    VectorData,
    check_dim,
    checked,
    cut_short,
    spaceless,
    word_too_long,
)
from wordspectra.formats.vectors.text_layouts import (
    check_dense,
    column_names_length,
    is_number,
    plain_words,
)
from wordspectra.runtime.atomic import PathLike
from wordspectra.runtime.progress import stage
from wordspectra.runtime.threads import blocks, ordered_map

HEADER = re.compile(rb"\s*+(\d{1,30})[ \t]+(\d{1,30})[ \t]*+(?:\r\n?|\n|\Z)")
_LINE = re.compile(rb"[^\n]+")
_SAMPLE_LINES = 25
_WRITE_VALUES = 1 << 20


def read_text_vectors(pieces: Iterable[bytes], path: PathLike, limit: int | None) -> VectorData:
    """Read UTF-8 `pieces` with LF, cut anywhere. A line's last `dim` fields are its numbers."""
    chunks = whole_lines(chain(pieces, [b"\n"]), path, MAX_LINE_BYTES)
    start = next(chunks, b"")
    count, dim, end = _read_header(start, path)
    line, start = 1 + start.count(b"\n", 0, end), start[end:]
    check_dim(dim, path)
    words: list[str] = []
    values = bytearray()
    first_rows, first_lines = [], []
    # Under a limit nothing is read ahead: what lies beyond it may be damaged.
    attempts = ordered_map(
        lambda chunk: (chunk, _parse_plain(chunk, dim)), chain([start], chunks), 1 if limit else 2
    )
    for chunk, plain in attempts:
        wanted = None if limit is None else limit - len(words)
        lines: list[int] | range
        if plain is None:
            chunk_words, matrix, lines = _parse_lines(chunk, dim, wanted, path, line)
            line += chunk.count(b"\n")
        else:
            chunk_words, matrix = plain
            lines = range(line, line + len(chunk_words))
            line = lines.stop
        first_rows.append(len(words))
        first_lines.append(lines)
        words += chunk_words[:wanted]
        values += matrix[:wanted].data
        if len(words) == limit:
            break
    if count is not None and len(words) != limit:
        if len(words) < count:
            raise cut_short(path, count, len(words))
        if words[count:] not in ([], ["<unk>"]):  # GloVe's header leaves out its last row
            warn(
                f"{path} holds {len(words):,} words, not the {count:,} in its header; all are read"
            )

    def place(number: int) -> str:
        chunk = bisect_right(first_rows, number - 1) - 1
        return f"line {first_lines[chunk][number - 1 - first_rows[chunk]]}"

    matrix = np.frombuffer(values, np.float32).reshape(-1, dim)
    return checked(plain_words(words, path), matrix, path, place)


def _read_header(start: bytes, path: PathLike) -> tuple[int | None, int, int]:
    """The number of words if a header gives it, the dimensions, and where the first row starts."""
    header = HEADER.match(start)
    end = header.end() if header else 0
    check_dense(start[end:], path)
    usual = _usual_dim(start[end:])
    if header:
        count, dim = int(header[1]), int(header[2])
        if count > 1 and usual > dim:
            raise WordspectraError(
                f"{path} has {usual} numbers a line, but its header says {dim}: mend the header"
            )
        return count, dim, end
    if not start.strip():
        raise WordspectraError(f"{path} is empty")
    if not usual:
        example = start.strip().split(b"\n", 2)[:2][-1][:60].decode(errors="replace")
        raise WordspectraError(
            f"{path} is not a file of vectors: each line should hold a word and then its numbers, "
            f"with spaces or tabs between them and a point for decimals, unlike {example!r}"
        )
    return None, usual, column_names_length(start, usual)


def _usual_dim(text: bytes) -> int:
    """How many numbers most of the first lines end in."""
    votes: Counter[int] = Counter()
    for line in islice(_LINE.finditer(text), _SAMPLE_LINES):
        if fields := line[0].rsplit(None, MAX_DIM + 1)[:0:-1]:
            numbers = sum(1 for _ in takewhile(is_number, fields))
            is_scored_pair = numbers == 1 < len(fields)
            votes[0 if is_scored_pair else numbers] += 1
    return max(votes, key=lambda dim: (votes[dim], dim > 0), default=0)


def _parse_lines(
    chunk: bytes, dim: int, limit: int | None, path: PathLike, first_line: int
) -> tuple[list[str], Floats, list[int]]:
    """The first `limit` words of lines of any shape, their vectors, and their line numbers."""
    words: list[str] = []
    rows, numbers = [], []
    for number, line in enumerate(chunk.split(b"\n"), first_line):
        if len(words) == limit:
            break
        if line and not line.isspace():
            word, row = _parse_line(line, dim, path, number)
            words.append(word)
            rows.append(row)
            numbers.append(number)
    return words, np.array(rows, np.float32), numbers


def _parse_plain(chunk: bytes, dim: int) -> tuple[list[str], Floats] | None:
    """Parse in bulk, or give None if any line needs a closer look."""
    import polars as pl

    first = chunk[: chunk.find(b"\n")]
    padded = first.endswith(b" ")  # as fastText and word2vec write it
    if first.count(b" ") != dim + padded or chunk.startswith(codecs.BOM_UTF8):
        return None
    numbers = [str(column) for column in range(dim)]
    schema = {"word": pl.String} | dict.fromkeys(numbers, pl.Float32)
    try:
        table = pl.read_csv(
            b"\n" + chunk,  # or polars may take the first word for a mark of compression
            separator=" ",
            quote_char=None,
            has_header=False,
            skip_lines=1,
            schema=schema | ({"padding": pl.String} if padded else {}),
        )
    except pl.exceptions.PolarsError:
        return None
    words = table["word"]
    if (
        table.null_count().row(0) != (0,) * (dim + 1) + (len(table),) * padded
        or (words.str.len_bytes() > MAX_WORD_BYTES).any()
    ):
        return None
    return words.to_list(), table.select(numbers).to_numpy(order="c")


def _parse_line(line: bytes, dim: int, path: PathLike, number: int) -> tuple[str, Floats]:
    spelt, *fields = line.rsplit(None, dim)
    if len(fields) == dim - 1 and line.startswith(b" ") and is_number(spelt):
        spelt, fields = line[: line.index(spelt.lstrip()) - 1], [spelt, *fields]  # a blank word
    else:
        spelt = spelt.lstrip(b" \t")
    if len(spelt) > MAX_WORD_BYTES:
        raise word_too_long(path, f"line {number}")
    word = spelt.decode("utf-8", "surrogateescape")
    where = f"{path}, line {number}"
    if len(fields) < dim and not any(map(is_number, fields)):
        raise WordspectraError(
            f"{where}: it holds no numbers; remove it if it is a title or a comment, "
            f"or write its {dim} numbers with spaces between them and a point for decimals"
        )
    if len(fields) < dim:
        raise WordspectraError(
            f"{where}: {word[:80]!r} has {len(fields)} numbers, not {dim}; "
            "mend that line, or copy the file again if it is cut short"
        )
    if re.search(r"[ \t]-?\d+\.\d{3,}(e-?\d+)?$", word):
        raise WordspectraError(f"{where}: it has more than {dim} numbers; mend it or the header")
    if "\t" in word and line.strip().count(b"\t") > dim:
        raise WordspectraError(f"{where}: it has more columns than a word and {dim} numbers")
    try:
        with np.errstate(over="ignore"):
            return word, np.array(fields, np.float64).astype(np.float32)
    except ValueError:
        field = next(field for field in fields if not is_number(field)).decode(errors="replace")
        raise WordspectraError(
            f"{where}: {field[:40]!r} is not a number; a word and {dim} numbers are expected"
        ) from None


def write_text_vectors(file: BinaryIO, data: VectorData, header: bool) -> None:
    words = spaceless(data.word_list())
    if header:
        file.write(b"%d %d\n" % data.matrix.shape)
    elif words[0].startswith("\ufeff"):
        file.write(codecs.BOM_UTF8)  # or the word's first character would be taken for one
    write_numbers(file, data.rows(), " ", words)


def write_numbers(
    file: BinaryIO, matrix: Floats, separator: str, words: Sequence[str] | None = None
) -> None:
    """A line for each row, after its word if given, in the fewest digits that read back exactly."""
    import polars as pl

    first_column = None if words is None else pl.Series("word", words, pl.String)

    def as_text(block: slice) -> memoryview:
        table = pl.DataFrame(matrix[block], orient="row")
        if first_column is not None:
            table.insert_column(0, first_column[block])
        text = io.BytesIO()
        table.write_csv(text, include_header=False, separator=separator, quote_style="never")
        return text.getbuffer()

    # polars has its own threads; two here keep it busy while the last block is being written.
    parts = blocks(len(matrix), max(_WRITE_VALUES // matrix.shape[1], 1))
    with stage("Writing vectors", len(matrix), "words") as advance:
        for part, text in zip(parts, ordered_map(as_text, parts, 2), strict=True):
            file.write(text)
            advance(part.stop - part.start)
