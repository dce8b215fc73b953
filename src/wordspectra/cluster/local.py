"""A Dask cluster on this machine, which only this run can connect to."""

import json
import logging
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import dask
from distributed import Client, LocalCluster, Security
from distributed.utils import silence_logging_cmgr

from wordspectra.errors import WordspectraError, require_extra
from wordspectra.runtime.workers import LocalWorkers

_LOOPBACK = "127.0.0.1"
_START_SECONDS = 120
# Dask always opens a web port, which takes no key. With no routes, it has nothing to serve.
_NO_WEB = {"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"}
_NO_ROUTES = {f"distributed.{role}.http.routes": () for role in ("scheduler", "worker")}
# The user's folder goes last on the path: it may hold their tokeniser, or their own tokenize.py.
_WORKER = (
    "import sys; sys.path += sys.argv[1:]; "
    "from wordspectra.cluster.local_worker import main; main()"
)


@contextmanager
def local_cluster(here: LocalWorkers) -> Iterator[Client]:
    """A worker process for each thread. Every connection needs a TLS key made for this run."""
    require_extra("cluster", "cryptography")
    with ExitStack() as stack:
        # LocalCluster's own silence ends before its event loop does, which logs failed sends.
        stack.enter_context(silence_logging_cmgr(logging.CRITICAL))
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir=here.scratch))
        # Not LocalCluster's own workers: those import the caller's script again, and so rerun it.
        processes = [_Process(Path(folder, f"{n}.log"), stack) for n in range(here.threads)]
        security = Security.temporary()
        with dask.config.set(_NO_ROUTES):
            scheduler = LocalCluster(
                n_workers=0,
                host=_LOOPBACK,
                security=security,
                silence_logs=False,
                scheduler_kwargs=_NO_WEB,
            )
        stack.enter_context(scheduler)
        keys = ("require_encryption", "tls_ca_file", "tls_worker_key", "tls_worker_cert")
        for process in processes:
            stack.callback(process.kill)  # before the scheduler closes, which would wait for them
            process.join(
                scheduler_ip=scheduler.scheduler_address,
                security={name: getattr(security, name) for name in keys},
                host=_LOOPBACK,
                nthreads=1,
                memory_limit=here.budget // here.threads,
                local_directory=folder,
                config=_NO_ROUTES,
                **_NO_WEB,
            )
        # By way of the scheduler, each result would be encrypted twice.
        client = Client(scheduler, set_as_default=False, direct_to_workers=True)
        stack.enter_context(client)
        _await_workers(client, processes)
        try:
            yield client
        except WordspectraError as error:
            if all(failures := [process.failure() for process in processes]):
                raise WordspectraError(f"every worker stopped: {failures[0]}") from error
            raise


class _Process:
    def __init__(self, log: Path, stack: ExitStack) -> None:
        self._log = log
        command = [sys.executable, "-P", "-c", _WORKER, *map(str, sys.path)]
        with log.open("wb") as errors:
            self._popen = subprocess.Popen(command, 0, stdin=subprocess.PIPE, stderr=errors)
        stack.enter_context(self._popen)
        self.kill = self._popen.kill
        stack.callback(self.kill)

    def join(self, **settings: object) -> None:
        assert self._popen.stdin
        with suppress(OSError):  # it has stopped already, and `failure` says why
            self._popen.stdin.write(f"{json.dumps(settings)}\n".encode())

    def failure(self) -> str | None:
        """Why it stopped, if it has."""
        status = self._popen.poll()
        if status is None:
            return None
        if status < 0:
            return f"it was killed by signal {-status}, perhaps for lack of memory"
        lines = self._log.read_text(errors="replace").strip().splitlines()
        return lines[-1] if lines else f"it ended with status {status}"


def _await_workers(client: Client, processes: list[_Process]) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while len(client.nthreads()) < len(processes):
        for failure in filter(None, map(_Process.failure, processes)):
            raise WordspectraError(f"a worker could not start: {failure}")
        if time.monotonic() > deadline:
            raise WordspectraError(f"the workers did not start in {_START_SECONDS} s: try again")
        time.sleep(0.02)
