"""Location and spread of a column, where a row of weight w counts as w rows."""

import math
import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from partita.arrays import Floats

BLOCK_SIZE = 2**15


class NumericSummary(NamedTuple):
    low: float
    high: float
    moments: tuple[float, float] | None = None  # The mean and the sd, if already computed.


def is_constant(low: float, high: float) -> bool:
    """Whether the values in [low, high] differ only by rounding, as 0.1 + 0.2 does from 0.3."""
    return high - low <= 4 * sys.float_info.epsilon * max(abs(low), abs(high))


def convert_weights_to_counts(weights: Floats) -> Floats:
    """Rescale weights whose mean is below 1 to a mean of 1, so that n - 1 stays positive."""
    return weights / min(float(weights.mean()), 1.0)


def compute_mean_and_sd(
    values: Floats, weights: Floats | None, low: float, high: float
) -> tuple[float, float]:
    """Return the mean and the sd (with n - 1) of `values`, whose range is [low, high].

    The values are divided by a power of two near their magnitude, so that squares cannot overflow.
    """
    if low == high:
        return low, 0.0
    unit = _get_unit(low, high)
    counts = None if weights is None else convert_weights_to_counts(weights)
    n = mean = sum_of_squares = 0.0
    for start in range(0, len(values), BLOCK_SIZE):  # Each block fits in the CPU cache.
        block = values[start : start + BLOCK_SIZE] * (1 / unit)
        block_counts = None if counts is None else counts[start : start + BLOCK_SIZE]
        block_n = len(block) if block_counts is None else float(block_counts.sum())
        block_mean = _sum_weighted(block, block_counts) / block_n
        block -= block_mean
        block *= block
        sum_of_squares += _sum_weighted(block, block_counts)
        sum_of_squares += (block_mean - mean) ** 2 * n * block_n / (n + block_n)
        n += block_n
        mean += (block_mean - mean) * (block_n / n)
    return mean * unit, _compute_sd(sum_of_squares, n, unit)


def summarise_rows(block: NDArray[Any], with_sd: bool = True) -> list[NumericSummary]:
    """Summarise each row of the C-ordered `block` (b, n). Without `with_sd`, an sd may be 0.

    The moments equal those of `compute_mean_and_sd` without weights.
    """
    n = block.shape[1]
    ranges = list(zip(block.min(axis=1).tolist(), block.max(axis=1).tolist(), strict=True))
    if n > BLOCK_SIZE:
        return [
            NumericSummary(low, high, compute_mean_and_sd(row, None, float(low), float(high)))
            for row, (low, high) in zip(block, ranges, strict=True)
        ]
    units = [_get_unit(low, high) for low, high in ranges]
    scaled = block * np.array([[1 / unit] for unit in units])
    means, sums_of_squares = scaled.sum(axis=1) / n, [0.0] * len(block)
    if with_sd:
        scaled -= means[:, None]
        scaled *= scaled
        sums_of_squares = scaled.sum(axis=1).tolist()
    return [
        NumericSummary(low, high, (mean * unit, _compute_sd(sum_of_squares, n, unit)))
        if low < high
        else NumericSummary(low, high, (float(low), 0.0))
        for (low, high), unit, mean, sum_of_squares in zip(
            ranges, units, means.tolist(), sums_of_squares, strict=True
        )
    ]


def _get_unit(low: float, high: float) -> float:
    return math.ldexp(0.5, math.frexp(max(-low, high, 1e-290))[1])


def _compute_sd(sum_of_squares: float, n: float, unit: float) -> float:
    return min(math.sqrt(sum_of_squares / (n - 1)) * unit, sys.float_info.max)


def _sum_weighted(values: Floats, weights: Floats | None) -> float:
    return float((values if weights is None else values * weights).sum())


def compute_quartiles(values: Floats, weights: Floats | None) -> Floats:
    """Return the three quartiles, interpolated as R and NumPy do by default."""
    probabilities = np.array([0.25, 0.5, 0.75])
    if weights is None:
        return np.asarray(np.quantile(values, probabilities))
    order = np.argsort(values)
    cumulative = np.cumsum(convert_weights_to_counts(weights)[order])
    ranks, fractions = np.divmod((cumulative[-1] - 1) * probabilities, 1)
    below, above = (
        values[order[np.searchsorted(cumulative[:-1], ranks + offset, side="right")]]
        for offset in (0, 1)
    )
    return np.asarray(below + fractions * (above - below))
