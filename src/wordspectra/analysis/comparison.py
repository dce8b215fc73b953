"""Which words are used differently in two or more groups of texts."""

import os
from dataclasses import asdict, replace
from typing import Unpack

import numpy as np

from wordspectra.analysis import defaults
from wordspectra.analysis.arguments import lone_file, refuse_settled
from wordspectra.analysis.estimation.change import ChangeEstimator, Estimates, splits_of
from wordspectra.analysis.estimation.significance import FEWEST_SAMPLES
from wordspectra.analysis.reports.comparison_file import KIND, read_comparison
from wordspectra.analysis.reports.ranking import Comparison
from wordspectra.analysis.sampling.groups import Bins, Group, Grouping
from wordspectra.analysis.sampling.measurements import Study
from wordspectra.analysis.study import Space, study, study_groups
from wordspectra.arrays import Flags
from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.reading import joined, read_corpus
from wordspectra.corpus.sources import as_paths
from wordspectra.errors import WordspectraError
from wordspectra.formats.container import container_kind
from wordspectra.linalg.norms import unit_rows
from wordspectra.options import Options, Resources, Text, only, takes_options
from wordspectra.runtime.progress import advancing, showing_progress, stage
from wordspectra.runtime.threads import single_threaded_blas
from wordspectra.runtime.workers import LocalWorkers
from wordspectra.vectors.embeddings import Embeddings
from wordspectra.vectors.vocabulary import Vocabulary


@takes_options
def compare(
    a: Text | Study,
    b: Text | None = None,
    *,
    by: str | None = None,
    bins: Bins = None,
    unit: str | None = None,
    min_count: int = defaults.MIN_COUNT,
    false_discovery_rate: float = defaults.FALSE_DISCOVERY_RATE,
    dim: int = defaults.DIM,
    window: int = defaults.WINDOW,
    **options: Unpack[Options],
) -> Comparison:
    """Rank words by how much their contexts differ between two corpora, or the groups of one.

    One space is trained on all the text. A word's change is judged against how much its contexts
    vary from document to document, or from unit to unit. Spelling plays no part.

    Args:
        a: Anything that `encode` takes, a `study`, or the path of a saved comparison.
        b: A second corpus, in place of `by`.
        by: The column of metadata whose values are the groups.
        bins: The values of a numeric column at which new groups start, such as [1860, 1880].
        unit: The column whose values are the independent samples. By default, documents are.
        min_count: Compare the words that both sides use this often.
        false_discovery_rate: The share of the flagged words that may be there by chance.
        dim: The most dimensions that the space has. A small vocabulary gets fewer.
        window: How many words count as context, on each side.

    Returns:
        The ranked words, with each one's course across the groups.

    Raises:
        WordspectraError: If there are not two groups, or no word is common enough in both.

    Example:
        >>> old = ["the mouse ate the cheese", "a cat ate a fish", "a key on a desk"] * 60
        >>> new = ["the mouse on the desk", "a cat ate a fish", "a key on a desk"] * 60
        >>> compare(old, new)["mouse"].counts
        (60, 60)
    """
    if not 0 < false_discovery_rate < 1:
        raise WordspectraError(
            f"--false-discovery-rate must lie between 0 and 1, not {false_discovery_rate}"
        )
    space = Space(min(min_count, defaults.MIN_COUNT), dim, window)
    settled = {"by": by, "bins": bins, "unit": unit, "dim": dim, "window": window, **options}
    if b is None and (path := lone_file(a)) and container_kind(path) == KIND:
        refuse_settled("a saved comparison", **settled, min_count=min_count)
        saved = Comparison(**read_comparison(path))
        is_given = false_discovery_rate != defaults.FALSE_DISCOVERY_RATE
        return replace(saved, false_discovery_rate=false_discovery_rate) if is_given else saved

    with showing_progress(options.get("progress", False)):
        if isinstance(a, Study) and b is None and a.by:
            refuse_settled("a study", **settled)
        elif isinstance(a, Study) or (b is None) == (by is None):
            raise WordspectraError("name two corpora, or one and a column to divide it with --by")
        elif b is None:
            a = study(a, by=by, bins=bins, unit=unit, **vars(space), **options)
        else:
            refuse_settled("two corpora", bins=bins)
            a = study_groups(*_two_groups(a, b, options), unit, space)
        return _compare(a, min_count, false_discovery_rate)


