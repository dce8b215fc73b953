"""`wordspectra sweep`."""

from wordspectra.cli.output import Force, on_terminal, show, show_json
from wordspectra.evaluation.defaults import SetKind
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
    kind: SetKind | None = None,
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
    force: Force = False,
) -> None:
    """Score re-embedding at many settings, varying one at a time.

    Parameters
    ----------
    vectors
        A file of vectors.
    on
        A set to score on, as for evaluate. Repeat it for more.
    kind
        What the files given to --on hold. By default, the content of each says.
    figure
        Also draw the studies, to a .png, .svg or .pdf file.
    study
        A setting to vary, or the average over starts 5,000 to 15,000. Repeat it for more.
    method
        The manifold learner.
    start
        The frequency rank at which the window starts, in the studies that do not vary it.
    length
        The words in the window, in the studies that do not vary it.
    neighbors
        The neighbours of each word, in the studies that do not vary them.
    dim
        The dimensions of the result, in the studies that do not vary them.
    encoding
        The encoding of the files given to --on.
    threads
        By default, every core.
    json
        Print JSON.
    """
    from wordspectra.formats.figures import FIGURE
    from wordspectra.refinement.figures import draw_sweep
    from wordspectra.refinement.sweeping import sweep
    from wordspectra.runtime.outputs import check_outputs

    check_outputs((figure, FIGURE), inputs=[vectors, *on], force=force)
    result = sweep(
        vectors,
        on=on,
        kind=kind,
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
        draw_sweep(result, figure, force=force)
