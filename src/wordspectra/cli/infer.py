"""`wordspectra infer`."""

from typing import Annotated

from cyclopts import Parameter

from wordspectra.cli.neighbor_output import as_json, show_neighbors
from wordspectra.cli.options import (
    NONE_GIVEN,
    CorpusPath,
    Files,
    Resources,
    check_apart,
    corpus_paths,
)
from wordspectra.cli.output import on_terminal, show, show_json
from wordspectra.vectors.neighbor_lists import TOP, Neighbors


def run(
    vectors: str,
    /,
    *words: str,
    text: list[CorpusPath],
    output: Annotated[str | None, Parameter(alias="-o")] = None,
    top: int = TOP,
    json: bool = False,
    files: Files = NONE_GIVEN,
    resources: Resources = NONE_GIVEN,
) -> None:
    """Place new words or phrases from text in which they occur, and list their neighbours.

    Parameters
    ----------
    vectors
        A native file that train wrote.
    words
        The words to place. Put a phrase in quotes.
    text
        A file, folder or saved corpus that uses them; - is standard input. May be repeated.
    output
        Write the new vectors, alone, to this file.
    top
        How many neighbours to list for each.
    json
        Print JSON.
    """
    from wordspectra.formats.vectors.files import check_output
    from wordspectra.training.inference import infer
    from wordspectra.vectors.embeddings import load

    if output is not None:
        check_output(output)
        check_apart(output, [vectors, *text])
    known = load(vectors)
    placed = infer(known, words, corpus_paths(text), progress=on_terminal(), **files, **resources)
    if output is not None:
        placed.save(output)
    results = [
        (word, Neighbors([pair for pair in neighbors if pair.word != word][:top]))
        for word, neighbors in zip(
            placed.words, known.nearest(placed.matrix, top=top + 1), strict=True
        )
    ]
    if json:
        show_json([as_json(*result) for result in results])
        return
    for position, result in enumerate(results):
        if position:
            show()
        show_neighbors(*result)
