"""Transforms of each row by its own observed values, which remove its level or its amplitude.

They take X (n, d) and return a new array. A missing value (NaN) stays missing.
"""

from typing import Literal

import numpy as np

from partita.arrays import Floats, Mask

type RowScalingRule = Literal["standard", "range", "l2", "sum"]

_RELATIVE_TOLERANCE = 4 * np.finfo(float).eps  # Closer values differ only by rounding.


def scale_rows(X: Floats, rule: RowScalingRule) -> Floats:
    """Scale each row. One whose divisor is 0 becomes all zeros: see `find_degenerate_rows`.

    `standard` gives mean 0 and sd 1 (with d - 1), `range` gives minimum 0 and maximum 1, `l2` gives
    unit length, and `sum` makes the absolute values add up to 1. For `l2` and `sum`, a missing
    value counts as an average one.
    """
    origins, extents = _compute_origins_and_extents(X, rule)
    scaled: Floats = X - origins  # Within [-1, 1] after the division, so no square overflows.
    scaled /= np.where(extents > 0, extents, np.inf)
    if rule == "range":
        return scaled
    d, is_missing = X.shape[1], np.isnan(scaled)
    has_missing_values = bool(is_missing.any())
    counts = np.maximum(d - is_missing.sum(axis=1), 1) if has_missing_values else d
    if has_missing_values:
        scaled[is_missing] = 0.0
    if rule == "standard":
        means = (np.einsum("ij->i", scaled) / counts)[:, None]
        np.subtract(scaled, means, out=scaled, where=~is_missing if has_missing_values else True)
    if rule == "sum":
        divisors = np.einsum("ij->i", np.abs(scaled)) * (d / counts)
    else:
        factor = d / counts if rule == "l2" else 1 / np.maximum(counts - 1, 1)
        divisors = np.sqrt(np.einsum("ij,ij->i", scaled, scaled) * factor)
    scaled /= np.where(divisors > 0, divisors, 1.0)[:, None]
    if has_missing_values:
        scaled[is_missing] = np.nan
    return scaled


def find_degenerate_rows(X: Floats, rule: RowScalingRule) -> Mask:
    """Return which rows have a divisor of 0: constant ones, or for `l2` and `sum`, zero ones."""
    return np.asarray(~(_compute_origins_and_extents(X, rule)[1][:, 0] > 0))


def _compute_origins_and_extents(X: Floats, rule: RowScalingRule) -> tuple[Floats | float, Floats]:
    """Return what `rule` first subtracts from each row, and its largest remainder (n, 1)."""
    lows, highs = (extreme.reduce(X, axis=1, keepdims=True) for extreme in (np.fmin, np.fmax))
    magnitudes = np.maximum(-lows, highs)
    if rule in ("l2", "sum"):
        return 0.0, magnitudes
    ranges = highs - lows
    return lows, np.where(ranges > _RELATIVE_TOLERANCE * magnitudes, ranges, 0.0)


def rank_rows(X: Floats) -> Floats:
    """Return each value's rank in its row, from 1. Tied values get the mean of their ranks."""
    order = np.argsort(X, axis=1)  # NaN sorts last.
    ascending = np.take_along_axis(X, order, axis=1)
    sorted_ranks = np.broadcast_to(np.arange(1.0, X.shape[1] + 1), X.shape)
    if (is_tied := ascending[:, 1:] == ascending[:, :-1]).any():
        firsts, lasts = sorted_ranks.copy(), sorted_ranks.copy()
        firsts[:, 1:][is_tied], lasts[:, :-1][is_tied] = 0, np.inf
        sorted_ranks = np.maximum.accumulate(firsts, axis=1, out=firsts)
        sorted_ranks += np.minimum.accumulate(lasts[:, ::-1], axis=1)[:, ::-1]
        sorted_ranks /= 2
    ranks = np.empty(X.shape)
    np.put_along_axis(ranks, order, sorted_ranks, axis=1)
    ranks[np.isnan(X)] = np.nan
    return ranks
