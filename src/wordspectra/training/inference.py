"""Vectors for words and phrases that training never saw, from text in which they occur."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Unpack

import numpy as np

from wordspectra.corpus.reading import encode
from wordspectra.counting.sequences import JOINER, given_sequences
from wordspectra.errors import WordspectraError
from wordspectra.factorization.projections import project_sequences
from wordspectra.factorization.spectra import draws_for
from wordspectra.options import Options, Text, Words, only, takes_options
from wordspectra.runtime.atomic import PathLike
from wordspectra.runtime.progress import showing_progress
from wordspectra.vectors.embeddings import Embeddings, load
from wordspectra.vectors.vocabulary import Vocabulary


@takes_options
def infer(
    vectors: Embeddings | PathLike,
    words: str | Iterable[str],
    text: Text,
    **options: Unpack[Options],
) -> Embeddings:
    """Place words or phrases by their contexts in `text`, with the projection of the training.

    Args:
        vectors: From `train`, or from its native file.
        words: Each is a word, or a phrase with spaces in it.
        text: Anything that `encode` takes.

    Returns:
        Just the new vectors, in the space of `vectors`. Phrases are named with `_`.

    Raises:
        WordspectraError: If the vectors hold no projection, or the text never uses a word.

    Example:
        >>> from wordspectra import train
        >>> vectors = train(["the cat sat", "the dog sat"], dim=2, min_count=1, method="hpca")
        >>> infer(vectors, "fox", ["the fox sat"]).words
        ['fox']
    """
    vectors = vectors if isinstance(vectors, Embeddings) else load(vectors)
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
    with showing_progress(options.get("progress", False)):
        corpus = encode(text, **{**only(Words, asdict(vectors.tokenizer)), **options})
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
