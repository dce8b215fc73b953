"""Evaluation sets, by name or from a file."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from wordspectra.arrays import Flags, Floats, Ints
from wordspectra.errors import WordspectraError
from wordspectra.evaluation import datasets
from wordspectra.formats.sets.analogies import holds_analogies, parse_analogies
from wordspectra.formats.sets.pairs import parse_pairs
from wordspectra.formats.sets.word_rows import item_rows, read_lines
from wordspectra.formats.text.textfile import ENCODING, STANDARD_INPUT
from wordspectra.runtime.atomic import PathLike

Sources = PathLike | Iterable[PathLike]
NAMED_SETS = tuple(name for name in datasets.NAMES if not datasets.splits(name))
HALVES = ("semantic", "syntactic")


@dataclass(frozen=True)
class PairSet:
    name: str
    items: list[tuple[str, ...]]
    ratings: Floats


@dataclass(frozen=True)
class AnalogySet:
    name: str
    items: list[tuple[str, ...]]
    sections: list[str]

    @cached_property
    def targets(self) -> Ints:
        """A number for the last two words of each question, which many questions share."""
        numbers: dict[tuple[str, ...], int] = {}
        return np.array([numbers.setdefault(item[2:], len(numbers)) for item in self.items])

    def parts(self) -> dict[str, Flags]:
        """The questions of each section, and of the two halves where some are named `gram…`."""
        sections = np.array(self.sections, object)
        syntactic = np.array([section.startswith("gram") for section in self.sections])
        parts = {name: sections == name for name in dict.fromkeys(self.sections) if name}
        if syntactic.any() and not syntactic.all():
            return dict(zip(HALVES, (~syntactic, syntactic), strict=True)) | parts
        return parts


ItemSet = PairSet | AnalogySet


def load_sets(on: Sources, encoding: str = ENCODING) -> list[ItemSet]:
    """Read each named set or file once. The content says which kind it is."""
    sources = [on] if isinstance(on, str | os.PathLike) else list(dict.fromkeys(on))
    if not sources:
        raise WordspectraError(f"--on needs a file, or one of {', '.join(NAMED_SETS)}")
    return [_load_set(source, encoding) for source in sources]


def _load_set(source: PathLike, encoding: str) -> ItemSet:
    name, path = os.fspath(source), source
    if source in NAMED_SETS:
        path, encoding = datasets.dataset_path(name), ENCODING
    elif name != STANDARD_INPUT and name.replace("-", "").isalnum() and not Path(name).exists():
        raise WordspectraError(f"--on {name} is neither a file nor one of {', '.join(NAMED_SETS)}")
    rows = item_rows(read_lines(path, encoding))
    if holds_analogies(rows):
        return AnalogySet(name, *parse_analogies(rows, path))
    pairs, ratings = parse_pairs(rows, path)
    return PairSet(name, pairs, np.array(ratings))
