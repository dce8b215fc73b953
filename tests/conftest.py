import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from texts import topic_lines

from wordspectra import Embeddings
from wordspectra.vectors.vocabulary import Vocabulary

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

NAMED = ["the", "paris", "france", "new_york", "café", "Apple", "apple", "=sum", "हिन्दी"]
SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real data beside the checkout. Tests that need it skip where it is absent."""
    if not SHARED_DATA.is_dir():
        pytest.skip("no real data beside the checkout")
    return SHARED_DATA


@pytest.fixture(scope="session")
def cli():
    """Run the command as a user would. It must succeed, or with `fails` end in a one-line error."""

    def run(*arguments, fails=False, stdin=None, env=None, cwd=None):
        result = subprocess.run(
            [sys.executable, "-m", "wordspectra", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, **(env or {})},
            cwd=cwd,
            timeout=300,
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert (result.returncode != 0) == fails, result.stderr
        if fails:
            assert result.stderr.splitlines()[-1].startswith("wordspectra: "), result.stderr
        return result

    return run


@pytest.fixture
def shard_bytes(monkeypatch):
    """Set the size of a shard, so that a small text crosses many of their boundaries."""
    return lambda size: monkeypatch.setattr("wordspectra.corpus.sharding.SHARD_BYTES", size)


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


@pytest.fixture(scope="session")
def text(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "topics.txt"
    path.write_text("\n".join(topic_lines(6000)))
    return path


@pytest.fixture
def small_blocks(monkeypatch, shard_bytes):
    """Many shards and many row blocks, from a small text."""
    shard_bytes(30_000)
    monkeypatch.setattr("wordspectra.counting.cooccurrences._BLOCK_CELLS", 5_000)
