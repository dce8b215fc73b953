"""Reaching a Dask cluster, or starting one on this machine."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager

import dask
from distributed import Client
from distributed.comm.core import CommClosedError

from wordspectra.cluster import workers
from wordspectra.cluster.local import local_cluster
from wordspectra.errors import WordspectraError
from wordspectra.runtime.workers import LocalWorkers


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
            client = stack.enter_context(local_cluster(here))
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
            "or use --cluster 'local'"
        ) from error
