"""Phrases: finding them, and giving them vectors beside those of their words."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from wordspectra.arrays import Floats, Ints
from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.reading import read_corpus
from wordspectra.corpus.repeats import without_repeats
from wordspectra.corpus.tally import tally_words
from wordspectra.counting.cooccurrences import Sequences
from wordspectra.counting.sequences import (
    JOINER,
    check_length,
    frequent_sequences,
    given_sequences,
    joined_sequences,
    renumbered,
    sequence_names,
)
from wordspectra.errors import warn
from wordspectra.factorization.projections import project
from wordspectra.formats.text.textfile import read_text
from wordspectra.options import Options, Text, takes_options
from wordspectra.runtime.atomic import PathLike
from wordspectra.runtime.progress import showing_progress
from wordspectra.runtime.threads import blocks, single_threaded_blas
from wordspectra.tokens import Tokenizer
from wordspectra.training import defaults
from wordspectra.training.methods import moved_up
from wordspectra.vectors.embeddings import Embeddings
from wordspectra.vectors.vocabulary import Vocabulary

_LONGEST = 3
_LEAST_ASSOCIATION = 0.5
_LEAST_COUNT = 5  # below this, any two rare words that meet look like a phrase
# Phrases are projected in a few batches, each of which reads the corpus again.
_LEAST_BATCH, _MOST_BATCHES = 65_536, 8
_SEARCH_BYTES_PER_WORD = 600  # a text has about as many collocations as words
_SPELT_AT_ONCE = 2048
_BYTES_PER_PHRASE = 200  # its name, its words' numbers, and its places in the merged order


@takes_options
def find_phrases(
    corpus: Text, *, min_count: int = defaults.MIN_COUNT, **options: Unpack[Options]
) -> list[tuple[str, int]]:
    """The collocations of two or three words in a corpus, with their counts, commonest first.

    A phrase grows by a word when their normalised pointwise mutual information is at least 0.5,
    a scale that does not depend on the corpus's size.

    Returns:
        Each phrase, with spaces between its words, and its count.

    Raises:
        WordspectraError: If the text cannot be read, or no word occurs `min_count` times.

    Example:
        >>> find_phrases(["in new york", "to new york", "in to in to"] * 5, min_count=10)[0]
        ('new york', 10)
    """
    with showing_progress(options.get("progress", False)):
        corpus = without_repeats(read_corpus(corpus, options))
        words = tally_words(corpus, min_count=min_count)
        corpus.workers.require(_SEARCH_BYTES_PER_WORD * len(words))
        found = _collocations(corpus, words, min_count)
    named = zip(sequence_names(found, words, " "), found.counts.tolist(), strict=True)
    return sorted(named, key=lambda pair: -pair[1])


def phrase_words(phrase: str, tokenizer: Tokenizer) -> tuple[str, ...]:
    """The words of a phrase that a user typed, with spaces or `_` between them."""
    return tuple(tokenizer(phrase if " " in phrase.strip() else phrase.replace(JOINER, " ")))


@dataclass(frozen=True)
class WantedPhrases:
    """`train`'s options `sequences`, `phrases` and `phrase_list`."""

    longest: int
    collocations: bool
    listed: list[str]

    @classmethod
    def of(
        cls, sequences: int, phrases: bool, phrase_list: Iterable[str] | PathLike, encoding: str
    ) -> WantedPhrases:
        check_length(sequences, "--sequences")
        if isinstance(phrase_list, str | os.PathLike):
            lines = read_text(phrase_list, encoding).split("\n")
            phrase_list = [line.partition("\t")[0] for line in lines]  # `phrases` prints a count
        return cls(sequences, phrases, list(phrase_list))

    def find(self, corpus: Corpus, words: Vocabulary, min_count: int) -> Sequences:
        """Those that occur in the corpus, commonest first."""
        found = [frequent_sequences(corpus, words, longest=self.longest, min_count=min_count)]
        if self.collocations:
            found.append(_collocations(corpus, words, min_count))
        if listed := sorted({phrase_words(each, corpus.tokenizer) for each in self.listed} - {()}):
            found.append(given_sequences(listed, corpus, words))
            if len(absent := np.flatnonzero(found[-1].counts == 0)):
                example = " ".join(listed[absent[0]])
                warn(f"{len(absent)} listed phrase(s), such as {example!r}, are not in the corpus")
        return joined_sequences(found)


def phrase_bytes(words: int, phrases: int, dim: int) -> int:
    """About how much `with_phrases` holds, beside the vectors of the words."""
    if not phrases:
        return 0
    merged = (words + phrases) * (4 * dim + _BYTES_PER_PHRASE)
    contexts = min(words, defaults.BY_METHOD["spectra"].contexts)
    return merged + min(phrases, _batch_size(phrases)) * (11 * dim + 200) + 7 * contexts * dim


def with_phrases(
    vectors: Embeddings, corpus: Corpus, found: Sequences, found_among: Vocabulary
) -> Embeddings:
    """Rows for what was `found`, merged in by count. A name that is taken keeps its first meaning.

    Args:
        found_among: The vocabulary that numbers their words. `vectors` may lack a few of them.
    """
    assert vectors.counts is not None
    if not len(found.counts):
        return vectors
    words = vectors.vocabulary
    found = renumbered(found, found_among, words)
    names = [*vectors.words, *sequence_names(found, words)]
    counts = np.concatenate([vectors.counts, found.counts])
    order = _first_of_each(names)
    order = order[np.argsort(-counts[order], kind="stable")]
    is_word = order < len(words)
    merged, usable = np.empty((len(order), vectors.dim), np.float32), is_word.copy()
    merged[is_word], phrase_rows = vectors.matrix, np.flatnonzero(~is_word)
    for batch in blocks(len(phrase_rows), _batch_size(len(found.counts))):
        rows = phrase_rows[batch]
        spelt = _spelt(vectors, [names[number] for number in order[rows].tolist()])
        some = found.at(order[rows] - len(words))
        merged[rows], usable[rows] = project(vectors, corpus, words, some, spelt)
        del spelt
    order = order[usable]
    return Embeddings(
        Vocabulary([names[number] for number in order.tolist()], counts[order]),
        moved_up(merged, usable),
        settings=vectors.settings,
        spelling=vectors.spelling,
        projection={**vectors.projection, "word_rows": np.flatnonzero(order < len(words))},
    )


def _collocations(corpus: Corpus, words: Vocabulary, min_count: int) -> Sequences:
    return frequent_sequences(
        corpus,
        words,
        longest=_LONGEST,
        min_count=max(min_count, _LEAST_COUNT),
        min_association=_LEAST_ASSOCIATION,
    )


def _batch_size(phrases: int) -> int:
    return max(_LEAST_BATCH, -(-phrases // _MOST_BATCHES))


def _first_of_each(names: list[str]) -> Ints:
    first = dict(zip(reversed(names), reversed(range(len(names))), strict=True))
    return np.sort(np.fromiter(first.values(), np.int64))


def _spelt(vectors: Embeddings, names: list[str]) -> Floats | None:
    if not vectors.spelling:
        return None
    spelt = np.empty((len(names), vectors.dim), np.float32)
    with single_threaded_blas():
        for span in blocks(len(names), _SPELT_AT_ONCE):
            spelt[span] = vectors.spelling.contribution(names[span])
    return spelt
