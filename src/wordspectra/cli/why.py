"""`wordspectra why`."""

from wordspectra.analysis import defaults
from wordspectra.cli.options import NONE_GIVEN, CorpusPath, Reading, Resources, corpus_paths
from wordspectra.cli.output import on_terminal, show, show_json
from wordspectra.errors import WordspectraError
from wordspectra.vectors.neighbor_lists import TOP


def run(
    *corpus_and_words: CorpusPath,
    top: int = TOP,
    passages: int = defaults.PASSAGES,
    window: int = defaults.WINDOW,
    json: bool = False,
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
    json
        Print JSON.
    """
    if unknown := [argument for argument in corpus_and_words if argument.startswith("--")]:
        raise WordspectraError(f"{unknown[0]} is not an option of this command (see --help)")
    if len(corpus_and_words) < 3:
        raise WordspectraError("name a corpus and then two words, as in: why corpus.txt tea coffee")
    *corpus, a, b = corpus_and_words

    from wordspectra.analysis.evidence import why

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
    if json:
        show_json(evidence.to_dict())
    else:
        for line in evidence.lines():
            show(line)
