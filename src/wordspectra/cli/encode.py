"""`wordspectra encode`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wordspectra.cli.options import (
    NONE_GIVEN,
    CorpusPath,
    Reading,
    Resources,
    check_apart,
    corpus_paths,
)
from wordspectra.cli.output import note, on_terminal


def run(
    *corpus: CorpusPath,
    output: Annotated[str, Parameter(alias="-o")],
    reading: Reading = NONE_GIVEN,
    resources: Resources = NONE_GIVEN,
) -> None:
    """Save text as token ids, which other commands take in place of the text.

    Parameters
    ----------
    corpus
        Files, folders, archives or tables; - is standard input. To add text to a saved corpus,
        name that first.
    output
        The file to write, such as corpus.safetensors. It may be the saved corpus itself.
    """
    from wordspectra.corpus.reading import encode
    from wordspectra.formats.container import is_container
    from wordspectra.runtime.atomic import check_writable

    paths = corpus_paths(corpus)
    check_writable(output)
    check_apart(output, [path for path in paths if not is_container(Path(path).expanduser())])
    encoded = encode(paths, progress=on_terminal(), **reading, **resources)
    encoded.save(output)
    note(f"Wrote {output}: {encoded.word_count:,} words in {encoded.document_count:,} document(s)")
