"""The cophenetic correlation (Sokal and Rohlf, 1962), without storing a distance matrix."""

import numpy as np

from partita.algorithms.distances import MetricSpace
from partita.algorithms.kernel import kernel
from partita.algorithms.run import RunContext
from partita.algorithms.tree import Tree
from partita.arrays import Floats, Ints


def compute_cophenetic_correlation(
    tree: Tree, space: MetricSpace, leaves: Ints, run: RunContext
) -> float | None:
    """Return Pearson's r between the distances and the merge heights of all pairs of `leaves`.

    Returns None if either is constant.
    """
    if len(leaves) < 3:
        return None
    leaves = leaves[np.argsort(tree.leaf_offsets[leaves])]
    offsets, sample = tree.leaf_offsets[leaves], space.take(leaves)
    # The lowest common ancestor of two leaves is the last merge between them in the leaf order.
    merges = np.maximum.reduceat(np.append(tree.adjacent_leaf_merges, 0), offsets)[:-1]
    # Merge i joins the leaves in range(starts[i], i + 1) with those in range(i + 1, stops[i]).
    merge_offsets = tree.leaf_offsets[tree.n + merges]
    starts = np.searchsorted(offsets, merge_offsets)
    stops = np.searchsorted(offsets, merge_offsets + tree.sizes[tree.n + merges])
    # Shifting each variable by one of its values keeps the sums exact if it is nearly constant.
    heights = tree.heights[merges] - tree.heights[merges.max()]
    first, last = sample.take(np.array([0])), sample.take(np.array([-1]))
    shift = float(first.compute_distances(last, run)[0, 0])
    sums = np.zeros((3, len(leaves)))

    def accumulate_tile(row: int, column: int, tile: Floats) -> None:
        _accumulate_moments(tile, row, column, shift, stops, heights, np.empty(len(leaves)), sums)

    sample.visit_tiles(sample, accumulate_tile, run, upper=True)
    boundaries, pair_count = np.arange(1, len(leaves)), len(leaves) * (len(leaves) - 1) / 2
    height_sums = (boundaries - starts) * (stops - boundaries) * heights
    y, yy = height_sums.sum() / pair_count, height_sums @ heights / pair_count
    x, xx, xy = sums.sum(axis=1) / pair_count
    deviations = np.sqrt(np.maximum([xx - x * x, yy - y * y], 0))
    if (deviations <= 1e-12 * np.array([shift, tree.heights.max()])).any():
        return None
    return float(np.clip((xy - x * y) / deviations[0] / deviations[1], -1, 1))


@kernel
def _accumulate_moments(
    tile: Floats,
    row: int,
    column: int,
    shift: float,
    stops: Ints,
    heights: Floats,
    pair_heights: Floats,
    sums: Floats,
) -> None:
    """Add x, x² and xy to `sums` (3, m) for the pairs above the diagonal in `tile`.

    x is the distance minus `shift`, and y is the merge height. Leaf i joins the leaves in
    range(i + 1, stops[i]) at `heights[i]`, and later ones where leaf stops[i] - 1 joins them. So,
    from the last leaf to the first, only that range of the scratch `pair_heights` (m,) changes.
    """
    stop_column = column + tile.shape[1]
    last_leaf = min(row + len(tile), stop_column - 1) - 1
    for leaf in range(last_leaf, row - 1, -1):
        merge = leaf
        while merge == leaf or (leaf == last_leaf and merge + 1 < stop_column):
            height = heights[merge]
            for j in range(max(merge + 1, column), min(stops[merge], stop_column)):
                pair_heights[np.uint64(j)] = height
            merge = stops[merge] - 1
        sx = sxx = sxy = 0.0
        for j in range(max(leaf + 1, column), stop_column):
            x = tile[np.uint64(leaf - row), np.uint64(j - column)] - shift
            sx, sxx, sxy = sx + x, sxx + x * x, sxy + x * pair_heights[np.uint64(j)]
        sums[0, leaf] += sx
        sums[1, leaf] += sxx
        sums[2, leaf] += sxy
