"""Clusters as the modes of a kernel density, after Azzalini and Torelli (2007).

The connected components of the density's upper level sets nest into the cluster tree. A mode's
core is its component just before it joins another. The remaining rows are then classified in
stages. Distances are in units of the bandwidth.
"""

from dataclasses import dataclass

import numpy as np

from partita.algorithms.density.kernel_density import LeaveOneOutDensity, compute_log_kernel_sums
from partita.algorithms.density.prominence import SIGNIFICANT, classify_merges
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.spanning import (
    Edges,
    build_spanning_forest,
    concatenate_edges,
    find_connecting_edges,
)
from partita.algorithms.spatial.unique_row_index import UniqueRowIndex
from partita.algorithms.tree import Tree
from partita.arrays import NOISE, Floats, Ints, Labels, Mask

ALLOCATION_STAGES = 5
MAX_SMOOTHED_DISTANCE = 1.5  # The kernel leaves no valley between two rows this close.
MIN_COMPONENT_FRACTION = 0.1  # Sampling noise detaches smaller components from a curve's end.


@dataclass(frozen=True)
class ModalClustering:
    """The k modes of m unique rows."""

    labels: Labels  # (m,)
    core_labels: Labels  # (m,); NOISE outside the cores.
    log_kernel_sums: Floats  # (m,): the log density up to a constant.
    peaks: Ints  # (k,): the densest point of each core.
    merges: Edges  # Between clusters. A length is the fraction of the weight above the saddle.


def find_modes(
    unique: UniqueRowIndex,
    min_size: float,
    min_prominence: float,
    max_reduction: float,
    run: RunContext,
) -> ModalClustering:
    """Cluster the points by the modes that `classify_merges` finds significant."""
    X, weights = unique.index.space.points, unique.weights
    if unique.n == 1:
        labels = np.zeros(1, np.int32)
        return ModalClustering(labels, labels, np.log(weights), np.arange(1), Edges.allocate(0))
    run.report_progress("estimating the density", 0, 1)
    log_other_sums = compute_log_kernel_sums(X, weights, X, run, leave_one_out=True)
    with np.errstate(divide="ignore"):  # A row's density omits the row but not its duplicates.
        log_densities = np.logaddexp(log_other_sums, np.log(np.maximum(weights - 1, 0)))
    edges = _build_level_set_tree(unique, log_densities, run)
    log_row_term = LeaveOneOutDensity(unique, run).compute_effective_sample(1.0)[1]

    def compute_z_scores(log_sums: Floats) -> Floats:
        # The square root of a Poisson count has a standard error of 1/2.
        return 2 * np.exp(np.minimum(log_sums - log_row_term, 100) / 2)

    tree, z_scores = edges.to_tree(), compute_z_scores(log_densities)
    saddle_z_scores = np.where(np.isinf(edges.lengths), -np.inf, compute_z_scores(-edges.lengths))
    classes = classify_merges(
        tree, weights, z_scores, saddle_z_scores, min_size, min_prominence, max_reduction
    )
    merges = np.flatnonzero(classes == SIGNIFICANT)
    core_labels, a, b = _label_cores(tree, merges)
    weights_above = [weights[log_densities >= -length].sum() for length in edges.lengths[merges]]
    log_sums = np.logaddexp(log_other_sums, np.log(weights))
    by_density = np.argsort(-log_sums, kind="stable")
    peaks = by_density[np.unique(core_labels[by_density], return_index=True)[1][-1 - len(merges) :]]
    return ModalClustering(
        _allocate_remaining_points(X, weights, core_labels, run),
        core_labels,
        log_sums,
        peaks,
        Edges(a, b, np.array(weights_above) / weights.sum()),
    )


def _build_level_set_tree(unique: UniqueRowIndex, log_densities: Floats, run: RunContext) -> Edges:
    """Return the maximum-density spanning tree of the neighbour graph, with -log density lengths.

    An edge's density is the minimum over its ends and, if it could span a valley, its midpoint.
    Large components of the graph that are separated by empty space join at density 0.
    """
    index, weights, n = unique.index, unique.weights, unique.n
    X = index.space.points

    def compute_lengths(a: Ints, b: Ints, is_long: Mask) -> Floats:
        levels = np.minimum(log_densities[a], log_densities[b])
        midpoints = (X[a[is_long]] + X[b[is_long]]) / 2
        at_midpoints = compute_log_kernel_sums(X, weights, midpoints, run)
        levels[is_long] = np.minimum(levels[is_long], at_midpoints)
        return -levels

    neighbour_count = min(int(np.clip(round(np.log2(n)), 3, 12)), n - 1)
    index.set_constraints(0.0, np.arange(n))
    costs, neighbours = index.find_neighbours(np.arange(n), neighbour_count, run)
    a, b = np.repeat(np.arange(n), neighbour_count), neighbours.ravel()
    is_long = (costs.ravel() > 4) & (X.shape[1] <= 6)  # In high dimensions all edges would be.
    forest = build_spanning_forest([Edges(a, b, compute_lengths(a, b, is_long))], n)

    a, b, distances = find_connecting_edges(index, forest, run)
    tree = concatenate_edges(forest, Edges(a, b, distances)).to_tree()
    smaller_weights = tree.sum_subtrees(weights)[tree.children[len(forest.a) :]].min(axis=1)
    is_long = distances > MAX_SMOOTHED_DISTANCE
    is_separated = is_long & (smaller_weights >= MIN_COMPONENT_FRACTION * weights.sum())
    connections = Edges(a, b, np.where(is_separated, np.inf, compute_lengths(a, b, is_long)))
    return concatenate_edges(forest, connections).sort_by_length()


def _label_cores(tree: Tree, merges: Ints) -> tuple[Labels, Ints, Ints]:
    """Return each leaf's core (m,), and one core from each side of the significant `merges`."""
    ordered_labels = np.full(tree.n, NOISE if len(merges) else 0, np.int32)
    merged_cores, core_count = np.empty((2, len(merges)), np.int64), 0
    for i, merge in enumerate(merges):
        for side, node in enumerate(tree.children[merge]):
            start = tree.leaf_offsets[node]
            members = ordered_labels[start : start + tree.sizes[node]]
            if members.max() == NOISE:
                members[:], core_count = core_count, core_count + 1
            merged_cores[side, i] = members.max()
    return ordered_labels[tree.leaf_offsets[: tree.n]], merged_cores[0], merged_cores[1]


def _allocate_remaining_points(
    X: Floats, weights: Floats, core_labels: Labels, run: RunContext
) -> Labels:
    """Assign each point outside the cores to the cluster with the highest density there.

    Each stage assigns the points with the largest log-density ratios, and updates the densities.
    """
    labels, pending = core_labels.copy(), np.flatnonzero(core_labels == NOISE)
    for stage in range(ALLOCATION_STAGES):
        if not len(pending):
            break
        run.report_progress("allocating", stage, ALLOCATION_STAGES)
        queries, best_clusters = X[pending], np.zeros(len(pending), np.int32)
        best, second_best = np.full((2, len(pending)), -np.inf)
        for cluster in range(core_labels.max() + 1):
            is_member = labels == cluster
            log_sums = compute_log_kernel_sums(X[is_member], weights[is_member], queries, run)
            best_clusters[log_sums > best] = cluster
            best, second_best = np.maximum(best, log_sums), np.clip(log_sums, second_best, best)
        log_ratios = best - second_best
        is_assigned = log_ratios >= np.quantile(log_ratios, 1 - 1 / (ALLOCATION_STAGES - stage))
        labels[pending[is_assigned]], pending = best_clusters[is_assigned], pending[~is_assigned]
    return labels
