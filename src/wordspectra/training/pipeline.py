"""Text to vectors: the stages, chained."""

from collections.abc import Iterable
from typing import Any, Unpack

from wordspectra.corpus.tally import tally_words
from wordspectra.errors import require_at_least
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.options import Options, Text, takes_options
from wordspectra.runtime.atomic import PathLike
from wordspectra.training import defaults
from wordspectra.training.corpus_on_workers import opened_corpus
from wordspectra.training.methods import Method
from wordspectra.training.phrases import with_phrases
from wordspectra.vectors.embeddings import Embeddings


@takes_options
def train(
    corpus: Text,
    *,
    method: defaults.MethodName = defaults.METHOD,
    dim: int = defaults.DIM,
    min_count: int = defaults.MIN_COUNT,
    window: int | None = None,
    two_sided: bool = False,
    contexts: int | None = None,
    exponent: float | None = None,
    spelling: bool = True,
    sequences: int = 1,
    phrases: bool = False,
    phrase_list: Iterable[str] | PathLike = (),
    cluster: Any = None,
    **options: Unpack[Options],
) -> Embeddings:
    """Make word vectors. The result is the same on every run, and for any `threads` or `memory`.

    Args:
        corpus: Anything that `encode` takes, or its result.
        method: "spectra"; "hpca", the Hellinger PCA of Lebret and Collobert (2014); or "epca",
            its Euclidean baseline.
        dim: The length of each vector.
        min_count: Rarer words get no vector.
        window: How many words count as context. By default 8 on each side for spectra, and the
            next word for the others.
        two_sided: For hpca and epca, count the words before as well.
        contexts: How many of the commonest words serve as contexts.
        exponent: Scale each component by its singular value to this power.
        spelling: For spectra, learn from character n-grams too, and guess unseen words by them.
        sequences: Also give vectors to all sequences of up to this many words that occur
            `min_count` times. Their words are joined by `_`.
        phrases: Also give vectors to the collocations that `find_phrases` finds.
        phrase_list: Also give vectors to these phrases, or to those in this file, one a line.
        cluster: A Dask scheduler's address, "local" to start one, or a `distributed.Client`.

    Returns:
        A vector for each word, commonest first.

    Raises:
        WordspectraError: If the text cannot be read, or is too small for the options.

    Example:
        >>> vectors = train(["the cat sat", "the dog sat"], dim=2, min_count=1, method="hpca")
        >>> vectors.nearest("cat", top=1)[0].word
        'dog'
    """
    chosen = Method(method, window, two_sided, contexts, exponent, spelling)
    require_at_least(1, dim=dim, min_count=min_count, sequences=sequences)
    add_phrases = with_phrases(sequences, phrases, phrase_list, options.get("encoding") or ENCODING)
    with opened_corpus(corpus, cluster, options) as encoded:
        vectors = chosen.fit(encoded, tally_words(encoded, min_count=min_count), dim)
        vectors.settings["min_count"] = min_count
        return add_phrases(vectors, encoded)
