"""Nearest neighbours in many dimensions, by single-precision matrix products.

A small index is searched exhaustively. A large one is an inverted file (Sivic and Zisserman, 2003):
k-means divides its points into cells, and a query searches only the cells with the nearest centres.
"""

import math
from typing import NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from partita.algorithms.kernel import kernel
from partita.algorithms.partition.nearest import AnyFloats, estimate_median
from partita.algorithms.run import RunContext
from partita.algorithms.sampling import sample_uniform_rows
from partita.algorithms.unique_rows import find_unique_rows
from partita.arrays import Floats, Ints

type Singles = NDArray[np.float32]
type Indices = NDArray[np.int32]

MAX_EXACT_POINTS = 8192
PROBE_COUNT = 12  # The cells that a query searches by default.
CELL_ITERATIONS = 3
TRAINING_POINTS_PER_CELL = 40
QUERY_BLOCK_SIZE = 2048
EXACT_QUERY_BLOCK_SIZE = 512  # Every query meets every point, so smaller products are as fast.
POINT_TILE_SIZE = 256
BLOCKS_PER_REPORT = 16
MAX_COORDINATE = 1e15  # After scaling. It keeps a squared distance finite in single precision.


class VectorIndex(TypedDict):
    """m distinct points, centred and scaled so that they fit single precision. It is stored."""

    is_cosine: bool  # Whether each row is first scaled to unit length.
    origin: Floats  # (d,)
    scale: float
    points: Singles  # (m, d), in order of cell.
    centres: Singles  # (cells, d)
    offsets: Ints  # (cells + 1,): where each cell starts in `points`.


class Neighbours(NamedTuple):
    """Each query's nearest points, nearest first. Both arrays are (queries, count)."""

    indices: Indices
    distances: Singles  # Euclidean, in the index's scaled units; 0 for an equal point.


def normalise_rows[Precision: np.floating](X: NDArray[Precision]) -> NDArray[Precision]:
    """Return the rows of X (n, d) at unit length, in X's precision. A zero row stays zero."""
    unit_rows = np.empty(X.shape, X.dtype)
    _transform_rows(np.require(X, None, ["C", "W"]), True, np.zeros(X.shape[1]), 1.0, unit_rows)
    return unit_rows


def compute_group_means(points: Singles, groups: Indices | Ints) -> Singles:
    """Return the mean (groups, d) of `points` (m, d) in each of `groups` (m,), all non-empty."""
    fractions = (1 / np.bincount(groups)).astype(np.float32)[groups]
    return np.asarray(sparse.csc_array((fractions, groups, np.arange(len(groups) + 1))) @ points)


