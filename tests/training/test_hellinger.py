"""hpca and epca against dense PCA."""

import numpy as np
import pytest
from texts import naive_counts

import wordspectra as ws


def distributions(lines, targets, contexts, before=0, after=1):
    counts = naive_counts(lines, set(contexts), before, after, targets=set(targets))
    dense = np.array([[counts[target, context] for context in contexts] for target in targets])
    return dense / dense.sum(axis=1, keepdims=True).clip(1)


def dense_pca(rows, dim, exponent=1.0):
    """A function that projects further rows."""
    mean = rows.mean(axis=0)
    _, singular, axes = np.linalg.svd(rows - mean, full_matrices=False)
    return lambda new: (new - mean) @ axes[:dim].T * singular[:dim] ** (exponent - 1)


def assert_same_products(ours, expected):
    difference = ours @ ours.T - expected @ expected.T
    assert np.linalg.norm(difference) < 0.01 * np.linalg.norm(expected @ expected.T)


@pytest.fixture(scope="module")
def lines(text):
    return [line.split() for line in text.read_text().split("\n")]


@pytest.mark.parametrize(("method", "power"), [("hpca", 0.5), ("epca", 1)])
@pytest.mark.parametrize(
    "options", [{}, {"contexts": 150, "window": 3, "two_sided": True, "exponent": 0.5}]
)
def test_agrees_with_dense_pca(text, lines, small_blocks, method, power, options):
    vectors = ws.train(text, method=method, dim=20, **options)
    words, width = vectors.words, options.get("window", 1)
    before = width * options.get("two_sided", 0)
    contexts = words[: options.get("contexts")]
    rows = distributions(lines, [(word,) for word in words], contexts, before, width) ** power
    assert_same_products(vectors.matrix, dense_pca(rows, 20, options.get("exponent", 1))(rows))


def test_sequences_and_unseen_words_use_the_same_projection(text, lines, small_blocks):
    vectors = ws.train(text, method="hpca", dim=20, sequences=3, min_count=10)
    words = [word for word in vectors.words if "_" not in word]
    names = [tuple(name.split("_")) for name in vectors.words]
    assert {len(name) for name in names} == {1, 2, 3}
    project = dense_pca(np.sqrt(distributions(lines, [(w,) for w in words], words)), 20)
    expected = project(np.sqrt(distributions(lines, names, words)))

    more = [["the", "novel", "thing", word] for word in words[5:40:3]]
    new = ws.infer(vectors, ["novel thing", "Thing"], [" ".join(line) for line in more])
    assert new.words == ["novel_thing", "thing"]
    rows = np.sqrt(distributions(more, [("novel", "thing"), ("thing",)], words))
    ours, expected = np.vstack([vectors.matrix, new.matrix]), np.vstack([expected, project(rows)])
    assert_same_products(ours, expected)
    np.testing.assert_allclose(ours[-2:] @ ours.T, expected[-2:] @ expected.T, atol=2e-3)


def test_more_dimensions_than_the_counts_have():
    lines = [f"word{number} follower" for number in range(30)] * 5
    vectors = ws.train(lines, method="hpca", dim=10, exponent=0)
    assert np.isfinite(vectors.matrix).all()
    assert np.linalg.matrix_rank(vectors.matrix, tol=1e-4) == 1
