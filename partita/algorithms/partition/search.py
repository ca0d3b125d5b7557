"""The search for k centres: successive halving (Jamieson and Talwalkar, 2016) on growing coresets.

The first rounds also relocate centres of the best solution. Only the winner is optimised to
convergence on all rows.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from partita.algorithms.multistart import (
    Round,
    optimise_starts,
    run_successive_halving,
    select_best,
)
from partita.algorithms.partition.coreset import CoresetSampler, get_seeding_sample_size
from partita.algorithms.partition.objective import CentreSolution, Objective
from partita.algorithms.partition.relocation import (
    RelocationBudget,
    relocate_centres,
    relocate_to_farthest_row,
)
from partita.algorithms.partition.seeding import select_kmeans_plusplus_seeds
from partita.algorithms.run import RunContext
from partita.arrays import Floats

SAMPLE_GROWTH_FACTOR = 4
MOVE_COUNT, REDUCED_MOVE_COUNT = 5, 3  # Centres relocated at once; fewer in costly later rounds.
MAX_RETRIES = 8
MAX_SMALL_MODEL_SIZE = 200  # k * d. Up to this, relocation is cheap enough to be thorough.
MIN_RELOCATION_GAIN = 1e-3  # Relative to the cost after exchanges.
MAX_START_STEPS = 4  # Iterations that rank the starts, if the search relies on exchanges.
MAX_SETTLED_STEPS = 2  # A solution that converged in so few iterations skips the larger coresets.
MAX_STANDARD_ERRORS = 2.0  # By which a survivor's cost may exceed the best.
MIN_RELATIVE_DIFFERENCE = 0.03  # Of the row costs of two solutions that count as distinct.
MAX_PARALLEL_START_ROWS = 450_000
MIN_PARALLEL_START_WORK = 100_000  # n * d * k. Below this, threads cost more than they save.


def search_centres(
    objective: Objective,
    k: int,
    n_starts: int,
    run: RunContext,
    initial_centres: Sequence[Floats] | None = None,
    *,
    relocate: bool = True,
) -> CentreSolution:
    """Return the best solution from `n_starts` starts: `initial_centres`, or else k-means++."""
    if k == 1:
        return objective.optimise_centres(objective.X[:1].copy(), run)
    n = len(objective.X)
    sampler = CoresetSampler(objective, k, run)
    starts = [
        CentreSolution(centres, np.inf, iterations=0, converged=False)
        for centres in initial_centres or draw_kmeans_plusplus_starts(sampler, k, n_starts, run)
    ]

    sizes = sampler.list_sizes(2 * get_seeding_sample_size(k), SAMPLE_GROWTH_FACTOR)
    relies_on_exchanges = relocate and objective.relies_on_exchanges(k)
    # Retries tell similar optima apart, so they use all rows if an early round has them.
    retry_round = 1 if len(sizes) == 2 else 0
    # If it relies on exchanges, relocation continues only if it beats them in the first round.
    has_only_exchanges = False

    def build_round(index: int, size: int) -> Round[CentreSolution]:
        get_coreset = cache(lambda: replace(sampler.draw_coreset(size), is_approximate=True))

        def optimise(survivors: list[CentreSolution]) -> list[CentreSolution]:
            nonlocal has_only_exchanges
            is_undecided = index == 2 and len(survivors) > 2 and 8 * size < n
            relocates = relocate and (index < 2 or is_undecided)
            if len(survivors) == 1 and index:
                if not relocates and (size == n or survivors[0].iterations <= MAX_SETTLED_STEPS):
                    return survivors  # This round would save the final optimisation no work.
                if relocates and has_only_exchanges:
                    best = survivors[0]
                    return [
                        get_coreset().exchange_clusters(best.centres, run.branch(index)) or best
                    ]
            coreset, survivors = get_coreset(), survivors or starts
            start_objective = coreset
            if index == 0 and relies_on_exchanges:
                start_objective = replace(coreset, max_iter=min(coreset.max_iter, MAX_START_STEPS))
            centres = [each.centres for each in survivors]
            solutions = optimise_each_start(start_objective, centres, run)
            if relocates:
                budget = _get_relocation_budget(solutions[0].centres, index, retry_round)
                exchanged, relocated = _relocate(coreset, solutions[0], budget, run.branch(index))
                solutions += [exchanged, *relocated] if exchanged else relocated
                if exchanged and index == 0 and relies_on_exchanges:
                    min_cost = exchanged.cost * (1 - MIN_RELOCATION_GAIN)
                    has_only_exchanges = all(each.cost > min_cost for each in relocated)
            if index == 0 and n_starts > 1:
                solutions += relocate_to_farthest_row(coreset, select_best(solutions, 1)[0], run)
            return solutions

        is_final = size == n or size > objective.final_selection_rows
        max_count = 1 if is_final else math.ceil(n_starts / (index + 2))
        return Round(
            optimise,
            max_count,
            lambda ranked: _select_survivors(get_coreset, ranked, max_count, run),
        )

    [best] = run_successive_halving(build_round(*each) for each in enumerate(sizes))
    # The second round made exchanges. On few more rows, more would gain under 0.1%.
    exchanges = relocate and not (has_only_exchanges and n <= 8 * sizes[:2][-1])
    exchanged = objective.exchange_clusters(best.centres, run) if exchanges else None
    return exchanged or objective.optimise_centres(best.centres, run)


def draw_kmeans_plusplus_starts(
    sampler: CoresetSampler[Objective], k: int, start_count: int, run: RunContext
) -> list[Floats]:
    """Return the initial centres (k, d) of each start, selected from a small coreset."""
    coreset = sampler.draw_coreset(get_seeding_sample_size(k))
    return list(select_kmeans_plusplus_seeds(coreset, k, start_count, run))


def should_parallelise_starts(X: Floats, k: int) -> bool:
    """Whether starts run concurrently. On many rows they run in sequence, to bound memory."""
    return X.size * k >= MIN_PARALLEL_START_WORK and len(X) <= MAX_PARALLEL_START_ROWS


def optimise_each_start(
    objective: Objective, initial_centres: Sequence[Floats], run: RunContext
) -> list[CentreSolution]:
    """Optimise from each of `initial_centres` (k, d), and return the solutions in order of cost."""

    def optimise(centres: Floats) -> CentreSolution:
        return objective.optimise_centres(centres, run)

    if should_parallelise_starts(objective.X, len(initial_centres[0])):
        return select_best(optimise_starts(run, initial_centres, optimise, CentreSolution), None)
    return select_best(map(optimise, initial_centres), None)


def _get_relocation_budget(centres: Floats, round_index: int, retry_round: int) -> RelocationBudget:
    """Return a budget that falls with the round and with the size of `centres` (k, d)."""
    k, full_move_count = len(centres), max(MOVE_COUNT, len(centres) // 10)
    if centres.size > MAX_SMALL_MODEL_SIZE:
        return RelocationBudget(REDUCED_MOVE_COUNT if round_index else full_move_count)
    if round_index < retry_round:
        return RelocationBudget(REDUCED_MOVE_COUNT)
    retry_count = min(max(k - 3, 0), MAX_RETRIES) if round_index == retry_round else 0
    return RelocationBudget(full_move_count, retry_count)


def _relocate(
    objective: Objective, best: CentreSolution, budget: RelocationBudget, run: RunContext
) -> tuple[CentreSolution | None, list[CentreSolution]]:
    """Return `best` after exchanges, if they apply, and the solutions of later relocations."""
    if not (exchanged := objective.exchange_clusters(best.centres, run)):
        return None, relocate_centres(objective, best, budget, run)
    if objective.relies_on_exchanges(len(best.centres)):
        budget = budget._replace(max_attempts=4, stops_at_failure=True, max_utility_ratio=2)
    return exchanged, relocate_centres(objective, exchanged, budget, run)


def _select_survivors(
    get_coreset: Callable[[], Objective],
    solutions: list[CentreSolution],
    max_count: int,
    run: RunContext,
) -> list[CentreSolution]:
    """Keep up to `max_count` distinct `solutions` that are within sampling error of the first."""
    best, *others = solutions
    if max_count == 1 or not others or not best.cost:
        return [best]
    objective = get_coreset()

    def compute_relative_row_costs(solution: CentreSolution) -> Floats:
        costs = objective.find_nearest_centres(solution.centres, run).costs
        return costs * objective.weights / best.cost

    survivors, survivor_costs = [best], [compute_relative_row_costs(best)]
    sampling_error = 1 / math.sqrt(len(objective.X))
    for solution in others:
        excess_cost = solution.cost / best.cost - 1
        if len(survivors) == max_count or excess_cost > MAX_STANDARD_ERRORS * sampling_error:
            break
        row_costs = compute_relative_row_costs(solution)
        # The standard error of the difference in cost to each survivor, from paired rows.
        errors = [np.linalg.norm(row_costs - costs) for costs in survivor_costs]
        is_distinct = min(errors) > MIN_RELATIVE_DIFFERENCE * sampling_error
        if is_distinct and excess_cost < MAX_STANDARD_ERRORS * errors[0]:
            survivors.append(solution)
            survivor_costs.append(row_costs)
    return survivors
