"""A task's examples: from a named set, a file, or Python lists."""

import os
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordspectra.errors import WordspectraError, warn
from wordspectra.evaluation.datasets import dataset_path, is_named, splits
from wordspectra.formats.sets.conll import Document, Sentence, read_conll
from wordspectra.formats.sets.entity_tags import mentions_of, standard_tags
from wordspectra.formats.sets.labelled import LabelledText, clean_label, read_labelled
from wordspectra.formats.text.table import Column
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.runtime.outputs import PathLike
from wordspectra.tasks.defaults import Task

Source = PathLike | Iterable[tuple[Any, Any]]

_TASK_OF_SET = {"wnut17": "ner", "sst2": "sentiment", "imdb": "sentiment"}
_DEV_SHARE, _MOST_DEV = 0.1, 1000
_FEWEST_DOCUMENTS = 100


@dataclass(frozen=True)
class Sets:
    """A task's examples, with the `labels` of those for training and the `files` that were read."""

    task: Task
    train: list[Any]
    dev: list[Any] | None
    test: list[Any] | None
    labels: set[str]
    files: tuple[PathLike, ...]


@dataclass(frozen=True)
class Reader:
    task: Task
    column: Column | None = None
    label_column: Column | None = None
    header: bool | None = None
    encoding: str = ENCODING

    def read_sets(self, train: Source, dev: Source | None, test: Source | None) -> Sets:
        """Read and check all three. A named training set brings the splits that are not given."""
        own = splits(train) if isinstance(train, str) else ()
        sources = {"train": train, "dev": dev, "test": test}
        found = {
            split: self._read(train if source is None else source, split)
            for split, source in sources.items()
            if source is not None or split in own
        }
        labels = _checked_labels(self.task, **found)
        files = tuple(path for path in sources.values() if isinstance(path, str | os.PathLike))
        return Sets(self.task, found["train"], found.get("dev"), found.get("test"), labels, files)

    def _read(self, source: Source, split: str) -> list[Any]:
        if not isinstance(source, str | os.PathLike):
            return self._from_pairs(source, split)
        if isinstance(source, str) and is_named(source):
            if _TASK_OF_SET.get(source) != self.task:
                names = ", ".join(n for n, task in _TASK_OF_SET.items() if task == self.task)
                raise WordspectraError(f"{source} is not a set for {self.task}: try {names}")
            return Reader(self.task)._read(dataset_path(source, split), split)
        if self.task == "sentiment":
            return read_labelled(
                source,
                split=split,
                column=self.column,
                label_column=self.label_column,
                header=self.header,
                encoding=self.encoding,
            )
        return read_conll(
            source,
            column=_column_number(self.column, "--column"),
            label_column=_column_number(self.label_column, "--label-column"),
            encoding=self.encoding,
        )

    def _from_pairs(self, pairs: Iterable[tuple[Any, Any]], split: str) -> list[Any]:
        examples = []
        for number, pair in enumerate(pairs):
            convert = _tagged if self.task == "ner" else _labelled
            example = convert(*pair) if isinstance(pair, tuple | list) and len(pair) == 2 else None
            if example is None:
                form = "(tokens, a tag for each)" if self.task == "ner" else "(text, label)"
                raise WordspectraError(f"item {number} of {split} is not a pair {form}")
            examples.append(example)
        if not examples:
            raise WordspectraError(f"{split} holds no examples")
        return _documents(examples, split) if self.task == "ner" else examples


def _column_number(column: Column | None, option: str) -> int | None:
    if column is not None and not (str(column).isdecimal() and int(column) > 0):
        raise WordspectraError(f"{option} must be a number from 1 for a CoNLL file, not {column}")
    return None if column is None else int(column)


def _tagged(tokens: Any, tags: Any) -> tuple[list[str], list[str]] | None:
    if not all(isinstance(part, Iterable) and not isinstance(part, str) for part in (tokens, tags)):
        return None
    tokens, tags = list(map(str, tokens)), list(map(str, tags))
    return (tokens, tags) if 0 < len(tokens) == len(tags) else None


def _documents(tagged: list[Any], split: str) -> list[Document]:
    found = Counter(tag for _, tags in tagged for tag in tags)
    standard = standard_tags(found)
    if strays := found.keys() - standard.keys():
        raise WordspectraError(
            f"{min(strays)!r} in {split} is not an entity tag, such as O, B-PER or I-PER"
        )
    return [[Sentence(tokens, mentions_of([standard[t] for t in tags]))] for tokens, tags in tagged]


def _labelled(text: Any, label: Any) -> LabelledText | None:
    missing = label is None or label != label or not str(label).strip()
    return (text, clean_label(str(label))) if isinstance(text, str) and not missing else None


def _labels_in(example: Document | LabelledText) -> frozenset[str]:
    if isinstance(example, tuple):
        return frozenset(example[1:])
    return frozenset(kind for sentence in example for *_, kind in sentence.mentions)


def _checked_labels(task: Task, train: Sequence[Any], **others: Sequence[Any]) -> set[str]:
    """Refuse labels that cannot be learnt, and point out those that training never sees."""
    known = set[str]().union(*map(_labels_in, train))
    if task == "ner" and not known:
        raise WordspectraError("every training tag is O: give sentences that hold entities")
    if task == "sentiment" and len(known) < 2:
        raise WordspectraError(
            f"every training text has the label {min(known)!r}: give two or more"
        )
    if task == "sentiment" and len(known) > max(20, len(train) / 2):
        raise WordspectraError(
            f"{len(train):,} training texts have {len(known):,} different labels: "
            "name the right column with --label-column"
        )
    spellings: dict[str, str] = {}
    for label in sorted(known):
        if (other := spellings.setdefault(label.lower().rstrip("."), label)) != label:
            raise WordspectraError(
                f"the labels {other!r} and {label!r} are spelt almost alike: use one"
            )
    for split, examples in others.items():
        found = set[str]().union(*map(_labels_in, examples))
        new = ", ".join(sorted(found - known)[:5])
        if new and found.isdisjoint(known):
            raise WordspectraError(
                f"the labels in {split} ({new}) are not those in train "
                f"({', '.join(sorted(known)[:5])}): use the same names in both"
            )
        if new:
            warn(f"{split} has labels that train lacks, which count as misses: {new}")
    return known


def hold_out(examples: list[Any], random: np.random.Generator) -> tuple[list[Any], list[Any]]:
    """Split off a dev set with the same mix of labels. A tiny set has to serve as its own."""
    if isinstance(examples[0], list) and len(examples) < _FEWEST_DOCUMENTS:
        examples = [[sentence] for document in examples for sentence in document]
    share = min(_DEV_SHARE, _MOST_DEV / len(examples))
    groups: defaultdict[Hashable, list[int]] = defaultdict(list)
    for place in random.permutation(len(examples)).tolist():
        groups[_labels_in(examples[place])].append(place)
    held = {place for group in groups.values() for place in group[: int(share * len(group))]}
    train = [example for place, example in enumerate(examples) if place not in held]
    return train, [examples[place] for place in sorted(held)] or train
