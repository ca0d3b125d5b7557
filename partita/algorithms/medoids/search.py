"""The k-medoids search: multi-start on a small sample, then refinement of the best on more rows.

The first start on a small table is PAM, and sampling follows CLARA (Kaufman and Rousseeuw, 1990).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from partita.algorithms.distances import MetricSpace
from partita.algorithms.medoids.swaps import MIN_RELATIVE_IMPROVEMENT, SwapOptimiser
from partita.algorithms.multistart import Round, optimise_starts, run_successive_halving
from partita.algorithms.run import RunContext
from partita.algorithms.sampling import sample_weighted_rows
from partita.algorithms.sweep import DegenerateFit
from partita.arrays import Floats, Ints, Labels

START_SAMPLE_SIZE = 1000  # Starts use this many rows, or five per medoid if that is more.
MAX_SURVIVORS = 5  # The most starts that are refined on more rows.
CENTRAL_ROW_COUNT = 25  # Swap candidates per medoid in the refinement round.
MAX_CENTRAL_FRACTION = 0.1  # Of the rows, as candidates in that round.
MAX_CENTRAL_PASSES = 3


@dataclass(frozen=True)
class MedoidSolution:
    medoids: Ints  # (k,): row indices in the whole table.
    cost: float  # The weighted sum of the distances to the nearest medoids.


@dataclass(frozen=True)
class _SpaceSample:
    """A sample of the table's rows, weighted so that its cost estimates the table's."""

    space: MetricSpace
    weights: Floats  # (m,)
    rows: Ints  # (m,): indices in the whole table, ascending.

    def draw_subsample(self, size: int, rng: np.random.Generator) -> _SpaceSample:
        if self.space.n <= size:
            return self
        indices, weights = sample_weighted_rows(self.weights, size, rng)
        return _SpaceSample(self.space.take(indices), weights, self.rows[indices])

    def build_optimiser(self, k: int, medoids: Ints, run: RunContext) -> SwapOptimiser:
        """Start from `medoids`, which are indices in the whole table and rows of this sample."""
        return SwapOptimiser(self.space, self.weights, k, np.searchsorted(self.rows, medoids), run)

    def get_solution(self, optimiser: SwapOptimiser) -> MedoidSolution:
        return MedoidSolution(self.rows[optimiser.medoids], optimiser.cost)


def fit_kmedoids(
    space: MetricSpace, weights: Floats, k: int, run: RunContext, *, n_starts: int, sample_size: int
) -> MedoidSolution:
    """Return k medoids, ascending. With at most `sample_size` rows, no swap lowers their cost."""
    run = run.branch("medoids", k)
    all_rows = _SpaceSample(space, weights, np.arange(space.n))
    large = all_rows.draw_subsample(sample_size, run.make_rng("searched"))
    small = large.draw_subsample(max(START_SAMPLE_SIZE, 5 * k), run.make_rng("few"))
    if small.space.n <= START_SAMPLE_SIZE:
        small = replace(small, space=small.space.precompute_distances(run))

    def optimise_start(start: int) -> MedoidSolution:
        if start == 0 and space.n <= START_SAMPLE_SIZE:
            return _run_pam(small, k, run)
        order = run.make_rng("start", start).permutation(small.space.n)
        optimiser = small.build_optimiser(k, small.rows[order[:k]], run)
        optimiser.swap_until_converged(order)
        return small.get_solution(optimiser)

    def swap_central_rows(solution: MedoidSolution) -> MedoidSolution:
        optimiser = large.build_optimiser(k, solution.medoids, run)
        count = int(np.clip(MAX_CENTRAL_FRACTION * large.space.n / k, 2, CENTRAL_ROW_COUNT))
        for _ in range(MAX_CENTRAL_PASSES):
            if not optimiser.swap_until_converged(optimiser.find_central_rows(count)):
                break
        return large.get_solution(optimiser)

    def swap_all_rows(solution: MedoidSolution) -> MedoidSolution:
        optimiser = large.build_optimiser(k, solution.medoids, run)
        optimiser.swap_until_converged(optimiser.find_central_rows(large.space.n))
        return large.get_solution(optimiser)

    def generate_rounds() -> Iterator[Round[MedoidSolution]]:
        # The survivors together take about as long as the last round.
        survivor_count = int(
            np.clip(large.space.n // (3 * k * CENTRAL_ROW_COUNT), 1, MAX_SURVIVORS)
        )
        yield Round(
            lambda _: optimise_starts(run, range(n_starts), optimise_start, MedoidSolution),
            survivor_count,
            _drop_equal_costs,
        )
        if small.space.n < large.space.n:
            yield Round(lambda survivors: run.map(swap_central_rows, survivors))
            yield Round(lambda survivors: run.map(swap_all_rows, survivors))

    best = run_successive_halving(generate_rounds())[0]
    return _evaluate_on_all_rows(space, weights, k, best.medoids, run)


def assign_to_medoids(space: MetricSpace, medoids: Ints, run: RunContext) -> Labels:
    """Label each row of `space` with the nearest of `medoids` (k,)."""
    labels = space.find_nearest(space.take(medoids), run).rows.astype(np.int32)
    labels[medoids] = np.arange(len(medoids))  # With missing values, two can be at distance 0.
    return labels


def _drop_equal_costs(solutions: list[MedoidSolution]) -> Iterator[MedoidSolution]:
    """Yield the `solutions`, which are sorted by cost, without those that tie with the previous."""
    previous_cost = -np.inf
    for solution in solutions:
        if solution.cost - previous_cost > MIN_RELATIVE_IMPROVEMENT * solution.cost:
            yield solution
        previous_cost = solution.cost


def _run_pam(sample: _SpaceSample, k: int, run: RunContext) -> MedoidSolution:
    """Run BUILD and SWAP: from the best single medoid, always make the best addition or swap."""
    medoids = sample.rows[:1]
    for medoid_count in (1, k):
        optimiser = sample.build_optimiser(medoid_count, medoids, run)
        optimiser.make_best_swaps()
        medoids = sample.rows[optimiser.medoids]
    return sample.get_solution(optimiser)


def _evaluate_on_all_rows(
    space: MetricSpace, weights: Floats, k: int, medoids: Ints, run: RunContext
) -> MedoidSolution:
    """Compute the cost on all rows. If there are fewer than k `medoids`, add the farthest rows."""
    distances = space.find_nearest(space.take(medoids), run).distances
    while len(medoids) < k:
        if not distances.any():
            raise DegenerateFit(f"k is {k}, but the number of distinct rows is {len(medoids)}")
        medoids = np.append(medoids, (weights * distances).argmax())
        to_added = space.take(medoids[-1:]).compute_distances(space, run)[0]
        np.minimum(distances, to_added, out=distances)
    return MedoidSolution(np.sort(medoids), float(weights @ distances))
