"""Lumbermark (Gagolewski, 2026): cut the longest edges that leave a large part on both sides.

The partitions are nested: the cut that makes k clusters uses the size bound of that k.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import breadth_first_order

from partita.algorithms.kernel import compact_kernel
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.spanning import Edges
from partita.arrays import Floats, Ints, Labels, Mask


@dataclass(frozen=True)
class RootedTree:
    """A spanning tree whose nodes are numbered so that a parent precedes its children."""

    nodes: Ints  # (n,): the node of each point.
    parents: Ints  # (n,): by node. The root is node 0, and its own parent.
    lengths: Floats  # (n,): by node, the length of the edge to its parent.

    @classmethod
    def from_edges(cls, edges: Edges) -> Self:
        n = len(edges.a) + 1
        graph = coo_array((np.ones(n - 1), (edges.a, edges.b)), shape=(n, n)).tocsr()
        nodes = np.empty(n, np.int64)
        nodes[breadth_first_order(graph, 0, directed=False)[0]] = np.arange(n)
        children = np.maximum(nodes[edges.a], nodes[edges.b])
        parents, lengths = np.zeros(n, np.int64), np.zeros(n)
        parents[children] = np.minimum(nodes[edges.a], nodes[edges.b])
        lengths[children] = edges.lengths
        return cls(nodes, parents, lengths)


def find_cuts(
    tree: RootedTree, weights: Floats, max_k: int, min_size: float, factor: float, run: RunContext
) -> Ints:
    """Return the nodes whose parent edges are cut, in order: min(`max_k`, n) - 1 of them.

    Both parts of cut k - 1 must weigh max(`min_size`, `factor` * total weight / k), not counting
    the tree's leaves, which are its peripheral points. If no edge qualifies, the most balanced
    cut is made.
    """
    n = len(weights)
    masses = np.empty(n)
    masses[tree.nodes] = weights
    degrees = np.bincount(tree.parents[1:], minlength=n) + (np.arange(n) > 0)
    # A leaf that stands for many duplicates is not peripheral.
    masses[(degrees == 1) & (masses < min_size)] = 0.0
    is_cut, cluster_masses, cuts = np.zeros(n, bool), np.empty(n), []
    for k in range(2, min(max_k, n) + 1):
        run.raise_if_cancelled()
        bound = float(max(min_size, factor * masses.sum() / k))
        cuts.append(
            _find_next_cut(tree.parents, tree.lengths, masses.copy(), is_cut, bound, cluster_masses)
        )
        is_cut[cuts[-1]] = True
    return np.array(cuts, np.int64)


@compact_kernel
def _find_next_cut(
    parents: Ints,
    lengths: Floats,
    subtree_masses: Floats,
    is_cut: Mask,
    min_mass: float,
    cluster_masses: Floats,
) -> int:
    """Return the node whose parent edge is the longest that leaves `min_mass` on both sides.

    If there is none, maximise the smaller side's mass. All arrays are (n,), indexed by node.
    `subtree_masses` starts as the nodes' own masses, and `cluster_masses` is scratch space.
    """
    for node in range(len(parents) - 1, 0, -1):
        if not is_cut[node]:
            subtree_masses[parents[node]] += subtree_masses[node]
    cluster_masses[0] = subtree_masses[0]
    best_node, best_mass, best_length = 0, -1.0, -1.0
    for node in range(1, len(parents)):
        if is_cut[node]:
            cluster_masses[node] = subtree_masses[node]
            continue
        cluster_masses[node] = cluster_masses[parents[node]]
        remainder = cluster_masses[node] - subtree_masses[node]
        mass = max(min(subtree_masses[node], remainder, min_mass), 0.0)
        if mass > best_mass or (mass == best_mass and lengths[node] > best_length):
            best_node, best_mass, best_length = node, mass, lengths[node]
    return best_node


def label_nodes(parents: Ints, cuts: Ints) -> Labels:
    """Label the nodes of a `RootedTree`: 0 for the root's part, and i + 1 below `cuts[i]`.

    `parents` and the result are (n,), and `cuts` is (k - 1,).
    """
    labels = np.zeros(len(parents), np.int32)
    labels[cuts] = np.arange(1, len(cuts) + 1)
    _propagate_labels(parents, labels)
    return labels


@compact_kernel
def _propagate_labels(parents: Ints, labels: Labels) -> None:
    """Replace each 0 in `labels` (n,) with the label of the node's parent."""
    for node in range(1, len(parents)):
        if labels[node] == 0:
            labels[node] = labels[parents[node]]
