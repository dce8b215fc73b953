"""Intervals and false-discovery rates."""

import numpy as np
from scipy.special import stdtrit

from wordspectra.arrays import Floats

FEWEST_SAMPLES = 4


def margins(variance: Floats, freedom: Floats) -> Floats:
    """Half the width of a 95% interval, from Student's t with these degrees of freedom."""
    return np.sqrt(variance) * stdtrit(freedom, 0.975)


def welch_freedom(variances: Floats, freedoms: Floats) -> Floats:
    """The Welch-Satterthwaite degrees of freedom of a sum of variances, along the last axis."""
    shares = (variances + 1e-30) / (variances + 1e-30).sum(axis=-1, keepdims=True)
    return 1 / (shares**2 / np.maximum(freedoms, 1)).sum(axis=-1)


def false_discovery_rates(p: Floats) -> Floats:
    """For each test, the lowest rate at which Benjamini and Hochberg's rule rejects it."""
    order = np.argsort(-p, kind="stable")
    rates = np.empty(len(p))
    rates[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return rates.clip(max=1)
