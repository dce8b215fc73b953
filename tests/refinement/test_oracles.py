"""Each method against scikit-learn, or against its formula in dense NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.manifold import Isomap, LocallyLinearEmbedding
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from wordspectra.linalg.anchors import Anchors
from wordspectra.linalg.barycenters import blender
from wordspectra.refinement.maps import fit


@pytest.mark.parametrize(
    ("method", "input_dim", "length", "neighbors", "dim"),
    [
        pytest.param("lle", 50, 1001, 1000, 50, id="the paper's window"),
        ("lle", 40, 201, 200, 10),
        ("lle", 60, 41, 40, 20),
        ("lle", 40, 200, 12, 40),
        ("lle", 40, 200, 12, 5),
        ("lle", 40, 200, 55, 40),
        ("lle", 40, 200, 120, 40),
        ("lle", 40, 200, 198, 15),
        ("lle", 150, 200, 120, 150),
        ("mlle", 20, 200, 50, 20),
        ("mlle", 20, 200, 50, 8),
        ("mlle", 40, 200, 25, 8),
        ("isomap", 20, 200, 15, 20),
        ("isomap", 20, 200, 199, 6),
    ],
)
def test_manifolds_equal_scikit_learns(
    make_matrix, cosine_gap, method, input_dim, length, neighbors, dim
):
    matrix = make_matrix(length + 50, input_dim)
    unit = normalize(matrix.astype(np.float64))
    sizes = {"n_neighbors": neighbors, "n_components": dim, "eigen_solver": "dense"}
    oracle = {
        "lle": LocallyLinearEmbedding(**sizes),
        "mlle": LocallyLinearEmbedding(**sizes, method="modified"),
        "isomap": Isomap(**sizes),
    }[method]
    with threadpool_limits(1):
        expected = oracle.fit(unit[50:]).transform(unit[:100])  # half of them are in the window
    ours = fit(matrix, method, start=50, length=length, neighbors=neighbors, dim=dim)
    assert cosine_gap(ours.transform(matrix[:100]), expected) < 1e-4


@given(
    st.integers(0, 10**6),
    st.integers(2, 12),
    st.integers(3, 60),
    st.floats(0, 1),
    st.sampled_from([1, 0.01]),
)
def test_weights_equal_a_direct_solve(seed, dim, length, share, spread):
    vectors = 1 + spread * np.random.default_rng(seed).normal(size=(length + 5, dim))
    rows, points = np.split(normalize(vectors), [length])
    k = 1 + round(share * (length - 2))
    window = Anchors(rows, k)
    ours = blender(window, np.eye(length, dtype=np.float32))(window.neighborhoods(vectors[length:]))
    for point, weights in zip(points, ours, strict=True):
        near = np.linalg.norm(rows - point, axis=1).argsort()[:k]
        gram = (rows[near] - point) @ (rows[near] - point).T
        expected = np.zeros(length)
        expected[near] = np.linalg.solve(gram + 1e-3 * np.trace(gram) * np.eye(k), np.ones(k))
        rounding = 1e-6 / np.sqrt(np.trace(gram))  # of float32 points whose neighbours are close
        assert weights == pytest.approx(expected / expected.sum(), abs=2e-3 + rounding)


def test_linear_methods_equal_their_formulas(make_matrix, cosine_gap):
    matrix = make_matrix(9000, 10)
    window = matrix[100:].astype(np.float64)
    pca = PCA().fit(window)
    centred = matrix - window.mean(axis=0)
    top = pca.components_[:3]
    correlation = window.T @ window / len(window)
    conceptor = correlation @ np.linalg.inv(correlation + np.eye(10) / 1.5**2)

    def ours(method, **options):
        return fit(matrix, method, start=100, **options).transform(matrix)

    assert ours("center") == pytest.approx(centred, abs=1e-5)
    assert ours("abtt", components=3) == pytest.approx(centred - centred @ top.T @ top, abs=1e-5)
    assert ours("conceptor", aperture=1.5) == pytest.approx(matrix - matrix @ conceptor, abs=1e-5)
    scores = pca.transform(matrix[:200])
    assert cosine_gap(ours("whiten")[:200], scores / pca.explained_variance_**0.25) < 1e-5
    assert cosine_gap(ours("abtt", dim=4)[:200], scores[:, 2:6]) < 1e-5
    whitened = PCA(4, whiten=True).fit(window).transform(matrix[:200])
    assert cosine_gap(ours("whiten", power=1, dim=4)[:200], whitened) < 1e-5
