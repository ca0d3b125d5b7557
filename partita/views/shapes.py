"""Explain the clusters of a job that compares the shapes of rows, rather than single columns."""

import numpy as np

from partita.algorithms.row_scaling import rank_rows
from partita.algorithms.sampling import sample_uniform_rows
from partita.algorithms.validity import compute_cluster_means
from partita.arrays import Floats, Ints, Labels
from partita.methods._metric import build_space
from partita.schemas.metric import ANGULAR_METRICS
from partita.tables.series import are_series_names
from partita.tables.table import Table
from partita.views.compared import build_compared_table
from partita.views.context import ViewContext
from partita.views.description import MIN_EFFECT_SIZE

MAX_SAMPLE_VALUES = 500_000
MAX_WARPING_EFFECTS = 2
REFERENCE_MEMBER_COUNT = 32  # The members that stand for a cluster's centroid under `dtw`.

# The text for a (low, high) value of each column of `_compute_warping_features`.
_WARPING_FEATURE_TEXTS = (
    ("lower peak", "higher peak"),
    ("deeper trough", "shallower trough"),
    ("ends lower", "ends higher"),
    ("fluctuates less", "fluctuates more"),
)


def has_series(context: ViewContext) -> bool:
    """Whether the order of the used numeric columns has a meaning, as that of hours has."""
    if context.metric == "dtw":
        return True
    if context.by_columns or context.outcome.spec.method.requires_raw_columns():
        return False
    if context.vector_name:
        return _compares_shapes(context)
    columns = context.outcome.result.columns
    return are_series_names([column.name for column in columns if column.type == "numeric"])


def _compares_shapes(context: ViewContext) -> bool:
    if context.by_columns:
        return False
    row_scale = context.outcome.spec.prepare.row_scale
    if context.vector_name:  # Embeddings too are compared by angle, or at unit length.
        return context.metric == "dtw" or row_scale not in ("none", "l2")
    if row_scale != "none":
        return True
    is_reduced = context.outcome.spec.prepare.reduction is not None
    return not is_reduced and context.metric in (*ANGULAR_METRICS, "dtw")


def format_point_name(context: ViewContext, table: Table, column_index: int, width: int) -> str:
    """Return the display name of a column of the job's table, or a vector element's index."""
    if context.vector_name:
        return str(column_index)
    return context.display_labels.format_column(table.columns[column_index].name, width)


