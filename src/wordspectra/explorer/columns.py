"""The columns of metadata that the page offers to group documents by."""

import numpy as np

from wordspectra.corpus.encoded import Corpus
from wordspectra.explorer.panels import Json

_MOST_UNBINNED = 8
_QUARTILES = [0.25, 0.5, 0.75]


def grouping_columns(corpus: Corpus) -> list[Json]:
    """Each column that tells documents apart: its `name`, how many `values`, and `bins` to try.

    Those that can be binned come first, and then those with the fewest values.
    """
    columns = []
    for name, cells in corpus.metadata.items():
        values = [cell for cell in cells if cell is not None]
        if (distinct := len(set(values))) < 2:
            continue
        bins = ""
        if distinct > _MOST_UNBINNED and not any(isinstance(value, str) for value in values):
            edges = np.quantile(np.array(values), _QUARTILES, method="higher").tolist()
            bins = ",".join(str(edge) for edge in dict.fromkeys(edges) if edge > min(values))
        columns.append({"name": name, "values": distinct, "bins": bins})
    return sorted(columns, key=lambda column: (not column["bins"], column["values"]))
