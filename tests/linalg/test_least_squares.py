import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from texts import count_rows_of

from wordspectra.linalg.fixed_point import as_floats, byte_table, word_table
from wordspectra.linalg.gathers import aligned_zeros
from wordspectra.linalg.least_squares import Contexts, context_terms, improve, round_into


@pytest.mark.parametrize("as_table", [byte_table, word_table])
@pytest.mark.parametrize("width", [16, 32, 48, 96, 224])
def test_steps_reach_the_dense_solution(width, as_table):
    random = np.random.default_rng(width)
    height, contexts, power = 30, int(random.integers(40, 400)), 0.5
    counts = random.zipf(1.5, (height, contexts + 9)).clip(max=10**5)
    counts *= random.random(counts.shape) < random.random((height, 1)) ** 3
    counts[0] = 0
    lengths = random.uniform(0.05, 1, (contexts, 1)).astype(np.float32)
    table, units = as_table(random.standard_normal((contexts, width), np.float32) * lengths)
    vectors = as_floats(table, units, width).astype(float)
    keys = random.integers(2**32, size=contexts)
    terms = context_terms(-8 * random.random(contexts), (vectors**2).mean(axis=1), keys, units)

    rows = aligned_zeros(height, width)
    improve(count_rows_of(counts), Contexts(table, terms), power, np.full(height, 60), rows)

    assert not rows[0].any()
    for whole, ours in zip(counts[1:], rows[1:], strict=True):
        row, total = whole[:contexts], max(whole.sum(), 1)
        targets = np.log(row.clip(1) / total) - terms[:, 0]
        weighted = vectors.T * row**power
        exact = np.linalg.solve(
            weighted @ vectors + total**power * np.eye(width), weighted @ targets
        )
        assert np.linalg.norm(ours - exact) <= 0.005 * np.linalg.norm(exact)


@pytest.mark.parametrize("processor", ["generic", "haswell"])
def test_the_code_for_other_processors_reaches_it_too(processor, tmp_path):
    """Their registers are narrower, so the lanes are shuffled otherwise."""
    import llvmlite.binding

    if processor == "haswell" and not llvmlite.binding.get_host_cpu_features().get("avx2"):
        pytest.skip("this processor cannot run that code")
    settings = {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": tmp_path}
    test = f"{__file__}::test_steps_reach_the_dense_solution[224-byte_table]"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", test]
    run = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert "1 passed" in run.stdout, run.stdout


@given(st.integers(1, 200), st.integers(-10, 10))
def test_tables_are_within_half_a_step(width, magnitude):
    matrix = np.random.default_rng(width).standard_normal((9, width), np.float32) * 10.0**magnitude
    matrix[0] = 0
    peaks = np.abs(matrix).max(axis=1, keepdims=True)
    for as_table, steps in ((byte_table, 127), (word_table, 32_767)):
        table, units = as_table(matrix)
        least = 0 if magnitude > -8 else 1e-12
        assert (
            np.abs(as_floats(table, units, width) - matrix) <= 0.51 * peaks / steps + least
        ).all()


@given(st.lists(st.floats(-1e15, 1e15), min_size=1, max_size=300))
def test_a_rounded_vector_cannot_overflow_a_dot_product(numbers):
    vector, words = np.array(numbers, np.float32), np.zeros(len(numbers), np.int16)
    unit = round_into(vector, words)
    assert np.abs(words.astype(int)).sum() * 2**15 < 2**31
    assert np.abs(words * unit - vector).max() <= 0.51 * unit
