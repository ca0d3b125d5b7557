"""Union-find, with union by size and path halving (Tarjan and van Leeuwen, 1984).

The structure is one array `parents` (n,). A root holds the negated size of its set, and every
other item holds the index of its parent.
"""

import numpy as np
from numpy.typing import NDArray

from partita.algorithms.kernel import compact_kernel

type Parents = NDArray[np.int32]


def make_disjoint_sets(n: int) -> Parents:
    """Return the `parents` (n,) of n singleton sets."""
    return np.full(n, -1, np.int32)


@compact_kernel
def find_root(parents: Parents, item: int) -> int:
    """Return the root of the set that contains `item`, and halve the path to it."""
    while parents[item] >= 0:
        if parents[parents[item]] >= 0:
            parents[item] = parents[parents[item]]
        item = parents[item]
    return item


@compact_kernel
def union_roots(parents: Parents, a: int, b: int) -> int:
    """Merge the sets with the different roots `a` and `b`, and return the root of the union."""
    root, child = (a, b) if parents[a] <= parents[b] else (b, a)
    parents[root] += parents[child]
    parents[child] = root
    return root


@compact_kernel
def union_sets(parents: Parents, a: int, b: int) -> bool:
    """Merge the sets that contain items `a` and `b`. Return False if they are the same set."""
    root_a, root_b = find_root(parents, a), find_root(parents, b)
    if root_a != root_b:
        union_roots(parents, root_a, root_b)
    return root_a != root_b
