"""What the training loop and the model file need of a network."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import nn

from wordspectra.arrays import Array, Ints
from wordspectra.runtime.threads import single_threaded_blas
from wordspectra.tasks.defaults import NetworkName, Task
from wordspectra.tasks.layers import Random
from wordspectra.tasks.lexicon import Lexicon
from wordspectra.tasks.lookup_table import WordTable
from wordspectra.tasks.scores import Scores
from wordspectra.tasks.token_runs import batches


@dataclass(frozen=True)
class Schedule:
    """How a network is trained. A batch ends at `batch_items`, or on reaching `batch_tokens`."""

    epochs: int
    batch_items: int
    batch_tokens: int
    rate: float
    word_rate: float
    word_damping: float  # Adam's epsilon for the table: a large one slows the rare words
    fewest_steps: int = 1000  # a small training set gets more epochs, until Adam has these


@dataclass(frozen=True)
class Blueprint:
    """What a network takes from its training set before it is trained: all but the weights."""

    network: NetworkName
    labels: list[str]
    movable: list[str]
    traits: list[str] = field(default_factory=list)
    special_tokens: list[str] = field(default_factory=list)
    alphabet: str = ""
    ngrams: int = 0
    short_texts: bool = False
    # Of the extended networks. Those of design 1 are no longer trained, but users' files hold them.
    design: int = 2


class Network[Example, Data](nn.Module, ABC):
    """`Example` is one labelled input, and `Data` is many of them as arrays."""

    task: ClassVar[Task]
    metric: ClassVar[str]
    schedule: Schedule

    def __init__(self, lexicon: Lexicon, blueprint: Blueprint, random: Random) -> None:
        super().__init__()
        self.blueprint = blueprint
        self.table = WordTable(lexicon, blueprint.movable)
        self.threads = 1

    @classmethod
    @abstractmethod
    def prepare(
        cls,
        lexicon: Lexicon,
        examples: Sequence[Example],
        network: NetworkName,
        freeze: bool,
        random: Random,
        threads: int,
    ) -> tuple[Self, Data]:
        """An untrained network for these training examples, and their arrays."""

    @abstractmethod
    def encode(self, examples: Sequence[Example]) -> Data: ...

    @abstractmethod
    def lengths(self, data: Data) -> Ints:
        """The tokens in each of the items that batches are made of."""

    @abstractmethod
    def add_gradients(self, data: Data, batch: Ints, noise: Random) -> None:
        """Give each weight the gradient of the batch's loss."""

    @abstractmethod
    def evaluate(self, data: Data) -> tuple[Scores, list[Any]]:
        """The scores, and the predictions: IOB2 tags for each sentence, or a label each text."""

    @abstractmethod
    def apply_to(self, texts: Sequence[str]) -> list[Any]:
        """The prediction for each raw text."""

    @classmethod
    def restore(
        cls, lexicon: Lexicon, header: Mapping[str, Any], weights: Mapping[str, Array]
    ) -> Self:
        """A trained network, from the fields of its blueprint and its `weights()`."""
        names = header.keys() & {part.name for part in fields(Blueprint)}
        blueprint = Blueprint(**{name: header[name] for name in names})
        network = cls(lexicon, blueprint, np.random.default_rng(0))
        network.load_state_dict({name: torch.tensor(values) for name, values in weights.items()})
        return network

    def weights(self) -> dict[str, Array]:
        return {name: values.numpy() for name, values in self.state_dict().items()}

    @staticmethod
    @contextmanager
    def repeatable() -> Iterator[None]:
        """Hold torch and BLAS to one thread each: their sums depend on how work is shared out."""
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            with single_threaded_blas():
                yield
        finally:
            torch.set_num_threads(threads)

    def batches(self, data: Data, noise: Random | None = None) -> Iterator[Ints]:
        """Shuffled for training, or in order and larger for prediction."""
        lengths = self.lengths(data)
        if noise is None:
            order, growth = np.arange(len(lengths)), 4
        else:
            order, growth = noise.permutation(len(lengths)), 1
        limits = growth * self.schedule.batch_items, growth * self.schedule.batch_tokens
        return batches(order, lengths, *limits)
