"""Gaussian kernel density estimation, and the choice of its bandwidths (Silverman, 1986).

Coordinates are in units of the bandwidth unless a function takes or returns bandwidths.
"""

import numpy as np

from partita.algorithms.distances import MetricSpace
from partita.algorithms.kernel import kernel
from partita.algorithms.run import RunContext
from partita.algorithms.spatial.neighbours import find_nearest_neighbours
from partita.algorithms.spatial.unique_row_index import UniqueRowIndex
from partita.arrays import Floats

# A term whose squared distance exceeds the nearest row's by this is omitted: it is 2e-8 as large.
TRUNCATION = 36.0
QUERIES_PER_TASK = 256
VALIDATION_ROWS = 400


def compute_log_kernel_sums(
    X: Floats, weights: Floats, queries: Floats, run: RunContext, *, leave_one_out: bool = False
) -> Floats:
    """Return log Σ w exp(-|x - q|² / 2) over the rows of X (n, d), for each of `queries` (m, d).

    With `leave_one_out`, the rows are unique, and each query is a row that omits its own term.
    It is fastest if consecutive queries are close in space.
    """
    if not len(queries):
        return np.empty(0)
    nearest_squares = find_nearest_neighbours(X, queries, 1 + leave_one_out, run)[0][:, -1] ** 2
    sums = np.zeros(len(queries))
    columns = np.ascontiguousarray(X.T)
    excluded_square = 0.0 if leave_one_out else -1.0

    def sum_block(start: int, stop: int) -> None:
        block, shifts, out = queries[start:stop], nearest_squares[start:stop], sums[start:stop]
        to_box = columns - columns.clip(block.min(axis=0)[:, None], block.max(axis=0)[:, None])
        max_square = 1.001 * shifts.max() + TRUNCATION
        in_range = np.flatnonzero(np.einsum("ij,ij->j", to_box, to_box) <= max_square)
        term_weights = weights[in_range]

        def add_tile(row: int, column: int, tile: Floats) -> None:
            _add_kernel_terms(tile, shifts[row:], term_weights[column:], excluded_square, out[row:])

        sources = MetricSpace(X.take(in_range, axis=0), "sqeuclidean")
        MetricSpace(block, "sqeuclidean").visit_tiles(sources, add_tile, run)

    run.map_blocks(sum_block, len(queries), QUERIES_PER_TASK)
    return np.log(np.maximum(sums, np.finfo(float).tiny)) - nearest_squares / 2


@kernel
def _add_kernel_terms(
    tile: Floats, shifts: Floats, weights: Floats, excluded_square: float, sums: Floats
) -> None:
    """Add Σ w exp(-(s - shift) / 2) to `sums` (a,), over squared distances s in `tile` (a, b).

    Terms with s <= `excluded_square` are omitted. exp(x) is computed as the Taylor polynomial of
    exp(x / 64), squared six times, because that vectorises.
    """
    for i in range(len(tile)):
        total, shift = 0.0, shifts[i]
        for j in range(tile.shape[1]):
            excess = tile[i, j] - shift
            x = max(excess, 0.0) / -128
            value = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x / 720)))))
            for _ in range(6):
                value *= value
            is_included = (excess < TRUNCATION) & (tile[i, j] > excluded_square)
            total += value * weights[j] if is_included else 0.0
        sums[i] += total


def estimate_bandwidths(X: Floats, weights: Floats, run: RunContext) -> Floats:
    """Return bandwidths (d,) for X (n, d): a multiple of the normal reference rule's."""
    reference = _compute_normal_reference_bandwidths(X, weights)
    reference[reference == 0] = 1.0  # A constant column accepts any bandwidth.
    unique = UniqueRowIndex.build(MetricSpace((X - X[0]) / reference), weights, run)
    if unique.n == 1:
        return reference
    multiplier = _select_multiplier(LeaveOneOutDensity(unique, run))
    # A kernel much narrower than a column's rounding step would make each value a mode.
    steps = [np.diff(np.unique(column)) for column in X.T]
    min_bandwidths = [0.6 * step.min() if len(step) > 2 else 0 for step in steps]
    return np.maximum(multiplier * reference, min_bandwidths)


def _compute_normal_reference_bandwidths(X: Floats, weights: Floats) -> Floats:
    """Return the bandwidths (d,) that are optimal for a Gaussian, after winsorising outliers."""
    total, d = weights.sum(), X.shape[1]
    low, high = np.quantile(X, [0.05, 0.95], axis=0, weights=weights, method="inverted_cdf")
    margin = np.where(high > low, 2 * (high - low), np.inf)
    deviations = X.clip(low - margin, high + margin) - low
    deviations -= weights @ deviations / total
    variances = weights @ deviations**2 / (total - 1 if total >= 2 else total)
    return np.asarray(np.sqrt(variances) * (4 / ((d + 2) * total)) ** (1 / (d + 4)))


class LeaveOneOutDensity:
    """Leave-one-out density estimates at a strided sample of the unique rows."""

    def __init__(self, unique: UniqueRowIndex, run: RunContext) -> None:
        self.X, self.weights, self._run = unique.index.space.points, unique.weights, run
        self._sample = np.arange(0, unique.n, unique.n // VALIDATION_ROWS + 1)

    def _compute_log_sums(self, bandwidth: float, power: int = 1) -> Floats:
        """Return the log of the sum of the kernel's `power`-th powers at each sampled row."""
        X = self.X * (np.sqrt(power) / bandwidth)
        queries = X[self._sample]
        return compute_log_kernel_sums(X, self.weights, queries, self._run, leave_one_out=True)

    def compute_log_likelihood(self, bandwidth: float) -> float:
        """Return the mean log density up to a constant, with the lowest 2% winsorised."""
        log_sums = self._compute_log_sums(bandwidth)
        log_sums = np.maximum(log_sums, np.quantile(log_sums, 0.02))
        log_densities = log_sums - self.X.shape[1] * np.log(bandwidth)
        return float(np.average(log_densities, weights=self.weights[self._sample]))

    def compute_effective_sample(self, bandwidth: float) -> tuple[float, float]:
        """Return the median effective sample size of an estimate, and the log of one row's term."""
        log_sums = self._compute_log_sums(bandwidth)
        log_squares = self._compute_log_sums(bandwidth, power=2)
        effective_size = np.exp(np.median(2 * log_sums - log_squares))
        return float(effective_size), float(np.median(log_squares - log_sums))


def _select_multiplier(density: LeaveOneOutDensity) -> float:
    """Return the multiplier of the normal reference bandwidths: by default pdfCluster's.

    It is lowered if cross-validation prefers less than half of it, as for curves, and raised if
    the effective sample size is too small, as in high dimensions.
    """
    default = 0.75 if density.X.shape[1] <= 6 else 1.0
    best, best_score = default, density.compute_log_likelihood(default)
    while (
        best > default / 50 and (score := density.compute_log_likelihood(0.8 * best)) > best_score
    ):
        best, best_score = 0.8 * best, score
    multiplier = min(default, 2 * best)
    min_effective_size = min(8.0, np.sqrt(density.weights.sum()) / 3)
    for _ in range(20):
        if density.compute_effective_sample(multiplier)[0] >= min_effective_size:
            break
        multiplier *= 1.1
    return multiplier
