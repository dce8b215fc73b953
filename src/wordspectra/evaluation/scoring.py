"""`evaluate`: word similarity and analogies, with coverage and intervals."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from wordspectra.arrays import Array, Flags, Floats
from wordspectra.errors import WordspectraError
from wordspectra.evaluation.bootstrap import FEWEST_PAIRS, can_score, score_draws
from wordspectra.evaluation.defaults import CASE, SETS, TOP, Case
from wordspectra.evaluation.report import Report, Score
from wordspectra.evaluation.sets import AnalogySet, ItemSet, Sources, load_sets
from wordspectra.evaluation.trial import Trial
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.runtime.atomic import PathLike
from wordspectra.runtime.threads import ordered_map
from wordspectra.vectors.embeddings import Embeddings, load

Vectors = Embeddings | PathLike
MEAN = "mean"
_RULES = ("3cosadd", "3cosmul")


def evaluate(
    vectors: Vectors | Iterable[Vectors] | Mapping[str, Vectors],
    *,
    on: Sources = SETS,
    case: Case = CASE,
    top: int = TOP,
    minmax: bool = False,
    encoding: str = ENCODING,
    threads: int | None = None,
) -> Report:
    """Score vectors on word similarity (Spearman) and analogies (3CosAdd and 3CosMul).

    Several vectors are scored on the items that all of them cover, and each difference gets a
    paired interval. Only words in the vocabulary count as covered.

    Args:
        vectors: Vectors or a file of them; a list of those; or a dict that names them.
        on: Named sets, or files of rated pairs or of analogies.
        case: "ignore" lets the most frequent form of a word stand for it, as gensim does.
        top: Analogies are asked and answered among this many of the most frequent words.
        minmax: First scale each feature to [-1, 1], the baseline of Hasan and Curry (2017).
        encoding: That of the files in `on`.
        threads: By default, every core. The result does not depend on it.
    """
    sets = load_sets(on, encoding)
    covered, outcomes = {}, []
    for name, source in _named(vectors).items():
        trial = Trial(as_embeddings(source), sets, case=case, top=top)
        covered[name] = trial.covered
        outcomes.append(trial.outcomes(trial.inputs(minmax=minmax), threads))
    scores = score_outcomes(sets, covered, outcomes, threads)
    if not any(score.estimates for score in scores):
        raise too_few_covered(sets)
    return Report(list(covered), case, top, minmax, scores)


def as_embeddings(vectors: Vectors) -> Embeddings:
    return vectors if isinstance(vectors, Embeddings) else load(vectors)


def too_few_covered(sets: Sequence[ItemSet], pairs: int = FEWEST_PAIRS) -> WordspectraError:
    return WordspectraError(
        f"the vectors cover too little of {', '.join(each.name for each in sets)} (it takes about "
        f"{pairs} pairs whose ratings differ; the first item is {sets[0].items[0]!s:.80}): "
        "give --on a larger set, in the vectors' language"
    )


def score_outcomes(
    sets: Sequence[ItemSet],
    covered: Mapping[str, Sequence[Flags]],
    outcomes: Sequence[Sequence[Array]],
    threads: int | None,
    among: Sequence[Flags] | None = None,
) -> list[Score]:
    """Similarity sets, their mean, then analogies; of each set, only the items flagged in `among`.

    `covered` and `outcomes` are by vectors, then by set.
    """

    def score(index: int) -> list[tuple[Score, Floats | None]]:
        masks = {name: by_set[index] for name, by_set in covered.items()}
        whole = np.ones(len(sets[index].items), np.bool_) if among is None else among[index]
        return _score_set(sets[index], whole, masks, [by_set[index] for by_set in outcomes])

    results = [each for group in ordered_map(score, range(len(sets)), threads) for each in group]
    similarity = [score for score, _ in results if score.measure == "spearman"]
    analogies = [score for score, _ in results if score.measure != "spearman"]
    scored = [(s, draws) for s, draws in results if s.measure == "spearman" and draws is not None]
    if len(scored) > 1:
        counts = sum(s.covered for s, _ in scored), sum(s.total for s, _ in scored)
        covered_by = {name: sum(s.covered_by[name] for s, _ in scored) for name in covered}
        mean = np.mean([draws for _, draws in scored], axis=0)
        similarity.append(Score.of((MEAN, "spearman", ""), counts, covered_by, mean))
    return similarity + analogies


def _score_set(
    items: ItemSet, whole: Flags, covered: Mapping[str, Flags], outcomes: Sequence[Array]
) -> list[tuple[Score, Floats | None]]:
    common = np.logical_and.reduce(list(covered.values()))
    parts = {"": whole}
    measures: Sequence[str] = ["spearman"]
    if isinstance(items, AnalogySet):
        parts |= {name: part & whole for name, part in items.parts().items()}
        measures = _RULES
    results = []
    for rule, measure in enumerate(measures):
        for section, part in parts.items():
            chosen = common & part
            draws = score_draws(items, outcomes, chosen, rule) if can_score(items, chosen) else None
            counts = int(chosen.sum()), int(part.sum())
            covered_by = {name: int((mask & part).sum()) for name, mask in covered.items()}
            score = Score.of((items.name, measure, section), counts, covered_by, draws)
            results.append((score, draws))
    return results


def _named(vectors: Vectors | Iterable[Vectors] | Mapping[str, Vectors]) -> dict[str, Vectors]:
    if isinstance(vectors, Embeddings | str | os.PathLike):
        vectors = [vectors]
    if isinstance(vectors, Mapping):
        named = dict(vectors)
    else:
        named = {}
        seen: Counter[str] = Counter()
        for position, source in enumerate(vectors, 1):
            name = f"vectors {position}" if isinstance(source, Embeddings) else os.fspath(source)
            seen[name] += 1
            named[name if seen[name] == 1 else f"{name} ({seen[name]})"] = source
    if not named:
        raise WordspectraError("name at least one file of vectors to evaluate")
    return named
