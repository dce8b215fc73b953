"""`wordspectra why`."""

from wordspectra.analysis import defaults
from wordspectra.cli.options import NONE_GIVEN, CorpusPath, Reading, Resources, corpus_paths
from wordspectra.cli.output import on_terminal
from wordspectra.cli.result_options import PRINTED, Results, split_words
from wordspectra.vectors.neighbor_lists import TOP


def run(
    *corpus_and_words: CorpusPath,
    top: int = TOP,
    passages: int = defaults.PASSAGES,
    window: int = defaults.WINDOW,
    results: Results = PRINTED,
    reading: Reading = NONE_GIVEN,
    resources: Resources = NONE_GIVEN,
) -> None:
    """Show the contexts and passages that make two words close.

    Parameters
    ----------
    corpus_and_words
        A corpus as for train, and then the two words: why corpus.txt tea coffee. A phrase is
        new_york, or in quotes. A corpus saved by encode answers fastest.
    top
        How many contexts to list.
    passages
        How many passages to show for each context and word.
    window
        How many words count as context, on each side.
    """
    from wordspectra.analysis.evidence import why
    from wordspectra.analysis.reports.findings import Evidence

    corpus, (a, b) = split_words(corpus_and_words, 2, "two words, as in: why corpus.txt tea coffee")
    results.check(Evidence.TABLE, [*corpus, reading.get("metadata")])
    evidence = why(
        corpus_paths(corpus),
        a,
        b,
        top=top,
        passages=passages,
        window=window,
        progress=on_terminal(),
        **reading,
        **resources,
    )
    results.give(evidence)
