import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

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
    return lambda size: monkeypatch.setattr("wordspectra.corpus.sources.SHARD_BYTES", size)
