"""A vector for a text: the mean of its words' vectors, with frequent words weighted down.

The weights are the smooth inverse frequencies of Arora, Liang and Ma 2017.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count, pairwise
from typing import Any

import numpy as np

from wordspectra.arrays import Floats, Ints
from wordspectra.errors import WordspectraError
from wordspectra.tokens import Tokenizer
from wordspectra.vectors.vocabulary import Vocabulary
from wordspectra.vectors.word_matching import find_rows

_SMOOTHING = 1e-3
_BATCH_PIECES = 1 << 22
_BATCH_TEXTS = 1 << 17
_ORDER_SAMPLE = 1000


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
    texts: Iterable[Any],
    matrix: Floats,
    weights: Floats,
    vocabulary: Vocabulary,
    tokenizer: Tokenizer,
) -> Floats:
    """The weighted mean of each text, (texts, dim); zero where none of its words is known.

    Texts are split at white space first, so that the tokeniser sees each distinct piece only once.
    """
    from scipy.sparse import csr_array

    means = bytearray()
    for distinct, pieces, ends in _batches(texts):
        owners, rows = _known_words(distinct, vocabulary, tokenizer)
        used, columns = np.unique(rows, return_inverse=True)
        piece_words = csr_array((weights[rows], (owners, columns)), (len(distinct), len(used)))
        ones = np.ones(len(pieces), np.float32)
        text_words = csr_array((ones, pieces, ends), (len(ends) - 1, len(distinct))) @ piece_words
        totals = text_words.sum(axis=1)[:, None]
        means += (text_words @ matrix[used] / np.where(totals > 0, totals, 1)).ravel().data
    return np.frombuffer(means, np.float32).reshape(-1, matrix.shape[1])


def _known_words(
    pieces: list[str], vocabulary: Vocabulary, tokenizer: Tokenizer
) -> tuple[Ints, Ints]:
    """The piece and the row of each known word. A piece such as GloVe's `e-mail` stays whole."""
    whole = find_rows(pieces, vocabulary, tokenizer)
    to_cut = np.flatnonzero(whole < 0)
    words = list(map(tokenizer.pattern.findall, map(pieces.__getitem__, to_cut.tolist())))
    owners = np.concatenate([np.arange(len(pieces)), to_cut.repeat([*map(len, words)])])
    parts = find_rows(list(chain.from_iterable(words)), vocabulary, tokenizer)
    rows = np.concatenate([whole, parts])
    return owners[rows >= 0], rows[rows >= 0]


def _batches(texts: Iterable[Any]) -> Iterator[tuple[list[str], Ints, list[int]]]:
    """A batch's distinct pieces, its texts as numbers of those, and where each text ends."""
    remaining = iter(texts)
    while True:
        numbers: dict[str, int] = defaultdict(count().__next__)
        pieces: list[int] = []
        ends = [0]
        for text in remaining:
            pieces += map(numbers.__getitem__, _pieces(text))
            ends.append(len(pieces))
            if len(pieces) >= _BATCH_PIECES or len(ends) > _BATCH_TEXTS:
                break
        if len(ends) == 1:
            return
        yield list(numbers), np.array(pieces, np.int64), ends


def _pieces(text: Any) -> Iterable[str]:
    if isinstance(text, str):
        return text.split()
    if isinstance(text, Iterable):
        return text
    if str(text) in ("None", "nan", "<NA>"):  # a null, from Python, NumPy or pandas
        return ()
    raise WordspectraError(f"a text must be a string or a list of tokens, not {text!r}")
