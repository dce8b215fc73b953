"""The neighbours of many words as one table, made and written a batch at a time."""

from collections.abc import Iterator

import numpy as np

from wordspectra.formats.results import Columns, table_kind
from wordspectra.runtime.progress import stage
from wordspectra.runtime.threads import blocks
from wordspectra.vectors.queries import of_words
from wordspectra.vectors.search import Scope, Searcher
from wordspectra.vectors.word_table import WordTable

NEIGHBOR_TABLE = table_kind("a table of neighbours", "word", "rank", "neighbor", "similarity")
_BATCH_WORDS = 1 << 15
_BATCH_ROWS = 1 << 20


def neighbor_batches(
    table: WordTable, searcher: Searcher, words: list[str], scope: Scope, warnings: list[str]
) -> Iterator[Columns]:
    """A row for each neighbour of each word. What the caller must be told joins `warnings`."""
    import polars as pl

    names = pl.Series(table.words, dtype=pl.String)
    size = max(min(_BATCH_WORDS, _BATCH_ROWS // min(scope.top, len(table))), 1)
    with stage("Finding neighbours", len(words), "words") as advance:
        for block in blocks(len(words), size) or [slice(0)]:
            queries = of_words(table, [[word] for word in words[block]])
            warnings += queries.warnings
            rows, cosines = searcher.best(queries, scope)
            owners, places = found = np.nonzero(cosines > -np.inf)
            yield {
                "word": pl.Series(words[block], dtype=pl.String).gather(owners),
                "rank": (places + 1).astype(np.int32),
                "neighbor": names.gather(rows[found]),
                "similarity": cosines[found],
            }
            advance(len(queries.vectors))
