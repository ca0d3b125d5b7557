"""Ward (1963), single, centroid and median linkage of Euclidean rows, in O(n) memory.

A cluster is a weighted point in the k-d tree, so no distances are stored. Ward's criterion is
reducible: a merge brings no cluster closer to a third. All reciprocal nearest neighbours can
therefore merge at once, in rounds (Murtagh, 1983). Centroid and median linkage, and Ward when the
rounds merge too few pairs, pop the closest pair from a heap, one merge at a time.
"""

from dataclasses import dataclass

import numpy as np

from partita.algorithms.distances import MetricSpace
from partita.algorithms.kernel import compact_kernel, kernel
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.index import KDTreeIndex
from partita.algorithms.spatial.kdtree import DIVISOR, KDTree, refit_kdtree
from partita.algorithms.spatial.search import SearchBuffers, allocate_search_buffers, search_kdtree
from partita.algorithms.spatial.simd import LANES
from partita.algorithms.spatial.spanning import Edges, argsort_stable, build_spanning_tree
from partita.algorithms.spatial.unique_row_index import UniqueRowIndex
from partita.arrays import Floats, Ints, Mask

WARD, CENTROID, MEDIAN = range(3)
LINKAGE_CODES = {"ward": WARD, "centroid": CENTROID, "median": MEDIAN}
STALE = -1  # A nearest neighbour that must be searched for again.


