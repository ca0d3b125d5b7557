"""The centre and divisor of each `prepare.scale` rule.

`pooled` follows Raymaekers and Zamar (2020), "Pooled variable scaling for cluster analysis": the
total sd includes the distance between groups, so dividing by it shrinks the informative columns.
They choose a number of groups for each column. Here the minimum over all numbers is taken instead,
which does not jump when the best number changes.
"""

import math
from functools import lru_cache
from typing import Literal

import numpy as np

from partita.algorithms.sampling import sample_uniform_rows
from partita.arrays import Floats, Ints
from partita.schemas.columns import Scale
from partita.tables.extremes import find_inlier_range
from partita.tables.moments import (
    compute_mean_and_sd,
    compute_quartiles,
    convert_weights_to_counts,
    is_constant,
)

type ScalingRule = Scale | Literal["pooled"]

MAX_MAGNITUDE = 1e140  # Sums of squares are finite below this, and normal above its reciprocal.
_SAMPLE_SIZE = 4000
_BIN_COUNT = 32
_MAX_GROUP_COUNT = 6
# Fewer rows or unique values than this cannot show the spread within a group.
_MIN_ROWS_PER_GROUP = 10
_MIN_UNIQUE_VALUES_PER_GROUP = 4
# A column within the first factor of the median pooled sd is taken to share that column's unit,
# and one beyond the second factor to have a unit of its own.
_SAME_UNIT_RATIO, _OWN_UNIT_RATIO = 1.4, 3.0
_MAX_UNSCALED_SD = 1e10  # Up to this, and down to its reciprocal, squares cannot overflow.


def fit_scaling(
    rule: ScalingRule,
    values: Floats,
    weights: Floats | None,
    value_range: tuple[float, float],
    moments: tuple[float, float],
) -> tuple[float, float]:
    """Return the centre and the divisor for `values`, given their (min, max) and (mean, sd)."""
    (low, high), (mean, sd) = value_range, moments
    if rule in ("none", "auto"):
        return 0.0, 1.0
    if is_constant(low, high) or not sd:
        return low, max(abs(low), 1.0) if low < high else 1.0  # Never magnify rounding error.
    if rule == "range":
        return low, high - low
    if rule == "standard":
        return mean, sd
    if rule == "pooled":
        centre, divisor = _fit_pooled_scaling(values, weights, value_range, moments)
    else:
        lower, centre, upper = compute_quartiles(values, weights).tolist()
        divisor = 0.0 if is_constant(lower, upper) else upper - lower
    return centre, divisor if divisor > (high - low) / MAX_MAGNITUDE else sd


def share_comparable_divisors(divisors: Floats) -> Floats | None:
    """Return the columns' pooled sds, with those near their median replaced by that median.

    Rescaling such columns would only distort shapes. The replacement fades out continuously as a
    column's sd departs from the median. None means that no column needs scaling at all.
    """
    if not len(divisors):
        return None
    log_median = np.median(np.log(divisors))
    log_ratios = np.log(divisors) - log_median
    knots = np.log([1, _SAME_UNIT_RATIO, _OWN_UNIT_RATIO])
    if np.abs(log_ratios).max() <= knots[1] and abs(log_median) < math.log(_MAX_UNSCALED_SD):
        return None
    retained = np.sign(log_ratios) * np.interp(np.abs(log_ratios), knots, [0, knots[1], 0])
    return np.asarray(divisors / np.exp(retained))


def _fit_pooled_scaling(
    values: Floats,
    weights: Floats | None,
    value_range: tuple[float, float],
    moments: tuple[float, float] | None,
) -> tuple[float, float]:
    """Return the mean and the pooled sd of a sample's inliers. The sd is 0 if they are constant."""
    if len(values) > _SAMPLE_SIZE:
        rows = draw_sample_rows(len(values), _SAMPLE_SIZE)
        values, weights = values[rows], None if weights is None else weights[rows]
        value_range, moments = (float(values.min()), float(values.max())), None
    low, high = find_inlier_range(values, weights, *value_range)
    if is_constant(low, high):
        return low, 0.0
    if (low, high) != value_range:
        is_inlier, moments = (low <= values) & (values <= high), None
        values, weights = values[is_inlier], None if weights is None else weights[is_inlier]
    mean, sd = moments or compute_mean_and_sd(values, weights, low, high)
    return mean, sd * compute_pooling_factor(values, weights)


