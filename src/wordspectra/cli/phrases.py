"""`wordspectra phrases`."""

from wordspectra.cli.options import NONE_GIVEN, CorpusPath, Reading, Resources, corpus_paths
from wordspectra.cli.output import on_terminal, show_cells, show_json
from wordspectra.training import defaults


def run(
    *corpus: CorpusPath,
    min_count: int = defaults.MIN_COUNT,
    json: bool = False,
    reading: Reading = NONE_GIVEN,
    resources: Resources = NONE_GIVEN,
) -> None:
    """List the collocations that train --phrases would find. Edit the list for --phrase-list.

    Parameters
    ----------
    corpus
        Files, folders, archives, tables or saved corpora; - is standard input.
    min_count
        Leave out rarer words and phrases.
    json
        Print JSON.
    """
    from wordspectra.training.phrases import find_phrases

    found = find_phrases(
        corpus_paths(corpus),
        min_count=min_count,
        progress=on_terminal(),
        **reading,
        **resources,
    )
    if json:
        show_json([{"phrase": phrase, "count": count} for phrase, count in found])
        return
    for phrase, count in found:
        show_cells(phrase, str(count))
