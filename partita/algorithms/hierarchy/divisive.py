"""DIANA (Kaufman and Rousseeuw, 1990): split each cluster by growing a splinter group.

A split's height is the cluster's diameter. Each row's distance sum and farthest row are carried
from split to split, so that splitting off a few rows takes less than quadratic time.
"""

from typing import NamedTuple

import numpy as np

from partita.algorithms.distances import MetricSpace
from partita.algorithms.kernel import kernel
from partita.algorithms.run import RunContext
from partita.algorithms.tree import Tree
from partita.arrays import Floats, Ints

SPLITS_PER_CALL = 32
TIE_TOLERANCE = 1e-12  # Mean distances within this fraction of the diameter count as equal.


class _DivisionState(NamedTuple):
    rows: Ints  # (n,): each cluster is a contiguous, ascending range of this permutation.
    ranges: Ints  # (n, 2): the queue of clusters to split, as start and stop in `rows`.
    cluster_starts: Ints  # (n,): the start in `rows` of each row's cluster.
    distance_sums: Floats  # (n,): the sum of each row's distances within its cluster.
    farthest: Ints  # (n,): the farthest row in the cluster when last computed, or -1.
    splits: Floats  # (n - 1, 3): a row of each side, and the diameter.


def build_divisive_linkage(space: MetricSpace, run: RunContext) -> Floats:
    """Return SciPy's linkage matrix (n - 1, 4), in which the last split is the first merge."""
    n, D = space.n, space.compute_square_matrix(run)
    state = _DivisionState(
        rows=np.arange(n),
        ranges=np.tile(np.array([0, n]), (n, 1)),
        cluster_starts=np.zeros(n, np.int64),
        distance_sums=np.zeros(n),
        farthest=np.full(n, -1),
        splits=np.empty((n - 1, 3)),
    )
    queued_count = 1
    for split_count in range(0, n - 1, SPLITS_PER_CALL):
        run.report_progress("splitting", split_count, n - 1)
        queued_count = _perform_splits(
            D, state, split_count, min(split_count + SPLITS_PER_CALL, n - 1), queued_count
        )
    bottom_up = state.splits[::-1]
    a, b, heights = bottom_up[np.argsort(bottom_up[:, 2], kind="stable")].T
    return Tree.from_edges(a.astype(np.int64), b.astype(np.int64), heights, n).linkage


@kernel
def _perform_splits(
    D: Floats, state: _DivisionState, start_split: int, stop_split: int, queued_count: int
) -> int:
    """Perform the splits in range(start_split, stop_split), given the distances D (n, n).

    Returns `queued_count`, the number of clusters queued so far, with the new ones added.
    """
    rows, ranges, cluster_starts, distance_sums, _, splits = state
    for split in range(start_split, stop_split):
        start, stop = ranges[split, 0], ranges[split, 1]
        diameter = _compute_diameter(D, rows[start:stop], state)
        middle = start + _extract_splinter_group(
            D, rows[start:stop], distance_sums, TIE_TOLERANCE * diameter
        )
        splits[split, 0], splits[split, 1], splits[split, 2] = rows[start], rows[middle], diameter
        for position in range(middle, stop):
            cluster_starts[rows[position]] = middle
        for child in ((start, middle), (middle, stop)):
            if child[1] - child[0] > 1:
                ranges[queued_count, 0], ranges[queued_count, 1] = child
                queued_count += 1
    return queued_count


@kernel
def _compute_diameter(D: Floats, rows: Ints, state: _DivisionState) -> float:
    """Return the largest distance in D (n, n) among `rows` (m,).

    Where a row's farthest row has left, its distance sum is recomputed too, which discards the
    accumulated rounding error.
    """
    cluster_starts, farthest = state.cluster_starts, state.farthest
    diameter = 0.0
    for row in rows:
        if farthest[row] < 0 or cluster_starts[farthest[row]] != cluster_starts[row]:
            distances, total, max_distance = D[row], 0.0, 0.0
            for other in rows:
                total += distances[other]
                # A tie keeps the last row, because splinter groups take the first.
                if distances[other] >= max_distance:
                    max_distance, farthest[row] = distances[other], other
            state.distance_sums[row] = total
        diameter = max(diameter, D[row, farthest[row]])
    return diameter


@kernel
def _extract_splinter_group(D: Floats, rows: Ints, distance_sums: Floats, tolerance: float) -> int:
    """Move the splinter group to the front of `rows` (m,), and return its size.

    Updates `distance_sums` (n,) for both new clusters. D (n, n) holds the distances.
    """
    size = len(rows)
    to_splinter, to_rest, is_moved = np.empty(size), np.empty(size), np.empty(size, np.int64)
    for i in range(size):
        to_splinter[i], to_rest[i], is_moved[i] = 0.0, distance_sums[rows[i]], 0
    count = 0
    while count < size - 1:
        rest_factor, splinter_factor = 1 / (size - count - 1), 1 / max(count, 1)
        best, threshold = -1, tolerance if count else -np.inf
        for i in range(size):
            gain = to_rest[i] * rest_factor - to_splinter[i] * splinter_factor
            if gain > threshold and not is_moved[i]:
                best, threshold = i, gain + tolerance
        if best < 0:
            break
        is_moved[best], count, distances = 1, count + 1, D[rows[best]]
        if tolerance == 0:  # All rows are duplicates.
            break
        for i in range(size):
            to_splinter[i] += distances[rows[i]]
            to_rest[i] -= distances[rows[i]]
    old_rows = rows.copy()
    front, back = 0, count
    for i in range(size):
        if is_moved[i]:
            rows[front], distance_sums[old_rows[i]] = old_rows[i], to_splinter[i]
            front += 1
        else:
            rows[back], distance_sums[old_rows[i]] = old_rows[i], to_rest[i]
            back += 1
    return count
