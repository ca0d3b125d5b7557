"""Comparisons with null data that has no clusters: the gap statistic, and a silhouette test.

Tibshirani, Walther and Hastie (2001), with squared distances.
"""

from dataclasses import replace

import numpy as np

from partita.algorithms.run import RunContext
from partita.analysis.measures import (
    PartitionScorer,
    compute_scatter,
    has_coordinates,
    sample_rows,
)
from partita.analysis.refit import fit_partitions
from partita.arrays import Floats, Labels
from partita.methods._metric import cache_distances, normalise_for_metric
from partita.schemas.cost import GAP_DRAW_COUNT, MAX_NULL_ROWS, MAX_PAIRWISE_ROWS, NULL_DRAW_COUNT
from partita.schemas.method import MethodSpec
from partita.tables.table import Table

WEAK_SILHOUETTE = 0.25  # Kaufman and Rousseeuw's bound for "no substantial structure".


def compute_gap_scores(
    spec: MethodSpec, table: Table, partitions: dict[int, Labels], run: RunContext
) -> dict[int, dict[str, float]]:
    """Return `gap` and `gap_se` by k. The observed and null tables have the same row count.

    `partitions` are the job's labels by k. They are unused if a sample of `table` is refitted.
    """
    is_sampled = table.n > MAX_PAIRWISE_ROWS
    table = table.take(sample_rows(table.n, MAX_PAIRWISE_ROWS, run))
    ks = spec.get_cluster_counts()

    def compute_log_within_ss(draw: int) -> Floats:
        sample = _draw_null_table(spec, table, run, "gap", draw) if draw else table
        labels = partitions
        if draw or is_sampled:
            labels = fit_partitions(spec.build_gap_reference_spec() if draw else spec, sample, run)
        within_by_k = _compute_within_ss(spec, sample, labels, run)
        within = np.array([within_by_k.get(k, 0.0) for k in ks])
        return np.log(np.where(within > 0, within, np.nan))

    observed_values, *null_values = run.map_distributed(
        "gap statistic", compute_log_within_ss, range(GAP_DRAW_COUNT + 1)
    )
    gaps = {}
    for k, observed, draws in zip(ks, observed_values, np.transpose(null_values), strict=True):
        draws = draws[np.isfinite(draws)]
        if np.isfinite(observed) and len(draws) > 1:
            error = draws.std(ddof=1) * np.sqrt(1 + 1 / len(draws))
            gaps[k] = {"gap": float(draws.mean() - observed), "gap_se": float(error)}
    return gaps


def _compute_within_ss(
    spec: MethodSpec, table: Table, partitions: dict[int, Labels], run: RunContext
) -> dict[int, float]:
    """Return each partition's sum of squares, without pairwise distances where possible."""
    if not has_coordinates(spec, table) or np.isnan(table.X).any():
        scorer = PartitionScorer(spec, table, run)
        scores = {k: scorer.compute_scores(labels, k) for k, labels in partitions.items()}
        return {
            k: candidate_scores.get("within_ss", candidate_scores.get("dispersion", 0.0))
            for k, candidate_scores in scores.items()
        }
    return {
        k: compute_scatter(spec, table, labels, k, run)[0].within
        for k, labels in partitions.items()
        if labels.max() >= 0
    }


def is_consistent_with_null(
    spec: MethodSpec, table: Table, silhouette: float, run: RunContext
) -> bool:
    """Return whether `spec`, which has one k, reaches about this `silhouette` on null tables."""
    if spec.requires_raw_columns() or spec.clusters_columns():
        return silhouette < WEAK_SILHOUETTE
    table = table.take(sample_rows(table.n, MAX_NULL_ROWS, run))

    def compute_null_silhouette(draw: int) -> float:
        sample = _draw_null_table(spec, table, run, "noise", draw)
        for k, labels in fit_partitions(spec, sample, run).items():
            return (
                PartitionScorer(spec, sample, run)
                .compute_scores(labels, k)
                .get("silhouette", np.nan)
            )
        return np.nan

    null_values = [
        width
        for width in map(compute_null_silhouette, range(NULL_DRAW_COUNT))
        if np.isfinite(width)
    ]
    if len(null_values) < 2:
        return False
    # A silhouette is bounded by 1, which a threshold on its own scale exceeds on small tables.
    observed, *draws = -np.log(np.maximum(1 - np.array([silhouette, *null_values]), 1e-12))
    return bool(observed <= _compute_null_threshold(np.array(draws)))


def _compute_null_threshold(draws: Floats) -> float:
    """Return the median plus three standard deviations, estimated from the upper half of `draws`.

    A poor local optimum on one null table says nothing about the upper tail.
    """
    median = np.median(draws)
    return float(median + 3 * np.sqrt(2 * np.mean(np.maximum(draws - median, 0) ** 2)))


def _draw_null_table(spec: MethodSpec, table: Table, run: RunContext, *key: int | str) -> Table:
    """Sample a null table without the variation that the metric ignores, such as amplitude."""
    sample = sample_null_table(normalise_for_metric(spec, table), run.make_rng(*key))
    return cache_distances(spec, sample, run)


def sample_null_table(table: Table, rng: np.random.Generator) -> Table:
    """Sample numeric columns uniformly in their principal-axis box, and permute the others."""
    X = rng.permuted(table.X, axis=0)
    is_numeric = ~table.categorical & ~np.isnan(table.X).all(axis=0)
    if is_numeric.any():
        numeric_values = table.X[:, is_numeric]
        mean = np.nanmean(numeric_values, axis=0)
        centred = np.nan_to_num(numeric_values - mean)
        axes = np.linalg.svd(centred, full_matrices=False)[2]
        projections = centred @ axes.T
        uniform = rng.uniform(projections.min(axis=0), projections.max(axis=0), projections.shape)
        X[:, is_numeric] = uniform @ axes + mean
    return replace(table, X=np.ascontiguousarray(X))
