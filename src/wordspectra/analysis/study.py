"""A corpus made ready for `compare` and `axis`: every word's contexts in every sample."""

from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import compress
from operator import and_
from typing import Any, Unpack

import numpy as np

from wordspectra.analysis import defaults
from wordspectra.analysis.alignment import Alignment, Block, align, word_means
from wordspectra.analysis.change import splits_of
from wordspectra.analysis.contexts import ContextAverager, Uses, count_uses
from wordspectra.analysis.groups import Bins, Grouping, GroupSize, bin_edges, divide
from wordspectra.analysis.samples import Samples, cut_samples, document_ranks
from wordspectra.analysis.significance import FEWEST_SAMPLES
from wordspectra.arrays import Flags, Floats, Ints
from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.interning import Strings, StringTable
from wordspectra.corpus.reading import joined, read_corpus
from wordspectra.corpus.repeats import without_repeats
from wordspectra.corpus.tally import tally_words
from wordspectra.counting.window import Window
from wordspectra.errors import WordspectraError, require_at_least, warn
from wordspectra.options import Options, Text, takes_options
from wordspectra.runtime.progress import showing_progress, stage
from wordspectra.runtime.threads import single_threaded_blas
from wordspectra.runtime.workers import Handle, Workers
from wordspectra.training.methods import Method
from wordspectra.vectors.embeddings import Embeddings

_WORDS_PER_DIMENSION = 4
_RIDGE = 0.01


@dataclass(frozen=True)
class Space:
    """The options of the space that is trained, checked before any text is read."""

    min_count: int
    dim: int
    window: int

    def __post_init__(self) -> None:
        require_at_least(1, min_count=self.min_count, dim=self.dim)
        Window(self.window, self.window)


