"""Double k-means (Vichi, 2001): partition rows and columns to minimise the within-block squares.

With the partition of one axis fixed, that of the other is a k-means problem on profiles: the group
means, each scaled by the square root of its group's size. The two problems alternate.
"""

from dataclasses import dataclass

import numpy as np

from partita.algorithms.distances import MetricSpace
from partita.algorithms.multistart import run_multistart
from partita.algorithms.partition.cluster_sums import compute_cluster_sums
from partita.algorithms.partition.coreset import CoresetSampler, get_seeding_sample_size
from partita.algorithms.partition.initialisation import compute_partition_means
from partita.algorithms.partition.kmeans import KMeansObjective, fit_kmeans
from partita.algorithms.partition.objective import CentreSolution
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import DegenerateFit
from partita.algorithms.unique_rows import find_unique_rows
from partita.algorithms.validity import compute_pairwise_measures
from partita.arrays import Floats, Labels

MAX_DEFAULT_COLUMN_K = 8
MAX_SILHOUETTE_COLUMNS = 1000


@dataclass(frozen=True)
class BlockSolution(CentreSolution):
    """`centres` (k, d) repeats each block's mean for every column of the block."""

    column_labels: Labels  # (d,)


def fit_blocks(
    objective: KMeansObjective, k: int, column_k: int | None, n_starts: int, run: RunContext
) -> BlockSolution:
    """Compare `n_starts` starts on a coreset, and refine the best on all rows.

    If `column_k` is None, it is chosen by the silhouette of the columns.
    """
    coreset = CoresetSampler(objective, k, run).draw_coreset(4 * get_seeding_sample_size(k))
    try:
        kmeans_labels = _cluster_points(coreset.X, k, n_starts, run, coreset.weights)
    except DegenerateFit:  # The whole table may have more distinct rows.
        coreset = objective
        kmeans_labels = _cluster_points(coreset.X, k, n_starts, run, coreset.weights)
    X, weights = coreset.X, coreset.weights

    def profile_columns(labels: Labels) -> Floats:
        means = compute_partition_means(coreset, labels, k, run)
        return _compute_column_profiles(means, labels, weights)

    column_k = column_k or _choose_column_k(profile_columns(kmeans_labels), run)

    def optimise_start(start: int) -> BlockSolution:
        """Odd starts partition the columns first, and even starts the rows."""
        branch = run.branch("start", start)
        if start % 2:
            column_labels = _cluster_points(X.T * np.sqrt(weights), column_k, 1, branch)
            labels = _cluster_points(_compute_row_profiles(X, column_labels), k, 1, branch, weights)
        else:
            labels = _cluster_points(X, k, 1, branch, weights) if start else kmeans_labels
            start_count = 1 if start else n_starts
            column_labels = _cluster_points(profile_columns(labels), column_k, start_count, branch)
        centres = compute_partition_means(coreset, labels, k, branch)
        return _optimise_blocks(coreset, centres, column_labels, branch)

    try:
        best = run_multistart(run, n_starts, optimise_start, BlockSolution)
        if coreset is objective:
            return best
        return _optimise_blocks(objective, best.centres, best.column_labels, run)
    except DegenerateFit:
        raise DegenerateFit(
            f"The block means have too few distinct values for k = {k} and column_k = {column_k}. "
            "Change k or column_k."
        ) from None


def _cluster_points(
    points: Floats, k: int, n_starts: int, run: RunContext, weights: Floats | None = None
) -> Labels:
    """Return the k-means labels (m,) of `points` (m, p), which are unweighted by default."""
    weights = np.ones(len(points)) if weights is None else weights
    return fit_kmeans(points, weights, k, run, n_starts).labels


def _choose_column_k(profiles: Floats, run: RunContext) -> int:
    """Return the cluster count of highest silhouette for `profiles` (d, k); 1 if all are equal."""
    profiles = profiles[:: len(profiles) // MAX_SILHOUETTE_COLUMNS + 1]
    weights, space = np.ones(len(profiles)), MetricSpace(profiles)
    unique_count = len(find_unique_rows(profiles).rows)

    def compute_silhouette(column_k: int) -> float:
        labels = _cluster_points(profiles, column_k, 5, run)
        return compute_pairwise_measures(space, weights, labels, run).silhouette

    candidates = range(2, min(MAX_DEFAULT_COLUMN_K, unique_count, len(profiles) - 1) + 1)
    return max(candidates, key=compute_silhouette, default=unique_count)


def _optimise_blocks(
    objective: KMeansObjective, centres: Floats, column_labels: Labels, run: RunContext
) -> BlockSolution:
    """Alternate row and column k-means from `centres` (k, d) until `column_labels` (d,) repeat."""
    X, weights, max_iter = objective.X, objective.weights, objective.max_iter
    column_k = int(column_labels.max()) + 1
    iterations, converged = 0, False
    while not converged and iterations < max_iter:
        iterations += 1
        profiles = _compute_row_profiles(X, column_labels)
        row_problem = KMeansObjective(profiles, weights, max_iter, objective.is_approximate)
        labels = _optimise_labels(row_problem, _compute_row_profiles(centres, column_labels), run)
        centres = compute_cluster_sums(X, weights, labels, centres, run).compute_means()

        profiles = _compute_column_profiles(centres, labels, weights)
        column_problem = KMeansObjective(profiles, np.ones(len(profiles)), max_iter)
        column_centres = compute_partition_means(column_problem, column_labels, column_k, run)
        previous_labels = column_labels
        column_labels = _optimise_labels(column_problem, column_centres, run)
        converged = np.array_equal(previous_labels, column_labels)
    means = _compute_row_profiles(centres, column_labels) / np.sqrt(np.bincount(column_labels))
    centres = np.ascontiguousarray(means[:, column_labels])
    cost = compute_cluster_sums(X, weights, labels, centres, run).squares.sum()
    return BlockSolution(centres, float(cost), iterations, converged, column_labels)


def _optimise_labels(objective: KMeansObjective, centres: Floats, run: RunContext) -> Labels:
    """Return the labels at the local optimum reached from `centres`."""
    solution = objective.optimise_centres(centres, run)
    return objective.relocate_empty_clusters(solution.centres, run)[1].labels


def _compute_row_profiles(X: Floats, column_labels: Labels) -> Floats:
    """Return the scaled means (n, column_k) of each row of X (n, d) over the column clusters."""
    sizes = np.bincount(column_labels)
    projection: Floats = (column_labels[:, None] == np.arange(len(sizes))) / np.sqrt(sizes)
    return X @ projection


def _compute_column_profiles(means: Floats, labels: Labels, weights: Floats) -> Floats:
    """Return the scaled means (d, k) of each column, from the row clusters' `means` (k, d)."""
    return np.ascontiguousarray(means.T * np.sqrt(np.bincount(labels, weights)))
