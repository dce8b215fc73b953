"""Words and their vectors."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np

from wordspectra.arrays import Array, Floats, Ints
from wordspectra.errors import WordspectraError, require_at_least
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.formats.vectors.data import VectorData, check_finite
from wordspectra.formats.vectors.files import read_vectors, write_vectors
from wordspectra.formats.vectors.stored_matrix import StoredMatrix
from wordspectra.linalg.neighbors import top_k
from wordspectra.linalg.norms import inverse_lengths, unit_rows
from wordspectra.runtime.atomic import PathLike
from wordspectra.runtime.outputs import Output, resolved
from wordspectra.tokens import Tokenizer
from wordspectra.vectors.neighbor_lists import TOP, Neighbor, Neighbors, html_table
from wordspectra.vectors.pooling import pool, word_weights
from wordspectra.vectors.portable_tokens import portable_rules
from wordspectra.vectors.spelling import Spelling
from wordspectra.vectors.suggestions import suggest, unknown_word
from wordspectra.vectors.vocabulary import Vocabulary
from wordspectra.vectors.word_matching import find_rows

_SHOWN = 5


class Embeddings:
    """A vector for each word of a vocabulary.

    A word is looked up as it is spelt, then as the tokeniser would spell it (`Paris` finds `paris`,
    `new york` finds `new_york`). Failing that, `spelling` guesses its vector, if there is one.

    Args:
        words: Distinct words, the most frequent first.
        matrix: Their vectors, of shape (words, dim). A float32 array is not copied.
        settings: How the vectors were made; anything that JSON can hold.
        spelling: Guesses vectors for unknown words.
        projection: The arrays with which `infer` places a new word.
    """

    def __init__(
        self,
        words: Sequence[str] | Vocabulary,
        matrix: Floats | StoredMatrix,
        *,
        settings: Mapping[str, Any] | None = None,
        spelling: Spelling | None = None,
        projection: Mapping[str, Array] | None = None,
    ) -> None:
        self.vocabulary = words if isinstance(words, Vocabulary) else Vocabulary(words)
        self._stored = matrix if isinstance(matrix, StoredMatrix) else np.asarray(matrix)
        self.settings = dict(settings or {})
        self.spelling = spelling
        self.projection = projection or {}
        self.inputs: tuple[PathLike, ...] = ()
        self._is_as_loaded = False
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
        """The vectors, (words, dim) in float32: a read-only view, mapped if the file is native."""
        view = np.ascontiguousarray(self._stored, np.float32).view()
        view.flags.writeable = False  # queries keep the rows' lengths
        return view

    @property
    def words(self) -> list[str]:
        return self.vocabulary.words

    @property
    def counts(self) -> Ints | None:
        return self.vocabulary.counts

    @property
    def dim(self) -> int:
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
        return isinstance(word, str) and self._row(word) >= 0

    def __getitem__(self, words: str | Iterable[str]) -> Floats:
        """A copy of a word's vector, (dim,), or of those of many, (words, dim)."""
        if isinstance(words, str):
            row = self._row(words)
            return self.matrix[row].copy() if row >= 0 else self._guess([words])[0]
        return self._lookup(list(words))[0]

    def rows(self, words: Iterable[str]) -> Ints:
        """The row of `matrix` that each word finds, or -1."""
        return find_rows(list(words), self.vocabulary, self.tokenizer)

    def similarity(self, a: str, b: str) -> float:
        """The cosine of two words."""
        first, second = self[a].astype(np.float64), self[b].astype(np.float64)
        lengths = math.sqrt(first.dot(first) * second.dot(second))
        if not math.isfinite(lengths):
            self._check_finite()
        return max(-1.0, min(1.0, float(first.dot(second)) / lengths)) if lengths else 0.0

    @overload
    def nearest(
        self,
        query: str,
        *,
        top: int = ...,
        among: Iterable[str] | None = ...,
        threads: int | None = ...,
    ) -> Neighbors: ...
    @overload
    def nearest(
        self,
        query: Iterable[str] | Floats,
        *,
        top: int = ...,
        among: Iterable[str] | None = ...,
        threads: int | None = ...,
    ) -> Any: ...
    def nearest(
        self,
        query: str | Iterable[str] | Floats,
        *,
        top: int = TOP,
        among: Iterable[str] | None = None,
        threads: int | None = None,
    ) -> Neighbors | list[Neighbors]:
        """The `top` words with the highest cosine to `query`, leaving out the word itself.

        Args:
            query: A word or a vector (dim,), for one list of neighbours. Or many words, or a matrix
                (queries, dim), for a list of such lists: far faster than a call for each.
            among: Search only these words. Those not in the vocabulary are passed over.
        """
        if isinstance(query, str):
            return self.nearest([query], top=top, among=among, threads=threads)[0]
        items = list(query) if isinstance(query, Iterable) else [query]
        if all(isinstance(item, str) for item in items):
            words: list[Any] = items
            vectors, rows = self._lookup(words)
            results = self._search(vectors, rows[:, None], top, among, threads)
            for place in np.flatnonzero(rows < 0):
                results[place].guessed = self._suggestions([words[place]])
            return results
        try:
            vectors = np.asarray(items, np.float32)
        except (TypeError, ValueError):
            vectors = np.empty(0)
        if vectors.ndim > 2 or vectors.shape[-1] != self.dim or not np.isfinite(vectors).all():
            raise WordspectraError(f"a query must be a word, or {self.dim} finite numbers")
        batch = vectors.reshape(-1, self.dim)
        results = self._search(batch, np.empty((len(batch), 0), np.int64), top, among, threads)
        return results[0] if vectors.ndim == 1 else results

    def analogy(
        self, a: str, b: str, c: str, *, top: int = TOP, among: Iterable[str] | None = None
    ) -> Neighbors:
        """`a` is to `b` as `c` is to what? The words nearest b - a + c, leaving out those three.

        This is 3CosAdd on unit vectors (Mikolov, Yih and Zweig 2013).
        """
        vectors, rows = self._lookup([a, b, c])
        unit = unit_rows(vectors)
        result = self._search((unit[1] - unit[0] + unit[2])[None], rows[None], top, among, 1)[0]
        result.guessed = self._suggestions(w for w, r in zip((a, b, c), rows, strict=True) if r < 0)
        return result

    def embed(self, texts: str | Iterable[Any]) -> Floats:
        """A vector for each text, (texts, dim), or for a lone string, (dim,).

        It is the mean of the text's known words, with frequent ones weighted down, and zero where
        there are none. A text is a string, a list of tokens or a null.
        """
        if isinstance(texts, str):
            return self.embed([texts])[0]
        if hasattr(texts, "columns"):
            raise WordspectraError("that is a whole table: pass its column of texts")
        return pool(texts, self.matrix, self._weights, self.vocabulary, self.tokenizer)

    def with_matrix(self, matrix: Floats, step: Mapping[str, Any]) -> "Embeddings":
        """The same words in a new space, with `step` added to the record of how it was made.

        Spelling and projection belong to the old space, and are left behind.
        """
        steps = [*self.settings.get("steps", []), dict(step)]
        moved = Embeddings(self.vocabulary, matrix, settings={**self.settings, "steps": steps})
        moved.inputs = self.inputs
        return moved

    def save(
        self,
        path: PathLike,
        *,
        format: str | None = None,
        half: bool = False,
        quantize: bool = False,
        force: bool = False,
    ) -> None:
        """Write a file, whole or not at all.

        Args:
            path: Its extension picks the format: `.safetensors` (native, the only one that keeps
                counts, settings and spelling), `.txt` or `.vec` (word2vec text), `.bin` (binary).
            format: Any of `formats.vectors.FORMATS`, whatever the extension.
            half: Store 16-bit floats, in a native file or a model2vec folder.
        """
        self._check_finite()
        spelling = self.spelling.arrays if self.spelling else {}
        data = VectorData(
            self.words, self.matrix, self.counts, self.settings, spelling, self.projection
        )
        output = Output(path, () if self._is_as_loaded else self.inputs, force)
        write_vectors(
            output, data, format, half, quantize, lambda: portable_rules(self._exported_tokenizer())
        )

    def to_gensim(self) -> Any:
        """A copy as gensim's `KeyedVectors`, with the counts."""
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self.dim)
        keyed.index_to_key = list(self.words)
        keyed.key_to_index = {word: row for row, word in enumerate(self.words)}
        keyed.vectors = self.matrix.copy()
        keyed.next_index = len(self)
        if self.counts is not None:
            keyed.expandos["count"] = self.counts.copy()
        return keyed

    @classmethod
    def from_gensim(cls, model: Any) -> "Embeddings":
        """A copy of gensim's `KeyedVectors`, or of those of a model, with the counts."""
        keyed = getattr(model, "wv", model)
        rows = [row for row, key in enumerate(keyed.index_to_key) if key is not None]
        counts = keyed.expandos["count"][rows] if "count" in keyed.expandos else None
        if counts is not None and (np.diff(counts) == -1).all():
            counts = None  # gensim makes these up for a file that has none
        words = [str(keyed.index_to_key[row]) for row in rows]
        return cls(Vocabulary(words, counts), keyed.vectors[rows])

    def __repr__(self) -> str:
        method = f", by {self.settings['method']}" if "method" in self.settings else ""
        spelling = ", with spelling" if self.spelling else ""
        return f"<Embeddings: {len(self):,} words, {self.dim} dimensions{method}{spelling}>"

    def __sklearn_clone__(self) -> "Embeddings":
        return self  # or a grid search would copy the matrix for every fit

    def _repr_html_(self) -> str:
        words = self.vocabulary.at(range(min(len(self), _SHOWN)))
        values = self._stored[np.arange(len(words))][:, :_SHOWN]
        rows = [[w, *(f"{x:.3f}" for x in row)] for w, row in zip(words, values, strict=True)]
        return html_table(repr(self)[1:-1], ["word", *map(str, range(values.shape[1]))], rows)

    def _row(self, word: str) -> int:
        row = self.vocabulary.row(word)
        return row if row >= 0 else int(self.rows([word])[0])

    def _exported_tokenizer(self) -> Tokenizer:
        """Exports cannot try a word both ways, so others' vectors keep case if they have any."""
        if "tokenizer" in self.settings:
            return self.tokenizer
        capitalised = sum(word[:1].isupper() and word[1:].islower() for word in self.words)
        return Tokenizer(lowercase=not capitalised)

    def _lookup(self, words: list[str]) -> tuple[Floats, Ints]:
        """Vectors and rows. The row of a guess is -1."""
        rows = self.rows(words)
        vectors = self.matrix[rows]
        if len(missing := np.flatnonzero(rows < 0)):
            vectors[missing] = self._guess([words[place] for place in missing])
        check_finite(vectors, words.__getitem__, "these vectors")
        return vectors, rows

    def _guess(self, words: list[str]) -> Floats:
        if self.spelling is None:
            raise unknown_word(words[0], self.vocabulary)
        guesses = self.spelling.guess([self.tokenizer.normalize(word) for word in words])
        if not (known := guesses.any(axis=1)).all():
            raise unknown_word(words[known.argmin()], self.vocabulary)
        return guesses

    def _suggestions(self, words: Iterable[str]) -> dict[str, list[str]]:
        return {word: suggest(word, self.vocabulary) for word in words}

    def _check_finite(self) -> None:
        check_finite(self.matrix, lambda row: self.vocabulary.at([row])[0], "these vectors")

    @cached_property
    def _weights(self) -> Floats:
        return word_weights(self.vocabulary)

    @cached_property
    def _scales(self) -> Floats:
        scales = inverse_lengths(self.matrix)
        if not (scales > 0).all():
            self._check_finite()
        return scales

    def _search(
        self,
        queries: Floats,
        left_out: Ints,
        top: int,
        among: Iterable[str] | None,
        threads: int | None,
    ) -> list[Neighbors]:
        require_at_least(1, top=top)
        allowed: slice | Ints = slice(None)
        if among is not None:
            allowed = np.setdiff1d(self.rows([among] if isinstance(among, str) else among), -1)
            if not len(allowed):
                raise WordspectraError("none of the words in --among is in the vocabulary")
        rows, cosines = top_k(
            queries,
            self.matrix[allowed],
            top + left_out.shape[1],
            scales=self._scales[allowed],
            threads=threads,
        )
        if not isinstance(allowed, slice):
            rows = allowed[rows]
        kept = (rows[:, :, None] != left_out[:, None, :]).all(axis=2)
        kept &= kept.cumsum(axis=1) <= top
        pairs = list(map(Neighbor, self.vocabulary.at(rows[kept].tolist()), cosines[kept].tolist()))
        ends = kept.sum(axis=1).cumsum().tolist()
        return [Neighbors(pairs[start:end]) for start, end in zip([0, *ends], ends, strict=False)]


def load(path: PathLike, *, limit: int | None = None, encoding: str = ENCODING) -> Embeddings:
    """Read vectors in any supported format, which is recognised from the content.

    Args:
        path: A native, word2vec (text or binary), GloVe or fastText file. All but the first may be
            compressed, or named inside a zip as `glove.6B.zip/glove.6B.50d.txt`.
        limit: Read only this many words, from the start.
        encoding: Of the words in another program's file.
    """
    _, data = read_vectors(path, limit, encoding)
    vectors = Embeddings(
        Vocabulary(data.words, data.counts),
        data.matrix,
        settings=data.settings,
        spelling=Spelling(data.spelling) if data.spelling else None,
        projection=data.projection,
    )
    vectors.inputs, vectors._is_as_loaded = (resolved(path),), limit is None
    return vectors
