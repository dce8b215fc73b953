import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import cosine_similarity

from wordspectra.linalg.neighbors import top_k
from wordspectra.linalg.norms import inverse_lengths, unit_rows
from wordspectra.linalg.single_search import SingleSearch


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


@given(st.integers(1, 300), st.integers(1, 30), st.integers(1, 12))
def test_rows_can_be_chosen_and_left_out(queries, rows, k):
    random = np.random.default_rng(queries)
    values = random.standard_normal((queries + rows, 5), np.float32)
    among = np.flatnonzero(random.random(rows) < 0.7)
    left_out = random.integers(0, [[queries], [rows]], (2, 3 * queries))
    found, cosines = top_k(values[:queries], values[queries:], k, among=among, left_out=left_out)
    dense = cosine_similarity(values[:queries], values[queries:])
    dense[*left_out] = -np.inf
    np.testing.assert_allclose(cosines, -np.sort(-dense[:, among])[:, :k], atol=1e-5)
    filled = np.isfinite(cosines)
    np.testing.assert_allclose(
        cosines[filled], np.take_along_axis(dense, found, 1)[filled], atol=1e-5
    )


@pytest.mark.parametrize("shape", [(50, 3), (40_001, 27), (66_001, 256)])
def test_single_searches_are_exact_before_and_after_the_eight_bit_copy(shape):
    random = np.random.default_rng(2)
    matrix = random.standard_normal(shape, np.float32)
    # Rows that differ by less than 8 bits can tell, copies, one that is all in one place, a zero.
    matrix[:30] = matrix[0] + 0.01 * matrix[:30]
    matrix[40:43], matrix[44, 1:], matrix[45] = matrix[1], 0, 0
    weights = random.uniform(0.999, 1, len(matrix)).astype(np.float32)
    search = SingleSearch(matrix, inverse_lengths(matrix))
    rows = [0, 1, 44, len(matrix) - 1]
    queries = unit_rows(matrix[rows])

    def results():
        return [
            search.top_k(q, 20, [row], weights, 2) for q, row in zip(queries, rows, strict=True)
        ]

    first = results()
    dense = cosine_similarity(queries, matrix) * weights
    dense[range(4), rows] = dense[:, 45] = -np.inf
    for (found, scores), expected in zip(first, dense, strict=True):
        np.testing.assert_allclose(scores, -np.sort(-expected)[:20], atol=1e-6)
        np.testing.assert_allclose(scores, expected[found], atol=1e-6)
    for _ in range(12):
        np.testing.assert_array_equal(results(), first)


def test_unit_rows_of_zero_huge_and_tiny_vectors():
    matrix = np.array([[0, 0], [3, 4], [3e30, 4e30], [3e-30, 4e-30]], np.float32)
    np.testing.assert_allclose(unit_rows(matrix), [[0, 0], *[[0.6, 0.8]] * 3], rtol=1e-6)
