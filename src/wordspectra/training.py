"""Text to vectors: the stages, chained."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from wordspectra import defaults
from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.sources import Splitter
from wordspectra.corpus.tally import tally_words
from wordspectra.counting.cooccurrences import count
from wordspectra.counting.window import Window
from wordspectra.embeddings import Embeddings
from wordspectra.errors import WordspectraError, require_at_least
from wordspectra.factorization.hellinger import EUCLIDEAN, HELLINGER, principal_axes
from wordspectra.factorization.ngrams import add_spelling, spelling_bytes
from wordspectra.factorization.projections import projection_arrays
from wordspectra.factorization.spectra import added_exponent, fit_spectra, spectra_window
from wordspectra.formats.atomic import PathLike
from wordspectra.formats.textfile import ENCODING
from wordspectra.opening import opened_corpus
from wordspectra.phrases import with_phrases
from wordspectra.progress import showing_progress
from wordspectra.vocabulary import Vocabulary

_BYTES_PER_WORD = 260  # its string, its count, and its places in the tables


def train(
    corpus: Any,
    *,
    method: defaults.MethodName = defaults.METHOD,
    dim: int = defaults.DIM,
    min_count: int = defaults.MIN_COUNT,
    window: int | None = None,
    two_sided: bool = False,
    contexts: int | None = None,
    exponent: float | None = None,
    paragraphs: bool = False,
    spelling: bool = True,
    sequences: int = 1,
    phrases: bool = False,
    phrase_list: Iterable[str] | PathLike = (),
    lowercase: bool | None = None,
    fold_digits: bool | None = None,
    pretokenized: bool | None = None,
    tokenizer: Splitter | None = None,
    encoding: str = ENCODING,
    column: str | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    scratch: PathLike | None = None,
    cluster: Any = None,
    progress: bool = False,
) -> Embeddings:
    """Make word vectors. The result is the same on every run, and for any `threads` or `memory`.

    Args:
        corpus: Anything that `encode` takes, or its result. The options from `lowercase` to
            `column` are those of `encode`.
        method: "spectra"; "hpca", the Hellinger PCA of Lebret and Collobert (2014); or "epca",
            its Euclidean baseline.
        dim: The length of each vector.
        min_count: Rarer words get no vector.
        window: How many words count as context. By default 8 on each side for spectra, and the
            next word for the others.
        two_sided: For hpca and epca, count the words before as well.
        contexts: How many of the commonest words serve as contexts.
        exponent: Scale each component by its singular value to this power.
        paragraphs: Let windows cross line ends, and stop only at blank lines.
        spelling: For spectra, learn from character n-grams too, and guess unseen words by them.
        sequences: Also give vectors to all sequences of up to this many words that occur
            `min_count` times. Their words are joined by `_`.
        phrases: Also give vectors to the collocations that `find_phrases` finds.
        phrase_list: Also give vectors to these phrases, or to those in this file, one a line.
        threads: By default, one for each core.
        memory: A budget such as "2GB". By default, half of what the machine allows.
        scratch: The folder for what does not fit. By default, the system's temporary folder.
        cluster: A Dask scheduler's address, "local" to start one, or a `distributed.Client`.
        progress: Draw progress bars.

    Example:
        >>> vectors = train(["the cat sat", "the dog sat"], dim=2, min_count=1, method="hpca")
        >>> vectors.nearest("cat", top=1)[0].word
        'dog'
    """
    if method not in defaults.BY_METHOD:
        raise WordspectraError(f"--method {method} is unknown: use {', '.join(defaults.BY_METHOD)}")
    usual = defaults.BY_METHOD[method]
    window = usual.window if window is None else window
    contexts = usual.contexts if contexts is None else contexts
    require_at_least(1, dim=dim, min_count=min_count, sequences=sequences)
    require_at_least(0, exponent=exponent)
    shape = Window(window if two_sided else 0, window, contexts, paragraphs=paragraphs)
    add_phrases = with_phrases(sequences, phrases, phrase_list, encoding)
    with (
        showing_progress(progress),
        opened_corpus(
            corpus,
            cluster,
            {"threads": threads, "memory": memory, "scratch": scratch},
            lowercase=lowercase,
            fold_digits=fold_digits,
            pretokenized=pretokenized,
            tokenizer=tokenizer,
            encoding=encoding,
            column=column,
        ) as encoded,
    ):
        if exponent is None:
            added = added_exponent(encoded.word_count) if method == "spectra" else 0
            exponent = round(usual.exponent + added, 2)
        vocabulary = tally_words(encoded, min_count=min_count)
        vectors = train_words(encoded, vocabulary, method, dim, shape, exponent, spelling)
        vectors.settings["min_count"] = min_count
        return add_phrases(vectors, encoded)


def train_words(
    corpus: Corpus,
    vocabulary: Vocabulary,
    method: defaults.MethodName,
    dim: int,
    window: Window,
    exponent: float,
    spelling: bool,
) -> Embeddings:
    """Count and factorise, for a vocabulary that has been chosen."""
    if len(vocabulary) < dim:
        raise WordspectraError(
            f"--dim {dim} is more than the {len(vocabulary)} words that are frequent enough: "
            "lower --dim or --min-count, or give more text"
        )
    workers = corpus.workers
    window = replace(window, contexts=min(window.contexts, len(vocabulary)))
    spelling = spelling and method == "spectra"
    held = len(vocabulary) * (4 * dim + _BYTES_PER_WORD)
    factorising = 12 * window.contexts * (dim + 16) * (1 if method == "spectra" else 3)
    workers.reserve(held + max(factorising, spelling and spelling_bytes(len(vocabulary), dim)))

    if method == "spectra":
        window = spectra_window(window, corpus.word_count)
    counts = count(corpus, vocabulary, window)
    settings: dict[str, Any] = {"cells": counts.cell_count}
    if method == "spectra":
        model, matrix = fit_spectra(counts, dim=dim, exponent=exponent)
        projection = projection_arrays(model)
    else:
        power = HELLINGER if method == "hpca" else EUCLIDEAN
        axes = principal_axes(counts, dim=dim, power=power, exponent=exponent)
        matrix, projection = axes.project(counts), projection_arrays(axes)
    del counts  # spelling can use the room
    if not np.any(matrix):
        raise WordspectraError(
            "no word has other words around it: if the text has a word on each line, use "
            "--paragraphs; otherwise lower --min-count, or give more text"
        )
    table = None
    if spelling:
        table, settings["spelling"] = add_spelling(matrix, vocabulary, workers.threads)
    settings |= {
        "method": method,
        "window": asdict(window),
        "exponent": float(exponent),
        "tokenizer": asdict(corpus.tokenizer),
        "corpus_words": corpus.word_count,
    }
    return Embeddings(vocabulary, matrix, settings=settings, spelling=table, projection=projection)
