"""Reaching a Dask cluster, or starting one on this machine."""

import logging
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager

import dask
from distributed import Client, LocalCluster
from distributed.comm.core import CommClosedError

from wordspectra.cluster import workers
from wordspectra.errors import WordspectraError
from wordspectra.runtime.workers import LocalWorkers

_LOOPBACK = "127.0.0.1"
_START_SECONDS = 120


@contextmanager
def connected(cluster: str | Client, here: LocalWorkers) -> Iterator[workers.DaskWorkers]:
    """Workers at an address, behind a caller's client, or for "local" one for each thread."""
    with ExitStack() as stack:
        # The tables that all calls share are large on purpose.
        stack.enter_context(
            dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})
        )
        if isinstance(cluster, Client):
            client = cluster
        elif cluster == "local":
            client = _start_local(here, stack)
        else:
            client = stack.enter_context(_connect(cluster))
        try:
            yield workers.DaskWorkers(client, here)
        except (CommClosedError, CancelledError) as error:
            raise WordspectraError("lost the scheduler: start it again, and retry") from error


def _connect(address: str) -> Client:
    try:
        return Client(address, timeout=workers.PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise WordspectraError(
            f"no Dask scheduler answers at {address}: start one with dask scheduler, "
            "or use --cluster local"
        ) from error


def _start_local(here: LocalWorkers, stack: ExitStack) -> Client:
    scheduler = LocalCluster(
        n_workers=0,
        host=_LOOPBACK,
        silence_logs=logging.CRITICAL,
        scheduler_kwargs={"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"},
    )
    stack.enter_context(scheduler)
    folder = stack.enter_context(tempfile.TemporaryDirectory(dir=here.scratch))
    # Not LocalCluster's own workers: those import the caller's script again, and so rerun it.
    command = [
        *(sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address),
        *("--host", _LOOPBACK, "--no-dashboard", "--dashboard-address", f"{_LOOPBACK}:0"),
        *("--no-nanny", "--nthreads", "1", "--death-timeout", "10", "--local-directory", folder),
        *("--memory-limit", str(here.budget // here.threads)),
    ]
    for _ in range(here.threads):
        process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        stack.callback(process.kill)
    client = stack.enter_context(Client(scheduler, set_as_default=False))
    client.wait_for_workers(here.threads, _START_SECONDS)
    return client
