"""Build the `MetricSpace` of a table under a spec's metric.

`fit_metric` computes what the metric needs from the fitted rows, such as their ranges, as
serializable data. `apply_metric` then maps those rows, or new ones, into a space.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NoReturn, NotRequired, TypedDict

import numpy as np

from partita.algorithms.distances import MetricSpace, embeddings
from partita.algorithms.distances.cache import DistanceCache
from partita.algorithms.distances.formulas import NEGLIGIBLE
from partita.algorithms.row_scaling import rank_rows, scale_rows
from partita.algorithms.run import RunContext
from partita.algorithms.unique_rows import find_first_unique_rows
from partita.arrays import Floats, Ints, Labels, Mask
from partita.errors import UnsuitableData
from partita.schemas.method import MethodSpec
from partita.schemas.metric import CORRELATION_METRICS, MetricSpec
from partita.tables.distance_matrix import is_exact_distance_matrix
from partita.tables.table import Table

# The rounding error accepted in a precomputed matrix, as a fraction of its largest distance.
MATRIX_TOLERANCE = 1e-6


class FittedMetric(TypedDict):
    """A metric with the parameters that were computed from the fitted rows. It is stored."""

    name: str
    terms: NotRequired[Floats | list[list[float]]]  # `MetricSpace.parameters`.
    centre: NotRequired[Floats]  # (d,), for mahalanobis and hennig_liao.
    whitener: NotRequired[Floats]  # (d, d), for mahalanobis.
    scales: NotRequired[Floats]  # (d,), for hennig_liao.
    levels: NotRequired[Ints]  # (d,), for hennig_liao; 0 unless the column is nominal.
    columns: NotRequired[Ints]  # (n,), for precomputed: the column of each fitted row.
    has_missing_values: NotRequired[bool]  # For correlation and spearman.


def build_space(spec: MethodSpec, table: Table) -> MetricSpace:
    """Return the table's rows under the spec's metric, or Euclidean distance if it has none.

    Raises `UnsuitableData` if the metric is undefined for a row.
    """
    metric = fit_metric(spec, table)
    name = metric["name"]
    if name == "precomputed":
        return MetricSpace.from_matrix(_validate_distance_matrix(table))
    space = apply_metric(metric, table)
    if name in _UNDEFINED_ROW_REASONS and len(undefined_rows := _find_undefined_rows(space)):
        item = "used column" if spec.clusters_columns() else "row"
        raise UnsuitableData(
            f"The {name} distance is undefined: after preparation, {item} "
            f"{table.rows[undefined_rows[0]]} (0-based) {_UNDEFINED_ROW_REASONS[name]}."
        )
    if name == "jaccard" and _are_rows_equal(space.points) and not _are_rows_equal(table.X):
        raise UnsuitableData(
            "Every jaccard distance is 0: that metric compares only which values are non-zero, "
            "and all rows have the same pattern. Choose another metric, such as 'euclidean'."
        )
    has_missing_values = name == "gower" and bool(np.isnan(table.X.max(initial=0)))
    return replace(space, source_rows=table.rows) if has_missing_values else space


def cache_distances(spec: MethodSpec, table: Table, run: RunContext) -> Table:
    """Return `table` with all its distances stored, if the spec's metric is slow."""
    if (
        not isinstance(spec, MetricSpec)
        or spec.metric not in ("dtw", "spearman")
        or not spec.allows_distance_cache(table.n)
    ):
        return table
    space = build_space(spec, table)
    if space.lookup or not space.is_slow:
        return table
    return replace(table, distance_cache=DistanceCache(space, run))


def fit_metric(spec: MethodSpec, table: Table) -> FittedMetric:
    """Compute the parameters of the spec's metric from the rows of `table`."""
    name = getattr(spec, "metric", None) or "euclidean"
    if name == "minkowski":
        p = float(getattr(spec, "p", None) or 2)
        return {"name": {1.0: "manhattan", 2.0: "euclidean"}.get(p, name), "terms": [[p]]}
    if name == "dtw":
        window = getattr(spec, "dtw_window", None)
        return {"name": name, "terms": [[len(table.columns) if window is None else window]]}
    if name in CORRELATION_METRICS and np.isnan(table.X.sum()):
        return {"name": name, "has_missing_values": True}
    return _METRIC_FITTERS[name](table) if name in _METRIC_FITTERS else {"name": name}


