"""Splits of k-means clusters by 2-means, and their exchange for cheaper merges.

A split's gain and a merge's cost are both exact (Ward, 1963), so every exchange lowers the cost.
"""

from typing import NamedTuple

import numpy as np

from partita.algorithms.kernel import kernel
from partita.algorithms.partition.cluster_sums import ClusterSums
from partita.algorithms.partition.nearest import assign_rows
from partita.algorithms.partition.objective import Objective, get_block_size
from partita.algorithms.partition.packing import Singles
from partita.algorithms.run import RunContext
from partita.arrays import Floats, Ints, Labels, Mask

MAX_ITERATIONS = 8
MIN_GAIN_RATIO = 1.001  # Of a split to the merge that pays for it. Above 1, so that none cycles.


class Bisections(NamedTuple):
    """Each cluster's two halves. If its rows are all equal, one half has no mass."""

    means: Floats  # (2, k, d)
    masses: Floats  # (2, k)
    is_in_second_half: Mask  # (n,)

    def compute_gains(self, is_spherical: bool) -> Floats:
        """Return the decrease in cost (k,) from each split."""
        return _compute_merge_costs(self.means, self.masses, is_spherical)


def bisect_clusters(
    objective: Objective, labels: Labels, centres: Floats, rng: np.random.Generator, run: RunContext
) -> Bisections:
    """Split each cluster of `labels` (n,). `centres` (k, d) are at or near the cluster means."""
    X, k = objective.X, len(centres)
    bisections = Bisections(np.array([centres, centres]), np.zeros((2, k)), np.empty(len(X), bool))
    rows = np.argsort(labels.astype(np.min_scalar_type(k)), kind="stable")  # A radix sort.
    offsets = np.concatenate([[0], np.bincount(labels, minlength=k).cumsum()])
    uniforms = rng.random(k)

    def bisect_block(start: int, stop: int) -> None:
        _bisect_clusters(X, objective.weights, rows, offsets, uniforms, start, stop, *bisections)

    run.map_blocks(bisect_block, k, 1 + k * get_block_size(X) // len(X))
    return bisections


def plan_exchanges(
    objective: Objective, labels: Labels, sums: ClusterSums, is_spherical: bool, run: RunContext
) -> tuple[Ints, Labels]:
    """Pair the best splits with the cheapest merges of neighbours, while that lowers the cost.

    `sums` are those of `labels` (n,). Returns the rows that move, and their new labels.
    """
    k, means, masses = len(sums.masses), sums.compute_means(), sums.masses
    bisections = bisect_clusters(objective, labels, means, run.make_rng("bisect"), run)
    gains = bisections.compute_gains(is_spherical)
    nearest = assign_rows(means, means, means[0], run)
    pairs = np.array([nearest.labels, nearest.second_labels])
    merge_costs = _compute_merge_costs(means[pairs], masses[pairs], is_spherical)
    new_labels = np.tile(np.arange(k, dtype=np.int32), (2, 1))  # By half and by cluster.
    is_used, splits = np.zeros(k, bool), np.argsort(-gains)
    for index in np.argsort(merge_costs):
        freed, kept = pair = pairs[:, index]
        if is_used[pair].any():
            continue
        is_used[pair] = True
        split = splits[is_used[splits].argmin()]
        if is_used[split] or gains[split] <= MIN_GAIN_RATIO * merge_costs[index]:
            break
        is_used[split], new_labels[:, freed], new_labels[1, split] = True, kept, freed
    targets = new_labels[bisections.is_in_second_half.view(np.uint8), labels]
    rows = np.flatnonzero(targets != labels)
    return rows, targets[rows]


def _compute_merge_costs(means: Floats, masses: Floats, is_spherical: bool) -> Floats:
    """Return the increase in cost (m,) from merging pairs: `means` (2, m, d), `masses` (2, m)."""
    if is_spherical:  # The cost of unit rows with sum s is 2 (mass − |s|).
        sums = means * masses[:, :, None]
        separate_norms = np.linalg.norm(sums, axis=2).sum(axis=0)
        return np.asarray(2 * (separate_norms - np.linalg.norm(sums.sum(axis=0), axis=1)))
    fractions = masses[0] / np.maximum(masses.sum(axis=0), np.finfo(float).tiny)
    differences = means[0] - means[1]
    return np.asarray(fractions * masses[1] * np.einsum("ij,ij->i", differences, differences))


@kernel
def _bisect_clusters(
    X: Floats,
    weights: Floats,
    rows: Ints,
    offsets: Ints,
    uniforms: Floats,
    start: int,
    stop: int,
    means: Floats,
    masses: Floats,
    is_in_second_half: Mask,
) -> None:
    """Fill the fields of `Bisections` for the clusters in range(start, stop).

    A cluster has `rows[offsets[cluster] : offsets[cluster + 1]]` of X (n, d), and both its `means`
    start at its centre. Its rows are copied to single precision, relative to that centre. One of
    them, drawn by `uniforms` (k,) in proportion to its cost, is the normal of the first cut.
    """
    d = X.shape[1]
    for cluster in range(start, stop):
        members = rows[offsets[cluster] : offsets[cluster + 1]]
        cumulative_costs, total_cost, max_square, mass = np.empty(len(members)), 0.0, 0.0, 0.0
        for index in range(len(members)):
            row, square = members[index], 0.0
            for column in range(d):
                difference = X[row, column] - means[0, cluster, column]
                square += difference * difference
            is_in_second_half[row], max_square = False, max(max_square, square)
            mass, total_cost = mass + weights[row], total_cost + weights[row] * square
            cumulative_costs[index] = total_cost
        masses[0, cluster], unit = mass, np.sqrt(max_square)
        seed = int(np.int64(0))  # A literal would compile `_run_two_means` a second time.
        if not total_cost > 0:
            continue
        inverse_unit = 1 / unit if unit > 0 else 0.0  # The test keeps the division out of the loop.
        points, sums = np.empty((len(members), d), np.float32), np.zeros((2, d))
        for index in range(len(members)):
            row, weight = members[index], weights[members[index]]
            seed += cumulative_costs[index] < uniforms[cluster] * total_cost
            for column in range(d):
                point = (X[row, column] - means[0, cluster, column]) * inverse_unit
                points[index, column] = point
                sums[0, column] += weight * point
        second_mass = _run_two_means(points, seed, members, weights, mass, sums, is_in_second_half)
        masses[0, cluster], masses[1, cluster] = mass - second_mass, second_mass
        for column in range(d if second_mass else 0):
            for half in range(2):
                means[half, cluster, column] += unit * sums[half, column] / masses[half, cluster]


@kernel
def _run_two_means(
    points: Singles,
    seed: int,
    rows: Ints,
    weights: Floats,
    mass: float,
    sums: Floats,
    is_in_second_half: Mask,
) -> float:
    """Divide centred `points` (m, d), which are `rows` (m,), starting with all in the first half.

    Updates the halves' weighted `sums` (2, d). Returns the second's mass, or 0 if either is empty.
    """
    d, normal = points.shape[1], np.empty(points.shape[1], np.float32)
    for column in range(d):
        normal[column] = points[seed, column]
    threshold, second_count, second_mass = 0.0, 0, 0.0
    for _ in range(MAX_ITERATIONS):
        has_moved = False
        for index in range(len(rows)):
            row, projection = rows[index], np.float32(0)
            for column in range(d):
                projection += points[index, column] * normal[column]
            if (projection > threshold) != is_in_second_half[row]:
                is_in_second_half[row], has_moved = projection > threshold, True
                sign = 1 if projection > threshold else -1
                weight = sign * weights[row]
                second_count, second_mass = second_count + sign, second_mass + weight
                for column in range(d):
                    sums[0, column] -= weight * points[index, column]
                    sums[1, column] += weight * points[index, column]
        if not (0 < second_count < len(rows) and 0 < second_mass < mass):
            return 0.0
        if not has_moved:
            break
        threshold = 0.0
        for column in range(d):
            first, second = sums[0, column] / (mass - second_mass), sums[1, column] / second_mass
            normal[column] = second - first
            threshold += (second - first) * (second + first) / 2
    return second_mass
