"""`wordspectra nearest`."""

from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from wordspectra.cli.neighbor_output import (
    as_json,
    notes_in_results,
    read_word_list,
    show_neighbors,
    warn_of_unknown,
)
from wordspectra.cli.output import Force, note, on_terminal, show, show_json
from wordspectra.errors import WordspectraError, warn
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.runtime.outputs import check_outputs
from wordspectra.runtime.progress import showing_progress
from wordspectra.vectors.neighbor_lists import TOP, Neighbors

if TYPE_CHECKING:
    from wordspectra.vectors.embeddings import Embeddings


def run(
    vectors: str,
    /,
    *words: str,
    words_from: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    all: bool = False,
    output: Annotated[str | None, Parameter(alias="-o")] = None,
    top: int = TOP,
    together: bool = False,
    among: str | None = None,
    exclude: str | None = None,
    popularity: float = 0,
    beside: str | None = None,
    skip_unknown: bool = False,
    limit: int | None = None,
    encoding: str = ENCODING,
    threads: int | None = None,
    json: bool = False,
    force: Force = False,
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
    all
        Look up every word of the vocabulary. Needs -o.
    output
        Write the neighbours as a table, instead of printing them: .parquet, .csv or .tsv.
    top
        How many neighbours to list for each word.
    together
        Make one query of all the words, such as a basket or the seeds of a dictionary.
    among
        A file of words, one on each line: search only these.
    exclude
        A file of words, one on each line: never list these.
    popularity
        From 0 to 1. Favour common words, ranking by the cosine times the count to this power.
    beside
        Other vectors, such as these after tuning: list the neighbours in both, side by side.
    skip_unknown
        Pass over words that are not in the vocabulary, instead of guessing or stopping.
    limit
        Read only this many words of the vectors, from the start.
    encoding
        The encoding of the text files.
    threads
        How many cores to use. By default, all.
    json
        Print JSON.
    """
    from wordspectra.vectors.embeddings import load
    from wordspectra.vectors.neighbor_table import NEIGHBOR_TABLE

    queries = [*words, *(read_word_list(words_from, encoding) or [])]
    if all == bool(queries):
        raise WordspectraError("give either words to look up (or --words-from), or --all")
    if all and output is None:
        raise WordspectraError("--all writes a table: name it with -o, such as -o near.parquet")
    if output is not None and (together or beside or json):
        raise WordspectraError("-o writes a table for each word: drop --together, --beside, --json")
    inputs = [vectors, words_from, among, exclude]
    check_outputs((output, NEIGHBOR_TABLE), inputs=inputs, force=force)
    lists = {"among": read_word_list(among, encoding), "exclude": read_word_list(exclude, encoding)}
    options: dict[str, Any] = {"top": top, "popularity": popularity, "threads": threads, **lists}
    loaded = [load(path, limit=limit, encoding=encoding) for path in (vectors, beside) if path]
    warn_of_unknown(loaded[0], lists)
    for each in loaded if skip_unknown and not all else []:
        queries = _known(queries, each)
    if output is not None:
        with showing_progress(on_terminal()):
            loaded[0].save_neighbors(output, None if all else queries, **options, force=force)
        note(f"Wrote the neighbours of {len(loaded[0] if all else queries):,} words to {output}")
        return
    asked: list[Any] = [queries] if together else queries
    with notes_in_results():
        found = [each.nearest(asked, together=together, **options) for each in loaded]
    titles = [" + ".join(queries)] if together else queries
    if beside:
        _show_side_by_side(titles, found[0], found[1], json)
    elif json:
        show_json(list(map(as_json, asked, found[0], strict=True)))
    else:
        for position, (title, neighbors) in enumerate(zip(titles, found[0], strict=True)):
            if position:
                show()
            show_neighbors(title, neighbors)


def _known(words: list[str], vectors: "Embeddings") -> list[str]:
    known = [word for word, row in zip(words, vectors.rows(words), strict=True) if row >= 0]
    if len(known) < len(words):
        warn(f"passed over {len(words) - len(known):,} word(s) not in the vocabulary")
    return known


def _show_side_by_side(
    titles: list[str], before: list[Neighbors], after: list[Neighbors], json: bool
) -> None:
    from wordspectra.tasks.neighbors import BeforeAndAfter

    table = BeforeAndAfter(titles, before, after)
    if json:
        show_json(table.to_list())
    else:
        for line in table.lines():
            show(line)
