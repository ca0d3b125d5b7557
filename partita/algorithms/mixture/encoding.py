"""The parts of encoding a table as `FeatureRows`: scaling, level indicators and censoring.

An ordinal level censors a latent Gaussian to an interval, as in McParland and Gormley (2016),
"Model based clustering for mixed data: clustMD".
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.special import log_ndtr, ndtri

from partita.algorithms.kernel import kernel
from partita.algorithms.mixture.features import NO_INDICATOR
from partita.arrays import Floats, Ints, Labels

MIN_PROBABILITY = 1e-100  # Replaces 0, whose logarithm would give NaN in a matrix product.
# The variance of rounding to integers. With less, over 90% of a Gaussian rounds to one value.
UNIT_ROUNDING_VARIANCE = 1 / 12
BLOCK_ROW_COUNT = 4096  # Rows transposed at once, and the size of a sample for quantiles.
TILE_ROW_COUNT = 64  # Numeric rows transposed at once, so that they stay in the CPU cache.


def get_sample_slice(n: int) -> slice:
    """Return the slice that selects at most BLOCK_ROW_COUNT evenly spaced rows of n."""
    return slice(None, None, 1 + n // BLOCK_ROW_COUNT)


class RobustScaler(NamedTuple):
    """Standardises columns by their median and interdecile range, which outliers do not affect."""

    centres: Floats  # (d,)
    scales: Floats  # (d,), equal to the standard deviation if a column is Gaussian.

    @classmethod
    def from_columns(cls, X: Floats, columns: Ints) -> Self:
        centres, scales = np.zeros(len(columns)), np.ones(len(columns))
        for index, column in enumerate(columns):
            values = X[:, column]
            if np.isnan(sample := values[get_sample_slice(len(values))]).any():
                values = values[~np.isnan(values)]
                sample = values[get_sample_slice(len(values))]
            low, centres[index], high = np.percentile(sample, (10, 50, 90))
            scales[index] = (high - low) / 2.5 or np.nanstd(values - centres[index]) or 1.0
        return cls(centres, scales)

    def standardise_columns(self, X: Floats, columns: Ints) -> Floats:
        """Return the standardised `columns` of X, transposed to (len(columns), n)."""
        values = np.empty((len(columns), len(X)))
        _standardise_tiles(np.require(X, float, ["C", "W"]), columns, *self, values)
        return values


@kernel
def _standardise_tiles(
    X: Floats, columns: Ints, centres: Floats, scales: Floats, values: Floats
) -> None:
    for start in range(0, len(X), TILE_ROW_COUNT):
        for index in range(len(columns)):
            column, centre, scale = columns[index], centres[index], scales[index]
            tile = values[index, start : start + TILE_ROW_COUNT]
            for row in range(len(tile)):
                tile[row] = X[np.uint64(start + row), np.uint64(column)] - centre
            for row in range(len(tile)):  # A separate loop, so that the division is vectorised.
                tile[row] /= scale


def estimate_rounding_variance(values: Floats, weights: Floats) -> float:
    """Return the variance below which a component has collapsed onto one of standardised values.

    The rounding step is the smallest difference between distinct values, so the result is near 0
    for continuous data. The column's variance caps it, in case one value predominates.
    """
    rows = get_sample_slice(len(values))
    is_observed = ~np.isnan(values[rows])
    values, weights = values[rows][is_observed], weights[rows][is_observed]
    differences = np.diff(np.unique(values))
    differences = differences[differences > 1e-9]  # Smaller ones are floating-point error.
    if not differences.size:
        return 0.0
    variance = np.cov(values, aweights=weights, ddof=0)
    return UNIT_ROUNDING_VARIANCE * min(float(differences.min() ** 2), float(variance))


@dataclass(frozen=True)
class LevelEncoding:
    """The one-hot encoding of c categorical columns, with their levels concatenated."""

    level_counts: Ints  # (c,)
    observed_level_counts: Ints  # (c,): the levels that occur in the fitted rows.

    @classmethod
    def from_level_counts(cls, level_counts: Ints) -> Self:
        """Return the encoding in which every level counts as observed."""
        return cls(level_counts, level_counts)

    @classmethod
    def from_codes(cls, codes: Labels, level_counts: Ints) -> Self:
        """Return the encoding whose observed levels are those in codes (c, n)."""
        observed = [np.count_nonzero(np.bincount(column - NO_INDICATOR)[1:]) for column in codes]
        return cls(level_counts, np.array(observed, np.int64))

    @cached_property
    def offsets(self) -> Ints:
        """(c,): the index of each column's first indicator."""
        return np.cumsum(self.level_counts) - self.level_counts

    @property
    def indicator_count(self) -> int:
        return int(self.level_counts.sum())

    @property
    def parameter_count(self) -> int:
        """The number of free probabilities in one component."""
        return int(np.maximum(self.observed_level_counts - 1, 0).sum())

    def encode_columns(self, X: Floats, columns: Ints, first_indicator: int = 0) -> Labels:
        """Return the indicator indices (c, n) of `columns` of X, from `first_indicator` on."""
        codes = np.empty((len(columns), len(X)), np.int32)
        for start in range(0, len(X) if len(columns) else 0, BLOCK_ROW_COUNT):
            block = slice(start, start + BLOCK_ROW_COUNT)
            indices = X[block, columns] + (self.offsets + first_indicator)
            codes[:, block] = np.where(np.isnan(indices), NO_INDICATOR, indices).T
        return codes

    def normalise_counts(self, counts: Floats) -> Floats:
        """Convert counts (..., indicator_count) to probabilities that sum to 1 in each column."""
        if not self.indicator_count:
            return counts
        counts = np.maximum(counts, MIN_PROBABILITY)
        column_totals = np.add.reduceat(counts, self.offsets, axis=-1)
        return counts / column_totals.repeat(self.level_counts, axis=-1)


