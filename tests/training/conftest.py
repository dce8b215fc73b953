import pytest
from texts import topic_lines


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
