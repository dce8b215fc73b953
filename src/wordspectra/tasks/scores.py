"""How good a network's predictions are, in percent."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

# Where something is (a sentence and two token offsets, or a text's number), and its label.
Labelled = tuple[tuple[int, ...], str]


@dataclass(frozen=True)
class Tally:
    correct: int
    predicted: int
    support: int

    @property
    def precision(self) -> float:
        return 100 * self.correct / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return 100 * self.correct / max(self.support, 1)

    @property
    def f1(self) -> float:
        return 200 * self.correct / max(self.predicted + self.support, 1)

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("precision", "recall", "f1", "support")}


@dataclass(frozen=True)
class Scores:
    """Counts for each entity type or class, and over all of them."""

    overall: Tally
    by_label: dict[str, Tally]

    @classmethod
    def of(cls, gold: Iterable[Labelled], predicted: Iterable[Labelled]) -> Scores:
        gold, predicted = set(gold), set(predicted)
        counts = [
            Counter(label for _, label in items) for items in (gold & predicted, predicted, gold)
        ]
        return cls(
            Tally(*(count.total() for count in counts)),
            {
                label: Tally(*(count[label] for count in counts))
                for label in sorted(counts[1] | counts[2])
            },
        )

    @property
    def value(self) -> float:
        """Micro-averaged F1. With one label a text, as in sentiment, that is the accuracy."""
        return self.overall.f1
