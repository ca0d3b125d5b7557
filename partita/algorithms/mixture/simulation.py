"""Draw rows from a fitted mixture, given each row's component. Missing values stay missing."""

from dataclasses import replace

import numpy as np

from partita.algorithms.mixture.encoding import CensoringIntervals, LevelEncoding
from partita.algorithms.mixture.features import NO_INDICATOR, FeatureRows
from partita.algorithms.mixture.gaussian_encoding import GaussianEncoding
from partita.arrays import Floats, Ints, Labels


def draw_categories(cumulative: Floats, rng: np.random.Generator) -> Ints:
    """Draw an index (n,) from each column of the cumulative probabilities (count, n)."""
    return np.asarray((cumulative[:-1] < rng.random(cumulative.shape[1])).sum(axis=0))


def draw_level_codes(
    codes: Labels, levels: LevelEncoding, probabilities: Floats, labels: Ints,
    rng: np.random.Generator, first_indicator: int = 0,
) -> Labels:  # fmt: skip
    """Return codes (c, n) drawn from probabilities (k, levels), missing where `codes` are."""
    drawn = np.empty_like(codes)
    for column, (start, count) in enumerate(zip(levels.offsets, levels.level_counts, strict=True)):
        cumulative = probabilities[:, start : start + count].cumsum(axis=1).T
        drawn[column] = first_indicator + start + draw_categories(cumulative[:, labels], rng)
    drawn[codes == NO_INDICATOR] = NO_INDICATOR
    return drawn


def draw_gaussian_rows(
    encoding: GaussianEncoding, rows: FeatureRows, intervals: CensoringIntervals, means: Floats,
    covariances: Floats, probabilities: Floats, labels: Ints, rng: np.random.Generator,
) -> FeatureRows:  # fmt: skip
    """Return `rows` with new values and codes, for the arrays of `GaussianParams`."""
    values = _draw_gaussian_values(encoding, means, covariances, labels, rows.values, rng)
    if not len(rows.codes):
        return replace(rows, values=values)
    codes = rows.codes.copy()
    censored_codes, nominal_codes = np.split(codes, [len(codes) - len(encoding.nominal_columns)])
    _censor_values(values, censored_codes, intervals)
    nominal_codes[:] = draw_level_codes(
        nominal_codes, encoding.levels, probabilities, labels, rng, len(intervals.variables)
    )
    return replace(rows, values=values, codes=codes)


def _draw_gaussian_values(
    encoding: GaussianEncoding, means: Floats, covariances: Floats, labels: Ints,
    observed_values: Floats, rng: np.random.Generator,
) -> Floats:  # fmt: skip
    """Return values (d, n) from means (k, d) and packed covariances (k, p).

    The label k is noise, which is uniform in a box at the midrange of `observed_values` (d, n).
    """
    d, n = observed_values.shape
    points = rng.standard_normal((n, d))
    if encoding.has_full_covariance:
        factors = np.linalg.cholesky(encoding.unpack_covariances(covariances))
        for component, (mean, factor) in enumerate(zip(means, factors, strict=True)):
            indices = np.flatnonzero(labels == component)
            points[indices] = points.take(indices, axis=0) @ factor.T + mean
    else:
        points *= np.sqrt(covariances).take(labels, axis=0, mode="clip")
        points += means.take(labels, axis=0, mode="clip")
    if encoding.noise_log_extents is not None:
        is_noise = labels == len(means)
        centre = (observed_values.min(axis=1) + observed_values.max(axis=1)) / 2
        offsets = rng.uniform(-0.5, 0.5, (is_noise.sum(), d))
        points[is_noise] = centre + offsets * np.exp(encoding.noise_log_extents)
    return np.ascontiguousarray(points.T)


def _censor_values(values: Floats, codes: Labels, intervals: CensoringIntervals) -> None:
    """Censor values (d, n) as `encode_rows` does, and update the ordinal `codes`, in place."""
    for column_codes, variable in zip(codes, np.unique(intervals.variables), strict=True):
        *level_indicators, missing_indicator = np.flatnonzero(intervals.variables == variable)
        is_observed = column_codes != missing_indicator
        if level_indicators:
            drawn_levels = intervals.upper_bounds[level_indicators].searchsorted(values[variable])
            column_codes[is_observed] = level_indicators[0] + drawn_levels[is_observed]
        values[variable, column_codes != NO_INDICATOR] = 0.0