def _two_groups(a: Text, b: Text, options: Options) -> tuple[Corpus, Grouping]:
    workers = LocalWorkers(**only(Resources, options))
    corpora = [read_corpus(text, options, keep="metadata", workers=workers) for text in (a, b)]
    if corpora[0].tokenizer != corpora[1].tokenizer:
        raise WordspectraError(
            f"one corpus was cut into words by {corpora[0].tokenizer} and the other by "
            f"{corpora[1].tokenizer}: encode both with the same options"
        )
    names = [
        os.path.normpath(paths[0]) if len(paths := as_paths(text) or []) == 1 else letter
        for text, letter in zip((a, b), "AB", strict=True)
    ]
    grouping = Grouping(None, names, np.repeat([0, 1], [each.document_count for each in corpora]))
    return joined(corpora, "the corpus"), grouping


def estimate_changes(study: Study, min_count: int) -> Estimates:
    """For every word that can be compared, in the order of the vocabulary."""
    splits = splits_of(len(study.groups), study.ordered)
    estimator = ChangeEstimator(
        study.sample_groups, study.sample_units, study.alignment, splits, min_count
    )
    calls = [(b, r.start, study.counts[r]) for b, r in zip(study.blocks, study.rows, strict=True)]
    with single_threaded_blas(), stage("Testing", len(study.space), "words") as advance:
        found = study.workers.fetch(estimator, advancing(calls, advance, len(study.space)))
        batches = [batch for block in found for batch in block]
    if not batches:
        raise WordspectraError(
            f"no word occurs {min_count} times, and in {FEWEST_SAMPLES} samples, on both sides: "
            "lower --min-count, or give more text"
        )
    columns = list(map(np.concatenate, zip(*batches, strict=True)))
    order = np.argsort(columns[0])
    return Estimates(*(column[order] for column in columns))


def _compare(study: Study, min_count: int, false_discovery_rate: float) -> Comparison:
    estimates = estimate_changes(study, min_count)
    splits = splits_of(len(study.groups), study.ordered)
    return Comparison(
        [
            Group(**vars(each), vectors=_group_vectors(study, n))
            for n, each in enumerate(study.groups)
        ],
        study.by,
        study.unit,
        false_discovery_rate,
        [_split_name(split, study.names) for split in splits],
        study.space.vocabulary,
        study.counts,
        study.documents,
        estimates,
        study.sources,
    )


def _group_vectors(study: Study, group: int) -> Embeddings:
    """Of the words that the group uses enough, its commonest first."""
    matrix, counts = study.group_vectors(group), study.counts[:, group]
    fewest = min(study.min_count, int(study.counts.max(axis=0).min()))
    rows = np.flatnonzero((counts >= fewest) & matrix.any(axis=1))
    if not len(rows):
        raise WordspectraError(f"{study.names[group]} has too few words: give more text")
    rows = rows[np.argsort(-counts[rows], kind="stable")]
    words = Vocabulary(study.space.vocabulary.at(rows.tolist()), counts[rows])
    settings = {
        "method": "compare",
        "tokenizer": asdict(study.space.tokenizer),
        "min_count": fewest,
        "corpus_words": study.groups[group].word_count,
    }
    return Embeddings(words, unit_rows(matrix[rows]), settings=settings)


def _split_name(split: Flags, names: list[str]) -> str:
    first = names[split.argmax()]
    if split.sum() > 1:
        return f"{first} and later against earlier"
    return f"{first} against {'the rest' if len(names) > 2 else names[0]}"
