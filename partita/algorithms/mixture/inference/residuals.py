"""Bivariate residuals: tests of the assumption that columns are independent within a component.

For two categorical columns this is the statistic of Vermunt and Magidson (2005), "Technical Guide
for Latent GOLD 4.0". It is computed from the products of the columns' residuals within each
component, which extends it to numeric columns and to values that are missing at random. The χ²
distribution is conservative for it (Oberski, van Kollenburg and Vermunt, 2013).
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, xlogy

from partita.algorithms.mixture.inference.information import FittedMixture
from partita.algorithms.mixture.model_selection import compute_design_effect
from partita.algorithms.run import RunContext
from partita.arrays import Floats, Ints


class PairResiduals(NamedTuple):
    """Of the pairs of columns that are observed together, by increasing p-value."""

    columns: Ints  # (pairs, 2)
    residuals: Floats
    dfs: Ints
    p_values: Floats


def compute_bivariate_residuals(
    mixture: FittedMixture, X: Floats, level_counts: Ints, expectations: Floats, variances: Floats,
    run: RunContext,
) -> PairResiduals:  # fmt: skip
    """Test each pair of columns of X (n, d), whose numeric columns have a level count of 0.

    expectations (k, r) hold each column's mean or level probabilities, and variances (k, r) each
    numeric column's variance at the same index.
    """
    widths = np.maximum(level_counts, 1)
    columns, offsets = np.arange(len(widths)).repeat(widths), widths.cumsum() - widths
    is_level, levels = (level_counts > 0)[columns], np.arange(len(columns)) - offsets[columns]
    sds = np.sqrt(np.where(is_level, 1.0, variances))
    differences, level_totals = np.zeros((len(columns), len(columns))), np.zeros(len(columns))
    pair_totals = np.zeros((mixture.k, len(widths), len(widths)))
    for rows in mixture.iterate_blocks(run):
        is_observed = ~np.isnan(X[rows].T)
        values, is_present = np.nan_to_num(X[rows].T)[columns], is_observed[columns]
        values[is_level] = (values[is_level] == levels[is_level, None]) & is_present[is_level]
        level_totals += values.sum(axis=1)
        for c in range(mixture.k):
            root_masses = np.sqrt(mixture.probabilities[rows, c] * mixture.weights[rows])
            residuals = (values - expectations[c, :, None]) * (is_present * root_masses)
            differences += residuals @ residuals.T / np.outer(sds[c], sds[c])
            observed_masses = is_observed * root_masses
            pair_totals[c] += observed_masses @ observed_masses.T
    expected = np.full_like(differences, 1e-300)
    for totals, factors in zip(pair_totals, np.where(is_level, expectations, 1.0), strict=True):
        expected += totals[np.ix_(columns, columns)] * np.outer(factors, factors)
    pearson = differences**2 / expected
    # In a cell with a small expected count, the deviance is much closer to χ² than Pearson's term.
    counts = np.maximum(expected + differences, 0)
    deviances = 2 * (xlogy(counts, counts / expected) - counts + expected)
    deviances = np.where(np.outer(is_level, is_level), deviances, pearson)

    observed_counts = np.add.reduceat(level_totals > 0, offsets, dtype=np.int64)
    column_dfs = np.where(level_counts > 0, observed_counts - 1, 1)
    dfs = np.outer(column_dfs, column_dfs) * (pair_totals.sum(axis=0) > 0)
    a, b = np.nonzero(np.triu(dfs, 1))
    design_effect = compute_design_effect(mixture.weights) if mixture.has_sampling_weights else 1.0

    def sum_cells(cells: Floats) -> Floats:
        sums = np.add.reduceat(np.add.reduceat(cells, offsets, axis=0), offsets, axis=1)
        return np.asarray(np.maximum(sums[a, b], 0) / design_effect)

    pair_dfs = dfs[a, b]
    statistics, p_values = sum_cells(pearson) / pair_dfs, chdtrc(pair_dfs, sum_cells(deviances))
    order = np.lexsort((-statistics, p_values))
    pairs = np.column_stack([a, b])
    return PairResiduals(pairs[order], statistics[order], pair_dfs[order], p_values[order])