def build_index(
    X: AnyFloats, max_points: int, run: RunContext, *, is_cosine: bool = False
) -> tuple[VectorIndex, Ints]:
    """Index the distinct rows among a sample of `max_points` rows of X (n, d).

    Also returns the row (m,) of each point.
    """
    rows = sample_uniform_rows(len(X), max_points, run.make_rng("index"))
    sample = X if len(rows) == len(X) else X[rows]
    pilot = np.array(sample[:: len(sample) // 256 + 1], float)
    pilot = normalise_rows(pilot) if is_cosine else pilot
    origin = estimate_median(np.asarray(pilot, float))
    deviations = np.abs(pilot - origin).max(axis=1)
    scale = 1 / float(np.median(deviations[deviations > 0])) if deviations.any() else 1.0
    points = np.empty(sample.shape, np.float32)
    _transform_rows(np.require(sample, None, ["C", "W"]), is_cosine, origin, scale, points)
    if len(unique := find_unique_rows(points).rows) < len(points):
        rows, points = rows[unique], points[unique]
    centres, cells = _divide_into_cells(points, run)
    order = np.argsort(cells, kind="stable")
    index = VectorIndex(
        is_cosine=is_cosine,
        origin=origin,
        scale=scale,
        points=points[order],
        centres=centres,
        offsets=np.searchsorted(cells[order], np.arange(len(centres) + 1)),
    )
    return index, rows[order]


def transform_rows(index: VectorIndex, X: AnyFloats) -> Singles:
    """Return the rows of X (n, d) in the units of the index's points."""
    points = np.empty(X.shape, np.float32)
    origin, scale = np.array(index["origin"]), float(index["scale"])
    _transform_rows(np.require(X, None, ["C", "W"]), index["is_cosine"], origin, scale, points)
    return points


def find_point_neighbours(index: VectorIndex, count: int, run: RunContext) -> Neighbours:
    """Find the min(`count`, m - 1) nearest other points of each of the index's m points."""
    points = index["points"]
    indices, distances = _search_index(
        index, points, count + 1, PROBE_COUNT, run, is_transformed=True
    )
    is_other = indices != np.arange(len(points))[:, None]
    is_other[is_other.all(axis=1), -1] = False  # Rounding can rank a point behind its neighbours.
    shape = len(points), indices.shape[1] - 1
    return Neighbours(indices[is_other].reshape(shape), distances[is_other].reshape(shape))


def find_row_neighbours(
    index: VectorIndex, X: AnyFloats, count: int, run: RunContext, probe_count: int = PROBE_COUNT
) -> Neighbours:
    """Find the min(`count`, m) nearest of the index's m points to each row of X (n, d)."""
    return _search_index(index, X, count, probe_count, run, is_transformed=False)


def _search_index(
    index: VectorIndex,
    X: AnyFloats,
    count: int,
    probe_count: int,
    run: RunContext,
    *,
    is_transformed: bool,
) -> Neighbours:
    points, centres = (np.require(A, None, ["C", "W"]) for A in (index["points"], index["centres"]))
    offsets = np.array(index["offsets"], np.int64)
    count, half_norms = min(count, len(points)), _compute_half_norms(points)
    # With this many cells, even the smallest hold `count` points.
    min_probe_count = int(np.sort(np.diff(offsets)).cumsum().searchsorted(count)) + 1
    probe_count = min(max(probe_count, min_probe_count), len(centres))
    shape = len(X), count
    neighbours = Neighbours(np.empty(shape, np.int32), np.empty(shape, np.float32))

    block_size = QUERY_BLOCK_SIZE if len(centres) > 1 else EXACT_QUERY_BLOCK_SIZE

    def search_block(start: int) -> None:
        block = slice(start, start + block_size)
        queries = points[block] if is_transformed else transform_rows(index, X[block])
        probes = _find_nearest_cells(queries, centres, probe_count)
        indices = neighbours.indices[block]
        _search_cells(queries, probes, points, half_norms, offsets, indices)
        _sort_by_exact_distance(queries, points, indices, neighbours.distances[block])

    starts = range(0, len(X), block_size)
    for first in range(0, len(starts), BLOCKS_PER_REPORT):
        run.report_progress("finding neighbours", starts[first], len(X))
        run.map(search_block, starts[first : first + BLOCKS_PER_REPORT])
    return neighbours


def _divide_into_cells(points: Singles, run: RunContext) -> tuple[Singles, Indices]:
    """Return the centres (cells, d) of about √m non-empty cells, and each point's cell (m,)."""
    if len(points) <= MAX_EXACT_POINTS:
        return points[:1].copy(), np.zeros(len(points), np.int32)

    def assign_cells(X: Singles, centres: Singles) -> Indices:
        def assign_block(start: int, stop: int) -> Indices:
            return _find_nearest_cells(X[start:stop], centres, 1)[:, 0]

        return np.concatenate(run.map_blocks(assign_block, len(X), QUERY_BLOCK_SIZE))

    cell_count = math.isqrt(len(points))
    size = TRAINING_POINTS_PER_CELL * cell_count
    training = points[run.make_rng("cells").choice(len(points), size, replace=False)]
    centres = training[:cell_count]
    for _ in range(CELL_ITERATIONS):
        _, cells = np.unique(assign_cells(training, centres), return_inverse=True)
        centres = compute_group_means(training, cells)
    occupied, cells = np.unique(assign_cells(points, centres), return_inverse=True)
    return centres[occupied], cells.astype(np.int32)


def _compute_half_norms(points: Singles) -> Singles:
    return np.asarray(np.einsum("ij,ij->i", points, points) / 2)


def _find_nearest_cells(queries: AnyFloats, centres: Singles, count: int) -> Indices:
    """Return the `count` nearest of `centres` (cells, d) to each of `queries` (q, d)."""
    only_cell = np.zeros((len(queries), 1), np.int32)
    if len(centres) == 1:
        return only_cell
    cells, offsets = np.empty((len(queries), count), np.int32), np.array([0, len(centres)])
    _search_cells(queries, only_cell, centres, _compute_half_norms(centres), offsets, cells)
    return cells


@kernel
def _transform_rows(
    X: AnyFloats, is_cosine: bool, origin: Floats, scale: float, output: AnyFloats
) -> None:
    """Write (x - `origin`) * `scale` for each row x of X (n, d), at unit length if `is_cosine`."""
    for row in range(len(X)):
        norm = 1.0
        if is_cosine:
            squares = 0.0
            for column in range(X.shape[1]):
                squares += np.float64(X[row, column]) ** 2
            norm = np.sqrt(squares)
            if not 1e-150 < norm < 1e150:  # The squares underflowed or overflowed.
                largest, squares = 0.0, 0.0
                for column in range(X.shape[1]):
                    largest = max(largest, abs(X[row, column]))
                for column in range(X.shape[1]):
                    squares += (X[row, column] / largest) ** 2
                norm = largest * np.sqrt(squares) if largest else 1.0
        inverse_norm = 1 / norm
        for column in range(X.shape[1]):
            value = (X[row, column] * inverse_norm - origin[column]) * scale
            output[row, column] = min(max(value, -MAX_COORDINATE), MAX_COORDINATE)


@kernel
def _search_cells(
    queries: AnyFloats,
    probes: Indices,
    points: Singles,
    half_norms: Singles,
    offsets: Ints,
    indices: Indices,
) -> None:
    """Fill `indices` (q, count) with the nearest `points` in each query's cells `probes` (q, p).

    A score is |point|² / 2 - query · point, which orders the points as their distance does.
    """
    (query_count, d), count, cell_count = queries.shape, indices.shape[1], len(offsets) - 1
    scores = np.full((query_count, count), np.inf, np.float32)
    indices[:] = 0
    members = np.empty((cell_count, query_count), np.int32)
    member_counts = np.zeros(cell_count, np.int64)
    for query in range(query_count):
        for cell in probes[query]:
            members[cell, member_counts[cell]] = query
            member_counts[cell] += 1
    gathered = np.empty((query_count, d), np.float32)
    buffer = np.empty(query_count * POINT_TILE_SIZE, np.float32)
    for cell in range(cell_count):
        size = member_counts[cell]
        if size == 0:
            continue
        for member in range(size):
            source, target = queries[members[cell, member]], gathered[member]
            for column in range(d):
                target[column] = source[column]
        for start in range(offsets[cell], offsets[cell + 1], POINT_TILE_SIZE):
            width = min(POINT_TILE_SIZE, offsets[cell + 1] - start)
            products = buffer[: size * width].reshape(size, width)
            np.dot(gathered[:size], points[start : start + width].T, products)
            for member in range(size):
                query = members[cell, member]
                _merge_scores(
                    products[member], half_norms[start:], start, scores[query], indices[query]
                )


@kernel
def _merge_scores(
    products: Singles, half_norms: Singles, start: int, scores: Singles, indices: Indices
) -> None:
    """Insert the points from `start` into one query's ascending `scores` and `indices` (count,)."""
    last = len(scores) - 1
    threshold, better_count = scores[last], 0
    for offset in range(len(products)):  # It vectorises, and most tiles end here.
        better_count += half_norms[offset] - products[offset] < threshold
    if better_count == 0:
        return
    for offset in range(len(products)):
        score = half_norms[offset] - products[offset]
        if score < threshold:
            rank = last
            while rank > 0 and scores[rank - 1] > score:
                scores[rank], indices[rank] = scores[rank - 1], indices[rank - 1]
                rank -= 1
            scores[rank], indices[rank] = score, start + offset
            threshold = scores[last]


@kernel
def _sort_by_exact_distance(
    queries: AnyFloats, points: Singles, indices: Indices, distances: Singles
) -> None:
    """Fill `distances` (q, count) from differences, which do not cancel, and sort both arrays."""
    for query in range(len(queries)):
        for position in range(indices.shape[1]):
            point, squares = indices[query, position], np.float32(0)
            for column in range(queries.shape[1]):
                difference = queries[query, column] - points[point, column]
                squares += difference * difference
            distance, rank = np.sqrt(squares), position
            while rank > 0 and distances[query, rank - 1] > distance:
                distances[query, rank] = distances[query, rank - 1]
                indices[query, rank] = indices[query, rank - 1]
                rank -= 1
            distances[query, rank], indices[query, rank] = distance, point
