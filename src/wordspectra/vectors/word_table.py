"""Words and their vectors, and how a word is looked up."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from wordspectra.arrays import Array, Floats, Ints
from wordspectra.errors import WordspectraError
from wordspectra.formats.vectors.data import check_finite
from wordspectra.formats.vectors.stored_matrix import StoredMatrix
from wordspectra.tokens import Tokenizer
from wordspectra.vectors.neighbor_lists import guess_note, html_table, warn_of, zero_note
from wordspectra.vectors.spelling import Spelling
from wordspectra.vectors.suggestions import unknown_word
from wordspectra.vectors.vocabulary import Vocabulary
from wordspectra.vectors.word_matching import Word, as_words, find_rows, is_word

_SHOWN = 5


class WordTable:
    """The part of `Embeddings` that holds the vectors and looks words up."""

    def __init__(
        self,
        words: Sequence[Word] | Vocabulary,
        matrix: Floats | StoredMatrix,
        *,
        settings: Mapping[str, Any] | None = None,
        spelling: Spelling | None = None,
        projection: Mapping[str, Array] | None = None,
    ) -> None:
        self.vocabulary = words if isinstance(words, Vocabulary) else Vocabulary(as_words(words))
        self._stored = matrix if isinstance(matrix, StoredMatrix) else np.asarray(matrix)
        self.settings = dict(settings or {})
        self.spelling = spelling
        self.projection = projection or {}
        shape = self._stored.shape
        if len(shape) != 2 or shape[0] != len(self) or 0 in shape:
            raise WordspectraError(
                f"{len(self)} words need a matrix with a row for each, not one of shape {shape}"
            )
        if not isinstance(words, Vocabulary) and len(set(self.words)) < len(self):
            word = Counter(self.words).most_common(1)[0][0]
            raise WordspectraError(f"the word {word!r} is given twice: keep one of its rows")

    @cached_property
    def matrix(self) -> Floats:
        """The vectors, (words, dim) in float32, read-only. A native file is read on first use."""
        view = np.ascontiguousarray(self._stored, np.float32).view()
        view.flags.writeable = False  # queries keep the rows' lengths
        return view

    @property
    def words(self) -> list[str]:
        """The word of each row."""
        return self.vocabulary.words

    @property
    def counts(self) -> Ints | None:
        """How often each word occurred, if that is known."""
        return self.vocabulary.counts

    @property
    def dim(self) -> int:
        """The length of each vector."""
        return self._stored.shape[1]

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """The rules that the training text was cut by."""
        try:
            return Tokenizer(**self.settings.get("tokenizer", {}))
        except TypeError as error:
            raise WordspectraError(f"the tokeniser's settings are damaged ({error})") from None

    def __len__(self) -> int:
        return len(self.vocabulary)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        """Whether `word` has a row of its own. A guess does not count."""
        return is_word(word) and self._row(word) >= 0

    def __getitem__(self, words: Word | Iterable[Word]) -> Floats:
        """A copy of a word's vector, (dim,), or of those of many, (words, dim).

        A vector that is guessed from spelling comes with a warning.

        Raises:
            KeyError: If a word has no vector. It is also a `WordspectraError`.
        """
        if is_word(words):
            found, notes = self._vector(words)
        else:
            found, rows = self.look_up(asked := as_words(words))
            notes = [guess_note(asked[place]) for place in np.flatnonzero(rows < 0)]
        warn_of(notes)
        return found

    def rows(self, words: Word | Iterable[Word]) -> Ints:
        """The row of `matrix` that each word finds, or -1.

        Example:
            >>> WordTable(["paris", "new_york"], np.eye(2)).rows(["New York", "Rome"]).tolist()
            [1, -1]
        """
        return find_rows(as_words(words), self.vocabulary, self.tokenizer)

    def look_up(self, words: Sequence[str]) -> tuple[Floats, Ints]:
        """The vectors of `words` and their rows. A guess is marked by the row -1, not a warning."""
        rows = self.rows(words)
        vectors = self._stored[rows.clip(0)].astype(np.float32, copy=False)
        if len(missing := np.flatnonzero(rows < 0)):
            vectors[missing] = self._guess([words[place] for place in missing.tolist()])
        check_finite(vectors, words.__getitem__, "these vectors")
        return vectors, rows

    def similarity(self, a: Word, b: Word) -> float:
        """The cosine of two words' vectors.

        It comes with a warning if either is guessed from its spelling, or is zero, which gives 0.

        Raises:
            KeyError: If a word has no vector. It is also a `WordspectraError`.

        Example:
            >>> WordTable(["tea", "coffee"], np.array([[3, 4], [4, 3]])).similarity("tea", "Coffee")
            0.96
        """
        (first, notes), (second, more) = self._vector(a), self._vector(b)
        warn_of(notes + more)
        first, second = first.astype(np.float64), second.astype(np.float64)
        lengths = math.sqrt(first.dot(first) * second.dot(second))
        if not math.isfinite(lengths):
            self.check_finite()
        if not lengths:
            warn_of([zero_note(str(b if first.any() else a))])
            return 0.0
        return max(-1.0, min(1.0, float(first.dot(second)) / lengths))

    def check_finite(self) -> None:
        """Refuse, by its word, a vector that holds NaN or infinity."""
        check_finite(self.matrix, lambda row: self.vocabulary.at([row])[0], "these vectors")

    def __repr__(self) -> str:
        method = f", by {self.settings['method']}" if "method" in self.settings else ""
        spelling = ", with spelling" if self.spelling else ""
        return f"<Embeddings: {len(self):,} words, {self.dim} dimensions{method}{spelling}>"

    def _repr_html_(self) -> str:
        words = self.vocabulary.at(range(min(len(self), _SHOWN)))
        values = self._stored[np.arange(len(words))][:, :_SHOWN]
        rows = [[w, *(f"{x:.3f}" for x in row)] for w, row in zip(words, values, strict=True)]
        return html_table(repr(self)[1:-1], ["word", *map(str, range(values.shape[1]))], rows)

    def _row(self, word: Word) -> int:
        row = self.vocabulary.row(word) if isinstance(word, str) else -1
        return row if row >= 0 else int(self.rows([word])[0])

    def _vector(self, word: Word) -> tuple[Floats, list[str]]:
        """A copy of the word's vector, and a note if it is a guess."""
        if (row := self._row(word)) >= 0:
            return self._stored[row].astype(np.float32), []
        return self._guess([str(word)])[0], [guess_note(str(word))]

    def _guess(self, words: list[str]) -> Floats:
        """A number's digits say nothing of what it stands for, so it gets no guess."""
        if self.spelling is None:
            raise unknown_word(words[0], self.vocabulary)
        guesses = self.spelling.guess([self.tokenizer.normalize(word) for word in words])
        for word, guess in zip(words, guesses, strict=True):
            if not guess.any() or not any(map(str.isalpha, word)):
                raise unknown_word(word, self.vocabulary)
        return guesses
