"""A range of the bytes of a plain UTF-8 file, so that several workers can share it."""

import os
import re
from collections.abc import Iterator
from typing import BinaryIO

from wordspectra.formats.text.textfile import READ_BYTES, as_utf8, open_stored

_LINE_END = re.compile(rb"\n|\r(?=[^\n])")
_BLANK_LINE = re.compile(rb"\n[ \t]*\r?\n|\r\r(?=[^\n])")
_GAP = re.compile(rb"[ \t]")
_LONGEST_WHOLE_LINE = 8 << 20
_OVERLAP = 256


def read_span(path: str, span: range, *, at_blank_lines: bool) -> Iterator[bytes]:
    """Each end of the span moves on to where the text may be cut, as its neighbour's does."""
    with open_stored(path) as file:
        size = file.seek(0, os.SEEK_END)

        def boundary(position: int) -> int:
            if position == 0:
                return 0
            if at_blank_lines:
                return _after(_BLANK_LINE, file, position, size) or size
            near = min(position + _LONGEST_WHOLE_LINE, size)
            line_end = _after(_LINE_END, file, position, near)
            if line_end or near == size:
                return line_end or size
            return _after(_GAP, file, position, size) or size

        start, end = boundary(span.start), boundary(span.stop)
        file.seek(start)
        pieces = (file.read(min(READ_BYTES, end - at)) for at in range(start, end, READ_BYTES))
        yield from as_utf8(pieces, f"{path} from byte {start}" if start else path)


def _after(mark: re.Pattern[bytes], file: BinaryIO, start: int, stop: int) -> int | None:
    """The position just after the first `mark` that starts between two others."""
    for position in range(start, stop, READ_BYTES):
        file.seek(position)
        if found := mark.search(file.read(READ_BYTES + _OVERLAP)):
            return position + found.end()
    return None
