"""`wordspectra refine`."""

from typing import Annotated

from cyclopts import Parameter

from wordspectra.cli.output import Force, note, on_terminal, show, show_json
from wordspectra.evaluation.defaults import SetKind
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.refinement.defaults import METHOD, Method


def run(
    vectors: str,
    /,
    *,
    output: Annotated[str, Parameter(alias="-o")],
    method: Method = METHOD,
    on: tuple[str, ...] | None = None,
    kind: SetKind | None = None,
    synonyms: str | None = None,
    antonyms: str | None = None,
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
    force: Force = False,
) -> None:
    """Improve vectors by re-embedding them, or with a thesaurus.

    Parameters
    ----------
    vectors
        A file of vectors.
    output
        Where to write the result. Its extension picks the format.
    method
        auto measures candidates on --on, and changes nothing unless one is a real gain.
    on
        A set to score on, as for evaluate. Repeat it for more. By default, the sets of evaluate.
    kind
        What the files given to --on hold. By default, the content of each says.
    synonyms
        Draw together the words on each line of this file, in place of a --method.
    antonyms
        Push the first word on each line of this file away from the others.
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
        The encoding of the files given to --on, --synonyms and --antonyms.
    threads
        By default, every core.
    json
        Print JSON.
    """
    from wordspectra.formats.vectors.files import output_format, vectors_kind
    from wordspectra.refinement.maps import MAP
    from wordspectra.refinement.refining import describe, refine
    from wordspectra.runtime.outputs import check_outputs

    inputs = [vectors, map, synonyms, antonyms, *(on or ())]
    check_outputs((output, vectors_kind(format)), (save_map, MAP), inputs=inputs, force=force)
    format = output_format(output, format)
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
        kind=kind,
        synonyms=synonyms,
        antonyms=antonyms,
        map=map,
        save_map=save_map,
        force=force,
        encoding=encoding,
        threads=threads,
        progress=on_terminal(),
    )
    refined.save(output, format=format, force=force)
    if json:
        show_json(refined.settings["steps"][-1])
    else:
        for line in describe(refined).lines():
            show(line)
    note(f"Wrote {len(refined):,} words of {refined.dim} dimensions to {output} ({format})")
