"""Compare a partition of a neighbour graph with one of a single Gaussian of equal covariance."""

import numpy as np

from partita.algorithms.graph.communities import (
    NeighbourGraph,
    build_neighbour_graph,
    find_k_communities,
)
from partita.algorithms.graph.layers import Layer
from partita.algorithms.graph.leiden import compact_labels, merge_nodes
from partita.algorithms.run import RunContext
from partita.algorithms.sampling import sample_uniform_rows
from partita.arrays import Labels

MIN_SAMPLE_SIZE = 2000
NODES_PER_CLUSTER = 20
CUT_OFFSET = 0.05  # Added to both cuts, because the ratio of two very small cuts is mostly noise.


def compute_cut_ratio(
    graph: NeighbourGraph, layer: Layer, neighbour_count: int, run: RunContext
) -> float:
    """Return the cut of `layer` over that of as many communities in the null model.

    It is about 1 for one population. Both graphs have the same number of nodes.
    """
    index, rng = graph.index, run.make_rng("null")
    size = max(MIN_SAMPLE_SIZE, NODES_PER_CLUSTER * layer.k)
    nodes = sample_uniform_rows(len(graph.rows), size, rng)
    points, labels = index["points"][nodes], layer.labels[nodes]
    if len(nodes) < len(graph.rows):
        graph = build_neighbour_graph(points, neighbour_count, size, run, is_cosine=False)
        labels = compact_labels(labels[graph.rows])

    # A combination of centred points with normal coefficients has their covariance.
    basis = points[rng.permutation(len(points))[:MIN_SAMPLE_SIZE]]
    mean = basis.mean(axis=0)
    draws = rng.standard_normal((len(points), len(basis)), np.float32) @ (basis - mean)
    rows = (draws / np.sqrt(len(basis)) + mean) / index["scale"] + index["origin"]
    null = build_neighbour_graph(rows, neighbour_count, size, run, is_cosine=index["is_cosine"])
    k = min(int(labels.max()) + 1, len(null.rows))
    null_labels = find_k_communities(null, k, layer.resolution, run)
    return (_compute_cut(graph, labels) + CUT_OFFSET) / (
        _compute_cut(null, null_labels) + CUT_OFFSET
    )


def _compute_cut(graph: NeighbourGraph, labels: Labels) -> float:
    """Return the edge weight between communities, over its expectation in a random graph."""
    _, _, weights, volumes = merge_nodes(graph.edges, labels)
    if len(volumes) == 1:
        return 1.0
    return float(weights.sum() / (volumes.sum() - volumes @ volumes / volumes.sum()))
