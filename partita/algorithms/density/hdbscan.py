"""HDBSCAN* (Campello, Moulavi and Sander, 2013): DBSCAN at every radius, and its stable clusters.

Merges at equal heights are treated as one multiway merge. Mutual reachability produces many ties,
and processing them one at a time would make the result depend on the row order.
"""

from dataclasses import dataclass

import numpy as np

from partita.algorithms.kernel import compact_kernel
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.neighbours import WEIGHT_TOLERANCE_FACTOR, find_core_neighbourhoods
from partita.algorithms.spatial.spanning import Edges, build_spanning_tree
from partita.algorithms.spatial.unique_row_index import UniqueRowIndex
from partita.algorithms.tree import Tree
from partita.arrays import NOISE, Floats, Ints, Labels, Mask


def build_reachability_edges(
    unique: UniqueRowIndex, min_points: float, run: RunContext
) -> tuple[Edges, Floats]:
    """Return the mutual reachability spanning tree of the points, and their core distances (m,).

    `min_points` must not exceed the total weight.
    """
    index = unique.index
    cores = find_core_neighbourhoods(index, unique.weights, min_points, run)
    return build_spanning_tree(index, run, *cores), index.convert_to_distances(cores.costs)


def count_large_clusters(tree: Tree, weights: Floats, min_size: float) -> tuple[Ints, Floats]:
    """Return the count and total weight of clusters of `min_size` after each merge (n - 1,)."""
    node_weights = tree.sum_subtrees(weights)
    is_large = node_weights >= min_size * WEIGHT_TOLERANCE_FACTOR
    left, right = tree.children.T
    counts, covered_weights = (
        values[: tree.n].sum() + np.cumsum(values[tree.n :] - values[left] - values[right])
        for values in (is_large.astype(np.int64), is_large * node_weights)
    )
    return np.asarray(counts, np.int64), np.asarray(covered_weights, float)


def drop_small_clusters(labels: Labels, weights: Floats, min_size: float) -> Labels:
    """Relabel as NOISE the clusters whose weight is below `min_size`, and renumber the others."""
    is_large = np.bincount(labels, weights) >= min_size * WEIGHT_TOLERANCE_FACTOR
    return np.where(is_large, is_large.cumsum() - 1, NOISE).astype(np.int32)[labels]


def compute_cluster_radii(tree: Tree, core_distances: Floats, labels: Labels) -> Floats:
    """Return the smallest radius (k,) at which each cluster, a subtree of `tree`, is connected."""
    ordered_labels = labels[tree.get_leaf_order()]
    left, right = (ordered_labels[tree.leaf_offsets[nodes]] for nodes in tree.children.T)
    sizes = np.append(np.bincount(labels[labels >= 0]), 0)  # NOISE indexes the last entry.
    is_internal = (left == right) & (tree.sizes[tree.n :] <= sizes[left])
    radii = np.zeros(len(sizes))
    np.maximum.at(radii, labels, core_distances)
    np.maximum.at(radii, left[is_internal], tree.heights[is_internal])
    return radii[:-1]


@dataclass(frozen=True)
class CondensedTree:
    """The c clusters of at least the minimum size. The root is 0; parents precede children.

    A density is the paper's λ: the reciprocal of a radius.
    """

    parents: Ints  # (c,)
    stabilities: Floats  # (c,): the sum over rows of (density at exit) - (density at birth).
    exit_clusters: Ints  # (n,): the last cluster that contains each row as the density rises.
    exit_densities: Floats  # (n,): the density at which each row leaves that cluster.
    outlier_density: float  # If the root is the only cluster, rows that exit below this are noise.

    def select_clusters(self, *, leaves_only: bool = False) -> Ints:
        """Return the disjoint clusters with the largest total stability, or else the leaves.

        The root is selected only if it has no children.
        """
        child_stabilities = np.zeros(len(self.parents))
        is_selected = np.bincount(self.parents[1:], minlength=len(self.parents)) == 0
        for cluster in range(0 if leaves_only else len(self.parents) - 1, 0, -1):
            own, of_children = self.stabilities[cluster], child_stabilities[cluster]
            is_selected[cluster] |= own >= of_children
            child_stabilities[self.parents[cluster]] += max(own, of_children)
        return np.flatnonzero(self._find_top_ancestors(is_selected) == np.arange(len(is_selected)))

    def label_rows(self, selected: Ints) -> Labels:
        """Return the index in `selected` of the cluster that contains each row (n,), or NOISE."""
        if len(self.parents) == 1:
            min_density = min(self.outlier_density, self.exit_densities.max())
            return np.where(self.exit_densities < min_density, NOISE, 0).astype(np.int32)
        labels = np.full(len(self.parents) + 1, NOISE, np.int32)  # -1 indexes the last entry.
        labels[selected] = np.arange(len(selected))
        return labels[self._find_top_ancestors(labels[:-1] >= 0)][self.exit_clusters]

    def compute_membership_strengths(self, labels: Labels) -> Floats:
        """Return (n, k): each row's exit density over its cluster's maximum, and 0 elsewhere."""
        rows = np.flatnonzero(labels >= 0)
        clusters, densities = labels[rows], self.exit_densities[rows]
        max_densities = np.zeros(labels.max() + 1)
        np.maximum.at(max_densities, clusters, densities)
        strengths = np.zeros((len(labels), len(max_densities)))
        strengths[rows, clusters] = densities / max_densities[clusters]
        return strengths

    def _find_top_ancestors(self, is_selected: Mask) -> Ints:
        """Return each cluster's highest selected ancestor (c,), itself included, or -1."""
        ancestors = np.where(is_selected, np.arange(len(is_selected)), -1)
        for cluster, parent in enumerate(self.parents.tolist()):
            if ancestors[parent] >= 0:
                ancestors[cluster] = ancestors[parent]
        return ancestors


