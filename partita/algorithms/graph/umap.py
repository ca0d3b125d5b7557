"""UMAP (McInnes, Healy and Melville, 2018): a layout in few dimensions that preserves neighbours.

Stochastic gradient descent fits the similarity 1 / (1 + a * distance^2b) to the neighbour graph,
from a start at the principal components. Each epoch reads the positions of the previous one, so
blocks of points move in parallel and the result does not depend on the thread count.
"""

from functools import cache
from typing import TypedDict

import numpy as np
import scipy  # `scipy.optimize` is slow to import, and loads on first use.
from scipy import sparse

from partita.algorithms.graph.leiden import Graph
from partita.algorithms.graph.memberships import build_fuzzy_graph, compute_memberships
from partita.algorithms.graph.neighbours import (
    Indices,
    Singles,
    VectorIndex,
    build_index,
    find_point_neighbours,
    find_row_neighbours,
)
from partita.algorithms.graph.projection import project_on_principal_axes
from partita.algorithms.kernel import compact_kernel, kernel
from partita.algorithms.partition.nearest import AnyFloats
from partita.algorithms.run import RunContext
from partita.arrays import Floats

MAX_POINTS = 20_000
EPOCH_COUNT = 200
NEGATIVE_SAMPLE_COUNT = 5
MAX_GRADIENT = 4.0
INITIAL_RADIUS = 10.0
SMOOTHING_STEPS = 10
TRANSFORM_STEPS = 8
POINT_BLOCK_SIZE = 1024
INTERLEAVED_POINTS = 8
DISCARDED_BITS = 16  # Of a float32, which leaves bins of at most 1/128 of their value.


class UmapModel(TypedDict):
    """A fitted layout of m sampled rows. It is stored."""

    index: VectorIndex
    positions: Floats  # (m, n_components)
    neighbour_count: int


def fit_umap(
    X: AnyFloats,
    n_components: int,
    run: RunContext,
    *,
    neighbour_count: int = 15,
    min_distance: float = 0.1,
    is_cosine: bool = False,
) -> UmapModel:
    """Lay out at most `MAX_POINTS` rows of X (n, d). `transform_umap` positions every row."""
    index, _ = build_index(X, MAX_POINTS, run, is_cosine=is_cosine)
    matrix = build_fuzzy_graph(find_point_neighbours(index, neighbour_count, run))
    positions = compute_layout(index["points"], matrix, n_components, min_distance, run)
    return UmapModel(index=index, positions=positions, neighbour_count=neighbour_count)


def transform_umap(model: UmapModel, X: AnyFloats, run: RunContext) -> Floats:
    """Return the positions (n, n_components) of X (n, d). A fitted row gets its fitted position.

    Another row goes to a robust mean of its neighbours' positions, so that a row whose neighbours
    are in two clusters is placed in one of them.
    """
    indices, distances = find_row_neighbours(model["index"], X, model["neighbour_count"], run)
    fitted = np.array(model["positions"])

    def transform_block(start: int, stop: int) -> Floats:
        block = slice(start, stop)
        return _interpolate_positions(fitted, indices[block], distances[block])

    return np.concatenate(run.map_blocks(transform_block, len(X), POINT_BLOCK_SIZE))


def compute_layout(
    points: Singles,
    matrix: sparse.csr_array,
    n_components: int,
    min_distance: float,
    run: RunContext,
) -> Floats:
    """Return positions (m, n_components) for `points` (m, d), whose fuzzy graph is `matrix`."""
    if len(points) == 1:
        return np.zeros((1, n_components))
    rng, graph = run.make_rng("umap"), Graph.from_matrix(matrix)
    positions = _initialise_positions(points, matrix, n_components, run).astype(np.float32)
    coefficients = _tabulate_coefficients(min_distance)
    sampled_edges = np.empty((len(graph.targets), 2), np.int32)
    for epoch, seed in enumerate(rng.integers(2**62, size=EPOCH_COUNT)):
        run.report_progress("reducing", epoch, EPOCH_COUNT)
        previous = positions.copy()

        def move_block(
            start: int, stop: int, state: tuple[Singles, int, int] = (previous, epoch, int(seed))
        ) -> None:
            _run_epoch(graph, coefficients, *state, start, stop, sampled_edges, positions)

        run.map_blocks(move_block, len(points), POINT_BLOCK_SIZE)
    return positions.astype(float)


def _initialise_positions(
    points: Singles, matrix: sparse.csr_array, n_components: int, run: RunContext
) -> Floats:
    """Return the leading principal components, averaged over neighbours."""
    components = project_on_principal_axes(points, n_components, run).astype(float)
    degrees = matrix.sum(axis=1)[:, None]
    for _ in range(SMOOTHING_STEPS):
        components = (components + matrix @ components / degrees) / 2
    components -= np.median(components, axis=0)
    radius = np.quantile(np.abs(components).max(axis=1), 0.9) or 1.0
    positions = run.make_rng("jitter").normal(0, 1e-2, (len(points), n_components))
    positions[:, : components.shape[1]] += INITIAL_RADIUS * np.tanh(components / radius)
    return positions


