"""Local search that relocates whole centres, as in breathing k-means (Fritzke, 2020).

Each attempt splits a few clusters, optimises, removes as many centres of least utility, and
optimises again. After an attempt fails, the next moves fewer centres.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from partita.algorithms.partition.objective import (
    Assignment,
    CentreSolution,
    Objective,
    sum_by_label,
)
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import DegenerateFit
from partita.arrays import Floats

MIN_RELATIVE_IMPROVEMENT = 1e-4  # Of an attempt that counts as a success.


class RelocationBudget(NamedTuple):
    """The limits of `relocate_centres`."""

    move_count: int  # The centres that the first attempt moves.
    retry_count: int = 0  # Further attempts, after failed moves of a single centre.
    max_attempts: int = 12
    stops_at_failure: bool = False
    # It stops when every centre's utility is this many times the best split's gain.
    max_utility_ratio: float = 10


def relocate_centres(
    objective: Objective, best: CentreSolution, budget: RelocationBudget, run: RunContext
) -> list[CentreSolution]:
    """Return the solution of every attempt, whether or not it improves on `best`."""
    k, rng = len(best.centres), run.make_rng("relocate")
    solutions: list[CentreSolution] = []
    move_count, retry_count, assignment = min(budget.move_count, k // 2), budget.retry_count, None
    max_attempts, failure_counts = budget.max_attempts + retry_count, np.zeros(k)
    while move_count and best.cost > 0 and len(solutions) < max_attempts:
        assignment = assignment or objective.find_nearest_centres(best.centres, run)
        gains, split_centres = objective.propose_splits(best.centres, assignment, rng, run)
        min_utility = _compute_utilities(objective, assignment, k).min()
        if budget.max_utility_ratio * gains.max() < min_utility:
            break
        priorities = gains * rng.uniform(0.5, 1, k) * 0.3**failure_counts
        split_clusters = np.argsort(priorities)[-move_count:]
        failure_counts[split_clusters] += move_count == 1
        centres = np.concatenate([best.centres, split_centres[1, split_clusters]])
        centres[split_clusters] = split_centres[0, split_clusters]
        # A single move is not undone: a slightly worse solution may win on a larger sample.
        protected = [split_clusters[0], k] if move_count == 1 and k > 2 else []
        try:
            centres = objective.optimise_centres(centres, run).centres
            centres = _remove_centres(objective, centres, move_count, protected, run)
            solution = objective.optimise_centres(centres, run)
        except DegenerateFit:  # Too few distinct rows for the extra centres.
            solution = best
        solutions.append(solution)
        if solution.cost <= best.cost * (1 - MIN_RELATIVE_IMPROVEMENT):
            failure_counts[:] = 0
        elif budget.stops_at_failure:
            break
        elif move_count == 1 and retry_count:
            retry_count -= 1
        else:
            move_count = max(move_count * 2 // 3, min(move_count - 1, 4))
        if solution.cost < best.cost:
            best, assignment = solution, None
    return solutions


def relocate_to_farthest_row(
    objective: Objective, best: CentreSolution, run: RunContext
) -> list[CentreSolution]:
    """Return the solution with the centre of least utility moved to the row of highest cost.

    This finds a small, distant group that random splits rarely hit. The list is empty if the move
    is unlikely to lower the cost.
    """
    assignment = objective.find_nearest_centres(best.centres, run)
    farthest = objective.X[[assignment.costs.argmax()]]
    decreases = np.maximum(assignment.costs - objective.compute_costs(farthest)[0], 0)
    utilities = _compute_utilities(objective, assignment, len(best.centres))
    # Once its neighbour has moved, removing a centre costs about half of its utility.
    if decreases @ objective.weights <= utilities.min() / 2:
        return []
    centres = best.centres.copy()
    centres[utilities.argmin()] = farthest[0]
    return [objective.optimise_centres(centres, run)]


def _compute_utilities(objective: Objective, assignment: Assignment, k: int) -> Floats:
    """Return the increase in cost (k,) from removing each centre while the others stay fixed."""
    increases = (assignment.second_costs - assignment.costs) * objective.weights
    return sum_by_label(assignment.labels, increases, k)


def _remove_centres(
    objective: Objective, centres: Floats, count: int, protected: list[int], run: RunContext
) -> Floats:
    """Remove the `count` centres of least utility, except those at the `protected` indices.

    A removed centre's nearest neighbour inherits its rows, and is therefore protected too.
    """
    assignment = objective.find_nearest_centres(centres, run)
    utilities = _compute_utilities(objective, assignment, len(centres))
    utilities[protected] = np.inf
    neighbours = replace(objective, X=centres).find_nearest_centres(centres, run).second_labels
    is_kept = np.ones(len(centres), bool)
    for _ in range(count):
        removed = utilities.argmin()
        is_kept[removed] = False
        utilities[removed] = utilities[neighbours[removed]] = np.inf
    return centres[is_kept]
