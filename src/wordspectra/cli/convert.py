"""`wordspectra convert`."""

from typing import Annotated

from cyclopts import Parameter

from wordspectra.cli.output import Force, note, on_terminal
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.runtime.outputs import check_outputs
from wordspectra.runtime.progress import showing_progress


def run(
    source: str,
    output: str,
    /,
    *,
    format: str | None = None,
    half: bool = False,
    quantize: bool = False,
    spelling: Annotated[bool, Parameter(negative="--no-spelling")] = True,
    projection: Annotated[bool, Parameter(negative="--no-projection")] = True,
    limit: int | None = None,
    encoding: str = ENCODING,
    force: Force = False,
) -> None:
    """Write vectors in another format.

    Parameters
    ----------
    source
        A file of vectors, in any format.
    output
        Its extension picks the format: .safetensors (native), .txt or .vec (word2vec text), .bin
        (word2vec binary). Add .gz, .bz2, .xz or .zst to compress word2vec or GloVe.
    format
        native, word2vec-text, word2vec-binary, glove, or one of two folders: projector (for
        TensorBoard) and model2vec (also for sentence-transformers).
    half
        Store 16-bit floats (native and model2vec).
    quantize
        Store 8 bits a component (native).
    spelling
        Keep the table that guesses unknown words (native).
    projection
        Keep the tables that infer needs (native).
    limit
        Keep only this many words, from the start.
    encoding
        The encoding of the source. The output is always UTF-8.
    """
    from wordspectra.formats.vectors.files import output_format, vectors_kind
    from wordspectra.vectors.embeddings import load

    check_outputs((output, vectors_kind(format, half, quantize)), inputs=[source], force=force)
    format = output_format(output, format)
    with showing_progress(on_terminal()):
        vectors = load(source, limit=limit, encoding=encoding)
        vectors.save(
            output,
            format=format,
            half=half,
            quantize=quantize,
            spelling=spelling,
            projection=projection,
            force=force,
        )
    note(f"Wrote {len(vectors):,} words of {vectors.dim} dimensions to {output} ({format})")
