"""A small classification tree, for people to read (Breiman, Friedman, Olshen and Stone, 1984).

It is grown best first by entropy, and pruned by weakest link. A missing value is NaN, and each
split sends those to its better side.
"""

import heapq
import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from partita.algorithms.run import RunContext
from partita.arrays import Floats, Ints

BIN_COUNT = 64  # Columns are compared in this many bins. The best one is then searched exactly.
MAX_LEVEL_ORDERS = 4
MIN_LEAF_GAIN = 0.005  # The fraction of the weight that a further leaf must classify correctly.
GROWTH_FACTOR = 4  # The leaf count before pruning, over the largest after it.
# A threshold is rounded if that keeps this fraction of its gain and moves it little.
MIN_ROUNDED_GAIN = 0.995
MAX_ROUNDING_SHIFT = 0.05  # As a fraction of the range of the middle half of the values.

type Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Split:
    column: int
    is_missing_left: bool
    threshold: float = math.inf  # For an ordered column: values up to it go left.
    left_levels: Mask | None = None  # For a nominal column: whether each level goes left.

    def find_left_rows(self, values: Floats) -> Mask:
        is_missing = np.isnan(values)
        if self.left_levels is None:
            return (values <= self.threshold) | (is_missing & self.is_missing_left)
        is_left = np.append(self.left_levels, self.is_missing_left)
        return is_left[np.where(is_missing, -1, values).astype(np.intp)]


type Path = tuple[tuple[Split, bool], ...]  # From the root: each split, and whether it goes left.


