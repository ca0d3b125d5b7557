"""The base spec of the methods that take a `metric`."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, StrictInt, model_validator

from partita.errors import UnsuitableData
from partita.schemas.method import MethodSpec
from partita.schemas.shape import CATEGORIES, NUMBERS, ColumnType, Shape

Metric = Literal[
    "euclidean",
    "sqeuclidean",
    "manhattan",
    "chebyshev",
    "minkowski",
    "canberra",
    "cosine",
    "correlation",
    "mahalanobis",
    "hamming",
    "jaccard",
    "haversine",
    "gower",
    "hennig_liao",
    "precomputed",
    "spearman",
    "dtw",
]

# These are Euclidean distance after an embedding, so means and k-d trees apply.
EUCLIDEAN_METRICS = frozenset({"euclidean", "mahalanobis", "hennig_liao"})
# These are computed over the columns that both rows have.
CORRELATION_METRICS = frozenset({"correlation", "spearman"})
# These are a squared Euclidean distance between rows that are normalised by their own values.
ANGULAR_METRICS = CORRELATION_METRICS | {"cosine"}
# These scale the columns themselves or ignore their scale.
_SCALE_FREE_METRICS = frozenset(
    {"gower", "hennig_liao", "mahalanobis", "canberra", "hamming", "jaccard"}
)
# Temporary copies of the table that each embedding makes.
_TABLE_COPY_COUNTS = {
    "cosine": 2,
    "correlation": 3,
    "spearman": 6,
    "mahalanobis": 3,
    "jaccard": 2,
    "haversine": 5,
}
_TILE_BYTES = 2e6
_RANK_BYTES_PER_COORDINATE = 8000  # The ranks of 16 × 16 pairs and sorted rows, on two threads.
MAX_CACHED_ROWS = 10_000  # Up to this many, a slow metric's distances are stored, in 800 MB.


class MetricSpec(MethodSpec):
    """A method that works on the distances between rows."""

    metric: Metric | None = None
    """The distance metric. By default `euclidean`, or `gower` if a used column is categorical.
    `haversine` takes latitude and longitude in degrees, and gives kilometres. `dtw` is dynamic
    time warping, which reads the used columns in their order as a series. With `precomputed`
    the used columns are a symmetric distance matrix, in which column j corresponds to row j."""
    p: Annotated[float, Field(ge=1, le=100)] | None = None
    """The exponent of the `minkowski` metric; 2 by default."""
    dtw_window: Annotated[StrictInt, Field(ge=0, le=10**9)] | None = None
    """The Sakoe-Chiba radius of the `dtw` metric: a value is only matched to those at most this
    many columns away. 0 gives Euclidean distance. By default there is no limit."""

    NEAREST_ROW_RULE: ClassVar[str] = "The cluster of the nearest fitted row, by the job's metric."

    @model_validator(mode="after")
    def _check_metric_options(self) -> Self:
        if self.p is not None and self.metric != "minkowski":
            raise ValueError("p requires metric 'minkowski': set that metric, or remove p")
        if self.dtw_window is not None and self.metric != "dtw":
            raise ValueError(
                "dtw_window requires metric 'dtw': set that metric, or remove dtw_window"
            )
        return self

    def get_column_types(self) -> frozenset[ColumnType]:
        if self.metric == "jaccard":
            return NUMBERS | {"binary"}
        if self.metric in (None, "gower", "hennig_liao", "hamming"):
            return NUMBERS | CATEGORIES
        return NUMBERS

    def get_default_metric(self, shape: Shape) -> Metric:
        """Return the metric to use if the spec names none."""
        return "gower" if shape.has_categories else "euclidean"

    def resolve(self, shape: Shape) -> Self:
        metric = self.metric or self.get_default_metric(shape)
        if metric == "haversine" and shape.d != 2:
            raise UnsuitableData(
                f"The haversine metric takes two columns, not {shape.d}. Name latitude, then "
                "longitude, in columns.use."
            )
        if metric == "precomputed" and shape.d != shape.n:
            raise UnsuitableData(
                f"A precomputed matrix must be square, but there are {shape.n} rows and {shape.d} "
                "used columns. Name one column for each row in columns.use."
            )
        p = (self.p or 2.0) if metric == "minkowski" else None
        window = self.dtw_window
        if metric == "dtw" and window is None:
            window = self.count_coordinates(shape) - 1
        update = {"metric": metric, "p": p, "dtw_window": window}
        return super().resolve(shape).model_copy(update=update)

    def scales_by_default(self) -> bool:
        return self.metric not in _SCALE_FREE_METRICS

    def reads_rows_as_profiles(self) -> bool:
        return self.metric in (*ANGULAR_METRICS, "dtw") or self.clusters_columns()

    def supports_missing_values(self) -> bool:
        return self.metric in (*CORRELATION_METRICS, "gower")

    def requires_raw_columns(self) -> bool:
        return self.metric in ("haversine", "precomputed")

    def is_euclidean(self) -> bool:
        """Return whether the resolved spec's `MetricSpace` has `euclidean_points`."""
        return self.metric in EUCLIDEAN_METRICS or self.p == 2

    def uses_pairwise_columns(self, shape: Shape) -> bool:
        """Return whether it is a correlation on a table with missing values."""
        return self.metric in CORRELATION_METRICS and any(c.missing for c in shape.columns)

    def allows_distance_cache(self, item_count: int) -> bool:
        """Return whether to store all distances of `item_count` items, if the metric is slow."""
        return item_count <= min(MAX_CACHED_ROWS, getattr(self, "sample_size", item_count))

    def count_coordinates(self, shape: Shape) -> int:
        """Return the number of coordinates of a point after the metric's embedding."""
        if self.metric == "hennig_liao":
            one_hot_levels = (
                c.levels for c in shape.columns if c.type == "nominal" and c.levels > 2
            )
            return shape.d + sum(levels - 1 for levels in one_hot_levels)
        if self.metric == "precomputed":
            return 1
        return shape.n if self.clusters_columns() else shape.d

    def estimate_space_memory(self, shape: Shape) -> float:
        """Estimate the peak bytes of building the `MetricSpace` and of its distance tiles."""
        if self.metric == "hennig_liao":
            return _TILE_BYTES + 8.0 * shape.n * (self.count_coordinates(shape) + 3)
        copy_count = (
            3 if self.metric == "precomputed" else _TABLE_COPY_COUNTS.get(self.metric or "", 0)
        )
        cache_bytes = 8.0 * self._count_cached_items(shape) ** 2
        copy_count += bool(cache_bytes)  # The cache's keys.
        is_reranked = self._reranks_pairs(shape)
        rank_bytes = _RANK_BYTES_PER_COORDINATE * self.count_coordinates(shape) * is_reranked
        return _TILE_BYTES + rank_bytes + 8.0 * shape.n * shape.d * copy_count + cache_bytes

    def estimate_cache_seconds(self, shape: Shape) -> float:
        """Estimate the time to compute the distances that are stored before the search."""
        return self._count_cached_items(shape) ** 2 / 2 * self._estimate_slow_pair_seconds(shape)

    def _count_cached_items(self, shape: Shape) -> int:
        item_count = shape.d if self.clusters_columns() else shape.n
        is_slow = self._estimate_slow_pair_seconds(shape) > 0
        return item_count if is_slow and self.allows_distance_cache(item_count) else 0

    def _estimate_slow_pair_seconds(self, shape: Shape) -> float:
        """Estimate the time to compute one distance of a slow metric; 0 for any other."""
        d = self.count_coordinates(shape)
        if self.metric == "dtw":
            radius = d if self.dtw_window is None else self.dtw_window
            return 2e-8 + 1.3e-10 * d * min(d, 2 * radius + 4)
        return 2e-8 + 2.5e-9 * d if self._reranks_pairs(shape) else 0.0

    def _reranks_pairs(self, shape: Shape) -> bool:
        return self.metric == "spearman" and self.uses_pairwise_columns(shape)

    def estimate_pair_seconds(self, shape: Shape) -> float:
        """Estimate the time to compute one distance, or to look it up if it is stored."""
        if slow_seconds := self._estimate_slow_pair_seconds(shape):
            return 2e-9 if self._count_cached_items(shape) else slow_seconds
        if self.uses_pairwise_columns(shape):
            return 8e-9 + 3e-10 * self.count_coordinates(shape)
        if self.metric == "minkowski" and self.p not in (1, 2):
            column_seconds = 1e-9 if float(self.p or 2).is_integer() else 1e-8
            return 1e-8 + column_seconds * self.count_coordinates(shape)
        is_slow = self.metric in ("gower", "hamming", "jaccard", "canberra")
        fixed_seconds = 1e-8 if self.metric == "haversine" else 1e-9
        return fixed_seconds + (4e-10 if is_slow else 1e-10) * self.count_coordinates(shape)
