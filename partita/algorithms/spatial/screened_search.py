"""Exact neighbours by inner products, for dimensions at which a k-d tree prunes little.

A product of packed rows gives a lower bound on every squared distance. Only a pair whose bound can
improve a query's result is computed, from float64 differences. Its cost equals that of
`search_kdtree` in every bit, so the two searches can serve one algorithm.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from partita.algorithms.kernel import kernel
from partita.algorithms.partition.packing import (
    FLOAT32_ROUNDOFF,
    FLOAT32_UNDERFLOW,
    MIN_INTEGER_COLUMNS,
    PackedRows,
    Singles,
    compute_scores,
    pack_rows,
)
from partita.algorithms.partition.panels import INTEGER_NORM, PANEL_ROWS
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.kdtree import COMPONENT, DIVISOR, MIN_COST, NO_NEIGHBOUR, KDTree
from partita.algorithms.spatial.simd import add_square
from partita.arrays import Floats, Ints

# For one neighbour, and for several, which require more exact distances.
MIN_COLUMNS, MIN_COLUMNS_FOR_SEVERAL = 16, 32
MIN_QUERIES, MIN_POINTS = 128, 1000  # With fewer, converting the points takes too long.
PROBE_COUNT = 16
MIN_VISITED_FRACTION = 0.15  # Of the leaves. The tree is faster if it visits fewer.
BLOCK_QUERIES = 128
MIN_CALL_PANELS, MAX_CALL_PANELS = 16, 256  # Finished queries are dropped between calls.


class _Candidates(NamedTuple):
    """The attributes of the packed points. Each array is (panels, PANEL_ROWS)."""

    points: Ints
    divisors: Singles  # As fractions of `max_divisor`, and never 0.
    components: NDArray[np.int32]
    max_divisor: float


def select_probes(tree: KDTree, query_count: int, neighbour_count: int) -> Ints:
    """Return the positions of the queries to test, or none if the search is too small."""
    n, d = tree.points.shape
    min_columns = MIN_COLUMNS if neighbour_count == 1 else MIN_COLUMNS_FOR_SEVERAL
    is_large = d >= min_columns and query_count >= MIN_QUERIES and n >= MIN_POINTS
    return np.arange(PROBE_COUNT * is_large) * (query_count - 1) // (PROBE_COUNT - 1)


def is_screening_faster(tree: KDTree, probes: Ints, costs: Floats) -> bool:
    """Test whether the tree prunes little and the bounds are tight, for points `probes` (p,).

    `costs` (p,) are the highest in their results.
    """
    leaves, fractions = slice(len(tree.box_min) // 2, None), []
    leaf_attributes, origin = tree.node_attributes[leaves], _select_origin(tree.points)
    error = _compute_relative_error(len(origin))
    for probe, cost in zip(probes.tolist(), costs.tolist(), strict=True):
        point, divisor = tree.points[probe], tree.attributes[DIVISOR, probe]
        if error * np.square(point - origin).sum() > 0.1 * cost * divisor:
            return False
        gaps = np.maximum(tree.box_min[leaves] - point, point - tree.box_max[leaves]).clip(0)
        is_near = np.einsum("ij,ij->i", gaps, gaps) / (divisor + leaf_attributes[:, DIVISOR]) < cost
        is_excluded = leaf_attributes[:, COMPONENT] == tree.attributes[COMPONENT, probe]
        fractions.append(np.mean(is_near & ~is_excluded))
    return bool(np.mean(fractions) > MIN_VISITED_FRACTION)


def _compute_relative_error(d: int) -> float:
    """Bound the error of a packed squared distance, as a fraction of |p|² + |q|²."""
    integer_error = 1.01 * d**0.5 / INTEGER_NORM if d >= MIN_INTEGER_COLUMNS else 0.0
    return float((2 * d + 32) * FLOAT32_ROUNDOFF + integer_error)


def _select_origin(points: Floats) -> Floats:
    """Return the coordinate-wise median (d,) of a sample of the points that were not removed."""
    active = np.flatnonzero(np.isfinite(points[:, 0]))
    return np.asarray(np.median(points[active[:: len(active) // 64 + 1]], axis=0))


def search_by_screening(
    points: Floats, attributes: Floats, queries: Ints, limits: Floats, count: int, run: RunContext
) -> tuple[Floats, Ints]:
    """As `NeighbourIndex.find_neighbours`, for the rows `queries` (m,) of a tree's `points`."""
    origin, active = _select_origin(points), np.flatnonzero(np.isfinite(points[:, 0]))
    if attributes[MIN_COST, queries[0]]:
        # Such a search ends at that cost, and in high dimensions central points are near to most.
        squares = cdist(origin[None], points, "sqeuclidean")[0]
        active = active[np.argsort(squares[active], kind="stable")]
    packed = pack_rows(points.take(active, axis=0), origin)
    norm_factor = 1 - _compute_relative_error(len(origin))  # It makes a score a lower bound.
    packed.norms[:] = packed.norms * norm_factor - FLOAT32_UNDERFLOW
    # A padding lane has an infinite norm, and so is never near.
    packed.norms.ravel()[len(active) :] = np.inf
    panel_points = np.resize(active, packed.norms.shape)
    divisors = attributes[DIVISOR, panel_points]
    max_divisor = float(divisors.max())
    candidates = _Candidates(
        panel_points,
        (divisors / max_divisor + FLOAT32_UNDERFLOW).astype(np.float32),
        attributes[COMPONENT, panel_points].astype(np.int32),
        max_divisor,
    )
    costs = np.repeat(limits[:, None], count, axis=1)
    neighbours = np.full(costs.shape, NO_NEIGHBOUR)

    def search_block(start: int, stop: int) -> None:
        pending, first = np.arange(start, stop), 0
        while len(pending) and first < len(panel_points):
            run.raise_if_cancelled()
            last = min(2 * first + MIN_CALL_PANELS, first + MAX_CALL_PANELS, len(panel_points))
            rows = queries[pending]
            packed_queries = pack_rows(points.take(rows, axis=0), origin, packed.unit)
            packed_queries.norms[:] *= norm_factor
            inputs = points, attributes, packed, candidates, first, last, rows, packed_queries
            _insert_screened(*inputs, pending, costs, neighbours)
            pending = pending[attributes[MIN_COST, queries[pending]] < costs[pending, 0]]
            first = last

    run.map_blocks(search_block, len(queries), BLOCK_QUERIES)
    return costs, neighbours


