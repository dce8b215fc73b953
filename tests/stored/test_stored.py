"""Files that a release wrote open whole in every later one. Never remake them: add new versions."""

from pathlib import Path

import numpy as np
import pytest
from texts import token_lines

import wordspectra as ws
from wordspectra.formats.container import write_container

HERE = Path(__file__).parent


def assert_starts(vector, expected):
    np.testing.assert_allclose(vector[:3], expected, atol=2e-3)


@pytest.mark.parametrize(
    ("method", "sizes", "known", "inferred"),
    [
        ("spectra", (67, 6081), [-0.7641, -0.2646, 0.2383], [0.1519, -0.1918, -0.0395]),
        ("hpca", (62, 6036), [-0.1637, 0.6309, -0.4966], [0.2461, -0.0752, -0.0597]),
    ],
)
def test_vectors(method, sizes, known, inferred):
    vectors = ws.load(HERE / f"vectors-1-{method}.safetensors")
    assert (len(vectors), vectors.counts.sum(), vectors.settings["method"]) == (*sizes, method)
    assert_starts(vectors["Waterba"], known)
    assert_starts(ws.infer(vectors, "x", ["stoneba x stonebe"])["x"], inferred)


@pytest.mark.parametrize(
    ("method", "known", "inferred"),
    [
        ("spectra", [0.7179, -0.2959, -0.1778], [0.0175, 0.2642, -0.0822]),
        ("hpca", [0.2536, 0.7136, 0.0546], [0.3319, -0.0164, 0.0294]),
    ],
)
def test_vectors_that_describe_their_projection(method, known, inferred):
    vectors = ws.load(HERE / f"vectors-2-{method}.safetensors")
    assert (len(vectors), vectors.counts.sum(), vectors.settings["method"]) == (155, 14311, method)
    assert_starts(vectors["Waterba"], known)
    assert_starts(ws.infer(vectors, "x", ["stoneba x stonebe", "x und stonebax"])["x"], inferred)


@pytest.mark.parametrize(
    ("version", "guess"), [(1, [0.1951, 0.903, 0.1156]), (2, [-0.643, -0.0202, -0.439])]
)
def test_spelling(version, guess):
    vectors = ws.load(HERE / f"vectors-{version}-spectra.safetensors")
    with pytest.warns(ws.WordspectraWarning, match="guessed"):
        assert_starts(vectors["cloudy"], guess)


def test_quantised_vectors():
    vectors = ws.load(HERE / "vectors-2-quantized.safetensors")
    assert (vectors.words, vectors.counts.tolist()) == (["tea", "café"], [3, 2])
    np.testing.assert_allclose(vectors.matrix, [[1.27, -0.5, 0], [10, 20, -127]], rtol=1e-6)


def test_corpus():
    corpus = ws.encode(HERE / "corpus-1.safetensors")
    assert token_lines(corpus) == [["café", "au", "lait"], ["au", "revoir"], ["lait"]]
    assert corpus.document_count == 2


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("lle", [-0.009, 0.0098, -0.3881]),
        ("isomap", [0.0056, -0.0704, -0.9123]),
        ("abtt", [-0.1032, 0.0958, 0.1328]),
    ],
)
def test_maps(method, expected):
    vectors = ws.load(HERE / "vectors-1-spectra.safetensors")
    plain = ws.Embeddings(vectors.words, vectors.matrix)
    assert_starts(ws.refine(plain, map=HERE / f"map-1-{method}.safetensors")["waterba"], expected)


def test_models():
    classifier = ws.load_model(HERE / "model-1-sentiment.safetensors")
    probabilities = classifier.predict("stoneba stonebe stonedo").probabilities
    assert probabilities["grass"] == pytest.approx(0.00277, rel=0.02)
    (entity,) = ws.load_model(HERE / "model-1-ner.safetensors").predict("stoneba Oslo stonebe")
    assert (entity.label, entity.start, entity.end) == ("LOC", 8, 12)


@pytest.mark.parametrize(("kind", "read"), [("vectors", ws.load), ("corpus", ws.encode)])
def test_a_later_version_is_refused(kind, read, tmp_path):
    write_container(tmp_path / "later.safetensors", kind, 99, {}, {})
    with pytest.raises(ws.WordspectraError, match="upgrade wordspectra"):
        read(tmp_path / "later.safetensors")
