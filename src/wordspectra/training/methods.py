"""Counting and factorising by one of the methods."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from wordspectra.arrays import Flags, Floats
from wordspectra.corpus.encoded import Corpus
from wordspectra.counting.cooccurrences import count
from wordspectra.counting.window import Window
from wordspectra.errors import WordspectraError, require_at_least
from wordspectra.factorization.default_method import held_bytes, train_spectra
from wordspectra.factorization.hellinger import EUCLIDEAN, HELLINGER, principal_axes
from wordspectra.factorization.projections import stored_axes, stored_spectra
from wordspectra.runtime.threads import blocks
from wordspectra.training import defaults
from wordspectra.vectors.embeddings import Embeddings
from wordspectra.vectors.vocabulary import Vocabulary

_BYTES_PER_WORD = 200  # its string, its count, and its places in the tables
_MOVED_ROWS = 4096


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
        self._window(1, False)

    def held_bytes(self, vocabulary: Vocabulary, dim: int) -> int:
        """The most that `fit` reserves."""
        words = len(vocabulary)
        contexts = self._window(words, False).contexts
        if self.name == "spectra":
            return words * _BYTES_PER_WORD + max(map(sum, held_bytes(words, contexts, dim)))
        return words * (_BYTES_PER_WORD + 4 * dim) + 36 * contexts * (dim + 16)

    def result_bytes(self, vocabulary: Vocabulary, dim: int) -> int:
        """About how large the vectors that `fit` gives are."""
        words = len(vocabulary)
        contexts = self._window(words, False).contexts
        if self.name == "spectra":
            return words * _BYTES_PER_WORD + held_bytes(words, contexts, dim).result[0]
        return words * _BYTES_PER_WORD + 4 * dim * (words + contexts)

    def fit(self, corpus: Corpus, vocabulary: Vocabulary, dim: int) -> Embeddings:
        """Count and factorise. With spectra, a word that has no context is left out."""
        if len(vocabulary) < dim:
            raise WordspectraError(
                f"--dim {dim} is more than the {len(vocabulary)} words that are frequent enough: "
                "lower --dim or --min-count, or give more text"
            )
        corpus.workers.require(self.held_bytes(vocabulary, dim))
        window = self._window(len(vocabulary), corpus.unordered)
        fit = self._spectra if self.name == "spectra" else self._principal_components
        vectors = fit(corpus, vocabulary, window, dim)
        vectors.settings |= {
            "method": self.name,
            "tokenizer": asdict(corpus.tokenizer),
            "corpus_words": corpus.word_count,
        }
        return vectors

    def _usual(self, option: str) -> Any:
        given = getattr(self, option)
        return getattr(defaults.BY_METHOD[self.name], option) if given is None else given

    def _window(self, words: int, baskets: bool) -> Window:
        width = self._usual("window")
        if baskets and self.window is None:
            width = defaults.BASKET_WINDOW
        before = width if self.two_sided or baskets else 0
        return Window(before, width, min(self._usual("contexts"), words))

    def _spectra(self, corpus: Corpus, words: Vocabulary, window: Window, dim: int) -> Embeddings:
        word_bytes = len(words) * _BYTES_PER_WORD
        matrix, placed, spelling, model, settings = train_spectra(
            corpus,
            words,
            window,
            dim=dim,
            exponent=self.exponent,
            spelling=self.spelling,
            reserve=lambda size, each: corpus.workers.reserve(size + word_bytes, each),
        )
        if not placed.all():
            settings["words_without_context"] = int((~placed).sum())
            kept = np.flatnonzero(placed)
            words = Vocabulary(words.at(kept.tolist()), np.asarray(words.counts)[kept])
            matrix, model = moved_up(matrix, placed), model.without(np.flatnonzero(~placed))
        settings["window"] = model.fits[0][0].described()
        settings["projection"], arrays = stored_spectra(model)
        return Embeddings(words, matrix, settings=settings, spelling=spelling, projection=arrays)

    def _principal_components(
        self, corpus: Corpus, words: Vocabulary, window: Window, dim: int
    ) -> Embeddings:
        corpus.workers.reserve(self.held_bytes(words, dim))
        counts = count(corpus, words, window)
        counts.check_filled()
        power = HELLINGER if self.name == "hpca" else EUCLIDEAN
        exponent = 1.0 if self.exponent is None else float(self.exponent)
        axes = principal_axes(counts, dim=dim, power=power, exponent=exponent)
        description, arrays = stored_axes(axes, window)
        settings = {
            "cells": counts.cell_count,
            "exponent": exponent,
            "window": window.described(),
            "projection": description,
        }
        return Embeddings(words, axes.project(counts), settings=settings, projection=arrays)


def moved_up(matrix: Floats, kept: Flags) -> Floats:
    """`matrix[kept]`, in the same memory."""
    rows = np.flatnonzero(kept)
    for span in blocks(len(rows), _MOVED_ROWS):
        matrix[span] = matrix[rows[span]]
    return matrix[: len(rows)]
