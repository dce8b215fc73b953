"""`evaluate`: scores on sets of every kind, with coverage and intervals."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from wordspectra.arrays import Array, Flags, Floats
from wordspectra.errors import WordspectraError
from wordspectra.evaluation.bootstrap import FEWEST_PAIRS, can_score, score_draws
from wordspectra.evaluation.defaults import CASE, SETS, TOP, Case, SetKind
from wordspectra.evaluation.item_sets import AnalogySet, ItemSet, PairSet
from wordspectra.evaluation.report import Report, Score
from wordspectra.evaluation.sets import Sources, load_sets
from wordspectra.evaluation.trial import Trial, outcomes
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.runtime.atomic import PathLike
from wordspectra.runtime.threads import ordered_map
from wordspectra.vectors.embeddings import Embeddings, as_embeddings

Vectors = Embeddings | PathLike
_Result = tuple[Score, Floats | None]  # with its draws
MEAN = "mean"


def evaluate(
    vectors: Vectors | Iterable[Vectors] | Mapping[str, Vectors],
    *,
    on: Sources = SETS,
    kind: SetKind | None = None,
    case: Case = CASE,
    top: int = TOP,
    minmax: bool = False,
    encoding: str = ENCODING,
    threads: int | None = None,
) -> Report:
    """Score vectors on word similarity, analogies, synonyms, categories or sentence similarity.

    Several vectors are scored on the items that all of them cover, and each difference gets a
    paired interval. Only words in the vocabulary count as covered, never guesses from spelling.

    Args:
        vectors: Vectors or a file of them; a list of those; or a dict that names them.
        on: Named sets, or files of rated pairs (of words or of sentences), of analogies, of
            synonyms or of categories.
        kind: What the files in `on` hold. By default, the content of each says.
        case: "ignore" lets the most frequent form of a word stand for it, as gensim does.
        top: Analogies are asked and answered among this many of the most frequent words, and
            synonyms of another stem are asked of them.
        minmax: First scale each feature to [-1, 1], the baseline of Hasan and Curry (2017).
        encoding: The encoding of the files in `on`.
        threads: By default, every core. The result does not depend on it.

    Returns:
        A report, which prints as a table. `value` gives one score, and `to_dict` all of them.

    Raises:
        WordspectraError: If a file is malformed or of doubtful kind, or no set is covered.

    Example:
        >>> from pathlib import Path
        >>> from tempfile import TemporaryDirectory
        >>> vectors = Embeddings(["cat", "dog", "car"], np.array([[4, 1], [3, 2], [0, 1]]))
        >>> with TemporaryDirectory() as folder:
        ...     pairs = Path(folder, "pairs.txt")
        ...     _ = pairs.write_text("cat dog 9\\ndog car 3\\ncat car 1\\n")
        ...     report = evaluate(vectors, on=pairs)
        >>> report.value(pairs)
        100.0
    """
    sets = load_sets(on, encoding, kind)
    # Of each space, only the rows that the scores need are kept.
    covered, spaces = {}, []
    for name, source in _named(vectors).items():
        trial = Trial(as_embeddings(source), sets, case=case, top=top)
        covered[name] = [each.covered for each in trial.matches]
        spaces.append((trial.matches, trial.inputs(minmax=minmax)))
        del trial
    asked = [
        each.scored(np.logical_and.reduce(masks))
        for each, *masks in zip(sets, *covered.values(), strict=True)
    ]
    results = [outcomes(matches, inputs, asked, threads) for matches, inputs in spaces]
    scores = score_outcomes(sets, covered, results, threads)
    if not any(score.estimates for score in scores):
        raise too_few_covered(sets)
    return Report(list(covered), case, top, minmax, scores)


def too_few_covered(sets: Sequence[ItemSet], pairs: int = FEWEST_PAIRS) -> WordspectraError:
    names = ", ".join(dict.fromkeys(each.name for each in sets))
    need = f"it takes about {pairs} pairs whose ratings differ; " * isinstance(sets[0], PairSet)
    return WordspectraError(
        f"the vectors cover too little of {names} ({need}the first item is "
        f"{sets[0].items[0]!s:.80}): give --on a larger set, in the vectors' language"
    )


def score_outcomes(
    sets: Sequence[ItemSet],
    covered: Mapping[str, Sequence[Flags]],
    outcomes: Sequence[Sequence[Array]],
    threads: int | None,
    among: Sequence[Flags] | None = None,
) -> list[Score]:
    """Scores, grouped by measure; of each set, only on the items flagged in `among`.

    `covered` and `outcomes` are by vectors, then by set.
    """

    def score(index: int) -> list[_Result]:
        masks = {name: by_set[index] for name, by_set in covered.items()}
        whole = np.ones(len(sets[index].items), np.bool_) if among is None else among[index]
        return _score_set(sets[index], whole, masks, [by_set[index] for by_set in outcomes])

    by_measure: dict[tuple[str, ...], list[_Result]] = {}
    analogies = []
    for each, results in zip(sets, ordered_map(score, range(len(sets)), threads), strict=True):
        if isinstance(each, AnalogySet):
            analogies += results
        else:
            by_measure.setdefault(each.measures, []).extend(results)
    with_means = [result for group in by_measure.values() for result in group + _mean(group)]
    return [score for score, _ in with_means + analogies]


def _mean(results: Sequence[_Result]) -> list[_Result]:
    """The mean of those that could be scored, if there are several."""
    scores = [score for score, draws in results if draws is not None]
    if len(scores) < 2:
        return []
    counts = sum(score.covered for score in scores), sum(score.total for score in scores)
    covered_by = {name: sum(s.covered_by[name] for s in scores) for name in scores[0].covered_by}
    draws = np.mean([draws for _, draws in results if draws is not None], axis=0)
    return [(Score.of((MEAN, scores[0].measure, ""), counts, covered_by, draws), draws)]


def _score_set(
    items: ItemSet, whole: Flags, covered: Mapping[str, Flags], outcomes: Sequence[Array]
) -> list[_Result]:
    common = np.logical_and.reduce(list(covered.values()))
    scored = items.scored(common)
    parts = {"": whole} | {name: part & whole for name, part in items.parts().items()}
    results = []
    for rule, measure in enumerate(items.measures):
        for section, part in parts.items():
            chosen = scored & part
            draws = score_draws(items, outcomes, chosen, rule) if can_score(items, chosen) else None
            counts = int((common & part).sum()), int(part.sum())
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
