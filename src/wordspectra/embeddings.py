"""Words and their vectors."""

from collections.abc import Mapping, Sequence
from typing import Any

from wordspectra.arrays import Array, Floats, Ints
from wordspectra.spelling import Spelling
from wordspectra.tokens import Tokenizer
from wordspectra.vocabulary import Vocabulary


class Embeddings:
    def __init__(
        self,
        words: Sequence[str] | Vocabulary,
        matrix: Floats,
        *,
        settings: Mapping[str, Any] | None = None,
        spelling: Spelling | None = None,
        projection: Mapping[str, Array] | None = None,
    ) -> None:
        self.vocabulary = words if isinstance(words, Vocabulary) else Vocabulary(words)
        self.matrix = matrix
        self.settings = dict(settings or {})
        self.spelling = spelling
        self.projection = dict(projection or {})

    @property
    def words(self) -> list[str]:
        return self.vocabulary.words

    @property
    def counts(self) -> Ints | None:
        return self.vocabulary.counts

    @property
    def dim(self) -> int:
        return self.matrix.shape[1]

    @property
    def tokenizer(self) -> Tokenizer:
        """The rules that the training text was cut by."""
        return Tokenizer(**self.settings.get("tokenizer", {}))

    def __len__(self) -> int:
        return len(self.vocabulary)

    def with_matrix(self, matrix: Floats, step: Mapping[str, Any]) -> "Embeddings":
        """The same words in a new space, with `step` added to the record of how it was made.

        Spelling and projection belong to the old space, and are left behind.
        """
        steps = [*self.settings.get("steps", []), dict(step)]
        return Embeddings(self.vocabulary, matrix, settings={**self.settings, "steps": steps})
