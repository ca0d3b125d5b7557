"""The weighted nearest-neighbour graph that spectral clustering partitions.

Edge weights use local scaling (Zelnik-Manor and Perona, 2004).
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from partita.algorithms.run import RunContext
from partita.algorithms.sampling import sample_uniform_rows
from partita.algorithms.spatial.neighbours import find_nearest_neighbours
from partita.algorithms.unique_rows import find_unique_rows
from partita.arrays import Floats, Ints, Labels

MIN_EDGE_WEIGHT = 1e-3  # So that an outlier does not become a cluster.
MIN_SEPARATION = 2.0  # An isolated group's distance to other points, over its neighbour radius.


class AffinityGraph(NamedTuple):
    """A graph on m of the n rows of a table."""

    node_rows: Ints  # (m,): each node's row index.
    row_nodes: Labels  # (n,): each row's nearest node.
    weights: sparse.csr_array  # (m, m), symmetric.


def build_affinity_graph(
    X: Floats, neighbour_count: int, sample_size: int, run: RunContext
) -> AffinityGraph:
    """Connect each unique row of X (n, d) to its `neighbour_count` nearest.

    Above 2 * `sample_size` unique rows, the nodes are a uniform sample of `sample_size`, and the
    rows of every isolated group that is too small to be represented in it.
    """
    unique_rows, _, inverse = find_unique_rows(X)
    points = X if len(unique_rows) == len(X) else X[unique_rows]
    if len(points) <= 2 * sample_size:
        weights = _compute_edge_weights(*_find_neighbours(points, neighbour_count, run))
        return AffinityGraph(unique_rows, inverse.astype(np.int32), weights)

    nodes = sample_uniform_rows(len(points), sample_size, run.make_rng("graph"))
    distances, neighbours = _find_neighbours(points[nodes], neighbour_count, run)
    node_distances, nearest = find_nearest_neighbours(points[nodes], points, 1, run)
    radii = np.maximum(node_distances[:, 0], distances[:, -1][nearest[:, 0]])
    nearest_points = nodes[nearest[:, 0]]
    isolated = _find_isolated_groups(points, nodes, radii, neighbours.shape[1], run)
    if len(isolated):
        nodes, nearest_points[isolated] = np.union1d(nodes, isolated), isolated
        distances, neighbours = _find_neighbours(points[nodes], neighbour_count, run)
    node_indices = np.empty(len(points), np.int32)
    node_indices[nodes] = np.arange(len(nodes))
    weights = _compute_edge_weights(distances, neighbours)
    return AffinityGraph(unique_rows[nodes], node_indices[nearest_points][inverse], weights)


def _find_neighbours(points: Floats, count: int, run: RunContext) -> tuple[Floats, Ints]:
    """Return the distances and indices (m, count) of the nearest others of unique `points`."""
    distances, neighbours = find_nearest_neighbours(
        points, points, min(count + 1, len(points)), run
    )
    return distances[:, 1:], neighbours[:, 1:]


def _find_isolated_groups(
    points: Floats, nodes: Ints, radii: Floats, neighbour_count: int, run: RunContext
) -> Ints:
    """Return the indices of `points` (n, d) in small groups that are far from all other points.

    A group with at most `neighbour_count` of the sampled `nodes` cannot form a component. Its
    points have the largest `radii` (n,), which are the sizes of their neighbourhoods in the sample.
    """
    n = len(points)
    candidate_count = min(2 * neighbour_count * n // len(nodes), len(nodes), n // 4)
    # With the points of next largest radius, most candidates that are merely in a tail are
    # removed without a search of all points.
    sparsest = np.argpartition(radii, n - 3 * candidate_count)[-3 * candidate_count :]
    candidates = sparsest[np.argsort(radii[sparsest])[-candidate_count:]]
    reference = np.concatenate([candidates, np.setdiff1d(np.union1d(nodes, sparsest), candidates)])
    distances, neighbours = find_nearest_neighbours(
        points[reference], points[candidates], neighbour_count + 1, run
    )
    is_isolated = np.arange(len(reference)) < candidate_count

    def remove_connected_candidates() -> Ints:
        """Remove candidates that have a removed neighbour. Return the indices of the rest."""
        while True:
            remaining = np.flatnonzero(is_isolated)
            is_isolated[remaining] = is_isolated[neighbours[remaining]].all(axis=1)
            if is_isolated[remaining].all():
                return remaining

    if len(remaining := remove_connected_candidates()):
        members = candidates[remaining]
        others = np.delete(points, members, axis=0)
        separations = find_nearest_neighbours(others, points[members], 1, run)[0][:, 0]
        is_isolated[remaining] = separations > MIN_SEPARATION * distances[remaining, -1]
    return candidates[remove_connected_candidates()]


def _compute_edge_weights(distances: Floats, neighbours: Ints) -> sparse.csr_array:
    """Return the symmetric graph (m, m) for the `distances` to `neighbours`, both (m, count).

    An edge of length r has weight exp(−4r² / (σσ')), where σ is an endpoint's distance to its
    farthest neighbour. A low-density endpoint reduces it further, so cuts follow density minima.
    """
    node_count, neighbour_count = neighbours.shape
    scales = distances.max(axis=1, initial=1e-150)
    weights = np.exp(-4 * (distances / scales[:, None]) * (distances / scales[neighbours]))
    densities = np.clip(np.median(scales) / scales, 0.1, 1)
    weights = np.maximum(weights, MIN_EDGE_WEIGHT) * densities[:, None] * densities[neighbours]
    edges = weights.ravel(), neighbours.ravel(), np.arange(node_count + 1) * neighbour_count
    directed = sparse.csr_array(edges, shape=(node_count, node_count))
    return sparse.csr_array(directed + directed.T)
