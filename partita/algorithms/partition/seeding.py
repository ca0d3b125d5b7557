"""Greedy k-means++ (Arthur and Vassilvitskii, 2007), for any `Objective`."""

import numpy as np

from partita.algorithms.kernel import kernel
from partita.algorithms.partition.objective import Objective
from partita.algorithms.run import RunContext
from partita.arrays import Floats, Ints

COSTS_PER_BATCH = 2**15  # The size of the cost matrix of the starts that are seeded together.


def select_kmeans_plusplus_seeds(
    objective: Objective, k: int, start_count: int, run: RunContext
) -> Floats:
    """Return the initial centres (start_count, k, d).

    Each centre is the best of 2 + log(k) candidate rows, drawn in proportion to their current cost.
    """
    candidate_count = 2 + int(np.log(k))
    uniforms = run.make_rng("seeds").random((start_count, k, candidate_count))
    batch_size = max(1, COSTS_PER_BATCH // (len(objective.X) * candidate_count))
    batches = run.map_blocks(
        lambda start, stop: _seed_batch(objective, uniforms[start:stop], run),
        start_count,
        batch_size,
    )
    return np.concatenate(batches)


def _seed_batch(objective: Objective, uniforms: Floats, run: RunContext) -> Floats:
    """Seed several starts with one cost matrix per step. `uniforms` is (starts, k, candidates)."""
    X, weights, (start_count, k, candidate_count) = objective.X, objective.weights, uniforms.shape
    seed_rows = np.empty((start_count, k), np.int64)
    cumulative_weights = weights.cumsum()
    first_rows = cumulative_weights.searchsorted(uniforms[:, 0, :1] * cumulative_weights[-1])
    candidates, min_costs = first_rows, np.full((start_count, len(X)), np.inf)
    for cluster in range(k):
        run.raise_if_cancelled()
        costs = objective.compute_costs(X.take(candidates.ravel(), axis=0))
        drawn = np.empty((start_count, candidate_count * (cluster < k - 1)), np.int64)
        _add_best_candidates(
            costs, candidates, weights, uniforms, cluster, seed_rows, min_costs, drawn
        )
        candidates = drawn
    return X[seed_rows]


@kernel
def _add_best_candidates(
    costs: Floats,
    candidates: Ints,
    weights: Floats,
    uniforms: Floats,
    cluster: int,
    seed_rows: Ints,
    min_costs: Floats,
    drawn: Ints,
) -> None:
    """Set `seed_rows[:, cluster]` to the best of each start's `candidates` (starts, c).

    `costs` (starts * c, n) are the rows' costs at the candidates. It lowers `min_costs` (starts, n)
    and draws the next candidates into `drawn` (starts, t), by `uniforms[:, cluster + 1]`.
    """
    (start_count, candidate_count), n = candidates.shape, len(weights)
    for start in range(start_count):
        best, best_total = 0, np.inf
        for candidate in range(candidate_count):
            index, total = np.uint64(start * candidate_count + candidate), 0.0
            for row in range(n):
                cost, min_cost = costs[index, row], min_costs[start, row]
                total += weights[row] * (cost if cost < min_cost else min_cost)
            if total < best_total:
                best, best_total = candidate, total
        seed_rows[start, cluster] = candidates[start, best]
        index, total = np.uint64(start * candidate_count + best), 0.0
        for row in range(n):  # The best candidate's costs are replaced by their cumulative sum.
            cost, min_cost = costs[index, row], min_costs[start, row]
            min_costs[start, row] = min_cost = cost if cost < min_cost else min_cost
            costs[index, row] = total = total + weights[row] * min_cost
        for candidate in range(drawn.shape[1]):
            threshold, low, high = uniforms[start, cluster + 1, candidate] * total, 0, n - 1
            while low < high:
                middle = (low + high) >> 1
                if costs[index, middle] > threshold:
                    high = middle
                else:
                    low = middle + 1
            drawn[start, candidate] = low
