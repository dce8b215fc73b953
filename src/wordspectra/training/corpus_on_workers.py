"""A corpus on the workers that the options ask for."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.reading import read_corpus
from wordspectra.errors import require_extra
from wordspectra.options import Options, Resources, Text, only
from wordspectra.runtime.progress import showing_progress
from wordspectra.runtime.workers import LocalWorkers


@contextmanager
def opened_corpus(text: Text, cluster: Any, options: Options) -> Iterator[Corpus]:
    with showing_progress(options.get("progress", False)):
        if cluster is None:
            yield read_corpus(text, options)
            return
        require_extra("cluster", "distributed")
        from wordspectra.cluster.connection import connected
        from wordspectra.cluster.reading import encode_on_cluster

        with connected(cluster, LocalWorkers(**only(Resources, options))) as workers:
            yield encode_on_cluster(text, workers, options)
