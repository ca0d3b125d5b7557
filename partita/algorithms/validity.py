"""Internal validity indices. A row of weight w counts w times; a negative label is excluded.

Rousseeuw (1987) for the silhouette; Calinski and Harabasz (1974); Davies and Bouldin (1979).
An undefined measure is NaN.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from partita.algorithms.distances.space import MIN_TASK_ROWS, MetricSpace
from partita.algorithms.kernel import kernel
from partita.algorithms.run import RunContext
from partita.arrays import Floats, Ints, Labels

BLOCK_ROWS = 1 << 16
MAX_BLOCK_ENTRIES = 1 << 20

type RowTransform = Callable[[Floats], Floats]  # Applied by block, so that X is never copied whole.


@dataclass(frozen=True)
class SumsOfSquares:
    """Sums of squares over `sizes.sum()` rows; `sizes` omits empty clusters."""

    sizes: Floats
    within: float
    total: float

    def scale(self, square_factor: float, size_factor: float = 1.0) -> SumsOfSquares:
        """Multiply the squared distances by `square_factor`, and the weights by `size_factor`."""
        factor = square_factor * size_factor
        return SumsOfSquares(size_factor * self.sizes, factor * self.within, factor * self.total)

    @property
    def r_squared(self) -> float:
        return 1 - self.within / self.total if self.total > 0 else np.nan

    @property
    def calinski_harabasz(self) -> float:
        n, k = float(self.sizes.sum()), len(self.sizes)
        if not (1 < k < n and self.within > 0):
            return np.nan
        return (self.total - self.within) / (k - 1) / (self.within / (n - k))

    def compute_bic(self, d: int) -> float:
        """Return the BIC of spherical Gaussians with one variance, under hard assignment."""
        n, k = self.sizes.sum(), len(self.sizes)
        if self.within <= 0:
            return np.nan
        deviance = n * d * (np.log(2 * np.pi * self.within / (n * d)) + 1)
        return float(2 * self.sizes @ np.log(self.sizes / n) - deviance - k * (d + 1) * np.log(n))


def compute_cluster_means(
    X: Floats,
    weights: Floats,
    labels: Labels,
    k: int,
    run: RunContext,
    transform: RowTransform = np.asarray,
) -> Floats:
    """Return the means (k, d) of the observed values; NaN where a cluster has none."""
    # Centring on a row avoids cancellation at large offsets.
    origin = transform(X[:1])[0].astype(float)
    origin[np.isnan(origin)] = 0.0

    def sum_block(start: int, stop: int) -> Floats:
        sums = np.zeros((2, k, X.shape[1]))
        _accumulate_rows(
            transform(X[start:stop]),
            weights[start:stop],
            labels[start:stop],
            origin,
            sums[0],
            sums[1],
        )
        return sums

    sums, counts = np.sum(run.map_blocks(sum_block, len(X), max(BLOCK_ROWS, 16 * k)), axis=0)
    means: Floats = origin + sums / np.where(counts > 0, counts, np.nan)
    return means


def compute_euclidean_scatter(
    X: Floats,
    weights: Floats,
    labels: Labels,
    k: int,
    run: RunContext,
    transform: RowTransform = np.asarray,
) -> tuple[SumsOfSquares, float]:
    """Return the sums of squares of complete rows X (n, d), and their Davies-Bouldin index."""
    means = compute_cluster_means(X, weights, labels, k, run, transform)

    def sum_block(start: int, stop: int) -> Floats:
        sums = np.zeros((3, k))
        _accumulate_deviations(
            transform(X[start:stop]), weights[start:stop], labels[start:stop], means, sums
        )
        return sums

    sizes, squares, distance_sums = np.sum(run.map_blocks(sum_block, len(X), BLOCK_ROWS), axis=0)
    is_nonempty = sizes > 0
    sizes, means = sizes[is_nonempty], means[is_nonempty] - means[is_nonempty][0]
    between = sizes @ ((means - sizes @ means / sizes.sum()) ** 2).sum(axis=1)
    sums_of_squares = SumsOfSquares(sizes, float(squares.sum()), float(squares.sum() + between))
    radii = distance_sums[is_nonempty] / sizes
    return sums_of_squares, _compute_davies_bouldin(lambda block: cdist(means[block], means), radii)


def _compute_davies_bouldin(get_separations: Callable[[slice], Floats], radii: Floats) -> float:
    """Compute the index from radii (k,) and blocks of rows of the centroids' distances (k, k)."""
    k, max_ratios = len(radii), []
    block_size = max(1, MAX_BLOCK_ENTRIES // k)
    for start in range(0, k, block_size):
        separations = get_separations(slice(start, start + block_size))
        np.fill_diagonal(separations[:, start:], np.inf)
        if k < 2 or not separations.all():
            return np.nan
        ratios = (radii[start : start + block_size, None] + radii) / separations
        max_ratios.append(ratios.max(axis=1))
    return float(np.concatenate(max_ratios).mean())


@dataclass(frozen=True)
class PairwiseMeasures:
    silhouettes: Floats  # (n,); NaN for an excluded row, and for all if undefined.
    silhouette: float
    pearson_gamma: float
    # Returns sums of squares (Anderson, 2001) and the Davies-Bouldin index from the squared
    # distances. For Euclidean ones, they are those of `compute_euclidean_scatter`.
    compute_scatter: Callable[[], tuple[SumsOfSquares, float]]


def compute_pairwise_measures(
    space: MetricSpace,
    weights: Floats,
    labels: Labels,
    run: RunContext,
    *,
    is_squared: bool = False,
) -> PairwiseMeasures:
    """Compute the indices that require all pairs of the n rows. Some label must be non-negative.

    `is_squared` means that a distance is already a square, as 1 - r is.
    """
    silhouettes = np.full(len(labels), np.nan)
    rows, own_cluster = _group_rows_by_cluster(labels)
    n, weights = len(rows), weights[rows]
    sizes = np.bincount(own_cluster, weights)
    sums, squares = _sum_distances_by_cluster(space.take(rows), weights, own_cluster, run)
    within_sums = sums[own_cluster, np.arange(n)]
    self_weights = np.minimum(weights, 1.0)  # A row of weight w has w - 1 duplicates.
    peer_weights = sizes[own_cluster] - self_weights
    total = weights.sum()
    all_squares = weights @ squares.sum(axis=0)
    compute_scatter = partial(
        _compute_pairwise_scatter, sums if is_squared else squares, weights, own_cluster
    )
    if len(sizes) < 2 or not peer_weights.any():
        return PairwiseMeasures(silhouettes, np.nan, np.nan, compute_scatter)

    with np.errstate(divide="ignore", invalid="ignore"):
        mean_distances = sums / sizes[:, None]
        mean_distances[own_cluster, np.arange(n)] = np.inf
        a, b = within_sums / peer_weights, mean_distances.min(axis=0)
        scales = np.maximum(a, b)
        silhouettes[rows] = widths = np.where(
            (peer_weights > 0) & (scales > 0), (b - a) / scales, 0.0
        )

        pair_count, within_pair_count = total**2 - weights @ self_weights, weights @ peer_weights
        mean, within_mean = (
            weights @ sums.sum(axis=0) / pair_count,
            weights @ within_sums / within_pair_count,
        )
        sd = np.sqrt(all_squares / pair_count - mean**2)
        gamma = (
            (mean - within_mean)
            / sd
            * np.sqrt(within_pair_count / (pair_count - within_pair_count))
        )
    return PairwiseMeasures(
        silhouettes,
        float(weights @ widths / total),
        float(gamma) if sd > 1e-7 * mean else np.nan,
        compute_scatter,
    )


def _group_rows_by_cluster(labels: Labels) -> tuple[Ints, Ints]:
    """Return the m clustered rows in order of cluster, and their clusters (m,), numbered from 0.

    Clusters are ordered by their first rows, so that no rounding error depends on the labels.
    """
    rows = np.flatnonzero(labels >= 0)
    first_rows = np.full(labels.max() + 1, len(labels))
    np.minimum.at(first_rows, labels[rows], rows)
    keys, rows = np.divmod(np.sort(first_rows[labels[rows]] * len(labels) + rows), len(labels))
    return rows, np.cumsum(keys == rows) - 1


def _sum_distances_by_cluster(
    space: MetricSpace, weights: Floats, clusters: Ints, run: RunContext
) -> Floats:
    """Return the sums (2, k, n) of the distances, and of their squares, from each cluster to a row.

    `clusters` (n,) is ascending. Each pair is computed once, and no matrix is stored.
    """
    space = space.precompute_distances(run) if space.is_slow else space
    starts = np.searchsorted(clusters, np.arange(clusters[-1] + 2))
    slots = clusters + np.arange(space.n) // MIN_TASK_ROWS  # No two threads share a slot.
    sums = np.zeros((2, slots[-1] + 1, space.n))

    def add_tile(row: int, column: int, tile: Floats) -> None:
        _accumulate_distances(tile, row, column, weights, clusters, starts, slots, *sums)

    space.visit_tiles(space, add_tile, run, upper=True)
    totals = sums.take(slots[starts[:-1]], axis=1)
    for row in range(MIN_TASK_ROWS, space.n, MIN_TASK_ROWS):
        if clusters[row] == clusters[row - 1]:
            totals[:, clusters[row]] += sums[:, slots[row]]
    return totals


def _compute_pairwise_scatter(
    squares: Floats, weights: Floats, labels: Ints
) -> tuple[SumsOfSquares, float]:
    """As `compute_euclidean_scatter`, from each cluster's summed squared distances (k, n) to rows.

    A row's mean squared distance to a cluster is that to its centroid plus the cluster's variance.
    """
    rows = np.arange(len(labels))
    sizes = np.bincount(labels, weights)
    mean_squares = np.array([np.bincount(labels, weights * each) for each in squares])
    mean_squares /= np.outer(sizes, sizes)
    variances = mean_squares.diagonal() / 2
    to_centroids = np.sqrt(np.maximum(squares[labels, rows] / sizes[labels] - variances[labels], 0))
    radii = np.bincount(labels, weights * to_centroids) / sizes
    separations = np.sqrt(np.maximum(mean_squares - variances - variances[:, None], 0))
    total = float(sizes @ mean_squares @ sizes / (2 * sizes.sum()))
    within = total if len(sizes) == 1 else float(sizes @ variances)
    davies_bouldin = _compute_davies_bouldin(lambda block: separations[block], radii)
    return SumsOfSquares(sizes, within, total), davies_bouldin


@kernel
def _accumulate_rows(
    X: Floats, weights: Floats, labels: Labels, origin: Floats, sums: Floats, counts: Floats
) -> None:
    """Add the rows of X (n, d), minus `origin`, to their clusters' sums and counts (k, d)."""
    for row in range(len(X)):
        cluster, weight = labels[row], weights[row]
        if cluster >= 0:
            for column in range(X.shape[1]):
                value = X[row, column] - origin[column]
                # Unconditional stores: masked ones are several times slower on some processors.
                sums[cluster, column] += weight * value if value == value else 0.0
                counts[cluster, column] += weight if value == value else 0.0


@kernel
def _accumulate_deviations(
    X: Floats, weights: Floats, labels: Labels, means: Floats, sums: Floats
) -> None:
    """Add each complete row's weight, squared distance and distance to its mean to sums (3, k)."""
    for row in range(len(X)):
        cluster, weight = labels[row], weights[row]
        if cluster >= 0:
            squared_distance = 0.0
            for column in range(X.shape[1]):
                deviation = X[row, column] - means[cluster, column]
                squared_distance += deviation * deviation
            sums[0, cluster] += weight
            sums[1, cluster] += weight * squared_distance
            sums[2, cluster] += weight * np.sqrt(squared_distance)


@kernel
def _accumulate_distances(
    tile: Floats,
    row: int,
    column: int,
    weights: Floats,
    clusters: Ints,
    starts: Ints,
    slots: Ints,
    sums: Floats,
    squares: Floats,
) -> None:
    """Add the pairs above the diagonal in `tile`, at (row, column), to `sums` and `squares`.

    Cluster c is the rows in range(starts[c], starts[c + 1]). Its sum for row j is spread over the
    entries [slots[i], j] of its rows i.
    """
    stop_column = column + tile.shape[1]
    for i in range(row, min(row + len(tile), stop_column - 1)):
        weight, slot, start = weights[i], np.uint64(slots[i]), max(i + 1, column)
        while start < stop_column:
            cluster = clusters[start]
            stop, total, square_total = min(starts[cluster + 1], stop_column), 0.0, 0.0
            for j in range(start, stop):
                other, distance = np.uint64(j), tile[np.uint64(i - row), np.uint64(j - column)]
                square = distance * distance
                sums[slot, other] += weight * distance
                squares[slot, other] += weight * square
                total += weights[other] * distance
                square_total += weights[other] * square
            other_slot, start = slots[max(starts[cluster], i)], stop
            sums[other_slot, i] += total
            squares[other_slot, i] += square_total
