"""Evaluation sets, by name or from a file whose content says which kind it is."""

import os
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from statistics import median
from typing import get_args

import numpy as np

from wordspectra.errors import WordspectraError
from wordspectra.evaluation import datasets
from wordspectra.evaluation.defaults import SetKind
from wordspectra.evaluation.item_sets import (
    AnalogySet,
    CategorySet,
    ItemSet,
    ListSet,
    PairSet,
    SentenceSet,
    SynonymSet,
)
from wordspectra.formats.sets.analogies import holds_analogies, parse_analogies
from wordspectra.formats.sets.pairs import is_rated, parse_pairs
from wordspectra.formats.sets.word_lists import Entry, WordList
from wordspectra.formats.sets.word_rows import (
    SAMPLE_LINES,
    Lines,
    item_rows,
    read_lines,
    separator_of,
)
from wordspectra.formats.text.textfile import ENCODING, STANDARD_INPUT
from wordspectra.runtime.outputs import PathLike

Sources = PathLike | Iterable[PathLike]
NAMED_SETS = tuple(name for name in datasets.NAMES if not datasets.splits(name))
_PHRASE_WORDS = 3  # where most items are longer than this, they are sentences


def load_sets(on: Sources, encoding: str = ENCODING, kind: SetKind | None = None) -> list[ItemSet]:
    """Read each named set or file once. `kind` overrides what the files' content suggests."""
    sources = [on] if isinstance(on, str | os.PathLike) else list(dict.fromkeys(on))
    if not sources:
        raise WordspectraError(f"--on needs a file, or one of {', '.join(NAMED_SETS)}")
    if kind not in (None, *get_args(SetKind)):
        raise WordspectraError(f"--kind must be one of {', '.join(get_args(SetKind))}")
    return [each for source in sources for each in _load(source, encoding, kind)]


def _load(source: PathLike, encoding: str, kind: SetKind | None) -> list[ItemSet]:
    name, path = os.fspath(source), source
    if source in NAMED_SETS:
        path, encoding, kind = datasets.dataset_path(name), ENCODING, None
    elif name != STANDARD_INPUT and name.replace("-", "").isalnum() and not Path(name).exists():
        raise WordspectraError(f"--on {name} is neither a file nor one of {', '.join(NAMED_SETS)}")
    lines = read_lines(path, encoding)
    match kind or _recognise(lines, path):
        case "analogies":
            return [AnalogySet(name, *parse_analogies(item_rows(lines), path))]
        case "categories":
            entries = WordList(lines, path).categories()
            return [CategorySet(name, ListSet.items_of(entries), entries)]
        case "synonyms":
            entries = WordList(lines, path).synonyms()
            items = ListSet.items_of(entries)
            return [
                SynonymSet(name, items, [*map(_without_names, entries)], other_stem=True),
                SynonymSet(name, items, entries, other_stem=False),
            ]
    pairs, ratings = parse_pairs(item_rows(lines), path)
    are_long = median(max(len(side.split()) for side in pair) for pair in pairs) > _PHRASE_WORDS
    are_sentences = kind == "sentences" if kind else are_long
    return [(SentenceSet if are_sentences else PairSet)(name, pairs, np.array(ratings))]


def _without_names(entry: Entry) -> Entry:
    """Among the synonyms of a word in lower case, one with a capital is a name."""
    if not "".join(entry.words).islower():
        return entry
    return Entry(entry.words, tuple(word for word in entry.related if word == word.lower()))


def _recognise(lines: Lines, path: PathLike) -> SetKind:
    start = dict(islice(lines.items(), SAMPLE_LINES))
    sample = WordList(start, path)
    if kind := sample.declared_kind():
        return kind
    rows = item_rows(start)
    # Such as a word, a tab, and three synonyms with spaces between them.
    has_two_columns = sample.separator != separator_of(start, 3)
    if holds_analogies(rows) and not has_two_columns:
        return "analogies"
    if is_rated(rows):
        return "pairs"
    words = WordList(lines, path)
    if kind := words.likely_kind():
        return kind
    if words.separator == " " and any(len(row.fields) == 4 for row in rows):
        return "analogies"  # whose reader names the line that is not one
    raise WordspectraError(
        f"cannot tell what {path} holds, as its lines are not two words and a score, nor the "
        "four words of an analogy: for a list of words, give --kind 'synonyms' or 'categories'"
    )
