"""Estimate an analysis's time: the method's search, and all that the pipeline adds to it."""

import math
from dataclasses import replace

from partita.schemas.inference_cost import (
    estimate_bootstrap_test_seconds,
    estimate_standard_error_seconds,
)
from partita.schemas.metric import MetricSpec
from partita.schemas.shape import Shape
from partita.schemas.spec import Analysis

MAX_PAIRWISE_ROWS = 2000  # The sample for the silhouette and the gap statistic.
GAP_DRAW_COUNT = 50
STABILITY_DRAW_COUNT = 50  # For `criterion: stability`, unless `stability.draws` is given.
NULL_DRAW_COUNT = 6
MAX_NULL_ROWS = 300

SECONDS_PER_CANDIDATE = 2e-3  # The interpreter's overhead, whatever the table's size.
SECONDS_PER_PAIR = 2e-9  # For one pair of rows, in one column or one candidate's score.
SECONDS_PER_SCORED_VALUE = 5e-9


def count_criterion_draws(spec: Analysis) -> int:
    """Return the number of bootstrap samples on which `criterion: stability` refits every k."""
    method = spec.method
    if getattr(method, "criterion", None) != "stability" or len(method.get_cluster_counts()) < 2:
        return 0
    return spec.stability.draws if spec.stability else STABILITY_DRAW_COUNT


def estimate_analysis_seconds(spec: Analysis, shape: Shape) -> float:
    """Return the approximate time on one core of a resolved spec, excluding reading the table."""
    method, refit_method = spec.method, spec.method.build_refit_spec()
    candidate_count = max(len(method.get_cluster_counts()), 1)

    def estimate_search(max_rows: int) -> float:
        sample = replace(shape, n=min(shape.n, max_rows))
        return refit_method.estimate_seconds(sample) + SECONDS_PER_CANDIDATE * candidate_count

    def estimate_cache(max_rows: int) -> float:
        sample = replace(shape, n=min(shape.n, max_rows))
        return method.estimate_cache_seconds(sample) if isinstance(method, MetricSpec) else 0.0

    item_count = shape.d if method.clusters_columns() else shape.n
    pair_count = min(item_count, MAX_PAIRWISE_ROWS) ** 2
    seconds = method.estimate_seconds(shape) + SECONDS_PER_CANDIDATE * candidate_count
    model_count = len(getattr(method, "models", None) or [None])  # A draw refits one for each k.
    seconds += count_criterion_draws(spec) * estimate_search(shape.n) / model_count
    seconds += SECONDS_PER_PAIR * pair_count * (candidate_count + math.sqrt(shape.d))
    seconds += SECONDS_PER_SCORED_VALUE * shape.n * shape.d * candidate_count
    seconds += estimate_cache(shape.n) or estimate_cache(MAX_PAIRWISE_ROWS)
    seconds += estimate_standard_error_seconds(spec, shape)
    seconds += estimate_bootstrap_test_seconds(spec, shape)
    if candidate_count > 1:
        seconds += NULL_DRAW_COUNT * estimate_search(MAX_NULL_ROWS) / candidate_count
        seconds += NULL_DRAW_COUNT * estimate_cache(MAX_NULL_ROWS)
        if getattr(method, "criterion", None) == "gap":
            seconds += (GAP_DRAW_COUNT + 1) * estimate_search(MAX_PAIRWISE_ROWS)
            seconds += GAP_DRAW_COUNT * estimate_cache(MAX_PAIRWISE_ROWS)
    if spec.stability:
        seconds += spec.stability.draws * estimate_search(shape.n) / candidate_count
        if spec.stability.branch_support:  # Resampling the variables refits all the leaves.
            seconds += spec.stability.draws * estimate_search(shape.n)
    return seconds
