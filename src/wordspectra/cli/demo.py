"""`wordspectra demo`."""

import sys
import time
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wordspectra.cli.neighbor_output import notes_in_results
from wordspectra.cli.output import Force, on_terminal, show

_WORDS = ("directory", "error", "integer", "largest", "socket", "eigenvalues", "dictionary")
_ANALOGIES = (("file", "files", "array"), ("smaller", "larger", "minimum"))
_MISSPELT = "polynomal"


def run(
    *, output: Annotated[str | None, Parameter(alias="-o")] = None, force: Force = False
) -> None:
    """Train on the docstrings of Python and of this package's dependencies.

    Parameters
    ----------
    output
        Where to save the vectors. In the cache folder, unless given.
    """
    from platformdirs import user_cache_path

    from wordspectra.cli.demo_corpus import docstring_paragraphs
    from wordspectra.formats.vectors.files import vectors_kind
    from wordspectra.runtime.outputs import check_outputs
    from wordspectra.training.pipeline import train

    path = output or user_cache_path("wordspectra", ensure_exists=True) / "demo.safetensors"
    force = force or output is None  # the cache file is ours
    check_outputs((path, vectors_kind()), inputs=[], force=force)
    started = time.perf_counter()
    vectors = train(docstring_paragraphs(), dim=100, progress=on_terminal())
    vectors.save(path, force=force)
    show(
        f"Trained {len(vectors):,} vectors on {vectors.settings['corpus_words']:,} words of "
        f"docstrings in {time.perf_counter() - started:.1f} s."
    )
    show()
    for word in (*_WORDS, _MISSPELT):
        with notes_in_results():
            neighbors = vectors.nearest(word, top=6)
        label = f"{word} (guessed)" if neighbors.guessed else word
        show(f"  {label:<20} {', '.join(neighbors.words)}")
    show()
    for a, b, c in _ANALOGIES:
        show(f"  {a} is to {b} as {c} is to {vectors.analogy(a, b, c, top=1).words[0]}")
    show()
    show("Try next:")
    command = sys.argv[0] if Path(sys.argv[0]).stem == "wordspectra" else "wordspectra"
    show(f"  {command} nearest {path} thread")
    show(f"  {command} explore {path}")
    show(f"  {command} train YOUR-TEXT.txt -o vectors.safetensors")
