"""Text to vectors: the stages, chained."""

from collections.abc import Iterable
from typing import Any, Unpack

from wordspectra.corpus.repeats import without_repeats
from wordspectra.corpus.tally import tally_words
from wordspectra.errors import WordspectraError, require_at_least, warn
from wordspectra.evaluation.scoring import Vectors
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.formats.vectors.data import check_finite
from wordspectra.options import Options, Text, takes_options
from wordspectra.runtime.atomic import PathLike
from wordspectra.training import defaults
from wordspectra.training.alignment import aligned
from wordspectra.training.budget import later_bytes, long_shard_bytes, vectors_bytes
from wordspectra.training.corpus_on_workers import opened_corpus
from wordspectra.training.methods import Method
from wordspectra.training.phrases import WantedPhrases, with_phrases
from wordspectra.training.prior import on_prior, options_of_prior, words_to_train
from wordspectra.vectors.embeddings import Embeddings, as_embeddings

_WORDS_PER_DIMENSION = 4


@takes_options
def train(
    corpus: Text,
    *,
    method: defaults.MethodName = defaults.METHOD,
    dim: int | None = None,
    min_count: int = defaults.MIN_COUNT,
    window: int | None = None,
    two_sided: bool = False,
    contexts: int | None = None,
    exponent: float | None = None,
    spelling: bool = True,
    sequences: int = 1,
    phrases: bool = False,
    phrase_list: Iterable[str] | PathLike = (),
    align_to: Vectors | None = None,
    prior: Vectors | None = None,
    cluster: Any = None,
    **options: Unpack[Options],
) -> Embeddings:
    """Make word vectors. The result is the same on every run, and for any `threads` or `memory`.

    Args:
        corpus: Anything that `encode` takes, or its result.
        method: "spectra"; "hpca", the Hellinger PCA of Lebret and Collobert (2014); or "epca",
            its Euclidean baseline.
        dim: The length of each vector: 200, or less if there are fewer words than that. With
            `align_to` or `prior`, it is theirs.
        min_count: Rarer words get no vector.
        window: How many words count as context. By default 6 on each side for spectra, and the
            next word for the others.
        two_sided: For hpca and epca, count the words before as well.
        contexts: How many of the commonest words serve as contexts.
        exponent: Scale each component by its singular value to this power.
        spelling: For spectra, learn from character n-grams too, and guess unseen words by them.
        sequences: Also give vectors to all sequences of up to this many words that occur
            `min_count` times. Their words are joined by `_`.
        phrases: Also give vectors to the collocations that `find_phrases` finds.
        phrase_list: Also give vectors to these phrases, or to those in this file, one a line.
        align_to: Earlier vectors, or a file of them. The result has this corpus's words and
            meanings in their coordinates, and `settings["alignment"]` says what moved.
        prior: Pretrained vectors, or a file of them. The result has all of their words and this
            corpus's new ones, and `settings["prior"]` says what moved.
        cluster: A Dask scheduler's address, "local" to start one, or a `distributed.Client`.

    Returns:
        A vector for each word, commonest first.

    Raises:
        WordspectraError: If the text cannot be read, is too small for the options, or shares too
            few words with `align_to` or `prior`.

    Example:
        >>> vectors = train(["the cat sat", "the dog sat"], dim=2, min_count=1, method="hpca")
        >>> vectors.nearest("cat", top=1)[0].word
        'dog'
        >>> text = ["the cat sat", "the dog sat", "a fox sat"]
        >>> later = train(text, min_count=1, method="hpca", align_to=vectors)
        >>> later.dim, later.settings["alignment"]["new"]
        (2, 2)
    """
    chosen = Method(method, window, two_sided, contexts, exponent, spelling)
    require_at_least(1, dim=dim, min_count=min_count, sequences=sequences)
    wanted = WantedPhrases.of(sequences, phrases, phrase_list, options.get("encoding") or ENCODING)
    if align_to is not None and prior is not None:
        raise WordspectraError("give --align-to or --prior: a prior fixes the coordinates already")
    align_to, prior = _base("align-to", align_to, dim), _base("prior", prior, dim)
    if prior is not None:
        options = options_of_prior(prior, options)
    with opened_corpus(corpus, cluster, options) as encoded:
        base = prior or align_to
        encoded.workers.set_aside(vectors_bytes(base) if base else 0, long_shard_bytes(encoded))
        if method == "spectra":  # the others count as their paper does
            encoded = without_repeats(encoded)
        if prior is None:
            words = tally_words(encoded, min_count=min_count)
        else:
            words = words_to_train(encoded, prior, min_count)
        dim = _fitted_dim(dim, base, len(words))
        found = wanted.find(encoded, words, min_count)
        # Refuse now, with one figure that is enough for every step.
        later = later_bytes(chosen, words, dim, len(found.counts), align_to, prior)
        encoded.workers.set_aside(found.numbers.nbytes + found.counts.nbytes)
        encoded.workers.require(max(later, chosen.held_bytes(words, dim)))
        vectors = chosen.fit(encoded, words, dim)
        vectors.settings |= {"min_count": min_count, "read": encoded.account.counts()}
        encoded.workers.reserve(later)
        vectors = with_phrases(vectors, encoded, found, words)
    if align_to is not None:
        return aligned(vectors, align_to, options.get("threads"))
    return vectors if prior is None else on_prior(vectors, prior, options.get("threads"))


def _base(option: str, vectors: Vectors | None, dim: int | None) -> Embeddings | None:
    """The vectors whose space the result will be in. They are opened before any text is read."""
    if vectors is None:
        return None
    vectors = as_embeddings(vectors)
    if dim not in (None, vectors.dim):
        raise WordspectraError(
            f"--dim is {dim}, but the vectors of --{option} have {vectors.dim} dimensions, and the "
            "result is in their space: leave --dim out"
        )
    check_finite(vectors.matrix, lambda row: vectors.words[row], f"--{option}")
    return vectors


def _fitted_dim(dim: int | None, base: Embeddings | None, words: int) -> int:
    """A fit that is narrower than `base` is later turned into its space."""
    if base is None and dim is not None:
        return dim
    wanted = defaults.DIM if base is None else base.dim
    if words >= wanted:
        return wanted
    smaller = max(words // _WORDS_PER_DIMENSION, min(words, 2))
    if base is None:
        warn(f"{words} words are too few for {wanted} dimensions, so --dim is {smaller}")
    return smaller