def list_shape_differences(context: ViewContext) -> list[list[str]] | None:
    """Return the phrases that set apart each cluster and the noise, strongest first.

    Returns None unless the job compares the shapes of a series, whose adjacent columns would
    otherwise each repeat one difference.
    """
    if not (_compares_shapes(context) and has_series(context)):
        return None
    size = max(MAX_SAMPLE_VALUES // len(context.prepared.table.columns), 300)
    items = context.sample_items(size, min_count=30)
    table, groups = build_compared_table(context, items), context.groups[items].astype(np.int32)
    numeric = np.flatnonzero(~table.categorical)
    X = np.asarray(table.X.take(numeric, axis=1), float)
    weights = compute_sample_weights(context, items, table)
    differences = _compute_mean_differences(context, X, weights, groups)
    differences *= np.abs(_compute_rank_effects(context, X, weights, groups)) >= MIN_EFFECT_SIZE
    feature_effects = np.zeros((context.k + 1, 0))
    if context.metric == "dtw":
        features = _compute_warping_features(X)
        feature_effects = _compute_rank_effects(context, features, weights, groups)

    def format_run(difference: float, first: int, last: int) -> str:
        start, end = (
            format_point_name(context, table, numeric[each], 30) for each in (first, last)
        )
        span = f"at {start}" if first == last else f"from {start} to {end}"
        return f"{'high' if difference > 0 else 'low'} {span}"

    def list_phrases(group: int) -> list[str]:
        members = X[groups == group]
        if len(members) and not np.nan_to_num(members).any():
            return ["flat"]
        runs = [format_run(*run) for run in _find_runs(differences[group])]
        return [*runs[:1], *_format_warping_effects(feature_effects[group]), *runs[1:]]

    return [list_phrases(group) for group in range(context.k + 1)]


def compute_sample_weights(context: ViewContext, items: Ints, table: Table) -> Floats:
    """Return the weight in the job that each row of `table`, a stratified sample, represents."""
    groups = context.groups[items]
    return table.weights * np.bincount(context.groups)[groups] / np.bincount(groups)[groups]


def _compute_mean_differences(
    context: ViewContext, X: Floats, weights: Floats, groups: Labels
) -> Floats:
    """Return each group's column means (k + 1, d) minus the other rows'; 0 where undefined."""
    group_count = context.k + 1
    means = compute_cluster_means(X, weights, groups, group_count, context.run)
    overall = compute_cluster_means(X, weights, np.zeros_like(groups), 1, context.run)
    other_fractions = 1 - np.bincount(groups, weights, group_count) / weights.sum()
    divisors = np.where(other_fractions > 1e-9, other_fractions, np.inf)
    return np.nan_to_num((means - overall) / divisors[:, None])


def _compute_rank_effects(
    context: ViewContext, X: Floats, weights: Floats, groups: Labels
) -> Floats:
    """Return the rank-biserial correlation (k + 1, d) of each group with each column."""
    observed_counts = np.maximum((~np.isnan(X)).sum(axis=0), 1)
    quantiles = np.ascontiguousarray(rank_rows(X.T).T / observed_counts)
    return 2 * _compute_mean_differences(context, quantiles, weights, groups)


def _find_runs(differences: Floats) -> list[tuple[float, int, int]]:
    """Return the (sum, first index, last index) of each run of large `differences` of one sign.

    Large means at least half of the extreme of that sign. The strongest run of each sign comes
    first, and a run with under a quarter of the strongest sum is omitted.
    """
    runs = []
    for sign in (1, -1):
        excess = sign * differences
        is_large = (excess > 0) & (excess >= excess.max() / 2)
        edges = np.flatnonzero(np.diff(is_large, prepend=False, append=False)).reshape(-1, 2)
        sums = [float(excess[start:stop].sum()) for start, stop in edges]
        for rank, index in enumerate(np.argsort(np.negative(sums), kind="stable")):
            if sums[index] >= max(sums) / 4:
                start, stop = edges[index].tolist()
                runs.append((rank, (sign * sums[index], start, stop - 1)))
    return [run for _, run in sorted(runs, key=lambda each: each[0])]


def _compute_warping_features(X: Floats) -> Floats:
    """Return properties (n, 4) of the series X (n, d) that no warping changes."""
    total_variation = np.abs(np.diff(X)).sum(axis=1)
    features = [X.max(axis=1), X.min(axis=1), X[:, -1] - X[:, 0], total_variation]
    # Rounded, as `row_scale: range` gives every row the same extremes.
    return np.column_stack(features).astype(np.float32).astype(float)


def _format_warping_effects(effects: Floats) -> list[str]:
    strongest = np.argsort(-np.abs(effects), kind="stable")[:MAX_WARPING_EFFECTS]
    return [
        _WARPING_FEATURE_TEXTS[feature][bool(effects[feature] > 0)]
        for feature in strongest
        if abs(effects[feature]) >= MIN_EFFECT_SIZE
    ]


def compute_shape_outlier_scores(context: ViewContext) -> Floats | None:
    """Return each item's squared distance (n,) from its cluster's centroid, if the metric is dtw.

    Under other metrics, the deviations of `build_compared_table` from the means give that.
    """
    if context.metric != "dtw":
        return None
    scores = np.zeros(len(context.labels))
    for items in context.members[: context.k]:
        if len(items):
            scores[items] = compute_centroid_distances(context, items)
    return scores


def compute_centroid_distances(context: ViewContext, items: Ints) -> Floats:
    """Estimate the squared distance of `items` from their centroid, in the job's metric.

    It is the mean squared distance to a sample of the others, minus half of its own mean.
    """
    space = build_space(context.outcome.spec.method, context.pipeline.table.take(items))
    rng = context.seeded_run.make_rng("centroid")
    reference = sample_uniform_rows(len(items), REFERENCE_MEMBER_COUNT, rng)
    distances = space.take(reference).compute_distances(space, context.run)
    other_counts = len(reference) - np.isin(np.arange(len(items)), reference)
    mean_squares = (distances**2).sum(axis=0) / np.maximum(other_counts, 1)
    return np.asarray(np.maximum(mean_squares - mean_squares.mean() / 2, 0))
