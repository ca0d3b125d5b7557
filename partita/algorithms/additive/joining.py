"""Neighbour joining (Saitou and Nei, 1987): a tree topology whose path lengths fit distances.

Of r nodes, it joins the pair with the smallest d(i, j) - u(i) - u(j), where the divergence u is a
node's distance sum over r - 2. A join changes each u only slightly, so a lower bound per row lets
most rows be skipped, and the choice is still exact.
"""

from typing import NamedTuple

import numpy as np

from partita.algorithms.kernel import kernel
from partita.algorithms.run import RunContext
from partita.algorithms.tree import Tree
from partita.arrays import Floats, Ints

JOINS_PER_CALL = 64


class _JoiningState(NamedTuple):
    """The r nodes that remain occupy the first r indices of each array."""

    D: Floats  # (n, n)
    leaves: Ints  # (n,): one leaf under each node.
    distance_sums: Floats  # (n,): the row sums of D.
    divergences: Floats  # (n,): u, as of the last update of `bounds`.
    bounds: Floats  # (n,): a lower bound on d(i, j) - u(j) over j < i.


def build_neighbour_joining_tree(D: Floats, run: RunContext) -> Tree:
    """Return the topology for distances D (n, n), with zero heights and an arbitrary root.

    Overwrites D.
    """
    n = len(D)
    state = _JoiningState(D, np.arange(n), D.sum(axis=1), np.zeros(n), np.full(n, -np.inf))
    joins = np.empty((n - 1, 2), np.int64)
    for join_count in range(0, n - 1, JOINS_PER_CALL):
        run.report_progress("joining", join_count, n - 1)
        _perform_joins(state, n - join_count, joins[join_count : join_count + JOINS_PER_CALL])
    return Tree.from_edges(joins[:, 0], joins[:, 1], np.zeros(n - 1), n)


@kernel
def _perform_joins(state: _JoiningState, r: int, joins: Ints) -> None:
    """Fill `joins` (count, 2) with a leaf from each side of the next joins of the r nodes."""
    for join_count in range(len(joins)):
        i, j = _find_best_pair(state, r - join_count) if r - join_count > 3 else (1, 0)
        joins[join_count, 0], joins[join_count, 1] = state.leaves[i], state.leaves[j]
        _join_pair(state, r - join_count, i, j)


@kernel
def _find_best_pair(state: _JoiningState, r: int) -> tuple[int, int]:
    """Update the divergences and bounds of the r nodes, and return the pair i > j to join."""
    D, _, distance_sums, divergences, bounds = state
    max_increase, first_row = -np.inf, 1
    for i in range(r):
        divergence = distance_sums[i] / (r - 2)
        bounds[i] -= max_increase if i else 0.0
        max_increase, divergences[i] = max(max_increase, divergence - divergences[i]), divergence
        if i and bounds[i] - divergences[i] < bounds[first_row] - divergences[first_row]:
            first_row = i
    best, pair = np.inf, (1, 0)
    for step in range(r):
        i = step or first_row  # Start with the smallest bound, to prune the most.
        if bounds[i] - divergences[i] < best:
            row_min, nearest, row = np.inf, 0, D[i]
            for j in range(i):
                if row[j] - divergences[j] < row_min:
                    row_min, nearest = row[j] - divergences[j], j
            bounds[i] = row_min
            if row_min - divergences[i] < best:
                best, pair = row_min - divergences[i], (i, nearest)
    return pair


@kernel
def _join_pair(state: _JoiningState, r: int, i: int, j: int) -> None:
    """Replace node j with the join of i and j, and move the last of the r nodes to index i."""
    D, leaves, distance_sums, divergences, bounds = state
    last, i_to_j, total = r - 1, D[i, j], 0.0
    for other in range(r):
        if other != i and other != j:
            distance = (D[i, other] + D[j, other] - i_to_j) / 2
            distance_sums[other] -= distance + i_to_j
            D[j, other] = distance
            total += distance
    distance_sums[j], divergences[j] = total, total / max(r - 3, 1)
    D[last, j] = D[j, last]
    leaves[i] = leaves[last]
    distance_sums[i], divergences[i] = distance_sums[last], divergences[last]
    for other in range(last):
        D[i, other] = D[last, other]
    D[j, i] = D[i, j]
    for other in range(last):
        D[other, i], D[other, j] = D[i, other], D[j, other]
        if other > j:
            bounds[other] = min(bounds[other], D[j, other] - divergences[j])
        if other > i:
            bounds[other] = min(bounds[other], D[i, other] - divergences[i])
    bounds[i] = bounds[j] = -np.inf
