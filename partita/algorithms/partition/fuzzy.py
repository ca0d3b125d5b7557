"""Fuzzy c-means (Bezdek, 1981): minimise the sum of membership^m × squared distance.

The fixed-point iteration converges slowly, so it is accelerated with SQUAREM.
"""

import math
from dataclasses import dataclass

import numpy as np

from partita.algorithms.kernel import kernel
from partita.algorithms.partition.cluster_sums import compute_cluster_sums
from partita.algorithms.partition.columnwise import (
    add_tile_costs,
    compute_tile_costs,
    transpose_rows,
)
from partita.algorithms.partition.kmeans import KMeansObjective, fit_kmeans
from partita.algorithms.partition.objective import CentreSolution, get_block_size
from partita.algorithms.run import RunContext
from partita.algorithms.sampling import sample_weighted_rows
from partita.algorithms.squarem import (
    INITIAL_MAX_STEP_LENGTH,
    extrapolate_states,
    update_max_step_lengths,
)
from partita.algorithms.unique_rows import find_first_unique_rows
from partita.arrays import Floats

TOLERANCE = 1e-10  # The relative decrease in cost at convergence.
APPROXIMATE_TOLERANCE = 1e-6
PILOT_SAMPLE_SIZE = 1000  # The pilot is the k-means fit of `estimate_fuzziness`.
PILOT_ROWS_PER_CLUSTER = 10
MAX_PILOT_K = 8
TILE_SIZE = 256  # Rows processed at once, so that their memberships stay in the CPU cache.


