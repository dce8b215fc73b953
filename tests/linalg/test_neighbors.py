import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import cosine_similarity

from wordspectra.linalg.neighbors import top_k
from wordspectra.linalg.norms import unit_rows


def check_against_dense(queries, matrix, k):
    rows, cosines = top_k(queries, matrix, k)
    dense = cosine_similarity(queries.astype(float), matrix.astype(float))
    np.testing.assert_allclose(cosines, -np.sort(-dense)[:, :k], atol=1e-5)
    np.testing.assert_allclose(cosines, np.take_along_axis(dense, rows, 1), atol=1e-5)
    assert all(len(set(found)) == len(found) for found in rows.tolist())


@given(st.integers(1, 140), st.integers(1, 300), st.integers(1, 9), st.integers(1, 40))
def test_small_searches_with_ties_and_zero_rows(queries, rows, dim, k):
    values = np.random.default_rng(rows).integers(-2, 3, (queries + rows, dim)).astype(np.float32)
    check_against_dense(values[:queries], values[queries:], k)


@pytest.mark.parametrize(("queries", "k"), [(1, 5), (20, 10), (260, 10), (130, 3000)])
def test_searches_across_tiles_and_spans(queries, k):
    values = np.random.default_rng(1).standard_normal((34_000, 128), np.float32)
    check_against_dense(values[:queries], values, k)


def test_the_earlier_row_wins_a_tie_on_any_number_of_threads():
    matrix = np.tile(np.eye(4, dtype=np.float32), (3000, 1))
    for threads in (1, 3):
        rows, _ = top_k(matrix[:300], matrix, 3, threads=threads)
        assert (rows == np.arange(300)[:, None] % 4 + [0, 4, 8]).all()


def test_unit_rows_of_zero_huge_and_tiny_vectors():
    matrix = np.array([[0, 0], [3, 4], [3e30, 4e30], [3e-30, 4e-30]], np.float32)
    np.testing.assert_allclose(unit_rows(matrix), [[0, 0], *[[0.6, 0.8]] * 3], rtol=1e-6)
