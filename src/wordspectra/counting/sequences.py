"""Which sequences of words get vectors: all frequent ones, collocations, or a given list.

Sequences grow a word at a time. Counting the next word after each sequence of one length, against
the whole vocabulary, gives the counts of every sequence of the next length.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from wordspectra.arrays import Ints
from wordspectra.corpus.encoded import Corpus
from wordspectra.counting.cooccurrences import Sequences, count, count_occurrences
from wordspectra.counting.targets import LONGEST_SEQUENCE
from wordspectra.counting.window import Window
from wordspectra.errors import WordspectraError
from wordspectra.linalg.sparse import CountRows
from wordspectra.runtime.threads import blocks
from wordspectra.vectors.vocabulary import Vocabulary

JOINER = "_"
_NAMED_AT_ONCE = 8192
_BYTES_PER_ROW = 200  # of a count: a word and its table, or a sequence and its trie


def frequent_sequences(
    corpus: Corpus,
    vocabulary: Vocabulary,
    *,
    longest: int,
    min_count: int,
    min_association: float = -np.inf,
) -> Sequences:
    """The sequences of 2 to `longest` words that occur `min_count` times, shortest first.

    Args:
        min_association: The least normalised pointwise mutual information (Bouma 2009) between a
            sequence's last word and the rest: 0 is chance, and 1 is never apart.
    """
    assert vocabulary.counts is not None
    window = Window(contexts=len(vocabulary))
    word_counts = corpus.workers.share(vocabulary.counts)
    level = Sequences(np.arange(len(vocabulary), dtype=np.int32)[:, None], vocabulary.counts)
    numbers: list[Ints] = [np.empty((0, longest), np.int32)]
    counts = [np.empty(0, np.int64)]
    for _ in range(longest - 1):
        if not len(level.counts):
            break
        so_far = (8 * longest + 16) * sum(map(len, counts))
        corpus.workers.reserve(so_far + _BYTES_PER_ROW * (len(vocabulary) + len(level.counts)))
        following = count(corpus, vocabulary, window, sequences=level)
        limits = (corpus.word_count, min_count, min_association)
        calls = [
            (block, rows.start, level.counts[rows], word_counts, *limits)
            for block, rows in zip(following.blocks, following.rows, strict=True)
        ]
        starts, last_words, found = np.hstack(list(corpus.workers.fetch(_extensions, calls)))
        level = Sequences(
            np.column_stack([level.numbers[starts], last_words.astype(np.int32)]), found
        )
        numbers.append(_padded(level.numbers, longest))
        counts.append(found)
        del following, calls
    return Sequences(np.vstack(numbers), np.concatenate(counts))


def given_sequences(
    phrases: Iterable[Sequence[str]], corpus: Corpus, vocabulary: Vocabulary
) -> Sequences:
    """From distinct phrases, each a sequence of words that need not be in the vocabulary."""
    phrases = list(phrases)
    longest = max(map(len, phrases), default=1)
    check_length(longest, "a phrase")
    words = list(dict.fromkeys(word for phrase in phrases for word in phrase))
    word_numbers, new_words = _numbers(words, vocabulary)
    number_of = dict(zip(words, word_numbers.tolist(), strict=True))
    numbers = np.full((len(phrases), longest), -1)
    for row, phrase in zip(numbers, phrases, strict=True):
        row[: len(phrase)] = [number_of[word] for word in phrase]
    sequences = Sequences(numbers, np.ones(len(phrases), np.int64), new_words)
    return replace(sequences, counts=count_occurrences(corpus, vocabulary, sequences))


def joined_sequences(parts: list[Sequences]) -> Sequences:
    """All those that occur, commonest first. Only the last part may have new words."""
    longest = max(part.numbers.shape[1] for part in parts)
    numbers = np.vstack([_padded(part.numbers, longest) for part in parts])
    counts = np.concatenate([part.counts for part in parts])
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return Sequences(numbers, counts, parts[-1].new_words).at(order)


def renumbered(sequences: Sequences, vocabulary: Vocabulary, fewer: Vocabulary) -> Sequences:
    """For a vocabulary that has lost some words. Those become new words."""
    if len(fewer) == len(vocabulary):
        return sequences
    numbers, new_words = _numbers([*vocabulary.words, *sequences.new_words], fewer)
    return Sequences(np.append(numbers, -1)[sequences.numbers], sequences.counts, new_words)


def sequence_names(sequences: Sequences, vocabulary: Vocabulary, joiner: str = JOINER) -> list[str]:
    words = [*vocabulary.words, *sequences.new_words]
    spans = blocks(len(sequences.counts), _NAMED_AT_ONCE)
    rows = chain.from_iterable(sequences.numbers[span].tolist() for span in spans)
    return [joiner.join([words[n] for n in row if n >= 0]) for row in rows]


def check_length(length: int, name: str) -> None:
    if not 1 <= length <= LONGEST_SEQUENCE:
        raise WordspectraError(f"{name} must be 1 to {LONGEST_SEQUENCE} words long, not {length}")


def _numbers(words: list[str], vocabulary: Vocabulary) -> tuple[Ints, list[str]]:
    """The number of each distinct word, and the new words, which are numbered after the others."""
    numbers = vocabulary.rows(words)
    new = np.flatnonzero(numbers < 0)
    numbers[new] = len(vocabulary) + np.arange(len(new))
    return numbers, [words[place] for place in new.tolist()]


def _padded(numbers: Ints, width: int) -> Ints:
    return np.pad(numbers, ((0, 0), (0, width - numbers.shape[1])), constant_values=-1)


def _extensions(
    block: CountRows,
    first_row: int,
    row_counts: Ints,
    word_counts: Ints,
    total: int,
    min_count: int,
    min_association: float,
) -> Ints:
    """The row, column and count of each cell that passes."""
    starts, columns, values = block.expanded()
    cells = np.flatnonzero(values >= min_count)
    rows = np.searchsorted(starts, cells, side="right") - 1
    words, counts = columns[cells], values[cells].astype(np.int64)
    chance = (row_counts[rows] / total) * (word_counts[words] / total)
    passing = np.log(chance) / np.log(counts / total) - 1 >= min_association
    return np.stack([rows + first_row, words, counts])[:, passing]
