import numpy as np
import pytest
from texts import count_rows_of

from wordspectra.linalg.gathers import aligned_zeros, pack_halves, unpack_halves
from wordspectra.linalg.least_squares import Contexts, context_terms, improve


@pytest.mark.parametrize("seed", range(5))
def test_steps_reach_the_dense_solution(seed):
    random = np.random.default_rng(seed)
    height, contexts, width, power = 30, int(random.integers(40, 400)), 32 * (seed % 2 + 1), 0.5
    counts = random.zipf(1.5, (height, contexts)).clip(max=10**5)
    counts *= random.random(counts.shape) < random.random((height, 1)) ** 3
    counts[0] = 0
    block = count_rows_of(counts)
    table = pack_halves(random.standard_normal((contexts, width), np.float32))
    vectors = unpack_halves(table).astype(float)
    keys = random.integers(2**32, size=contexts)
    terms = context_terms(-8 * random.random(contexts), (vectors**2).mean(axis=1), keys)

    rows = aligned_zeros(height, width)
    improve(block, Contexts(table, terms), power, np.full(height, 60), rows)

    assert not rows[0].any()
    for row, ours in zip(counts, rows, strict=True):
        if row.any():
            targets = np.log(row.clip(1) / row.sum()) - terms[:, 0]
            weighted = vectors.T * row**power
            system = weighted @ vectors + row.sum() ** power * np.eye(width)
            np.testing.assert_allclose(ours, np.linalg.solve(system, weighted @ targets), atol=2e-3)


def test_halves_keep_eight_bits():
    table = np.random.default_rng(0).standard_normal((50, 32), np.float32)
    np.testing.assert_allclose(unpack_halves(pack_halves(table)), table, rtol=2**-8)
