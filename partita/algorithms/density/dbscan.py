"""DBSCAN (Ester, Kriegel, Sander and Xu, 1996), and the estimation of its radius `eps`."""

from dataclasses import dataclass

import numpy as np

from partita.algorithms.density.duplicates import EffectiveWeights
from partita.algorithms.density.hdbscan import build_reachability_edges, count_large_clusters
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.index import build_index
from partita.algorithms.spatial.kdtree import NO_NEIGHBOUR
from partita.algorithms.spatial.neighbours import find_core_neighbourhoods, to_exclusive_limit
from partita.algorithms.spatial.spanning import Edges, connect_components
from partita.algorithms.spatial.unique_row_index import UniqueRowIndex
from partita.arrays import NOISE, Floats, Labels, Mask

# A clustering's persistence is the range of log(eps) over which it exists, times its coverage.
MIN_PERSISTENCE = 0.06  # Sampling noise gives less than this.
SUFFICIENT_PERSISTENCE = 0.4  # A clustering that reaches this is preferred to any coarser one.


@dataclass(frozen=True)
class DbscanResult:
    labels: Labels  # (n,)
    is_core: Mask  # (n,)


def fit_dbscan(
    unique: UniqueRowIndex, eps: float, min_points: float, run: RunContext
) -> DbscanResult:
    """Label the rows. A border row joins its nearest core row, so row order has no effect."""
    index, eps_cost = unique.index, unique.index.convert_to_cost(eps)
    costs, neighbours = find_core_neighbourhoods(index, unique.weights, min_points, run, eps_cost)
    is_core = np.isfinite(costs)
    cores, non_cores = np.flatnonzero(is_core), np.flatnonzero(~is_core)
    labels = np.full(unique.n + 1, NOISE, np.int32)  # NO_NEIGHBOUR indexes the last entry.
    if len(cores):
        core_index = build_index(index.space.take(cores), run)
        cores, components = cores[core_index.rows], np.arange(len(cores))
        core_points = np.full(unique.n + 1, NO_NEIGHBOUR, np.int32)
        core_points[cores] = components
        limit, core_neighbours = to_exclusive_limit(eps_cost), core_points.take(neighbours[cores])
        # With eps as the minimum cost, all edges within eps tie, so a search stops at the first.
        connect_components(core_index, components, run, eps_cost, core_neighbours, float(limit))
        labels[cores] = components
        # Only a row that may be within eps of several clusters searches for its nearest core row.
        candidates = labels.take(neighbours.take(non_cores, axis=0).T)
        labels[non_cores] = highest = candidates.max(axis=0)
        has_several = ((candidates != NOISE) & (candidates != highest)).any(axis=0)
        queries = non_cores[has_several | (neighbours[non_cores, -1] != NO_NEIGHBOUR)]
        core_index.set_constraints(0.0, components)
        nearest = core_index.find_neighbours(queries, 1, run, limit, index.space)[1][:, 0]
        labels[queries] = np.where(nearest == NO_NEIGHBOUR, NOISE, components[nearest])
    return DbscanResult(labels[unique.inverse], is_core[unique.inverse])


def estimate_eps(
    unique: UniqueRowIndex, effective: EffectiveWeights, min_points: float, run: RunContext
) -> float:
    """Return a radius at which the large clusters persist and the small ones are fewest.

    The knee of the sorted core distances separates noise from clusters, but not clusters from
    each other. The mutual reachability tree does: it holds DBSCAN's result for every radius.
    """
    if unique.n == 1:
        return 1.0
    edges, core_distances = build_reachability_edges(unique, min_points, run)
    edges = edges.sort_by_length()
    if unique.n < 10 and not core_distances.any() and edges.lengths[0] > 0:
        return float(edges.lengths[0] / 2)  # Few unique rows, all duplicated: each is a cluster.
    knee = max(_find_knee(core_distances, effective.weights), edges.lengths[0]) or 1.0
    min_size = max(min_points, np.sqrt(effective.weights.sum() * effective.unit))
    low, high = _find_persistent_range(edges, effective.weights, min_size, knee)
    radii = np.geomspace(min(max(1.5 * knee, low), high), high, 30) * (1 + 1e-9)
    core_counts = np.searchsorted(np.sort(core_distances), radii, "right")
    cluster_counts = core_counts - np.searchsorted(edges.lengths, radii, "right")
    return float(radii[cluster_counts.argmin()])


def _find_persistent_range(
    edges: Edges, weights: Floats, min_size: float, knee: float
) -> tuple[float, float]:
    """Return radii inside a persistent plateau with two or more clusters, else from `knee` up.

    A plateau is a run of merges over which the number of clusters of `min_size` is constant.
    """
    counts, covered_weights = count_large_clusters(edges.to_tree(), weights, min_size)
    radii = np.maximum(edges.lengths, 1e-9 * knee)
    plateau_starts = np.flatnonzero(np.diff(counts, prepend=-1))
    increments = covered_weights / weights.sum() * np.diff(np.log(radii), append=np.log(radii[-1]))
    persistence = np.add.reduceat(increments, plateau_starts) * (counts[plateau_starts] > 1)
    if persistence.max() < MIN_PERSISTENCE:
        low = max(knee, radii[plateau_starts[-1]])
        return low, 2.5 * low
    finest = np.argmax(persistence >= min(persistence.max(), SUFFICIENT_PERSISTENCE))
    low, high = radii[plateau_starts[finest : finest + 2]]
    return low**0.75 * high**0.25, low**0.1 * high**0.9


def _find_knee(distances: Floats, weights: Floats) -> float:
    """Return the value farthest below the chord of the quantile function, up to its 99% point."""
    quantiles = np.quantile(
        distances, np.linspace(0, 0.99, 200), weights=weights, method="inverted_cdf"
    )
    return float(quantiles[np.argmax(np.linspace(quantiles[0], quantiles[-1], 200) - quantiles)])
