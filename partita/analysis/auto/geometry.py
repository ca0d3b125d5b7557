"""One embedding of the sample, with the neighbour graph and density modes that candidates share."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from partita.algorithms.density.hdbscan import build_reachability_edges
from partita.algorithms.disjoint_sets import Parents, find_root, make_disjoint_sets, union_roots
from partita.algorithms.distances import MetricSpace
from partita.algorithms.kernel import compact_kernel
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.neighbours import find_nearest_neighbours
from partita.algorithms.spatial.unique_row_index import UniqueRowIndex
from partita.analysis.auto.marginals import spread_ties
from partita.analysis.auto.sample import Sample
from partita.analysis.auto.views import View
from partita.arrays import Floats, Ints

MAX_DIMENSION = 16  # Principal components that are kept.
NEIGHBOUR_COUNT = 10
WIDE_NEIGHBOUR_COUNT = 30  # Enough to reach across a chance gap in a thin curve.
SILHOUETTE_ROWS = 400
MAX_VALLEY_COUNT = 200


@dataclass(frozen=True)
class Geometry:
    points: Floats  # (n, d): principal components, with a mean variance of 1.
    neighbours: Ints  # (n, m): nearest first, without the point itself.
    outer_neighbours: Ints  # (n, m'): every third of the next nearest, up to WIDE_NEIGHBOUR_COUNT.
    log_densities: Floats  # (n,): up to a constant.
    dimension: float  # The intrinsic dimension (Levina and Bickel, 2004).
    distances: NDArray[np.float32]  # Between the first SILHOUETTE_ROWS points.
    valley_peaks: Ints  # (v, 2): the densest point on each side of each density valley.
    valley_scores: Floats  # (v,): descending. Depth times the root of the smaller side's size.
    valley_depths: Floats  # (v,): the log density ratio of the sparser side to the valley.
    valley_widths: Floats  # (v,): the log length of the edge that crosses it.

    @classmethod
    def from_points(cls, points: Floats, run: RunContext) -> Self:
        n = len(points)
        count = max(min(NEIGHBOUR_COUNT, n // 4), 1)
        wide_count = max(min(WIDE_NEIGHBOUR_COUNT, n // 4), count)
        distances, neighbours = find_nearest_neighbours(points, points, wide_count + 1, run)
        log_radii = np.log(np.maximum(distances[:, 1 : count + 1], 1e-9))
        dimension = 1 / max(float((log_radii[:, -1:] - log_radii).mean()), 1 / points.shape[1])
        # The exponent is capped because a radius in many dimensions is a noisy density estimate.
        exponent = min(dimension, 4)
        log_densities = -exponent * log_radii[:, count // 2 :].mean(axis=1)
        log_densities = (log_densities + log_densities[neighbours[:, :4]].mean(axis=1)) / 2

        index = UniqueRowIndex.build(MetricSpace(points), np.ones(n), run)
        edges, cores = build_reachability_edges(index, min(count + 1, 8), run)
        a, b, lengths = edges.sort_by_length()
        log_cores, log_lengths = (exponent * np.log(np.maximum(x, 1e-9)) for x in (cores, lengths))
        peaks, depths, sizes = _find_valleys(a, b, log_lengths, log_cores)
        depths = np.clip(depths, 0, 6)
        scores = depths * np.sqrt(sizes)
        order = np.argsort(-scores)
        order = order[sizes[order] >= min(count, 4)][:MAX_VALLEY_COUNT]
        head = points[:SILHOUETTE_ROWS]
        return cls(
            points,
            np.ascontiguousarray(neighbours[:, 1 : count + 1]),
            np.ascontiguousarray(neighbours[:, wide_count : count - 1 : -3]),
            log_densities,
            dimension,
            cdist(head, head).astype(np.float32),
            index.rows[peaks[order]],
            scores[order],
            depths[order],
            log_lengths[order] / exponent,
        )


def encode_columns(sample: Sample, view: View) -> Floats:
    """Return the screened columns as numbers (n, d), with ties spread and outliers clipped."""
    rng, numbers = np.random.default_rng(0), sample.get_numbers(view)
    low, high = np.quantile(numbers, [0.02, 0.98], axis=0)
    margins = np.where(low < high, 3 * (high - low), np.inf)
    numbers = np.clip(numbers, low - margins, high + margins)
    blocks = [spread_ties(values, rng)[:, None] for values in numbers.T]
    numeric_variance = np.mean([block.var() for block in blocks]) if blocks else 1.0
    for column in sample.get_column_indices(sample.columns.categories):
        block = encode_category(sample.table.X[:, column], sample.table.columns[column].type)
        block += rng.uniform(-0.5, 0.5, block.shape) / np.sqrt(block.shape[1])
        blocks.append(block * np.sqrt(numeric_variance / block.var(axis=0).sum()))
    return np.hstack(blocks)


def encode_category(codes: Floats, column_type: str) -> Floats:
    """Return one column of ranks, or one indicator per nominal level. Missing values get means."""
    is_missing = np.isnan(codes)
    levels = np.unique(codes[~is_missing])
    is_nominal = column_type == "nominal" and len(levels) > 2
    block = (codes[:, None] == levels) * 1.0 if is_nominal else codes[:, None].copy()
    block[is_missing] = block[~is_missing].mean(axis=0) if len(levels) else 0.0
    return block


def project_points(X: Floats, max_dimension: int = MAX_DIMENSION) -> Floats:
    """Return the leading principal components of X, scaled to a mean variance of 1."""
    X = X - X.mean(axis=0)
    X /= max(float(np.abs(X).max()), 1e-300)
    n, d = X.shape
    variances, axes = np.linalg.eigh(X.T @ X if d <= n else X @ X.T)
    count = max(min(max_dimension, int((variances > 1e-10 * variances[-1]).sum())), 1)
    variances, axes = variances[::-1][:count], axes[:, ::-1][:, :count]
    points = X @ axes if d <= n else axes * np.sqrt(variances)
    return np.ascontiguousarray(points / np.sqrt(max(variances.mean() / n, 1e-300)))


def _find_valleys(
    a: Ints, b: Ints, log_lengths: Floats, log_cores: Floats
) -> tuple[Ints, Floats, Floats]:
    """Describe the two sets that each edge (a, b) of a spanning tree joins, shortest first.

    Returns their densest points, the smaller of their depths, and the smaller of their sizes.
    """
    n = len(log_cores)
    peaks, mean_cores, sizes = np.empty((len(a), 2), np.int64), np.empty(len(a)), np.empty(len(a))
    _merge_sets(
        a, b, log_cores, make_disjoint_sets(n), np.arange(n), log_cores.copy(),
        peaks, mean_cores, sizes,
    )  # fmt: skip
    return peaks, log_lengths - mean_cores, sizes


@compact_kernel
def _merge_sets(
    a: Ints, b: Ints, log_cores: Floats, parents: Parents, set_peaks: Ints, core_sums: Floats,
    peaks: Ints, mean_cores: Floats, sizes: Floats,
) -> None:  # fmt: skip
    """The loop of `_find_valleys`. It updates three arrays by set, and fills three by edge."""
    for edge in range(len(a)):
        left, right = find_root(parents, a[edge]), find_root(parents, b[edge])
        left_size, right_size = -parents[left], -parents[right]
        left_peak, right_peak = set_peaks[left], set_peaks[right]
        peaks[edge, 0], peaks[edge, 1] = left_peak, right_peak
        mean_cores[edge] = max(core_sums[left] / left_size, core_sums[right] / right_size)
        sizes[edge] = min(left_size, right_size)
        root = union_roots(parents, left, right)
        core_sums[root] = core_sums[left] + core_sums[right]
        set_peaks[root] = left_peak if log_cores[left_peak] < log_cores[right_peak] else right_peak
