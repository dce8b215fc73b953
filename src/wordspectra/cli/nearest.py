"""`wordspectra nearest`."""

from typing import Annotated

from cyclopts import Parameter

from wordspectra.cli.neighbor_output import as_json, read_word_list, show_neighbors
from wordspectra.cli.output import show, show_json
from wordspectra.errors import WordspectraError, warn
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.vectors.neighbor_lists import TOP


def run(
    vectors: str,
    /,
    *words: str,
    words_from: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    top: int = TOP,
    among: str | None = None,
    beside: str | None = None,
    skip_unknown: bool = False,
    limit: int | None = None,
    encoding: str = ENCODING,
    threads: int | None = None,
    json: bool = False,
) -> None:
    """List the nearest neighbours of words, by cosine.

    Parameters
    ----------
    vectors
        A file of vectors, in any format.
    words
        The words to look up. Put -- before one that starts with a hyphen.
    words_from
        A file of more words, one on each line; - is standard input.
    top
        How many neighbours to list for each word.
    among
        A file of words, one on each line: search only these.
    beside
        Other vectors, such as these after tuning: list the neighbours in both, side by side.
    skip_unknown
        Pass over words that are not in the vocabulary, instead of guessing or stopping.
    limit
        Read only the first this many words of the vectors.
    encoding
        The encoding of the text files.
    threads
        How many cores to use. All, unless given.
    json
        Print JSON.
    """
    from wordspectra.vectors.embeddings import load

    queries = [*words, *(read_word_list(words_from, encoding) or [])]
    if not queries:
        raise WordspectraError("name a word to look up, or a file of them with --words-from")
    allowed = read_word_list(among, encoding)
    loaded = load(vectors, limit=limit, encoding=encoding)
    others = [] if beside is None else [load(beside, limit=limit, encoding=encoding)]
    for each in [loaded, *others] if skip_unknown else []:
        known = [word for word, row in zip(queries, each.rows(queries), strict=True) if row >= 0]
        if len(known) < len(queries):
            warn(f"passed over {len(queries) - len(known):,} word(s) not in the vocabulary")
        queries = known
    if others:
        from wordspectra.tasks.neighbors import before_and_after

        table = before_and_after(
            loaded, others[0], queries, top=top, among=allowed, threads=threads
        )
        if json:
            show_json(table.to_list())
        else:
            for line in table.lines():
                show(line)
        return
    results = zip(
        queries, loaded.nearest(queries, top=top, among=allowed, threads=threads), strict=True
    )
    if json:
        show_json([as_json(query, neighbors) for query, neighbors in results])
        return
    for position, (query, neighbors) in enumerate(results):
        if position:
            show()
        show_neighbors(query, neighbors)