@cache
def _tabulate_coefficients(min_distance: float) -> Singles:
    """Return the gradient per unit of displacement, for attraction and repulsion (2, bin count).

    A squared distance's bin is its leading bits as a float32, so that an update needs no power.
    """
    a, b = _fit_similarity_curve(min_distance)
    bins = np.arange(np.finfo(np.float32).max.view(np.uint32) >> DISCARDED_BITS, dtype=np.uint32)
    squares = ((2 * bins + 1) << (DISCARDED_BITS - 1)).view(np.float32).astype(float)
    power = a * squares**b
    # An edge attracts twice, because the other endpoint does not move this one.
    numerators = np.array([-2 * power / squares, 1 / (squares + 1e-3)])
    return np.asarray(2 * b * numerators / (1 + power), np.float32)


def _fit_similarity_curve(min_distance: float) -> tuple[float, float]:
    """Return a and b for a similarity of 1 up to `min_distance` that then decays exponentially."""
    distances = np.linspace(0.01, 3, 300)
    target = np.exp(-np.maximum(distances - min_distance, 0))

    def compute_residuals(parameters: Floats) -> Floats:
        a, b = parameters
        return np.asarray(1 / (1 + a * distances ** (2 * b)) - target)

    a, b = scipy.optimize.least_squares(compute_residuals, [1.0, 1.0]).x
    return round(float(a), 4), round(float(b), 4)


@compact_kernel
def _run_epoch(
    graph: Graph,
    coefficients: Singles,
    previous: Singles,
    epoch: int,
    seed: int,
    start: int,
    stop: int,
    sampled_edges: Indices,
    positions: Singles,
) -> None:
    """Move `positions` (m, c) in range(start, stop), with all other points at `previous` (m, c).

    `sampled_edges` (edge count, 2) is a buffer, of which only these points' rows are written.
    """
    m, dimensions = np.uint64(len(previous)), np.uint64(previous.shape[1])
    first_edge = stop_edge = np.uint64(graph.offsets[start])
    for source in range(start, stop):
        for edge in range(graph.offsets[source], graph.offsets[source + 1]):
            weight = graph.weights[edge]
            sampled_edges[stop_edge, 0], sampled_edges[stop_edge, 1] = source, graph.targets[edge]
            # An edge is sampled once in 1 / weight epochs.
            stop_edge += np.uint64(np.int64((epoch + 1) * weight) != np.int64(epoch * weight))
    learning_rate, limit = np.float32(1 - epoch / EPOCH_COUNT), np.float32(MAX_GRADIENT)
    state, last_bin = np.uint64(seed + start), np.uint32(coefficients.shape[1] - 1)
    # Each update of a point depends on the last, so distant points alternate in the inner loop.
    stride = (stop_edge - first_edge) // np.uint64(INTERLEAVED_POINTS) + np.uint64(1)
    for offset in range(first_edge, first_edge + stride):
        for sample in range(NEGATIVE_SAMPLE_COUNT + 1):
            index = np.uint64(offset)
            while index < stop_edge:
                state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                point, other = (
                    np.uint64(sampled_edges[index, 0]),
                    np.uint64(sampled_edges[index, 1]),
                )
                other = (state >> np.uint64(32)) * m >> np.uint64(32) if sample else other
                index += stride
                if other == point:
                    continue
                squares = np.float32(0)
                for axis in range(dimensions):
                    difference = positions[point, axis] - previous[other, axis]
                    squares += difference * difference
                bin_index = np.float32(squares).view(np.uint32) >> np.uint32(DISCARDED_BITS)
                coefficient = coefficients[np.uint64(sample > 0), min(bin_index, last_bin)]
                for axis in range(dimensions):
                    gradient = coefficient * (positions[point, axis] - previous[other, axis])
                    positions[point, axis] += learning_rate * min(max(gradient, -limit), limit)


@kernel
def _interpolate_positions(fitted: Floats, indices: Indices, distances: Singles) -> Floats:
    """Return positions (n, c) that minimise the attraction to neighbours (n, count) in `fitted`."""
    memberships = compute_memberships(distances)
    positions, total = np.empty((len(indices), fitted.shape[1])), np.empty(fitted.shape[1])
    for row in range(len(indices)):
        for axis in range(len(total)):
            positions[row, axis] = fitted[indices[row, 0], axis]
        for step in range(TRANSFORM_STEPS if distances[row, 0] > 0 else 0):
            total[:], total_weight = 0.0, 0.0
            for rank, point in enumerate(indices[row]):
                squares = 0.0
                for axis in range(len(total)):
                    squares += (positions[row, axis] - fitted[point, axis]) ** 2
                weight = memberships[row, rank] / (1 + squares if step else 1.0)
                total_weight += weight
                for axis in range(len(total)):
                    total[axis] += weight * fitted[point, axis]
            for axis in range(len(total)):
                positions[row, axis] = total[axis] / total_weight
    return positions
