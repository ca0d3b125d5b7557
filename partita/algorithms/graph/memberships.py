"""Edge weights of a neighbour graph: UMAP's fuzzy memberships (McInnes and others, 2018)."""

import numpy as np
from scipy import sparse

from partita.algorithms.graph.neighbours import Neighbours, Singles
from partita.algorithms.kernel import kernel
from partita.arrays import Floats

MAX_NEWTON_STEPS = 30
MIN_MEMBERSHIP = 1e-6


def build_fuzzy_graph(neighbours: Neighbours) -> sparse.csr_array:
    """Return the symmetric graph (m, m) in which memberships u and v give weight u + v - uv."""
    directed = build_directed_graph(neighbours, compute_memberships(neighbours.distances))
    return sparse.csr_array(directed + directed.T - directed * directed.T)


def build_directed_graph(neighbours: Neighbours, weights: Floats) -> sparse.csr_array:
    """Return the graph (m, m) with `weights` (m, count) from each point to its neighbours."""
    m, count = neighbours.indices.shape
    edges = weights.ravel(), neighbours.indices.flatten(), np.arange(m + 1) * count
    return sparse.csr_array(edges, shape=(m, m))


@kernel
def compute_memberships(distances: Singles) -> Floats:
    """Return exp(-rate * (distance - nearest)) for ascending `distances` (m, count).

    Each row's rate makes its memberships sum to log2(count + 1).
    """
    m, count = distances.shape
    memberships, target = np.ones((m, count)), np.log2(count + 1)
    for row in range(m):
        rate = 0.0
        for _ in range(MAX_NEWTON_STEPS):  # The sum is convex in the rate, so no step overshoots.
            total, slope = 0.0, 0.0
            for rank in range(count):
                excess = np.float64(distances[row, rank]) - distances[row, 0]
                memberships[row, rank] = max(np.exp(-rate * excess), MIN_MEMBERSHIP)
                total += memberships[row, rank]
                slope += excess * memberships[row, rank]
            if total < 1.001 * target or slope == 0:
                break
            rate += (total - target) / slope
    return memberships
