"""Objectives whose cost is a sum over columns, optimised by Lloyd's (1982) alternation."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from partita.algorithms.kernel import kernel
from partita.algorithms.partition.objective import Assignment, CentreSolution, Objective
from partita.algorithms.run import RunContext
from partita.arrays import Floats, Labels

# Loss codes of numeric columns. The code of a categorical column is its cost per mismatch.
SQUARED_LOSS, ABSOLUTE_LOSS = -1.0, -2.0
CELLS_PER_TILE = 2**16  # Of the transposed rows and their costs, which then fit in the L2 cache.
MIN_TILE_ROWS = 256


@dataclass(frozen=True)
class ColumnwiseObjective(Objective):
    """Alternates between assigning rows to their nearest centres and recomputing the centres."""

    final_selection_rows: ClassVar[int] = 20_000  # No bounds skip rows, so large rounds are costly.

    @property
    @abstractmethod
    def loss_codes(self) -> Floats:
        """The loss code (d,) of each column."""

    @abstractmethod
    def compute_centres(self, labels: Labels, centres: Floats, run: RunContext) -> Floats:
        """Return the optimal centres (k, d) for `labels` (n,), given the current `centres`."""

    def compute_costs(self, centres: Floats) -> Floats:
        return compute_tile_costs(transpose_rows(self.X), centres, self.loss_codes)

    def find_nearest_centres(self, centres: Floats, run: RunContext) -> Assignment:
        assignment = Assignment.allocate(len(self.X))

        def assign_block(start: int, stop: int) -> None:
            costs = compute_tile_costs(transpose_rows(self.X[start:stop]), centres, self.loss_codes)
            _find_lowest_two(costs, *assignment.slice_rows(start, stop))

        tile_rows = max(MIN_TILE_ROWS, CELLS_PER_TILE // sum(centres.shape))
        run.map_blocks(assign_block, len(self.X), tile_rows)
        return assignment

    def optimise_centres(self, centres: Floats, run: RunContext) -> CentreSolution:
        labels, cost, iterations = None, np.inf, 0
        while True:
            centres, assignment = self.relocate_empty_clusters(centres, run)
            previous_cost, cost = cost, float(assignment.costs @ self.weights)
            iterations += 1
            converged = (labels is not None and np.array_equal(labels, assignment.labels)) or (
                self.is_approximate and self.is_negligible(previous_cost - cost, cost)
            )
            if converged or iterations == self.max_iter:
                return CentreSolution(centres, cost, iterations, converged)
            labels = assignment.labels
            centres = self.compute_centres(labels, centres, run)


def transpose_rows(X: Floats) -> Floats:
    """Return the contiguous transpose (d, m) of X (m, d), in double precision."""
    return np.array(X.T, float, order="C")


def compute_tile_costs(tile: Floats, centres: Floats, loss_codes: Floats) -> Floats:
    """Return the costs (k, m) of transposed rows `tile` (d, m) at `centres` (k, d)."""
    costs = np.zeros((len(centres), tile.shape[1]))
    add_tile_costs(tile, centres, loss_codes, costs)
    return costs


@kernel
def add_tile_costs(tile: Floats, centres: Floats, loss_codes: Floats, costs: Floats) -> None:
    """Add to `costs` (k, m) those of transposed rows `tile` (d, m) at `centres` (k, d)."""
    d, size = tile.shape
    for cluster in range(len(centres)):
        for column in range(d):
            value, loss_code = centres[cluster, column], loss_codes[column]
            if loss_code == SQUARED_LOSS:
                for index in range(size):
                    difference = tile[column, index] - value
                    costs[cluster, index] += difference * difference
            elif loss_code == ABSOLUTE_LOSS:
                for index in range(size):
                    costs[cluster, index] += abs(tile[column, index] - value)
            else:
                for index in range(size):
                    costs[cluster, index] += loss_code * (tile[column, index] != value)


@kernel
def _find_lowest_two(
    costs: Floats, labels: Labels, second_labels: Labels, lowest: Floats, second: Floats
) -> None:
    """Write the row indices (m,) of the two lowest in each column of `costs` (k, m), and those."""
    k, size = costs.shape
    for index in range(size):
        lowest[index] = second[index] = np.inf
        labels[index] = second_labels[index] = 0
    for first in range(0, k, 4):  # Unrolled by four, so that the minima stay in vector registers.
        for index in range(size):
            best, best_label = lowest[index], labels[index]
            next_best, next_label = second[index], second_labels[index]
            for step in range(4):
                label, is_valid = np.int32(first + step), first + step < k
                cost = costs[np.uint64(label if is_valid else 0), index]
                cost += 0.0 if is_valid else np.inf
                is_best = cost < best
                other = best if is_best else cost
                other_label = best_label if is_best else label
                best = cost if is_best else best
                best_label = label if is_best else best_label
                is_next = other < next_best
                next_best = other if is_next else next_best
                next_label = other_label if is_next else next_label
            lowest[index], labels[index] = best, best_label
            second[index], second_labels[index] = next_best, next_label
