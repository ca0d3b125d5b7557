"""k-means with size limits (Bradley, Bennett and Demiriz, 2000).

Lloyd's algorithm alternates between the means and the optimal assignment within the limits.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import ClassVar, Self

import numpy as np

from partita.algorithms.kernel import kernel
from partita.algorithms.multistart import select_best
from partita.algorithms.partition.cluster_sums import compute_cluster_sums
from partita.algorithms.partition.kmeans import KMeansObjective
from partita.algorithms.partition.lloyd_kernels import MIN_MEAN_NORM
from partita.algorithms.partition.nearest import assign_rows
from partita.algorithms.partition.objective import CentreSolution
from partita.algorithms.run import RunContext
from partita.algorithms.size_limits.assignment import SizeLimits, assign_within_limits
from partita.algorithms.size_limits.relocation import PricedOptimum, relocate_by_price
from partita.algorithms.sweep import DegenerateFit
from partita.arrays import Floats, Labels

type _Optimum = PricedOptimum[CentreSolution]

MAX_FAILED_MOVES = 8
PRODUCTS_PER_BLOCK = 2**20


@dataclass(frozen=True, kw_only=True)
class SizeLimitedObjective(KMeansObjective):
    """Every optimisation applies `limits`, but `find_nearest_centres` does not."""

    limits: SizeLimits

    final_selection_rows: ClassVar[int] = 20_000  # No bounds skip rows, so large rounds are costly.
    requires_uniform_samples: ClassVar[bool] = True

    @classmethod
    def from_objective(cls, objective: KMeansObjective, limits: SizeLimits) -> Self:
        """Return `objective` with `limits`."""
        options = {field.name: getattr(objective, field.name) for field in fields(objective)}
        return cls(**options, limits=limits)

    def compute_weighted_costs(self, centres: Floats, run: RunContext) -> Floats:
        """Return each row's weight times its squared distance (n, k) to `centres` (k, d)."""
        costs = np.empty((len(self.X), len(centres)))
        transposed_centres = np.array(centres.T, float, order="C")

        def fill_block(start: int, stop: int) -> None:
            X, weights = np.asarray(self.X[start:stop], float), self.weights[start:stop]
            _fill_weighted_costs(X, weights, transposed_centres, costs[start:stop])

        run.map_blocks(fill_block, len(costs), 1 + PRODUCTS_PER_BLOCK // centres.size)
        return costs

    def relies_on_exchanges(self, k: int) -> bool:
        return True

    def exchange_clusters(self, centres: Floats, run: RunContext) -> CentreSolution | None:
        """Move a centre from a cluster of low price to one of high price, while that helps."""
        if not self.is_approximate:
            return None

        def move_centre(best: _Optimum, source: int, row: int) -> _Optimum:
            centres = best.solution.centres.copy()
            centres[source] = self.X[row]
            return self._run_lloyd(centres, run)

        start, rng = self._run_lloyd(centres, run), run.make_rng("exchange")
        max_failures = min(MAX_FAILED_MOVES, len(centres) // 2)
        return relocate_by_price(start, move_centre, max_failures, rng).solution

    def optimise_centres(self, centres: Floats, run: RunContext) -> CentreSolution:
        return self._run_lloyd(centres, run).solution

    def _run_lloyd(self, centres: Floats, run: RunContext) -> _Optimum:
        means = centres = np.asarray(centres, float)
        prices, cost = None, np.inf
        use_momentum, momentum_steps = self.algorithm == "auto", 0
        for iteration in range(1, self.max_iter + 1):
            costs = self.compute_weighted_costs(centres, run)
            labels, prices = assignment = assign_within_limits(costs, self.limits, run, prices)
            del costs  # So that two matrices are never held at once.
            previous_means, previous_cost = means, cost
            means, cost = self._compute_means(labels, len(centres), run)
            if cost >= previous_cost and not momentum_steps:
                solution = CentreSolution(previous_means, previous_cost, iteration, converged=True)
                return PricedOptimum(solution, assignment)
            if cost <= previous_cost and self.is_negligible(previous_cost - cost, cost):
                if self.is_approximate:
                    solution = CentreSolution(means, cost, iteration, converged=True)
                    return PricedOptimum(solution, assignment)
                use_momentum = False
            is_improving = use_momentum and cost < previous_cost < np.inf
            momentum_steps = momentum_steps + 1 if is_improving else 0
            centres = means + momentum_steps / (momentum_steps + 3) * (means - previous_means)
        return PricedOptimum(CentreSolution(means, cost, self.max_iter, False), assignment)

    def _compute_means(self, labels: Labels, k: int, run: RunContext) -> tuple[Floats, float]:
        """Return the centres (k, d) of `labels` (n,) and their cost, which depend on no others."""
        members = np.empty(k, np.int64)
        members[labels] = np.arange(len(labels))
        anchors = self.X[members].astype(float)
        sums = compute_cluster_sums(self.X, self.weights, labels, anchors, run)
        shifts = sums.offsets / sums.masses[:, None]
        means, cost = anchors + shifts, sums.squares.sum() - np.vdot(shifts, sums.offsets)
        if self.is_spherical:
            norms = np.linalg.norm(means, axis=1, keepdims=True)
            cost += sums.masses @ np.square(1 - norms[:, 0])
            means = np.divide(means, norms, out=anchors, where=norms > MIN_MEAN_NORM)
        return means, max(float(cost), 0.0)


def search_within_limits(
    objective: KMeansObjective,
    limits: SizeLimits,
    search: Callable[[KMeansObjective], CentreSolution],
    run: RunContext,
) -> CentreSolution:
    """Run `search` without the limits and, unless its solution meets them, with them.

    The first solution is also a start, because the uniform samples of the second search can omit a
    small, distant group.
    """
    limited = SizeLimitedObjective.from_objective(objective, limits)
    try:
        unlimited = search(objective)
    except DegenerateFit:  # The limits may divide equal rows.
        return search(limited)
    labels = objective.find_nearest_centres(unlimited.centres, run).labels
    if limits.are_met_by(labels, len(unlimited.centres)):
        return unlimited
    return select_best([search(limited), limited.optimise_centres(unlimited.centres, run)], 1)[0]


def assign_at_prices(X: Floats, centres: Floats, prices: Floats, run: RunContext) -> Labels:
    """Label X (n, d) by the lowest sum of `prices` (k,) and squared distance to `centres` (k, d).

    That is the nearest centre, if the centres have one more coordinate that is the price's root.
    """
    lifted_centres = np.column_stack([centres, np.sqrt(prices - prices.min())])
    origin = np.append(centres.mean(axis=0), 0.0)
    return assign_rows(np.pad(X, ((0, 0), (0, 1))), lifted_centres, origin, run).labels


@kernel
def _fill_weighted_costs(X: Floats, weights: Floats, centres: Floats, costs: Floats) -> None:
    """Fill `costs` (n, k) with `weights` (n,) times the squared distances to `centres` (d, k)."""
    d, k = centres.shape
    for row in range(len(X)):
        weight = weights[row]
        for cluster in range(k):
            costs[row, cluster] = 0.0
        for column in range(d):
            x = X[row, column]
            for cluster in range(k):
                costs[row, cluster] += weight * (x - centres[column, cluster]) ** 2