def condense_tree(
    tree: Tree, core_distances: Floats, weights: Floats, min_size: float
) -> CondensedTree:
    """Condense a mutual reachability `tree`, whose leaves have `core_distances` and `weights`."""
    radii = np.concatenate([core_distances, tree.heights])
    densities = 1 / np.maximum(radii, _estimate_min_radius(tree.heights))
    parents, exit_clusters, branch_counts = np.zeros((3, len(radii)), np.int64)
    stabilities, exit_densities, birth_densities = np.zeros((3, len(radii)))
    inputs = (
        tree.children,
        densities,
        tree.sum_subtrees(weights),
        min_size * WEIGHT_TOLERANCE_FACTOR,
    )
    count = _fill_condensed_tree(
        *inputs, parents, stabilities, exit_clusters, exit_densities, branch_counts, birth_densities
    )
    return CondensedTree(
        parents[:count],
        stabilities[:count],
        exit_clusters[: tree.n],
        exit_densities[: tree.n],
        _compute_outlier_density(densities[tree.n :]) if count == 1 else 0.0,
    )


def _compute_outlier_density(merge_densities: Floats) -> float:
    """Return Tukey's outer fence on the log of `merge_densities` (n - 1,), as a density.

    It replaces the birth density that the root lacks. It is at most half the lower quartile,
    because distances concentrate in high dimensions.
    """
    if not len(merge_densities):
        return 0.0
    lower, upper = np.quantile(merge_densities, [0.25, 0.75])
    return float(lower * min((lower / upper) ** 3, 0.5))


def _estimate_min_radius(heights: Floats) -> float:
    """Return the radius to use for duplicate rows, whose density would otherwise be infinite.

    If the smallest positive height recurs, it is the rounding step of the data, and duplicates
    are no denser than that. Otherwise half of it makes a large group of duplicates a cluster.
    """
    positive = heights[heights > 0]
    if not len(positive):
        return 1.0
    is_rounded = len(positive) > 3 and positive[3] < 1.001 * positive[0]
    return float(positive[0] if is_rounded else positive[0] / 2)


@compact_kernel
def _fill_condensed_tree(
    children: Ints,
    densities: Floats,
    node_weights: Floats,
    min_size: float,
    parents: Ints,
    stabilities: Floats,
    exit_clusters: Ints,
    exit_densities: Floats,
    branch_counts: Ints,
    birth_densities: Floats,
) -> int:
    """Fill the fields of `CondensedTree` from the root down, and return the cluster count.

    `children` is (n - 1, 2). The other arrays are (2n - 1,), and those written start as zeros.
    `branch_counts` gets the number of subtrees of `min_size` that each node's multiway merge joins.
    """
    n, node_count = len(children) + 1, len(densities)
    for node in range(n, node_count):
        for child in (children[node - n, 0], children[node - n, 1]):
            is_tied = densities[child] == densities[node]
            branch_counts[node] += (
                branch_counts[child] if is_tied else node_weights[child] >= min_size
            )
    cluster_count = 1
    for node in range(node_count - 1, n - 1, -1):
        cluster, density = exit_clusters[node], densities[node]
        for child in (children[node - n, 0], children[node - n, 1]):
            exit_clusters[child], exit_densities[child] = cluster, exit_densities[node]
            if exit_densities[node]:  # The whole subtree has already left its cluster.
                continue
            if densities[child] == density:
                branch_counts[child] = branch_counts[node]
            elif node_weights[child] < min_size or branch_counts[node] > 1:
                stabilities[cluster] += node_weights[child] * (density - birth_densities[cluster])
                if node_weights[child] < min_size:
                    exit_densities[child] = density
                else:
                    exit_clusters[child], parents[cluster_count] = cluster_count, cluster
                    birth_densities[cluster_count] = density
                    cluster_count += 1
    for leaf in range(n):
        if not exit_densities[leaf]:
            cluster, exit_densities[leaf] = exit_clusters[leaf], densities[leaf]
            stabilities[cluster] += node_weights[leaf] * (
                densities[leaf] - birth_densities[cluster]
            )
    return cluster_count
