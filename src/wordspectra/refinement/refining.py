"""`refine`: the same words in a better space."""

from typing import Any

from wordspectra.arrays import Floats
from wordspectra.errors import WordspectraError, warn
from wordspectra.evaluation.defaults import SETS, SetKind
from wordspectra.evaluation.frequency import frequency_order, warn_if_unranked
from wordspectra.evaluation.item_sets import ItemSet
from wordspectra.evaluation.scoring import Vectors
from wordspectra.evaluation.sets import Sources, load_sets
from wordspectra.evaluation.tables import Tabular
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.formats.vectors.data import check_finite
from wordspectra.refinement.choosing import choose
from wordspectra.refinement.defaults import METHOD, Method
from wordspectra.refinement.maps import MAP, Map, fit, load_map
from wordspectra.refinement.records import (
    THESAURUS,
    UNCHANGED,
    Description,
    auto_record,
    thesaurus_record,
)
from wordspectra.refinement.settings import WordGroups
from wordspectra.runtime.outputs import PathLike, check_outputs
from wordspectra.runtime.progress import showing_progress, stage
from wordspectra.vectors.embeddings import Embeddings, as_embeddings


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
    kind: SetKind | None = None,
    synonyms: WordGroups | None = None,
    antonyms: WordGroups | None = None,
    map: Map | PathLike | None = None,
    save_map: PathLike | None = None,
    force: bool = False,
    encoding: str = ENCODING,
    threads: int | None = None,
    progress: bool = False,
) -> Embeddings:
    """Improve vectors: by a map fitted on a window of them (Hasan and Curry 2017), or a thesaurus.

    Args:
        vectors: Vectors, or a file of them.
        method: "lle", "mlle" or "isomap"; "center", "abtt", "conceptor" or "whiten"; or "auto",
            which measures candidates on `on` and changes nothing unless one is a real gain.
        start: The frequency rank at which the window starts: 7,000, or 0 for a linear method.
        length: The words in the window: 1,001, or for a linear method all the rest.
        neighbors: For each word: 1,000 for "lle"; 100 for "isomap"; 100 or twice `dim` for "mlle".
        dim: The dimensions of the result; by default, those of the input.
        components: The principal components that "abtt" removes: 2.
        aperture: How hard "conceptor" damps the axes of high variance: 2.
        power: How far "whiten" goes, from 0 to 1: 0.5.
        on: The sets on which "auto" chooses, or a thesaurus is scored; by default, those of
            `evaluate`. With an empty list, a thesaurus is not scored.
        kind: What the files in `on` hold, as for `evaluate`.
        synonyms: Words to draw together, in place of a `method`: a file with a group on each line,
            lists of words, or a dict from each word to its synonyms.
        antonyms: Words to push apart, given in the same ways. The first word of a group is opposed
            to each of the others.
        map: Apply this map, or file of one, instead of fitting another.
        save_map: Write the fitted map to this file.
        force: Let `save_map` replace a file that is not a map.
        encoding: That of the files in `on`, `synonyms` and `antonyms`.
        threads: By default, every core. The result does not depend on it.
        progress: Draw progress bars.

    Returns:
        The same words with new vectors. The last of its `settings["steps"]` records what was done,
        and `describe` shows that. A map leaves guesses from spelling and `infer` behind.

    Raises:
        WordspectraError: If the options do not suit each other or these vectors, or the vectors
            cover too little of the sets or lists.

    Example:
        >>> words = ["sofa", "table", "couch"]
        >>> vectors = Embeddings(words, [[1, 0, 0], [0.6, 0.8, 0], [0.5, 0, 0.9]])
        >>> refine(vectors, method="center", dim=2).matrix.shape
        (3, 2)
        >>> refine(vectors, synonyms=[["sofa", "couch"]], on=[]).nearest("sofa", top=1)[0].word
        'couch'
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
    named = {"synonyms": synonyms, "antonyms": antonyms}
    if lists := {name: groups for name, groups in named.items() if groups is not None}:
        if given or method != METHOD or map is not None or save_map is not None:
            raise WordspectraError(
                "a thesaurus moves each word by itself, with no --method or map: "
                "refine once with the map, and then again with the lists"
            )
        sets = _report_sets(on, encoding, kind)
        with showing_progress(progress):
            return _with_thesaurus(vectors, lists, sets, encoding, threads)
    if map is not None and (given or on is not None or method != METHOD):
        raise WordspectraError("--map is already fitted: leave out --method and its options")
    if method == "auto" and given:
        raise WordspectraError(f"--{given[0]} needs a --method such as lle: auto chooses its own")
    if method != "auto" and on is not None:
        raise WordspectraError(f"--on is for --method auto; {method} uses no sets, so leave it out")
    check_outputs((save_map, MAP), inputs=[vectors, map], force=force)

    with showing_progress(progress):
        fitted = map if map is None or isinstance(map, Map) else load_map(map)
        sets = (
            load_sets(SETS if on is None else on, encoding, kind)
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
                fitted, record = choice.map, {"auto": auto_record(choice)}
            else:
                with stage(f"Fitting {method}", None, "maps"):
                    fitted = fit(vectors.matrix, method, order=order, threads=threads, **options)
        refined = _apply(fitted, vectors, record, threads)
    if save_map is not None:
        (fitted or Map.identity(vectors.dim)).save(save_map, force=force)
    return refined


def _apply(
    fitted: Map | None, vectors: Embeddings, record: dict[str, Any], threads: int | None
) -> Embeddings:
    if fitted is None:
        return _in_same_space(vectors, vectors.matrix, {"method": UNCHANGED, **record})
    if vectors.spelling or vectors.projection:
        warn("the refined vectors cannot guess or infer unknown words: keep the originals for that")
    with stage("Re-embedding", len(vectors), "words") as advance:
        matrix = fitted.transform(vectors.matrix, threads=threads, advance=advance)
    return vectors.with_matrix(matrix, {"step": "refine", **fitted.settings, **record})


def _report_sets(on: Sources | None, encoding: str, kind: SetKind | None) -> list[ItemSet]:
    """A thesaurus needs no sets, so it goes on where the default ones cannot be had."""
    if on is not None:
        return [] if on in ([], ()) else load_sets(on, encoding, kind)
    try:
        return load_sets(SETS)
    except WordspectraError as error:
        warn(f"the report has no scores: {error}")
        return []


def _with_thesaurus(
    vectors: Vectors,
    lists: dict[str, WordGroups],
    sets: list[ItemSet],
    encoding: str,
    threads: int | None,
) -> Embeddings:
    from wordspectra.refinement.thesaurus import apply_lists, read_entries  # loads SciPy

    entries = {name: read_entries(name, groups, encoding) for name, groups in lists.items()}
    vectors = as_embeddings(vectors)
    check_finite(vectors.matrix, lambda row: vectors.words[row], "these vectors")
    matrix, listed, summaries = apply_lists(vectors, entries, threads)
    scores = thesaurus_record(vectors, matrix, listed, sets, threads)
    return _in_same_space(vectors, matrix, {"method": THESAURUS, **summaries, **scores})


def _in_same_space(vectors: Embeddings, matrix: Floats, record: dict[str, Any]) -> Embeddings:
    """Where the axes are the same, guesses and `infer` still hold."""
    refined = vectors.with_matrix(matrix, {"step": "refine", **record})
    refined.spelling, refined.projection = vectors.spelling, vectors.projection
    return refined


def describe(refined: Embeddings) -> Tabular:
    """What `refine` last did to these vectors, with any scores before and after."""
    steps = [step for step in refined.settings.get("steps", []) if step.get("step") == "refine"]
    if not steps:
        raise WordspectraError("these vectors hold no record of being refined")
    return Description(steps[-1])
