"""The compiled steps of the networks, against plain torch and brute force."""

from itertools import pairwise, product

import numpy as np
import pytest
import torch
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.svm import LinearSVC

from wordspectra.tasks import iobes, ngrams
from wordspectra.tasks.adam import Adam
from wordspectra.tasks.chain import ChainLoss, viterbi
from wordspectra.tasks.convolution import TILE, WINDOW, MaxConvolution
from wordspectra.tasks.layers import pick_sparsely
from wordspectra.tasks.token_runs import TokenRuns


def leaf(random, *shape):
    return torch.from_numpy(random.standard_normal(shape, np.float32)).requires_grad_()


def assert_same_value_and_slopes(ours, theirs, inputs):
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=1e-4)
    slopes = [torch.autograd.grad(value, inputs) for value in (ours, theirs)]
    torch.testing.assert_close(*slopes, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_likelihood_and_viterbi_match_a_walk_over_every_path(seed):
    random, starts, edge = np.random.default_rng(seed), np.array([0, 1, 5, 7]), 3
    scores, transitions, tags = leaf(random, 7, 3), leaf(random, 4, 4), random.integers(3, size=7)
    expected, best = 0, []
    for first, end in pairwise(starts):
        paths = list(product(range(3), repeat=end - first))
        totals = torch.stack(
            [
                scores[range(first, end), path].sum()
                + transitions[(edge, *path), (*path, edge)].sum()
                for path in paths
            ]
        )
        expected += totals.logsumexp(0) - totals[paths.index(tuple(tags[first:end]))]
        best += paths[totals.argmax()]
    ours = ChainLoss.apply(scores, transitions, tags, starts)
    assert_same_value_and_slopes(ours / 2, expected / 2, [scores, transitions])
    assert viterbi(scores.detach().numpy(), transitions.detach().numpy(), starts).tolist() == best


def test_any_decoded_path_is_well_formed_even_on_a_long_sentence_of_large_scores():
    types, starts = ["A", "B", "C"], np.array([0, 5000])
    scores = (20 * leaf(np.random.default_rng(0), 5000, iobes.tag_count(3))).detach()
    tags = viterbi(scores.numpy(), iobes.penalties(3), starts)
    assert (iobes.tags_of(5000, iobes.mentions_in(tags, types), types) == tags).all()
    assert ChainLoss.apply(scores, torch.from_numpy(iobes.penalties(3)), tags, starts).isfinite()


@pytest.mark.parametrize("seed", range(3))
def test_max_convolution_matches_conv1d(seed):
    random, dim, starts = np.random.default_rng(seed), 7, np.array([0, WINDOW, 40, 52])
    vectors, filters = leaf(random, 30, dim), leaf(random, 2 * WINDOW * TILE, dim)
    ids, outer = random.integers(30, size=52), leaf(random, 3, 2 * TILE)
    kernels = filters.view(2, WINDOW, TILE, dim).permute(0, 2, 3, 1).flatten(0, 1)
    expected = torch.stack(
        [torch.conv1d(vectors[ids[a:b]].T, kernels).amax(1) for a, b in pairwise(starts)]
    )
    ours = MaxConvolution.apply(vectors, filters, ids.astype(np.uint32), starts, 2)
    assert_same_value_and_slopes((ours * outer).sum(), (expected * outer).sum(), [vectors, filters])


def test_adam_matches_torch_for_dense_and_sparse_gradients():
    ours, theirs = ([leaf(np.random.default_rng(0), *s) for s in ((3,), (6, 3))] for _ in "ab")
    optimizer = Adam(dict.fromkeys(ours, (0.1, 1e-8)))
    oracles = torch.optim.Adam(theirs[:1], 0.05), torch.optim.SparseAdam(theirs[1:], 0.05)
    for step in range(10):
        for dense, table in (ours, theirs):
            (pick_sparsely(table, np.array([step % 3, 4])) * dense).square().sum().backward()
        optimizer.step(0.5)
        for oracle in oracles:
            oracle.step()
            oracle.zero_grad()
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)


def test_ngram_classifier_matches_scikit_learn():
    random = np.random.default_rng(0)
    classes = random.integers(2, size=200)
    texts = [[f"w{n}" for n in random.integers(c, 6 + c, random.integers(12))] for c in classes]
    words = TokenRuns.of(texts)
    present = ngrams.presence(words, ngrams.common_ngrams(words, 2))
    counts = CountVectorizer(ngram_range=(1, 3)).fit_transform(map(" ".join, texts)).toarray()
    features = counts[:, counts.sum(0) > 1] > 0
    inside, outside = (
        np.append(features[classes == c].sum(0), (classes == c).sum()) for c in (1, 0)
    )
    ratios = np.log((inside + 1) / (inside + 1).sum() / (outside + 1) * (outside + 1).sum())[:-1]
    svm = LinearSVC(C=0.01, tol=1e-8).fit(features * ratios, classes)
    lean = np.abs(np.append(svm.coef_, svm.intercept_)).mean()
    expected = features * ratios @ (svm.coef_[0] + lean) + svm.intercept_
    margins = present @ ngrams.fit_weights(present, classes, 2, random)
    np.testing.assert_allclose(margins, np.stack([-expected, expected], 1), atol=2e-3)
