"""Test whether the components of a fitted mixture are normal.

The statistics are the skewness vector and kurtosis matrix of Móri, Rohatgi and Székely (1994),
with each row weighted by its responsibility.
"""

import numpy as np

from partita.arrays import Floats

MAX_COLUMNS = 20
MIN_RESPONSIBILITY = 1e-4


def compute_non_normality(X: Floats, responsibilities: Floats) -> float | None:
    """Return a ratio that is about 1 for normal components, and grows with n for other ones.

    It is the mean of three chi-squared statistics over their degrees of freedom, on the complete
    rows of X (n, d). `responsibilities` is (n, k). The result is None if nothing can be tested.
    """
    if X.shape[1] > MAX_COLUMNS:
        return None
    is_complete, totals = ~np.isnan(X).any(axis=1), np.zeros((2, 3))
    for weights in responsibilities.T:
        rows = np.flatnonzero(is_complete & (weights > MIN_RESPONSIBILITY))
        if weights[rows].sum() >= 2 * X.shape[1] + 2:
            totals += _test_component(X.take(rows, axis=0), weights[rows])
    statistics, degrees = totals[:, totals[1] > 0]
    return float(np.mean(statistics / degrees)) if len(degrees) else None


def _test_component(X: Floats, weights: Floats) -> Floats:
    """Return the statistics and degrees of freedom (2, 3): skewness, kurtosis, its anisotropy."""
    size = weights.sum()
    centred = X - weights @ X / size
    variances, axes = np.linalg.eigh((centred.T * weights) @ centred / size)
    is_kept = variances > max(1e-9 * variances[-1], 0)
    if not (d := int(is_kept.sum())):
        return np.zeros((2, 3))
    whitened = centred @ (axes[:, is_kept] / np.sqrt(variances[is_kept]))
    weighted = whitened.T * (weights * np.einsum("ij,ij->i", whitened, whitened) / size)
    skewness = weighted.sum(axis=1)
    excess = weighted @ whitened - (d + 2) * (size - 1) / (size + 1) * np.eye(d)
    trace = np.trace(excess)
    statistics = [
        skewness @ skewness / (2 * (d + 2)),
        trace**2 / (8 * d * (d + 2)),
        ((excess**2).sum() - trace**2 / d) / (4 * (d + 4)),
    ]
    return np.array([size * np.array(statistics), [d, 1, d * (d + 1) / 2 - 1]])
