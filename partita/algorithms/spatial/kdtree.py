"""A k-d tree (Bentley, 1975) with bounding boxes and per-point attributes.

Nearest neighbours, Ward's criterion and mutual reachability are special cases of one cost. Each
point has three attributes, and for points p and q with different COMPONENT

    cost = max(|p - q|² / (DIVISOR[p] + DIVISOR[q]), MIN_COST[p], MIN_COST[q]).
"""

from typing import NamedTuple

import numpy as np

from partita.algorithms.kernel import compact_kernel
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.simd import LANES
from partita.arrays import Floats, Ints

DIVISOR, MIN_COST, COMPONENT = range(3)
MIXED_COMPONENTS = -2.0  # The component of a node whose points are in different components.
MIN_LARGE_ROWS = 10_000  # From this many, the build is parallel, and also splits each leaf.
NO_NEIGHBOUR = -1  # Pads the result of a search that found too few points.


class KDTree(NamedTuple):
    """Points are numbered in leaf order. The root is node 1; node i has children 2i and 2i + 1."""

    rows: Ints  # (n,): the input row of each point.
    points: Floats  # (n, d): coordinates; infinite for a removed point.
    attributes: Floats  # (3, capacity), where capacity is n rounded up to whole leaves.
    point_blocks: Floats  # (capacity / LANES, d, LANES): `points` in SIMD layout.
    node_starts: Ints  # (nodes,): each node's first point. The second half are leaves.
    split_columns: Ints  # For each node that was split, the column that separates its two halves.
    box_min: Floats  # (nodes, d): the corners of each node's bounding box.
    box_max: Floats
    node_attributes: Floats  # (nodes, 3): maximum DIVISOR, minimum MIN_COST, and COMPONENT.
    leaf_size: int  # Points per leaf.


def make_default_attributes(n: int) -> Floats:
    """Return attributes (3, n) with the squared distance as cost and one component per point."""
    attributes = np.empty((3, n))
    attributes[DIVISOR], attributes[MIN_COST], attributes[COMPONENT] = 0.5, 0.0, np.arange(n)
    return attributes


