"""Dynamic time warping within a band (Sakoe and Chiba, 1978).

The cost of cell (i, j) is (x[i] - y[j])² plus the least cost of its three predecessors. Each cell
depends on the previous one, so one pair cannot be vectorised. Instead, each SIMD lane holds another
pair, and STRIP_ROWS rows of the cost matrix advance together, which hides the latency.
"""

import numpy as np

from partita.algorithms.kernel import kernel
from partita.algorithms.spatial.simd import (
    LANES,
    load_lanes,
    make_zero_lanes,
    split_into_lanes,
    store_lanes,
)
from partita.arrays import Floats

STRIP_ROWS = 4


def fill_warping_costs(A: Floats, B: Floats, parameters: Floats, out: Floats) -> None:
    """Fill `out` (a, b) with the least sum of squared differences along a warping path.

    A is (a, d) and B is (d, b). `parameters` is [[radius]]: the path has |i - j| <= radius.
    """
    (a, d), b = A.shape, B.shape[1]
    if b < LANES < a:  # The cost is symmetric, so the larger side fills the lanes.
        fill_warping_costs(np.ascontiguousarray(B.T), A.T, parameters, out.T)
        return
    blocks = split_into_lanes(B)
    costs = np.empty((a, len(blocks) * LANES))
    _compute_warping_costs(A, blocks, min(int(parameters[0, 0]), d - 1), costs)
    out[:] = costs[:, :b]


def count_warping_cells(d: int, parameters: Floats) -> int:
    """Return an upper bound on the cells that one pair of series of length `d` requires."""
    return d * min(d, 2 * int(parameters[0, 0]) + STRIP_ROWS)


@kernel
def _compute_warping_costs(A: Floats, blocks: Floats, radius: int, costs: Floats) -> None:
    """Fill `costs` (a, m * LANES) for the series A (a, d) and `blocks` (m, d, LANES)."""
    d = A.shape[1]
    infinity = make_zero_lanes() + np.inf
    last_row = np.empty((d, LANES))  # The costs in the row above the strip.
    for block in range(len(blocks)):
        Y = blocks[block]
        for row in range(len(A)):
            x = A[row]
            for j in range(d):
                store_lanes(last_row, (j, 0), infinity)
            cost0 = cost1 = cost2 = cost3 = infinity
            for i in range(0, d, STRIP_ROWS):
                # Rows past the end repeat the last one, and their costs are not used.
                x0, x1 = x[i], x[min(i + 1, d - 1)]
                x2, x3 = x[min(i + 2, d - 1)], x[min(i + 3, d - 1)]
                start, stop = max(i - radius, 0), min(i + STRIP_ROWS + radius, d)
                cost0 = cost1 = cost2 = cost3 = diagonal = infinity
                if i == 0:
                    diagonal = make_zero_lanes()
                elif start > 0:
                    diagonal = load_lanes(last_row, (start - 1, 0))
                for j in range(start, stop):
                    y, above = load_lanes(Y, (j, 0)), load_lanes(last_row, (j, 0))
                    if i + 3 - radius <= j <= i + radius:
                        u0, u1, u2, u3 = y - x0, y - x1, y - x2, y - x3
                    else:  # An infinite difference excludes a cell that is outside the band.
                        u0 = y - (x0 if abs(i - j) <= radius else np.inf)
                        u1 = y - (x1 if abs(i + 1 - j) <= radius else np.inf)
                        u2 = y - (x2 if abs(i + 2 - j) <= radius else np.inf)
                        u3 = y - (x3 if abs(i + 3 - j) <= radius else np.inf)
                    left0, left1, left2 = cost0, cost1, cost2
                    cost0 = u0 * u0 + min(min(diagonal, above), left0)
                    cost1 = u1 * u1 + min(min(left0, left1), cost0)
                    cost2 = u2 * u2 + min(min(left1, left2), cost1)
                    cost3 = u3 * u3 + min(min(left2, cost3), cost2)
                    diagonal = above
                    store_lanes(last_row, (j, 0), cost3)
            final_costs = (cost0, cost1, cost2, cost3)[(d - 1) % STRIP_ROWS]
            store_lanes(costs, (row, block * LANES), final_costs)