@kernel
def _insert_screened(
    points: Floats,
    attributes: Floats,
    packed: PackedRows,
    candidates: _Candidates,
    start_panel: int,
    stop_panel: int,
    queries: Ints,
    packed_queries: PackedRows,
    result_rows: Ints,
    costs: Floats,
    neighbours: Ints,
) -> None:
    """Insertion-sort the points of a range of panels into the `result_rows` of `queries` (m,).

    A tie keeps the earlier point.
    """
    panel_points, divisors, components, max_divisor = candidates
    m, norms, query_norms = len(queries), packed.norms, packed_queries.norms
    # A pair can enter a result only if its squared distance is below limit × its divisors' sum.
    limits, query_divisors = np.empty(m, np.float32), np.empty(m, np.float32)
    query_components = np.empty(m, np.int32)
    limit_factor = max_divisor * (1 + 8 * FLOAT32_ROUNDOFF)
    for i in range(m):
        limits[i] = costs[result_rows[i], 0] / packed.unit * limit_factor / packed.unit
        query_divisors[i] = attributes[DIVISOR, queries[i]] / max_divisor + FLOAT32_UNDERFLOW
        query_components[i] = attributes[COMPONENT, queries[i]]
    scores = np.empty((len(query_norms), PANEL_ROWS, PANEL_ROWS), np.float32)
    # Upper bounds on a query's limit times its divisors' sum, in the layout of `scores`.
    max_squares = np.empty((len(query_norms), PANEL_ROWS * PANEL_ROWS), np.float32)
    flat_scores = scores.reshape(len(query_norms), PANEL_ROWS * PANEL_ROWS)
    for i in range(m):
        for lane in range(PANEL_ROWS):
            max_square = limits[i] * (query_divisors[i] + np.float32(1))
            max_squares[i // PANEL_ROWS, i % PANEL_ROWS * PANEL_ROWS + lane] = max_square

    def insert_point(i: int, point: int) -> None:
        row, query, rank, square = result_rows[i], queries[i], 0, 0.0
        cost = max(attributes[MIN_COST, query], attributes[MIN_COST, point])
        for c in range(points.shape[1] if cost < costs[row, 0] else 0):
            square = add_square(square, points[query, c] - points[point, c])
        cost = max(cost, square / (attributes[DIVISOR, query] + attributes[DIVISOR, point]))
        if cost < costs[row, 0]:
            while rank + 1 < costs.shape[1] and cost < costs[row, rank + 1]:
                costs[row, rank] = costs[row, rank + 1]
                neighbours[row, rank] = neighbours[row, rank + 1]
                rank += 1
            costs[row, rank], neighbours[row, rank] = cost, point
            limit = costs[row, 0] / packed.unit * limit_factor / packed.unit
            limits[i] = limit if attributes[MIN_COST, query] < costs[row, 0] else -np.inf

    for panel in range(start_panel, stop_panel):
        compute_scores(packed, panel, packed_queries, m, scores)
        p = np.uint64(panel)  # Unsigned indices let the loop vectorise.
        min_norm = norms[p, 0]
        for lane in range(PANEL_ROWS):
            min_norm = min(min_norm, norms[p, lane])
        for group in range(len(query_norms)):
            size, has_hits = min(PANEL_ROWS, m - group * PANEL_ROWS), False
            for j in range(size * PANEL_ROWS):  # One long loop excludes most tiles quickly.
                has_hits |= flat_scores[group, j] + min_norm < max_squares[group, j]
            for position in range(size if has_hits else 0):
                i = group * PANEL_ROWS + position
                limit, divisor, component = limits[i], query_divisors[i], query_components[i]
                hits = False
                for lane in range(PANEL_ROWS):
                    bound = scores[group, position, lane] + norms[p, lane]
                    is_near = bound < limit * (divisor + divisors[p, lane])
                    hits |= is_near & (components[p, lane] != component)
                for lane in range(PANEL_ROWS if hits else 0):
                    bound = scores[group, position, lane] + norms[p, lane]
                    if (
                        bound < limits[i] * (divisor + divisors[p, lane])
                        and components[p, lane] != component
                    ):
                        insert_point(i, panel_points[p, lane])
