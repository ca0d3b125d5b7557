"""Prediction for methods without centres: a new row takes the label of the nearest fitted row."""

from dataclasses import replace
from typing import NamedTuple, TypedDict

import numpy as np

from partita.algorithms.distances import MetricSpace
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.index import (
    KDTreeIndex,
    NeighbourIndex,
    build_index,
    convert_squares_to_distances,
    sums_squares,
)
from partita.algorithms.spatial.kdtree import NO_NEIGHBOUR, build_kdtree
from partita.algorithms.spatial.screened import ScreenedIndex
from partita.algorithms.spatial.simd import LANES
from partita.arrays import UNCLUSTERED, Floats, Ints, Labels
from partita.methods import Prediction
from partita.methods._derived import get_derived_value
from partita.methods._metric import FittedMetric, apply_metric, attach_cached_distances, fit_metric
from partita.schemas.method import MethodSpec
from partita.tables.table import Table

TIES_PER_BLOCK = 256
MIN_SCREENED_COLUMNS = 128  # With fewer, a k-d tree is faster on well-separated clusters.


class PointsState(TypedDict):
    """Reference points, and the metric under which new rows are compared with them."""

    metric: FittedMetric
    points: Floats  # (m, coordinates), as embedded by the metric.


class NearestRowState(PointsState):
    labels: Labels  # (m,)


class _Matches(NamedTuple):
    """The result of a search. Each array has one entry for each query, in any order."""

    rows: Ints  # Of the queries.
    points: Ints  # The nearest reference point, or NO_NEIGHBOUR.
    distances: Floats
    second_distances: Floats  # To the second nearest. Required only where the distance is 0.


def build_nearest_row_state(spec: MethodSpec, table: Table, labels: Labels) -> NearestRowState:
    """Return the state for `predict`, with every row of `table` as a reference point."""
    metric = fit_metric(spec, table)
    return {"metric": metric, "points": apply_metric(metric, table).points, "labels": labels}


def build_query_spaces(state: PointsState, table: Table) -> tuple[MetricSpace, MetricSpace]:
    """Return the spaces of the new rows in `table` and of the state's reference points."""
    queries = apply_metric(state["metric"], table)
    fitted = replace(queries, points=np.require(state["points"], float, ["C", "W"]))
    return queries, attach_cached_distances(fitted, table)


def predict(spec: MethodSpec, state: NearestRowState, table: Table, run: RunContext) -> Prediction:
    """Label each new row as its nearest fitted row."""
    return assign_nearest_rows(state, table, run)[0]


def assign_nearest_rows(
    state: NearestRowState, table: Table, run: RunContext
) -> tuple[Prediction, Floats]:
    """Return the label of each row's nearest reference point, and the distances (m,) to them.

    The raw outlier score is that distance or, if it is 0, the distance to the second nearest. A
    fitted row therefore gets its leave-one-out distance, which calibrates the scores.
    """
    queries, fitted = build_query_spaces(state, table)
    is_wide = sums_squares(fitted) and fitted.points.shape[1] >= MIN_SCREENED_COLUMNS
    search = _search_by_screening if is_wide else _search_index
    rows = _find_comparable_rows(queries.points)
    rows, points, nearest, second = search(state, fitted, queries, rows, run)
    labels = np.full(queries.n, UNCLUSTERED, np.int32)
    labels[rows] = np.where(points == NO_NEIGHBOUR, UNCLUSTERED, state["labels"][points])
    distances, scores = np.zeros((2, queries.n))
    distances[rows], scores[rows] = nearest, np.where(nearest > 0, nearest, second)
    return Prediction(labels, scores), distances


def _find_comparable_rows(points: Floats) -> Ints:
    """Return the indices of the rows of `points` (m, d) that are not entirely NaN."""
    is_empty = np.isnan(points[:, 0])
    is_empty[is_empty] = np.isnan(points[is_empty]).all(axis=1)
    return np.flatnonzero(~is_empty)


def _search_by_screening(
    state: NearestRowState, fitted: MetricSpace, queries: MetricSpace, rows: Ints, run: RunContext
) -> _Matches:
    index = get_derived_value(state, "screened index", lambda: ScreenedIndex(fitted.points))
    points, *costs = index.find_nearest(queries.points, rows, run)
    nearest, second = convert_squares_to_distances(fitted, np.array(costs))
    return _Matches(rows, points, nearest, second)


def _search_index(
    state: NearestRowState, fitted: MetricSpace, queries: MetricSpace, rows: Ints, run: RunContext
) -> _Matches:
    # Missing values in the new rows can change the formula.
    index = get_derived_value(state, f"{fitted.formula} index", lambda: build_index(fitted, run))
    uses_packets = isinstance(index, KDTreeIndex) and len(rows) > 1
    if uses_packets and len(rows) > LANES:  # The search is fastest in spatial order.
        rows = rows[build_kdtree(queries.take(rows).points, run).rows]
    costs, neighbours = index.find_neighbours(rows, 2, run, queries=queries)
    if uses_packets:
        is_tied = (costs[:, 0] == costs[:, 1]) & (costs[:, 1] > 0)
        neighbours[is_tied, 1] = _search_separately(index, queries, rows[is_tied], run)
    is_absent = neighbours == NO_NEIGHBOUR
    second, nearest = np.where(is_absent, 0.0, index.convert_to_distances(costs)).T
    points = np.where(is_absent[:, 1], NO_NEIGHBOUR, index.rows[neighbours[:, 1]])
    return _Matches(rows, points, nearest, second)


def _search_separately(
    index: NeighbourIndex, queries: MetricSpace, rows: Ints, run: RunContext
) -> Ints:
    """Return the nearest point of each of `rows`, as a search for that row alone finds it.

    A k-d tree resolves a tie by the order of traversal, which depends on the other queries of the
    packet. A cost limit of 0 deactivates a lane, so each packet here has one active query.
    """

    def search_block(start: int, stop: int) -> Ints:
        limits = np.zeros(LANES * (stop - start))
        limits[::LANES] = np.inf
        packets = rows[start:stop].repeat(LANES)
        return index.find_neighbours(packets, 2, run, limits, queries)[1][::LANES, 1]

    return np.concatenate([rows[:0], *run.map_blocks(search_block, len(rows), TIES_PER_BLOCK)])
