"""What trained vectors keep of their method, so that new rows can join them later."""

from dataclasses import fields
from typing import Any

import numpy as np

from wordspectra.arrays import Array, Floats
from wordspectra.corpus.encoded import Corpus
from wordspectra.counting.cooccurrences import Sequences, count
from wordspectra.counting.sequences import sequence_names
from wordspectra.counting.window import Window
from wordspectra.errors import WordspectraError
from wordspectra.factorization.hellinger import PrincipalAxes
from wordspectra.factorization.spectra import ContextModel
from wordspectra.linalg.gathers import WIDTH_STEP
from wordspectra.linalg.norms import unit_rows
from wordspectra.linalg.sparse import SparseRows
from wordspectra.vectors.embeddings import Embeddings
from wordspectra.vectors.spelling import reliance
from wordspectra.vectors.vocabulary import Vocabulary


def projection_arrays(model: PrincipalAxes | ContextModel) -> dict[str, Array]:
    return {field.name: np.asarray(getattr(model, field.name)) for field in fields(model)}


def project_sequences(
    vectors: Embeddings, words: Vocabulary, corpus: Corpus, sequences: Sequences, **changes: Any
) -> tuple[Floats, Array]:
    """Vectors for `sequences` from their contexts in `corpus`, and whether each had any.

    Args:
        words: The single words that `vectors` were trained on, by rank.
        changes: To the window of the training.
    """
    window = Window(**{**vectors.settings["window"], **changes})
    model = _restore(dict(vectors.projection), window, vectors.dim)
    counts = count(corpus, words, window, sequences=sequences)
    matrix = model.project(counts)
    if vectors.spelling is not None:
        spelt = vectors.spelling.contribution(sequence_names(sequences, words))
        matrix = unit_rows(matrix + reliance(sequences.counts) * spelt)
    totals = corpus.workers.fetch(SparseRows.row_sums, zip(counts.blocks))
    return matrix, np.concatenate(list(totals)) > 0


def project_words(vectors: Embeddings, corpus: Corpus) -> Floats:
    """Each trained word, placed by its contexts in another corpus: zero where it has none."""
    window = Window(**vectors.settings["window"])
    model = _restore(dict(vectors.projection), window, vectors.dim)
    return model.project(count(corpus, vectors.vocabulary, window))


def rotated(vectors: Embeddings, rotation: Floats) -> Embeddings:
    """Turn the vectors by an orthogonal (dim, dim) matrix, with their spelling and projection."""
    rotation = rotation.astype(np.float32)
    return Embeddings(
        vectors.vocabulary,
        vectors.matrix @ rotation,
        settings=vectors.settings,
        spelling=vectors.spelling and vectors.spelling.rotated(rotation),
        projection={
            name: array @ rotation if name in ("axes", "offset", "centre") else array
            for name, array in vectors.projection.items()
        },
    )


def _restore(arrays: dict[str, Array], window: Window, dim: int) -> PrincipalAxes | ContextModel:
    """Kernels trust these shapes, so they are checked here."""
    arrays.pop("word_rows", None)
    shapes = {name: array.shape for name, array in arrays.items()}
    if shapes == {"power": (), "axes": (window.contexts, dim), "offset": (dim,)}:
        return PrincipalAxes(float(arrays["power"]), arrays["axes"], arrays["offset"])
    width = len(arrays.get("axes", ()))
    expected = {
        "table": (window.contexts, width // 2),
        "terms": (window.contexts, 2),
        "axes": (width, dim),
        "centre": (dim,),
    }
    if shapes != expected or width % WIDTH_STEP or arrays["table"].dtype != np.uint32:
        raise WordspectraError("the vectors' projection is damaged: copy the file again")
    return ContextModel(**{name: array.copy() for name, array in arrays.items()})
