"""The document-level network, for sentiment or any other classes (Lebret and Collobert 2014)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import Buffer
from torch.nn.functional import cross_entropy

from wordspectra.arrays import Floats, Ints
from wordspectra.formats.sets.labelled import LabelledText
from wordspectra.runtime.threads import ordered_map
from wordspectra.tasks.classifier_sizes import SHORT_TEXT, sizes_of
from wordspectra.tasks.convolution import WINDOW, MaxConvolution
from wordspectra.tasks.defaults import NetworkName
from wordspectra.tasks.layers import Affine, Narrowing, Random, dropout, parameter
from wordspectra.tasks.lexicon import Lexicon
from wordspectra.tasks.lookup_table import Entries, movable_words
from wordspectra.tasks.network import Blueprint, Network
from wordspectra.tasks.ngrams import Ngrams, fit_weights
from wordspectra.tasks.scores import Scores
from wordspectra.tasks.token_runs import TokenRuns, members

_START = "\x02"  # a token before each text, so that first words differ from the rest
_FORGETTING = (40.0, 0.0)


@dataclass(frozen=True)
class Classification:
    """The likeliest label, and the probability of each."""

    label: str
    probabilities: dict[str, float]


@dataclass(frozen=True)
class ClassifierData:
    words: TokenRuns
    entries: Entries
    labels: list[str]
    classes: Ints  # -1 for a label that training never saw


class Classifier(Network[LabelledText, ClassifierData]):
    """A convolution over word vectors, its maximum over the document, and a linear output.

    The extended network adds to its scores those of an n-gram classifier, fitted apart.
    """

    task = "sentiment"
    metric = "accuracy"

    def __init__(self, lexicon: Lexicon, blueprint: Blueprint, random: Random) -> None:
        super().__init__(lexicon, blueprint, random)
        self.sizes = sizes = sizes_of(blueprint)
        self.schedule = sizes.schedule
        self.narrowing = Narrowing(random, lexicon.vectors.dim, sizes.most_dimensions)
        width = self.narrowing.width
        spread = sizes.filter_spread * (WINDOW * width) ** -0.5
        self.filters = parameter(random, sizes.filters * WINDOW, width, spread=spread)
        self.output = Affine(random, sizes.filters, len(blueprint.labels))
        if blueprint.network == "extended":
            self.ngram_keys = Buffer(torch.zeros(blueprint.ngrams, dtype=torch.int64))
            self.ngram_weights = Buffer(torch.zeros(blueprint.ngrams + 1, len(blueprint.labels)))

    @classmethod
    def prepare(
        cls,
        lexicon: Lexicon,
        examples: Sequence[LabelledText],
        network: NetworkName,
        freeze: bool,
        random: Random,
        threads: int,
    ) -> tuple[Self, ClassifierData]:
        labels = [label for _, label in examples]
        classes = sorted(set(labels))
        extended = network == "extended"
        words = _read(lexicon, [text for text, _ in examples], marks=extended)
        blueprint = Blueprint(network, classes, movable_words(lexicon, words, freeze))
        if extended:
            short = len(words.ids) < SHORT_TEXT * len(words)
            ngrams = Ngrams(words, letters=short, threads=threads)
            keys = ngrams.common(len(classes))
            blueprint = replace(blueprint, ngrams=len(keys), short_texts=short)
        classifier = cls(lexicon, blueprint, random)
        data = classifier._data(words, labels)
        if extended:
            present = ngrams.presence(keys, unit_length=True)
            weights = fit_weights(present, data.classes, len(classes), random)
            classifier.ngram_keys.copy_(torch.from_numpy(keys))
            classifier.ngram_weights.copy_(torch.from_numpy(weights))
        return classifier, data

    def encode(self, examples: Sequence[LabelledText]) -> ClassifierData:
        words = _read(self.table.lexicon, [text for text, _ in examples], self.sizes.marks)
        return self._data(words, [label for _, label in examples])

    def _data(self, words: TokenRuns, labels: list[str]) -> ClassifierData:
        number = {label: place for place, label in enumerate(self.blueprint.labels)}
        classes = np.array([number.get(label, -1) for label in labels], np.int64)
        return ClassifierData(words, self.table.entries(words), labels, classes)

    def lengths(self, data: ClassifierData) -> Ints:
        return np.diff(data.words.starts)

    def add_gradients(self, data: ClassifierData, batch: Ints, noise: Random) -> None:
        scores, classes = self(data, batch, noise), torch.from_numpy(data.classes[batch])
        (cross_entropy(scores, classes, reduction="sum") / self.schedule.batch_items).backward()

    def forward(self, data: ClassifierData, batch: Ints, noise: Random | None) -> Tensor:
        """The score of each class, shape (texts, classes)."""
        positions, starts = members(data.words.starts, batch)
        ids = data.words.ids[positions]
        # Each text gets blanks on both sides, so that even an empty one has a window.
        margin = WINDOW - 1
        shifts = margin * np.arange(len(starts)) * 2
        places = np.arange(len(ids)) + np.repeat(shifts[:-1] + margin, np.diff(starts))
        if noise is not None:
            kept = noise.random(len(ids), np.float32) >= self.sizes.blanking
            ids, places = ids[kept], places[kept]
        present = np.zeros(len(data.words.forms), bool)
        present[ids] = True
        words = np.flatnonzero(present)
        rank = np.empty(len(present), np.uint32)
        rank[words] = np.arange(len(words))
        padded = np.full(starts[-1] + shifts[-1], len(words), np.uint32)
        padded[places] = rank[ids]
        vectors = self.table(data.entries, words, noise, _FORGETTING)
        vectors = self.narrowing(dropout(vectors, self.sizes.dropout, noise))
        vectors = torch.cat([vectors, torch.zeros(1, vectors.shape[1])])
        threads = 1 if noise is None else self.threads  # prediction shares out whole batches
        peaks = MaxConvolution.apply(vectors, self.filters, padded, starts + shifts, threads)
        return self.output(dropout(peaks, self.sizes.dropout, noise))

    def evaluate(self, data: ClassifierData) -> tuple[Scores, list[str]]:
        found = [self.blueprint.labels[best] for best in self._probabilities(data).argmax(1)]
        gold, predicted = (
            [((number,), label) for number, label in enumerate(labels)]
            for labels in (data.labels, found)
        )
        return Scores.of(gold, predicted), found

    def apply_to(self, texts: Sequence[str]) -> list[Classification]:
        labels = self.blueprint.labels
        return [
            Classification(labels[row.argmax()], dict(zip(labels, row.tolist(), strict=True)))
            for row in self._probabilities(self.encode([(text, "") for text in texts]))
        ]

    def _probabilities(self, data: ClassifierData) -> Floats:
        @torch.no_grad()
        def scores_of(batch: Ints) -> Tensor:
            torch.set_num_threads(1)  # the limit holds only for the thread that sets it
            return self.forward(data, batch, None)

        parts = ordered_map(scores_of, self.batches(data), self.threads)
        scores = torch.cat([torch.empty(0, len(self.blueprint.labels)), *parts])
        if self.blueprint.network == "extended":
            ngrams = Ngrams(data.words, self.blueprint.short_texts, self.threads)
            present = ngrams.presence(self.ngram_keys.numpy(), self.blueprint.design > 1)
            margins = torch.from_numpy(present @ self.ngram_weights.numpy())
            scores = self.sizes.weights[0] * scores + self.sizes.weights[1] * margins
        return scores.softmax(1).numpy()


def _read(lexicon: Lexicon, texts: Sequence[str], marks: bool) -> TokenRuns:
    words = lexicon.read(texts, marks)
    return words.opened_by(_START) if marks else words
