"""What trained vectors keep of their method, so that new rows can join them later.

The arrays are `Embeddings.projection`. `settings["projection"]` names the method and holds its
constants, so that no later change to the defaults alters what a stored file does.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from wordspectra.arrays import Array, Flags, Floats
from wordspectra.corpus.encoded import Corpus
from wordspectra.counting.cooccurrences import Sequences, count
from wordspectra.counting.draws import mixed
from wordspectra.counting.window import Window
from wordspectra.errors import WordspectraError
from wordspectra.factorization.hellinger import PrincipalAxes
from wordspectra.factorization.placing import Fading, Spectra
from wordspectra.factorization.spectra import ContextModel, draws_for
from wordspectra.linalg.fixed_point import LINE_WORDS, word_table
from wordspectra.linalg.least_squares import TERMS, context_terms
from wordspectra.vectors.embeddings import Embeddings
from wordspectra.vectors.vocabulary import Vocabulary

_FIT_NAMES = ("wide", "sides")
_FIT_ARRAYS = ("table", "terms", "axes", "centre")


def stored_axes(axes: PrincipalAxes, window: Window) -> tuple[dict[str, Any], dict[str, Array]]:
    description = {"method": "pca", "window": window.described(), "power": axes.power}
    return description, {"axes": axes.axes, "offset": axes.offset}


def stored_spectra(model: Spectra) -> tuple[dict[str, Any], dict[str, Array]]:
    description = {
        "method": "spectra",
        "fits": [{"window": window.described(), "power": fit.power} for window, fit in model.fits],
        "reliance": list(model.reliance),
        "partners": model.partners and model.partners.described(),
        "partners_weight": list(model.partners_weight),
        "partners_prior": model.partners_prior,
    }
    arrays = {
        f"{name}.{field}": getattr(fit, field)
        for name, (_, fit) in zip(_FIT_NAMES, model.fits, strict=False)
        for field in _FIT_ARRAYS
    }
    return description, {**arrays, "axes": model.axes, "offset": model.offset}


def trained_words(vectors: Embeddings) -> Vocabulary:
    """The single words of the training, by rank."""
    assert vectors.counts is not None
    rows = vectors.projection.get("word_rows", np.arange(len(vectors)))
    if rows.ndim != 1 or rows.dtype.kind != "i" or not ((rows >= 0) & (rows < len(vectors))).all():
        raise _damaged()
    return Vocabulary(vectors.vocabulary.at(rows.tolist()), vectors.counts[rows])


def project(
    vectors: Embeddings,
    corpus: Corpus,
    words: Vocabulary,
    sequences: Sequences,
    spelt: Floats | None = None,
) -> tuple[Floats, Flags]:
    """Vectors for `sequences` from their contexts in `corpus`, and whether each had any.

    Args:
        words: From `trained_words`.
        spelt: What the spelling of each adds.
    """
    description, arrays = _current(vectors)
    try:
        model = _restored(description, arrays, vectors.dim, len(words), corpus.word_count)
    except (KeyError, TypeError, ValueError) as error:
        raise _damaged() from error
    if isinstance(model, Spectra):
        rows = arrays.get("word_rows", np.arange(len(vectors)))
        known = vectors.matrix[rows[: model.partners.contexts if model.partners else 0]]
        return model.place(corpus, words, known, sequences, spelt)
    window, axes = model
    counts = count(corpus, words, window, sequences=sequences)
    return axes.project(counts), counts.have_contexts()


def rotated(vectors: Embeddings, rotation: Floats) -> Embeddings:
    """Turn the vectors, with their spelling and projection, by a matrix of orthonormal rows."""
    rotation = rotation.astype(np.float32)
    arrays = vectors.projection
    return Embeddings(
        vectors.vocabulary,
        vectors.matrix @ rotation,
        settings=vectors.settings,
        spelling=vectors.spelling and vectors.spelling.rotated(rotation),
        projection={**arrays, **{name: arrays[name] @ rotation for name in ("axes", "offset")}},
    )


def _current(vectors: Embeddings) -> tuple[dict[str, Any], Mapping[str, Array]]:
    """The projection as this release stores it. Version 1 left its constants unsaid."""
    settings, arrays = vectors.settings, vectors.projection
    if "projection" in settings:
        return settings["projection"], arrays
    try:
        window = {**settings["window"], "by_position": True, "across": []}
        del window["paragraphs"]
        if settings["method"] != "spectra":
            return {"method": "pca", "window": window, "power": float(arrays["power"])}, arrays
        # Two bfloat16 a number: components k and k + width / 2 were its high and low halves.
        halves = np.hstack([arrays["table"], arrays["table"] << 16])
        table, units = word_table(halves.view(np.float32))
        offsets, squares = arrays["terms"].T
        keys = mixed(np.arange(len(squares))) >> 32
        converted = {
            **arrays,
            "wide.table": table,
            "wide.terms": context_terms(offsets, squares, keys, units),
            "wide.axes": arrays["axes"],
            "wide.centre": arrays["centre"],
            "axes": np.eye(vectors.dim, dtype=np.float32),
            "offset": np.zeros(vectors.dim, np.float32),
        }
    except (KeyError, TypeError, IndexError, ValueError) as error:
        raise _damaged() from error
    fits = [{"window": window, "power": 0.5}]
    unused = {"partners": None, "partners_weight": [0, 1, 0], "partners_prior": 0}
    return {"method": "spectra", "fits": fits, "reliance": [1, 500, 0.35], **unused}, converted


def _restored(
    description: dict[str, Any], arrays: Mapping[str, Array], dim: int, words: int, text_words: int
) -> Spectra | tuple[Window, PrincipalAxes]:
    """Kernels trust the shapes, so they are checked here."""

    def window_of(fields: dict[str, Any]) -> Window:
        window = Window(**{**fields, "across": tuple(fields["across"])})
        _require(window.contexts <= words and all(0 <= rank < words for rank in window.across))
        if window.sided:  # subsampling there only saved time
            return replace(window, subsample=None)
        return replace(window, draws=draws_for(text_words)) if window.subsample else window

    axes, offset = arrays["axes"], arrays["offset"]
    _require(offset.shape == (dim,))
    if description["method"] == "pca":
        window = window_of(description["window"])
        _require(axes.shape == (window.contexts, dim))
        return window, PrincipalAxes(float(description["power"]), axes, offset)
    _require(description["method"] == "spectra")
    fits = []
    for name, entry in zip(_FIT_NAMES, description["fits"], strict=False):
        window = window_of(entry["window"])
        fit = ContextModel(float(entry["power"]), *(arrays[f"{name}.{f}"] for f in _FIT_ARRAYS))
        (width, own_dim), columns = fit.axes.shape, window.contexts * window.sides
        height, words_a_row = fit.table.shape
        _require(fit.table.dtype == np.uint16 and not words_a_row % LINE_WORDS)
        _require(height == columns and width <= 2 * words_a_row)
        _require(fit.terms.shape == (columns, TERMS) and fit.terms.dtype == np.float32)
        _require(fit.centre.shape == (own_dim,))
        fits.append((window, fit))
    _require(axes.shape == (sum(len(fit.centre) for _, fit in fits), dim))
    return Spectra(
        fits,
        axes,
        offset,
        Fading(*description["reliance"]),
        description["partners"] and window_of(description["partners"]),
        Fading(*description["partners_weight"]),
        description["partners_prior"],
    )


def _require(sound: bool) -> None:
    if not sound:
        raise _damaged()


def _damaged() -> WordspectraError:
    return WordspectraError("the vectors' projection is damaged: copy the file again")
