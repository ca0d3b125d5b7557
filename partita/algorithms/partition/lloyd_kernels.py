"""The iterations of `lloyd`, as a state machine that can stop after any step and resume.

A step examines blocks of rows, moves the rows that they propose, and updates the centres. Blocks
are independent, so no result depends on their size or on the threads. The arrays are:

- `centres` and `means` (k, d), which differ by the momentum, and the cumulative `drifts` (k,);
- `labels` (n,), and `drift_bounds` (2, n): the drift at which each row must be examined again;
- `rows` (n,) and `assignment`: each block's work space, which ends up holding its proposed moves;
- `block_counts` (blocks, 2): the number of rows that each block examined, and proposed to move.
"""

from typing import Any, NamedTuple

import numpy as np

from partita.algorithms.kernel import compact_kernel
from partita.algorithms.partition.cluster_sums import ClusterSums, move_rows
from partita.algorithms.partition.nearest import Workspace, assign_selected_rows
from partita.algorithms.partition.objective import Assignment
from partita.arrays import Floats, Ints, Labels

EXACT_BOUND, RELAXED_BOUND = 0, 1  # Indices into the first axis of `drift_bounds`.
# Phases. The next step sets the bounds from `assignment`, reassigns rows, or examines no row.
INITIALISE, REASSIGN, UPDATE = range(3)
RUNNING, CONVERGED, STALLED, REACHED_MAX_ITER, INVALID_SUMS = range(5)

MAX_RECOMPUTATIONS = 12  # Each recovers about 15 digits.
MIN_COST_FRACTION = 1e-4  # Of the squares about the anchors. Below it, the sums are recomputed.
MIN_MEAN_NORM = 1e-12

PROGRESS_DTYPE = np.dtype(
    [
        ("phase", np.int64),
        ("iteration", np.int64),
        ("max_iter", np.int64),
        ("bound", np.int64),  # The one that the next step tests.
        ("momentum_steps", np.int64),  # Consecutive steps in which the cost fell.
        ("stalled_steps", np.int64),  # With a negligible improvement, since the last other one.
        ("max_stalled_steps", np.int64),
        ("examined_count", np.int64),  # Rows, in the last step.
        ("rejected_count", np.int64),  # Proposed moves, in the last step.
        ("recomputation_count", np.int64),  # Of the sums, since the last accurate cost.
        ("tolerance", np.float64),  # The relative improvement that is negligible.
        ("cost", np.float64),  # About the means.
        ("min_cost", np.float64),  # The lowest so far.
        ("max_squares", np.float64),  # About the anchors, since the sums were last computed.
        ("has_improved", np.bool_),  # In the last step.
        ("use_momentum", np.bool_),
    ],
    align=True,
)


class LloydOptions(NamedTuple):
    """Variants of Lloyd's algorithm."""

    use_momentum: bool = False  # Extrapolate the centres past the means while the cost falls.
    bound_multiplier: float = 1.0  # Scales the margins, until a last pass with the exact bounds.
    use_hartigan: bool = False  # Move a row whenever that lowers the cost after updating the means.
    is_spherical: bool = False  # Scale each mean to unit length. It excludes `use_hartigan`.
    stops_early: bool = False  # End after some negligible improvements, short of a fixed point.
    use_exchanges: bool = False  # Near convergence, exchange splits of clusters for merges.


