"""Neighbour search in a `MetricSpace`: by k-d tree where the metric allows, else by brute force.

An index stores the rows in its own order, and a "point" is a position in that order. It compares
costs, which are a monotonic function of distance, such as its square.
"""

from dataclasses import replace

import numpy as np

from partita.algorithms.distances import MetricSpace
from partita.algorithms.distances.formulas import FORMULAS
from partita.algorithms.kernel import compact_kernel
from partita.algorithms.run import RunContext
from partita.algorithms.spatial import screened_search
from partita.algorithms.spatial.kdtree import (
    COMPONENT,
    DIVISOR,
    MIN_COST,
    NO_NEIGHBOUR,
    build_kdtree,
    make_default_attributes,
    update_node_attributes,
)
from partita.algorithms.spatial.search import allocate_search_buffers, search_kdtree
from partita.algorithms.spatial.simd import LANES, find_first_set_bit, load_lanes
from partita.arrays import Floats, Ints

MAX_FINITE_BITS = (0x7FF << 52) - 1
MIN_TASK_PACKETS = 32


def build_index(space: MetricSpace, run: RunContext) -> NeighbourIndex:
    """Return a k-d tree index if the distance is monotonic in a Euclidean one, else brute force.

    That includes the cosine, correlation and haversine distances.
    """
    return KDTreeIndex(space, run) if sums_squares(space) else NeighbourIndex(space)


def sums_squares(space: MetricSpace) -> bool:
    """Return whether a distance is a function of the squared Euclidean one between two points."""
    return FORMULAS[space.formula].convert_squares is not None


def convert_squares_to_distances(space: MetricSpace, costs: Floats) -> Floats:
    distances, convert_squares = costs.copy(), FORMULAS[space.formula].convert_squares
    assert convert_squares is not None
    convert_squares(distances)
    return distances


class NeighbourIndex:
    """Brute-force search, for any metric. A cost equals the distance."""

    def __init__(self, space: MetricSpace) -> None:
        self.space = space  # In point order.
        self.rows: Ints = np.arange(space.n)  # (n,): the input row of each point.
        self.attributes = make_default_attributes(space.n)
        self.batch_neighbour_count = 16  # Finding this many is about as fast as finding one.

    @property
    def n(self) -> int:
        """The number of points."""
        return self.space.n

    def set_constraints(self, min_costs: Floats | float, components: Ints) -> None:
        """Constrain later searches, with one value per point.

        A pair costs at least the `min_costs` of both points, and pairs with equal `components`
        are skipped.
        """
        self.attributes[MIN_COST, : self.n] = min_costs
        self.attributes[COMPONENT, : self.n] = components

    def convert_to_distances(self, costs: Floats) -> Floats:
        return costs

    def convert_to_cost(self, distance: float) -> float:
        """Return the largest cost whose distance is at most `distance`."""
        bits = 0  # Positive floats sort as their bit patterns do, so search 7 bits at a time.
        for shift in range(56, -1, -7):
            costs = (bits + np.minimum(np.arange(128) << shift, MAX_FINITE_BITS - bits)).view(float)
            bits += int(np.count_nonzero(self.convert_to_distances(costs[1:]) <= distance)) << shift
            bits = min(bits, MAX_FINITE_BITS)
        return float(np.array(bits).view(float))

    def find_neighbours(
        self,
        query_indices: Ints,
        count: int,
        run: RunContext,
        cost_limit: Floats | float = np.inf,
        queries: MetricSpace | None = None,
        *,
        ranked: bool = True,
    ) -> tuple[Floats, Ints]:
        """Find for each query the `count` lowest-cost points that cost less than `cost_limit`.

        `query_indices` (m,) are points of the index or, if `queries` is given, rows of it, which
        are unconstrained. Returns costs and points (m, count) in descending order of cost, padded
        at the front with `cost_limit` and NO_NEIGHBOUR. With `ranked=False` the result is any
        `count` points below the limit, in any order, which is faster for a large `count`.
        """
        limits = np.full(len(query_indices), cost_limit)
        if queries is None:
            queries, attributes = self.space, self.attributes
        else:
            queries, query_indices = queries.take(query_indices), np.arange(len(query_indices))
            attributes = make_default_attributes(queries.n)
            attributes[COMPONENT] = NO_NEIGHBOUR
        return self._run_search(queries, attributes, query_indices, limits, count, ranked, run)

    def _run_search(
        self,
        queries: MetricSpace,
        query_attributes: Floats,
        query_indices: Ints,
        limits: Floats,
        count: int,
        ranked: bool,
        run: RunContext,
    ) -> tuple[Floats, Ints]:
        costs = np.repeat(limits[:, None], count, axis=1)
        neighbours = np.full(costs.shape, NO_NEIGHBOUR)

        def scan_tile(row: int, column: int, tile: Floats) -> None:
            by_query = query_indices[row:], costs[row:], neighbours[row:]
            _insert_neighbours(tile, column, self.attributes, query_attributes, *by_query)

        queries.take(query_indices).visit_tiles(self.space, scan_tile, run)
        return costs, neighbours


