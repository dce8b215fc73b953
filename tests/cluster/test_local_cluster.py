import os
import subprocess
import sys
import urllib.request
from textwrap import dedent

import psutil
import pytest
from distributed import Client, Security

from wordspectra import WordspectraError
from wordspectra.cluster.connection import connected
from wordspectra.cluster.local import local_cluster
from wordspectra.runtime.workers import LocalWorkers


@pytest.fixture
def users_folder(tmp_path, monkeypatch):
    (tmp_path / "tokenize.py").write_text("raise SystemExit('the wrong tokenize')")
    (tmp_path / "my_rules.py").write_text("NAME = 'mine'")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


def test_only_this_run_can_connect_and_users_modules_hide_nothing(users_folder):
    before = set(psutil.Process().children())
    with local_cluster(LocalWorkers(threads=1)) as client:
        assert client.submit(lambda: __import__("my_rules").NAME).result() == "mine"
        info = client.scheduler_info()
        (worker,) = info["workers"].values()
        for stranger in (Security.temporary(), None):
            address = info["address"] if stranger else info["address"].replace("tls", "tcp")
            with pytest.raises(OSError):
                Client(address, security=stranger, timeout=0.3, set_as_default=False)
        assert next(iter(info["workers"])).startswith("tls://127.0.0.1:")
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for node in (info, worker):
            with pytest.raises(OSError, match="404"):
                direct.open(f"http://127.0.0.1:{node['services']['dashboard']}/health")
    assert set(psutil.Process().children()) <= before


def test_a_workers_own_error_is_shown(tmp_path, monkeypatch):
    (tmp_path / "distributed.py").write_text("raise ImportError('a broken install')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with (
        pytest.raises(WordspectraError, match="could not start: ImportError: a broken install"),
        connected("local", LocalWorkers(threads=1)),
    ):
        pass


def test_what_dask_logs_as_the_cluster_stops_is_not_shown():
    """A send to a worker that has gone fails at any moment until Dask's event loop has ended."""
    script = """
        import logging
        from distributed.utils import LoopRunner
        from wordspectra.cluster.local import local_cluster
        from wordspectra.runtime.workers import LocalWorkers

        def stop(runner, real=LoopRunner.stop):
            logging.getLogger("distributed.batched").info("Batched Comm Closed")
            print("logged")
            real(runner)

        LoopRunner.stop = stop
        with local_cluster(LocalWorkers(threads=1)):
            pass
    """
    run = subprocess.run([sys.executable, "-c", dedent(script)], capture_output=True, text=True)
    assert "logged" in run.stdout
    assert (run.returncode, run.stderr) == (0, "")