def build_kdtree(X: Floats, run: RunContext) -> KDTree:
    """Build a tree of the rows of X (n, d), with the default attributes."""
    X = np.require(X, np.float64, ["C", "W"])
    n, d = X.shape
    leaf_size = LANES * min(2 + d // 8, 8)  # Bounding boxes prune less as d grows.
    leaf_count = max(-(-n // leaf_size), 1)
    node_starts, node_stops = _compute_node_ranges(leaf_count, leaf_size)
    rows, split_columns = (
        np.arange(n),
        np.zeros(leaf_count * (1 if n < MIN_LARGE_ROWS else 2), np.int64),
    )
    keys, node_stops = np.empty(n), np.minimum(node_stops, n)

    def split_subtree(root: int, level_count: int) -> None:
        _split_nodes(X, rows, keys, node_starts, node_stops, split_columns, root, level_count)

    if n < MIN_LARGE_ROWS:
        split_subtree(1, 64)
    else:
        split_subtree(1, 1)
        run.map(lambda root: split_subtree(root, 1), range(2, 4))
        run.map(lambda root: split_subtree(root, 64), range(4, 8))
    tree = KDTree(
        rows,
        X.take(rows, axis=0),
        make_default_attributes(leaf_count * leaf_size),
        np.full((leaf_count * leaf_size // LANES, d, LANES), np.inf),
        node_starts,
        split_columns,
        np.empty((2 * leaf_count, d)),
        np.empty((2 * leaf_count, d)),
        np.empty((2 * leaf_count, 3)),
        leaf_size,
    )
    refit_kdtree(tree)
    return tree


def _compute_node_ranges(leaf_count: int, leaf_size: int) -> tuple[Ints, Ints]:
    """Return the start and stop point of each node of a complete binary tree with full leaves."""
    nodes = np.maximum(np.arange(2 * leaf_count), 1)
    depth = (2 * leaf_count - 1).bit_length()
    shift = depth - np.frexp(nodes)[1]
    bottom_leaf_count = 2 * leaf_count - (1 << depth - 1)

    def find_first_point(boundary: Ints) -> Ints:
        # A leaf above the bottom level spans two bottom-level positions.
        position = (boundary << shift) - (1 << depth - 1)
        return np.asarray(leaf_size * np.minimum(position, (position + bottom_leaf_count) // 2))

    return find_first_point(nodes), find_first_point(nodes + 1)


@compact_kernel
def _split_nodes(
    X: Floats,
    rows: Ints,
    keys: Floats,
    node_starts: Ints,
    node_stops: Ints,
    split_columns: Ints,
    root: int,
    level_count: int,
) -> None:
    """Reorder `rows` (n,) for `level_count` levels from node `root` down.

    Each node that has an entry in `split_columns` is split on the column of X (n, d) with the
    largest variance in a strided sample. Splitting a leaf makes its packets of queries compact.
    `keys` (n,) is scratch space.
    """
    level_width, node_count = 1, len(node_starts)
    while level_count and root * level_width < len(split_columns):
        for node in range(root * level_width, min((root + 1) * level_width, len(split_columns))):
            start, stop = node_starts[node], node_stops[node]
            stride, max_scatter, column = (stop - start) // 24 | 1, -1.0, 0
            for j in range(X.shape[1]):
                total = squares = count = 0.0
                for i in range(start, stop, stride):
                    value = X[rows[i], j] - X[rows[start], j]
                    total, squares, count = total + value, squares + value * value, count + 1
                if squares - total * total / count > max_scatter:
                    max_scatter, column = squares - total * total / count, j
            split_columns[node] = column
            for i in range(start, stop):
                keys[np.uint64(i)] = X[np.uint64(rows[np.uint64(i)]), np.uint64(column)]
            middle = start + (stop - start + LANES) // (2 * LANES) * LANES
            rank = node_starts[2 * node + 1] if 2 * node < node_count else middle
            _partition_by_rank(keys, rows, start, stop, rank)
        level_width, level_count = 2 * level_width, level_count - 1


@compact_kernel
def _partition_by_rank(keys: Floats, rows: Ints, start: int, stop: int, rank: int) -> None:
    """Reorder `keys[start:stop]`, with their `rows`, so that the smallest precede `rank`."""
    rng_state = 1
    while start < rank < stop:
        rng_state = rng_state * 48271 % 2147483647
        a = keys[start + rng_state % (stop - start)]
        b, c = keys[(start + stop) // 2], keys[stop - 1]
        pivot = max(min(a, b), min(max(a, b), c))
        boundary = start
        # If the pivot is the minimum, a second pass moves the keys that equal it.
        for include_ties in range(2):
            for i in range(start, stop):  # An unconditional swap is faster than a branch.
                source, target = np.uint64(i), np.uint64(boundary)
                key, row = keys[source], rows[source]
                keys[source], rows[source] = keys[target], rows[target]
                keys[target], rows[target] = key, row
                boundary += (key <= pivot) if include_ties else (key < pivot)
            if boundary > start:
                break
        if boundary <= rank:
            start = boundary
        elif include_ties:
            return
        else:
            stop = boundary


def refit_kdtree(tree: KDTree) -> None:
    """Update the point blocks, bounding boxes and node attributes after `points` has changed."""
    _fit_boxes(
        tree.points, tree.point_blocks, tree.node_starts, tree.box_min, tree.box_max, tree.leaf_size
    )
    update_node_attributes(tree)


def update_node_attributes(tree: KDTree) -> None:
    """Update `node_attributes` after `attributes` has changed."""
    _aggregate_attributes(
        tree.attributes, tree.node_starts, tree.node_attributes, tree.leaf_size, len(tree.rows)
    )


@compact_kernel
def _fit_boxes(
    points: Floats,
    point_blocks: Floats,
    node_starts: Ints,
    box_min: Floats,
    box_max: Floats,
    leaf_size: int,
) -> None:
    """Copy `points` (n, d) into `point_blocks`, and fill the boxes (nodes, d) bottom-up."""
    for node in range(len(node_starts) - 1, 0, -1):
        for j in range(points.shape[1]):
            min_value, max_value = np.inf, -np.inf
            if 2 * node < len(node_starts):
                min_value = min(box_min[2 * node, j], box_min[2 * node + 1, j])
                max_value = max(box_max[2 * node, j], box_max[2 * node + 1, j])
            else:
                start = node_starts[node]
                for point in range(start, min(start + leaf_size, len(points))):
                    value = point_blocks[point // LANES, j, point % LANES] = points[point, j]
                    min_value = min(min_value, value)
                    max_value = max(max_value, value if value < np.inf else max_value)
            box_min[node, j], box_max[node, j] = min_value, max_value


@compact_kernel
def _aggregate_attributes(
    attributes: Floats, node_starts: Ints, node_attributes: Floats, leaf_size: int, n: int
) -> None:
    """Fill `node_attributes` (nodes, 3) from `attributes` (3, capacity), from the leaves up."""
    for node in range(len(node_starts) - 1, 0, -1):
        if 2 * node < len(node_starts):
            a, b = 2 * node, 2 * node + 1
            divisor = max(node_attributes[a, DIVISOR], node_attributes[b, DIVISOR])
            min_cost = min(node_attributes[a, MIN_COST], node_attributes[b, MIN_COST])
            component = node_attributes[a, COMPONENT]
            if node_attributes[b, COMPONENT] != component:
                component = MIXED_COMPONENTS
        else:
            divisor, min_cost, component = 0.0, np.inf, attributes[COMPONENT, node_starts[node]]
            for point in range(node_starts[node], min(node_starts[node] + leaf_size, n)):
                divisor = max(divisor, attributes[DIVISOR, point])
                min_cost = min(min_cost, attributes[MIN_COST, point])
                if attributes[COMPONENT, point] != component:
                    component = MIXED_COMPONENTS
        node_attributes[node, DIVISOR] = divisor
        node_attributes[node, MIN_COST] = min_cost
        node_attributes[node, COMPONENT] = component