@compact_kernel
def run_steps(
    X: Floats,
    weights: Floats,
    workspace: Workspace,
    options: LloydOptions,
    progress: Any,
    centres: Floats,
    means: Floats,
    drifts: Floats,
    sums: ClusterSums,
    labels: Labels,
    drift_bounds: Floats,
    rows: Ints,
    assignment: Assignment,
    block_counts: Ints,
    block_size: int,
    start_block: int,
    stop_block: int,
    step_count: int,
) -> int:
    """Run up to `step_count` steps, and return the status. `progress` is of `PROGRESS_DTYPE`.

    Each step examines range(start_block, stop_block); other calls must have examined the other
    blocks. With a `step_count` of 0, it only examines the blocks.
    """
    n, masses, targets = len(X), sums.masses, assignment.labels
    while True:
        centres_are_means = not (progress.use_momentum | (progress.momentum_steps > 0))
        is_reassigning = progress.phase == REASSIGN
        allows_transfers = options.use_hartigan & centres_are_means & is_reassigning
        for block in range(start_block, start_block if progress.phase == UPDATE else stop_block):
            start = block * block_size
            stop = _select_rows(
                labels, drifts, drift_bounds, progress.bound, is_reassigning,
                start, min(start + block_size, n), rows,
            )  # fmt: skip
            if is_reassigning:
                assign_selected_rows(X, rows, start, stop, centres, workspace, assignment)
            block_counts[block, 0] = stop - start
            block_counts[block, 1] = _update_bounds(
                rows, start, stop, assignment, labels, weights, masses, drifts, drift_bounds,
                options, allows_transfers,
            )  # fmt: skip
        if not step_count:
            return RUNNING

        progress.phase = UPDATE
        if is_reassigning:
            examined_count, proposed_count, move_count = 0, 0, 0
            for block in range(-(-n // block_size)):
                start, count = block * block_size, block_counts[block, 1]
                examined_count += block_counts[block, 0]
                proposed_count += count
                move_count += move_rows(
                    X, weights, rows[start : start + count], targets[start:], labels, sums,
                    allows_transfers,
                )  # fmt: skip
            progress.examined_count = examined_count
            progress.rejected_count = proposed_count - move_count
            is_last_bound = (progress.bound == EXACT_BOUND) | (options.bound_multiplier == 1)
            if move_count:
                progress.bound = RELAXED_BOUND
            elif not centres_are_means:
                progress.use_momentum = False
            elif is_last_bound | (progress.max_stalled_steps == 0):
                return CONVERGED
            else:
                progress.bound = EXACT_BOUND
            keeps_momentum = progress.use_momentum & progress.has_improved
            progress.momentum_steps = (progress.momentum_steps + 1) * keeps_momentum

        for cluster in range(len(masses)):  # Very unequal weights can cancel a mass.
            if (sums.counts[cluster] == 0) | (masses[cluster] <= 0):
                return INVALID_SUMS
        is_last = progress.iteration >= progress.max_iter
        momentum = progress.momentum_steps / (progress.momentum_steps + 3)
        cost, squares = _update_centres(
            centres, means, sums, drifts, momentum, options.is_spherical, is_last
        )
        progress.max_squares = max(progress.max_squares, squares)
        has_cancelled = not cost >= MIN_COST_FRACTION * progress.max_squares
        if has_cancelled & (progress.recomputation_count < MAX_RECOMPUTATIONS):
            progress.recomputation_count += 1
            return INVALID_SUMS
        cost = max(cost, 0.0)
        improvement = progress.cost - cost
        progress.cost, progress.has_improved = cost, improvement > 0
        progress.recomputation_count = 0
        if is_last:
            return REACHED_MAX_ITER
        min_improvement = progress.tolerance * cost
        if cost < progress.min_cost - min_improvement:
            progress.use_momentum, progress.stalled_steps = options.use_momentum, 0
        elif (improvement >= 0) & (improvement <= min_improvement):
            progress.use_momentum = False
            progress.stalled_steps += 1
            if progress.stalled_steps > progress.max_stalled_steps:
                return STALLED
        progress.min_cost = min(progress.min_cost, cost)
        progress.iteration += 1
        progress.phase = REASSIGN
        step_count -= 1
        if not step_count:
            return RUNNING


@compact_kernel
def _update_centres(
    centres: Floats,
    means: Floats,
    sums: ClusterSums,
    drifts: Floats,
    momentum: float,
    is_spherical: bool,
    keeps_centres: bool,
) -> tuple[float, float]:
    """Update `means` and, unless `keeps_centres`, move `centres` to them plus `momentum`.

    A cluster's drift grows by its own centre's step plus the longest step of the other centres.
    Returns the sums of squares about the means and about the anchors.
    """
    anchors, offsets, squares, masses, _ = sums
    cost, total_squares = 0.0, 0.0
    longest_step, second_longest_step, fastest_cluster = 0.0, 0.0, 0
    for cluster in range(len(centres)):
        squared_step, squared_shift, inverse_mass = 0.0, 0.0, 1 / masses[cluster]
        norm = 1.0
        if is_spherical:
            norm = 0.0
            for column in range(centres.shape[1]):
                mean = anchors[cluster, column] + offsets[cluster, column] * inverse_mass
                norm += mean * mean
            norm = np.sqrt(norm)
            cost += masses[cluster] * (1 - norm) * (1 - norm)
        for column in range(centres.shape[1]):
            shift = offsets[cluster, column] * inverse_mass
            previous_mean, previous_centre = means[cluster, column], centres[cluster, column]
            # If unit rows cancel, every direction has the same cost.
            mean = anchors[cluster, column] + shift
            mean = mean / norm if norm > MIN_MEAN_NORM else previous_mean
            centre = previous_centre if keeps_centres else mean + momentum * (mean - previous_mean)
            squared_step += (centre - previous_centre) * (centre - previous_centre)
            squared_shift += shift * shift
            means[cluster, column], centres[cluster, column] = mean, centre
        cost += squares[cluster] - masses[cluster] * squared_shift
        total_squares += squares[cluster]
        step = np.sqrt(squared_step)
        drifts[cluster] += step
        if step > longest_step:
            longest_step, second_longest_step, fastest_cluster = step, longest_step, cluster
        elif step > second_longest_step:
            second_longest_step = step
    for cluster in range(len(centres)):
        drifts[cluster] += second_longest_step if cluster == fastest_cluster else longest_step
    return cost, total_squares


@compact_kernel
def _select_rows(
    labels: Labels,
    drifts: Floats,
    drift_bounds: Floats,
    bound: int,
    is_filtered: bool,
    start: int,
    stop: int,
    rows: Ints,
) -> int:
    """Write range(start, stop) to `rows`, from index `start`, and return the end index.

    If `is_filtered`, it keeps only the rows whose cluster's drift has reached their `bound`.
    """
    end = np.uint64(start)
    for row in range(np.uint64(start), np.uint64(stop)):
        rows[end] = row
        is_stale = drifts[np.uint32(labels[row])] >= drift_bounds[np.uint64(bound), row]
        end += np.uint64(is_stale | (not is_filtered))
    return np.int64(end)  # type: ignore[return-value]


@compact_kernel
def _update_bounds(
    rows: Ints,
    start: int,
    stop: int,
    assignment: Assignment,
    labels: Labels,
    weights: Floats,
    masses: Floats,
    drifts: Floats,
    drift_bounds: Floats,
    options: LloydOptions,
    allows_transfers: bool,
) -> int:
    """Set `drift_bounds` for `rows[start:stop]`, from their assignment at the same indices.

    Returns the number of rows that should move. They and their new clusters overwrite `rows` and
    `targets`, from index `start`.
    """
    end, (targets, second_labels, costs, second_costs) = np.uint64(start), assignment
    for index in range(np.uint64(start), np.uint64(stop)):
        row, target, second = np.uint64(rows[index]), targets[index], second_labels[index]
        label, mass, second_mass = labels[row], masses[np.uint32(target)], masses[np.uint32(second)]
        weight = weights[row] if options.use_hartigan & (mass > weights[row]) else 0.0
        second_distance = np.sqrt(second_costs[index] * (second_mass / (second_mass + weight)))
        margin = second_distance - np.sqrt(costs[index] * (mass / (mass - weight)))
        if allows_transfers & ((margin < 0) | (target != label)):
            target = second if target == label else target
            margin = -np.inf  # `move_rows` may reject the move, so examine the row again.
        drift = drifts[np.uint32(target)]
        drift_bounds[EXACT_BOUND, row] = drift + margin
        drift_bounds[RELAXED_BOUND, row] = drift + margin * options.bound_multiplier
        rows[end], targets[end] = row, target
        end += np.uint64(target != label)
    return np.int64(end) - start  # type: ignore[return-value]
