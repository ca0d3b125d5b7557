"""The sufficient statistics of a k-means partition, and their update when rows change cluster."""

from typing import NamedTuple

import numpy as np

from partita.algorithms.kernel import compact_kernel, kernel
from partita.algorithms.partition.objective import get_block_size
from partita.algorithms.partition.transfers import MAX_COST_RATIO
from partita.algorithms.run import RunContext
from partita.arrays import Floats, Ints, Labels


class ClusterSums(NamedTuple):
    """Weighted sums over each cluster, relative to a nearby anchor to prevent cancellation."""

    anchors: Floats  # (k, d)
    offsets: Floats  # (k, d): the sum of w (x − anchor).
    squares: Floats  # (k,): the sum of w |x − anchor|².
    masses: Floats  # (k,): the sum of w.
    counts: Ints  # (k,)

    def compute_means(self) -> Floats:
        """Return the cluster means (k, d)."""
        return self.anchors + self.offsets / self.masses[:, None]


def compute_cluster_sums(
    X: Floats, weights: Floats, labels: Labels, anchors: Floats, run: RunContext
) -> ClusterSums:
    """Sum the rows of X (n, d) by `labels` (n,), relative to `anchors` (k, d)."""
    k, anchors = len(anchors), anchors.copy()

    def sum_block(start: int, stop: int) -> ClusterSums:
        zeros = np.zeros(anchors.shape), np.zeros(k), np.zeros(k), np.zeros(k, np.int64)
        sums = ClusterSums(anchors, *zeros)
        _add_rows(X[start:stop], weights[start:stop], labels[start:stop], sums)
        return sums

    sums, *other_blocks = run.map_blocks(sum_block, len(X), max(get_block_size(X), 16 * k))
    for block in other_blocks:
        for total, addend in zip(sums[1:], block[1:], strict=True):
            np.add(total, addend, out=total)
    return sums


@kernel
def _add_rows(X: Floats, weights: Floats, labels: Labels, sums: ClusterSums) -> None:
    """Add the rows of X (m, d), with `weights` and `labels` (m,), to `sums` in place."""
    anchors, offsets, squares, masses, counts = sums
    for row in range(len(X)):
        cluster, weight, square = labels[row], weights[row], 0.0
        for column in range(X.shape[1]):
            difference = X[row, column] - anchors[cluster, column]
            offsets[cluster, column] += weight * difference
            square += difference * difference
        squares[cluster] += weight * square
        masses[cluster] += weight
        counts[cluster] += 1


@compact_kernel
def move_rows(
    X: Floats,
    weights: Floats,
    rows: Ints,
    targets: Labels,
    labels: Labels,
    sums: ClusterSums,
    use_hartigan: bool,
) -> int:
    """Move `rows` (m,) of X (n, d) to `targets` (m,), updating `labels` (n,) and `sums` in place.

    With `use_hartigan`, a move is made only if it lowers the cost. Returns the number of moves.
    """
    anchors, offsets, squares, masses, counts = sums
    move_count = 0
    for index in range(len(rows)):
        row, target = rows[index], targets[index]
        source, weight = labels[row], weights[row]
        if use_hartigan:
            if counts[source] == 1 or masses[source] <= weight:
                continue
            decrease = _compute_cost_change(X, row, -weight, anchors, offsets, masses, source)
            increase = _compute_cost_change(X, row, weight, anchors, offsets, masses, target)
            if increase >= decrease * MAX_COST_RATIO:
                continue
        for cluster, sign in ((source, np.int32(-1)), (target, np.int32(1))):
            square = 0.0
            for column in range(X.shape[1]):
                difference = X[row, column] - anchors[cluster, column]
                offsets[cluster, column] += sign * weight * difference
                square += difference * difference
            squares[cluster] += sign * weight * square
            masses[cluster] += sign * weight
            counts[cluster] += sign
        labels[row] = target
        move_count += 1
    return move_count


@compact_kernel
def _compute_cost_change(
    X: Floats,
    row: int,
    weight: float,
    anchors: Floats,
    offsets: Floats,
    masses: Floats,
    cluster: int,
) -> float:
    """Return the absolute change in cost, per unit weight, when `row` joins `cluster`.

    A negative `weight` means that it leaves. The arrays are those of `ClusterSums`.
    """
    square, inverse_mass = 0.0, 1 / masses[cluster]
    for column in range(X.shape[1]):
        shift = offsets[cluster, column] * inverse_mass
        difference = X[row, column] - anchors[cluster, column] - shift
        square += difference * difference
    return float(square / (1 + weight * inverse_mass))
