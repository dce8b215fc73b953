"""`wordspectra convert`."""

from wordspectra.cli.output import note, on_terminal
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.runtime.progress import showing_progress


def run(
    source: str,
    output: str,
    /,
    *,
    format: str | None = None,
    half: bool = False,
    limit: int | None = None,
    encoding: str = ENCODING,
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
    limit
        Keep only the first this many words.
    encoding
        The encoding of the source. The output is always UTF-8.
    """
    from wordspectra.formats.vectors.files import check_output
    from wordspectra.vectors.embeddings import load

    format = check_output(output, format, half=half)
    with showing_progress(on_terminal()):
        vectors = load(source, limit=limit, encoding=encoding)
        vectors.save(output, format=format, half=half)
    note(f"Wrote {len(vectors):,} words of {vectors.dim} dimensions to {output} ({format})")