@dataclass(eq=False)
class Node:
    class_weights: Floats  # (k,), of the training rows.
    split: Split | None = None
    children: tuple[Node, ...] = ()  # The left and the right.

    @property
    def label(self) -> int:
        return int(self.class_weights.argmax())

    def iter_nodes(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.iter_nodes()

    def partition_rows(
        self, rows: Ints, get_column: Callable[[int], Floats], path: Path = ()
    ) -> Iterator[tuple[Node, Path, Ints]]:
        """Yield each leaf with its path and those of `rows` that reach it."""
        if self.split is None:
            yield self, path, rows
            return
        is_left = self.split.find_left_rows(get_column(self.split.column)[rows])
        for child, side in zip(self.children, (True, False), strict=True):
            child_path = (*path, (self.split, side))
            yield from child.partition_rows(rows[is_left == side], get_column, child_path)


def fit_tree(
    X: Floats, level_counts: Ints, y: Ints, weights: Floats, max_leaf_count: int, run: RunContext
) -> Node:
    """Predict the classes y (n,) from X (n, d).

    `level_counts` (d,) is 0 for an ordered column. Any other column holds level indices.
    """
    splitter, class_count = _Splitter(X, level_counts, y, weights), int(y.max()) + 1
    root = Node(np.bincount(y, weights, class_count))
    # At least two rows' weight, so that no leaf exists for the sake of one row.
    min_gain = max(MIN_LEAF_GAIN, 1.5 / len(y)) * float(weights.sum())
    queue: list[tuple[float, int, Node, Split, Ints]] = []
    counter = itertools.count()

    def enqueue_node(node: Node, rows: Ints) -> None:
        errors = np.where(np.arange(class_count) == node.label, 0, node.class_weights)
        hides_class = (errors > root.class_weights / 2).any()
        if errors.sum() >= min_gain or hides_class:
            run.raise_if_cancelled()
            if best := splitter.find_best_split(rows):
                heapq.heappush(queue, (-best[0], next(counter), node, best[1], rows))

    enqueue_node(root, np.arange(len(y)))
    for _ in range(GROWTH_FACTOR * max_leaf_count):
        if not queue:
            break
        _, _, node, split, rows = heapq.heappop(queue)
        node.split, is_left = split, split.find_left_rows(X[rows, split.column])
        for child_rows in rows[is_left], rows[~is_left]:
            child = Node(np.bincount(y[child_rows], weights[child_rows], class_count))
            node.children += (child,)
            enqueue_node(child, child_rows)
    _prune_tree(root, min_gain, max_leaf_count)
    return root


def _prune_tree(root: Node, min_gain: float, max_leaf_count: int) -> None:
    """Collapse the subtrees that gain least per leaf. A class that a leaf isolates keeps a leaf."""

    def list_links(node: Node) -> tuple[Floats, int, list[tuple[bool, float, Node]]]:
        """Return the correct weight by class, the leaf count, and each subtree's pruning key."""
        correct = np.where(np.arange(len(node.class_weights)) == node.label, node.class_weights, 0)
        if not node.children:
            return correct, 1, []
        left, right = map(list_links, node.children)
        subtree_correct, leaf_count = left[0] + right[0], left[1] + right[1]
        gains = subtree_correct - correct
        isolates_class = bool((gains > root.class_weights / 2).any())
        link = isolates_class, float(gains.sum()) / (leaf_count - 1), node
        return subtree_correct, leaf_count, [*left[2], *right[2], link]

    while root.children:
        _, leaf_count, links = list_links(root)
        isolates_class, gain, node = min(links, key=lambda link: link[:2])
        if leaf_count <= max_leaf_count and (isolates_class or gain >= min_gain):
            return
        node.split, node.children = None, ()


class _Splitter:
    def __init__(self, X: Floats, level_counts: Ints, y: Ints, weights: Floats) -> None:
        self._X, self._level_counts, self._y, self._weights = X, level_counts, y, weights
        self._level_bins: dict[int, Ints] = {}
        self._bins = np.empty(X.shape, np.int32)  # A missing value is in the bin BIN_COUNT.
        for column, values in enumerate(X.T):
            is_observed = ~np.isnan(values)
            self._bins[:, column] = BIN_COUNT
            self._bins[is_observed, column] = self._assign_bins(column, values[is_observed])

    def _assign_bins(self, column: int, values: Floats) -> Ints:
        if level_count := self._level_counts[column]:  # The rarest levels share the last bin.
            levels = values.astype(np.intp)
            order = np.argsort(-np.bincount(levels, minlength=level_count), kind="stable")
            self._level_bins[column] = np.minimum(np.argsort(order), BIN_COUNT - 1)
            return self._level_bins[column][levels]
        unique, ranks = np.unique(values, return_inverse=True)
        return ranks * BIN_COUNT // max(len(unique), BIN_COUNT)

    def find_best_split(self, rows: Ints) -> tuple[float, Split] | None:
        """Return the gain in weight times entropy, and the split; None if no split gains."""
        classes, y = np.unique(self._y[rows], return_inverse=True)
        weights, shape = self._weights[rows], (BIN_COUNT + 1, len(classes))
        counts = np.stack(
            [_count_classes(bins, y, weights, shape) for bins in self._bins[rows].T]
        )  # (d, bins, classes)
        orders = np.where(
            self._level_counts[:, None, None] > 0,
            _order_levels(counts),
            _order_values(BIN_COUNT)[np.arange(min(len(classes), MAX_LEVEL_ORDERS)) % 2],
        )
        gains = _compute_gains(counts[np.arange(len(counts))[:, None, None], orders])
        column, order, last = map(int, np.unravel_index(gains.argmax(), gains.shape))
        if self._level_counts[column]:
            gain = gains[column, order, last]
            is_left = np.isin(np.arange(BIN_COUNT + 1), orders[column, order, : last + 1])
            bin_weights = counts[column].sum(axis=1)
            is_left[bin_weights == 0] = 2 * bin_weights[is_left].sum() >= weights.sum()
            split = Split(column, bool(is_left[-1]), left_levels=is_left[self._level_bins[column]])
        else:
            gain, split = _find_threshold(column, self._X[rows, column], y, weights)
        return (gain * weights.sum(), split) if gain > 0 else None


def _count_classes(bins: Ints, y: Ints, weights: Floats, shape: tuple[int, int]) -> Floats:
    return np.bincount(bins * shape[1] + y, weights, math.prod(shape)).reshape(shape)


def _order_values(bin_count: int) -> Ints:
    """Return the bins in increasing order, with the missing values' bin last and then first."""
    bins = np.arange(bin_count + 1)
    return np.stack([bins, np.roll(bins, 1)])


def _order_levels(counts: Floats) -> Ints:
    """Sort the bins of counts (d, bins, classes) by their fraction of each large class.

    With two classes, a prefix of such an order is the best subset of the levels.
    """
    largest = np.argsort(-counts[0].sum(axis=0), kind="stable")[:MAX_LEVEL_ORDERS]
    fractions = counts[..., largest] / np.maximum(counts.sum(axis=2, keepdims=True), 1e-300)
    return np.argsort(-fractions.transpose(0, 2, 1), kind="stable")


def _compute_gains(counts: Floats) -> Floats:
    """Return the drop in entropy from a split after each bin of counts (..., bins, classes)."""

    def compute_cost(fractions: Floats) -> Floats:
        totals = fractions.sum(axis=-1)
        return np.asarray(xlogy(totals, totals) - xlogy(fractions, fractions).sum(axis=-1))

    left = counts.cumsum(axis=-2)
    left /= left[..., -1:, :].sum(axis=-1, keepdims=True)
    total = left[..., -1:, :]
    gains = compute_cost(total) - compute_cost(left) - compute_cost(total - left)
    return gains.round(12)  # So that the first of equal splits wins, whatever the rounding error.


def _find_threshold(column: int, values: Floats, y: Ints, weights: Floats) -> tuple[float, Split]:
    """Return the best split of an ordered column, at the roundest threshold that is as good."""
    is_missing = np.isnan(values)
    unique, ranks = np.unique(values, return_inverse=True)  # One NaN, last, stands for them all.
    unique = unique[~np.isnan(unique)]
    counts = _count_classes(ranks, y, weights, (len(unique) + 1, int(y.max()) + 1))
    gains = _compute_gains(counts[_order_values(len(unique))[: 1 + is_missing.any()]])
    order, last = map(int, np.unravel_index(gains.argmax(), gains.shape))
    gain, left_count = float(gains[order, last]), last + 1 - order
    if left_count in (0, len(unique)) or gain <= 0:
        return gain, Split(column, False)  # It separates the missing values from all others.

    low, high = unique[left_count - 1 : left_count + 1].tolist()
    middle, threshold = low / 2 + high / 2, low
    lower_quartile, upper_quartile = unique[[len(unique) // 4, 3 * len(unique) // 4]].tolist()
    max_shift = max(high / 4 - low / 4, MAX_ROUNDING_SHIFT * (upper_quartile - lower_quartile))
    for rounded in (0.0, *(float(f"{middle:.{digits}g}") for digits in range(1, 18))):
        count = int(np.searchsorted(unique, rounded, "right"))
        is_near = abs(rounded - middle) <= max_shift and 0 < count < len(unique)
        if is_near and gains[order, count - 1 + order] >= MIN_ROUNDED_GAIN * gain:
            threshold = rounded
            break
    if (unique == np.floor(unique)).all():
        threshold = float(math.floor(threshold))
    is_left_heavier = 2 * weights[values <= threshold].sum() >= weights.sum()
    return gain, Split(column, bool(order if is_missing.any() else is_left_heavier), threshold)
