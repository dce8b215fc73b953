"""`wordspectra sweep`."""

from wordspectra.cli.output import on_terminal, show, show_json
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.refinement.defaults import (
    MANIFOLD_METHOD,
    STUDIES,
    SWEEP_SETS,
    ManifoldMethod,
    Study,
)


def run(
    vectors: str,
    /,
    *,
    on: tuple[str, ...] = SWEEP_SETS,
    figure: str | None = None,
    study: tuple[Study, ...] = STUDIES,
    method: ManifoldMethod = MANIFOLD_METHOD,
    start: int | None = None,
    length: int | None = None,
    neighbors: int | None = None,
    dim: int | None = None,
    encoding: str = ENCODING,
    threads: int | None = None,
    json: bool = False,
) -> None:
    """Set re-embedding settings against scores.

    Parameters
    ----------
    vectors
        A file of vectors.
    on
        A named set, or a file of rated pairs or of analogies. Repeat it for more.
    figure
        Also draw the studies, to a .png, .svg or .pdf file.
    study
        A setting to vary, or the average over starts 5,000 to 15,000. Repeat it for more.
    method
        The manifold learner.
    start
        As for refine: the value wherever it is not the one that varies.
    length
        The same.
    neighbors
        The same.
    dim
        The same.
    encoding
        The encoding of the files given to --on.
    threads
        By default, every core.
    json
        Print JSON.
    """
    from wordspectra.formats.figures import check_figure
    from wordspectra.refinement.figures import draw_sweep
    from wordspectra.refinement.sweeping import sweep

    if figure:
        check_figure(figure)
    result = sweep(
        vectors,
        on=on,
        study=study,
        method=method,
        start=start,
        length=length,
        neighbors=neighbors,
        dim=dim,
        encoding=encoding,
        threads=threads,
        progress=on_terminal(),
    )
    if json:
        show_json(result.to_dict())
    else:
        for line in result.lines():
            show(line)
    if figure:
        draw_sweep(result, figure)
