"""Lloyd's algorithm (1982), with the bound of Hamerly (2010) to skip rows that cannot move.

A row's margin is its distance to the second nearest centre minus that to the nearest. The row is
examined again only when the centres' cumulative drift has grown by that margin. Cluster sums are
updated from the rows that move. The iterations are in `lloyd_kernels`; this module divides them
among threads and handles the rare events.
"""

import math

import numpy as np

from partita.algorithms.partition.bisection import plan_exchanges
from partita.algorithms.partition.cluster_sums import compute_cluster_sums, move_rows
from partita.algorithms.partition.lloyd_kernels import (
    CONVERGED,
    EXACT_BOUND,
    INITIALISE,
    INVALID_SUMS,
    PROGRESS_DTYPE,
    REACHED_MAX_ITER,
    REASSIGN,
    RELAXED_BOUND,
    RUNNING,
    STALLED,
    UPDATE,
    LloydOptions,
    run_steps,
)
from partita.algorithms.partition.nearest import Workspace, get_assignment_block_size
from partita.algorithms.partition.objective import CentreSolution, Objective
from partita.algorithms.run import RunContext
from partita.arrays import Floats, Labels

MAX_BLOCK_SIZE = 2**17
OPERATIONS_PER_CALL = 10**9  # Between cancellation checks, if every row were examined.
MAX_STALLED_STEPS = 12  # With `stops_early`.
MAX_EXCHANGE_STEPS = 20
MIN_EXCHANGE_GAIN = 0.02  # Of a step that is followed by another, over the mean cost per cluster.


def run_lloyd(
    objective: Objective, origin: Floats, centres: Floats, options: LloydOptions, run: RunContext
) -> tuple[CentreSolution, Labels | None]:
    """Iterate from `centres` (k, d) until no row moves. `origin` (d,) is a point near the rows.

    At `max_iter`, it returns the centres of the last assignment step. The labels (n,) are returned
    only if each is known to be that of the row's nearest centre.
    """
    state = _LloydState(objective, origin, centres, options, run)
    if options.use_exchanges:
        cost = np.inf
        for index in range(MAX_EXCHANGE_STEPS if objective.is_approximate else 1):
            previous_cost, cost = cost, state.iterate(is_approximate=True).cost
            if (previous_cost - cost) * len(centres) < MIN_EXCHANGE_GAIN * cost:
                break
            if not state.exchange_clusters(run.branch("exchange", index)):
                break
    solution = state.iterate(objective.is_approximate)
    is_exact = state.status == CONVERGED and not objective.is_approximate
    return solution, state.labels if is_exact and not state.progress["rejected_count"] else None


class _LloydState:
    """The labels, with the cluster sums and drift bounds that correspond to them."""

    def __init__(
        self,
        objective: Objective,
        origin: Floats,
        centres: Floats,
        options: LloydOptions,
        run: RunContext,
    ) -> None:
        self.objective, self.origin, self.options, self.run = objective, origin, options, run
        n = len(objective.X)
        self.drift_bounds, self.rows = np.empty((2, n)), np.empty(n, np.int64)
        self.progress = np.zeros(1, PROGRESS_DTYPE)[0]
        self.min_block_size = min(get_assignment_block_size(centres), MAX_BLOCK_SIZE)
        self.block_counts = np.empty((2 + n // self.min_block_size + run.threads, 2), np.int64)
        self.status = RUNNING
        self._reset(centres)

    def _reset(self, centres: Floats) -> None:
        centres, self.assignment = self.objective.relocate_empty_clusters(centres, self.run)
        self.centres, self.means = centres.copy(), centres.copy()
        self.labels, self.drifts = self.assignment.labels.copy(), np.zeros(len(centres))
        self.progress["phase"], self.progress["examined_count"] = INITIALISE, len(self.labels)
        self._recompute_sums(centres)

    def _recompute_sums(self, anchors: Floats) -> None:
        X, weights = self.objective.X, self.objective.weights
        self.sums = compute_cluster_sums(X, weights, self.labels, anchors, self.run)
        self.progress["max_squares"] = 0.0

    def _repair_sums(self) -> None:
        """Fill any empty cluster, and recompute sums that have lost their precision."""
        if not self.sums.counts.all():
            self._reset(self.centres)
        else:
            self._recompute_sums(self.means)

    def iterate(self, is_approximate: bool) -> CentreSolution:
        """Iterate to a fixed point or, if `is_approximate`, until the improvement is negligible."""
        progress, max_iter = self.progress, self.objective.max_iter
        progress["iteration"], progress["max_iter"] = 1, max_iter
        progress["cost"] = progress["min_cost"] = np.inf
        progress["bound"], progress["tolerance"] = RELAXED_BOUND, self.objective.tolerance
        progress["momentum_steps"] = progress["stalled_steps"] = 0
        max_stalled_steps = MAX_STALLED_STEPS if self.options.stops_early else max_iter
        progress["max_stalled_steps"] = 0 if is_approximate else max_stalled_steps
        while (status := self._advance()) in (RUNNING, INVALID_SUMS):
            if status == INVALID_SUMS:
                self._repair_sums()
        self.status, converged = status, status != REACHED_MAX_ITER
        centres = self.means if status == STALLED else self.centres
        return CentreSolution(
            centres, float(progress["cost"]), int(progress["iteration"]), converged
        )

    def _advance(self) -> int:
        """Run one step on all threads or, if it has only one block, many steps in one call."""
        X, progress = self.objective.X, self.progress
        # Blocks grow as fewer rows are examined, which keeps the work per task constant.
        is_exact_pass = progress["bound"] == EXACT_BOUND and progress["phase"] == REASSIGN
        fraction = 1 if is_exact_pass else max(int(progress["examined_count"]), 1) / len(X)
        block_count = math.ceil(len(X) / min(self.min_block_size / fraction, MAX_BLOCK_SIZE))
        if block_count > 1:  # No result depends on the blocks, so the threads get equal numbers.
            block_count += -block_count % min(self.run.threads, block_count)
        block_size = -(-len(X) // block_count)
        block_count = -(-len(X) // block_size)

        def run_blocks(start_block: int, stop_block: int, step_count: int) -> int:
            workspace = Workspace.allocate(len(self.centres), self.origin)
            return run_steps(
                X, self.objective.weights, workspace, self.options, progress, self.centres,
                self.means, self.drifts, self.sums, self.labels, self.drift_bounds, self.rows,
                self.assignment, self.block_counts, block_size, start_block, stop_block, step_count,
            )  # fmt: skip

        self.run.raise_if_cancelled()
        if block_count == 1:
            return run_blocks(0, 1, 1 + OPERATIONS_PER_CALL // (X.size * len(self.centres)))
        if progress["phase"] != UPDATE:
            self.run.map(lambda block: run_blocks(block, block + 1, 0), range(block_count))
        return run_blocks(0, 0, 1)

    def exchange_clusters(self, run: RunContext) -> bool:
        """Merge some clusters and split as many, if that lowers the cost. Return whether so."""
        objective, sums = self.objective, self.sums
        rows, targets = plan_exchanges(objective, self.labels, sums, self.options.is_spherical, run)
        is_affected = np.zeros(len(sums.masses), bool)
        is_affected[targets] = is_affected[self.labels[rows]] = True
        self.drift_bounds[:, is_affected[self.labels]] = -np.inf
        move_rows(objective.X, objective.weights, rows, targets, self.labels, sums, False)
        return len(rows) > 0
