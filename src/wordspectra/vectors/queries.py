"""From what a caller asks about to the vectors to search with."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from wordspectra.arrays import Floats, Ints
from wordspectra.errors import WordspectraError
from wordspectra.linalg.norms import unit_rows
from wordspectra.vectors.neighbor_lists import Neighbors, guess_note, unknown_note, zero_note
from wordspectra.vectors.suggestions import suggest
from wordspectra.vectors.word_matching import as_words, is_word
from wordspectra.vectors.word_table import WordTable


@dataclass(frozen=True)
class Queries:
    """Unit vectors to search with, (queries, dim); zero for one that has nothing to go on.

    Attributes:
        left_out: Shape (2, pairs): queries, and a row that each must not find.
        marked: For each query that there is something to say about, an empty result that says it.
        warnings: What the caller must be told, as it did not ask for it.
    """

    vectors: Floats
    left_out: Ints = field(default_factory=lambda: np.empty((2, 0), np.int64))
    marked: dict[int, Neighbors] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def parse(table: WordTable, query: Any, together: bool, skip_unknown: bool) -> tuple[Queries, bool]:
    """The queries in an argument of `nearest`, and whether it is one rather than a list of them."""
    if is_word(query):
        return of_words(table, [as_words(query)], skip_unknown), True
    if hasattr(query, "columns"):  # a data frame would give the names of its columns
        query = np.asarray(query)
    items = list(query) if isinstance(query, Iterable) else [query]
    if all(map(is_word, items)) and (together or not _is_vector_of_integers(items, table)):
        words = as_words(items)
        groups = [words] if together else [[word] for word in words]
        return of_words(table, groups, skip_unknown), together
    if together:
        return of_words(table, list(map(as_words, items)), skip_unknown), False
    try:
        vectors = np.asarray(items, np.float32)
    except TypeError, ValueError:
        vectors = np.empty(0, np.float32)
    if vectors.ndim > 2 or vectors.shape[-1] != table.dim or not np.isfinite(vectors).all():
        raise WordspectraError(
            f"a query must be a word, or {table.dim} finite numbers; "
            "for lists of words that are each one query, give --together"
        )
    unit = unit_rows(vectors.reshape(-1, table.dim))
    zeros = np.count_nonzero(~unit.any(axis=1))
    warnings = ["a query's vector is zero, so nothing is near it"] * zeros
    return Queries(unit, warnings=warnings), vectors.ndim == 1


def of_words(
    table: WordTable,
    groups: Sequence[Sequence[str]],
    skip_unknown: bool = False,
    signs: Sequence[int] | None = None,
) -> Queries:
    """A query for each group: the sum of its words' unit vectors, each times its sign."""
    words = list(chain.from_iterable(groups))
    owners = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    marked: dict[int, Neighbors] = defaultdict(Neighbors)
    if skip_unknown:
        known = table.rows(words) >= 0
        for place in np.flatnonzero(~known).tolist():
            marked[owners[place]].passed_over[words[place]] = unknown_note(words[place])
        words, owners = [words[place] for place in np.flatnonzero(known)], owners[known]
    vectors, rows = table.look_up(words)
    vectors, warnings = unit_rows(vectors), []
    for place in np.flatnonzero(rows < 0).tolist():
        word, result = words[place], marked[owners[place]]
        result.guessed[word] = suggest(word, table.vocabulary)
        warnings.append(guess_note(word, result.guessed[word]))
    zeros = np.flatnonzero(~vectors.any(axis=1)).tolist()
    for place in zeros:
        marked[owners[place]].passed_over[words[place]] = zero_note(words[place])
        warnings.append(zero_note(words[place]))
    if signs is not None:  # without one of its terms, the sum would answer another question
        vectors *= np.array(signs, np.float32)[:, None] * (not zeros)
    sums = np.zeros((len(groups), table.dim), np.float32)
    present, starts = np.unique(owners, return_index=True)
    sums[present] = np.add.reduceat(vectors, starts)
    return Queries(unit_rows(sums), np.stack([owners, rows])[:, rows >= 0], dict(marked), warnings)


def _is_vector_of_integers(items: list[Any], table: WordTable) -> bool:
    """Integers are ids, unless they are as many as the dimensions and none is a known id."""
    return (
        len(items) == table.dim
        and not any(isinstance(item, str) for item in items)
        and bool(table.rows(items).max() < 0)
    )
