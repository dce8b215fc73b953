import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from wordspectra.linalg.eigen import top_eigenvectors
from wordspectra.linalg.gathers import as_table
from wordspectra.linalg.sparse import SparseRows


@given(st.integers(1, 30), st.integers(1, 40), st.integers(1, 50), st.floats(0, 1))
def test_products_and_sums_equal_dense_ones(height, width, dim, density):
    random = np.random.default_rng(0)
    dense = random.random((height, width), np.float32) * (random.random((height, width)) < density)
    csr = csr_array(dense)
    block = SparseRows(csr.indptr.astype(np.int64), csr.indices.astype(np.uint16), csr.data)
    table = as_table(random.standard_normal((width, dim)))
    left = as_table(random.standard_normal((height, dim)))
    assert np.allclose(block.times(table), dense @ table, atol=1e-4)
    assert np.allclose(block.transposed(width).times(left), dense.T @ left, atol=1e-4)
    assert np.allclose(block.row_sums(), dense.sum(axis=1), atol=1e-4)


@pytest.mark.parametrize(("size", "rank", "wanted"), [(600, 600, 20), (600, 7, 20), (5, 5, 5)])
def test_eigenvectors_equal_lapacks(size, rank, wanted):
    factor = np.random.default_rng(0).standard_normal((size, rank))
    matrix = (factor @ factor.T).astype(np.float32)
    values, vectors = top_eigenvectors(lambda block: matrix @ block, size, wanted)
    true_values, true_vectors = np.linalg.eigh(matrix.astype(np.float64))
    best = (true_vectors[:, -wanted:] * true_values[-wanted:]) @ true_vectors[:, -wanted:].T
    assert np.linalg.norm((vectors * values) @ vectors.T - best) < 0.01 * np.linalg.norm(best)
    assert np.allclose(vectors.T @ vectors, np.eye(wanted), atol=1e-3)
