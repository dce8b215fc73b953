"""`sweep`: the studies of Hasan and Curry (2017), of one re-embedding setting at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any, get_args

import numpy as np

from wordspectra.arrays import Array, Floats
from wordspectra.errors import WordspectraError, warn
from wordspectra.evaluation.bootstrap import Estimate, can_score, score_draws
from wordspectra.evaluation.defaults import SetKind
from wordspectra.evaluation.frequency import frequency_order, warn_if_unranked
from wordspectra.evaluation.scoring import Vectors, too_few_covered
from wordspectra.evaluation.sets import Sources, load_sets
from wordspectra.evaluation.tables import PrintedTable, Tabular
from wordspectra.evaluation.trial import Trial
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.refinement.defaults import (
    MANIFOLD_METHOD,
    STUDIES,
    SWEEP_SETS,
    ManifoldMethod,
    Study,
)
from wordspectra.refinement.maps import fit
from wordspectra.refinement.settings import (
    MANIFOLD_METHODS,
    Settings,
    as_options,
    check_fit_size,
    resolve,
)
from wordspectra.runtime.progress import showing_progress, stage
from wordspectra.runtime.threads import ordered_map
from wordspectra.vectors.embeddings import as_embeddings

AVERAGED_STARTS = range(5000, 15001, 1000)
_STARTS = (*range(0, 15001, 1000), 20_000, 30_000, 50_000)
_DIM_FACTORS = (0.1, 0.2, 0.4, 0.6, 0.8, 0.9, 1)
_LENGTH_FACTORS = (1, 1.1, 1.25, 1.5, 2, 2.5)
_NEIGHBOR_FACTORS = (0.25, 0.5, 0.75, 1, 1.5, 2)


@dataclass(frozen=True)
class Average:
    """The mean score over `starts`, and its paired gains over the two baselines."""

    starts: list[int]
    score: float
    over_input: Estimate
    over_minmax: Estimate


@dataclass(frozen=True, repr=False)
class Sweep(Tabular):
    """Scores x 100, each by the name of its set. Analogies are by 3CosAdd.

    Attributes:
        settings: Those that a study does not vary.
        covered: The items scored, and the items in all.
        input: The scores of the vectors as they are.
        minmax: Their scores with each feature scaled to [-1, 1]: the paper's baseline.
        studies: For each setting that was varied, the scores at each of its values.
    """

    settings: Settings
    covered: dict[str, tuple[int, int]]
    input: dict[str, float]
    minmax: dict[str, float]
    studies: dict[str, dict[int, dict[str, float]]]
    average: dict[str, Average]

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `--json` prints it."""
        return asdict(self)

    def parts(self) -> list[PrintedTable | str]:
        def row(study: str, value: object, scores: dict[str, float]) -> list[str]:
            return [study, str(value), *(f"{score:.1f}" for score in scores.values())]

        rows = [["covered", "", *(f"{some}/{total}" for some, total in self.covered.values())]]
        rows += [row("input", "", self.input), row("input, minmax", "", self.minmax)]
        for study, points in self.studies.items():
            rows += [row(study, value, scores) for value, scores in points.items()]
        parts: list[PrintedTable | str] = [PrintedTable(["setting", "value", *self.covered], rows)]
        if self.average:
            starts = next(iter(self.average.values())).starts
            heading = f"mean over starts {starts[0]} to {starts[-1]}"
            means = [
                [name, f"{mean.score:.1f}", f"{mean.over_input:+}", f"{mean.over_minmax:+}"]
                for name, mean in self.average.items()
            ]
            parts.append(PrintedTable(["set", heading, "less input", "less minmax"], means))
        return [*parts, f"Case is ignored. Unless varied: {as_options(self.settings)}"]


