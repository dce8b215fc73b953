"""Adam (Kingma and Ba 2015) in one pass over just the rows that have a gradient.

With torch's fused Adam and SparseAdam, a run takes 20% to 30% longer: see benchmarks/optimizers.py.
"""

from collections.abc import Mapping

import numpy as np
from torch import nn

from wordspectra.arrays import Floats, Ints
from wordspectra.runtime.jit import kernel

_MEAN_DECAY, _SQUARE_DECAY = 0.9, 0.999
EPSILON = 1e-8


class Adam:
    """Each parameter has its own (rate, epsilon). A sparse gradient must name no row twice."""

    def __init__(self, rates: Mapping[nn.Parameter, tuple[float, float]]) -> None:
        self._rates = rates
        self._moments = {
            weights: np.zeros((2, *np.atleast_2d(weights.detach().numpy()).shape), np.float32)
            for weights in rates
        }
        self._steps = 0

    def step(self, scale: float) -> None:
        """Apply the gradients at `scale` times the rates, and clear them."""
        self._steps += 1
        scale *= (1 - _SQUARE_DECAY**self._steps) ** 0.5 / (1 - _MEAN_DECAY**self._steps)
        for weights, (rate, epsilon) in self._rates.items():
            gradient, weights.grad = weights.grad, None
            if gradient is None:
                continue
            values = np.atleast_2d(weights.detach().numpy())
            if gradient.is_sparse:
                rows, gradient = gradient._indices()[0].numpy(), gradient._values()
            else:
                rows = np.arange(len(values))
            gradients = np.atleast_2d(gradient.contiguous().numpy())
            means, squares = self._moments[weights]
            _update(values, means, squares, rows, gradients, rate * scale, epsilon)


@kernel
def _update(
    values: Floats,
    means: Floats,
    squares: Floats,
    rows: Ints,
    gradients: Floats,
    rate: float,
    epsilon: float,
) -> None:
    mean_gain, square_gain = np.float32(1 - _MEAN_DECAY), np.float32(1 - _SQUARE_DECAY)
    step, floor = np.float32(rate), np.float32(epsilon)
    for place, row in enumerate(rows):
        value, mean, square, gradient = values[row], means[row], squares[row], gradients[place]
        for j in range(len(value)):
            mean[j] += mean_gain * (gradient[j] - mean[j])
            square[j] += square_gain * (gradient[j] * gradient[j] - square[j])
            value[j] -= step * mean[j] / (np.sqrt(square[j]) + floor)
