"""Phrases: finding them, and giving them vectors beside those of their words."""

import os
from collections.abc import Callable, Iterable
from typing import Unpack

import numpy as np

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
    sequence_names,
)
from wordspectra.errors import warn
from wordspectra.factorization.projections import project
from wordspectra.formats.text.textfile import read_text
from wordspectra.options import Options, Text, takes_options
from wordspectra.runtime.atomic import PathLike
from wordspectra.runtime.progress import showing_progress
from wordspectra.tokens import Tokenizer
from wordspectra.training import defaults
from wordspectra.vectors.embeddings import Embeddings
from wordspectra.vectors.vocabulary import Vocabulary

_LONGEST = 3
_LEAST_ASSOCIATION = 0.5
_LEAST_COUNT = 5  # below this, any two rare words that meet look like a phrase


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
        found = _collocations(corpus, words, min_count)
    named = zip(sequence_names(found, words, " "), found.counts.tolist(), strict=True)
    return sorted(named, key=lambda pair: -pair[1])


def phrase_words(phrase: str, tokenizer: Tokenizer) -> tuple[str, ...]:
    """The words of a phrase that a user typed, with spaces or `_` between them."""
    return tuple(tokenizer(phrase if " " in phrase.strip() else phrase.replace(JOINER, " ")))


def with_phrases(
    sequences: int, phrases: bool, phrase_list: Iterable[str] | PathLike, encoding: str
) -> Callable[[Embeddings, Corpus], Embeddings]:
    """Check `train`'s options of these names now, and give the step that applies them later."""
    check_length(sequences, "--sequences")
    if isinstance(phrase_list, str | os.PathLike):
        lines = read_text(phrase_list, encoding).split("\n")
        phrase_list = [line.partition("\t")[0] for line in lines]  # `phrases` prints a count too
    typed = list(phrase_list)

    def add(vectors: Embeddings, corpus: Corpus) -> Embeddings:
        words, min_count = vectors.vocabulary, vectors.settings["min_count"]
        if sequences > 1:
            found = frequent_sequences(corpus, words, longest=sequences, min_count=min_count)
            vectors = _extended(vectors, words, corpus, found)
        if phrases:
            found = _collocations(corpus, words, min_count)
            vectors = _extended(vectors, words, corpus, found)
        if wanted := sorted({phrase_words(phrase, corpus.tokenizer) for phrase in typed} - {()}):
            found = given_sequences(wanted, corpus, words)
            vectors = _extended(vectors, words, corpus, found)
            if absent := [p for p in wanted if JOINER.join(p) not in vectors.vocabulary]:
                example = " ".join(absent[0])
                warn(f"{len(absent)} listed phrase(s), such as {example!r}, are not in the corpus")
        return vectors

    return add


def _collocations(corpus: Corpus, words: Vocabulary, min_count: int) -> Sequences:
    return frequent_sequences(
        corpus,
        words,
        longest=_LONGEST,
        min_count=max(min_count, _LEAST_COUNT),
        min_association=_LEAST_ASSOCIATION,
    )


def _extended(
    vectors: Embeddings, words: Vocabulary, corpus: Corpus, sequences: Sequences
) -> Embeddings:
    """Rows for `sequences`, merged in by count. A name that is taken keeps its first meaning."""
    assert vectors.counts is not None
    if not len(sequences.counts):
        return vectors
    # The rows are held twice while they are merged.
    corpus.workers.reserve(8 * (vectors.dim + 32) * (len(vectors) + len(sequences.counts)))
    new_names = sequence_names(sequences, words)
    spelt = vectors.spelling.contribution(new_names) if vectors.spelling else None
    matrix, has_contexts = project(vectors, corpus, words, sequences, spelt)
    del spelt
    names = [*vectors.words, *new_names]
    counts = np.concatenate([vectors.counts, sequences.counts])
    usable = np.flatnonzero(np.append(np.ones(len(vectors), bool), has_contexts))
    first = {names[row]: row for row in usable[::-1].tolist()}
    order = np.sort(list(first.values()))
    order = order[np.argsort(-counts[order], kind="stable")]
    merged = np.empty((len(order), vectors.dim), np.float32)
    old = order < len(vectors)
    merged[old], merged[~old] = vectors.matrix, matrix[order[~old] - len(vectors)]
    was_word = vectors.projection.get("word_rows", np.arange(len(vectors)))
    return Embeddings(
        Vocabulary([names[row] for row in order.tolist()], counts[order]),
        merged,
        settings=vectors.settings,
        spelling=vectors.spelling,
        projection={**vectors.projection, "word_rows": np.flatnonzero(old)[was_word]},
    )
