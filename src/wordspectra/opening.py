"""A corpus on the workers that the options ask for."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.reading import encode
from wordspectra.errors import require_extra
from wordspectra.workers import LocalWorkers


@contextmanager
def opened_corpus(
    text: Any, cluster: Any, resources: dict[str, Any], **reading: Any
) -> Iterator[Corpus]:
    """`resources` are the options of `LocalWorkers`, and `reading` those of `encode`."""
    here = LocalWorkers(**resources)
    if cluster is None:
        yield encode(text, workers=here, **reading)
        return
    require_extra("cluster", "distributed")
    from wordspectra.cluster.connection import connected
    from wordspectra.cluster.reading import encode_on_cluster

    with connected(cluster, here) as workers:
        yield encode_on_cluster(text, workers, **reading)
