import os

import pytest

from wordspectra.runtime import cgroups
from wordspectra.runtime.memory import budget_bytes
from wordspectra.runtime.threads import thread_count

VERSION_1 = "5:memory:/job\n4:cpu,cpuacct:/job\n3:cpuset:/other\n"
PERIOD = {"cpu/job/cpu.cfs_period_us": "100000\n"}


@pytest.fixture
def container(tmp_path, monkeypatch):
    """Lay out cgroups on a machine of 16 cores."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    monkeypatch.setattr(cgroups, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(cgroups, "_ROOT", tmp_path)

    def lay_out(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content)
        cgroups.core_limits.cache_clear()

    yield lay_out
    cgroups.core_limits.cache_clear()


@pytest.mark.parametrize(
    ("files", "threads"),
    [
        ({}, 16),
        ({"own": "0::/\n", "cpu.max": "max 100000\n"}, 16),
        ({"own": "0::/\n", "cpu.max": "250000 100000\n"}, 3),
        ({"own": "0::/\n", "cpu.max": "10000 100000\n"}, 1),
        ({"own": "0::/\n", "cpu.max": "6400000 100000\n"}, 16),
        ({"own": "0::/a/b\n", "a/cpu.max": "400000 100000", "a/b/cpu.max": "800000 100000"}, 4),
        ({"own": VERSION_1, "cpu/job/cpu.cfs_quota_us": "200000\n", **PERIOD}, 2),
        ({"own": VERSION_1, "cpu/job/cpu.cfs_quota_us": "-1\n", **PERIOD}, 16),
        # Docker names the host's group, and mounts that group as the root.
        ({"own": VERSION_1, "cpu/cpu.cfs_quota_us": "5000", "cpu/cpu.cfs_period_us": "1000"}, 5),
    ],
)
def test_threads_follow_the_cpu_quota(container, files, threads):
    container(files)
    assert thread_count(None) == threads
    assert thread_count(7) == 7


@pytest.mark.parametrize(
    "files",
    [
        {"own": "0::/a/b\n", "a/memory.max": "600000000\n", "a/b/memory.max": "max\n"},
        {"own": VERSION_1, "memory/job/memory.limit_in_bytes": "600000000\n"},
    ],
)
def test_the_budget_is_half_of_the_memory_limit(container, files):
    container(files)
    assert budget_bytes(None) == 300_000_000
