"""Neighbour search in the k-d tree, by packet traversal.

Queries descend the tree in packets, one per SIMD lane, so each node is tested and each leaf is
loaded once per packet. In high dimensions, where no node can be pruned, the search becomes a
blocked scan of all pairs. Only differences are squared, so large offsets lose no precision.
"""

from typing import Any, NamedTuple

import numpy as np

from partita.algorithms.distances.space import allocate_aligned
from partita.algorithms.kernel import compact_kernel
from partita.algorithms.spatial.kdtree import COMPONENT, DIVISOR, MIN_COST, NO_NEIGHBOUR, KDTree
from partita.algorithms.spatial.simd import (
    LANES,
    count_bits,
    find_first_set_bit,
    get_lane,
    load_lanes,
    make_zero_lanes,
    select_if_less,
    store_lanes,
    sum_box_squares,
    sum_point_squares,
)
from partita.arrays import Floats, Ints

MAX_DEPTH = 64


class SearchBuffers(NamedTuple):
    """The scratch space of one thread's searches. A column is a lane, which holds one query."""

    packet: Floats  # (d + 3, LANES): the coordinates, then the attributes.
    best_costs: Floats  # (count + 1, LANES): descending from the pruning bound to a final 0.
    best_points: Floats  # (count + 1, LANES)
    free_counts: Ints  # (LANES,): the unfilled entries of an unranked result.
    stack: Ints  # The nodes to visit.


def allocate_search_buffers(d: int, count: int) -> SearchBuffers:
    """Return the buffers for `count` neighbours in d columns."""
    vectors = allocate_aligned(d + 3 + 2 * (count + 1), LANES)
    vectors[:] = 0.0
    best_costs, best_points = vectors[d + 3 :].reshape(2, count + 1, LANES)
    integers = np.empty(LANES + MAX_DEPTH, np.int64)
    return SearchBuffers(
        vectors[: d + 3], best_costs, best_points, integers[:LANES], integers[LANES:]
    )


