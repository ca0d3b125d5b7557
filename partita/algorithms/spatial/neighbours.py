"""Nearest-neighbour queries by count, by total weight and by radius."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from partita.algorithms.distances import MetricSpace
from partita.algorithms.kernel import compact_kernel
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.index import KDTreeIndex, NeighbourIndex
from partita.algorithms.spatial.kdtree import NO_NEIGHBOUR, build_kdtree
from partita.algorithms.spatial.simd import LANES
from partita.algorithms.spatial.spanning import Edges, NeighbourLists
from partita.arrays import Floats, Ints

NEIGHBOURS_PER_BATCH = 1 << 18
KEPT_NEIGHBOUR_COUNT = 8
# Multiplies a weight threshold, so that ten weights of 0.1 reach 1 despite rounding error.
WEIGHT_TOLERANCE_FACTOR = 1 - 1e-12


class CoreNeighbourhoods(NamedTuple):
    costs: Floats  # (n,): each point's core distance, as a cost.
    # (n, KEPT_NEIGHBOUR_COUNT): other points within that cost, padded at the end. If the cost is
    # infinite and the list is not full, it has all the points within `max_cost`.
    neighbours: NeighbourLists


def find_nearest_neighbours(
    X: Floats, queries: Floats, count: int, run: RunContext
) -> tuple[Floats, Ints]:
    """Find the `count` <= n rows of X (n, d) nearest to each of `queries` (m, d).

    Returns Euclidean distances and row indices (m, count), nearest first. A query that is a row
    of X finds itself or a duplicate.
    """
    index = KDTreeIndex(MetricSpace(X), run)
    order = index.rows if queries is X else build_kdtree(queries, run).rows
    query_space = MetricSpace(np.asarray(queries, float))
    costs, points = index.find_neighbours(order, count, run, queries=query_space)
    distances, rows = np.empty_like(costs), np.empty_like(points)
    distances[order] = index.convert_to_distances(costs)[:, ::-1]
    rows[order] = index.rows[points[:, ::-1]]
    return distances, rows


def find_core_neighbourhoods(
    index: NeighbourIndex,
    weights: Floats,
    min_weight: float,
    run: RunContext,
    max_cost: float | None = None,
) -> CoreNeighbourhoods:
    """Return each point's core distance, with some of the points within it.

    That distance is the radius of the smallest ball around the point whose `weights` (n,), its
    own included, sum to `min_weight`. If `max_cost` is given, the cost is only `max_cost` where
    that radius suffices and infinity elsewhere, which is faster.
    """
    min_weight, min_cost = min_weight * WEIGHT_TOLERANCE_FACTOR, max_cost or 0.0
    limits = np.full(index.n, np.inf if max_cost is None else to_exclusive_limit(max_cost))
    index.set_constraints(min_cost, np.arange(index.n))
    core_costs = np.where(weights < min_weight, np.inf, min_cost)
    kept = np.full((index.n, KEPT_NEIGHBOUR_COUNT), NO_NEIGHBOUR, np.int32)
    count = int(np.ceil(min(min_weight / weights.mean(), index.n))) - 1
    pending = np.flatnonzero(weights < min_weight)
    while len(pending):
        count, retries = max(count, 1), []
        for points, costs, neighbours in _search_in_batches(index, pending, count, limits, run):
            _fill_core_costs(points, costs, neighbours, weights, min_weight, core_costs, kept)
            is_truncated = neighbours[:, 0] != NO_NEIGHBOUR
            retries.append(points[np.isinf(core_costs[points]) & is_truncated])
        pending, count = np.concatenate(retries), min(2 * count, index.n)
    return CoreNeighbourhoods(core_costs, kept)


@compact_kernel
def _fill_core_costs(
    points: Ints,
    costs: Floats,
    neighbours: Ints,
    weights: Floats,
    min_weight: float,
    core_costs: Floats,
    kept: NeighbourLists,
) -> None:
    """Set `core_costs` (n,) of `points` (m,) whose `neighbours` (m, count) reach `min_weight`.

    The first neighbours that are counted are copied to `kept`.
    """
    for i in range(len(points)):
        point = points[i]
        total_weight = weights[point]
        for rank in range(costs.shape[1] - 1, -1, -1):
            if neighbours[i, rank] == NO_NEIGHBOUR:
                break
            position = costs.shape[1] - 1 - rank
            if position < kept.shape[1]:
                kept[point, position] = neighbours[i, rank]
            total_weight += weights[neighbours[i, rank]]
            if total_weight >= min_weight:
                core_costs[point] = costs[i, rank]
                break


def find_pairs_within(
    index: NeighbourIndex, max_costs: Floats, expected_count: int, run: RunContext
) -> Iterator[Edges]:
    """Yield, in batches, each ordered pair of points (a, b) that costs at most `max_costs[a]`.

    `expected_count` is an estimate of the pairs per point, and affects only the speed.
    """
    index.set_constraints(0.0, np.arange(index.n))
    pending, count = np.arange(index.n), min(expected_count, index.n)
    limits = to_exclusive_limit(max_costs)
    while len(pending):
        retries = []
        batches = _search_in_batches(index, pending, count, limits, run, ranked=False)
        for points, costs, neighbours in batches:
            is_truncated = neighbours[:, 0] != NO_NEIGHBOUR
            retries.append(points[is_truncated])
            is_pair = (neighbours != NO_NEIGHBOUR) & ~is_truncated[:, None]
            yield Edges(np.repeat(points, is_pair.sum(axis=1)), neighbours[is_pair], costs[is_pair])
        pending, count = np.concatenate(retries), min(3 * count, index.n)


def to_exclusive_limit(max_cost: Floats | float) -> Floats:
    """Convert an inclusive bound to the `cost_limit` of a search: the next larger finite float."""
    return np.asarray(np.nextafter(np.minimum(max_cost, 1e308), np.inf))


def _search_in_batches(
    index: NeighbourIndex,
    points: Ints,
    count: int,
    limits: Floats,
    run: RunContext,
    *,
    ranked: bool = True,
) -> Iterator[tuple[Ints, Floats, Ints]]:
    """Yield each batch of `points` with its `find_neighbours` result, to bound the memory."""
    batch_size = max(NEIGHBOURS_PER_BATCH // count // LANES, 1) * LANES  # Whole packets.
    for start in range(0, len(points), batch_size):
        run.report_progress("finding neighbours", start, len(points))
        batch = points[start : start + batch_size]
        yield batch, *index.find_neighbours(batch, count, run, limits[batch], ranked=ranked)
