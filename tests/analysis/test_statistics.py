"""The estimators, on made-up vectors whose truth is known."""

import numpy as np
import pytest
from scipy.stats import false_discovery_control, ttest_ind

from wordspectra.analysis.estimation.association import GroupMeans
from wordspectra.analysis.estimation.change import ChangeEstimator, Estimates, splits_of
from wordspectra.analysis.estimation.significance import false_discovery_rates
from wordspectra.analysis.sampling.alignment import Alignment
from wordspectra.analysis.sampling.contexts import Uses

DIM = 16


def estimate(vectors, groups, units=None, counts=None):
    """`vectors` is (words, samples, DIM)."""
    words, samples, _ = vectors.shape
    units = np.arange(samples) if units is None else units
    counts = np.ones((words, samples), int) if counts is None else counts
    uses = [Uses(np.arange(words), counts[:, n], vectors[:, n]) for n in range(samples)]
    alignment = Alignment(np.zeros((samples, DIM), np.float32), floor=1.0)
    estimator = ChangeEstimator(groups, units, alignment, splits_of(groups.max() + 1, True), 1)
    batches = estimator(uses, 0, np.ones((words, groups.max() + 1), int))
    return Estimates(*map(np.concatenate, zip(*batches, strict=True)))


def test_intervals_cover_and_noise_adds_no_change():
    """Each word is at e0 in one group and at e1 in the other, under noise of length 1."""
    groups = np.repeat([0, 1], 16)
    vectors = np.eye(DIM)[groups] + np.random.default_rng(0).normal(0, 0.25, (1000, 32, DIM))
    change, low, high = estimate(vectors, groups).change.T
    truth = 2 / (1 + 1 + 1)  # the squared distance, over both squared lengths and the floor
    assert change.mean() == pytest.approx(truth, abs=0.01)
    assert 0.93 < ((low < truth) & (truth < high)).mean() < 0.99


@pytest.mark.parametrize("sizes", [(20, 20), (40, 8), (12, 12, 12, 12)])
def test_p_values_are_not_too_small_under_uneven_noise(sizes):
    draw, groups = np.random.default_rng(1), np.repeat(np.arange(len(sizes)), sizes)
    counts = draw.integers(1, 20, (3000, len(groups)))
    noise = draw.standard_t(5, (*counts.shape, DIM)) / np.arange(1, DIM + 1) ** 0.5
    noise *= (1 + groups[:, None] % 2) * np.sqrt(0.2 + 1 / counts)[..., None]
    p = estimate(1 + noise, groups, counts=counts).p
    assert 0.02 < (p < 0.05).mean() < 0.07 and (p < 0.002).mean() < 0.004


def test_a_unit_in_both_groups_is_its_own_control():
    """Authors differ far more than the groups do, and each writes in both."""
    draw = np.random.default_rng(2)
    groups, units = np.repeat([0, 1], 20), np.tile(np.arange(20), 2)
    vectors = draw.normal(0, 1, (1000, 20, DIM))[:, units] + draw.normal(0, 0.1, (1000, 40, DIM))
    vectors[:100, 20:, 0] += 0.5
    found = estimate(vectors, groups, units)
    p = found.p[np.argsort(found.rows)]
    assert p[:100].max() < 0.01 and 0.02 < (p[100:] < 0.05).mean() < 0.075


def test_rates_are_benjamini_and_hochbergs():
    p = np.random.default_rng(0).random(200) ** 3
    assert false_discovery_rates(p) == pytest.approx(false_discovery_control(p))


def test_with_fixed_seeds_a_difference_on_an_axis_is_welchs_test():
    groups = np.repeat([0, 1], (9, 14))
    vectors = np.random.default_rng(3).normal(1, 1, (1, 23, 2))
    seeds = np.repeat(np.eye(2)[:, None], 23, axis=1)
    word, seeds = (GroupMeans.of(v, np.ones(v.shape[:2]), groups) for v in (vectors, seeds))
    cosines = word.cosines(0, seeds, groups, np.arange(23))
    (found,) = cosines.estimates(np.array([[-1, 1]]), np.array([False, True]))
    scores = vectors[0] @ [-1, 1]
    expected = ttest_ind(scores[9:], scores[:9], equal_var=False)
    assert found.p == pytest.approx(expected.pvalue, abs=0.01)
    ratio = np.divide(*expected.confidence_interval())
    assert found.low / found.high == pytest.approx(ratio, rel=0.03)


def test_seeds_add_nothing_to_a_difference_that_is_only_noise():
    draw, groups = np.random.default_rng(4), np.repeat([0, 1], 20)
    weights, covered = draw.uniform(0.2, 1, (7, 40)), []
    for _ in range(1000):
        vectors = draw.normal(0, 1, (7, 1, DIM)) + draw.normal(0, 1, (7, 40, DIM))
        word, seeds = (GroupMeans.of(vectors[s], weights[s], groups) for s in np.s_[:1, 1:])
        cosines = word.cosines(0, seeds, groups, np.arange(40))
        (found,) = cosines.estimates(np.array([[-1, 1]]), np.arange(6) >= 3)
        covered.append(found.low < 0 < found.high)
    assert 0.93 < np.mean(covered) < 0.98