def sweep(
    vectors: Vectors,
    *,
    on: Sources = SWEEP_SETS,
    kind: SetKind | None = None,
    study: Study | Iterable[Study] = STUDIES,
    method: ManifoldMethod = MANIFOLD_METHOD,
    start: int | None = None,
    length: int | None = None,
    neighbors: int | None = None,
    dim: int | None = None,
    encoding: str = ENCODING,
    threads: int | None = None,
    progress: bool = False,
) -> Sweep:
    """Vary each re-embedding setting in turn, and score the result. Only scored words are mapped.

    Args:
        vectors: Vectors, or a file of them.
        on: Named sets or files, as for `evaluate`.
        kind: What the files in `on` hold, as for `evaluate`.
        study: Any of "dim", "length", "start", "neighbors" (with a window one longer), and
            "average": the mean over starts from 5,000 to 15,000.
        method: "lle", "mlle" or "isomap".
        start, length, neighbors, dim: The settings around which the studies vary, as for `refine`.
        encoding: That of the files in `on`.
        threads: By default, every core. The result does not depend on it.
        progress: Draw a progress bar.

    Returns:
        The scores of the input and at each setting. It prints as a table.

    Raises:
        WordspectraError: If the window does not fit the vocabulary, or a set is barely covered.

    Example:
        >>> from pathlib import Path
        >>> from tempfile import TemporaryDirectory
        >>> from wordspectra import Embeddings
        >>> words = [f"w{n * 7 % 60}" for n in range(60)]
        >>> vectors = Embeddings(words, np.random.default_rng(0).normal(size=(60, 10)))
        >>> with TemporaryDirectory() as folder:
        ...     pairs = Path(folder, "pairs.txt")
        ...     _ = pairs.write_text("w1 w2 9\\nw3 w4 5\\nw5 w6 1\\n")
        ...     result = sweep(vectors, on=pairs, study="dim", start=0, length=41)
        >>> list(result.studies["dim"])
        [2, 4, 6, 8, 9, 10]
    """
    studies = [study] if isinstance(study, str) else list(study)
    if not set(studies) <= set(get_args(Study)):
        raise WordspectraError(f"--study must be one of {', '.join(get_args(Study))}")
    if method not in MANIFOLD_METHODS:
        raise WordspectraError(f"--method must be one of {', '.join(MANIFOLD_METHODS)}")
    sets = load_sets(on, encoding, kind)
    vectors = as_embeddings(vectors)
    options = {"start": start, "length": length, "neighbors": neighbors, "dim": dim}
    base = resolve(method, options, vectors.matrix.shape)
    check_fit_size(base)
    warn_if_unranked(vectors, "a window of rows is not a band of frequencies")
    order, trial = frequency_order(vectors), Trial(vectors, sets)
    inputs = trial.inputs()
    if unscored := [e for e, c in zip(sets, trial.covered, strict=True) if not can_score(e, c)]:
        raise too_few_covered(unscored)

    def draws(*spaces: list[Array]) -> dict[str, Floats]:
        return {
            each.label: score_draws(each, outcomes, covered)
            for each, covered, *outcomes in zip(sets, trial.covered, *spaces, strict=True)
        }

    def try_settings(settings: Settings) -> list[Array] | WordspectraError:
        try:
            fitted = fit(vectors.matrix, order=order, threads=1, **settings)
        except WordspectraError as error:
            return error
        return trial.outcomes(fitted.transform(inputs, threads=1), threads=1)

    baselines = [trial.outcomes(trial.inputs(minmax=flag), threads) for flag in (False, True)]
    plain, scaled = _points(draws(*baselines))
    plans = {name: dict(_plan(name, base, len(vectors))) for name in studies}
    jobs = {as_options(each): each for plan in plans.values() for each in plan.values()}
    outcomes = {}
    with showing_progress(progress), stage("Sweeping", len(jobs), "maps") as advance:
        results = ordered_map(try_settings, jobs.values(), threads)
        for key, result in zip(jobs, results, strict=True):
            if isinstance(result, WordspectraError):
                warn(f"left out {key}: {result}")
            else:
                outcomes[key] = result
            advance(1)

    curves: dict[str, dict[int, dict[str, float]]] = {}
    average = {}
    for name, plan in plans.items():
        keys = {value: as_options(settings) for value, settings in plan.items()}
        spaces = {value: outcomes[key] for value, key in keys.items() if key in outcomes}
        if not spaces:
            warn(
                f"the study `{name}` is left out: none of its windows suits {len(vectors):,} words"
            )
        elif name == "average":
            by_set = draws(*baselines, *spaces.values())
            average = {each: _average(list(spaces), values) for each, values in by_set.items()}
        else:
            curves[name] = dict(zip(spaces, _points(draws(*spaces.values())), strict=True))
    covered = {e.label: (int(c.sum()), len(c)) for e, c in zip(sets, trial.covered, strict=True)}
    return Sweep(base, covered, plain, scaled, curves, average)


def _plan(study: str, base: Settings, words: int) -> Iterator[tuple[int, Settings]]:
    """Each value of the varied setting whose window fits, with all of its settings."""
    k = base["neighbors"]
    changes = {
        "dim": [{"dim": max(2, round(base["dim"] * factor))} for factor in _DIM_FACTORS],
        "length": [{"length": max(k + 1, round(k * factor))} for factor in _LENGTH_FACTORS],
        "start": [{"start": start} for start in sorted({*_STARTS, base["start"]})],
        "neighbors": [
            {"neighbors": count, "length": count + 1}
            for count in (round(k * factor) for factor in _NEIGHBOR_FACTORS)
        ],
        "average": [{"start": start} for start in AVERAGED_STARTS],
    }[study]
    for change in changes:
        settings = base | change
        if settings["dim"] < settings["length"] <= words - settings["start"]:
            yield next(iter(change.values())), settings


def _points(draws: dict[str, Floats]) -> list[dict[str, float]]:
    """For each space, its score on each set."""
    scores = np.array([values[:, 0] for values in draws.values()]).T.tolist()
    return [dict(zip(draws, row, strict=True)) for row in scores]


def _average(starts: list[int], draws: Floats) -> Average:
    plain, scaled, mean = draws[0], draws[1], draws[2:].mean(axis=0)
    return Average(starts, float(mean[0]), Estimate.of(mean - plain), Estimate.of(mean - scaled))
