"""Compare proportions in two samples, by Fisher's exact test and Cohen's (1988) effect size h."""

import numpy as np
from scipy.special import gammaln

from partita.arrays import Floats


def compute_effect_sizes(reference: Floats, proportions: Floats) -> Floats:
    """Return Cohen's h, which is positive where `proportions` exceeds `reference`."""
    angles = np.arcsin(np.sqrt(np.clip([proportions, reference], 0, 1)))
    return np.asarray(2 * (angles[0] - angles[1]))


def bound_log_p_values(
    reference: Floats, reference_size: Floats, proportions: Floats, size: Floats
) -> Floats:
    """Bound the log p-value of Fisher's one-sided test that `proportions` exceeds `reference`.

    The ratio of successive hypergeometric probabilities decreases, so a geometric series bounds
    the tail, closely where it is small. The sample sizes need not be integers.
    """
    reference, proportions = np.clip([reference, proportions], 0, 1)
    a, b = proportions * size, (1 - proportions) * size
    c, d = reference * reference_size, (1 - reference) * reference_size
    log_probabilities = _log_binomial(a, b) + _log_binomial(c, d) - _log_binomial(a + c, b + d)
    ratios = b * c / ((a + 1) * (d + 1))
    bounds = np.minimum(log_probabilities - np.log1p(-np.minimum(ratios, 1 - 1e-12)), 0)
    return np.where(proportions > reference, bounds, 0)


def _log_binomial(chosen: Floats, others: Floats) -> Floats:
    return np.asarray(gammaln(chosen + others + 1) - gammaln(chosen + 1) - gammaln(others + 1))
