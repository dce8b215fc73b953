"""`wordspectra axis`."""

from itertools import takewhile
from pathlib import Path

from wordspectra.analysis import defaults
from wordspectra.cli.options import NONE_GIVEN, CorpusPath, Reading, Resources, corpus_paths
from wordspectra.cli.output import on_terminal
from wordspectra.cli.result_options import PRINTED, Results, split_words


def run(
    *corpus_and_words: CorpusPath,
    poles: tuple[str, str],
    against: str | None = None,
    by: str | None = None,
    bins: str | None = None,
    unit: str | None = None,
    min_count: int = defaults.MIN_COUNT,
    dim: int = defaults.DIM,
    window: int = defaults.WINDOW,
    results: Results = PRINTED,
    reading: Reading = NONE_GIVEN,
    resources: Resources = NONE_GIVEN,
) -> None:
    """Place words between two poles of seed words, overall or by group, with intervals.

    Parameters
    ----------
    corpus_and_words
        A corpus as for train, or a file of vectors, and then the words to place.
    poles
        Two lists of seed words, such as "he,him,man" "she,her,woman". Scores are higher toward
        the second.
    against
        A second list of words, with commas between, for the WEAT effect size.
    by
        The column of metadata whose values are the groups.
    bins
        The values of that column at which new groups start, such as 1860,1880,1900.
    unit
        The column whose values are the independent samples, such as author. By default,
        documents are.
    min_count
        Leave out the words that the corpus uses less often.
    dim
        The most dimensions that the space has.
    window
        How many words count as context, on each side.
    """
    from wordspectra.analysis.axes import axis
    from wordspectra.analysis.reports.positions import Axis

    paths = 1 + len(list(takewhile(_is_file_name, corpus_and_words[1:])))
    count = max(len(corpus_and_words) - paths, 1)
    corpus, words = split_words(corpus_and_words, count, "words, as in: axis corpus.txt tea coffee")
    results.check(Axis.TABLE, [*corpus, reading.get("metadata")])
    placed = axis(
        corpus_paths(corpus),
        ",".join(words),
        poles=poles,
        against=against,
        by=by,
        bins=bins,
        unit=unit,
        min_count=min_count,
        dim=dim,
        window=window,
        progress=on_terminal(),
        **reading,
        **resources,
    )
    results.give(placed)


def _is_file_name(argument: str) -> bool:
    """A word stays a word, even beside a folder of the same name."""
    return any(sign in argument for sign in "./\\") and Path(argument).exists()
