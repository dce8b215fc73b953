"""A vector for a text: the mean of its words' vectors, with frequent words weighted down.

The weights are the smooth inverse frequencies of Arora, Liang and Ma 2017.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count
from typing import Any

import numpy as np

from wordspectra.arrays import Floats, Ints
from wordspectra.errors import WordspectraError
from wordspectra.options import Splitter
from wordspectra.vectors.segmenting import CLITICS, treebank_tokens
from wordspectra.vectors.word_matching import as_words, find_rows
from wordspectra.vectors.word_table import WordTable

_SMOOTHING = 1e-3
_BATCH_PIECES = 1 << 22
_BATCH_TEXTS = 1 << 17


class Pooler:
    """Cuts texts as the vectors' own text was cut, and takes their weighted means.

    Attributes:
        weights: Of each word; all 1 where nothing tells how frequent the words are.
        has_rules: Whether `tokenizer` is known to have cut that text. If not, another program did.
        has_clitics: Whether that program kept `'s` and `n't` apart.
    """

    def __init__(self, table: WordTable) -> None:
        self._matrix, self.vocabulary = table.matrix, table.vocabulary
        self.tokenizer = table.tokenizer
        self.has_rules = "tokenizer" in table.settings
        self.has_clitics = all(clitic in self.vocabulary for clitic in CLITICS)
        self.weights: Floats = np.ones(len(table), np.float32)
        if (frequencies := self.vocabulary.frequencies()) is not None:
            self.weights[:] = _SMOOTHING / (_SMOOTHING + frequencies)

    def pool(self, texts: Iterable[Any], splitter: Splitter | None) -> tuple[Floats, list[str]]:
        """The mean of each text, (texts, dim), and a warning for each that has no known word.

        Texts are split at white space first, so that each distinct piece is cut only once.
        """
        from scipy.sparse import csr_array

        if hasattr(texts, "columns"):
            raise WordspectraError("that is a whole table: pass its column of texts")
        means, warnings, first = bytearray(), [], 0
        for distinct, pieces, ends in _batches(texts, self._string_splitter(splitter)):
            owners, rows = self._known_words(distinct)
            used, columns = np.unique(rows, return_inverse=True)
            shape = len(distinct), len(used)
            piece_words = csr_array((self.weights[rows], (owners, columns)), shape)
            ones = np.ones(len(pieces), np.float32)
            text_pieces = csr_array((ones, pieces, ends), (len(ends) - 1, len(distinct)))
            text_words = text_pieces @ piece_words
            totals = text_words.sum(axis=1)
            sums = text_words @ self._matrix[used]
            means += (sums / np.where(totals > 0, totals, 1)[:, None]).ravel().data
            lost = first + np.flatnonzero((totals == 0) & (np.diff(ends) > 0))
            warnings += [f"text {n} has no known word, so its vector is zero" for n in lost]
            first += len(totals)
        return np.frombuffer(means, np.float32).reshape(-1, self._matrix.shape[1]), warnings

    def _string_splitter(self, splitter: Splitter | None) -> Splitter:
        if splitter is not None:
            return lambda text: chain.from_iterable(map(splitter, text.split("\n")))
        return _ask_for_function if self.tokenizer.custom else str.split

    def _known_words(self, pieces: list[str]) -> tuple[Ints, Ints]:
        """The piece and the row of each known word. A known piece, as `c++`, stays whole."""
        whole = find_rows(pieces, self.vocabulary, self.tokenizer)
        to_cut = np.flatnonzero(whole < 0)
        cut = self.tokenizer.pattern.findall if self.has_rules else self._foreign_tokens
        words = list(map(cut, map(pieces.__getitem__, to_cut.tolist())))
        owners = np.concatenate([np.arange(len(pieces)), to_cut.repeat([*map(len, words)])])
        parts = find_rows(list(chain.from_iterable(words)), self.vocabulary, self.tokenizer)
        rows = np.concatenate([whole, parts])
        return owners[rows >= 0], rows[rows >= 0]

    def _foreign_tokens(self, piece: str) -> list[str]:
        return treebank_tokens(piece, self._is_known, self.tokenizer, clitics=self.has_clitics)

    def _is_known(self, token: str) -> bool:
        return token in self.vocabulary or self.tokenizer.normalize(token) in self.vocabulary


def _ask_for_function(text: str) -> Iterable[str]:
    raise WordspectraError(
        "these vectors were trained with a tokeniser function, which is not stored: "
        "call embed(texts, tokenizer=function), or pass lists of tokens"
    )


def _batches(texts: Iterable[Any], split: Splitter) -> Iterator[tuple[list[str], Ints, list[int]]]:
    """A batch's distinct pieces, its texts as numbers of those, and where each text ends."""
    remaining = iter(texts)
    while True:
        numbers: dict[Any, int] = defaultdict(count().__next__)
        pieces: list[int] = []
        ends = [0]
        for text in remaining:
            pieces += map(numbers.__getitem__, _pieces(text, split))
            ends.append(len(pieces))
            if len(pieces) >= _BATCH_PIECES or len(ends) > _BATCH_TEXTS:
                break
        if len(ends) == 1:
            return
        yield as_words(numbers), np.array(pieces, np.int64), ends


def _pieces(text: Any, split: Splitter) -> Iterable[Any]:
    if isinstance(text, str):
        return split(text)
    if isinstance(text, Iterable) and not isinstance(text, bytes):
        return text
    if str(text) in ("None", "nan", "<NA>"):  # a null, from Python, NumPy or pandas
        return ()
    raise WordspectraError(f"a text must be a string or a list of tokens, not {text!r:.80}")
