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
from wordspectra.tasks.convolution import WINDOW, MaxConvolution
from wordspectra.tasks.defaults import NetworkName
from wordspectra.tasks.layers import Affine, Narrowing, Random, parameter
from wordspectra.tasks.lexicon import Lexicon
from wordspectra.tasks.lookup_table import Entries, movable_words
from wordspectra.tasks.network import Blueprint, Network, Schedule
from wordspectra.tasks.ngrams import Ngrams, fit_weights
from wordspectra.tasks.scores import Scores
from wordspectra.tasks.token_runs import TokenRuns, members

_FILTERS = 512
_MOST_DIMENSIONS = 50
_BLANKING = 0.3  # the share of words that training leaves out, at random
_MARGIN_WEIGHT = 1.5  # turns the n-gram classifier's margins into about log-probabilities
_SHORT_TEXT = 60  # words, on average: below it, n-grams of letters help
_START = "\x02"  # a token before each text, so that first words differ from the rest
_FORGETTING = (40.0, 0.0)
_SCHEDULE = Schedule(
    epochs=5, batch_items=64, batch_tokens=50_000, rate=1.2e-3, word_rate=0.15, word_damping=1e-5
)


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

    The extended network averages its scores with those of an n-gram classifier, fitted apart.
    """

    task = "sentiment"
    metric = "accuracy"

    def __init__(self, lexicon: Lexicon, blueprint: Blueprint, random: Random) -> None:
        super().__init__(lexicon, blueprint, random)
        self.schedule = _SCHEDULE
        self.marks = blueprint.network == "extended" and blueprint.design > 1
        self.narrowing = Narrowing(random, lexicon.vectors.dim, _MOST_DIMENSIONS)
        width = self.narrowing.width
        self.filters = parameter(
            random, _FILTERS * WINDOW, width, spread=0.3 * (WINDOW * width) ** -0.5
        )
        self.output = Affine(random, _FILTERS, len(blueprint.labels))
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
            letters = len(words.ids) < _SHORT_TEXT * len(words)
            ngrams = Ngrams(words, letters, threads)
            keys = ngrams.common(len(classes))
            blueprint = replace(blueprint, ngrams=len(keys), letter_ngrams=letters)
        classifier = cls(lexicon, blueprint, random)
        data = classifier._data(words, labels)
        if extended:
            present = ngrams.presence(keys, unit_length=True)
            weights = fit_weights(present, data.classes, len(classes), random)
            classifier.ngram_keys.copy_(torch.from_numpy(keys))
            classifier.ngram_weights.copy_(torch.from_numpy(weights))
        return classifier, data

    def encode(self, examples: Sequence[LabelledText]) -> ClassifierData:
        words = _read(self.table.lexicon, [text for text, _ in examples], self.marks)
        return self._data(words, [label for _, label in examples])

    def _data(self, words: TokenRuns, labels: list[str]) -> ClassifierData:
        number = {label: place for place, label in enumerate(self.blueprint.labels)}
        classes = np.array([number.get(label, -1) for label in labels], np.int64)
        return ClassifierData(words, self.table.entries(words), labels, classes)

    def lengths(self, data: ClassifierData) -> Ints:
        return np.diff(data.words.starts)

    def loss(self, data: ClassifierData, batch: Ints, noise: Random) -> Tensor:
        scores, classes = self(data, batch, noise), torch.from_numpy(data.classes[batch])
        return cross_entropy(scores, classes, reduction="sum") / self.schedule.batch_items

    def forward(self, data: ClassifierData, batch: Ints, noise: Random | None) -> Tensor:
        """The score of each class, shape (texts, classes)."""
        positions, starts = members(data.words.starts, batch)
        ids = data.words.ids[positions]
        # Each text gets blanks on both sides, so that even an empty one has a window.
        margin = WINDOW - 1
        shifts = margin * np.arange(len(starts)) * 2
        places = np.arange(len(ids)) + np.repeat(shifts[:-1] + margin, np.diff(starts))
        if noise is not None:
            kept = noise.random(len(ids), np.float32) >= _BLANKING
            ids, places = ids[kept], places[kept]
        present = np.zeros(len(data.words.forms), bool)
        present[ids] = True
        words = np.flatnonzero(present)
        rank = np.empty(len(present), np.uint32)
        rank[words] = np.arange(len(words))
        padded = np.full(starts[-1] + shifts[-1], len(words), np.uint32)
        padded[places] = rank[ids]
        vectors = self.narrowing(self.table(data.entries, words, noise, _FORGETTING))
        vectors = torch.cat([vectors, torch.zeros(1, vectors.shape[1])])
        peaks = MaxConvolution.apply(vectors, self.filters, padded, starts + shifts, self.threads)
        return self.output(peaks)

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

    @torch.no_grad()
    def _probabilities(self, data: ClassifierData) -> Floats:
        scores = torch.empty(len(data.words), len(self.blueprint.labels))
        for batch in self.batches(data):
            scores[batch] = self(data, batch, None)
        if self.blueprint.network == "extended":
            ngrams = Ngrams(data.words, self.blueprint.letter_ngrams, self.threads)
            margins = (
                ngrams.presence(self.ngram_keys.numpy(), self.marks) @ self.ngram_weights.numpy()
            )
            scores = (scores + _MARGIN_WEIGHT * torch.from_numpy(margins)) / 2
        return scores.softmax(1).numpy()


def _read(lexicon: Lexicon, texts: Sequence[str], marks: bool) -> TokenRuns:
    words = lexicon.read(texts, marks)
    return words.opened_by(_START) if marks else words
