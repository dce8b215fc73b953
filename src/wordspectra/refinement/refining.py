"""`refine`: the same words in a better space."""

from dataclasses import asdict, dataclass
from typing import Any

from wordspectra.errors import WordspectraError, warn
from wordspectra.evaluation.bootstrap import Estimate
from wordspectra.evaluation.defaults import SETS
from wordspectra.evaluation.frequency import frequency_order, warn_if_unranked
from wordspectra.evaluation.scoring import Vectors, as_embeddings
from wordspectra.evaluation.sets import Sources, load_sets
from wordspectra.evaluation.tables import PrintedTable, Tabular
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.refinement.choosing import Choice, choose
from wordspectra.refinement.defaults import METHOD, Method
from wordspectra.refinement.maps import Map, fit, load_map
from wordspectra.refinement.settings import as_options
from wordspectra.runtime.atomic import PathLike, check_writable
from wordspectra.runtime.progress import showing_progress, stage
from wordspectra.vectors.embeddings import Embeddings

_UNCHANGED = "none"


def refine(
    vectors: Vectors,
    *,
    method: Method = METHOD,
    start: int | None = None,
    length: int | None = None,
    neighbors: int | None = None,
    dim: int | None = None,
    components: int | None = None,
    aperture: float | None = None,
    power: float | None = None,
    on: Sources | None = None,
    map: Map | PathLike | None = None,
    save_map: PathLike | None = None,
    encoding: str = ENCODING,
    threads: int | None = None,
    progress: bool = False,
) -> Embeddings:
    """Re-embed vectors through a map that is fitted on a window of them (Hasan and Curry 2017).

    The last of the result's `settings["steps"]` records what was done, and `describe` shows it.
    Guesses from spelling belong to the old space, and are not carried over.

    Args:
        method: "lle", "mlle" or "isomap"; "center", "abtt", "conceptor" or "whiten"; or "auto",
            which measures candidates on `on` and changes nothing unless one is a real gain.
        start: The frequency rank at which the window starts: 7,000, or 0 for a linear method.
        length: The words in the window: 1,001, or for a linear method all the rest.
        neighbors: For each word: 1,000 for "lle"; 100 for "isomap"; 100 or twice `dim` for "mlle".
        dim: The dimensions of the result; by default, those of the input.
        components: The principal components that "abtt" removes: 2.
        aperture: How hard "conceptor" damps the axes of high variance: 2.
        power: How far "whiten" goes, from 0 to 1: 0.5.
        on: The sets on which "auto" chooses; by default, those of `evaluate`.
        map: Apply this map, or file of one, instead of fitting another.
        save_map: Write the fitted map to this file.
        encoding: That of the files in `on`.
    """
    options = {
        "start": start,
        "length": length,
        "neighbors": neighbors,
        "dim": dim,
        "components": components,
        "aperture": aperture,
        "power": power,
    }
    given = [name for name, value in options.items() if value is not None]
    if map is not None and (given or on is not None or method != METHOD):
        raise WordspectraError("--map is already fitted: leave out --method and its options")
    if method == "auto" and given:
        raise WordspectraError(f"--{given[0]} needs a --method such as lle: auto chooses its own")
    if method != "auto" and on is not None:
        raise WordspectraError(f"--on is for --method auto; {method} uses no sets, so leave it out")
    if save_map is not None:
        check_writable(save_map)

    with showing_progress(progress):
        fitted = map if map is None or isinstance(map, Map) else load_map(map)
        sets = (
            load_sets(SETS if on is None else on, encoding)
            if method == "auto" and not fitted
            else []
        )
        vectors = as_embeddings(vectors)
        record: dict[str, Any] = {}
        if fitted is None:
            warn_if_unranked(vectors, "a window of rows is not a band of frequencies")
            order = frequency_order(vectors)
            if method == "auto":
                choice = choose(vectors, sets, order, threads)
                fitted, record = choice.map, {"auto": _record(choice)}
            else:
                with stage(f"Fitting {method}", None, "maps"):
                    fitted = fit(vectors.matrix, method, order=order, threads=threads, **options)
        refined = _apply(fitted, vectors, record, threads)
    if save_map is not None:
        (fitted or Map.identity(vectors.dim)).save(save_map)
    return refined


def _apply(
    fitted: Map | None, vectors: Embeddings, record: dict[str, Any], threads: int | None
) -> Embeddings:
    if fitted is None:
        same = vectors.with_matrix(
            vectors.matrix, {"step": "refine", "method": _UNCHANGED, **record}
        )
        same.spelling, same.projection = vectors.spelling, vectors.projection
        return same
    if vectors.spelling or vectors.projection:
        warn("the refined vectors cannot guess or infer unknown words: keep the originals for that")
    with stage("Re-embedding", len(vectors), "words") as advance:
        matrix = fitted.transform(vectors.matrix, threads=threads, advance=advance)
    return vectors.with_matrix(matrix, {"step": "refine", **fitted.settings, **record})


def _record(choice: Choice) -> dict[str, Any]:
    held_out = []
    for score in choice.held_out:
        row = {"set": score.set, "covered": score.covered, "total": score.total}
        row |= {side: estimate.value for side, estimate in score.estimates.items()}
        for gap in score.differences:
            row |= {"gain": asdict(gap.estimate), "verdict": gap.verdict}
        held_out.append(row)
    return {"tried": choice.tried, "held_out": held_out}


def describe(refined: Embeddings) -> Tabular:
    """What `refine` last did to these vectors; for "auto", with the scores before and after."""
    steps = [step for step in refined.settings.get("steps", []) if step.get("step") == "refine"]
    if not steps:
        raise WordspectraError("these vectors hold no record of being refined")
    return _Description(steps[-1])


@dataclass(frozen=True, repr=False)
class _Description(Tabular):
    step: dict[str, Any]

    def parts(self) -> list[PrintedTable | str]:
        options = as_options({k: v for k, v in self.step.items() if k not in ("step", "auto")})
        if "auto" not in self.step:
            return [f"Applied {options}"]
        tried, rows = self.step["auto"]["tried"], []
        for row in self.step["auto"]["held_out"]:
            scores = [f"{row[side]:.1f}" if side in row else "-" for side in ("before", "after")]
            gain = f"{Estimate(**row['gain']):+}" if "gain" in row else "-"
            covered = f"{row['covered']}/{row['total']}"
            rows.append([row["set"], covered, *scores, gain, row.get("verdict", "-")])
        return [
            PrintedTable(["set", "covered", "before", "after", "gain", "verdict"], rows),
            f"None of {tried} candidates is a real gain, so the vectors are unchanged."
            if self.step["method"] == _UNCHANGED
            else f"Chosen from {tried} candidates: {options}",
            "Scores are on the half of each set that had no part in the choice. Case is ignored.",
        ]
