"""Which sequences of words get vectors: all frequent ones, collocations, or a given list.

Sequences grow a word at a time. Counting the next word after each sequence of one length, against
the whole vocabulary, gives the counts of every sequence of the next length.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from wordspectra.arrays import Ints
from wordspectra.corpus.encoded import Corpus
from wordspectra.counting.cooccurrences import Sequences, count, count_occurrences
from wordspectra.counting.targets import LONGEST_SEQUENCE
from wordspectra.counting.window import Window
from wordspectra.errors import WordspectraError
from wordspectra.linalg.sparse import CountRows
from wordspectra.vectors.vocabulary import Vocabulary

JOINER = "_"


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
    level = Sequences(np.arange(len(vocabulary))[:, None], vocabulary.counts)
    numbers, counts = [np.empty((0, longest), np.int64)], [np.empty(0, np.int64)]
    for length in range(2, longest + 1):
        if not len(level.counts):
            break
        following = count(corpus, vocabulary, window, sequences=level)
        limits = (corpus.word_count, min_count, min_association)
        calls = [
            (block, rows.start, level.counts[rows], word_counts, *limits)
            for block, rows in zip(following.blocks, following.rows, strict=True)
        ]
        starts, last_words, found = np.hstack(list(corpus.workers.fetch(_extensions, calls)))
        level = Sequences(np.column_stack([level.numbers[starts], last_words]), found)
        numbers.append(np.pad(level.numbers, ((0, 0), (0, longest - length)), constant_values=-1))
        counts.append(found)
    return Sequences(np.vstack(numbers), np.concatenate(counts))


def given_sequences(
    phrases: Iterable[Sequence[str]], corpus: Corpus, vocabulary: Vocabulary
) -> Sequences:
    """From distinct phrases, each a sequence of words that need not be in the vocabulary."""
    phrases = list(phrases)
    longest = max(map(len, phrases), default=1)
    check_length(longest, "a phrase")
    words = list(dict.fromkeys(word for phrase in phrases for word in phrase))
    number_of = dict(zip(words, vocabulary.rows(words).tolist(), strict=True))
    new_words = [word for word in words if number_of[word] < 0]
    number_of.update((word, len(vocabulary) + i) for i, word in enumerate(new_words))
    numbers = np.full((len(phrases), longest), -1)
    for row, phrase in zip(numbers, phrases, strict=True):
        row[: len(phrase)] = [number_of[word] for word in phrase]
    sequences = Sequences(numbers, np.ones(len(phrases), np.int64), new_words)
    return replace(sequences, counts=count_occurrences(corpus, vocabulary, sequences))


def sequence_names(sequences: Sequences, vocabulary: Vocabulary, joiner: str = JOINER) -> list[str]:
    words = [*vocabulary.words, *sequences.new_words]
    return [joiner.join(words[n] for n in row if n >= 0) for row in sequences.numbers.tolist()]


def check_length(length: int, name: str) -> None:
    if not 1 <= length <= LONGEST_SEQUENCE:
        raise WordspectraError(f"{name} must be 1 to {LONGEST_SEQUENCE} words long, not {length}")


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
