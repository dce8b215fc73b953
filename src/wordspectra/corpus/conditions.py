"""The conditions of `--where`. They are parsed, and never run as code."""

import math
import operator
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from wordspectra.arrays import Flags
from wordspectra.corpus.pieces import Value
from wordspectra.errors import WordspectraError

_ORDERS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_QUOTED = r""""[^"]*"|'[^']*'|`[^`]*`"""
_START = rf"\s*({_QUOTED}|[^=!<>~\"`]+?)\s*(==|!=|<=|>=|[=<>~])"
_COMPARISON = re.compile(rf"{_START}\s*({_QUOTED}|[^=!<>~\s][^=<>]*?)\s*")
_FORM = (
    "write a column, one of = != < <= > >= ~ (contains) and a value, as in 'year>=1880', "
    "and join conditions with 'and' or 'or'"
)
_LISTED = 20


def matching(condition: str, column: Callable[[str], Sequence[Value]]) -> Flags:
    """Which documents meet a condition. `column` gives their values, or lists the columns."""
    alternatives = [
        np.logical_and.reduce([_compared(part, column) for part in _split(either, "and", "&")])
        for either in _split(condition, "or", r"\|")
    ]
    return np.logical_or.reduce(alternatives)


def _split(condition: str, word: str, sign: str) -> list[str]:
    """Cut only where a comparison follows: `title=Pride and Prejudice` is one condition."""
    joiner = rf"(?:\s{word}\s|{sign}+)"
    quoted = rf"(?<![^\s=<>~])(?:{_QUOTED})"
    cuts = re.compile(rf"{quoted}|({joiner})(?=(?:(?!\s(?:and|or)\s)[^&|])*?[=<>~])", re.IGNORECASE)
    edges = [edge for match in cuts.finditer(condition) if match[1] for edge in match.span()]
    edges = [0, *edges, len(condition)]
    return [condition[start:stop] for start, stop in zip(edges[::2], edges[1::2], strict=True)]


def _compared(comparison: str, column: Callable[[str], Sequence[Value]]) -> Flags:
    parts = _COMPARISON.fullmatch(comparison)
    if parts is None:
        raise WordspectraError(f"--where {comparison.strip()!r} is not a condition: {_FORM}")
    name, sign, wanted = (p[1:-1] if re.fullmatch(_QUOTED, p) else p for p in parts.groups())
    values = column(name)
    present = {value for value in values if value is not None}
    if sign in _ORDERS:
        matches = _in_order(present, _ORDERS[sign], wanted)
    elif sign == "~":
        matches = {value for value in present if wanted.casefold() in str(value).casefold()}
    else:
        matches = present & {wanted, _number(wanted)}
    if matches is None or not (matches or sign in _ORDERS):
        listed = choices(name, values, like=wanted)
        raise WordspectraError(f"--where {comparison.strip()!r}: no such value; {listed}")
    if sign == "!=":
        matches = present - matches
    return np.fromiter(map(matches.__contains__, values), bool, len(values))


def _in_order(values: set[Any], order: Callable[[Any, Any], bool], bound: str) -> set[Any] | None:
    """As numbers where both sides have them, or else as text. None if neither makes sense."""
    numbers = {value: number for value in values if (number := _number(value)) is not None}
    if numbers and (limit := _number(bound)) is not None:
        return {value for value, number in numbers.items() if order(number, limit)}
    if 2 * len(numbers) > len(values):
        return None
    return {value for value in values if order(str(value), bound)}


def _number(value: Any) -> float | None:
    if not isinstance(value, str):
        return value
    for kind in (int, float):
        try:
            return number if math.isfinite(number := kind(value)) else None
        except ValueError, OverflowError:
            continue
    return None


def choices(name: str, values: Sequence[Value], like: str = "") -> str:
    """What a column holds, for a message. Of many, those that contain `like`, or the commonest."""
    counts: Counter[Any] = Counter(value for value in values if value is not None)
    if len(counts) > _LISTED and not isinstance(next(iter(counts)), str):
        return f"{name} runs from {min(counts)} to {max(counts)}"
    common = [value for value, _ in counts.most_common()]
    alike = [value for value in common if like.casefold() in str(value).casefold()]
    listed = sorted((alike if alike and len(common) > _LISTED else common)[:_LISTED])
    more = f" and {len(counts) - len(listed):,} more" if len(counts) > len(listed) else ""
    return f"{name} has {', '.join(map(repr, listed)) or 'no values'}{more}"
