"""Prune a density's cluster tree (Hartigan, 1975): separate significant modes from noise.

A z-score here is a density estimate on a scale where its standard error is about 1. A mode's
prominence is the mean z-score of its rows minus that of the saddle where it joins another mode.
The constants were set by simulation, and give no stated error rate.
"""

import numpy as np

from partita.algorithms.kernel import kernel
from partita.algorithms.run import RunContext
from partita.algorithms.sampling import sample_uniform_rows
from partita.algorithms.spatial.neighbours import WEIGHT_TOLERANCE_FACTOR
from partita.algorithms.spatial.unique_row_index import UniqueRowIndex
from partita.algorithms.tree import Tree
from partita.arrays import Floats, Ints

# A merge attaches a group below the minimum size, or joins two modes without or with prominence.
SMALL_GROUP, INSIGNIFICANT, SIGNIFICANT = range(3)
DIMENSION_SAMPLE_SIZE = 500
MIN_SLOPE_HEIGHT = 4.0  # Noise on a flat density rarely puts a peak this far above a saddle.
# At this (weight at the saddle's level) / (mode's weight), the threshold is not reduced.
PLATEAU_WEIGHT_RATIO = 16.0
MIN_REDUCED_PROMINENCE = 0.2


def estimate_intrinsic_dimension(
    unique: UniqueRowIndex, neighbour_count: float, run: RunContext
) -> float:
    """Estimate the dimension, from 1 to d, from how the radius grows with the neighbour count."""
    outer_count = min(int(np.clip(neighbour_count, 8, 200)), unique.n - 1)
    if outer_count < 4:
        return 1.0
    index, inner_count = unique.index, outer_count // 4
    index.set_constraints(0.0, np.arange(unique.n))
    sample = np.arange(0, unique.n, unique.n // DIMENSION_SAMPLE_SIZE + 1)
    costs = index.find_neighbours(sample, outer_count, run)[0]
    radii = index.convert_to_distances(costs)[:, [-inner_count, 0]]
    log_ratio = np.median(np.diff(np.log(np.maximum(radii, np.finfo(float).tiny))))
    exponent = log_ratio / np.log(outer_count / inner_count)
    return 1 / float(np.clip(exponent, 1 / index.space.points.shape[1], 1))


def estimate_curvilinearity(
    unique: UniqueRowIndex, run: RunContext, *, subsample: bool = False
) -> float:
    """Return 1 for rows that lie along curves, falling to 0 for an intrinsic dimension of 2.

    `subsample` measures at a larger scale, where a narrow band also counts as a curve.
    """
    if subsample and unique.n > 2 * DIMENSION_SAMPLE_SIZE:
        sample = sample_uniform_rows(unique.n, 2 * DIMENSION_SAMPLE_SIZE, run.make_rng("coarse"))
        unique = UniqueRowIndex.build(unique.index.space.take(sample), np.ones(len(sample)), run)
    dimension = estimate_intrinsic_dimension(unique, min(48, unique.n / 8), run)
    return float(np.interp(dimension, [1.6, 1.9], [1, 0]))


def compute_default_prominence(row_count: int, curvilinearity: float) -> float:
    """Return a prominence that sampling noise rarely reaches.

    It rises with `row_count`, as more spurious modes can occur, and with `curvilinearity`, as one
    sparse interval disconnects a curve but not a surface.
    """
    for_surfaces = np.clip(np.log2(row_count / 100) / 2, 0.5, 1.8)
    return round(float(for_surfaces + curvilinearity * (3.5 - for_surfaces)), 2)


def compute_prominence_reduction(prominence: float, curvilinearity: float) -> float:
    """Return `max_reduction` for `classify_merges`: 0 for curves, which noise cuts anywhere."""
    return max(prominence - MIN_REDUCED_PROMINENCE, 0.0) * (1 - curvilinearity)


def classify_merges(
    tree: Tree,
    weights: Floats,
    z_scores: Floats,
    saddle_z_scores: Floats,
    min_size: float,
    min_prominence: float,
    max_reduction: float = 0.0,
) -> Ints:
    """Classify each merge (n - 1,) as SMALL_GROUP, INSIGNIFICANT or SIGNIFICANT.

    `weights` and `z_scores` are per leaf (n,), and `saddle_z_scores` per merge. A merge is
    significant if both sides weigh `min_size` and the lower mode exceeds `min_prominence`.

    Spurious modes arise where the density is flat. So for a mode on the slope of a higher peak,
    the threshold is proportional to the square of the weight at the saddle's level, but is reduced
    by at most `max_reduction`.
    """
    level_weights = np.zeros(tree.n - 1)  # The weight within one standard error of each saddle.
    if max_reduction:
        order = np.argsort(z_scores)
        cumulative = np.append(0.0, weights[order].cumsum())
        low, high = z_scores[order].searchsorted([saddle_z_scores - 1, saddle_z_scores + 1])
        level_weights = cumulative[high] - cumulative[low]
    return _classify_merges(
        tree.children,
        tree.sum_subtrees(weights),
        tree.sum_subtrees(weights * z_scores),
        np.append(z_scores, np.zeros(tree.n - 1)),
        saddle_z_scores,
        level_weights,
        min_size * WEIGHT_TOLERANCE_FACTOR,
        min_prominence,
        max_reduction,
    )


@kernel
def _classify_merges(
    children: Ints,
    node_weights: Floats,
    z_sums: Floats,
    peaks: Floats,
    saddles: Floats,
    level_weights: Floats,
    min_size: float,
    min_prominence: float,
    max_reduction: float,
) -> Ints:
    """The loop of `classify_merges`. It fills `peaks`, each node's maximum z-score, bottom-up.

    `node_weights`, `z_sums` and `peaks` are (2n - 1,); `saddles` and `level_weights` (n - 1,).
    """
    classes = np.full(len(children), SMALL_GROUP, np.int64)
    is_multimodal = np.zeros(len(peaks), np.int64)  # Whether a node contains a significant merge.
    for merge in range(len(children)):
        node, low, high = len(children) + 1 + merge, children[merge, 0], children[merge, 1]
        if (is_multimodal[low], peaks[low]) > (is_multimodal[high], peaks[high]):
            low, high = high, low
        if min(node_weights[low], node_weights[high]) >= min_size:
            threshold = min_prominence
            if peaks[high] > saddles[merge] + MIN_SLOPE_HEIGHT:
                flatness = min(level_weights[merge] / node_weights[low] / PLATEAU_WEIGHT_RATIO, 1.0)
                threshold = max(min_prominence - max_reduction, min_prominence * flatness**2)
            is_prominent = z_sums[low] / node_weights[low] > saddles[merge] + threshold
            classes[merge] = SIGNIFICANT if is_multimodal[low] or is_prominent else INSIGNIFICANT
        peaks[node] = max(peaks[low], peaks[high])
        is_multimodal[node] = is_multimodal[high] or classes[merge] == SIGNIFICANT
    return classes
