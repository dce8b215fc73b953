import numba
import pytest

from wordspectra.runtime.jit import kernel


def double(number):
    return 2 * number


def was_cached():
    compiled = kernel(double)
    assert compiled(21) == 42
    return bool(compiled.stats.cache_hits)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path


def flipped(content):
    return content[:900] + bytes([content[900] ^ 1]) + content[901:]


@pytest.mark.parametrize(
    ("suffix", "damage"),
    [
        ("nbi", lambda content: b""),
        ("nbi", lambda content: content[:60]),
        ("nbc", lambda content: b""),
        ("nbc", flipped),
    ],
)
def test_a_damaged_cache_is_made_again(cache, suffix, damage):
    assert [was_cached(), was_cached()] == [False, True]
    (file,) = cache.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert [was_cached(), was_cached()] == [False, True]


def test_a_cache_that_cannot_be_written_is_done_without(cache):
    was_cached()
    (index,) = cache.rglob("*.nbi")
    index.unlink()
    index.mkdir()  # which stops the superuser too
    assert [was_cached(), was_cached()] == [False, False]
