"""The sizes of the document-level networks, and how each is trained."""

from dataclasses import dataclass, replace

from wordspectra.tasks.network import Blueprint, Schedule

SHORT_TEXT = 60  # tokens, on average
_SCHEDULE = Schedule(
    epochs=5, batch_items=64, batch_tokens=50_000, rate=1.2e-3, word_rate=0.15, word_damping=1e-5
)


@dataclass(frozen=True)
class Sizes:
    """The defaults are those of the paper's network. Stored models depend on the first four.

    Attributes:
        most_dimensions: Wider vectors are projected to this many.
        weights: Of the convolution's scores and of the n-grams' margins, in the log-probabilities.
        marks: Whether punctuation and the start of a text are tokens.
        blanking: The share of words that training leaves out, at random.
        dropout: Of the vectors, and of the filters' maxima.
    """

    filters: int = 512
    most_dimensions: int = 50
    weights: tuple[float, float] = (1, 0)
    marks: bool = False
    filter_spread: float = 0.3
    blanking: float = 0.3
    dropout: float = 0
    schedule: Schedule = _SCHEDULE


_PAPER = Sizes()
_DESIGN_1 = Sizes(weights=(0.5, 0.75))
# In long texts the n-grams do most of the work, and the convolution can be small.
_LONG = Sizes(
    filters=256,
    most_dimensions=32,
    weights=(0.5, 1.5),
    marks=True,
    schedule=replace(_SCHEDULE, epochs=2, rate=2e-3, word_rate=0.05, fewest_steps=700),
)
_SHORT = Sizes(
    filters=256,
    most_dimensions=100,
    weights=(0.6, 1.2),
    marks=True,
    filter_spread=0.1,
    blanking=0.05,
    dropout=0.3,
    schedule=replace(_SCHEDULE, rate=2e-3, word_rate=0.04),
)


def sizes_of(blueprint: Blueprint) -> Sizes:
    if blueprint.network == "paper":
        return _PAPER
    if blueprint.design == 1:
        return _DESIGN_1
    return _SHORT if blueprint.short_texts else _LONG
