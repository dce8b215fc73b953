"""Vectors for words and phrases that training never saw, from text in which they occur."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Unpack, cast

from wordspectra.corpus.reading import read_corpus
from wordspectra.corpus.repeats import without_repeats
from wordspectra.counting.sequences import JOINER, given_sequences
from wordspectra.errors import WordspectraError
from wordspectra.factorization.projections import project, trained_words
from wordspectra.options import Options, Text, Words, only, takes_options
from wordspectra.runtime.atomic import PathLike
from wordspectra.runtime.progress import showing_progress
from wordspectra.training.budget import inference_bytes
from wordspectra.training.phrases import phrase_words
from wordspectra.vectors.embeddings import Embeddings, as_embeddings
from wordspectra.vectors.vocabulary import Vocabulary
from wordspectra.vectors.word_matching import as_words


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
    vectors = as_embeddings(vectors)
    if not vectors.projection or vectors.counts is None:
        raise WordspectraError(
            "these vectors hold no projection: use the .safetensors file that `train` wrote, "
            "before any refining, tuning, --prior or --limit"
        )
    typed = (_one_or_several(word, vectors) for word in as_words(words))
    phrases = list(dict.fromkeys(typed))
    if not phrases or () in phrases:
        raise WordspectraError("each word or phrase to place must hold a letter or a digit")
    trained = trained_words(vectors)
    first_release = "projection" not in vectors.settings
    reading = only(Words, asdict(vectors.tokenizer))
    if vectors.settings["window"].get("paragraphs"):
        reading["paragraphs"] = True
    names = [JOINER.join(phrase) for phrase in phrases]
    spelt = None
    if first_release and vectors.spelling:  # its vectors lean on spelling, and infer as they did
        spelt = vectors.spelling.contribution(names) * (trained.rows(names) < 0)[:, None]
    # The text alone decides: a word that training knew is no evidence about itself.
    known = {phrase[0] for phrase in phrases if len(phrase) == 1}
    trained = Vocabulary([f"\n{w}" if w in known else w for w in trained.words], trained.counts)
    with showing_progress(options.get("progress", False)):
        corpus = read_corpus(text, cast(Options, reading | options))
        held = inference_bytes(vectors, len(phrases))
        corpus.workers.require(held)
        corpus.workers.reserve(held)
        if vectors.settings["method"] == "spectra":
            corpus = without_repeats(corpus)
        sequences = given_sequences(phrases, corpus, trained)
        matrix, has_contexts = project(vectors, corpus, trained, sequences, spelt)
    if not has_contexts.all():
        raise WordspectraError(
            f"{' '.join(phrases[has_contexts.argmin()])!r} never occurs beside a common word in "
            "this text: give text that uses it"
        )
    settings = {"tokenizer": asdict(vectors.tokenizer)}
    placed = Embeddings(Vocabulary(names, sequences.counts), matrix, settings=settings)
    placed.inputs = vectors.inputs
    return placed


def _one_or_several(typed: str, vectors: Embeddings) -> tuple[str, ...]:
    """`new_york` is a phrase if its parts are known words, and otherwise a word of its own."""
    parts = phrase_words(typed, vectors.tokenizer)
    return parts if all(part in vectors for part in parts) else tuple(vectors.tokenizer(typed))