@compact_kernel
def _insert_neighbours(
    tile: Floats,
    column: int,
    attributes: Floats,
    query_attributes: Floats,
    query_indices: Ints,
    costs: Floats,
    neighbours: Ints,
) -> None:
    """Insertion-sort the points of `tile` (a, b) into `costs` and `neighbours` (a, count).

    The tile starts at point `column`. Both lists stay in descending order of cost.
    """
    min_costs, components = attributes[MIN_COST, column:], attributes[COMPONENT, column:]
    for i in range(len(tile)):
        min_cost = query_attributes[MIN_COST, query_indices[i]]
        component = query_attributes[COMPONENT, query_indices[i]]
        bound = costs[i, 0]
        for start in range(0, tile.shape[1] if min_cost < bound else 0, LANES):
            hits = load_lanes(tile, (i, start)) < bound
            while hits:
                j = start + find_first_set_bit(hits)
                hits &= hits - 1
                if j >= tile.shape[1] or components[j] == component:
                    continue
                cost = max(tile[i, j], min_cost, min_costs[j])
                if cost < bound:
                    rank = 0
                    while rank + 1 < costs.shape[1] and cost < costs[i, rank + 1]:
                        costs[i, rank] = costs[i, rank + 1]
                        neighbours[i, rank] = neighbours[i, rank + 1]
                        rank += 1
                    costs[i, rank], neighbours[i, rank] = cost, column + j
                    bound = costs[i, 0]


class KDTreeIndex(NeighbourIndex):
    """Search by k-d tree. A cost is the squared Euclidean distance between two `space.points`."""

    def __init__(self, space: MetricSpace, run: RunContext) -> None:
        self.tree = build_kdtree(space.points, run)
        self.space = replace(space, points=self.tree.points)
        self.rows, self.attributes = self.tree.rows, self.tree.attributes
        d = space.points.shape[1]
        self.batch_neighbour_count = min(max(d, 2), 8)
        self._max_task_packets = max(2048 // d**2, 8)
        self._has_divisors = False

    def set_divisors(self, divisors: Floats) -> None:
        """Divide each later cost by the sum of its two points' `divisors` (n,)."""
        self.attributes[DIVISOR, : self.n], self._has_divisors = divisors, True
        update_node_attributes(self.tree)

    def set_constraints(self, min_costs: Floats | float, components: Ints) -> None:
        super().set_constraints(min_costs, components)
        update_node_attributes(self.tree)

    def convert_to_distances(self, costs: Floats) -> Floats:
        return convert_squares_to_distances(self.space, costs)

    def _run_search(
        self,
        queries: MetricSpace,
        query_attributes: Floats,
        query_indices: Ints,
        limits: Floats,
        count: int,
        ranked: bool,
        run: RunContext,
    ) -> tuple[Floats, Ints]:
        probes = screened_search.select_probes(self.tree, len(query_indices), count)
        # Other queries use the tree, so that a tie does not depend on how many there are.
        if len(probes) and ranked and query_attributes is self.attributes:
            points = query_indices[probes]
            costs = self.find_neighbours(points, count, run, limits[probes])[0]
            if screened_search.is_screening_faster(self.tree, points, costs[:, 0]):
                return screened_search.search_by_screening(
                    self.tree.points, self.attributes, query_indices, limits, count, run
                )
        costs = np.empty((len(query_indices), count))
        neighbours = np.empty(costs.shape, np.int64)
        coordinates = np.require(queries.points, np.float64, ["C", "W"])

        def search_block(start: int, stop: int) -> None:
            block = slice(start, stop)
            inputs = coordinates, query_attributes, query_indices[block], limits[block]
            buffers = allocate_search_buffers(coordinates.shape[1], count)
            search_kdtree(
                self.tree,
                *inputs,
                costs[block],
                neighbours[block],
                ranked,
                self._has_divisors,
                buffers,
            )

        task_packets = max(-(-len(query_indices) // (4 * LANES)), MIN_TASK_PACKETS)
        task_size = LANES * min(task_packets, self._max_task_packets)
        run.map_blocks(search_block, len(query_indices), task_size)
        return costs, neighbours
