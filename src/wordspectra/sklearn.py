"""scikit-learn transformers, for use in a `Pipeline` and a grid search."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

import numpy as np

from wordspectra.arrays import Floats
from wordspectra.errors import WordspectraError, require_extra
from wordspectra.refinement import defaults, maps
from wordspectra.refinement.settings import MANIFOLD_METHODS
from wordspectra.runtime.atomic import PathLike
from wordspectra.vectors.embeddings import Embeddings, as_embeddings

require_extra("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin  # noqa: E402
from sklearn.utils.validation import check_is_fitted, validate_data  # noqa: E402


class _Transformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


class TextEmbedder(_Transformer):
    """Texts to vectors, (texts, dim), by `Embeddings.embed`.

    Args:
        vectors: `Embeddings`, or a file of them. If None, `fit` trains them on its own texts, so
            that in cross-validation nothing is learnt from the held-out ones.
        method, dim, window, min_count: As for `train`, whose defaults None stands for.
        options: Any other options of `train`. A `tokenizer` among them cuts every text.

    Attributes:
        vectors_: The vectors in use.

    Example:
        >>> vectors = Embeddings(["milk", "tea"], np.eye(2))
        >>> TextEmbedder(vectors).fit_transform(["Tea", "milk, tea"]).tolist()
        [[0.0, 1.0], [0.5, 0.5]]
    """

    def __init__(
        self,
        vectors: Embeddings | PathLike | None = None,
        *,
        method: str | None = None,
        dim: int | None = None,
        window: int | None = None,
        min_count: int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.vectors = vectors
        self.method = method
        self.dim = dim
        self.window = window
        self.min_count = min_count
        self.options = options

    def fit(self, X: Iterable[Any], y: object = None) -> Self:
        given = {name: value for name, value in self.get_params(False).items() if value is not None}
        vectors = given.pop("vectors", None)
        options = {**given.pop("options", {}), **given}
        if vectors is None:
            from wordspectra.training.pipeline import train

            self.vectors_ = train(iter(_texts(X)), **options)
        elif unused := [name for name in options if name != "tokenizer"]:
            raise WordspectraError(f"{', '.join(unused)} would train vectors, but some are given")
        else:
            self.vectors_ = as_embeddings(vectors)
        self._n_features_out = self.vectors_.dim
        return self

    def transform(self, X: Iterable[Any]) -> Floats:
        check_is_fitted(self)
        return self.vectors_.embed(_texts(X), tokenizer=(self.options or {}).get("tokenizer"))

    def fit_transform(self, X: Iterable[Any], y: object = None) -> Floats:
        texts = list(X) if isinstance(X, Iterator) else X  # an iterator can be read only once
        return self.fit(texts).transform(texts)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _texts(X: Iterable[Any]) -> Iterable[Any]:
    if isinstance(X, str) or hasattr(X, "columns"):
        raise WordspectraError(f"expected a list or a column of texts, not a {type(X).__name__}")
    return X


class Reembedder(_Transformer):
    """Vectors to re-embedded vectors: `refine` on the rows of any matrix.

    Args:
        method: Any method of `refine` but "auto", which needs words.
        start, length: The window of rows that is fitted on. It starts at the first row, since rows
            need not be words in order of frequency.
        dim, neighbors, components, aperture, power: As for `refine`.

    Attributes:
        map_: The fitted map.

    Example:
        >>> matrix = np.random.default_rng(0).standard_normal((50, 8))
        >>> Reembedder("whiten", dim=3).fit_transform(matrix).shape
        (50, 3)
    """

    def __init__(
        self,
        method: str = defaults.MANIFOLD_METHOD,
        *,
        start: int = 0,
        length: int | None = None,
        dim: int | None = None,
        neighbors: int | None = None,
        components: int | None = None,
        aperture: float | None = None,
        power: float | None = None,
        threads: int | None = None,
    ) -> None:
        self.method = method
        self.start = start
        self.length = length
        self.dim = dim
        self.neighbors = neighbors
        self.components = components
        self.aperture = aperture
        self.power = power
        self.threads = threads

    def fit(self, X: Floats, y: object = None) -> Self:
        matrix = validate_data(
            self, X, dtype=[np.float32, np.float64], ensure_min_samples=2, ensure_min_features=2
        )
        options = self.get_params()
        if self.length is None and self.method in MANIFOLD_METHODS:
            usual = max(defaults.LENGTH, (self.neighbors or 0) + 1)
            options["length"] = min(usual, len(matrix) - self.start)
        self.map_ = maps.fit(matrix, **options)
        self._n_features_out = self.map_.settings["dim"]
        return self

    def transform(self, X: Floats) -> Floats:
        check_is_fitted(self)
        matrix = validate_data(self, X, dtype=[np.float32, np.float64], reset=False)
        return self.map_.transform(matrix, threads=self.threads)
