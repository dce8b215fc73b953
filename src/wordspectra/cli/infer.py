"""`wordspectra infer`."""

from typing import Annotated

from cyclopts import Parameter

from wordspectra.cli.neighbor_output import as_json, show_neighbors
from wordspectra.cli.options import (
    NONE_GIVEN,
    CorpusPath,
    Files,
    Resources,
    corpus_paths,
)
from wordspectra.cli.output import Force, on_terminal, show, show_json
from wordspectra.vectors.neighbor_lists import TOP


def run(
    vectors: str,
    /,
    *words: str,
    text: list[CorpusPath],
    output: Annotated[str | None, Parameter(alias="-o")] = None,
    top: int = TOP,
    json: bool = False,
    force: Force = False,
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
    from wordspectra.formats.vectors.files import vectors_kind
    from wordspectra.runtime.outputs import check_outputs
    from wordspectra.training.inference import infer
    from wordspectra.vectors.embeddings import load

    inputs = [vectors, *text, files.get("metadata")]
    check_outputs((output, vectors_kind()), inputs=inputs, force=force)
    known = load(vectors)
    placed = infer(known, words, corpus_paths(text), progress=on_terminal(), **files, **resources)
    if output is not None:
        placed.save(output, force=force)
    results = [(word, known.nearest(placed[word], top=top, exclude=[word])) for word in placed]
    if json:
        show_json([as_json(*result) for result in results])
        return
    for position, result in enumerate(results):
        if position:
            show()
        show_neighbors(*result)
