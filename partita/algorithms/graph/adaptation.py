"""Adapt a neighbour graph to a first partition of it.

Directions in which the members of a community vary, such as the phrasing of a text, say little
about which community a row belongs to. Whitening by the pooled covariance within communities
reduces their weight, as in linear discriminant analysis (Ding and Li, 2007).
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from partita.algorithms.graph.communities import NeighbourGraph, build_neighbour_graph
from partita.algorithms.graph.leiden import Graph
from partita.algorithms.graph.neighbours import compute_group_means
from partita.algorithms.graph.projection import project_on_principal_axes
from partita.algorithms.run import RunContext
from partita.arrays import Labels

DIMENSION_COUNT = 128
SHRINKAGE = 0.5  # Of the covariance towards a multiple of the identity.


def adapt_graph(
    graph: NeighbourGraph, labels: Labels, neighbour_count: int, run: RunContext
) -> NeighbourGraph:
    """Add to `graph` the neighbours found after whitening within the communities `labels` (m,)."""
    points = project_on_principal_axes(graph.index["points"], DIMENSION_COUNT, run)
    residuals = (points - compute_group_means(points, labels)[labels]).astype(float)
    variances, axes = np.linalg.eigh(residuals.T @ residuals)
    if not variances.any():  # Every node is its own community.
        return graph
    scales = np.sqrt((1 - SHRINKAGE) * variances / variances.mean() + SHRINKAGE)
    whitened = build_neighbour_graph(
        points @ (axes / scales).astype(np.float32),
        neighbour_count,
        len(points),
        run,
        is_cosine=graph.index["is_cosine"],
    )
    edges = whitened.matrix.tocoo()
    nodes = whitened.rows[edges.row], whitened.rows[edges.col]
    matrix = graph.matrix + sparse.csr_array((edges.data, nodes), shape=graph.matrix.shape)
    return replace(graph, matrix=matrix, edges=Graph.from_matrix(matrix))
