"""One network from a batch's tokens to the scores of their tags. A tagger has one or several."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import hardtanh

from wordspectra.arrays import Ints
from wordspectra.tasks import iobes
from wordspectra.tasks.characters import CharacterFeatures
from wordspectra.tasks.context import Layout, RecurrentContext, WindowContext
from wordspectra.tasks.layers import (
    Affine,
    Narrowing,
    Random,
    blank_rows,
    dropout,
    parameter,
    pick,
    pick_sparsely,
    zeros,
)
from wordspectra.tasks.network import Blueprint
from wordspectra.tasks.token_runs import TokenRuns
from wordspectra.tasks.traits import AFFIXES

_MOST_DIMENSIONS = 100
_HIDDEN_DROPOUT, _MORE_DROPOUT_IF_WIDE = 0.3, 0.15
# Without these, names are learnt by heart, by vector or spelling, and context is ignored.
_BLANKED_VECTORS, _BLANKED_CHARACTERS, _BLANKED_AFFIXES = 0.1, 0.2, 0.5


@dataclass(frozen=True)
class Tokens:
    """A batch, but for its word vectors.

    Attributes:
        traits: The rows of each token's traits, shape (tokens, traits a token).
        spellings: The characters of each distinct form.
        forms: Each token's place in `spellings`.
    """

    layout: Layout
    traits: Ints
    spellings: TokenRuns
    forms: Ints


@dataclass(frozen=True)
class Shape:
    """The defaults are those of the paper's network. Stored models depend on all but the last."""

    window: int = 5
    hidden: int = 300
    trait_width: int = 8
    characters: bool = False
    context: type[WindowContext | RecurrentContext] | None = None
    input_dropout: float = 0.25


_WINDOWED = Shape(trait_width=24, context=WindowContext)
_RECURRENT = Shape(3, 200, 24, characters=True, context=RecurrentContext, input_dropout=0.15)


def shapes_of(blueprint: Blueprint) -> list[Shape]:
    if blueprint.network == "paper":
        return [Shape()]
    # The two shapes score alike alone, but make different mistakes.
    return [_WINDOWED] if blueprint.design == 1 else [_RECURRENT, _RECURRENT, _WINDOWED]


class TagScorer(nn.Module):
    """A window of word vectors and traits, hard-tanh units, and a linear output.

    With a `context` layer, which reads what those units made of other tokens, they are ReLUs.
    """

    def __init__(self, shape: Shape, blueprint: Blueprint, dim: int, random: Random) -> None:
        super().__init__()
        self.shape = shape
        tags = iobes.tag_count(len(blueprint.labels))
        self.narrowing = Narrowing(random, dim, _MOST_DIMENSIONS)
        self.traits = parameter(
            random, len(blueprint.traits) + 1, shape.trait_width, spread=0.1 if shape.context else 1
        )
        width = self.narrowing.width + shape.trait_width
        if shape.characters:
            self.characters = CharacterFeatures(random, blueprint.alphabet)
            width += self.characters.width
        self.padding = zeros(1, width)
        self.hidden = Affine(random, shape.window * width, shape.hidden)
        self.output = Affine(random, shape.hidden, tags)
        self.transitions = zeros(tags + 1, tags + 1)
        if shape.context:
            self.context = shape.context(random)
            self.summary = Affine(random, shape.hidden, self.context.summary_width)
            self.context_output = Affine(random, self.context.width, tags)

    def forward(self, vectors: Tensor, tokens: Tokens, noise: Random | None) -> Tensor:
        """Shape (tokens, tags), from `vectors` of shape (tokens, dim)."""
        shape, wide = self.shape, vectors.shape[1] > _MOST_DIMENSIONS
        rate = shape.input_dropout + wide * _MORE_DROPOUT_IF_WIDE
        vectors = self.narrowing(dropout(vectors, rate, noise))
        if shape.context:
            vectors = blank_rows(vectors, _BLANKED_VECTORS, noise)
        inputs = torch.cat([vectors, self._spelling(tokens, noise if shape.context else None)], 1)
        activation = torch.relu if shape.context else hardtanh
        hidden = activation(self.hidden(tokens.layout.windows(inputs, self.padding, shape.window)))
        hidden = dropout(hidden, _HIDDEN_DROPOUT, noise)
        scores = self.output(hidden)
        if shape.context:
            context = self.context(self.summary(hidden), tokens.layout)
            scores = scores + self.context_output(dropout(context, _HIDDEN_DROPOUT, noise))
        return scores

    def _spelling(self, tokens: Tokens, noise: Random | None) -> Tensor:
        trait_rows = tokens.traits.copy()
        if noise is not None:
            affixes = trait_rows[:, -AFFIXES:]
            affixes[noise.random(affixes.shape) < _BLANKED_AFFIXES] = 0
        rows, row_of_trait = np.unique(trait_rows, return_inverse=True)
        features = pick(pick_sparsely(self.traits, rows), row_of_trait).sum(1)
        if self.shape.characters:
            spelt = pick(self.characters(tokens.spellings), tokens.forms)
            features = torch.cat([features, blank_rows(spelt, _BLANKED_CHARACTERS, noise)], 1)
        return dropout(features, self.shape.input_dropout, noise)
