"""An additive tree (Sattath and Tversky, 1977), by neighbour joining and least squares.

The root is at the midpoint of the longest path. As a `Tree`, a node's height is the diameter of
its subtree, so a cut splits the subtree with the largest diameter first.
"""

from dataclasses import dataclass

import numpy as np

from partita.algorithms.additive.joining import build_neighbour_joining_tree
from partita.algorithms.additive.lengths import fit_branch_lengths
from partita.algorithms.distances import MetricSpace
from partita.algorithms.distances.embeddings import convert_to_counts
from partita.algorithms.run import RunContext
from partita.algorithms.tree import Tree
from partita.algorithms.unique_rows import find_unique_rows
from partita.arrays import Floats, Ints

# For each node of an unrooted tree, a map from its neighbours to branch lengths.
AdjacencyList = list[dict[int, float]]


@dataclass(frozen=True)
class AdditiveTreeFit:
    tree: Tree
    lengths: Floats  # (2n - 1,): the length of the branch above each node.
    variance_explained: float  # The fraction of the distances' variance.


def fit_additive_tree(space: MetricSpace, weights: Floats, run: RunContext) -> AdditiveTreeFit:
    """Fit the tree of the rows. Duplicate rows are joined by branches of length 0."""
    D = space.compute_square_matrix(run)
    counts = convert_to_counts(weights)
    unique_rows, weights, inverse = find_unique_rows(D, counts)
    first_rows = unique_rows[inverse]
    pair_count = (counts.sum() ** 2 - counts @ np.minimum(counts, 1)) / 2 or 1.0
    if len(unique_rows) < space.n:
        del D
        D = space.take(unique_rows).compute_square_matrix(run)
    topology = build_neighbour_joining_tree(D, run)
    del D
    order = topology.get_leaf_order()
    D, weights = space.take(unique_rows[order]).compute_square_matrix(run), weights[order]
    lengths, explained_ss = fit_branch_lengths(topology, D, weights, run)

    sum_of_squares = weights @ np.einsum("ij,ij,j->i", D, D, weights) / 2
    total_ss = sum_of_squares - (weights @ D @ weights / 2) ** 2 / pair_count
    variance_explained = (
        1 - (sum_of_squares - explained_ss) / total_ss if total_ss > 1e-10 * sum_of_squares else 1.0
    )
    tree, lengths = _build_rooted_tree(
        _build_adjacency_list(topology, lengths.tolist()), unique_rows, first_rows
    )
    return AdditiveTreeFit(tree, lengths, float(np.clip(variance_explained, 0, 1)))


def _build_adjacency_list(tree: Tree, lengths: list[float]) -> AdjacencyList:
    """Return the unrooted form of `tree`. The root remains as an isolated last node."""
    graph: AdjacencyList = [{} for _ in lengths]
    for node, (a, b) in enumerate(tree.children.tolist(), tree.n):
        if node == len(graph) - 1:
            graph[a][b] = graph[b][a] = lengths[a] + lengths[b]
        else:
            graph[node][a] = graph[a][node] = lengths[a]
            graph[node][b] = graph[b][node] = lengths[b]
    return graph


def _traverse_breadth_first(
    graph: AdjacencyList, start: int
) -> tuple[list[int], list[int], Floats]:
    """Return the nodes in visiting order, and each node's parent and distance from `start`."""
    order, parents, depths = [start], [-1] * len(graph), [0.0] * len(graph)
    for node in order:
        for child, length in graph[node].items():
            if child != parents[node]:
                parents[child], depths[child] = node, depths[node] + length
                order.append(child)
    return order, parents, np.array(depths)


def _insert_midpoint_root(graph: AdjacencyList) -> None:
    """Insert the isolated last node at the midpoint of the longest path."""
    leaf_count = (len(graph) + 1) // 2
    start = int(_traverse_breadth_first(graph, 0)[2][:leaf_count].argmax())
    _, parents, depths = _traverse_breadth_first(graph, start)
    depths[start] = -1e-300  # Makes the other end a different leaf, even if all lengths are 0.
    far = int(depths[:leaf_count].argmax())
    half = depths[far] / 2
    while depths[parents[far]] > half:
        far = parents[far]
    near, root = parents[far], len(graph) - 1
    del graph[near][far], graph[far][near]
    for node in (near, far):
        graph[root][node] = graph[node][root] = float(abs(depths[node] - half))


def _build_rooted_tree(
    graph: AdjacencyList, unique_rows: Ints, first_rows: Ints
) -> tuple[Tree, Floats]:
    """Return the tree of all n rows and its branch lengths (2n - 1,).

    The leaves of `graph` are `unique_rows`. `first_rows` (n,) has each row's first duplicate.
    """
    if len(graph) > 1:
        _insert_midpoint_root(graph)
    order, parents, depths = _traverse_breadth_first(graph, len(graph) - 1)
    leaf_depths = depths[np.searchsorted(unique_rows, first_rows)]
    duplicates = np.flatnonzero(first_rows != np.arange(len(first_rows)))
    merges = [(first_rows[row], row, 0.0, leaf_depths[row]) for row in duplicates]
    # For each node: a row under it, the distance to its deepest leaf, and its diameter.
    subtrees = {leaf: (row, 0.0, 0.0) for leaf, row in enumerate(unique_rows.tolist())}
    for node in reversed(order):
        if node not in subtrees:
            (a, a_length), (b, b_length) = [
                branch for branch in graph[node].items() if branch[0] != parents[node]
            ]
            (a_row, a_depth, a_diameter), (b_row, b_depth, b_diameter) = subtrees[a], subtrees[b]
            a_depth, b_depth = a_depth + a_length, b_depth + b_length
            diameter = max(a_depth + b_depth, a_diameter, b_diameter)
            subtrees[node] = (a_row, max(a_depth, b_depth), diameter)
            merges.append((a_row, b_row, diameter, depths[node]))
    merges.sort(key=lambda merge: merge[2])
    a, b, heights, merge_depths = np.array(merges, float).reshape(-1, 4).T
    tree = Tree.from_edges(a.astype(np.int64), b.astype(np.int64), heights, len(first_rows))
    return tree, tree.compute_branch_lengths(-np.concatenate([leaf_depths, merge_depths]))