def sum_weights_by_level(values: Floats, weights: Floats, level_count: int) -> Floats:
    """Return the total weight (level_count,) of each level in values (n,), ignoring NaN."""
    is_observed = ~np.isnan(values)
    levels = values[is_observed].astype(np.intp)
    return np.bincount(levels, weights[is_observed], level_count).astype(float)


def compute_ordinal_thresholds(level_weights: Floats) -> Floats:
    """Return the quantiles (levels + 1,) that divide a standard normal in these proportions."""
    cumulative = np.cumsum(np.maximum(level_weights, 1e-9 * level_weights.sum()))
    return np.concatenate([[-np.inf], ndtri(cumulative[:-1] / cumulative[-1]), [np.inf]])


@dataclass(frozen=True)
class CensoringIntervals:
    """The i indicators that each state that a Gaussian variable lies in an interval.

    An ordinal level is such an indicator, and so is a missing value, with infinite bounds. The
    row holds 0 for the censored variable.
    """

    variables: Ints  # (i,), ascending: the Gaussian variable that each indicator censors.
    lower_bounds: Floats  # (i,)
    upper_bounds: Floats  # (i,)

    def compute_truncated_moments(
        self, means: Floats, variances: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Return each indicator's coefficient, E[y] and E[y²], each (..., i), within its interval.

        means and variances (..., d) describe independent Gaussians. The coefficient is the log
        probability of the interval minus the log-density of the placeholder 0.
        """
        mean, variance = means[..., self.variables], variances[..., self.variables]
        sd = np.sqrt(variance)
        a, b = (self.lower_bounds - mean) / sd, (self.upper_bounds - mean) / sd
        is_upper_tail = a > 0  # Reflect these intervals, to avoid cancellation in Φ(b) - Φ(a).
        log_high = log_ndtr(np.where(is_upper_tail, -a, b))
        log_low = log_ndtr(np.where(is_upper_tail, -b, a))
        log_probability = log_high + np.log1p(-np.exp(log_low - log_high))
        density_a, density_b = (
            np.exp(-0.5 * (z * z + np.log(2 * np.pi)) - log_probability) for z in (a, b)
        )
        standard_mean = density_a - density_b
        standard_variance = (
            1
            + np.where(density_a > 0, a, 0) * density_a
            - np.where(density_b > 0, b, 0) * density_b
            - standard_mean**2
        )
        first_moments = mean + sd * standard_mean
        second_moments = variance * standard_variance.clip(0, 1) + first_moments**2
        coefficients = log_probability + 0.5 * (np.log(2 * np.pi * variance) + mean**2 / variance)
        return coefficients, first_moments, second_moments

    def add_expected_moments(
        self, sums: Floats, d: int, counts: Floats, first_moments: Floats, second_moments: Floats
    ) -> None:
        """Add the moments (..., i) of the censored values, times their counts, to sums (..., f)."""
        variables, starts = self._variable_segments
        sums[..., 1 + variables] += np.add.reduceat(counts * first_moments, starts, axis=-1)
        sums[..., 1 + d + variables] += np.add.reduceat(counts * second_moments, starts, axis=-1)

    @cached_property
    def _variable_segments(self) -> tuple[Ints, Ints]:
        """The distinct censored variables, and the index of each one's first indicator."""
        return np.unique(self.variables, return_index=True)
