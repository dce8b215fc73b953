"""Where words lie between two poles of seed words, overall or in each group."""

import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from wordspectra.analysis import defaults
from wordspectra.analysis.arguments import lone_file, refuse_settled, word_list
from wordspectra.analysis.placing import Placer
from wordspectra.analysis.reports.positions import Axis
from wordspectra.analysis.sampling.groups import Bins
from wordspectra.errors import WordspectraError
from wordspectra.formats.container import container_kind, is_container
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.formats.vectors import native
from wordspectra.options import Options, Text, takes_options
from wordspectra.runtime.progress import showing_progress
from wordspectra.vectors.embeddings import Embeddings, load

if TYPE_CHECKING:
    from wordspectra.analysis.sampling.measurements import Study

Words = str | Iterable[str]
_ROWS_TO_RECOGNISE = 20


@takes_options
def axis(
    corpus: "Text | Study | Embeddings",
    words: Words,
    *,
    poles: Sequence[Words],
    against: Words | None = None,
    by: str | None = None,
    bins: Bins = None,
    unit: str | None = None,
    min_count: int = defaults.MIN_COUNT,
    dim: int = defaults.DIM,
    window: int = defaults.WINDOW,
    **options: Unpack[Options],
) -> Axis:
    """Place words between two poles, with intervals that allow for the text and for the seeds.

    A word's score is its mean cosine with the seeds of the second pole, less that with the first.

    Args:
        corpus: Anything that `encode` takes, a `study`, or vectors. Vectors have no text to
            resample, so their intervals allow for the seeds alone.
        words: The words to place. Here and below, a list or text such as "doctor,nurse".
        poles: Two lists of seed words.
        against: A second list of words, for the WEAT effect size between the two lists.
        by: The column of metadata whose values are the groups.
        bins: The values of a numeric column at which new groups start, such as [1860, 1880].
        unit: The column whose values are the independent samples. By default, documents are.
        min_count: Leave out the words that the corpus uses less often.
        dim: The most dimensions that the space has. A small vocabulary gets fewer.
        window: How many words count as context, on each side.

    Returns:
        Each word's score in each group, and tests of the differences between groups. A word that
        is too rare is left out with a warning, and is never guessed from its spelling.

    Raises:
        WordspectraError: If a pole or a list of words has no word that can be measured.

    Example:
        >>> vectors = Embeddings(["he", "she", "aunt"], np.array([[1, 0], [0, 1], [0.6, 0.8]]))
        >>> round(axis(vectors, "aunt", poles=("he", "she")).words[0].score, 2)
        0.2
    """
    if isinstance(poles, str) or len(poles) != 2:
        raise WordspectraError('--poles needs two lists of seed words, such as "he,him" "she,her"')
    lists = {"the words": words, "the first pole": poles[0], "the second pole": poles[1]}
    typed = {name: word_list(each) for name, each in lists.items()}
    typed |= {} if against is None else {"--against": word_list(against)}
    for name, each in typed.items():
        if not each:
            raise WordspectraError(f"name at least one word for {name}")

    shape: dict[str, Any] = {"by": by, "bins": bins, "unit": unit, "min_count": min_count}
    shape |= {"dim": dim, "window": window}
    encoding = options.get("encoding") or ENCODING
    with showing_progress(options.get("progress", False)):
        if (vectors := _as_vectors(corpus, encoding)) is not None:
            options.pop("encoding", None)
            refuse_settled("vectors, which have no documents", **shape, **options)
            return Placer(vectors, None).place(typed)

        from wordspectra.analysis.sampling.measurements import Study  # these load Numba
        from wordspectra.analysis.study import study

        if isinstance(corpus, Study):
            refuse_settled("a study", **shape, **options)
        else:
            corpus = study(corpus, **shape, **options)
        return Placer(corpus.space, corpus).place(typed)


def _as_vectors(source: Any, encoding: str) -> Embeddings | None:
    if isinstance(source, Embeddings):
        return source
    if (path := lone_file(source)) is None:
        return None
    if is_container(path):
        return load(path) if container_kind(path) == native.KIND else None
    is_vectors = False
    with suppress(WordspectraError), warnings.catch_warnings(action="ignore"):
        start = load(path, limit=_ROWS_TO_RECOGNISE, encoding=encoding).matrix
        is_vectors = bool(np.any(start % 1))  # lines of numeric ids would read as vectors too
    return load(path, encoding=encoding) if is_vectors else None
