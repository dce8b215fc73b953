import numpy as np
import pytest

from wordspectra import Embeddings
from wordspectra.vocabulary import Vocabulary

NAMED = ["the", "paris", "france", "new_york", "café", "Apple", "apple", "=sum", "हिन्दी"]


@pytest.fixture(scope="session")
def vectors():
    words = [*NAMED, *(f"w{n}" for n in range(300 - len(NAMED)))]
    matrix = np.random.default_rng(0).standard_normal((300, 12), np.float32)
    counts = 10 + 100_000 // np.arange(1, 301)
    return Embeddings(Vocabulary(words, counts), matrix, settings={"method": "hpca"})


@pytest.fixture(scope="session")
def native(vectors, tmp_path_factory):
    path = tmp_path_factory.mktemp("native") / "vectors.safetensors"
    vectors.save(path)
    return path
