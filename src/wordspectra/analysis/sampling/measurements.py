"""Every word's contexts in every sample of a corpus, from which `compare` and `axis` answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordspectra.analysis.results import Sources
from wordspectra.analysis.sampling.alignment import Alignment, Block, word_means
from wordspectra.analysis.sampling.contexts import Uses
from wordspectra.analysis.sampling.groups import GroupSize
from wordspectra.arrays import Floats, Ints
from wordspectra.runtime.threads import single_threaded_blas
from wordspectra.runtime.workers import Handle, Workers
from wordspectra.vectors.embeddings import Embeddings

_RIDGE = 0.01


@dataclass(frozen=True, repr=False)
class Study:
    """Made by `study`, for `compare` and `axis` to take in place of a corpus.

    Attributes:
        by, unit: The columns that gave the groups and the independent units.
        ordered: Whether the groups follow one another, as periods do.
        sample_groups, sample_units: The group and the unit of each sample, numbered from 0.
        space: Vectors trained on all the groups together, for the words used `min_count` times.
        counts, documents: (words, groups): each word's uses, and the documents that have any.
        blocks: For each block of `rows`, a handle of each sample's `Uses`.
    """

    by: str | None
    unit: str | None
    ordered: bool
    groups: list[GroupSize]
    sample_groups: Ints
    sample_units: Ints
    min_count: int
    space: Embeddings
    counts: Ints
    documents: Ints
    rows: list[slice]
    blocks: list[list[Handle]]
    alignment: Alignment
    sources: Sources
    workers: Workers

    @property
    def names(self) -> list[str]:
        return [group.name for group in self.groups]

    def sample_vectors(self, rows: Ints) -> tuple[Floats, Floats]:
        """Some words in each sample, as (words, samples, dim) in `space`, and their weights."""
        vectors = np.zeros((len(rows), *self.alignment.origins.shape), np.float32)
        weights = np.zeros(vectors.shape[:2], np.float32)
        for span, block in zip(self.rows, self.blocks, strict=True):
            if len(inside := np.flatnonzero((span.start <= rows) & (rows < span.stop))):
                call = (block, span.stop - span.start, self.alignment, rows[inside] - span.start)
                ((vectors[inside], weights[inside]),) = self.workers.fetch(_chosen, [call])
        with single_threaded_blas():
            return vectors @ self._transform, weights

    def group_vectors(self, group: int) -> Floats:
        """(words, dim): every word in one group, in `space`. Zero where it has no context there."""
        parts = self._means(np.flatnonzero(self.sample_groups == group))
        with single_threaded_blas():
            transform = self._transform
            return np.concatenate([means @ transform for means, _ in parts])

    def _means(self, samples: Ints) -> Iterator[tuple[Floats, Floats]]:
        origins = self.alignment.origins[samples]
        calls = (
            ([block[sample] for sample in samples], span.stop - span.start, origins)
            for block, span in zip(self.blocks, self.rows, strict=True)
        )
        return self.workers.fetch(word_means, calls)

    @cached_property
    def _transform(self) -> Floats:
        """The linear map that best takes each word's mean context to its own vector."""
        dim, parts = self.space.dim, self._means(np.arange(len(self.sample_groups)))
        gram, products = np.zeros((2, dim, dim))
        for span, (means, totals) in zip(self.rows, parts, strict=True):
            weighted = means.T * totals
            gram += weighted @ means
            products += weighted @ self.space.matrix[span]
        gram += np.eye(dim) * (_RIDGE * np.trace(gram) / dim + 1e-12)
        return np.linalg.solve(gram, products).astype(np.float32)

    def __repr__(self) -> str:
        return f"<Study of {len(self.space):,} words in {len(self.sample_groups)} samples>"


def _chosen(
    samples: list[Uses], size: int, alignment: Alignment, rows: Ints
) -> tuple[Floats, Floats]:
    block = Block(samples, size, alignment.origins)
    return block.vectors(rows, np.arange(len(samples))), block.weights[rows]
