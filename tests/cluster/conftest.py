import subprocess
import sys
from contextlib import contextmanager

import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from texts import topic_lines

JOB_BYTES = 40_000


@contextmanager
def _scheduler():
    options = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", scheduler_kwargs=options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@contextmanager
def _worker(client, name):
    command = [sys.executable, "-m", "distributed.cli.dask_worker", client.scheduler.address]
    command += ["--name", name, "--nthreads", "1", "--host", "127.0.0.1", "--no-nanny"]
    command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def client():
    """A real scheduler and two worker processes, which cut even a small file into many parts."""

    class SmallJobs(WorkerPlugin):
        def setup(self, worker):
            from wordspectra.cluster import reading

            reading.JOB_BYTES = JOB_BYTES

    with _scheduler() as client, _worker(client, "one"), _worker(client, "two"):
        client.register_plugin(SmallJobs())
        client.wait_for_workers(2, 120)
        yield client


@pytest.fixture
def idle_client():
    """A scheduler with no workers."""
    with _scheduler() as client:
        yield client


@pytest.fixture
def start_worker():
    return _worker


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr("wordspectra.cluster.reading.JOB_BYTES", JOB_BYTES)
    monkeypatch.setattr("wordspectra.counting.cooccurrences._BLOCK_CELLS", 20_000)


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    path = tmp_path_factory.mktemp("shared") / "text.txt"
    lines = topic_lines(4000)
    # One line is longer than a job, so that windows must cross from one worker to another.
    lines.insert(1000, " ".join(topic_lines(1500, seed=1)) + " café")
    path.write_text("\n".join(lines), encoding="utf-8")
    return path
