"""The dendrogram type of the agglomerative, divisive and density methods.

All traversals are iterative, because a tree can be as deep as it has leaves.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from partita.algorithms.disjoint_sets import Parents, find_root, make_disjoint_sets, union_roots
from partita.algorithms.kernel import compact_kernel
from partita.arrays import Floats, Ints, Labels, Mask

_UNQUOTED_NAME = re.compile(r"[A-Za-z0-9.+-]+")  # Newick reads an unquoted underscore as a space.
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


@dataclass(frozen=True)
class Tree:
    """A binary tree in SciPy's format. The leaves are nodes 0 to n - 1.

    Row i of `linkage` (n - 1, 4) is [left child, right child, height, leaf count] of node n + i.
    Rows are in merge order, which differs from height order where a linkage has inversions.
    """

    linkage: Floats

    @classmethod
    def from_edges(cls, a: Ints, b: Ints, heights: Floats, n: int) -> Self:
        """Build a tree of n leaves whose merge i joins the clusters of leaves a[i] and b[i]."""
        linkage = np.empty((n - 1, 4))
        linkage[:, 0], linkage[:, 1], linkage[:, 2] = a, b, heights
        _replace_leaves_with_nodes(linkage, np.arange(n, dtype=np.int32), make_disjoint_sets(n))
        return cls(linkage)

    @property
    def n(self) -> int:
        """The number of leaves."""
        return len(self.linkage) + 1

    @property
    def heights(self) -> Floats:
        """(n - 1,): the height of each merge."""
        return self.linkage[:, 2]

    @cached_property
    def children(self) -> Ints:
        """(n - 1, 2): the nodes that each merge joins."""
        return self.linkage[:, :2].astype(np.int64, order="C")

    @cached_property
    def sizes(self) -> Ints:
        """(2n - 1,): the number of leaves under each node."""
        return np.concatenate(
            [np.ones(self.n), self.linkage[:, 3]], dtype=np.int64, casting="unsafe"
        )

    @cached_property
    def leaf_offsets(self) -> Ints:
        """(2n - 1,): the position of each node's first leaf in the leaf order."""
        offsets = np.zeros(2 * self.n - 1, np.int64)
        _fill_leaf_offsets(self.children, self.sizes, offsets)
        return offsets

    @cached_property
    def adjacent_leaf_merges(self) -> Ints:
        """(n - 1,): the merge that first joins positions i and i + 1 of the leaf order."""
        merges = np.empty(self.n - 1, np.int64)
        merges[self.leaf_offsets[self.children[:, 1]] - 1] = np.arange(self.n - 1)
        return merges

    def get_leaf_order(self) -> Ints:
        """Return the leaves (n,) from left to right, as a dendrogram draws them."""
        order = np.empty(self.n, np.int64)
        order[self.leaf_offsets[: self.n]] = np.arange(self.n)
        return order

    def sum_subtrees[Scalar: np.number[Any]](self, leaf_values: NDArray[Scalar]) -> NDArray[Scalar]:
        """Return for each node (2n - 1,) the sum of `leaf_values` (n,) over its leaves."""
        sums = np.zeros(2 * self.n - 1, leaf_values.dtype)
        sums[: self.n] = leaf_values
        _accumulate_upwards(self.children, sums)
        return sums

    def cut(self, k: int) -> Labels:
        """Label the leaves with the last k - 1 merges undone, numbering from left to right."""
        return self._label_leaves(self.adjacent_leaf_merges >= self.n - k)

    def cut_at_height(self, height: float) -> Labels:
        """Label the leaves by the maximal subtrees that have no merge above `height`."""
        counts_above = np.append(np.zeros(self.n), self.heights > height).astype(float)
        _accumulate_upwards(self.children, counts_above)
        return self._label_leaves(counts_above[self.n + self.adjacent_leaf_merges] > 0)

    def _label_leaves(self, is_boundary: Mask) -> Labels:
        """Start a new cluster after each position of the leaf order where `is_boundary` is set."""
        ordered_labels = np.zeros(self.n, np.int32)
        np.cumsum(is_boundary, out=ordered_labels[1:])
        return ordered_labels[self.leaf_offsets[: self.n]]

    def compute_coefficient(self) -> float:
        """Return the agglomerative or divisive coefficient (Kaufman and Rousseeuw, 1990).

        It is the mean over leaves of 1 - (parent's height) / (maximum height), or 0 if all
        heights are 0.
        """
        max_height = self.heights.max(initial=0.0)
        if max_height == 0:
            return 0.0
        leaf_child_counts = np.add(*(self.children < self.n).T, dtype=float)
        return max(0.0, float(1 - leaf_child_counts @ (self.heights / max_height) / self.n))

    def compute_branch_lengths(self, node_heights: Floats) -> Floats:
        """Return each node's distance below its parent, given `node_heights` (2n - 1,)."""
        lengths = np.zeros(len(node_heights))
        lengths[self.children] = node_heights[self.n :, None] - node_heights[self.children]
        return lengths

    def to_hclust(self) -> tuple[Ints, Floats, Ints]:
        """Return R's `merge`, `height` and `order`, with 1-based indices."""
        merge = np.where(self.children < self.n, -1 - self.children, self.children - self.n + 1)
        return merge, self.heights.copy(), self.get_leaf_order() + 1

    def to_newick(
        self,
        names: Sequence[str],
        branch_lengths: Floats | None = None,
        branch_support: Floats | None = None,
    ) -> str:
        """Format the tree as Newick. `branch_lengths` (2n - 1,) default to height differences.

        `branch_support` (n - 1,) labels the internal nodes but the root, in percent.
        """
        n, offsets = self.n, self.leaf_offsets
        if branch_lengths is None:
            branch_lengths = self.compute_branch_lengths(np.append(np.zeros(n), self.heights))
        delimiters = np.full(2 * n - 1, ")")
        delimiters[self.children[:, 0]] = ","
        tokens = [
            f":{length:.15g}{delimiter}"
            for length, delimiter in zip(branch_lengths.tolist(), delimiters.tolist(), strict=True)
        ]
        if branch_support is not None:
            for node, support in enumerate(branch_support.tolist(), n):
                tokens[node] = f"{100 * support:.3g}{tokens[node]}"
        tokens[-1] = ";"
        opening_counts = np.bincount(offsets[n:], minlength=n)[offsets[:n]].tolist()
        for leaf, name in enumerate(names):
            tokens[leaf] = "(" * opening_counts[leaf] + _quote_name(name) + tokens[leaf]
        postorder = np.argsort(offsets + self.sizes, kind="stable")
        return "".join([tokens[node] for node in postorder.tolist()])


