"""`wordspectra phrases`."""

from wordspectra import defaults
from wordspectra.cli.options import CorpusPath, Reading, corpus_paths
from wordspectra.cli.output import on_terminal, show_cells, show_json


def run(
    *corpus: CorpusPath,
    min_count: int = defaults.MIN_COUNT,
    paragraphs: bool = False,
    json: bool = False,
    reading: Reading = Reading(),
) -> None:
    """List the collocations that train --phrases would find. Edit the list for --phrase-list.

    Parameters
    ----------
    corpus
        Files, folders, archives, tables or saved corpora; - is standard input.
    min_count
        Leave out rarer words and phrases.
    paragraphs
        Let phrases cross line ends, for hard-wrapped prose.
    json
        Print JSON.
    """
    from wordspectra.phrases import find_phrases

    found = find_phrases(
        corpus_paths(corpus),
        min_count=min_count,
        paragraphs=paragraphs,
        progress=on_terminal(),
        **vars(reading),
    )
    if json:
        show_json([{"phrase": phrase, "count": count} for phrase, count in found])
        return
    for phrase, count in found:
        show_cells(phrase, str(count))
