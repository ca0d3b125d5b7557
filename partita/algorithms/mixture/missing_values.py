"""The E-step of full-covariance Gaussians on incomplete rows (Ghahramani and Jordan, 1994).

For each missing-value pattern, the missing variables are integrated out of the log-density one at
a time. The complete-data E-step runs on the marginal density. The conditional expectations of the
missing variables are then added to the sums, in the reverse order.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from partita.algorithms.kernel import kernel
from partita.algorithms.mixture.features import (
    NO_ARRAY,
    NO_INDICATOR,
    FeatureRows,
    Posterior,
    SufficientStatistics,
    accumulate_e_step,
    allocate_workspace,
    unpack_matrices,
)
from partita.algorithms.run import RunContext
from partita.algorithms.unique_rows import find_unique_rows
from partita.arrays import Floats, Ints, Labels, Mask


class _PatternGroups(NamedTuple):
    """Rows sorted by their g distinct missing-value patterns."""

    order: Ints  # (n,): the original index of each sorted row.
    sorted_rows: FeatureRows
    patterns: Mask  # (g, d): which columns are missing.
    offsets: Ints  # (g + 1,): the index of each pattern's first sorted row, then n.


@dataclass(frozen=True)
class IncompleteRows(FeatureRows):
    """Rows that hold 0 for a missing value. Indicator i marks one in `incomplete_columns[i]`."""

    incomplete_columns: Ints

    @cached_property
    def _pattern_groups(self) -> _PatternGroups:
        is_missing = (self.codes != NO_INDICATOR).T
        first_rows, row_counts, pattern_indices = find_unique_rows(is_missing)
        order = np.argsort(pattern_indices, kind="stable")
        patterns = np.zeros((len(first_rows), len(self.values)), bool)
        patterns[:, self.incomplete_columns] = is_missing[first_rows]
        offsets = np.append(0, np.cumsum(row_counts)).astype(np.int64)
        return _PatternGroups(order, self.take_rows(order, self.weights[order]), patterns, offsets)

    @cached_property
    def _product_indices(self) -> Ints:
        """(d + 1, d + 1): the feature that is the product of two variables; variable 0 is 1."""
        pairs = self.feature_pairs
        return unpack_matrices(
            np.arange(len(pairs), dtype=float), pairs, len(self.values) + 1
        ).astype(np.int64)

    def compute_posterior(
        self, coefficients: Floats, run: RunContext, has_probabilities: bool = True
    ) -> Posterior:
        probabilities, log_densities = super().compute_posterior(
            coefficients, run, has_probabilities
        )
        inverse_order = np.argsort(self._pattern_groups.order)
        return Posterior(probabilities[inverse_order], log_densities[inverse_order])

    def _accumulate_chunk(
        self, coefficients: Floats, is_selected: Mask, start: int, stop: int,
        statistics: SufficientStatistics, posterior_out: Floats,
    ) -> None:  # fmt: skip
        _, sorted_rows, patterns, offsets = self._pattern_groups
        _accumulate_patterns(
            *sorted_rows.kernel_arguments, coefficients, patterns, offsets.clip(start, stop),
            self._product_indices, *statistics, posterior_out, is_selected, NO_ARRAY,
            allocate_workspace(coefficients, stop - start),
        )  # fmt: skip


@kernel
def _accumulate_patterns(
    values: Floats, pairs: Ints, covariates: Floats, codes: Labels, weights: Floats,
    coefficients: Floats, patterns: Mask, offsets: Ints, product_indices: Ints, sums: Floats,
    log_totals: Floats, posterior_out: Floats, is_selected: Mask, masses: Floats, workspace: Floats,
) -> None:  # fmt: skip
    """As `accumulate_e_step`, on rows sorted by their missing-value patterns (g, d).

    offsets (g + 1,) delimit the rows of each pattern, and product_indices is (d + 1, d + 1).
    """
    m, k, f = coefficients.shape
    d, component_count = len(values), m * k
    marginal_coefficients, pattern_sums = np.empty((m * k, f)), np.empty((m * k, f))
    transposed = np.empty((f, component_count))  # Loops over components vectorise in this layout.
    slopes = np.empty((d + 1, d + 1, component_count))
    variances = np.empty((d + 1, component_count))
    flat_sums = sums.reshape(component_count, f)
    for pattern in range(len(patterns)):
        start, stop = offsets[pattern], offsets[pattern + 1]
        if start == stop:
            continue
        _copy_transposed(coefficients.reshape(component_count, f), transposed)
        for j in range(1, d + 1):
            if patterns[pattern, j - 1]:
                _marginalise_variable(transposed, product_indices, j, slopes[j], variances[j])
        _copy_transposed(transposed, marginal_coefficients)
        pattern_sums.fill(0.0)
        accumulate_e_step(
            values, pairs, covariates, codes, weights, marginal_coefficients, is_selected, start,
            stop, pattern_sums, log_totals, posterior_out, masses, workspace,
        )  # fmt: skip
        _copy_transposed(pattern_sums, transposed)
        for j in range(d, 0, -1):
            if patterns[pattern, j - 1]:
                _add_conditional_sums(transposed, product_indices, j, slopes[j], variances[j])
        for c in range(component_count):
            for feature in range(f):
                flat_sums[c, feature] += transposed[feature, c]


@kernel
def _copy_transposed(source: Floats, target: Floats) -> None:
    """Set target (a, b) to the transpose of source (b, a)."""
    for a in range(len(target)):
        for b in range(len(source)):
            target[a, b] = source[b, a]


@kernel
def _marginalise_variable(
    coefficients: Floats, product_indices: Ints, j: int, slopes: Floats, variances: Floats
) -> None:
    """Integrate variable j out of the log-density coefficients (f, c) of c components, in place.

    Fills slopes (d + 1, c) and variances (c,) with its regression on the other variables.
    """
    component_count = len(variances)
    quadratic = coefficients[product_indices[j, j]]
    for c in range(component_count):  # The noise component has no quadratic term, and is skipped.
        variances[c] = -0.5 / quadratic[c] if quadratic[c] < 0 else 0.0
        log_integral = 0.5 * math.log(2 * math.pi * variances[c]) if quadratic[c] < 0 else 0.0
        coefficients[0, c] += log_integral
        quadratic[c] = 0.0
    for u in range(len(product_indices)):
        for c in range(component_count):
            slopes[u, c] = coefficients[product_indices[j, u], c] * variances[c]
    for u in range(len(product_indices)):
        for v in range(u + 1 if u != j else 0):
            target, source = product_indices[u, v], product_indices[j, v]
            factor = 0.5 if u == v else 1.0
            for c in range(component_count):
                coefficients[target, c] += factor * slopes[u, c] * coefficients[source, c]
    for u in range(len(product_indices)):
        coefficients[product_indices[j, u]].fill(0.0)


@kernel
def _add_conditional_sums(
    sums: Floats, product_indices: Ints, j: int, slopes: Floats, variances: Floats
) -> None:
    """Add to sums (f, c) the expected value of each feature that contains missing variable j.

    slopes (d + 1, c) and variances (c,) are from `_marginalise_variable`.
    """
    component_count, variable_count = len(variances), len(product_indices)
    for offset in range(1, variable_count + 1):
        u = (j + offset) % variable_count  # u = j is last: the square needs the cross products.
        target = product_indices[j, u]
        for v in range(variable_count):
            source = product_indices[v, u]
            for c in range(component_count if v != j else 0):
                sums[target, c] += slopes[v, c] * sums[source, c]
    for c in range(component_count):
        sums[product_indices[j, j], c] += variances[c] * sums[0, c]
