import numpy as np
import pytest

import wordspectra as ws
from wordspectra.linalg.norms import unit_rows


@pytest.fixture(scope="session")
def make_matrix():
    """Like real vectors: off centre, of unequal lengths, and with a decaying spectrum."""

    def make(rows, dim, seed=0):
        random = np.random.default_rng(seed)
        matrix = random.normal(size=(rows, dim)) * np.arange(1, dim + 1) ** -0.5 + 0.1
        return (matrix * random.uniform(1, 3, size=(rows, 1))).astype(np.float32)

    return make


@pytest.fixture(scope="session")
def cosine_gap():
    """The largest difference in a pairwise cosine between two spaces."""

    def gap(first, second):
        first, second = (unit_rows(np.asarray(m, np.float64)) for m in (first, second))
        return np.abs(first @ first.T - second @ second.T).max()

    return gap


@pytest.fixture(scope="session")
def truth():
    """Vectors whose cosines are, but for noise, the ratings of `write_pairs`."""
    matrix = np.random.default_rng(0).normal(size=(2500, 16)).astype(np.float32)
    return ws.Embeddings([f"x{row * 7919 % 10007}" for row in range(len(matrix))], matrix)


@pytest.fixture(scope="session")
def skewed(truth):
    """The truth, hidden by an offset and by two axes that are far too long."""
    return ws.Embeddings(truth.words, truth.matrix * ([4, 3] + [1] * 14) + 1)


@pytest.fixture(scope="session")
def write_pairs(tmp_path_factory, truth):
    def write(count, seed, rated_by=truth, noise=0.15):
        random = np.random.default_rng(seed)
        lines = []
        for rows in random.integers(len(truth), size=(count, 2)):
            a, b = (truth.words[row] for row in rows)
            lines.append(f"{a}\t{b}\t{rated_by.similarity(a, b) + noise * random.normal():.4f}")
        path = tmp_path_factory.mktemp("pairs") / "pairs.tsv"
        path.write_text("\n".join(lines))
        return path

    return write
