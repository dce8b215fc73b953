"""A convolution over words and its maximum over time, in one step that never holds the output.

Each distinct word of a batch is multiplied by the filters once, so a window costs five additions
a filter. Only a filter's winning window has a gradient, so the backward pass is nearly free.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from wordspectra.arrays import Floats, Ints
from wordspectra.runtime.jit import kernel
from wordspectra.runtime.threads import ordered_map

WINDOW = 5
# Filters are taken this many at a time, so that their products with the words stay in cache.
TILE = 64


class MaxConvolution(torch.autograd.Function):
    """Each filter's greatest response in each document, shape (documents, tiles * TILE).

    `vectors` has shape (words, dim), and `filters` (tiles * WINDOW * TILE, dim), ordered by tile,
    then place in the window. Document i is `ids[starts[i] : starts[i + 1]]`, at least a window.
    """

    @staticmethod
    def forward(
        ctx: Any, vectors: Tensor, filters: Tensor, ids: Ints, starts: Ints, threads: int | None
    ) -> Tensor:
        words = vectors.detach().numpy()
        tiles = filters.detach().numpy().reshape(-1, WINDOW * TILE, words.shape[1])
        found = ordered_map(lambda tile: _best_windows(words @ tile.T, ids, starts), tiles, threads)
        peaks, winners = map(np.hstack, zip(*found, strict=True))
        ctx.inputs = words, filters.detach().numpy(), ids, winners
        return torch.from_numpy(peaks)

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        words, filters, ids, winners = ctx.inputs
        gradients = _gradients(words, filters, ids, winners, outer[0].contiguous().numpy())
        return *map(torch.from_numpy, gradients), None, None, None


@kernel
def _best_windows(products: Floats, ids: Ints, starts: Ints) -> tuple[Floats, Ints]:
    documents = len(starts) - 1
    peaks = np.full((documents, TILE), -np.inf, products.dtype)
    winners = np.zeros((documents, TILE), np.int32)
    for document in range(documents):
        peak, winner = peaks[document], winners[document]
        for t in range(starts[document], starts[document + 1] - WINDOW + 1):
            a, b, c = products[ids[t]], products[ids[t + 1]], products[ids[t + 2]]
            d, e = products[ids[t + 3]], products[ids[t + 4]]
            for f in range(TILE):
                total = a[f] + b[TILE + f] + c[2 * TILE + f] + d[3 * TILE + f] + e[4 * TILE + f]
                # Arithmetic, since a branch here becomes a masked store, which is slow.
                winner[f] = max(winner[f], np.int32(np.int32(total > peak[f]) * np.int32(t)))
                peak[f] = max(peak[f], total)
    return peaks, winners


@kernel
def _gradients(
    words: Floats, filters: Floats, ids: Ints, winners: Ints, outer: Floats
) -> tuple[Floats, Floats]:
    word_gradients, filter_gradients = np.zeros_like(words), np.zeros_like(filters)
    for document in range(len(winners)):
        for f in range(winners.shape[1]):
            gradient = outer[document, f]
            if gradient == 0:
                continue
            for place in range(WINDOW):
                word = ids[winners[document, f] + place]
                row = (f // TILE * WINDOW + place) * TILE + f % TILE
                for j in range(words.shape[1]):
                    word_gradients[word, j] += gradient * filters[row, j]
                for j in range(words.shape[1]):
                    filter_gradients[row, j] += gradient * words[word, j]
    return word_gradients, filter_gradients
