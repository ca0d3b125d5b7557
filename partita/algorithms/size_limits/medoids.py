"""k-medoids with size limits, which is the capacitated p-median problem with unit demands.

It alternates between the optimal assignment and the best medoid of each cluster (Mulvey and Beck,
1984), from several starts on a sample, and refines the best on more rows.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from partita.algorithms.distances import MetricSpace
from partita.algorithms.medoids.search import MedoidSolution, assign_to_medoids, fit_kmedoids
from partita.algorithms.multistart import optimise_starts, select_best
from partita.algorithms.partition.objective import build_too_few_rows_error
from partita.algorithms.run import RunContext
from partita.algorithms.sampling import sample_uniform_rows
from partita.algorithms.size_limits.assignment import (
    SizeLimits,
    assign_within_limits,
)
from partita.algorithms.size_limits.relocation import PricedOptimum, relocate_by_price
from partita.algorithms.sweep import DegenerateFit
from partita.arrays import Floats, Ints

type _Optimum = PricedOptimum[MedoidSolution]

MIN_START_ROWS, START_ROWS_PER_MEDOID = 2000, 20
MAX_PRECOMPUTED_ROWS = 2500
MAX_FAILED_MOVES = 10
MAX_CANDIDATES = 256  # For a cluster's next medoid: the rows that are nearest to its current one.
MIN_RELATIVE_IMPROVEMENT = 1e-12


@dataclass(frozen=True)
class SizeLimitedSpace:
    """Rows with their `weights` (n,). Medoids are indices in `space`."""

    space: MetricSpace
    weights: Floats
    limits: SizeLimits

    def compute_weighted_costs(self, medoids: Ints, run: RunContext) -> Floats:
        """Return the weighted distances (n, k). A medoid can only be in its own cluster."""
        costs = self.space.compute_distances(self.space.take(medoids), run)
        costs *= self.weights[:, None]
        costs[medoids] = np.where(np.eye(len(medoids), dtype=bool), 0.0, np.inf)
        return costs

    def assign_rows(self, medoids: Ints, run: RunContext, prices: Floats | None = None) -> _Optimum:
        """Return the optimal assignment to `medoids` (k,), and its cost."""
        costs = self.compute_weighted_costs(medoids, run)
        assignment = assign_within_limits(costs, self.limits, run, prices)
        cost = float(costs[np.arange(len(costs)), assignment.labels].sum())
        return PricedOptimum(MedoidSolution(medoids, cost), assignment)

    def optimise_medoids(self, medoids: Ints, run: RunContext) -> _Optimum:
        """Alternate from `medoids` (k,) until no cluster has a better medoid."""
        optimum, labels = self.assign_rows(medoids, run), None
        while True:
            previous_labels, labels = labels, optimum.assignment.labels
            updated = medoids.copy()
            stale_clusters = np.arange(len(medoids))
            if previous_labels is not None:
                has_moved = labels != previous_labels
                stale_clusters = np.union1d(labels[has_moved], previous_labels[has_moved])
            for cluster in stale_clusters:
                rows = np.flatnonzero(labels == cluster)
                updated[cluster] = self._find_medoid(rows, medoids[cluster], run)
            if np.array_equal(updated, medoids):
                return optimum
            medoids, optimum = updated, self.assign_rows(updated, run, optimum.assignment.prices)

    def _find_medoid(self, rows: Ints, medoid: int, run: RunContext) -> int:
        """Return the best medoid among `rows`, which is `medoid` unless another costs less."""
        members, weights = self.space.take(rows), self.weights[rows]
        candidates = np.concatenate([[medoid], rows])
        if len(rows) > MAX_CANDIDATES:
            distances = self.space.take(candidates[:1]).compute_distances(members, run)[0]
            nearest = np.argpartition(distances, MAX_CANDIDATES)[:MAX_CANDIDATES]
            candidates = np.concatenate([[medoid], rows[nearest]])
        costs = self.space.take(candidates).compute_distances(members, run) @ weights
        costs[0] *= 1 - MIN_RELATIVE_IMPROVEMENT
        return int(candidates[costs.argmin()])

    def take_rows(self, rows: Ints, run: RunContext) -> SizeLimitedSpace:
        """Return the problem on `rows`, with stored distances if they are few."""
        space = self.space.take(rows)
        if space.n <= MAX_PRECOMPUTED_ROWS:
            space = space.precompute_distances(run)
        return SizeLimitedSpace(space, self.weights[rows], self.limits)


def fit_size_limited_medoids(
    problem: SizeLimitedSpace, k: int, run: RunContext, *, n_starts: int, sample_size: int
) -> MedoidSolution:
    """Return k medoids, ascending. The first start is the solution without the limits."""
    space, initial_medoids = problem.space, np.empty(0, np.int64)
    with suppress(DegenerateFit):  # The limits may divide equal rows.
        unlimited = fit_kmedoids(
            space, problem.weights, k, run, n_starts=n_starts, sample_size=sample_size
        )
        initial_medoids = unlimited.medoids
        if problem.limits.are_met_by(assign_to_medoids(space, initial_medoids, run), k):
            return unlimited
    if k > space.n:
        raise build_too_few_rows_error(k)
    run = run.branch("size limits", k)
    large_rows = sample_uniform_rows(space.n, sample_size, run.make_rng("large"))
    start_size = max(MIN_START_ROWS, START_ROWS_PER_MEDOID * k)
    small_rows = large_rows[sample_uniform_rows(len(large_rows), start_size, run.make_rng("small"))]
    large_rows, small_rows = (
        np.union1d(each, initial_medoids) for each in (large_rows, small_rows)
    )
    small = problem.take_rows(small_rows, run)

    def move_medoid(best: _Optimum, cluster: int, row: int) -> _Optimum:
        medoids = best.solution.medoids.copy()
        if row in medoids:
            return best
        medoids[cluster] = row
        return small.optimise_medoids(medoids, run)

    def optimise_start(start: int) -> MedoidSolution:
        rng = run.make_rng("start", start)
        keys = rng.random(len(small_rows))
        keys[small_rows.searchsorted(initial_medoids)] -= start == 0
        optimum = small.optimise_medoids(np.argsort(keys)[:k], run)
        return relocate_by_price(optimum, move_medoid, MAX_FAILED_MOVES, rng).solution

    [best] = select_best(optimise_starts(run, range(n_starts), optimise_start, MedoidSolution), 1)
    medoids = small_rows[best.medoids]
    if len(small_rows) < len(large_rows):
        large = problem.take_rows(large_rows, run)
        refined = large.optimise_medoids(large_rows.searchsorted(medoids), run)
        medoids = large_rows[refined.solution.medoids]
    return problem.assign_rows(np.sort(medoids), run).solution
