"""Optimal leaf ordering (Bar-Joseph, Gifford and Jaakkola, 2001), in O(n³) time.

Of the 2^(n-1) orders that a tree allows, it finds one with the least sum of distances between
adjacent leaves. Let cost(u, w) be the least sum over the subtree of the lowest common ancestor of
u and w, with those leaves at its ends. It is the minimum of cost(u, a) + distance(a, b) +
cost(b, w) over the inner ends a and b of the two children: two min-plus matrix products.

Leaves are numbered by their position in the initial order, so that a subtree is a slice. One
(n, n) matrix holds the distances above its diagonal and the costs below it.
"""

import numpy as np

from partita.algorithms.distances import MetricSpace
from partita.algorithms.kernel import kernel
from partita.algorithms.run import RunContext
from partita.algorithms.tree import Tree
from partita.arrays import Floats

OPERATIONS_PER_TASK = 1 << 24


def order_leaves_optimally(linkage: Floats, space: MetricSpace, run: RunContext) -> Floats:
    """Return `linkage` (n - 1, 4) with the children of some merges exchanged."""
    tree = Tree(linkage)
    matrix = space.take(tree.get_leaf_order()).compute_square_matrix(run)
    np.fill_diagonal(matrix, 0)
    for merge, (left, right) in enumerate(tree.children):
        if merge % 100 == 0:
            run.report_progress("ordering", merge, tree.n - 1)
        left_leaves, right_leaves = _get_leaves(tree, left), _get_leaves(tree, right)
        costs = _extend_paths(tree, matrix, left, matrix[left_leaves, right_leaves], run)
        matrix[right_leaves, left_leaves] = _extend_paths(tree, matrix, right, costs.T, run)
    ordered, exchanged = linkage.copy(), _find_exchanged_merges(tree, matrix)
    ordered[exchanged, :2] = linkage[exchanged, 1::-1]
    return ordered


def _get_leaves(tree: Tree, node: int) -> slice:
    return slice(tree.leaf_offsets[node], tree.leaf_offsets[node] + tree.sizes[node])


def _extend_paths(tree: Tree, matrix: Floats, node: int, costs: Floats, run: RunContext) -> Floats:
    """Return for each leaf u of `node` the minimum over a of cost(u, a) + `costs[a]` (size, m)."""
    if node < tree.n:
        return costs
    left, right = tree.children[node - tree.n]
    block, split = matrix[_get_leaves(tree, right), _get_leaves(tree, left)], tree.sizes[left]
    return np.vstack(
        [
            _multiply_min_plus(block.T, costs[split:], run),
            _multiply_min_plus(block, costs[:split], run),
        ]
    )


def _multiply_min_plus(A: Floats, B: Floats, run: RunContext) -> Floats:
    """Return the minimum over c of A[i, c] + B[c, j], for A (a, c) and B (c, b)."""
    if len(A) > B.shape[1]:  # The kernel's inner loop should be the longer one.
        return _multiply_min_plus(B.T, A.T, run).T
    A, B = np.ascontiguousarray(A), np.ascontiguousarray(B)
    product = np.full((len(A), B.shape[1]), np.inf)
    run.map_blocks(
        lambda start, stop: _fill_min_plus(A[start:stop], B, product[start:stop]),
        len(A),
        max(16, OPERATIONS_PER_TASK // B.size),
    )
    return product


@kernel
def _fill_min_plus(A: Floats, B: Floats, out: Floats) -> None:
    """Lower `out` (a, b) to the min-plus product of A (a, c) and B (c, b)."""
    for c in range(len(B)):
        for i in range(len(A)):
            term = A[i, c]
            for j in range(B.shape[1]):
                out[i, j] = min(out[i, j], term + B[c, j])


def _find_exchanged_merges(tree: Tree, matrix: Floats) -> list[int]:
    """Trace the optimum from the root down, and return the merges whose right child is first."""

    def get_inner_ends(node: int, outer_end: int) -> tuple[slice, Floats]:
        """Return the leaves that can end `node` opposite `outer_end`, and their costs."""
        if node < tree.n:
            return _get_leaves(tree, node), np.zeros(1)
        left, right = (_get_leaves(tree, child) for child in tree.children[node - tree.n])
        if outer_end < right.start:
            return right, matrix[right, outer_end]
        return left, matrix[outer_end, left]

    def find_min_pair(costs: Floats, rows: slice, columns: slice) -> tuple[int, int]:
        row, column = divmod(int(costs.argmin()), costs.shape[1])
        return rows.start + row, columns.start + column

    if tree.n < 2:
        return []
    left_leaves, right_leaves = (_get_leaves(tree, child) for child in tree.children[-1])
    root_ends = find_min_pair(matrix[right_leaves, left_leaves].T, left_leaves, right_leaves)
    pending, exchanged = [(2 * tree.n - 2, *root_ends)], []
    while pending:
        node, first, last = pending.pop()
        if node < tree.n:
            continue
        left, right = tree.children[node - tree.n]
        left_end, right_end = sorted((first, last))
        rows, left_costs = get_inner_ends(left, left_end)
        columns, right_costs = get_inner_ends(right, right_end)
        a, b = find_min_pair(
            left_costs[:, None] + matrix[rows, columns] + right_costs, rows, columns
        )
        if first < last:
            pending += [(left, first, a), (right, b, last)]
        else:
            pending += [(right, first, b), (left, a, last)]
            exchanged.append(node - tree.n)
    return exchanged