@dataclass(frozen=True, kw_only=True)
class FuzzyObjective(KMeansObjective):
    """Every row has a degree of membership in every cluster."""

    fuzziness: float  # The exponent m.

    def optimise_centres(self, centres: Floats, run: RunContext) -> CentreSolution:
        centres, assignment = self.relocate_empty_clusters(centres, run)
        if assignment.costs.min() == 0:  # A centre that equals a row is slow to move away from it.
            sums = compute_cluster_sums(self.X, self.weights, assignment.labels, centres, run)
            centres = sums.compute_means()
        tolerance = APPROXIMATE_TOLERANCE if self.is_approximate else TOLERANCE
        cost, first = self._update_centres(centres, run)
        iterations, max_step_length = 1, np.asarray(INITIAL_MAX_STEP_LENGTH)
        while iterations < self.max_iter:
            first_cost, second = self._update_centres(first, run)
            iterations += 1
            if cost - first_cost <= tolerance * first_cost:
                return CentreSolution(first, first_cost, iterations, converged=True)
            state, step_length = extrapolate_states(
                centres.ravel(), first.ravel(), second.ravel(), max_step_length
            )
            centres, cost, first = first, first_cost, second
            if iterations < self.max_iter:
                proposal = state.reshape(centres.shape)
                proposal_cost, updated = self._update_centres(proposal, run)
                iterations += 1
                if is_accepted := proposal_cost < cost:
                    centres, cost, first = proposal, proposal_cost, updated
                max_step_length = update_max_step_lengths(max_step_length, step_length, is_accepted)
        return CentreSolution(centres, cost, iterations, converged=False)

    def compute_memberships(self, centres: Floats, run: RunContext) -> Floats:
        """Return the memberships (n, k). Each row sums to 1."""
        memberships = np.empty((len(self.X), len(centres)))

        def compute_block(start: int, stop: int) -> None:
            tile = transpose_rows(self.X[start:stop])
            squared_distances = compute_tile_costs(tile, centres, self._loss_codes)
            memberships[start:stop] = _compute_memberships(squared_distances, self.fuzziness)[0].T

        run.map_blocks(compute_block, len(self.X), 8 * TILE_SIZE)
        return memberships

    def _update_centres(self, centres: Floats, run: RunContext) -> tuple[float, Floats]:
        """Return the cost at `centres` (k, d), and the centres after one fixed-point step."""
        X, weights = self.X, self.weights

        def sum_block(start: int, stop: int) -> Floats:
            return _compute_fuzzy_sums(
                X[start:stop], weights[start:stop], centres, self._loss_codes, self.fuzziness
            )

        block_size = max(get_block_size(X) // 4, 16 * len(centres))
        first_block, *other_blocks = run.map_blocks(sum_block, len(X), block_size)
        sums = sum(other_blocks, first_block)
        masses = np.maximum(sums[:, -2:-1], np.finfo(float).tiny)
        return float(sums[:, -1].sum()), centres + sums[:, :-2] / masses


def estimate_fuzziness(X: Floats, weights: Floats, run: RunContext) -> float:
    """Return 2, or a lower fuzziness if at 2 the centres could collapse onto each other.

    Coincident centres are a stable fixed point if 1 / (m − 1) < 1 / (2λ) − 1, where λ is the top
    eigenvalue of the second moment of the rows' directions from their mean (Yu, Cheng and Huang,
    2004). Directions are taken within k-means clusters, so that a few distant groups cannot mask
    the collapse of close ones. 1 / (m − 1) is rounded up to an integer, which is faster to apply.
    """
    if X.shape[1] <= 4:  # λ is at least 1 / d.
        return 2.0
    rows, weights = sample_weighted_rows(weights, PILOT_SAMPLE_SIZE, run.make_rng("fuzziness"))
    X = X[rows]
    max_k = min(max(len(X) // PILOT_ROWS_PER_CLUSTER, 1), MAX_PILOT_K)
    k = len(find_first_unique_rows(X, max_count=max_k))
    pilot = fit_kmeans(X, weights, k, run.branch("fuzziness"), n_starts=1)
    residuals = X - pilot.centres[pilot.labels]
    norms = np.linalg.norm(residuals, axis=1)
    if not (is_used := norms > 0).any():
        return 2.0
    scales = np.sqrt(weights[is_used] / weights[is_used].sum()) / norms[is_used]
    directions = residuals[is_used] * scales[:, None]
    directions = directions.T if len(directions) < X.shape[1] else directions  # The smaller Gram.
    top_eigenvalue = np.linalg.eigvalsh(directions.T @ directions)[-1]
    return 1 + 1 / max(1, math.ceil(0.5 / top_eigenvalue - 1))


@kernel
def _raise_to_power(values: Floats, exponent: float) -> None:
    """Raise `values` (m,) in place. An integer exponent uses vectorised repeated squaring."""
    remaining = round(exponent)
    if remaining < 1 or abs(exponent - remaining) > 1e-12 * exponent:
        for index in range(len(values)):
            values[index] **= exponent
    elif remaining > 1:
        squares, remaining = values.copy(), remaining - 1
        while remaining:
            for index in range(len(values)):
                square = squares[index]
                values[index] *= square if remaining & 1 else 1.0
                squares[index] = square * square
            remaining >>= 1


@kernel
def _compute_memberships(squared_distances: Floats, fuzziness: float) -> tuple[Floats, Floats]:
    """Return the memberships u (k, m) for `squared_distances` (k, m), and u ** fuzziness (k, m).

    The power is taken of ratios to each row's minimum distance, so it cannot overflow.
    """
    k, size = squared_distances.shape
    minima, totals = np.full(size, np.inf), np.zeros(size)
    memberships, powers = np.empty((k, size)), np.empty((k, size))
    for cluster in range(k):
        for index in range(size):
            square = squared_distances[cluster, index]
            minima[index] = square if square < minima[index] else minima[index]
    for cluster in range(k):
        for index in range(size):
            square = squared_distances[cluster, index]
            ratio = minima[index] / square if square > 0 else 1.0
            memberships[cluster, index] = powers[cluster, index] = ratio
    _raise_to_power(memberships.ravel(), 1 / (fuzziness - 1))
    for cluster in range(k):
        for index in range(size):
            totals[index] += memberships[cluster, index]
    for index in range(size):
        totals[index] = 1 / totals[index]
    # u ** (m − 1) is the ratio times the maximum membership ** (m − 1): one power per row.
    row_factors = totals.copy()
    _raise_to_power(row_factors, fuzziness - 1)
    for cluster in range(k):
        for index in range(size):
            memberships[cluster, index] *= totals[index]
            powers[cluster, index] *= memberships[cluster, index] * row_factors[index]
    return memberships, powers


@kernel
def _compute_fuzzy_sums(
    X: Floats, weights: Floats, centres: Floats, loss_codes: Floats, fuzziness: float
) -> Floats:
    """Sum over the rows of X (m, d), each weighted by `weights` (m,) × membership^fuzziness.

    Returns (k, d + 2): for each of `centres` (k, d), the offsets to the rows, the mass, the cost.
    """
    k, d = centres.shape
    sums = np.zeros((k, d + 2))
    for start in range(0, len(X), TILE_SIZE):
        size, tile_weights = min(TILE_SIZE, len(X) - start), weights[start:]
        tile, squared_distances = np.empty((d, size)), np.zeros((k, size))
        for index in range(size):
            for column in range(d):
                tile[column, index] = X[np.uint64(start + index), column]
        add_tile_costs(tile, centres, loss_codes, squared_distances)
        _, factors = _compute_memberships(squared_distances, fuzziness)
        for cluster in range(k):
            mass, cost = 0.0, 0.0
            for index in range(size):
                factors[cluster, index] = factor = factors[cluster, index] * tile_weights[index]
                mass += factor
                cost += factor * squared_distances[cluster, index]
            sums[cluster, d] += mass
            sums[cluster, d + 1] += cost
            for column in range(d):
                value, offset = centres[cluster, column], 0.0
                for index in range(size):
                    offset += factors[cluster, index] * (tile[column, index] - value)
                sums[cluster, column] += offset
    return sums
