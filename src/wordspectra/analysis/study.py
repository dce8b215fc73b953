"""A corpus made ready for `compare` and `axis`: every word's contexts in every sample."""

from dataclasses import dataclass
from itertools import compress
from typing import Unpack

import numpy as np

from wordspectra.analysis import defaults
from wordspectra.analysis.estimation.significance import FEWEST_SAMPLES
from wordspectra.analysis.results import Sources
from wordspectra.analysis.sampling.alignment import align
from wordspectra.analysis.sampling.contexts import ContextAverager, count_uses
from wordspectra.analysis.sampling.groups import Bins, Grouping, GroupSize, bin_edges, divide
from wordspectra.analysis.sampling.measurements import Study
from wordspectra.analysis.sampling.samples import Samples, cut_samples, document_ranks
from wordspectra.arrays import Flags
from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.interning import Strings, StringTable
from wordspectra.corpus.reading import read_corpus
from wordspectra.corpus.repeats import without_repeats
from wordspectra.corpus.tally import tally_words
from wordspectra.counting.window import Window
from wordspectra.errors import WordspectraError, require_at_least, warn
from wordspectra.options import Options, Text, takes_options
from wordspectra.runtime.memory import return_freed_memory
from wordspectra.runtime.progress import showing_progress
from wordspectra.training.methods import Method
from wordspectra.vectors.vocabulary import Vocabulary

_WORDS_PER_DIMENSION = 4
_ALIGNED_BLOCKS = 2  # about 1,000 words
_FIXED_BYTES = 100_000_000  # SciPy, and a batch of the results as JSON or as a table
_BYTES_PER_WORD = 900  # its string, its places in the tables, and its entry in a ranking


@dataclass(frozen=True)
class Space:
    """The options of the space that is trained, checked before any text is read."""

    min_count: int
    dim: int
    window: int

    def __post_init__(self) -> None:
        require_at_least(1, min_count=self.min_count, dim=self.dim)
        Window(self.window, self.window)


@takes_options
def study(
    corpus: Text,
    *,
    by: str | None = None,
    bins: Bins = None,
    unit: str | None = None,
    min_count: int = defaults.MIN_COUNT,
    dim: int = defaults.DIM,
    window: int = defaults.WINDOW,
    **options: Unpack[Options],
) -> Study:
    """Do the slow part of `compare` and `axis` once, for any number of questions.

    Args:
        corpus: Anything that `encode` takes.
        by: The column of metadata whose values are the groups.
        bins: The values of a numeric column at which new groups start, such as [1860, 1880].
        unit: The column whose values are the independent samples. By default, documents are.
        min_count: Leave out the words that the corpus uses less often.
        dim: The most dimensions that the space has. A small vocabulary gets fewer.
        window: How many words count as context, on each side.

    Returns:
        What `compare` and `axis` take in place of the corpus and these options.

    Raises:
        WordspectraError: If a column is unknown, or makes fewer than two groups or more than 50.

    Example:
        >>> study(["the cat sat on the mat", "the dog sat on the rug"] * 10)
        <Study of 7 words in 20 samples>
    """
    edges = bin_edges(bins, by)
    shape = Space(min_count, dim, window)
    with showing_progress(options.get("progress", False)):
        corpus = read_corpus(corpus, options, keep="metadata")
        return study_groups(corpus, divide(corpus, by, edges), unit, shape)


def study_groups(corpus: Corpus, grouping: Grouping, unit: str | None, shape: Space) -> Study:
    sources = Sources.of(corpus)
    corpus, grouping = _only_groups(corpus, grouping, np.ones(len(grouping.names), bool))
    # Text that two groups share stays in both.
    corpus = without_repeats(corpus, within=grouping.numbers, rank=document_ranks(corpus))
    samples = cut_samples(corpus, grouping.numbers, unit)
    if not (enough := _large_enough(grouping.names, samples, unit)).all():
        corpus, grouping = _only_groups(corpus, grouping, enough)
        samples = cut_samples(corpus, grouping.numbers, unit)
    words = tally_words(corpus, min_count=shape.min_count)
    dim = min(shape.dim, len(words), max(len(words) // _WORDS_PER_DIMENSION, 2))
    method, workers = Method(window=shape.window, spelling=False), corpus.workers
    held = _held_bytes(words, dim, samples)
    workers.require(max(held, method.held_bytes(words, dim)))
    space = method.fit(corpus, words, dim)
    workers.reserve(held)

    table = StringTable(len(space))  # it lacks the words that have no context
    table.add(Strings.of(word.encode() for word in space.words))
    averager = ContextAverager.of(space, shape.window, len(samples.units))
    blocks = averager.uses(corpus, samples, table)
    return_freed_memory()
    common = tuple(averager.rows[:_ALIGNED_BLOCKS])
    (alignment,) = workers.fetch(align, [(blocks[: len(common)], common)])
    counts, documents = count_uses(corpus, grouping.numbers, table)
    return Study(
        by=grouping.by,
        unit=unit,
        ordered=grouping.ordered,
        groups=_group_sizes(grouping, samples),
        sample_groups=samples.groups,
        sample_units=samples.units,
        min_count=shape.min_count,
        space=space,
        counts=counts,
        documents=documents,
        rows=averager.rows,
        blocks=blocks,
        alignment=alignment,
        sources=sources,
        workers=workers,
    )


def _only_groups(corpus: Corpus, grouping: Grouping, chosen: Flags) -> tuple[Corpus, Grouping]:
    kept = (grouping.numbers >= 0) & chosen[grouping.numbers]
    names, numbers = list(compress(grouping.names, chosen)), np.cumsum(chosen) - 1
    grouping = grouping._replace(names=names, numbers=numbers[grouping.numbers[kept]])
    return corpus if kept.all() else corpus.subset(kept), grouping


def _large_enough(names: list[str], samples: Samples, unit: str | None) -> Flags:
    """Which groups have the samples that it takes to tell a difference from chance."""
    enough = np.bincount(samples.groups, minlength=len(names)) >= FEWEST_SAMPLES
    if small := ", ".join(name or "the corpus" for name in compress(names, ~enough)):
        cause = f"fewer than {FEWEST_SAMPLES} {f'values of {unit}' if unit else 'documents'}"
        if enough.sum() < min(len(names), 2):
            raise WordspectraError(
                f"there are {cause} in {small}, too few to tell a difference from chance: "
                f"{'choose another --unit' if unit else 'give more text'}"
            )
        warn(f"left out {small}, with {cause}: --bins can join small groups to others")
    return enough


def _group_sizes(grouping: Grouping, samples: Samples) -> list[GroupSize]:
    sizes = (
        np.bincount(groups, weights, len(grouping.names)).astype(int).tolist()
        for groups, weights in (
            (samples.groups, np.diff(samples.edges)),
            (grouping.numbers, None),
            (samples.groups, None),
        )
    )
    return list(map(GroupSize, grouping.names, *sizes, samples.whole_documents, strict=True))


def _held_bytes(words: Vocabulary, dim: int, samples: Samples) -> int:
    """The most that a study and its comparison hold, besides the blocks that can be spilt."""
    assert words.counts is not None
    groups = len(samples.whole_documents)
    group_vectors = int(np.minimum(words.counts // words.counts[-1], groups).sum())
    by_word = _BYTES_PER_WORD + 14 * dim + 64 * groups
    largest = int(np.diff(samples.edges).max())
    return _FIXED_BYTES + len(words) * by_word + group_vectors * (4 * dim + 80) + 8 * largest