def apply_metric(metric: FittedMetric, table: Table) -> MetricSpace:
    """Map the rows of `table` into the metric's space. An undefined distance is NaN."""
    name, X = metric["name"], table.X
    if name == "precomputed":
        D = _take_columns(X, metric["columns"])
        return MetricSpace.from_matrix(D if D.min() >= 0 else np.where(D < 0, np.nan, D))
    formula, embed_rows = _EMBEDDINGS.get(name, (name, lambda X, _: X))
    if name in CORRELATION_METRICS and (metric.get("has_missing_values") or np.isnan(X.sum())):
        formula = "pairwise_spearman" if name == "spearman" else "pairwise_pearson"
    space = MetricSpace(embed_rows(X, metric), formula)
    if "terms" in metric:
        space = replace(space, parameters=np.array(metric["terms"], float))
    return attach_cached_distances(space, table)


def attach_cached_distances(space: MetricSpace, table: Table) -> MetricSpace:
    """Return `space`, reading from the table's distance cache if that has all of its points."""
    return table.distance_cache.attach_to(space) if table.distance_cache else space


def normalise_for_metric(spec: MethodSpec, table: Table) -> Table:
    """Return `table` without what the metric ignores in a row, such as its amplitude.

    The distances stay the same.
    """
    transform_rows = _ROW_TRANSFORMS.get(getattr(spec, "metric", None) or "")
    return replace(table, X=transform_rows(np.asarray(table.X, float))) if transform_rows else table


def compute_metric_centres(
    spec: MethodSpec, table: Table, labels: Labels, min_k: int = 0
) -> Floats | None:
    """Return `Fit.centres` (k, d) for haversine, as column means are wrong there; else None."""
    if getattr(spec, "metric", None) != "haversine":
        return None
    return embeddings.compute_spherical_means(table.X, table.weights, labels, min_k)


def _fit_gower(table: Table) -> FittedMetric:
    weights = np.array([column.weight for column in table.columns])
    is_ordered = np.array([column.type in ("numeric", "ordinal") for column in table.columns])
    is_asymmetric = np.array([column.asymmetric for column in table.columns])
    ranges = np.fmax.reduce(table.X) - np.fmin.reduce(table.X)
    scales = np.divide(1, ranges, out=np.zeros(len(ranges)), where=is_ordered & (ranges > 0))
    joint_zero_weights = np.where(is_asymmetric, NEGLIGIBLE, weights)
    return {"name": "gower", "terms": np.array([weights, scales, joint_zero_weights])}


def _fit_matching(name: str, table: Table, joint_zero_weight: float) -> FittedMetric:
    """Express the Hamming or Jaccard distance as Gower's, with every column nominal."""
    terms = np.repeat([[1.0], [0.0], [joint_zero_weight]], len(table.columns), axis=1)
    return {"name": name, "terms": terms}


def _fit_mahalanobis(table: Table) -> FittedMetric:
    centre, whitener, collinear_column = embeddings.fit_whitening(table.X, table.weights)
    if collinear_column is not None:
        raise UnsuitableData(
            f"The mahalanobis distance is undefined: over these {table.n} rows, column "
            f"{table.names[collinear_column]!r} is constant or a linear combination of the "
            "preceding columns. Add it to columns.ignore, or choose another metric."
        )
    return {"name": "mahalanobis", "centre": centre, "whitener": whitener}


def _fit_hennig_liao(table: Table) -> FittedMetric:
    is_ordinal = np.array([column.type == "ordinal" for column in table.columns])
    levels = table.n_levels
    scales = embeddings.compute_hennig_liao_scales(table.X, table.weights, levels, is_ordinal)
    return {
        "name": "hennig_liao",
        "centre": table.X[0],
        "scales": scales,
        "levels": levels * ~is_ordinal,
    }


