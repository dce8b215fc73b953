"""JSON as a stream of records: JSON Lines, an array, or one object that holds them."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from wordspectra.errors import WordspectraError
from wordspectra.formats.text.textfile import MAX_RECORD_CHARACTERS

_parse = json.JSONDecoder(strict=False).raw_decode
_BETWEEN = re.compile(r"[\s,]*")
_LONGEST_LITERAL = 12  # a pair of \uXXXX
_MANY_MEMBERS = 20


def is_json(start: str) -> bool:
    """Whether a file starts with an object or an array, and goes on, if at all, with another."""
    start = start.lstrip()
    if not re.match(r'\{\s*"|\[\s*[\[{"\d]', start):
        return False
    try:
        rest = start[_parse(start)[1] :].lstrip()
    except json.JSONDecodeError as error:
        return _ran_out(error) or start.startswith(('{"', '[{"'))
    except RecursionError:
        return False
    return rest[:1] in ("", start[0], ",")


def json_records(chunks: Iterable[str], name: str) -> Iterator[list[Any]]:
    """Batches of records, none of them empty, from text that is cut anywhere."""
    chunks = iter(chunks)
    start = next(chunks, "")
    in_array = _is_one_array(start.lstrip())
    chunks = chain([start.replace("[", " ", 1) if in_array else start], chunks)
    batches = filter(None, _values(chunks, name, in_array))
    first, second = next(batches, []), next(batches, [])
    if len(first) == 1 and not second and not in_array and isinstance(first[0], dict):
        first = _held_records(first[0])
    yield from filter(None, chain([first, second], batches))


def _is_one_array(start: str) -> bool:
    """As against a list of tokens on each line."""
    return start.startswith("[") and not re.match(r"\[.*\][ \t]*\n\s*\[", start)


def _ran_out(error: json.JSONDecodeError) -> bool:
    """Whether more text might have mended the error."""
    return error.msg.startswith("Unterminated") or error.pos >= len(error.doc) - _LONGEST_LITERAL


def _values(chunks: Iterator[str], name: str, in_array: bool) -> Iterator[list[Any]]:
    text, line, ended = "", 1, False
    while not ended:
        # A long record is parsed again each time that it has doubled, so the work stays linear.
        wanted = min(2 * len(text), MAX_RECORD_CHARACTERS)
        while len(text) <= wanted and not ended:
            chunk = next(chunks, None)
            text, ended = text + (chunk or ""), chunk is None
        records, done = [], 0
        while (done := _BETWEEN.match(text, done).end()) < len(text):  # type: ignore[union-attr]
            if in_array and text[done] == "]":
                in_array, done = False, done + 1
                continue
            try:
                record, end = _parse(text, done)
            except (ValueError, RecursionError) as error:
                if isinstance(error, json.JSONDecodeError) and _ran_out(error) and not ended:
                    break
                record = False
            if not isinstance(record, dict | list | str | None):
                line += text.count("\n", 0, done)
                raise WordspectraError(
                    f'{name}, line {line} is not a JSON object, such as {{"text": "..."}}: '
                    "mend it, or copy the file again if it was cut short"
                )
            records.append(record)
            done = end
        line += text.count("\n", 0, done)
        text = text[done:]
        if len(text) > MAX_RECORD_CHARACTERS:
            raise WordspectraError(
                f"{name}, line {line} starts a record longer than the limit of "
                f"{MAX_RECORD_CHARACTERS >> 20} MB: write JSON Lines, with a document a line"
            )
        yield records
    if in_array:
        raise WordspectraError(f"{name} is cut short, inside its array: copy or download it again")


def _held_records(whole: dict[str, Any]) -> list[Any]:
    """The records of a file that is one object: the ones that it holds, or else itself."""
    members = list(whole.values())
    lists = [m for m in members if isinstance(m, list) and m and isinstance(m[0], dict)]
    if lists and 2 * len(str(largest := max(lists, key=len))) > len(str(whole)):
        return largest
    if members and all(isinstance(member, dict) and "0" in member for member in members):
        # pandas writes a frame as columns, each of which maps row numbers to values.
        return [{name: column.get(row) for name, column in whole.items()} for row in members[0]]
    many = len(members) > _MANY_MEMBERS
    shapes = [tuple(member) for member in members if isinstance(member, dict)]
    if len(shapes) == len(members) > 1 and (many or len(set(shapes)) == 1):
        return [{"id": key, **member} for key, member in whole.items()]
    if many and all(isinstance(member, str) for member in members):
        return [{"id": key, "text": member} for key, member in whole.items()]
    return [whole]
