"""k-prototypes (Huang, 1998): k-means on numeric columns and k-modes on categorical ones."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from partita.algorithms.kernel import compact_kernel
from partita.algorithms.partition.cluster_sums import compute_cluster_sums
from partita.algorithms.partition.columnwise import (
    SQUARED_LOSS,
    ColumnwiseObjective,
    compute_tile_costs,
    transpose_rows,
)
from partita.algorithms.partition.objective import CentreSolution, sum_by_label
from partita.algorithms.partition.transfers import MAX_COST_RATIO
from partita.algorithms.run import RunContext
from partita.arrays import Floats, Ints, Labels

MAX_TRANSFER_SIZE = 50_000  # n * d * k. On more rows, one row barely shifts a mean.
MAX_TRANSFERS = 100
MIN_REMAINING_FRACTION = 1e-9  # Of a cluster's mass after a transfer, so that none becomes empty.


@dataclass(frozen=True, kw_only=True)
class KPrototypesObjective(ColumnwiseObjective):
    """A row's cost is its squared numeric distance plus `mismatch_cost` per differing category."""

    level_counts: Ints  # (d,); 0 for a numeric column.
    mismatch_cost: float

    @cached_property
    def loss_codes(self) -> Floats:
        return np.where(self.level_counts > 0, self.mismatch_cost, SQUARED_LOSS)

    def compute_centres(self, labels: Labels, centres: Floats, run: RunContext) -> Floats:
        sums = compute_cluster_sums(self.X, self.weights, labels, centres, run)
        prototypes = sums.compute_means()
        counts = np.empty((len(centres), self.level_counts.max() + 1))
        _compute_modes(self.X, self.weights, labels, self.level_counts, counts, prototypes)
        return prototypes

    def optimise_centres(self, centres: Floats, run: RunContext) -> CentreSolution:
        solution = super().optimise_centres(centres, run)
        is_small = self.X.size * len(centres) <= MAX_TRANSFER_SIZE
        if self.is_approximate or not (is_small and solution.converged):
            return solution
        refined = super().optimise_centres(self._transfer_rows(solution.centres, run), run)
        is_better = refined.converged and refined.cost < solution.cost
        return replace(refined, iterations=solution.iterations) if is_better else solution

    def _transfer_rows(self, centres: Floats, run: RunContext) -> Floats:
        """Return the centres after the best single-row transfers (Hartigan, 1975).

        A transfer shifts two means, so it can help even if the row is at its nearest centre.
        """
        labels, weights = self.find_nearest_centres(centres, run).labels, self.weights
        rows, tile = np.arange(len(labels)), transpose_rows(self.X)
        numeric_loss_codes = np.minimum(self.loss_codes, 0.0)
        for _ in range(MAX_TRANSFERS):
            # Entry (c, i) is the mass of cluster c once row i has joined it or left it.
            masses = sum_by_label(labels, weights, len(centres))[:, None]
            new_masses = masses + weights
            new_masses[labels, rows] -= 2 * weights
            is_movable = new_masses[labels, rows] > MIN_REMAINING_FRACTION * masses[labels, 0]
            factors = masses / np.maximum(new_masses, MIN_REMAINING_FRACTION * masses)
            costs = compute_tile_costs(tile, centres, self.loss_codes)
            costs += (factors - 1) * compute_tile_costs(tile, centres, numeric_loss_codes)
            gains = (
                (MAX_COST_RATIO * costs[labels, rows] - costs.min(axis=0)) * weights * is_movable
            )
            row = gains.argmax()
            if gains[row] <= 0:
                break
            labels[row] = costs[:, row].argmin()
            centres = self.compute_centres(labels, centres, run)
        return centres


def estimate_mismatch_cost(X: Floats, weights: Floats, level_counts: Ints) -> float:
    """Return the mean variance of the numeric columns over the mean Gini impurity of the others."""
    total, variances, impurities = weights.sum(), [], []
    for values, level_count in zip(X.T, level_counts, strict=True):
        if level_count:
            proportions = np.bincount(values.astype(int), weights) / total
            impurities.append(1 - np.square(proportions).sum())
        else:
            shifted = values - values[0]
            squares = np.square(shifted - shifted @ weights / total) @ weights
            variances.append(squares / (total - 1 if total >= 2 else total))
    if sum(variances) == 0 or sum(impurities) < 1e-12:
        return 1.0
    return float(np.mean(variances) / np.mean(impurities))


@compact_kernel
def _compute_modes(
    X: Floats, weights: Floats, labels: Labels, level_counts: Ints, counts: Floats, centres: Floats
) -> None:
    """Write each cluster's weighted mode to the categorical columns of `centres` (k, d).

    X is (n, d), and `weights` and `labels` (n,). A tie goes to the level that reached the count
    first, so that the result does not depend on the order of the levels. `counts` is a buffer
    (k, more than any level count).
    """
    for column in range(X.shape[1]):
        level_count = level_counts[column]  # Also the index of each cluster's maximum count.
        for cluster in range(len(centres)):
            for level in range(level_count + 1):
                counts[cluster, level] = 0
        for row in range(len(X) if level_count else 0):
            cluster, level = labels[row], int(X[row, column])
            counts[cluster, level] = count = counts[cluster, level] + weights[row]
            if count > counts[cluster, level_count]:
                counts[cluster, level_count], centres[cluster, column] = count, level
