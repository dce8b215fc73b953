"""Lists of synonyms and antonyms: matched to a vocabulary, and applied to its vectors."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array, triu

from wordspectra.arrays import Flags, Floats, Ints
from wordspectra.errors import WordspectraError
from wordspectra.evaluation.frequency import frequency_order, warn_if_unranked
from wordspectra.formats.sets.word_lists import Entry, read_synonyms
from wordspectra.linalg.norms import unit_rows
from wordspectra.refinement.retrofitting import attract, follow, pair_cosines, repel
from wordspectra.refinement.settings import WordGroups
from wordspectra.runtime.progress import stage
from wordspectra.runtime.threads import single_threaded_blas
from wordspectra.vectors.embeddings import Embeddings

_UNKNOWN_SHOWN = 5
_MOST_PAIRS = {"synonyms": 20_000_000, "antonyms": 200_000}


@dataclass(frozen=True)
class _Links:
    """The pairs of a list whose words both have vectors.

    Attributes:
        weights: (words, words) by frequency rank, symmetric. A pair weighs less in a large group
            than in a small one, and more for each line that holds it.
        unknown: The listed words that have no vector.
    """

    weights: csr_array
    unknown: list[str]

    def summary(self, before: Floats, after: Floats, threads: int | None) -> dict[str, Any]:
        pairs = triu(self.weights, format="coo")
        return {
            "pairs": pairs.nnz,
            "words": int(_linked(self.weights).sum()),
            "unknown": len(self.unknown),
            "unknown_examples": self.unknown[:_UNKNOWN_SHOWN],
            "before": float(pair_cosines(before, pairs, threads).mean()),
            "after": float(pair_cosines(after, pairs, threads).mean()),
        }


def read_entries(kind: str, groups: WordGroups, encoding: str) -> list[Entry]:
    """The lines of a list of "synonyms" or "antonyms"."""
    if isinstance(groups, str | os.PathLike):
        entries = read_synonyms(groups, encoding)
    elif isinstance(groups, Mapping):
        entries = [Entry((word,), _group(kind, related)) for word, related in groups.items()]
    else:
        entries = [Entry(words, words) for words in (_group(kind, group) for group in groups)]
    if kind == "antonyms":  # in `good, bad, evil`, the last two are not opposed
        entries = [
            Entry(words[:1], words[1:]) if words == related else Entry(words, related)
            for words, related in entries
        ]
    if sum(len(words) * len(related) for words, related in entries) > _MOST_PAIRS[kind]:
        raise WordspectraError(
            f"--{kind} pairs more words than the limit of {_MOST_PAIRS[kind]:,} pairs: check that "
            "each line is one group of words, or shorten the list"
        )
    return entries


def _group(kind: str, words: Iterable[str]) -> tuple[str, ...]:
    if isinstance(words, str):
        raise WordspectraError(f"each group of --{kind} must be a list of words, not {words!r}")
    return tuple(words)


def apply_lists(
    vectors: Embeddings, lists: Mapping[str, list[Entry]], threads: int | None
) -> tuple[Floats, Flags, dict[str, Any]]:
    """The new matrix, in which each vector keeps its length; the rows that are in a pair; and a
    summary of each list."""
    warn_if_unranked(vectors, "it is not known which word of a pair is the rarer")
    order = frequency_order(vectors)
    links = {kind: _find_links(kind, entries, vectors, order) for kind, entries in lists.items()}
    pairs = {kind: each.weights for kind, each in links.items()}
    if len(pairs) == 2:  # a pair that is in both lists is opposed
        pairs["synonyms"] = pairs["synonyms"] - pairs["synonyms"] * pairs["antonyms"].sign()
    before = after = unit_rows(vectors.matrix[order])
    listed = np.zeros(len(vectors), np.bool_)
    with single_threaded_blas(), stage("Applying lists", len(pairs), "lists") as advance:
        for kind, move in (("synonyms", attract), ("antonyms", repel)):
            if kind in pairs and pairs[kind].nnz:
                linked = _linked(pairs[kind])
                earlier, after = after, move(after, pairs[kind], threads)
                follow(earlier, after, linked, threads)
                listed[order[linked]] = True
                advance(1)
    summaries = {kind: each.summary(before, after, threads) for kind, each in links.items()}
    matrix = after[np.argsort(order)]
    matrix *= np.linalg.norm(vectors.matrix, axis=1, keepdims=True)
    return matrix, listed, summaries


def _linked(weights: csr_array) -> Flags:
    return np.diff(weights.indptr) > 0


def _find_links(kind: str, entries: list[Entry], vectors: Embeddings, order: Ints) -> _Links:
    """Match a list to `vectors`, by the rules of any other look-up. A guess does not count."""
    words = list(dict.fromkeys(chain.from_iterable(chain.from_iterable(entries))))
    row_of = dict(zip(words, vectors.rows(words).tolist(), strict=True))
    has_vector = np.append(vectors.matrix.any(axis=1), False)  # row -1 is a word that has none

    def members(groups: list[tuple[str, ...]]) -> csr_array:
        lines = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        rows = np.array([row_of[word] for group in groups for word in group], np.int64)
        known = has_vector[rows]
        cells = np.ones(known.sum(), np.float32), (lines[known], rows[known])
        return csr_array(cells, (len(groups), len(vectors))).sign()[:, order]

    left, right = members([e.words for e in entries]), members([e.related for e in entries])
    partners = np.maximum(np.minimum(left.sum(axis=1), right.sum(axis=1)) - 1, 1)
    weights = left.T @ diags_array(partners**-0.5) @ right
    weights = csr_array(weights.maximum(weights.T) - diags_array(weights.diagonal()))
    if not weights.nnz:
        example = f" (such as {words[0]!r})" if words else ""
        raise WordspectraError(
            f"no line of --{kind} has two words that these vectors know{example}: give a list in "
            "their language, with commas or tabs between the words"
        )
    return _Links(weights, [word for word in words if not has_vector[row_of[word]]])
