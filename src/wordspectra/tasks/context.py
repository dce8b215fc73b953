"""The extended tagger's second layers, which see past a token's window."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from wordspectra.arrays import Ints
from wordspectra.tasks.layers import Affine, Random, parameter, pick, zeros
from wordspectra.tasks.token_runs import owners

_WINDOW = 5
_STRETCH_TOKENS = 64  # an LSTM reads on from one sentence into the next, while they fit in this
_LONGEST_STRETCH = 256  # longer sentences are read in parts, to bound the padding


@dataclass(frozen=True)
class Layout:
    """Where a batch's sentences and passages start among its tokens, and each token's word."""

    sentences: Ints
    passages: Ints
    words: Ints

    def windows(self, values: Tensor, padding: Tensor, width: int) -> Tensor:
        """The rows around each token, side by side, with `padding` past its sentence's ends."""
        lengths, tokens = np.diff(self.sentences), len(self.words)
        around = np.arange(tokens)[:, None] + np.arange(width) - width // 2
        edges = self.sentences[:-1], self.sentences[1:]
        first, end = (np.repeat(edge, lengths)[:, None] for edge in edges)
        rows = np.where((first <= around) & (around < end), around, tokens)
        return pick(torch.cat([values, padding]), rows).flatten(1)

    def same_word_means(self, values: Tensor) -> Tensor:
        """For each token, the mean over the uses of its word in its passage."""
        return _group_means(values, owners(self.passages) * len(self.words) + self.words)

    def stretches(self) -> Ints:
        """The offsets of the runs of sentences that an LSTM reads. None leaves its passage."""
        starts, openings = [0], set(self.passages.tolist())
        for start, end in pairwise(self.sentences.tolist()):
            if start and (start in openings or end - starts[-1] > _STRETCH_TOKENS):
                starts.append(start)
            starts.extend(range(start + _LONGEST_STRETCH, end, _LONGEST_STRETCH))
        return np.array([*starts, len(self.words)])


class RecurrentContext(nn.Module):
    """An LSTM in each direction, over each token's summary and that of its word elsewhere."""

    summary_width, width = 64, 192

    def __init__(self, random: Random) -> None:
        super().__init__()
        self.directions = nn.ModuleList(
            _lstm(random, 2 * self.summary_width, self.width // 2) for _ in range(2)
        )

    def forward(self, summary: Tensor, layout: Layout) -> Tensor:
        inputs = torch.cat([summary, layout.same_word_means(summary)], 1)
        starts = layout.stretches()
        lanes, tokens, lengths = owners(starts), np.arange(len(inputs)), np.diff(starts)
        states = []
        # Packed sequences are several times slower on a CPU. With a grid for each direction,
        # the padding comes last in both, where it can change nothing.
        steps = tokens - starts[lanes], starts[lanes + 1] - 1 - tokens
        for lstm, step in zip(self.directions, steps, strict=True):
            grid = np.zeros((lengths.max(), len(lengths)), np.int64)
            grid[step, lanes] = tokens
            outputs = lstm(pick(inputs, grid))[0].flatten(0, 1)
            states.append(pick(outputs, step * len(lengths) + lanes))
        return torch.cat(states, 1)


class WindowContext(Affine):
    """ReLUs over a window of summaries, that of the word elsewhere, and the sentence's mean."""

    summary_width, width = 48, 150

    def __init__(self, random: Random) -> None:
        super().__init__(random, (_WINDOW + 2) * self.summary_width, self.width)
        self.padding = zeros(1, self.summary_width)

    def forward(self, summary: Tensor, layout: Layout) -> Tensor:  # type: ignore[override]
        seen = [
            layout.windows(summary, self.padding, _WINDOW),
            layout.same_word_means(summary),
            _group_means(summary, owners(layout.sentences)),
        ]
        return torch.relu(super().forward(torch.cat(seen, 1)))


def _lstm(random: Random, inputs: int, units: int) -> nn.LSTM:
    lstm = nn.LSTM(inputs, units, device="meta")
    drawn = {
        name: parameter(random, *values.shape, spread=(3 * units) ** -0.5)
        for name, values in lstm.state_dict().items()
    }
    lstm.load_state_dict(drawn, assign=True)
    return lstm


def _group_means(values: Tensor, keys: Ints) -> Tensor:
    """For each row, the mean of the rows that share its key."""
    _, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    sums = torch.zeros(len(sizes), values.shape[1]).index_add(0, torch.from_numpy(groups), values)
    return pick(sums / torch.from_numpy(sizes)[:, None], groups)