@dataclass(frozen=True, repr=False)
class Study:
    """Made by `study`, for `compare` and `axis` to take in place of a corpus.

    Attributes:
        by, unit: The columns that gave the groups and the independent units.
        names, ordered: As in `Grouping`.
        corpora: The groups, without their repeated lines.
        samples: How each group was cut.
        space: Vectors trained on all the groups together.
        counts, documents: (words, groups): each word's uses, and the documents that have any.
        blocks: For each block of `rows`, a handle of each sample's `Uses`.
    """

    by: str | None
    names: list[Any]
    ordered: bool
    corpora: list[Corpus]
    unit: str | None
    min_count: int
    samples: list[Samples]
    space: Embeddings
    counts: Ints
    documents: Ints
    rows: list[slice]
    blocks: list[list[Handle]]
    alignment: Alignment

    @property
    def groups(self) -> list[GroupSize]:
        return [
            GroupSize(name, c.word_count, c.document_count, len(cut.units), cut.whole_documents)
            for name, c, cut in zip(self.names, self.corpora, self.samples, strict=True)
        ]

    @property
    def mode(self) -> int:
        return reduce(and_, (corpus.mode for corpus in self.corpora))

    @property
    def workers(self) -> Workers:
        return self.corpora[0].workers

    @property
    def splits(self) -> Flags:
        return splits_of(len(self.names), self.ordered)

    @cached_property
    def sample_groups(self) -> Ints:
        return np.repeat(np.arange(len(self.samples)), [len(each.units) for each in self.samples])

    @cached_property
    def sample_units(self) -> Ints:
        units = np.concatenate([each.units for each in self.samples])
        return np.unique(units, return_inverse=True)[1]

    def word_vectors(self, rows: Ints) -> tuple[Floats, Floats]:
        """Some words in each sample, as (words, samples, dim) in `space`, and their weights."""
        vectors = np.zeros((len(rows), *self.alignment.origins.shape), np.float32)
        weights = np.zeros(vectors.shape[:2], np.float32)
        for span, block in zip(self.rows, self.blocks, strict=True):
            if len(inside := np.flatnonzero((span.start <= rows) & (rows < span.stop))):
                call = (block, span.stop - span.start, self.alignment, rows[inside] - span.start)
                ((vectors[inside], weights[inside]),) = self.workers.fetch(_chosen, [call])
        with single_threaded_blas():
            return vectors @ self._transform, weights

    @cached_property
    def _transform(self) -> Floats:
        """The linear map that best takes each word's mean context to its own vector."""
        origins, dim = self.alignment.origins, self.space.dim
        calls = [
            (b, r.stop - r.start, origins) for b, r in zip(self.blocks, self.rows, strict=True)
        ]
        gram, products = np.zeros((2, dim, dim))
        for span, (means, totals) in zip(
            self.rows, self.workers.fetch(word_means, calls), strict=True
        ):
            weighted = means.T * totals
            gram += weighted @ means
            products += weighted @ self.space.matrix[span]
        gram += np.eye(dim) * (_RIDGE * np.trace(gram) / dim + 1e-12)
        return np.linalg.solve(gram, products).astype(np.float32)

    def __repr__(self) -> str:
        return (
            f"<Study of {len(self.space):,} words in {len(self.samples)} group(s) and "
            f"{len(self.sample_groups)} samples>"
        )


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
        <Study of 7 words in 1 group(s) and 20 samples>
    """
    edges = bin_edges(bins, by)
    shape = Space(min_count, dim, window)
    with showing_progress(options.get("progress", False)):
        corpus = read_corpus(corpus, options, keep="metadata")
        grouping = divide(corpus, by, edges)
        corpora = split_groups(corpus, grouping)
        del corpus  # the groups are copies, and can use the room
        return study_groups(grouping, corpora, unit, shape)


def split_groups(corpus: Corpus, grouping: Grouping) -> list[Corpus]:
    """Each without its repeated lines. Text that two groups share stays in both."""
    corpus = without_repeats(corpus, within=grouping.numbers + 1, rank=document_ranks(corpus))
    return [corpus.subset(grouping.numbers == number) for number in range(len(grouping.names))]


def study_groups(
    grouping: Grouping, corpora: list[Corpus], unit: str | None, shape: Space
) -> Study:
    samples = cut_samples(corpora, unit)
    enough = _large_enough(grouping.names, samples, unit)
    names, corpora, samples = (
        list(compress(x, enough)) for x in (grouping.names, corpora, samples)
    )
    whole = joined(corpora, "the corpus")
    words = tally_words(whole, min_count=shape.min_count)
    dim = min(shape.dim, len(words), max(len(words) // _WORDS_PER_DIMENSION, 2))
    space = Method(window=shape.window, spelling=False).fit(whole, words, dim)

    table = StringTable(len(words))
    table.add(Strings.of(word.encode() for word in words.words))
    counts, documents = np.stack([count_uses(corpus, table) for corpus in corpora], axis=2)
    averager = ContextAverager.of(space, shape.window, sum(len(each.units) for each in samples))
    uses = []
    with stage("Averaging contexts", whole.word_count, "words") as advance:
        for corpus, cut in zip(corpora, samples, strict=True):
            uses += averager.uses(corpus, cut, table)
            advance(corpus.word_count)
    rows, blocks = averager.rows, list(map(list, zip(*uses, strict=True)))
    (alignment,) = whole.workers.fetch(align, [(blocks[0], rows[0].stop)])
    design = (grouping.by, names, grouping.ordered, corpora, unit, shape.min_count, samples)
    return Study(*design, space, counts, documents, rows, blocks, alignment)


def _large_enough(names: list[Any], samples: list[Samples], unit: str | None) -> list[bool]:
    """Which groups have enough samples to tell a difference from chance."""
    enough = [len(each.units) >= FEWEST_SAMPLES for each in samples]
    if small := [
        name or "the corpus" for name, kept in zip(names, enough, strict=True) if not kept
    ]:
        cause = f"fewer than {FEWEST_SAMPLES} {f'values of {unit}' if unit else 'documents'}"
        if sum(enough) < min(len(names), 2):
            raise WordspectraError(
                f"there are {cause} in {', '.join(small)}, too few to tell a difference from "
                f"chance: {'choose another --unit' if unit else 'give more text'}"
            )
        warn(f"left out {', '.join(small)}, with {cause}: --bins can join small groups to others")
    return enough


def _chosen(
    samples: list[Uses], size: int, alignment: Alignment, rows: Ints
) -> tuple[Floats, Floats]:
    block = Block(samples, size, alignment.origins)
    return block.vectors(rows, np.arange(len(samples))), block.weights[rows]
