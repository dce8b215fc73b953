"""A vector for a text: the mean of its words' vectors, with frequent words weighted down.

The weights are the smooth inverse frequencies of Arora, Liang and Ma 2017.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from wordspectra.arrays import Floats, Ints
from wordspectra.errors import WordspectraError
from wordspectra.vocabulary import Vocabulary

_SMOOTHING = 1e-3
_BATCH_BYTES = 1 << 22
_REMEMBERED_PIECES = 1 << 20
_ORDER_SAMPLE = 1000
_ROW = np.dtype(np.intc)


def word_weights(vocabulary: Vocabulary) -> Floats:
    """Without counts, Zipf's law gives frequencies from ranks, unless the order is alphabetical."""
    counts: Ints | Floats | None = vocabulary.counts
    if counts is None:
        words = vocabulary.at(range(min(len(vocabulary), _ORDER_SAMPLE)))
        ascending = sum(a.lower() <= b.lower() for a, b in pairwise(words))
        if ascending >= 0.9 * (len(words) - 1):
            return np.ones(len(vocabulary), np.float32)
        counts = 1 / np.arange(1, len(vocabulary) + 1)
    return (_SMOOTHING / (_SMOOTHING + counts / max(counts.sum(), 1))).astype(np.float32)


def pool(
    texts: Iterable[Any], matrix: Floats, weights: Floats, rows_of: Callable[[str], list[int]]
) -> Floats:
    """The weighted mean of each text, (texts, dim); zero where none of its words is known.

    `rows_of` gives the known words in a piece of text that has no white space.
    """
    from scipy.sparse import csr_array

    means = bytearray()
    for batch in _batches(texts, _PieceRows(rows_of)):
        rows = np.frombuffer(b"".join(batch), _ROW)
        ends = np.cumsum([0, *map(len, batch)]) // _ROW.itemsize
        members = csr_array((weights[rows], rows, ends), (len(batch), len(matrix)))
        totals = members.sum(axis=1)[:, None]
        means += np.asarray(members @ matrix / np.where(totals > 0, totals, 1), np.float32).data
    return np.frombuffer(means, np.float32).reshape(-1, matrix.shape[1])


class _PieceRows(dict[str, bytes]):
    """The packed rows of each piece, so that the tokeniser runs once for each distinct one."""

    def __init__(self, rows_of: Callable[[str], list[int]]) -> None:
        self._rows_of = rows_of

    def __missing__(self, piece: str) -> bytes:
        if not isinstance(piece, str):
            raise WordspectraError(f"a token must be a string, not {type(piece).__name__}")
        if len(self) >= _REMEMBERED_PIECES:
            self.clear()
        rows = self[piece] = array("i", self._rows_of(piece)).tobytes()
        return rows


def _batches(texts: Iterable[Any], piece_rows: _PieceRows) -> Iterator[list[bytes]]:
    batch, size = [], 0
    for text in texts:
        batch.append(b"".join(map(piece_rows.__getitem__, _pieces(text))))
        size += len(batch[-1]) + 64
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _pieces(text: Any) -> Iterable[str]:
    if isinstance(text, str):
        return text.split()
    if isinstance(text, Iterable):
        return text
    if str(text) in ("None", "nan", "<NA>"):  # a null, from Python, NumPy or pandas
        return ()
    raise WordspectraError(f"a text must be a string or a list of tokens, not {text!r}")
