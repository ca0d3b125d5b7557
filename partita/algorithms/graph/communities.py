"""A table's neighbour graph, its division into exactly k communities, and labels for other rows."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import cut_tree, ward

from partita.algorithms.graph.leiden import (
    Graph,
    compact_labels,
    find_communities,
    merge_nodes,
    move_nodes,
)
from partita.algorithms.graph.memberships import build_fuzzy_graph, compute_memberships
from partita.algorithms.graph.neighbours import (
    Neighbours,
    Singles,
    VectorIndex,
    build_index,
    compute_group_means,
    find_point_neighbours,
    find_row_neighbours,
)
from partita.algorithms.kernel import kernel
from partita.algorithms.partition.nearest import AnyFloats
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import DegenerateFit
from partita.arrays import Ints, Labels

RESOLUTION_FACTOR = 4.0
BISECTION_COUNT = 3
MIN_RESOLUTION = 1e-4
VOTER_COUNT = 10
VOTER_PROBE_COUNT = 5  # A vote tolerates a few missed neighbours.
VOTE_BLOCK_SIZE = 16_384


@dataclass(frozen=True)
class NeighbourGraph:
    """A graph on m distinct rows of a table."""

    index: VectorIndex  # Its points are the nodes.
    rows: Ints  # (m,): each node's row index.
    matrix: sparse.csr_array  # (m, m), symmetric.
    edges: Graph  # The same, for kernels.


def build_neighbour_graph(
    X: AnyFloats, neighbour_count: int, max_nodes: int, run: RunContext, *, is_cosine: bool
) -> NeighbourGraph:
    """Connect each of at most `max_nodes` rows of X (n, d) to its `neighbour_count` nearest."""
    index, rows = build_index(X, max_nodes, run, is_cosine=is_cosine)
    matrix = build_fuzzy_graph(find_point_neighbours(index, neighbour_count, run))
    return NeighbourGraph(index, rows, matrix, Graph.from_matrix(matrix))


def find_k_communities(graph: NeighbourGraph, k: int, resolution: float, run: RunContext) -> Labels:
    """Return the labels (m,) of exactly `k` communities.

    If `resolution` gives another number, it is bisected, and surplus communities are merged.
    """
    node_count = len(graph.rows)
    if k > node_count:
        raise DegenerateFit(
            f"The graph has {node_count} distinct rows, too few for {k} clusters. Lower k."
        )
    if k == 1:
        return np.zeros(node_count, np.int32)
    best_labels, best_resolution = np.arange(node_count, dtype=np.int32), resolution
    lower, upper, bisection_count = 0.0, math.inf, 0
    while bisection_count <= BISECTION_COUNT:
        labels = find_communities(graph.edges, resolution, run)
        if labels.max() + 1 == k:
            return labels
        if labels.max() + 1 < k:
            lower = resolution
        else:
            upper, best_labels, best_resolution = resolution, labels, resolution
            has_cut_edges = len(merge_nodes(graph.edges, labels).weights) > 0
            if resolution < MIN_RESOLUTION or not has_cut_edges:
                break
        if lower and upper < math.inf:
            resolution, bisection_count = math.sqrt(lower * upper), bisection_count + 1
        else:
            resolution = lower * RESOLUTION_FACTOR or upper / RESOLUTION_FACTOR
    penalty = best_resolution / graph.edges.volumes.sum()
    labels = _merge_communities(graph, best_labels, k, penalty, run)
    move_nodes(graph.edges, labels, penalty, np.arange(node_count), False)
    return labels


def _merge_communities(
    graph: NeighbourGraph, labels: Labels, k: int, penalty: float, run: RunContext
) -> Labels:
    """Merge the pair that loses the least modularity until `k` communities remain.

    A pair is two linked communities, or the smallest and the one with the nearest mean. Without
    any link, Ward's linkage merges the means.
    """
    merged = merge_nodes(graph.edges, labels)
    means: Singles = compute_group_means(graph.index["points"], labels)
    while (count := len(means)) > k:
        run.raise_if_cancelled()
        offsets, targets, weights, volumes = merged
        if not len(weights):
            return np.asarray(cut_tree(ward(means.astype(float)), [k])[labels, 0], np.int32)
        sources = np.repeat(np.arange(count), np.diff(offsets))
        gains = weights - penalty * volumes[sources] * volumes[targets]
        source, target = sources[gains.argmax()], targets[gains.argmax()]
        smallest = volumes.argmin()
        distances = np.square(means - means[smallest]).sum(axis=1)
        distances[smallest] = np.inf
        if -penalty * volumes[smallest] * volumes[distances.argmin()] > gains.max():
            source, target = smallest, distances.argmin()
        means[target] += (means[source] - means[target]) * (
            volumes[source] / (volumes[source] + volumes[target])
        )
        groups = np.arange(count, dtype=np.int32)
        groups[source] = target
        groups = compact_labels(groups)
        labels, merged = groups[labels], merge_nodes(merged, groups)
        means = np.delete(means, source, axis=0)
    return labels


def find_voters(index: VectorIndex, X: AnyFloats, run: RunContext) -> Neighbours:
    """Return the nodes that vote on the label of each row of X (n, d)."""
    return find_row_neighbours(index, X, VOTER_COUNT, run, VOTER_PROBE_COUNT)


def vote_for_labels(voters: Neighbours, node_labels: Labels, run: RunContext) -> Labels:
    """Return each row's label (n,): that of an equal node, or else of the most membership."""

    def vote_block(start: int, stop: int) -> Labels:
        return _count_votes(node_labels[voters.indices[start:stop]], voters.distances[start:stop])

    return np.concatenate(run.map_blocks(vote_block, len(voters.indices), VOTE_BLOCK_SIZE))


@kernel
def _count_votes(votes: Labels, distances: Singles) -> Labels:
    """Return the winner (n,) of `votes` (n, count). A tie goes to the nearer voter."""
    memberships, labels = compute_memberships(distances), np.empty(len(votes), np.int32)
    for row in range(len(votes)):
        max_total = 0.0
        for label in votes[row, : votes.shape[1] if distances[row, 0] > 0 else 1]:
            total = 0.0
            for rank in range(votes.shape[1]):
                total += memberships[row, rank] * (votes[row, rank] == label)
            if total > max_total:
                max_total, labels[row] = total, label
    return labels
