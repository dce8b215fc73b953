"""Pieces that both networks use. All chance comes from a NumPy generator, never torch's own."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from wordspectra.arrays import Array, Ints

Random = np.random.Generator


def parameter(random: Random, *shape: int, spread: float) -> nn.Parameter:
    return nn.Parameter(torch.from_numpy(random.standard_normal(shape, np.float32) * spread))


def zeros(*shape: int) -> nn.Parameter:
    return nn.Parameter(torch.zeros(shape))


class Affine(nn.Module):
    def __init__(self, random: Random, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = parameter(random, inputs, outputs, spread=1 / math.sqrt(3 * inputs))
        self.bias = zeros(outputs)

    def forward(self, values: Tensor) -> Tensor:
        return torch.addmm(self.bias, values, self.weight)


class Narrowing(nn.Module):
    """A learnt map of wide vectors to `most` dimensions, so that cost hardly grows with width."""

    def __init__(self, random: Random, dim: int, most: int) -> None:
        super().__init__()
        self.width = min(dim, most)
        self.weight = parameter(random, dim, most, spread=dim**-0.5) if dim > most else None

    def forward(self, values: Tensor) -> Tensor:
        return values if self.weight is None else values @ self.weight


def pick(values: Tensor, rows: Ints) -> Tensor:
    """`values[rows]`, with a quick backward pass."""
    picked = values.index_select(0, torch.from_numpy(rows.ravel()))
    return picked.view(*rows.shape, values.shape[1])


def pick_sparsely(table: Tensor, distinct_rows: Ints) -> Tensor:
    """`table[distinct_rows]`, with a gradient for those rows alone."""
    return nn.functional.embedding(torch.from_numpy(distinct_rows), table, sparse=True)


def blank_rows(values: Tensor, rate: float, noise: Random | None) -> Tensor:
    """Zeros in place of a share of the rows. Off if no noise."""
    if noise is None:
        return values
    return values * torch.from_numpy(noise.random((len(values), 1)) >= rate)


def dropout(values: Tensor, rate: float, noise: Random | None) -> Tensor:
    """Dropout from one random byte a value, at a tenth of the cost of torch's. Off if no noise."""
    if noise is None or not rate:
        return values
    size, threshold = values.numel(), round(256 * rate)
    draws: Array = noise.bit_generator.random_raw(size // 8 + 1).view(np.uint8)[:size]
    mask = np.multiply(draws >= threshold, 256 / (256 - threshold), dtype=np.float32)
    return values * torch.from_numpy(mask).view(values.shape)
