"""`wordspectra encode`."""

from typing import Annotated

from cyclopts import Parameter

from wordspectra.cli.options import (
    NONE_GIVEN,
    CorpusPath,
    Reading,
    Resources,
    corpus_paths,
)
from wordspectra.cli.output import Force, note, on_terminal


def run(
    *corpus: CorpusPath,
    output: Annotated[str, Parameter(alias="-o")],
    force: Force = False,
    reading: Reading = NONE_GIVEN,
    resources: Resources = NONE_GIVEN,
) -> None:
    """Save a corpus, with its text and metadata, for other commands to open quickly.

    Parameters
    ----------
    corpus
        Files, folders, archives or tables; - is standard input. To add text to a saved corpus,
        name that first.
    output
        The file to write, such as corpus.safetensors. It may be the saved corpus itself.
    """
    from wordspectra.corpus.reading import encode
    from wordspectra.corpus.stored import KIND
    from wordspectra.formats.container import stored_kind
    from wordspectra.runtime.outputs import check_outputs, resolved

    paths = corpus_paths(corpus)
    # The corpus that is being extended may be replaced. A text is refused for its kind.
    others = [path for path in paths if resolved(path) != resolved(output)]
    check_outputs(
        (output, stored_kind(KIND)), inputs=[*others, reading.get("metadata")], force=force
    )
    encode(paths, progress=on_terminal(), **reading, **resources).save(output, force=force)
    note(f"Wrote {output}")
