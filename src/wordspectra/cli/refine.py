"""`wordspectra refine`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wordspectra.cli.output import note, on_terminal, show, show_json
from wordspectra.errors import WordspectraError
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.refinement.defaults import METHOD, Method


def run(
    vectors: str,
    /,
    *,
    output: Annotated[str, Parameter(alias="-o")],
    method: Method = METHOD,
    on: tuple[str, ...] | None = None,
    start: int | None = None,
    length: int | None = None,
    neighbors: int | None = None,
    dim: int | None = None,
    components: int | None = None,
    aperture: float | None = None,
    power: float | None = None,
    map: str | None = None,
    save_map: str | None = None,
    format: str | None = None,
    encoding: str = ENCODING,
    threads: int | None = None,
    json: bool = False,
) -> None:
    """Improve vectors by re-embedding them.

    Parameters
    ----------
    vectors
        A file of vectors.
    output
        Where to write the result. Its extension picks the format.
    method
        auto measures candidates on --on, and changes nothing unless one is a real gain.
    on
        A named set, or a file of rated pairs or of analogies. Repeat it for more.
        By default, the sets of evaluate.
    start
        The frequency rank at which the window starts: 7000, or 0 for a linear method.
    length
        The words in the window: 1001, or for a linear method all the rest.
    neighbors
        For each word: 1000 for lle, 100 for isomap, and for mlle 100 or twice --dim.
    dim
        The dimensions of the result. By default, those of the input.
    components
        The principal components that abtt removes: 2.
    aperture
        How hard conceptor damps the axes of high variance: 2.
    power
        How far whiten goes, from 0 to 1: 0.5.
    map
        Apply this saved map instead of fitting one.
    save_map
        Write the fitted map to this file.
    format
        The format of the output, as for convert.
    encoding
        The encoding of the files given to --on.
    threads
        By default, every core.
    json
        Print JSON.
    """
    from wordspectra.formats.vectors.files import check_output
    from wordspectra.refinement.refining import describe, refine

    format = check_output(output, format)
    for other in (vectors, output) if save_map else ():
        if Path(other).expanduser().resolve() == Path(save_map or "").expanduser().resolve():
            raise WordspectraError(f"--save-map would overwrite {other}: name another file")
    refined = refine(
        vectors,
        method=method,
        start=start,
        length=length,
        neighbors=neighbors,
        dim=dim,
        components=components,
        aperture=aperture,
        power=power,
        on=on,
        map=map,
        save_map=save_map,
        encoding=encoding,
        threads=threads,
        progress=on_terminal(),
    )
    refined.save(output, format=format)
    if json:
        show_json(refined.settings["steps"][-1])
    else:
        for line in describe(refined).lines():
            show(line)
    note(f"Wrote {len(refined):,} words of {refined.dim} dimensions to {output} ({format})")
