"""About how much memory the steps around a fit hold, so that `--memory` can bind them too."""

from wordspectra.corpus.encoded import Corpus
from wordspectra.training.methods import Method
from wordspectra.training.phrases import phrase_bytes
from wordspectra.vectors.embeddings import Embeddings
from wordspectra.vectors.vocabulary import Vocabulary

_BYTES_PER_WORD = 200  # its string, its count, and its place in an index
_USUAL_SHARD_TOKENS, _BYTES_PER_TOKEN = 1_450_000, 45
# How many arrays as large as the fresh vectors each step holds at once.
_ALIGNING_COPIES, _BLENDING_COPIES = 2, 9


def long_shard_bytes(corpus: Corpus) -> int:
    """How much more than usual a thread needs where words are short, as ids are."""
    tokens = max(summary.tokens for summary in corpus.summaries)
    return _BYTES_PER_TOKEN * max(tokens - _USUAL_SHARD_TOKENS, 0)


def vectors_bytes(vectors: Embeddings) -> int:
    """With their words indexed, and without their spelling and projection."""
    return len(vectors) * (4 * vectors.dim + _BYTES_PER_WORD)


def later_bytes(
    method: Method,
    words: Vocabulary,
    dim: int,
    phrases: int,
    align_to: Embeddings | None,
    prior: Embeddings | None,
) -> int:
    """The most that `train` holds once the words have vectors, beside `align_to` or `prior`."""
    fitted, adding = method.result_bytes(words, dim), phrase_bytes(len(words), phrases, dim)
    base = prior or align_to
    if base is None:
        return fitted + adding
    fresh = (len(words) + phrases) * 4 * base.dim
    moving = _ALIGNING_COPIES * fresh
    if prior is not None:
        moving = _BLENDING_COPIES * fresh + 2 * vectors_bytes(prior) + _spelling_bytes(prior)
    return fitted + max(adding, moving + phrases * (4 * dim + _BYTES_PER_WORD))


def inference_bytes(vectors: Embeddings, phrases: int) -> int:
    """What `infer` holds, with the vectors themselves."""
    projection = sum(array.nbytes for array in vectors.projection.values())
    # The contexts' own vectors are copied, and packed: three times the size of their table.
    own = len(vectors) * _BYTES_PER_WORD + 4 * projection + 12 * vectors.dim * phrases
    return vectors_bytes(vectors) + own


def _spelling_bytes(vectors: Embeddings) -> int:
    arrays = vectors.spelling.arrays.values() if vectors.spelling else ()
    return sum(array.nbytes for array in arrays)
