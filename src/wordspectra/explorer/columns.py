"""The columns of metadata that the page offers to group documents by."""

import numpy as np

from wordspectra.corpus.encoded import Corpus

_MOST_UNBINNED = 8
_QUARTILES = [0.25, 0.5, 0.75]


def grouping_columns(corpus: Corpus) -> list[tuple[str, str]]:
    """The name of each column that tells documents apart, and the bins to start with, if any.

    Those that have bins come first, and then those with the fewest values.
    """
    columns = []
    for name, cells in corpus.metadata.items():
        values = [cell for cell in cells if cell is not None]
        if (distinct := len(set(values))) > 1:
            bins = _quartiles(values) if distinct > _MOST_UNBINNED else ""
            columns.append((not bins, distinct, name, bins))
    return [(name, bins) for _, _, name, bins in sorted(columns)]


def _quartiles(values: list[str | int | float]) -> str:
    """As --bins takes them; nothing for text."""
    if any(isinstance(value, str) for value in values):
        return ""
    edges = np.quantile(np.array(values), _QUARTILES, method="higher")
    return ",".join(map(str, np.unique(edges).tolist()))
