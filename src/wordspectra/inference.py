"""Vectors for words and phrases that training never saw, from text in which they occur."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np

from wordspectra.corpus.reading import encode
from wordspectra.counting.sequences import JOINER, given_sequences
from wordspectra.embeddings import Embeddings
from wordspectra.errors import WordspectraError
from wordspectra.factorization.projections import project_sequences
from wordspectra.factorization.spectra import draws_for
from wordspectra.progress import showing_progress
from wordspectra.vocabulary import Vocabulary


def infer(
    vectors: Embeddings,
    words: str | Iterable[str],
    text: Any,
    *,
    progress: bool = False,
    **reading: Any,
) -> Embeddings:
    """Place words or phrases by their contexts in `text`, with the projection of the training.

    Args:
        vectors: From `train`, or from its native file.
        words: Each is a word, or a phrase with spaces in it.
        text: Anything that `encode` takes; `reading` holds further options of `encode`.

    Returns:
        Just the new vectors, in the space of `vectors`. Phrases are named with `_`.
    """
    if not vectors.projection or vectors.counts is None:
        raise WordspectraError(
            "these vectors hold no projection: use the .safetensors file that `train` wrote, "
            "before any refining, tuning or --limit"
        )
    words = [words] if isinstance(words, str) else list(words)
    phrases = list(dict.fromkeys(tuple(vectors.tokenizer(word)) for word in words))
    if not phrases or () in phrases:
        raise WordspectraError("each word or phrase to place must hold a letter or a digit")
    rows = vectors.projection.get("word_rows", np.arange(len(vectors)))
    trained = Vocabulary(vectors.vocabulary.at(rows.tolist()), vectors.counts[rows])
    window = vectors.settings["window"]
    with showing_progress(progress):
        corpus = encode(text, **asdict(vectors.tokenizer), **reading)
        sequences = given_sequences(phrases, corpus, trained, window["paragraphs"])
        draws = draws_for(corpus.word_count) if window["subsample"] else 1
        matrix, has_contexts = project_sequences(vectors, trained, corpus, sequences, draws=draws)
    if not has_contexts.all():
        raise WordspectraError(
            f"{' '.join(phrases[has_contexts.argmin()])!r} never occurs beside a common word in "
            "this text: give text that uses it"
        )
    names = [JOINER.join(phrase) for phrase in phrases]
    settings = {"tokenizer": asdict(vectors.tokenizer)}
    return Embeddings(Vocabulary(names, sequences.counts), matrix, settings=settings)