@lru_cache(maxsize=8)
def draw_sample_rows(row_count: int, size: int) -> Ints:
    """Return a fixed sample of row indices. Unlike a stride, it cannot alias with periodic rows."""
    return sample_uniform_rows(row_count, size, np.random.default_rng(0))


def compute_pooling_factor(values: Floats, weights: Floats | None = None) -> float:
    """Return the pooled sd as a fraction of the sd: 1 for a unimodal column, less for groups.

    Let r be the fraction of the variance that is within the best k groups. For uniform values
    k² r = 1, and it is larger for other unimodal shapes, so only separate groups bring it below 1.
    The factor is the minimum over k of k² r, but never less than √r, the within-group sd.
    """
    unique, counts = np.sort(values), np.ones(len(values))
    if weights is not None or (unique[1:] == unique[:-1]).any():
        if weights is None:
            unique, tie_counts = np.unique(unique, return_counts=True)
            counts = tie_counts.astype(np.float64)
        else:
            unique, inverse = np.unique(values, return_inverse=True)
            counts = np.bincount(inverse, convert_weights_to_counts(weights)).astype(np.float64)
        # A spike of tied values, such as zeros, has no spread and would score as a compact group.
        counts = np.minimum(counts, np.sort(counts)[9 * (len(counts) - 1) // 10])
    n = float(counts.sum())
    max_k = min(
        _MAX_GROUP_COUNT, int(n / _MIN_ROWS_PER_GROUP), len(unique) // _MIN_UNIQUE_VALUES_PER_GROUP
    )
    if max_k < 2:
        return 1.0
    positions = (unique / 2 - unique[0] / 2) / (unique[-1] / 2 - unique[0] / 2)
    # A value stands for an interval as wide as the column's resolution. The lower bound is the
    # rounding error of the sums of squares.
    resolution = np.sort(positions[1:] - positions[:-1])[(len(positions) - 1) // 2]
    rounding_variance = max(float(resolution) ** 2 / 12, 1e-14)
    total_ss, *within_ss = _compute_within_sums_of_squares(positions, counts, max_k)
    variance = total_ss / n + rounding_variance
    factor = 1.0
    for k, sum_of_squares in enumerate(within_ss, 2):
        # Each group's mean and two boundaries were fitted to these rows.
        fraction = (max(sum_of_squares, 0) / (n - 3 * k) + rounding_variance) / variance
        factor = min(factor, max(k * k * fraction, math.sqrt(fraction)))
    return factor


def _compute_within_sums_of_squares(positions: Floats, counts: Floats, max_k: int) -> list[float]:
    """Return the least within-group sum of squares for k = 1..max_k, with `positions` in [0, 1].

    This is Fisher's (1958) dynamic programme, with the group boundaries on a grid of bins.
    """
    bins = np.minimum(positions * _BIN_COUNT, _BIN_COUNT - 1).astype(np.intp) + 1
    sizes = np.bincount(bins, counts, _BIN_COUNT + 1).cumsum()
    sums = np.bincount(bins, counts * positions, _BIN_COUNT + 1).cumsum()
    # gains[i, j] is size * mean² for the group of the bins from boundary i to boundary j.
    group_sizes = sizes - sizes[:, None]
    gains = np.where(group_sizes < 0, -np.inf, 0.0)
    np.divide((sums - sums[:, None]) ** 2, group_sizes, out=gains, where=group_sizes > 0)
    raw_ss, best_gains = float((counts * positions**2).sum()), gains[0]
    within_ss = [raw_ss - float(best_gains[-1])]
    for _ in range(max_k - 1):
        best_gains = (best_gains[:, None] + gains).max(axis=0)
        within_ss.append(raw_ss - float(best_gains[-1]))
    return within_ss