def build_geometric_linkage(X: Floats, weights: Floats, linkage: str, run: RunContext) -> Floats:
    """Return SciPy's linkage matrix (n - 1, 4) of X (n, d). A row of weight w counts as w rows."""
    if linkage == "single":
        return build_single_linkage(MetricSpace(X), weights, run)
    # Means are more precise near 0, and subtracting an observed value preserves ties.
    sample = np.sort(X[:: len(X) // 100 + 1], axis=0)
    unique = UniqueRowIndex.build(MetricSpace(X - sample[len(sample) // 2]), weights, run)
    merges = _agglomerate_points(unique, LINKAGE_CODES[linkage], run)
    return unique.expand_edges(merges).to_tree().linkage


def build_single_linkage(space: MetricSpace, weights: Floats, run: RunContext) -> Floats:
    """Return the linkage matrix (n - 1, 4) of the minimum spanning tree, for any metric."""
    unique = UniqueRowIndex.build(space, weights, run)
    merges = build_spanning_tree(unique.index, run).sort_by_length()
    return unique.expand_edges(merges).to_tree().linkage


@dataclass
class _ActiveClusters:
    """The current clusters, one per point of `index`."""

    linkage_code: int
    index: KDTreeIndex
    representatives: Ints  # (m,): one of each cluster's original points.
    weights: Floats  # (m,); 0 for a cluster that was merged into another.
    nearest: Ints  # (m,): the nearest cluster, or STALE.
    costs: Floats  # (m,): the squared height of the merge with `nearest`.

    def __post_init__(self) -> None:
        if self.linkage_code == WARD:
            self.index.set_divisors(0.5 / self.weights)

    def rebuild_index(self, run: RunContext) -> _ActiveClusters:
        """Return the same clusters in a new tree, without removed points or enlarged boxes."""
        active = np.flatnonzero(self.weights)
        index = KDTreeIndex(self.index.space.take(active), run)
        old_points = active[index.rows]
        new_points = np.full(len(self.weights) + 1, STALE)  # The last entry maps STALE to itself.
        new_points[old_points] = np.arange(len(old_points))
        return _ActiveClusters(
            self.linkage_code,
            index,
            self.representatives[old_points],
            self.weights[old_points],
            new_points[self.nearest[old_points]],
            self.costs[old_points],
        )

    def update_stale_neighbours(self, run: RunContext) -> int:
        """Search again wherever `nearest` is STALE, and return the number of searches."""
        stale = np.flatnonzero((self.nearest == STALE) & (self.weights > 0))
        costs, neighbours = self.index.find_neighbours(stale, 1, run)
        self.costs[stale], self.nearest[stale] = costs[:, 0], neighbours[:, 0]
        return len(stale)


def _agglomerate_points(unique: UniqueRowIndex, linkage_code: int, run: RunContext) -> Edges:
    """Return the merges of the points in order. Overwrites the index and weights of `unique`."""
    assert isinstance(unique.index, KDTreeIndex)
    n, d = unique.index.space.points.shape
    clusters = _ActiveClusters(
        linkage_code, unique.index, np.arange(n), unique.weights, np.full(n, STALE), np.zeros(n)
    )
    merges = Edges.allocate(n - 1)
    clusters.update_stale_neighbours(run)
    merge_count, use_rounds = 0, linkage_code == WARD
    while (cluster_count := n - merge_count) > 1:
        run.report_progress("merging", merge_count, n - 1)
        if cluster_count <= 0.55 * len(clusters.weights):
            clusters = clusters.rebuild_index(run)
        tree = clusters.index.tree
        state = clusters.weights, clusters.nearest, clusters.costs
        a, b, squared_heights = merges.take(slice(merge_count, None))
        if use_rounds:
            search_count = clusters.update_stale_neighbours(run)
            is_merged = np.zeros(len(clusters.weights), bool)
            count = _merge_reciprocal_pairs(
                tree.points, tree.attributes, *state, a, b, squared_heights, is_merged
            )
            # Chains and hubs have too few reciprocal pairs to amortise the cost of a round.
            use_rounds = count > cluster_count / 500 + search_count / 40
        else:
            count = min(cluster_count // 4 + 1, max(4_000_000 // d**3, 1000))
            heap = argsort_stable(clusters.costs)
            buffers = allocate_search_buffers(d, 1)
            _merge_closest_pairs(
                tree, *state, linkage_code, heap, a[:count], b, squared_heights, buffers
            )
            use_rounds = linkage_code == WARD
        refit_kdtree(tree)
        a[:count] = clusters.representatives[a[:count]]
        b[:count] = clusters.representatives[b[:count]]
        merge_count += count
    np.sqrt(merges.lengths, out=merges.lengths)
    return merges.sort_by_length() if linkage_code == WARD else merges


@compact_kernel
def _merge_pair(
    points: Floats, attributes: Floats, weights: Floats, a: int, b: int, linkage_code: int
) -> None:
    """Merge cluster b into a, in `points` (m, d), `attributes` (3, m) and `weights` (m,)."""
    fraction = 0.5 if linkage_code == MEDIAN else weights[b] / (weights[a] + weights[b])
    for j in range(points.shape[1]):
        points[a, j] += fraction * (points[b, j] - points[a, j])
        points[b, j] = np.inf
    weights[a], weights[b] = weights[a] + weights[b], 0.0
    if linkage_code == WARD:
        attributes[DIVISOR, a], attributes[DIVISOR, b] = 0.5 / weights[a], 0.0


@compact_kernel
def _merge_reciprocal_pairs(
    points: Floats,
    attributes: Floats,
    weights: Floats,
    nearest: Ints,
    costs: Floats,
    a: Ints,
    b: Ints,
    squared_heights: Floats,
    is_merged: Mask,
) -> int:
    """Run one Ward round on the clusters (m,), write its merges, and return their count.

    Comparing costs instead of indices finds the reciprocal pairs among ties too. `is_merged` (m,)
    starts as False.
    """
    count = 0
    for point in range(len(weights)):
        other = nearest[point]
        is_available = weights[point] > 0 and not (is_merged[point] or is_merged[other])
        if is_available and costs[point] <= costs[other]:
            kept, removed = (point, other) if weights[point] >= weights[other] else (other, point)
            a[count], b[count], squared_heights[count] = kept, removed, costs[point]
            _merge_pair(points, attributes, weights, kept, removed, WARD)
            is_merged[point] = is_merged[other] = True
            count += 1
    for point in range(len(weights)):
        if is_merged[point] or is_merged[nearest[point]]:
            nearest[point] = STALE
    return count


@kernel
def _merge_closest_pairs(
    tree: KDTree,
    weights: Floats,
    nearest: Ints,
    costs: Floats,
    linkage_code: int,
    heap: Ints,
    a: Ints,
    b: Ints,
    squared_heights: Floats,
    buffers: SearchBuffers,
) -> None:
    """Merge the closest pair len(a) times. `heap` (m,) is a min-heap of the clusters on `costs`.

    For any two clusters, the cost of the one that searched last is at most the cost of that pair.
    So the top of the heap is the closest pair if its neighbour is unchanged; otherwise it searches
    again.
    """
    points, attributes, point_blocks = tree.points, tree.attributes, tree.point_blocks
    # The merge count at which each cluster last searched, and at which it last changed.
    searched_at, changed_at = np.zeros(len(weights), np.int64), np.zeros(len(weights), np.int64)
    query, limit = np.empty(1, np.int64), np.empty(1)
    cost, neighbour = np.empty((1, 1)), np.empty((1, 1), np.int64)
    count, heap_size = 0, len(heap)
    ranked = heap_size > 0  # A literal True would compile the search again.
    while count < len(a):
        point = heap[0]
        other = nearest[point]
        if not weights[point]:
            heap_size -= 1
            point = heap[heap_size]
        else:
            if other != STALE and changed_at[other] <= searched_at[point]:
                a[count], b[count], squared_heights[count] = point, other, costs[point]
                count += 1
                changed_at[point] = changed_at[other] = count
                _merge_pair(points, attributes, weights, point, other, linkage_code)
                for j in range(points.shape[1]):
                    point_blocks[point // LANES, j, point % LANES] = points[point, j]
                    point_blocks[other // LANES, j, other % LANES] = np.inf
                _enlarge_boxes(tree.node_starts, tree.box_min, tree.box_max, points, point)
            query[0], limit[0] = point, np.inf
            search_kdtree(
                tree,
                points,
                attributes,
                query,
                limit,
                cost,
                neighbour,
                ranked,
                linkage_code == WARD,
                buffers,
            )
            nearest[point], costs[point], searched_at[point] = neighbour[0, 0], cost[0, 0], count
        parent, child = 0, 1  # Sift `point` down from the top.
        while child < heap_size:
            child += costs[heap[min(child + 1, heap_size - 1)]] < costs[heap[child]]
            if costs[point] <= costs[heap[child]]:
                break
            heap[parent], parent, child = heap[child], child, 2 * child + 1
        heap[parent] = point
    for point in range(len(weights)):
        if changed_at[nearest[point]] > searched_at[point]:
            nearest[point] = STALE


@compact_kernel
def _enlarge_boxes(
    node_starts: Ints, box_min: Floats, box_max: Floats, points: Floats, point: int
) -> None:
    """Extend the boxes (nodes, d) on the path to `point` to contain its new coordinates."""
    node = 1
    while 2 * node < len(node_starts):  # The root's box already contains any mean of its points.
        node = 2 * node + (point >= node_starts[2 * node + 1])
        for j in range(points.shape[1]):
            box_min[node, j] = min(box_min[node, j], points[point, j])
            box_max[node, j] = max(box_max[node, j], points[point, j])
