"""`wordspectra analogy`."""

from wordspectra.cli.neighbor_output import (
    as_json,
    notes_in_results,
    read_word_list,
    show_neighbors,
    warn_of_unknown,
)
from wordspectra.cli.output import show_json
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.vectors.neighbor_lists import TOP


def run(
    vectors: str,
    a: str,
    b: str,
    c: str,
    /,
    *,
    top: int = TOP,
    among: str | None = None,
    limit: int | None = None,
    encoding: str = ENCODING,
    json: bool = False,
) -> None:
    """A is to B as C is to what? For man, king and woman, the answer should be queen.

    Parameters
    ----------
    vectors
        A file of vectors, in any format.
    a
        The first word of the known pair.
    b
        The second word of the known pair.
    c
        The word whose partner is wanted.
    top
        How many answers to list.
    among
        A file of words, one on each line: search only these.
    limit
        Read only this many words of the vectors, from the start.
    encoding
        The encoding of the text files.
    json
        Print JSON.
    """
    from wordspectra.vectors.embeddings import load

    allowed = read_word_list(among, encoding)
    loaded = load(vectors, limit=limit, encoding=encoding)
    warn_of_unknown(loaded, {"among": allowed})
    with notes_in_results():
        answers = loaded.analogy(a, b, c, top=top, among=allowed)
    if json:
        show_json(as_json([a, b, c], answers))
    else:
        show_neighbors(f"{a} is to {b} as {c} is to", answers)
