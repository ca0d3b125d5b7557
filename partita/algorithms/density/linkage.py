"""Two-stage density linkage, after Wong (1980), Wong and Lane (1981) and SAS's PROC CLUSTER.

It is single linkage among adjacent rows, with the reciprocal of the density as dissimilarity.
That reciprocal is a volume, which overflows in high dimensions, so the computation uses the log
of its d-th root, called the log spacing. `unit` is the weight of one independent observation.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from partita.algorithms.density.duplicates import MIN_UNIQUE_ROWS
from partita.algorithms.density.prominence import (
    INSIGNIFICANT,
    SIGNIFICANT,
    SMALL_GROUP,
    classify_merges,
    estimate_intrinsic_dimension,
)
from partita.algorithms.distances import MetricSpace
from partita.algorithms.partition.kmeans import fit_kmeans
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.index import NeighbourIndex
from partita.algorithms.spatial.neighbours import find_core_neighbourhoods, find_pairs_within
from partita.algorithms.spatial.spanning import (
    Edges,
    build_spanning_forest,
    concatenate_edges,
    find_connecting_edges,
)
from partita.algorithms.spatial.unique_row_index import UniqueRowIndex
from partita.arrays import Floats, Ints


@dataclass(frozen=True)
class DensitySpanningTree:
    """A spanning tree of m points, densest edge first. `prominence` defines the z-scores."""

    edges: Edges  # A length is the d-th root of the reciprocal density.
    weights: Floats  # (m,)
    z_scores: Floats  # (m,)
    saddle_z_scores: Floats  # (m - 1,): one per edge.


@dataclass(frozen=True)
class TwoStageLinkage:
    merges: Edges  # In merge order, with heights as lengths.
    mode_count: int
    significant_mode_count: int


def order_merges_in_stages(
    spanning_tree: DensitySpanningTree, min_size: float, min_prominence: float
) -> TwoStageLinkage:
    """Attach the small groups to modes, then merge the insignificant modes, then the others.

    Each stage's heights are offset by the last height of the previous stage.
    """
    edges = spanning_tree.edges
    classes = classify_merges(
        edges.to_tree(),
        spanning_tree.weights,
        spanning_tree.z_scores,
        spanning_tree.saddle_z_scores,
        min_size,
        min_prominence,
    )
    stages, offset = [], 0.0
    for merge_class in (SMALL_GROUP, INSIGNIFICANT, SIGNIFICANT):
        a, b, heights = edges.take(classes == merge_class)
        stages.append(Edges(a, b, offset + heights))
        offset += heights.max(initial=0.0)
    insignificant_count, significant_count = (len(stage.a) for stage in stages[1:])
    mode_count = 1 + insignificant_count + significant_count
    return TwoStageLinkage(concatenate_edges(*stages), mode_count, 1 + significant_count)


def build_knn_tree(
    unique: UniqueRowIndex, neighbour_count: float, unit: int, run: RunContext
) -> DensitySpanningTree:
    """Use the k-nearest-neighbour density, from balls of weight `neighbour_count`."""
    squared_radii = _compute_squared_radii(unique, neighbour_count, run)
    sample_size = neighbour_count / unit
    forest, log_spacings, _ = _link_balls(unique, squared_radii, int(sample_size) + 1, run)
    scale = -np.sqrt(sample_size) * estimate_intrinsic_dimension(unique, sample_size, run)
    return _connect_forest(unique, forest, scale * log_spacings, scale * forest.lengths, run)


def build_uniform_tree(
    unique: UniqueRowIndex, radius: float, unit: int, run: RunContext
) -> DensitySpanningTree:
    """Use the uniform kernel density: the weight within `radius` of each point."""
    d = unique.index.space.points.shape[1]
    squared_radii = np.full(unique.n, unique.index.convert_to_cost(radius))
    forest, _, ball_weights = _link_balls(unique, squared_radii, 32, run)
    saddle_weights = np.exp(d * (np.log(radius) - forest.lengths))
    # The square root of a Poisson count has a standard error of 1/2.
    z_scores, saddle_z_scores = 2 * np.sqrt(ball_weights / unit), 2 * np.sqrt(saddle_weights / unit)
    return _connect_forest(unique, forest, z_scores, saddle_z_scores, run)


def sample_neighbour_counts(unique: UniqueRowIndex, radius: float, run: RunContext) -> Ints:
    """Return the number of points within `radius` of each point of a strided sample."""
    space = unique.index.space
    sample = space.take(np.arange(0, unique.n, unique.n // 200 + 1))
    counts = np.zeros(sample.n, np.int64)

    def count_in_tile(row: int, column: int, tile: Floats) -> None:
        counts[row : row + len(tile)] += np.count_nonzero(tile <= radius, axis=1)

    sample.visit_tiles(space, count_in_tile, run)
    return counts


def estimate_radius(unique: UniqueRowIndex, neighbour_count: float, run: RunContext) -> float:
    """Return the radius within which 75% of the rows have `neighbour_count` neighbours."""
    squared_radii = _compute_squared_radii(unique, neighbour_count, run)
    quartile = np.quantile(squared_radii, 0.75, weights=unique.weights, method="inverted_cdf")
    return float(np.sqrt(quartile))


def _compute_squared_radii(
    unique: UniqueRowIndex, neighbour_count: float, run: RunContext
) -> Floats:
    """Return the squared radius (m,) of each point's ball of weight `neighbour_count`.

    Duplicates alone would give a radius of 0. Among many unique rows they are due to rounding, so
    a ball is widened to contain a few points. Among few, it extends halfway to the nearest point.
    """
    index = unique.index
    min_weight = min(neighbour_count, unique.weights.sum())
    costs = find_core_neighbourhoods(index, unique.weights, min_weight, run).costs
    if unique.n == 1:
        return np.ones(1)
    if unique.weights.max() > 1:
        is_rounded = unique.n >= MIN_UNIQUE_ROWS
        point_count = min(max(neighbour_count, 2), 5) if is_rounded else 2
        unweighted = find_core_neighbourhoods(index, np.ones(unique.n), point_count, run).costs
        min_costs = np.minimum(unweighted, np.median(unweighted)) if is_rounded else unweighted / 4
        costs = np.maximum(costs, min_costs)
    return np.maximum(costs, np.finfo(float).tiny)


def _link_balls(
    unique: UniqueRowIndex, squared_radii: Floats, expected_count: int, run: RunContext
) -> tuple[Edges, Floats, Floats]:
    """Span the graph in which two points are adjacent if either lies in the other's ball.

    Returns the minimum spanning forest, with log spacings as lengths, and each ball's log spacing
    (m,) and weight (m,).
    """
    d = unique.index.space.points.shape[1]
    ball_weights = unique.weights.copy()
    for a, b, _ in find_pairs_within(unique.index, squared_radii, expected_count, run):
        ball_weights += np.bincount(a, unique.weights[b], unique.n)
    log_spacings = np.log(squared_radii) / 2 - np.log(ball_weights) / d

    def generate_edges() -> Iterator[Edges]:
        for pairs in find_pairs_within(unique.index, squared_radii, expected_count, run):
            a, b, costs = pairs.take((pairs.a < pairs.b) | (pairs.lengths > squared_radii[pairs.b]))
            lengths = (np.logaddexp(d * log_spacings[a], d * log_spacings[b]) - np.log(2)) / d
            # Ties are frequent in rounded data. Break them by distance, not by row order.
            tie_breaks = 1e-11 * costs / np.maximum(squared_radii[a], squared_radii[b])
            yield Edges(a, b, lengths + tie_breaks)

    return build_spanning_forest(generate_edges(), unique.n), log_spacings, ball_weights


def _connect_forest(
    unique: UniqueRowIndex,
    forest: Edges,
    z_scores: Floats,
    saddle_z_scores: Floats,
    run: RunContext,
) -> DensitySpanningTree:
    """Join the components of `forest` in order of distance, above all other merges."""
    heights = np.exp(forest.lengths)
    a, b, distances = find_connecting_edges(unique.index, forest, run)
    edges = concatenate_edges(
        Edges(forest.a, forest.b, heights), Edges(a, b, heights.max(initial=0.0) + distances)
    )
    saddle_z_scores = np.append(saddle_z_scores, np.full(len(a), -np.inf))
    return DensitySpanningTree(edges, unique.weights, z_scores, saddle_z_scores)


def build_wong_tree(
    unique: UniqueRowIndex, cell_count: int, unit: int, run: RunContext
) -> tuple[DensitySpanningTree, UniqueRowIndex]:
    """Use Wong's hybrid density, on `cell_count` <= m k-means cells.

    Returns the tree of the cells, and an index whose points are the cells.
    """
    X, weights = unique.index.space.points, unique.weights
    kmeans = fit_kmeans(X, weights, cell_count, run, n_starts=1, max_iter=30)
    centres, cells = kmeans.centres, kmeans.labels.astype(np.int64)
    cell_weights = np.bincount(cells, weights, cell_count).astype(float)
    within_ss = np.bincount(cells, weights * ((X - centres[cells]) ** 2).sum(axis=1), cell_count)
    squares = MetricSpace(centres, "sqeuclidean").compute_square_matrix(run)
    a, b = _find_gabriel_edges(squares)
    pair_weights = cell_weights[a] + cell_weights[b]
    pair_ss = within_ss[a] + within_ss[b] + pair_weights * squares[a, b] / 4
    pair_variances = np.maximum(pair_ss, np.finfo(float).tiny) / pair_weights
    pair_log_spacings = np.log(pair_variances) / 2 - np.log(pair_weights) / X.shape[1]
    edges = build_spanning_forest([Edges(a, b, pair_log_spacings)], cell_count)
    # A cell has the density of its densest edge.
    log_spacings = np.full(cell_count, edges.lengths.max(initial=0.0))
    np.minimum.at(log_spacings, edges.a, edges.lengths)
    np.minimum.at(log_spacings, edges.b, edges.lengths)
    mean_size = weights.sum() / cell_count / unit
    # The cells' shapes vary however many rows they contain, which limits the precision.
    scale = -np.sqrt(min(mean_size, 12)) * estimate_intrinsic_dimension(unique, mean_size, run)
    spanning_tree = DensitySpanningTree(
        Edges(edges.a, edges.b, np.exp(edges.lengths)),
        cell_weights,
        scale * log_spacings,
        scale * edges.lengths,
    )
    row_cells = cells[unique.inverse]
    first_rows = np.unique(row_cells, return_index=True)[1]
    cell_index = NeighbourIndex(MetricSpace(centres))
    return spanning_tree, UniqueRowIndex(cell_index, first_rows, cell_weights, row_cells)


def _find_gabriel_edges(squares: Floats) -> tuple[Ints, Ints]:
    """Return the pairs with no point nearer to their midpoint, given squared distances (c, c)."""
    two_hop_squares = np.array([(row + squares).min(axis=1) for row in squares])
    a, b = np.nonzero(np.triu(squares <= two_hop_squares * (1 + 1e-12), 1))
    return a, b
