"""Sentence-level likelihood and Viterbi decoding (Collobert et al. 2011, section 3.4.2).

`scores` has shape (tokens, tags), and sentence i is rows `starts[i]` to `starts[i + 1]`; none is
empty. `transitions[a, b]` scores tag b after tag a, and its extra last row and column stand for
the sentence's edge.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from wordspectra.arrays import Floats, Ints
from wordspectra.runtime.jit import kernel


class ChainLoss(torch.autograd.Function):
    """The negative log-likelihood of `tags`, summed over sentences."""

    @staticmethod
    def forward(ctx: Any, scores: Tensor, transitions: Tensor, tags: Ints, starts: Ints) -> Tensor:
        loss, *gradients = _likelihood(
            scores.detach().numpy(), transitions.detach().numpy(), tags, starts
        )
        ctx.gradients = [torch.from_numpy(gradient).to(scores.dtype) for gradient in gradients]
        return scores.new_tensor(loss)

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        return ctx.gradients[0] * outer[0], ctx.gradients[1] * outer[0], None, None


@kernel
def _likelihood(
    scores: Floats, transitions: Floats, tags: Ints, starts: Ints
) -> tuple[float, Floats, Floats]:
    """Forward-backward on probabilities, rescaled at each token. Gives loss and gradients."""
    tokens, edge = scores.shape
    steps = np.exp(transitions.astype(np.float64))
    emitted, forward = np.empty((tokens, edge)), np.zeros((tokens, edge))
    totals, backward, ahead = np.empty(tokens), np.empty(edge), np.empty(edge)
    score_gradients, step_gradients = np.empty((tokens, edge)), np.zeros(steps.shape)
    loss = 0.0
    for sentence in range(len(starts) - 1):
        first, last = starts[sentence], starts[sentence + 1] - 1
        for t in range(first, last + 1):
            if t == first:
                forward[t] = steps[edge, :edge]
            else:
                for a in range(edge):
                    weight = forward[t - 1, a]
                    for b in range(edge):
                        forward[t, b] += weight * steps[a, b]
            peak, total = scores[t].max(), 0.0
            for b in range(edge):
                emitted[t, b] = np.exp(np.float64(scores[t, b] - peak))
                forward[t, b] *= emitted[t, b]
                total += forward[t, b]
            for b in range(edge):
                forward[t, b] /= total
            totals[t] = total
            before = edge if t == first else tags[t - 1]
            loss += np.log(total) + peak - scores[t, tags[t]] - transitions[before, tags[t]]
            step_gradients[before, tags[t]] -= 1
        closing = (forward[last] * steps[:edge, edge]).sum()
        loss += np.log(closing) - transitions[tags[last], edge]
        step_gradients[tags[last], edge] -= 1
        for a in range(edge):
            backward[a] = steps[a, edge] / closing
            step_gradients[a, edge] += forward[last, a] * backward[a]
        for t in range(last, first - 1, -1):
            for b in range(edge):
                score_gradients[t, b] = forward[t, b] * backward[b]
                ahead[b] = emitted[t, b] * backward[b] / totals[t]
            if t == first:
                step_gradients[edge, :edge] += score_gradients[t]
            else:
                for a in range(edge):
                    weight, total = forward[t - 1, a], 0.0
                    for b in range(edge):
                        onward = steps[a, b] * ahead[b]
                        step_gradients[a, b] += weight * onward
                        total += onward
                    backward[a] = total
            score_gradients[t, tags[t]] -= 1
    return loss, score_gradients, step_gradients


@kernel
def viterbi(scores: Floats, transitions: Floats, starts: Ints) -> Ints:
    """The tags, one a token, of each sentence's best path."""
    tokens, edge = scores.shape
    tags, origins = np.empty(tokens, np.int64), np.zeros((tokens, edge), np.int32)
    best, reached = np.empty(edge), np.empty(edge)
    for sentence in range(len(starts) - 1):
        first, last = starts[sentence], starts[sentence + 1] - 1
        for b in range(edge):
            best[b] = transitions[edge, b] + scores[first, b]
        for t in range(first + 1, last + 1):
            reached[:] = -np.inf
            for a in range(edge):
                for b in range(edge):
                    if best[a] + transitions[a, b] > reached[b]:
                        reached[b], origins[t, b] = best[a] + transitions[a, b], a
            for b in range(edge):
                best[b] = reached[b] + scores[t, b]
        tags[last] = np.argmax(best + transitions[:edge, edge])
        for t in range(last, first, -1):
            tags[t - 1] = origins[t, tags[t]]
    return tags
