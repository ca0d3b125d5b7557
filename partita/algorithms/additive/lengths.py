"""Non-negative least-squares branch lengths for a fixed tree topology.

The normal equations have one unknown per branch and are dense, but their inverse is sparse: it
couples only adjacent branches. So each step of an active-set method takes O(n) time.
"""

import numpy as np
from scipy.sparse import coo_array, csc_array
from scipy.sparse.linalg import spsolve

from partita.algorithms.kernel import kernel
from partita.algorithms.run import RunContext
from partita.algorithms.tree import Tree
from partita.arrays import Floats, Ints, Mask


def fit_branch_lengths(
    tree: Tree, D: Floats, weights: Floats, run: RunContext
) -> tuple[Floats, float]:
    """Return the length above each node (2n - 1,), and the sum of squares that the paths explain.

    D (n, n) and `weights` (n,) are in leaf order, and a pair's weight is the product of its rows'.
    The root's two branches are one in the unrooted tree; the first gets the whole length.
    """
    n, lengths = tree.n, np.zeros(2 * tree.n - 1)
    if n < 3:
        lengths[0] = D.max()
        return lengths, float(weights.prod() * D.max() ** 2)
    node_weights, split_sums = _compute_split_sums(tree, D, weights)
    branches = np.arange(2 * n - 2)  # The branch above each node; the root's two are one.
    first, second = tree.children[-1]
    branches[second] = first
    branch_nodes, branches = np.unique(branches, return_inverse=True)
    inverse = _build_inverse_gram(tree, node_weights, branches)
    lengths[branch_nodes] = _solve_non_negative(inverse, inverse @ split_sums[branch_nodes], run)
    return lengths, float(lengths @ split_sums)


def _compute_split_sums(tree: Tree, D: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Return for each node (2n - 1,) its weight and the distance sum across its branch."""
    positions = tree.leaf_offsets[: tree.n]
    split_sums = np.append((weights * (D @ weights))[positions], np.zeros(tree.n - 1))
    _fill_split_sums(tree.children, tree.leaf_offsets, tree.sizes, D, weights, split_sums)
    return tree.sum_subtrees(weights[positions]), split_sums


@kernel
def _fill_split_sums(
    children: Ints, offsets: Ints, sizes: Ints, D: Floats, weights: Floats, split_sums: Floats
) -> None:
    """Set each internal node's entry to its children's, less the pairs between those two."""
    for merge in range(len(children)):
        a, b, between = children[merge, 0], children[merge, 1], 0.0
        for i in range(offsets[a], offsets[b]):
            row_sum = 0.0
            for j in range(offsets[b], offsets[b] + sizes[b]):
                row_sum += D[i, np.uint64(j)] * weights[np.uint64(j)]
            between += weights[i] * row_sum
        split_sums[len(D) + merge] = split_sums[a] + split_sums[b] - 2 * between


def _build_inverse_gram(tree: Tree, node_weights: Floats, branches: Ints) -> csc_array:
    """Return the inverse of the Gram matrix, which counts the paths through each two branches.

    It is the sum of the inverses of the (3, 3) Gram matrices at the internal nodes, minus the
    diagonal terms that this counts twice.
    """
    n, total = tree.n, node_weights[-1]
    internal_nodes = np.arange(n, 2 * n - 2)
    incident = branches[np.column_stack([tree.children[:-1], internal_nodes])]  # (n - 2, 3)
    side_weights = np.column_stack(
        [node_weights[tree.children[:-1]], total - node_weights[internal_nodes]]
    )
    local_grams = side_weights[:, :, None] * side_weights[:, None, :]
    diagonals = side_weights * (np.roll(side_weights, 1, axis=1) + np.roll(side_weights, 2, axis=1))
    local_grams[:, range(3), range(3)] = diagonals
    blocks = np.linalg.inv(local_grams)
    is_internal = np.bincount(incident.ravel())[incident] == 2
    blocks[:, range(3), range(3)] -= is_internal / (2 * diagonals)
    indices = np.repeat(incident, 3, axis=1).ravel(), np.tile(incident, 3).ravel()
    return coo_array((blocks.ravel(), indices)).tocsc()


def _take_submatrix(matrix: csc_array, is_kept: Mask) -> csc_array:
    """Return the rows and columns `is_kept`, in less time than SciPy's indexing takes."""
    is_entry_kept = is_kept[matrix.indices] & is_kept.repeat(np.diff(matrix.indptr))
    entries, new_indices = np.flatnonzero(is_entry_kept), np.cumsum(is_kept, dtype=np.int32) - 1
    starts = np.searchsorted(entries, matrix.indptr[np.append(is_kept, True)]).astype(np.int32)
    shape = len(starts) - 1, len(starts) - 1
    return csc_array((matrix.data[entries], new_indices[matrix.indices[entries]], starts), shape)


def _solve_non_negative(inverse: csc_array, unconstrained: Floats, run: RunContext) -> Floats:
    """Return the non-negative solution by block principal pivoting (Júdice and Pires, 1994).

    All variables that violate the optimality conditions are exchanged at once. If that stops
    reducing their number, only the last is exchanged, which guarantees termination.
    """
    is_active = np.zeros(len(unconstrained), bool)
    scale, tolerance = inverse.diagonal(), 1e-11 * np.abs(unconstrained).max()
    min_violation_count, remaining_block_steps = len(unconstrained) + 1, 0
    while True:
        run.raise_if_cancelled()
        multipliers = np.zeros(len(unconstrained))
        if len(active := np.flatnonzero(is_active)):
            multipliers[active] = spsolve(
                _take_submatrix(inverse, is_active), -unconstrained[active]
            )
        lengths = unconstrained + inverse @ multipliers
        violations = np.flatnonzero(np.where(is_active, multipliers * scale, lengths) < -tolerance)
        if not len(violations):
            return np.where(is_active, 0.0, np.maximum(lengths, 0))
        remaining_block_steps = (
            10 if len(violations) < min_violation_count else remaining_block_steps - 1
        )
        min_violation_count = min(min_violation_count, len(violations))
        is_active[violations if remaining_block_steps > 0 else violations[-1]] ^= True
