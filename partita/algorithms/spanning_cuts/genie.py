"""Genie (Gagolewski, Bartoszuk and Cena, 2016).

Single linkage, except that while the Gini index of the cluster sizes exceeds a threshold, each
merge must involve a cluster of the smallest size.
"""

import numpy as np
from numpy.typing import NDArray

from partita.algorithms.disjoint_sets import Parents, find_root, make_disjoint_sets, union_roots
from partita.algorithms.kernel import compact_kernel
from partita.algorithms.spatial.spanning import Edges
from partita.arrays import Floats, Ints


def order_genie_merges(edges: Edges, weights: Floats, gini_threshold: float) -> Edges:
    """Return the spanning tree `edges` of points with `weights` (n,) in Genie's merge order.

    Each length is lowered to the minimum over the later merges, so that heights never decrease.
    """
    edges = edges.sort_by_length()
    sizes = _convert_to_sizes(weights)
    n, total = len(sizes), int(sizes.sum())
    histogram = np.zeros((total + 1, 2), np.int64), np.zeros(total + 1, np.int32)
    links = np.roll(np.arange(n), -1), np.roll(np.arange(n), 1)
    parents, order = make_disjoint_sets(n), np.empty(n - 1, np.int64)
    _order_merges(edges.a, edges.b, sizes, gini_threshold, *histogram, *links, parents, order)
    merges = edges.take(order)
    return Edges(merges.a, merges.b, np.minimum.accumulate(merges.lengths[::-1])[::-1])


def _convert_to_sizes(weights: Floats) -> Ints:
    """Return integers proportional to `weights`, with a sum that is O(n). Counts stay exact."""
    unit = float(weights.mean()) / 4 if (weights % 1).any() else 1.0
    unit = max(unit, float(weights.sum()) / max(4 * len(weights), 1_000_000))
    return np.asarray(np.maximum(np.rint(weights / unit), 1), np.int64)


@compact_kernel
def _update_histogram(fenwick: Ints, size: int, change: int) -> int:
    """Add `change` clusters of `size` to the Fenwick tree of (count, total size) by size.

    Returns the sum of |size - other size| over the clusters in the tree. Row 0 holds the totals.
    """
    index = size
    while index < len(fenwick):
        fenwick[index, 0] += change
        fenwick[index, 1] += change * size
        index += index & -index
    fenwick[0, 0] += change
    fenwick[0, 1] += change * size
    index, count, total = size, 0, 0
    while index > 0:
        count += fenwick[index, 0]
        total += fenwick[index, 1]
        index -= index & -index
    return int(size * (2 * count - fenwick[0, 0]) + fenwick[0, 1] - 2 * total)


@compact_kernel
def _order_merges(
    a: Ints,
    b: Ints,
    sizes: Ints,
    gini_threshold: float,
    fenwick: Ints,
    size_counts: NDArray[np.int32],
    successors: Ints,
    predecessors: Ints,
    parents: Parents,
    order: Ints,
) -> None:
    """Fill `order` (n - 1,) with the merge order of the edges (a, b), which are sorted by length.

    `fenwick` and `size_counts` start as zeros, with a row for each size up to the sum of `sizes`
    (n,). `successors` and `predecessors` (n,) link the unused edges in a ring whose head is index
    n - 1. All of these are overwritten.
    """
    n, total = len(sizes), len(fenwick) - 1
    difference_sum = 0  # Of |size - other size| over all pairs of clusters.
    for point in range(n):
        difference_sum += _update_histogram(fenwick, sizes[point], 1)
        size_counts[sizes[point]] += 1
    # No unused edge up to `cursor` touches a cluster of `min_size`.
    min_size, cursor = 1, n - 1
    for merge in range(n - 1):
        while size_counts[min_size] == 0:
            min_size, cursor = min_size + 1, n - 1
        edge = successors[n - 1]
        if difference_sum > gini_threshold * (n - merge - 1) * total:
            edge = successors[cursor]
            while min_size != min(
                sizes[find_root(parents, a[edge])], sizes[find_root(parents, b[edge])]
            ):
                cursor, edge = edge, successors[edge]
        if cursor == edge:
            cursor = predecessors[edge]
        successors[predecessors[edge]] = successors[edge]
        predecessors[successors[edge]] = predecessors[edge]
        order[merge] = edge

        root_a, root_b = find_root(parents, a[edge]), find_root(parents, b[edge])
        merged_size = sizes[root_a] + sizes[root_b]
        for size, change in ((sizes[root_a], -1), (sizes[root_b], -1), (merged_size, 1)):
            difference_sum += change * _update_histogram(fenwick, size, change)
            size_counts[size] += change
        sizes[union_roots(parents, root_a, root_b)] = merged_size
