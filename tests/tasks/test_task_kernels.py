"""The compiled steps of the networks, against plain torch and brute force."""

from itertools import pairwise, product

import numpy as np
import pytest
import torch
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from wordspectra.tasks import iobes
from wordspectra.tasks.adam import Adam
from wordspectra.tasks.chain import ChainLoss, viterbi
from wordspectra.tasks.context import Layout, RecurrentContext
from wordspectra.tasks.convolution import TILE, WINDOW, MaxConvolution
from wordspectra.tasks.layers import pick_sparsely
from wordspectra.tasks.ngrams import Ngrams, fit_weights
from wordspectra.tasks.token_runs import TokenRuns


def leaf(random, *shape):
    return torch.from_numpy(random.standard_normal(shape, np.float32)).requires_grad_()


def assert_same_value_and_gradients(ours, theirs, inputs):
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=1e-4)
    gradients = [torch.autograd.grad(value, inputs) for value in (ours, theirs)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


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
    assert_same_value_and_gradients(ours / 2, expected / 2, [scores, transitions])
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
    assert_same_value_and_gradients(
        (ours * outer).sum(), (expected * outer).sum(), [vectors, filters]
    )


def test_the_padded_lstms_match_torchs_bidirectional_one_on_each_stretch():
    random, sentences = np.random.default_rng(0), np.array([0, 3, 40, 70, 72, 372])
    layout = Layout(sentences, passages=np.array([0, 70, 372]), words=np.arange(372))
    assert layout.stretches().tolist() == [0, 40, 70, 72, 328, 372]
    context = RecurrentContext(random)
    summary = leaf(random, 372, context.summary_width)
    oracle = torch.nn.LSTM(2 * context.summary_width, context.width // 2, bidirectional=True)
    forward, backward = (lstm.state_dict() for lstm in context.directions)
    oracle.load_state_dict(forward | {f"{name}_reverse": backward[name] for name in backward})
    parts = (summary[a:b].repeat(1, 2) for a, b in pairwise(layout.stretches()))
    expected = torch.cat([oracle(part)[0] for part in parts])
    ours, outer = context(summary, layout), leaf(random, *expected.shape)
    assert_same_value_and_gradients((ours * outer).sum(), (expected * outer).sum(), [summary])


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


@pytest.mark.parametrize(("count", "letters"), [(2, False), (3, True)])
def test_ngram_classifier_matches_scikit_learn(monkeypatch, count, letters):
    monkeypatch.setattr("wordspectra.tasks.ngrams._PASSES", 200)
    random = np.random.default_rng(0)
    classes = random.integers(count, size=200)
    texts = [[f"word{n}" for n in random.integers(c, 6 + c, random.integers(12))] for c in classes]
    ngrams = Ngrams(TokenRuns.of(texts), letters, threads=2)
    present = ngrams.presence(ngrams.common(count), unit_length=True)
    margins = present @ fit_weights(present, classes, count, random)

    counters = [CountVectorizer(ngram_range=(1, 3))]
    counters += [CountVectorizer(analyzer="char_wb", ngram_range=(4, 4))] * letters
    counts = np.hstack([c.fit_transform(map(" ".join, texts)).toarray() for c in counters])
    features = np.column_stack([counts[:, counts.sum(0) > 1] > 0, np.ones(200)])
    for label in range(count):
        inside, outside = (features[(classes == label) == is_in].sum(0) + 1 for is_in in (1, 0))
        ratios = np.log(inside / inside.sum() / outside * outside.sum())
        scales = np.append((ratios if count == 2 else np.abs(ratios) ** 0.5)[:-1], 1)
        scaled = normalize(features) * scales
        svm = LinearSVC(C=2, tol=1e-8, fit_intercept=False).fit(scaled, classes == label)
        expected = svm.decision_function(scaled)
        if count == 2:
            expected += scaled[:, :-1].sum(1) * np.abs(svm.coef_).mean()
        np.testing.assert_allclose(margins[:, label], expected, atol=2e-3)