def _quote_name(name: str) -> str:
    if _UNQUOTED_NAME.fullmatch(name):
        return name
    return "'" + _CONTROL_CHARACTER.sub(" ", name).replace("'", "''") + "'"


@compact_kernel
def _replace_leaves_with_nodes(
    linkage: Floats, root_nodes: NDArray[np.int32], parents: Parents
) -> None:
    """In `linkage` (n - 1, 4), replace each merge's two leaves with the nodes that contain them.

    Puts the lower node first and fills the leaf counts. `root_nodes` (n,) maps each union-find
    root to its tree node, and starts as the identity.
    """
    n = len(root_nodes)
    for merge in range(n - 1):
        a, b = (
            find_root(parents, int(linkage[merge, 0])),
            find_root(parents, int(linkage[merge, 1])),
        )
        linkage[merge, 0] = min(root_nodes[a], root_nodes[b])
        linkage[merge, 1] = max(root_nodes[a], root_nodes[b])
        root = union_roots(parents, a, b)
        linkage[merge, 3], root_nodes[root] = -parents[root], n + merge


@compact_kernel
def _accumulate_upwards(children: Ints, values: NDArray[Any]) -> None:
    """Add to each node's entry of `values` (2n - 1,) those of all its descendants."""
    for merge in range(len(children)):
        values[len(children) + 1 + merge] += values[children[merge, 0]] + values[children[merge, 1]]


@compact_kernel
def _fill_leaf_offsets(children: Ints, sizes: Ints, offsets: Ints) -> None:
    """Fill `offsets` (2n - 1,) from the root down, given `children` (n - 1, 2) and node `sizes`."""
    for merge in range(len(children) - 1, -1, -1):
        left, right = children[merge, 0], children[merge, 1]
        offsets[left] = offsets[len(children) + 1 + merge]
        offsets[right] = offsets[left] + sizes[left]
