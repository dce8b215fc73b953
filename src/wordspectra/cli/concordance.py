"""`wordspectra concordance`."""

from pathlib import Path

from wordspectra.analysis import defaults
from wordspectra.cli.options import NONE_GIVEN, CorpusPath, Reading, Resources, corpus_paths
from wordspectra.cli.output import on_terminal
from wordspectra.cli.result_options import PRINTED, Results, split_words
from wordspectra.errors import WordspectraError


def run(
    *corpus_and_word: CorpusPath,
    passages: int | None = None,
    all: bool = False,
    window: int = defaults.QUOTED_WORDS,
    by: str | None = None,
    results: Results = PRINTED,
    reading: Reading = NONE_GIVEN,
    resources: Resources = NONE_GIVEN,
) -> None:
    """Quote the uses of a word or phrase, with their places and their documents' metadata.

    Parameters
    ----------
    corpus_and_word
        A corpus as for train, and then the word: concordance novels.csv railway. A phrase is
        new_york, or in quotes. A corpus saved by encode answers fastest.
    passages
        How many to quote, spread evenly over the uses. By default 20, or all with --output.
    all
        Quote every use.
    window
        How many words to quote on each side.
    by
        A column of metadata by which to order the uses, and to draw the figure.
    """
    from wordspectra.analysis.concordance import Concordance, concordance

    corpus, (word,) = split_words(corpus_and_word, 1, "a word, as in: concordance corpus.txt tea")
    if all and passages is not None:
        raise WordspectraError("give either --all or --passages")
    if len(corpus) > 1 and corpus[-1].isalpha() and not Path(corpus[-1]).exists():
        raise WordspectraError(f'a phrase goes in quotes: "{corpus[-1]} {word}"')
    if passages is None and not all and not results.output:
        passages = defaults.QUOTATIONS
    results.check(Concordance.TABLE, [*corpus, reading.get("metadata")])
    found = concordance(
        corpus_paths(corpus),
        word,
        passages=passages,
        window=window,
        by=by,
        progress=on_terminal(),
        **reading,
        **resources,
    )
    results.give(found)
