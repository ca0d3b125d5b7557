"""The two nearest centres of each row, in Euclidean distance.

A matrix product in a narrow type screens all centres. Where its rounding error could change the
result, the candidates are compared again in double precision, so the labels are exact.
"""

from typing import NamedTuple, Self

import numba
import numpy as np
from numpy.typing import NDArray

from partita.algorithms.kernel import compact_kernel, kernel
from partita.algorithms.partition.objective import Assignment, get_block_size
from partita.algorithms.partition.packing import (
    MIN_UNIT,
    PackedRows,
    Singles,
    allocate_panels,
    bound_error,
    compute_scores,
    pack_panels,
)
from partita.algorithms.partition.panels import PANEL_ROWS, select_lowest_two
from partita.algorithms.run import RunContext
from partita.arrays import Floats, Ints, Labels

type AnyFloats = NDArray[np.floating]  # Single or double precision.

MIN_BLOCK_ROWS_PER_CENTRE = 8
MIN_COST_TO_ERROR = 8  # A cost nearer than this multiple to its error bound is computed exactly.


class Workspace(NamedTuple):
    """The buffers of `assign_selected_rows`, for one thread and k centres in p panels."""

    packed: PackedRows  # The centres, and then one panel of rows.
    clusters: Ints  # range(k)
    scores: Singles  # (p + 1, PANEL_ROWS, PANEL_ROWS). The last has each row's two lowest.
    nearest: Labels  # (2, PANEL_ROWS): the centres of those.

    @classmethod
    def allocate(cls, k: int, origin: Floats) -> Self:
        """Return buffers for `k` centres. `origin` (d,) is a point near the rows."""
        packed = allocate_panels(k + PANEL_ROWS, origin)
        scores = np.empty((len(packed.words), PANEL_ROWS, PANEL_ROWS), np.float32)
        return cls(packed, np.arange(k), scores, np.empty((2, PANEL_ROWS), np.int32))


def estimate_median(X: Floats) -> Floats:
    """Return the column medians (d,) of at most 64 evenly spaced rows of X (n, d)."""
    sorted_sample = np.sort(X[:: len(X) // 64 + 1], axis=0)
    return np.array(sorted_sample[len(sorted_sample) // 2])


def get_assignment_block_size(centres: Floats) -> int:
    """Return the number of rows in one parallel task, which also packs `centres` (k, d)."""
    return get_block_size(centres, min_size=max(256, MIN_BLOCK_ROWS_PER_CENTRE * len(centres)))


def assign_rows(X: Floats, centres: Floats, origin: Floats, run: RunContext) -> Assignment:
    """Assign every row of X (n, d). `origin` (d,), a point near the rows, affects no label."""
    assignment = Assignment.allocate(len(X))

    def assign_block(start: int, stop: int) -> None:
        workspace, block = (
            Workspace.allocate(len(centres), origin),
            assignment.slice_rows(start, stop),
        )
        assign_selected_rows(X, np.arange(start, stop), 0, stop - start, centres, workspace, block)

    run.map_blocks(assign_block, len(X), get_assignment_block_size(centres))
    return assignment


@compact_kernel
def assign_selected_rows(
    X: Floats,
    rows: Ints,
    start: int,
    stop: int,
    centres: Floats,
    workspace: Workspace,
    assignment: Assignment,
) -> None:
    """Assign `rows[start:stop]` of X (n, d) to `centres` (k, d), in `assignment[start:stop]`.

    Its `costs` are upper bounds on the squared distances, and exactly 0 for a row that equals its
    centre. Its `second_costs` are lower bounds.
    """
    (words, scales, norms, buffer, origin, _), clusters, scores, nearest = workspace
    labels, second_labels, costs, second_costs = assignment
    (k, d), unit, max_centre_norm, last_panel = centres.shape, MIN_UNIT, 0.0, len(words) - 1
    for cluster in range(k):
        for column in range(d):
            offset = abs(centres[cluster, column] - origin[column])
            unit = offset if offset > unit else unit
    packed, minima = PackedRows(words, scales, norms, buffer, origin, unit), scores[last_panel]
    pack_panels(centres, clusters, k, packed, k - k)  # A literal 0 would be another signature.
    for cluster in range(k):
        norm = norms[cluster // PANEL_ROWS, cluster % PANEL_ROWS]
        max_centre_norm = norm if norm > max_centre_norm else max_centre_norm
    for first in range(start, stop, PANEL_ROWS):
        count = min(PANEL_ROWS, stop - first)
        pack_panels(X, rows[first:stop], count, packed, last_panel)
        compute_scores(packed, last_panel, packed, k, scores)
        select_lowest_two(scores, k, minima, nearest)
        for lane in range(count):
            output, norm = np.uint64(first + lane), np.float64(norms[last_panel, lane])
            error = bound_error(d, norm, max_centre_norm, np.float64(minima[1, lane]))
            lowest, second = minima[0, lane], minima[1, lane]
            labels[output], second_labels[output] = nearest[0, lane], nearest[1, lane]
            if second - lowest > 2 * error and lowest + norm > MIN_COST_TO_ERROR * error:
                costs[output] = (lowest + norm + error) * unit * unit
                second_costs[output] = (second + norm - error) * unit * unit
                continue
            costs[output] = second_costs[output] = np.inf
            for cluster in range(k):
                if scores[cluster // PANEL_ROWS, cluster % PANEL_ROWS, lane] > second + 2 * error:
                    continue
                cost = _compute_exact_cost(X, rows[output], centres, cluster)
                if cost < costs[output]:
                    second_costs[output], second_labels[output] = costs[output], labels[output]
                    costs[output], labels[output] = cost, cluster
                elif cost < second_costs[output]:
                    second_costs[output], second_labels[output] = cost, cluster


@kernel
def fill_exact_costs(X: Floats, centres: Floats, labels: Labels, costs: Floats) -> None:
    """Fill `costs` (m,) with the squared distance from each row of X (m, d) to its centre."""
    for row in range(len(X)):
        cluster, total = labels[row], 0.0
        for column in range(X.shape[1]):
            difference = X[row, column] - centres[cluster, column]
            total += difference * difference
        costs[row] = total


@numba.njit(fastmath=False, _nrt=False)  # type: ignore[untyped-decorator]
def _compute_exact_cost(X: Floats, row: int, centres: Floats, cluster: int) -> float:
    """Return the squared distance from `row` of X (n, d) to `cluster` of `centres` (k, d).

    Not a `kernel`: summing in column order resolves near ties as R does, on any machine.
    """
    total = 0.0
    for column in range(X.shape[1]):
        difference = X[row, column] - centres[cluster, column]
        total += difference * difference
    return total