_METRIC_FITTERS: dict[str, Callable[[Table], FittedMetric]] = {
    "gower": _fit_gower,
    "hamming": lambda table: _fit_matching("hamming", table, 1.0),
    "jaccard": lambda table: _fit_matching("jaccard", table, NEGLIGIBLE),
    "mahalanobis": _fit_mahalanobis,
    "hennig_liao": _fit_hennig_liao,
    "precomputed": lambda table: {"name": "precomputed", "columns": table.rows},
}

_ROW_TRANSFORMS: dict[str, Callable[[Floats], Floats]] = {
    "cosine": lambda X: scale_rows(X, "l2"),
    "correlation": lambda X: scale_rows(X, "standard"),
    "spearman": lambda X: scale_rows(rank_rows(X), "standard"),
    "jaccard": lambda X: np.abs(np.sign(X)),
}

# The formula and the embedding of each metric that is not itself a key of `FORMULAS`.
_EMBEDDINGS: dict[str, tuple[str, Callable[[Floats, FittedMetric], Floats]]] = {
    "cosine": ("angle", lambda X, _: embeddings.embed_cosine(X)),
    "correlation": ("angle", lambda X, _: embeddings.embed_correlation(X)),
    "spearman": ("angle", lambda X, _: embeddings.embed_spearman(X)),
    "haversine": ("arc", lambda X, _: embeddings.embed_haversine(X)),
    "mahalanobis": ("euclidean", lambda X, fit: (X - fit["centre"]) @ fit["whitener"]),
    "hennig_liao": (
        "euclidean",
        lambda X, fit: embeddings.embed_hennig_liao(X, fit["centre"], fit["scales"], fit["levels"]),
    ),
    "hamming": ("matching", lambda X, _: X),
    "jaccard": ("matching", lambda X, _: _ROW_TRANSFORMS["jaccard"](X)),
}

# Why a metric is undefined for a row, and the remedy.
_UNDEFINED_ROW_REASONS = {
    "cosine": "is all zeros. Remove it, or choose another metric",
    **dict.fromkeys(CORRELATION_METRICS, "is constant. Remove it, or choose another metric"),
    "haversine": "is out of range. Give latitude (-90 to 90) and longitude in degrees",
}


def _find_undefined_rows(space: MetricSpace) -> Ints:
    """Return the rows whose point is NaN throughout."""
    candidates = np.flatnonzero(np.isnan(space.points[:, 0]))
    return candidates[np.isnan(space.points[candidates]).all(axis=1)]


def _are_rows_equal(X: Floats) -> bool:
    return len(find_first_unique_rows(X, max_count=2)) < 2


def _take_columns(X: Floats, columns: Ints) -> Floats:
    """Return `X[:, columns]`, without a copy if that is all of X."""
    return X if np.array_equal(columns, np.arange(X.shape[1])) else X.take(columns, axis=1)


def _validate_distance_matrix(table: Table) -> Floats:
    """Return the precomputed distances (n, n) among the table's rows, exactly symmetric."""
    if table.rows.max() >= len(table.columns):
        raise UnsuitableData("A precomputed matrix requires one used column for each row.")
    D = _take_columns(table.X, table.rows)

    def reject_entry(is_invalid: Mask, requirement: str) -> NoReturn:
        i, j = np.unravel_index(is_invalid.argmax(), is_invalid.shape)
        raise UnsuitableData(
            f"The precomputed matrix has {D[i, j]:g} in row {table.rows[i]} (0-based), "
            f"column {table.names[table.rows[j]]!r}, but {requirement}."
        )

    if table.has_exact_distances or is_exact_distance_matrix(D):
        return D
    tolerance, min_distance = MATRIX_TOLERANCE * abs(D.max()), D.min()
    if min_distance < -tolerance:
        reject_entry(np.less(D, -tolerance), "a distance cannot be negative")
    if D.diagonal().max() > tolerance:
        requirement = "the diagonal must be 0. Send distances, not similarities, in row order"
        reject_entry(np.diag(D.diagonal() > tolerance), requirement)
    symmetric: Floats = (D + D.T) / 2
    if (is_asymmetric := np.abs(D - symmetric) > tolerance).any():
        reject_entry(is_asymmetric, "the transposed entry differs. The matrix must be symmetric")
    np.fill_diagonal(symmetric, 0)
    return np.maximum(symmetric, 0, out=symmetric)
