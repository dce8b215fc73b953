"""Word vectors: what can be asked of them, and how they are saved and loaded."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from wordspectra.arrays import Floats
from wordspectra.formats.results import write_table
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.formats.vectors.data import VectorData
from wordspectra.formats.vectors.files import read_vectors, write_vectors
from wordspectra.options import Splitter
from wordspectra.runtime.outputs import Output, PathLike, resolved
from wordspectra.vectors.gensim_objects import from_keyed_vectors, to_keyed_vectors
from wordspectra.vectors.neighbor_lists import TOP, Neighbors, warn_of
from wordspectra.vectors.neighbor_table import NEIGHBOR_TABLE, neighbor_batches
from wordspectra.vectors.pooling import Pooler
from wordspectra.vectors.portable_tokens import portable_rules
from wordspectra.vectors.queries import of_words, parse
from wordspectra.vectors.search import Searcher, Words
from wordspectra.vectors.spelling import Spelling
from wordspectra.vectors.vocabulary import Vocabulary
from wordspectra.vectors.word_matching import Word, as_words, is_word
from wordspectra.vectors.word_table import WordTable


class Embeddings(WordTable):
    """A vector for each word of a vocabulary.

    A word is looked up as it is spelt, then as the tokeniser would spell it (`Paris` finds `paris`,
    `new york` finds `new_york`). Failing that, `spelling` guesses its vector, with a warning. An
    integer is the word of its digits, so ids work wherever words do.

    Args:
        words: Distinct words, the most frequent first.
        matrix: Their vectors, of shape (words, dim). A float32 array is not copied.
        settings: How the vectors were made; anything that JSON can hold.
        spelling: Guesses vectors for unknown words.
        projection: The arrays with which `infer` places a new word.

    Attributes:
        inputs: The files that the vectors were made from, which `save` will not replace.

    Example:
        >>> vectors = Embeddings(["tea", "coffee", "rain"], [[3, 4], [4, 3], [-4, 3]])
        >>> vectors["Tea"].tolist(), "snow" in vectors
        ([3.0, 4.0], False)
    """

    inputs: tuple[PathLike, ...] = ()
    _is_as_loaded = False

    def nearest(
        self,
        query: Word | Iterable[Any] | Floats,
        *,
        top: int = TOP,
        together: bool = False,
        among: Words = None,
        exclude: Words = None,
        popularity: float = 0,
        skip_unknown: bool = False,
        threads: int | None = None,
    ) -> Any:
        """The words with the highest cosine to a query, other than its own. The search is exact.

        Args:
            query: A word or a vector (dim,). Or many words, or a matrix (queries, dim): each is a
                query, and one call is far faster than a call for each.
            top: How many neighbours to find.
            together: Make one query of a list of words, such as a basket: the mean of their unit
                vectors. A list of such lists is many queries.
            among: Search only these words.
            exclude: Never list these words. Here and in `among`, unknown words do no harm.
            popularity: From 0 to 1. Favour common words, ranking by cosine * count ** popularity.
            skip_unknown: Pass over a query's unknown words, instead of guessing or raising.
            threads: How many cores to use. By default, all.

        Returns:
            `Neighbors`, a list of (word, cosine) with the best first; for many queries, a list of
            those. It is empty where the query has no vector, or one of zeros.

        Raises:
            KeyError: If a word has no vector. It is also a `WordspectraError`.

        Example:
            >>> vectors = Embeddings(["tea", "coffee", "milk"], [[3, 4], [4, 3], [0, 5]])
            >>> vectors.nearest("tea")
            [('coffee', 0.960), ('milk', 0.800)]
            >>> vectors.nearest(["tea", "coffee"], together=True).words
            ['milk']
        """
        searcher = self._searcher
        scope = searcher.scope(top, among, exclude, popularity, threads)
        if is_word(query) and (row := self._row(query)) >= 0 and searcher.scales[row]:
            return searcher.of_row(row, scope)
        queries, is_one = parse(self, query, together, skip_unknown)
        warn_of(queries.warnings)
        results = searcher.of_queries(queries, scope)
        return results[0] if is_one else results

    def analogy(
        self, a: Word, b: Word, c: Word, *, top: int = TOP, among: Words = None
    ) -> Neighbors:
        """`a` is to `b` as `c` is to what? The words nearest b - a + c, leaving out those three.

        This is 3CosAdd on unit vectors (Mikolov, Yih and Zweig 2013). `top` and `among` are as for
        `nearest`.

        Raises:
            KeyError: If a word has no vector. It is also a `WordspectraError`.

        Example:
            >>> words = ["man", "king", "woman", "queen", "boy"]
            >>> matrix = [[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1], [2, 1, 0]]
            >>> Embeddings(words, matrix).analogy("man", "king", "woman", top=1).words
            ['queen']
        """
        scope = self._searcher.scope(top, among, None, 0, None)
        queries = of_words(self, [as_words([a, b, c])], signs=(-1, 1, 1))
        warn_of(queries.warnings)
        return self._searcher.of_queries(queries, scope)[0]

    def save_neighbors(
        self,
        path: PathLike,
        words: Words = None,
        *,
        top: int = TOP,
        among: Words = None,
        exclude: Words = None,
        popularity: float = 0,
        threads: int | None = None,
        force: bool = False,
    ) -> None:
        """Write the neighbours of every word, or of `words`, in bounded memory.

        The table has the columns `word`, `rank` (from 1), `neighbor` and `similarity`.

        Args:
            path: Ends in `.parquet`, `.csv` or `.tsv`.
            top, among, exclude, popularity, threads: As for `nearest`.
            force: Replace a file that is not such a table.

        Example:
            >>> path = getfixture("tmp_path") / "neighbors.csv"
            >>> Embeddings(["tea", "milk"], [[1, 0], [0, 1]]).save_neighbors(path)
            >>> path.read_text().split()
            ['word,rank,neighbor,similarity', 'tea,1,milk,0.0', 'milk,1,tea,0.0']
        """
        scope = self._searcher.scope(top, among, exclude, popularity, threads)
        asked = self.words if words is None else as_words(words)
        warnings: list[str] = []
        batches = neighbor_batches(self, self._searcher, asked, scope, warnings)
        write_table(Output(path, self.inputs, force), NEIGHBOR_TABLE, batches)
        warn_of(warnings)

    def embed(self, texts: str | Iterable[Any], *, tokenizer: Splitter | None = None) -> Floats:
        """A vector for each text: the mean of its known words, with frequent ones weighted down.

        Args:
            texts: A string, or many texts, each a string, a list of tokens or a null.
            tokenizer: A function from a line to its tokens. Vectors that were trained with one
                need it again.

        Returns:
            Shape (texts, dim), or (dim,) for a lone string. An empty text gives zeros, and so does
            one with no known word, with a warning.

        Example:
            >>> Embeddings(["milk", "tea"], [[1, 0], [0, 1]]).embed(["Tea, milk?", None]).tolist()
            [[0.5, 0.5], [0.0, 0.0]]
        """
        means, warnings = self._pooler.pool([texts] if isinstance(texts, str) else texts, tokenizer)
        warn_of(warnings)
        return means[0] if isinstance(texts, str) else means

    def with_matrix(self, matrix: Floats, step: Mapping[str, Any]) -> Embeddings:
        """The same words in a new space, with `step` added to the record of how it was made.

        Spelling and projection belong to the old space, and are left behind.

        Example:
            >>> vectors = Embeddings(["tea"], [[1, 2]])
            >>> vectors.with_matrix(-vectors.matrix, {"method": "negate"}).settings
            {'steps': [{'method': 'negate'}]}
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
        spelling: bool = True,
        projection: bool = True,
        force: bool = False,
    ) -> None:
        """Write a file, whole or not at all.

        Args:
            path: Its extension picks the format: `.safetensors` (native, the only one that keeps
                everything), `.txt` or `.vec` (word2vec text), `.bin` (word2vec binary).
            format: Whatever the extension: "native", "word2vec-text", "word2vec-binary", "glove",
                or one of the folders "projector" and "model2vec".
            half: Store 16-bit floats, in a native file or a model2vec folder.
            quantize: Store 8 bits a component, in a native file.
            spelling: Keep the table that guesses unknown words.
            projection: Keep the tables that `infer` needs.
            force: Replace a file that is of another kind, is read-only or is one of `inputs`.

        Raises:
            WordspectraError: If the format cannot hold a word, or the file may not be replaced.

        Example:
            >>> path = getfixture("tmp_path") / "vectors.txt"
            >>> Embeddings(["tea"], [[1, 2]]).save(path)
            >>> path.read_text().splitlines()
            ['1 2', 'tea 1.0 2.0']
        """
        self.check_finite()
        data = VectorData(
            self.words,
            self.matrix,
            self.counts,
            self.settings,
            self.spelling.arrays if spelling and self.spelling else {},
            self.projection if projection else {},
        )
        # Vectors that were loaded whole may go back where they came from.
        output = Output(path, () if self._is_as_loaded else self.inputs, force)
        write_vectors(output, data, format, half, quantize, lambda: portable_rules(self._pooler))

    def to_gensim(self) -> Any:
        """A copy as gensim's `KeyedVectors`, with the counts."""
        return to_keyed_vectors(self.vocabulary, self.matrix)

    @classmethod
    def from_gensim(cls, model: Any) -> Embeddings:
        """A copy of gensim's `KeyedVectors`, or of those of a model, with the counts.

        Example:
            >>> Embeddings.from_gensim(Embeddings(["tea"], [[1, 2]]).to_gensim())
            <Embeddings: 1 words, 2 dimensions>
        """
        return cls(*from_keyed_vectors(getattr(model, "wv", model)))

    def __sklearn_clone__(self) -> Embeddings:
        return self  # or a grid search would copy the matrix for every fit

    def __getstate__(self) -> dict[str, Any]:
        kept_for_speed = ("matrix", "_searcher", "_pooler")
        return {name: value for name, value in vars(self).items() if name not in kept_for_speed}

    @cached_property
    def _searcher(self) -> Searcher:
        return Searcher(self)

    @cached_property
    def _pooler(self) -> Pooler:
        return Pooler(self)


def load(path: PathLike, *, limit: int | None = None, encoding: str = ENCODING) -> Embeddings:
    """Read vectors in any supported format, which is recognised from the content.

    Args:
        path: A native, word2vec (text or binary), GloVe or fastText file, or a model2vec folder.
            Other programs' files may be compressed, or named inside a zip as
            `glove.6B.zip/glove.6B.50d.txt`.
        limit: Read only this many words, from the start.
        encoding: Of the words in another program's file.

    Returns:
        The vectors. A large native file opens at once, and each part is read when it is needed.

    Raises:
        WordspectraError: If the file is not vectors, or is damaged. Damage in a part of a native
            file is raised when that part is read.

    Example:
        >>> path = getfixture("tmp_path") / "glove.txt"
        >>> _ = path.write_text("tea 0.5 1\\ncoffee 0.25 1\\nrain -1 0\\n")
        >>> load(path, limit=2).words
        ['tea', 'coffee']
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


def as_embeddings(vectors: Embeddings | PathLike) -> Embeddings:
    return vectors if isinstance(vectors, Embeddings) else load(vectors)
