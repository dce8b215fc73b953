"""Counting and factorising by one of the methods."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from wordspectra.corpus.encoded import Corpus
from wordspectra.counting.cooccurrences import count
from wordspectra.counting.window import Window
from wordspectra.errors import WordspectraError, require_at_least
from wordspectra.factorization.hellinger import EUCLIDEAN, HELLINGER, principal_axes
from wordspectra.factorization.ngrams import add_spelling, spelling_bytes
from wordspectra.factorization.projections import projection_arrays
from wordspectra.factorization.spectra import added_exponent, fit_spectra, spectra_window
from wordspectra.training import defaults
from wordspectra.vectors.embeddings import Embeddings
from wordspectra.vectors.vocabulary import Vocabulary

_BYTES_PER_WORD = 260  # its string, its count, and its places in the tables


@dataclass(frozen=True)
class Method:
    """The options of `train` that say what is computed. None is the method's own default."""

    name: defaults.MethodName = defaults.METHOD
    window: int | None = None
    two_sided: bool = False
    contexts: int | None = None
    exponent: float | None = None
    spelling: bool = True

    def __post_init__(self) -> None:
        if self.name not in defaults.BY_METHOD:
            known = ", ".join(defaults.BY_METHOD)
            raise WordspectraError(f"--method {self.name} is unknown: use {known}")
        require_at_least(0, exponent=self.exponent)
        self._window()

    def _window(self) -> Window:
        usual = defaults.BY_METHOD[self.name]
        width = usual.window if self.window is None else self.window
        contexts = usual.contexts if self.contexts is None else self.contexts
        return Window(width if self.two_sided else 0, width, contexts)

    def fit(self, corpus: Corpus, vocabulary: Vocabulary, dim: int) -> Embeddings:
        """Count and factorise, for a vocabulary that has been chosen."""
        exponent = self.exponent
        if exponent is None:
            added = added_exponent(corpus.word_count) if self.name == "spectra" else 0
            exponent = round(defaults.BY_METHOD[self.name].exponent + added, 2)
        window = replace(self._window(), paragraphs=corpus.paragraphs)
        return _fit(corpus, vocabulary, self.name, dim, window, exponent, self.spelling)


def _fit(
    corpus: Corpus,
    vocabulary: Vocabulary,
    method: defaults.MethodName,
    dim: int,
    window: Window,
    exponent: float,
    spelling: bool,
) -> Embeddings:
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
