"""k-means by single-row transfers: Hartigan and Wong (1979), and MacQueen (1967).

Both update two means after each transfer, and visit rows and clusters in the order of R's `kmeans`.
"""

from collections.abc import Callable
from typing import cast

import numpy as np

from partita.algorithms.kernel import kernel
from partita.algorithms.partition.objective import Assignment, CentreSolution
from partita.algorithms.run import RunContext
from partita.arrays import Floats, Ints, Labels

MAX_COST_RATIO = 1 - 1e-12  # Of an accepted transfer. Below 1, so that a tied row cannot cycle.
MAX_QUICK_PASSES = 50
OPERATIONS_PER_CALL = 10**8  # Between cancellation checks.

_to_int64 = cast(Callable[[int], int], np.int64)  # One index type, so that callees compile once.


def run_transfers(
    X: Floats,
    weights: Floats,
    assignment: Assignment,
    k: int,
    max_iter: int,
    run: RunContext,
    *,
    use_hartigan: bool,
) -> CentreSolution:
    """Optimise `assignment`, in place, for centred rows X (n, d). No cluster may be empty."""
    labels, second_labels = assignment.labels, assignment.second_labels
    centres, masses = np.empty((k, X.shape[1])), np.empty(k)
    live_until, counts = np.full(k, len(X)), np.bincount(labels, minlength=k)
    drift_bounds = np.zeros(1 if use_hartigan else len(X) + 1)
    passes_per_call = 1 + OPERATIONS_PER_CALL // (X.size * k)
    iterations, converged = 0, False
    while not converged and iterations < max_iter:
        run.raise_if_cancelled()
        max_passes = min(passes_per_call, max_iter - iterations)
        pass_count, converged, cost = _run_passes(
            X, weights, labels, second_labels, centres, masses, counts, live_until,
            drift_bounds, max_passes, use_hartigan,
        )  # fmt: skip
        iterations += pass_count
    return CentreSolution(centres, cost, iterations, converged)


@kernel
def _run_passes(
    X: Floats,
    weights: Floats,
    labels: Labels,
    second_labels: Labels,
    centres: Floats,
    masses: Floats,
    counts: Ints,
    live_until: Ints,
    drift_bounds: Floats,
    max_passes: int,
    use_hartigan: bool,
) -> tuple[int, bool, float]:
    """Run up to `max_passes` optimal-transfer passes. Return their count, convergence and the cost.

    X is (n, d) and `weights` (n,). Updated in place: `labels` and `second_labels` (n,), `centres`
    (k, d), and `masses`, `counts` and `live_until` (k,). A cluster is in the live set of the rows
    before `live_until`. With `use_hartigan`, each pass is followed by quick-transfer passes, which
    try only each row's second cluster. Without it, a row is skipped until the centres' drift, which
    is the last of `drift_bounds` (n + 1,), reaches the row's own entry (Hamerly, 2010).
    """
    (n, d), k = X.shape, len(centres)
    pass_count, has_moved, drift = 0, True, drift_bounds[-1]
    # Each centre's displacement in this pass, and twice the greatest length that any has had.
    displacements, pass_drift = np.empty((k, d)), 0.0
    while True:
        is_finished = pass_count == max_passes or not has_moved
        if use_hartigan or is_finished or not pass_count:
            _recompute_means(X, weights, labels, centres, masses)
        drift, pass_drift = drift + pass_drift, 0.0
        displacements.fill(0)
        if is_finished:
            break
        pass_count, has_moved, rows_since_move = pass_count + 1, False, 0
        for quick_pass in range(1 + MAX_QUICK_PASSES * use_hartigan):  # 0 is the optimal transfer.
            for row in range(n):
                rows_since_move += 1
                if quick_pass and rows_since_move > n:
                    break
                if not use_hartigan and drift + pass_drift < drift_bounds[row]:
                    continue
                source, weight = _to_int64(labels[row]), weights[row]
                if counts[source] == 1 or masses[source] <= weight or k == 1:
                    continue
                own_mass = weight if use_hartigan else 0.0
                decrease = _compute_cost(X, row, centres, source) / (1 - own_mass / masses[source])
                target = second = _to_int64(second_labels[row])
                increase = _compute_cost(X, row, centres, target) / (1 + own_mass / masses[target])
                for cluster in range(0 if quick_pass else k):
                    if cluster == source or cluster == second:  # noqa: SIM109
                        continue
                    if not use_hartigan or row < max(live_until[source], live_until[cluster]):
                        distance = _compute_cost(X, row, centres, cluster)
                        if distance * masses[cluster] < increase * (masses[cluster] + own_mass):
                            increase, target = distance / (1 + own_mass / masses[cluster]), cluster
                second_labels[row] = target
                if not use_hartigan:
                    drift_bounds[row] = drift - pass_drift + np.sqrt(increase) - np.sqrt(decrease)
                if increase < decrease * MAX_COST_RATIO:
                    masses[source] -= weight
                    masses[target] += weight
                    counts[source] -= 1
                    counts[target] += 1
                    for cluster, sign in ((source, -1.0), (target, 1.0)):
                        rate, square = sign * weight / masses[cluster], 0.0
                        for column in range(d):
                            step = rate * (X[row, column] - centres[cluster, column])
                            centres[cluster, column] += step
                            displacements[cluster, column] += step
                            square += displacements[cluster, column] ** 2
                        pass_drift = max(pass_drift, 2 * np.sqrt(square))
                    labels[row], second_labels[row] = target, source
                    live_until[source] = live_until[target] = n if quick_pass else n + row
                    has_moved, rows_since_move = True, 0
            if not quick_pass:
                rows_since_move = 0
                for cluster in range(k):
                    live_until[cluster] -= n
            if not has_moved or rows_since_move > n:
                break
    cost, drift_bounds[-1] = 0.0, drift
    for row in range(n):
        cost += weights[row] * _compute_cost(X, row, centres, _to_int64(labels[row]))
    return pass_count, not has_moved, cost


@kernel
def _recompute_means(
    X: Floats, weights: Floats, labels: Labels, centres: Floats, masses: Floats
) -> None:
    """Overwrite `centres` (k, d) and `masses` (k,) from X (n, d), `weights` and `labels` (n,).

    It uses a running mean, so that the centre of identical rows equals them exactly.
    """
    for cluster in range(len(centres)):
        masses[cluster] = 0
        for column in range(X.shape[1]):
            centres[cluster, column] = 0
    for row in range(len(X)):
        cluster = labels[row]
        masses[cluster] += weights[row]
        rate = weights[row] / masses[cluster]
        for column in range(X.shape[1]):
            centres[cluster, column] += rate * (X[row, column] - centres[cluster, column])


@kernel
def _compute_cost(X: Floats, row: int, centres: Floats, cluster: int) -> float:
    """Return the squared distance from `row` of X (n, d) to `cluster` of `centres` (k, d)."""
    total = 0.0
    for column in range(X.shape[1]):
        difference = X[row, column] - centres[cluster, column]
        total += difference * difference
    return total