@compact_kernel
def search_kdtree(
    tree: KDTree,
    queries: Floats,
    query_attributes: Floats,
    query_indices: Ints,
    limits: Floats,
    costs: Floats,
    neighbours: Ints,
    ranked: bool,
    has_divisors: bool,
    buffers: SearchBuffers,
) -> None:
    """Fill `costs` and `neighbours` (m, count) as `NeighbourIndex.find_neighbours` specifies.

    `query_indices` (m,) selects rows of `queries` (q, d) and columns of `query_attributes` (3, q),
    and `limits` (m,) has their cost limits. It is fastest if consecutive queries are close in
    space. A tie keeps the point visited first. Unless `has_divisors`, every DIVISOR is 0.5. The
    steps are closures, which numba inlines, because calls that pass many arrays are slow.
    """
    points, attributes, point_blocks = tree.points, tree.attributes, tree.point_blocks
    node_starts, node_attributes = tree.node_starts, tree.node_attributes
    box_min, box_max, split_columns = tree.box_min, tree.box_max, tree.split_columns
    leaf_size, d, count = tree.leaf_size, queries.shape[1], costs.shape[1]
    packet, best_costs, best_points, free_counts, stack = buffers
    divisor, min_cost, component = d + DIVISOR, d + MIN_COST, d + COMPONENT
    # With this many active queries, a leaf is vectorised over queries instead of points.
    min_packet_queries = min(4 + d // 2, LANES - 1)

    def load_packet(start: int, packet_size: int) -> None:
        """Load the queries from `start` on, and reset their results."""
        for q in range(LANES):
            position = start + min(q, packet_size - 1)
            query = query_indices[position]
            for j in range(d):
                packet[j, q] = queries[query, j]
            for attribute in range(3):
                packet[d + attribute, q] = query_attributes[attribute, query]
            # No cost is below 0, so an unused lane is never active.
            best_costs[0, q], free_counts[q] = limits[position] if q < packet_size else 0.0, count
        for rank in range(count if ranked else 1):
            store_lanes(best_costs, (rank, 0), load_lanes(best_costs, (0, 0)))
            store_lanes(best_points, (rank, 0), make_zero_lanes() + float(NO_NEIGHBOUR))

    def find_active_lanes(node: int) -> Any:
        """Return a bit mask of the queries whose pruning bound exceeds the node's lower bound."""
        bounds = load_lanes(best_costs, (0, 0))
        min_costs = max(load_lanes(packet, (min_cost, 0)), node_attributes[node, MIN_COST])
        active = min_costs < bounds
        active &= load_lanes(packet, (component, 0)) != node_attributes[node, COMPONENT]
        if active:
            squares = sum_box_squares(packet, box_min, box_max, node, d)
            if has_divisors:
                bounds = bounds * (
                    load_lanes(packet, (divisor, 0)) + node_attributes[node, DIVISOR]
                )
            active &= squares < bounds
        return active

    def append_unranked(start: int, q: int, cost: float, point: int) -> None:
        """Append a neighbour to the result of lane `q`, and deactivate the lane when it is full."""
        free_counts[q] -= 1
        costs[start + q, free_counts[q]], neighbours[start + q, free_counts[q]] = cost, point
        if not free_counts[q]:
            best_costs[0, q] = 0.0

    def insert_into_lane(q: int, cost: float, point: int) -> None:
        """Insertion-sort `point` into the result of lane `q`."""
        rank = 0
        while cost < best_costs[rank + 1, q]:
            best_costs[rank, q] = best_costs[rank + 1, q]
            best_points[rank, q] = best_points[rank + 1, q]
            rank += 1
        best_costs[rank, q], best_points[rank, q] = cost, point

    def insert_into_all_lanes(new_costs: Any, point: int) -> None:
        """Insertion-sort `point` into the result of every lane, without branches."""
        for rank in range(count):
            old_costs = load_lanes(best_costs, (rank, 0))
            old_points = load_lanes(best_points, (rank, 0))
            next_costs = load_lanes(best_costs, (rank + 1, 0))
            next_points = load_lanes(best_points, (rank + 1, 0))
            kept_costs = select_if_less(new_costs, old_costs, new_costs, old_costs)
            kept_points = select_if_less(new_costs, old_costs, float(point), old_points)
            new_points = select_if_less(new_costs, next_costs, next_points, kept_points)
            store_lanes(best_points, (rank, 0), new_points)
            store_lanes(best_costs, (rank, 0), max(kept_costs, next_costs))

    def scan_leaf_for_packet(start: int, node: int) -> None:
        """Compare each point of the leaf with all queries at once."""
        for point in range(node_starts[node], min(node_starts[node] + leaf_size, len(points))):
            squares = sum_point_squares(packet, 0, points, point, d)
            if has_divisors:
                divisors = load_lanes(packet, (divisor, 0)) + attributes[DIVISOR, point]
                if not squares < divisors * load_lanes(best_costs, (0, 0)):
                    continue
                squares = squares / divisors
            elif not squares < load_lanes(best_costs, (0, 0)):
                continue
            min_costs = max(load_lanes(packet, (min_cost, 0)), attributes[MIN_COST, point])
            new_costs = max(squares, min_costs)
            mismatch = load_lanes(packet, (component, 0)) - attributes[COMPONENT, point]
            new_costs = select_if_less(0.0, mismatch * mismatch, new_costs, np.inf)
            if ranked:
                insert_into_all_lanes(new_costs, point)
                continue
            hits = new_costs < load_lanes(best_costs, (0, 0))
            while hits:
                q = find_first_set_bit(hits)
                hits &= hits - 1
                append_unranked(start, q, get_lane(new_costs, q), point)

    def scan_leaf_for_query(start: int, node: int, q: int) -> None:
        """Compare the query in lane `q` with LANES points of the leaf at a time."""
        query = query_indices[start + q]
        for offset in range(node_starts[node], node_starts[node] + leaf_size, LANES):
            squares = sum_point_squares(point_blocks, offset // LANES, queries, query, d)
            if has_divisors:
                divisors = load_lanes(attributes, (DIVISOR, offset)) + packet[divisor, q]
                if not squares < divisors * best_costs[0, q]:
                    continue
                squares = squares / divisors
            elif not squares < best_costs[0, q]:
                continue
            min_costs = max(load_lanes(attributes, (MIN_COST, offset)), packet[min_cost, q])
            new_costs = max(squares, min_costs)
            hits = load_lanes(attributes, (COMPONENT, offset)) != packet[component, q]
            while hits := hits & (new_costs < best_costs[0, q]):
                hit = find_first_set_bit(hits)
                hits &= hits - 1
                if ranked:
                    insert_into_lane(q, get_lane(new_costs, hit), offset + hit)
                else:
                    append_unranked(start, q, get_lane(new_costs, hit), offset + hit)

    for start in range(0, len(query_indices), LANES):
        packet_size = min(LANES, len(query_indices) - start)
        load_packet(start, packet_size)
        stack[0], depth = 1, 1
        while depth:
            depth -= 1
            node = stack[depth]
            active = find_active_lanes(node)
            if not active:
                continue
            if 2 * node < len(node_starts):  # Visit first the child nearer to most queries.
                j = split_columns[node]
                split_value = 0.5 * (box_max[2 * node, j] + box_min[2 * node + 1, j])
                prefers_right = active & (split_value < load_lanes(packet, (j, 0)))
                near_child = 2 * node + (2 * count_bits(prefers_right) > count_bits(active))
                stack[depth], stack[depth + 1] = near_child ^ 1, near_child
                depth += 2
            elif count_bits(active) >= min_packet_queries:
                scan_leaf_for_packet(start, node)
            else:
                while active:
                    scan_leaf_for_query(start, node, find_first_set_bit(active))
                    active &= active - 1
        for q in range(packet_size):
            for rank in range(free_counts[q]):
                costs[start + q, rank] = best_costs[rank, q] if ranked else limits[start + q]
                neighbours[start + q, rank] = int(best_points[rank, q]) if ranked else NO_NEIGHBOUR
